/** `liblinear-train -C`: doubles C from where the model is still nearly 0, each fit going on from the last. */
import { selectRows, type Run } from '@svmlab/core';
import { dotProduct, range, squaredNorm, sum } from '@svmlab/core/internal';
import { formatG, predictLiblinear } from '@svmlab/data-io/internal/peers';
import { print, write } from '../terminal.js';
import { heldOut, inFileOrder, type Fold } from './folds.js';
import { trainLinear, type LinearFit, type LinearSettings } from './liblinear-model.js';
import { errorScores, hits } from './scores.js';
import type { TrainingFile } from './training.js';

export interface LinearSearch {
  readonly file: TrainingFile;
  readonly settings: LinearSettings;
  readonly folds: readonly Fold[];
  readonly run: Run;
  readonly quiet: boolean;
  /** From `-c` and `-p`. */
  readonly firstC?: number;
  readonly widestTube?: number;
}

const MOST_C = { classes: 2 ** 10, regression: 2 ** 20 };
const TUBES = 20;
/** The search ends once this many doublings running have each moved the weights by less than this share. */
const SETTLED = { doublings: 3, share: 0.01 };

/** Where LIBLINEAR starts: a power of two so small that the model is still nearly 0. */
function leastC({ x, y }: TrainingFile, { s, bias, epsilon }: LinearSettings): number {
  const norm =
    range(x.rows).reduce((most, i) => Math.max(most, squaredNorm(x, i)), 0) + Math.max(0, bias) ** 2;
  const loss = sum(y.map((target) => Math.max(0, Math.abs(target) - epsilon) ** 2));
  const bound =
    s === 11
      ? (0.01 * loss) / (8 * sum(y.map(Math.abs)) ** 2 * norm)
      : 1 / ((s === 2 ? 2 : 1) * x.rows * norm);
  return 2 ** Math.floor(Math.log2(bound || Infinity));
}

function hasSettled({ model: { weights } }: LinearFit, before?: LinearFit): boolean {
  const length = (values: Float64Array) => Math.sqrt(dotProduct(values, values));
  return (
    !!before && length(weights.map((w, j) => w - before.model.weights[j])) <= SETTLED.share * length(weights)
  );
}

/** The best C at one tube. A loss is the mean squared error, or minus the share of right answers. */
async function searchC({ file, folds, run, quiet, firstC }: LinearSearch, settings: LinearSettings) {
  const regression = settings.s === 11;
  const most = regression ? MOST_C.regression : MOST_C.classes;
  const fits: LinearFit[] = [];
  let best = { C: NaN, epsilon: settings.epsilon, loss: Infinity };
  for (
    let C = Math.min(most, firstC ?? leastC(file, settings)), calm = 0;
    C <= most && calm < SETTLED.doublings;
    C *= 2
  ) {
    calm++;
    const held = await heldOut(folds, async ({ train, test }, f) => {
      const fit = await trainLinear(
        file,
        { ...settings, C },
        train,
        run,
        settings.freeIntercept ? [] : fits[f]?.solved,
      );
      if (!hasSettled(fit, fits[f])) calm = 0;
      fits[f] = fit;
      return predictLiblinear(fit.model, selectRows(file.x, test)).labels;
    });
    const predicted = inFileOrder(held);
    const loss = regression
      ? errorScores(file.y, predicted).meanSquare
      : -hits(file.y, predicted) / predicted.length;
    if (loss < best.loss) best = { ...best, C, loss };
    const fixed = (value: number) => value.toFixed(2).padStart(7);
    const score = regression
      ? `p=${fixed(settings.epsilon)}\tMean squared error=${formatG(loss)}`
      : `rate=${formatG(-100 * loss)}`;
    if (!quiet) write(`log2c=${fixed(Math.log2(C))}\t${score}\n`);
  }
  return best;
}

export async function searchLinear(search: LinearSearch): Promise<void> {
  const { file, settings, folds, widestTube } = search;
  print([`Doing parameter search with ${folds.length}-fold cross validation.`]);
  if (settings.s !== 11) {
    const { C, loss } = await searchC(search, settings);
    return print([`Best C = ${formatG(C)}  CV accuracy = ${formatG(-100 * loss)}%`]);
  }
  const largest = file.y.reduce((most, target) => Math.max(most, Math.abs(target)), 0);
  const results = [];
  for (
    let step = Math.min(TUBES - 1, widestTube ? Math.floor(widestTube / (largest / TUBES)) : TUBES);
    step >= 0;
    step--
  )
    results.push(await searchC(search, { ...settings, epsilon: (step * largest) / TUBES }));
  const { C, epsilon, loss } = results.reduce((best, result) => (result.loss < best.loss ? result : best));
  print([`Best C = ${formatG(C)} Best p = ${formatG(epsilon)}  CV MSE = ${formatG(loss)}`]);
}
