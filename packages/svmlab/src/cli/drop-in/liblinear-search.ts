/** `liblinear-train -C`: the values that LIBLINEAR tries, and the lines that it prints of them. */
import { withJob, type Job } from '@svmlab/core';
import { largestMagnitude, leanest, range, squaredNorm, sum, sumOfMagnitudes } from '@svmlab/core/numerics';
import { formatG } from '@svmlab/data-io/peer-formats';
import { errorsAlongC } from '@svmlab/solvers-linear/fitting';
import { print } from '../terminal.js';
import type { Arguments } from './arguments.js';
import type { Folds } from './folds.js';
import { translate, type LinearSettings } from './liblinear-fit.js';

const TUBES = 20;

/** Where LIBLINEAR starts: a power of two so small that the model is still nearly 0. `norm` is the largest ‖x‖². */
function leastC({ file: { x, y }, s }: LinearSettings, norm: number, epsilon: number): number {
  const loss = sum(y.map((target) => Math.max(0, Math.abs(target) - epsilon) ** 2));
  const bound = s === 11 ? (0.01 * loss) / (8 * sumOfMagnitudes(y) ** 2) : 1 / ((s === 2 ? 2 : 1) * x.rows);
  return 2 ** Math.floor(Math.log2(bound / norm || Infinity));
}

export async function searchLinear(args: Arguments, given: LinearSettings, folds: Folds) {
  const { file, s, run } = given;
  const fixed = (value: number) => value.toFixed(2).padStart(7);
  const { settings, data, labels } = translate({ ...given, C: 1 }, range(file.x.rows));
  const rows = { ...data, x: leanest(data.x) };
  const largest = largestMagnitude(file.y);
  const longest = range(file.x.rows).reduce((most, i) => Math.max(most, squaredNorm(file.x, i)), 0);
  const norm = longest + Math.max(0, given.bias) ** 2;
  const asked = args.has('p') && given.epsilon ? Math.floor(given.epsilon / (largest / TUBES)) : TUBES;
  const to = 2 ** (s === 11 ? 20 : 10);
  print([`Doing parameter search with ${folds.length}-fold cross validation.`]);
  let best = { C: NaN, epsilon: NaN, error: Infinity };
  for (let tube = s === 11 ? Math.min(TUBES - 1, asked) : 0; tube >= 0; tube--) {
    const epsilon = (tube * largest) / TUBES;
    const from = Math.min(to, args.has('c') ? given.C : leastC(given, norm, epsilon));
    const search = (job: Job) =>
      errorsAlongC({ ...settings, epsilon }, rows, { folds, from, to, share: given.e }, job);
    const path = labels.length === 1 ? [{ C: from, error: 0 }] : await withJob(run, search);
    const lines = path.map(({ C, error }) => {
      if (error < best.error) best = { C, epsilon, error };
      const score =
        s === 11
          ? `p=${fixed(epsilon)}\tMean squared error=${formatG(error)}`
          : `rate=${formatG(100 - 100 * error)}`;
      return `log2c=${fixed(Math.log2(C))}\t${score}`;
    });
    if (!args.has('q')) print(lines);
  }
  const { C, epsilon, error } = best;
  const score =
    s === 11
      ? `Best p = ${formatG(epsilon)}  CV MSE = ${formatG(error)}`
      : ` CV accuracy = ${formatG(100 - 100 * error)}%`;
  print([`Best C = ${formatG(C)} ${score}`]);
}
