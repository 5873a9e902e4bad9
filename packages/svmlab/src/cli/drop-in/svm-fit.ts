/** A whole model of `svm-train`: a problem for each pair of classes, with the probabilities of `-b 1`. */
import { SvmlabError, withJob, type Run } from '@svmlab/core';
import { concatenate, oneInEachRow, range, sum } from '@svmlab/core/numerics';
import {
  classifies,
  formatG,
  groupVectors,
  type LibsvmModel,
  type PairFunction,
} from '@svmlab/data-io/peer-formats';
import { classPairs } from '@svmlab/model';
import { fitPlatt, runEach } from '@svmlab/workflow/trials';
import { warn } from '../terminal.js';
import { drawFolds, heldOut, type Folds } from './folds.js';
import { laplaceLines } from './scores.js';
import { solve, type SvmSettings } from './svm-problem.js';
import { groupClasses } from './training.js';

interface Trained {
  readonly model: LibsvmModel;
  readonly log: readonly string[];
}

const INNER_FOLDS = 5;
/** One-class probabilities step up in this many bins on each side of the boundary. */
const BINS = 5;

function assemble(
  { file: { x, firstIndex }, serials, type, kernel }: SvmSettings,
  labels: number[],
  solved: readonly (PairFunction & { rho: number })[],
): LibsvmModel {
  // With a precomputed kernel, a row's vector is a 1 at its serial number.
  const vectors = serials ? oneInEachRow(serials, x.columns) : x;
  const rho = solved.map((each) => each.rho);
  return { type, kernel, labels, firstIndex, rho, ...groupVectors(vectors, labels.length, solved) };
}

/** Platt's A and B, from the scores of rows that were held out. */
async function pairSigmoid(
  fit: SvmSettings,
  folds: Folds,
  pair: readonly number[],
  run: Run,
): Promise<number[]> {
  const isFirst = (i: number) => fit.file.y[i] === pair[0];
  const held = await heldOut(fit.file, folds, async (train, test) => {
    if (train.some(isFirst) && !train.every(isFirst))
      return (await solve(fit, train, run, pair)).scores(test);
    return new Float64Array(test.length).fill(isFirst(train[0]) ? 1 : -1);
  });
  const rows = concatenate(Int32Array, folds);
  const curve = fitPlatt({
    scores: Float64Array.from(rows, (i) => held[i]),
    positive: Uint8Array.from(rows, (i) => Number(isFirst(i))),
    weights: new Float64Array(rows.length).fill(1),
  });
  const { slope, intercept } = curve as Extract<typeof curve, { method: 'platt' }>;
  return [-slope, -intercept];
}

async function trainClasses(fit: SvmSettings, rows: Int32Array): Promise<Trained> {
  const groups = groupClasses(fit.file.y, rows);
  const labels = [...groups.keys()];
  const pairs = classPairs(labels.length);
  async function trainPair(p: number, lane: Run) {
    const run = { ...lane, seed: fit.run.seed };
    const pair = pairs[p].map((c) => labels[c]);
    const own = Int32Array.from(pair.flatMap((label) => groups.get(label)!));
    // Drawn before anything is awaited, so that the pairs draw in their order.
    const folds = fit.probabilities ? drawFolds(own, INNER_FOLDS, fit.draw) : undefined;
    // The rest of a solve holds a copy of the pair's rows.
    const { rows, coefficients, rho, log } = await solve(fit, own, run, pair);
    const sigmoid = folds && (await pairSigmoid(fit, folds, pair, run));
    return { rows, coefficients, rho, log: log(), sigmoid };
  }
  const work = { count: pairs.length, phase: 'solving' };
  const solved = await withJob(fit.run, (job) => runEach(job, fit.run.signal, work, trainPair));
  const [probA, probB] = fit.probabilities ? [0, 1].map((k) => solved.map(({ sigmoid }) => sigmoid![k])) : [];
  const model = { ...assemble(fit, labels, solved), probA, probB };
  return { model, log: [...solved.flatMap(({ log }) => log), `Total nSV = ${model.vectors.rows}`] };
}

/** The scale of a Laplace distribution of the held-out errors, leaving out those beyond five of its deviations. */
async function laplaceScale(fit: SvmSettings, rows: Int32Array): Promise<number> {
  if (rows.length < 2) throw new SvmlabError('invalid-data', 'One row is too few for -b 1. Give more rows.');
  const folds = drawFolds(rows, Math.min(INNER_FOLDS, rows.length), fit.draw);
  const held = await heldOut(fit.file, folds, async (train, test) =>
    (await solve(fit, train, fit.run)).scores(test),
  );
  const errors = Array.from(rows, (i) => Math.abs(fit.file.y[i] - held[i]));
  const deviation = (Math.SQRT2 * sum(errors)) / errors.length;
  const usual = errors.filter((error) => error <= 5 * deviation);
  return sum(usual) / usual.length;
}

/** Que and Lin's binning by density: the marks lie midway between quantiles of the training scores on each side of 0. */
function densityMarks(scores: Float64Array): number[] | undefined {
  const sorted = scores.toSorted();
  const outliers = sorted.filter((score) => score < 0).length;
  const inliers = sorted.length - outliers;
  if (Math.min(outliers, inliers) < BINS) {
    warn([
      `Probabilities need ${BINS} rows on each side of the boundary, so this model has none. Add rows, or change -n.`,
    ]);
    return undefined;
  }
  const edges = [
    ...Array.from(range(BINS), (b) => sorted[Math.floor((b * outliers) / BINS)]),
    0,
    ...Array.from(range(BINS), (b) => sorted[outliers - 1 + Math.floor(((b + 1) * inliers) / BINS)]),
  ];
  return edges.slice(1).map((edge, b) => (edges[b] + edge) / 2);
}

export async function trainSvm(fit: SvmSettings, rows: Int32Array): Promise<Trained> {
  if (classifies(fit.type)) return trainClasses(fit, rows);
  const solved = await solve(fit, rows, fit.run);
  const model = assemble(fit, [], [solved]);
  const log = solved.log();
  if (!fit.probabilities) return { model, log };
  if (fit.type === 'one_class')
    return { model: { ...model, marks: densityMarks(await solved.scores(rows)) }, log };
  const sigma = await laplaceScale(fit, rows);
  return { model: { ...model, probA: [sigma] }, log: [...log, ...laplaceLines(` ${formatG(sigma)}`)] };
}
