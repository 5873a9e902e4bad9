/** Every output of one fold, at each C in turn. */
import { outOfTime, type Job, type StopReason } from '@svmlab/core';
import { worstStop } from '@svmlab/core/jobs';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { solveClassPairs, type KernelStore } from '@svmlab/engine/workspaces';
import { overflow } from '@svmlab/kernels/products';
import { pairPlace } from '@svmlab/model/forms';
import { setUp } from '../dual/set-up.js';
import { constantOf, toFunction, type OutputFunction } from '../fit/assemble.js';
import type { KernelSettings } from '../fit/options.js';
import { outputsOf, type Training } from '../fit/training.js';
import type { WarmStart } from '../fit/warm-start.js';
import { functionOf, smallPairs } from '../pairs/solve.js';
import { stepAlongC, type Point } from './along-c.js';

export interface Path {
  /** Only the fold's training rows have weight. */
  readonly training: Training;
  /** The block solver's, which differ only in C. */
  readonly settings: readonly KernelSettings[];
  readonly store?: KernelStore;
  /** For the first fit, as shares of its C. */
  readonly start?: WarmStart;
  /** For each fit. Without it, a fit is limited by counted work. */
  readonly seconds?: number;
}

export interface Fitted {
  readonly functions: readonly OutputFunction[];
  readonly stop: StopReason;
  readonly seconds: number;
}

/** A fit may do this many multiply-adds, and the work of so many whole kernel matrices. An ordinary one does about 2. */
const MOST_WORK = { always: 1e10, matrices: 120 };

function mostWorkFor({ x, kernel }: Training, rows: number): number {
  const cost = isUserCode(kernel) ? 1000 : 16 + x.values.length / x.rows;
  return MOST_WORK.always + MOST_WORK.matrices * cost * rows ** 2;
}

export const priceOf = (settings: KernelSettings) => ('C' in settings ? settings.C : 1);

/** The engine solves small pairs of classes from 0 sooner than they could be set up here. Gives those that it proves. */
async function provenPairs(
  training: Training,
  settings: KernelSettings,
  job: Job,
): Promise<OutputFunction[]> {
  const functions: OutputFunction[] = [];
  const small = smallPairs({ training, settings, job });
  if (!small) return functions;
  const { classes, count, problems } = small;
  for (const found of await solveClassPairs({ ...problems, share: 0, shares: 1 }, job)) {
    const { pairs, findings } = found;
    for (let p = 0; p < findings.proven.length; p++)
      if (findings.proven[p])
        functions[pairPlace(classes[pairs[2 * p]], classes[pairs[2 * p + 1]], count)] = functionOf(found, p);
  }
  return functions;
}

/** Whether any α is at its bound. Once none is, a larger C changes nothing. */
function isBounded({ weights }: Training, { functions }: Fitted, C: number): boolean {
  for (const { rows, coefficients } of functions) {
    for (let k = 0; k < rows.length; k++)
      if (Math.abs(coefficients[k]) >= (1 - 1e-6) * C * weights[rows[k]]) return true;
  }
  return false;
}

/** The fits that were finished by the job's deadline. */
export async function fitPath(path: Path, job: Job): Promise<Fitted[]> {
  const { training, store, start, seconds } = path;
  const { x, kernel } = training;
  const outputs = outputsOf(training);
  const points: (Point & { readonly C: number })[] = [];

  async function fit(settings: KernelSettings, own: Job): Promise<Omit<Fitted, 'seconds'> | undefined> {
    const C = priceOf(settings);
    const proven = await provenPairs(training, settings, own);
    const functions = outputs.map((output, o) => proven[o] ?? constantOf(output));
    const stops: StopReason[] = [];
    for (const [o, output] of outputs.entries()) {
      if (proven[o] || !('size' in output)) continue;
      if (outOfTime(job)) return undefined;
      const { terms, unit = 1, read } = setUp(settings, output.sample());
      const last = points[o];
      const problem = {
        x,
        kernel,
        store,
        ...terms,
        tolerance: settings.tolerance * unit,
        start: last ? undefined : start?.(o, terms).map((share) => C * share),
        mostWork: seconds ? undefined : mostWorkFor(training, output.size),
      };
      const { solution } = (points[o] = { ...(await stepAlongC(problem, own, last, last && C / last.C)), C });
      const { intercept, scale } = read(solution);
      if (!Number.isFinite(solution.objective + solution.gap + intercept)) throw overflow();
      functions[o] = toFunction(terms.rows, solution.beta, intercept, scale);
      stops.push(solution.stop);
    }
    const stop = worstStop(stops);
    return stop === 'time-limit' && outOfTime(job) ? undefined : { functions, stop };
  }

  const fits: Fitted[] = [];
  for (const [s, settings] of path.settings.entries()) {
    const began = performance.now();
    const last = fits.at(-1);
    // A fit that ran out of work would do so again. The sums of a ν form grow with C, whatever the bounds do.
    const stands =
      last &&
      (last.stop === 'time-limit' ||
        (settings.task !== 'nu-svr' && !isBounded(training, last, priceOf(path.settings[s - 1]))));
    const deadline = Math.min(job.deadline, Date.now() + 1000 * (seconds ?? Infinity));
    const found = stands ? last : await fit(settings, { ...job, deadline });
    if (!found) break;
    fits.push({ ...found, seconds: (performance.now() - began) / 1000 });
  }
  return fits;
}
