/** A whole model of `svm-train`, with the probabilities of `-b 1`. */
import { selectRows, SvmlabError, type Matrix, type Run } from '@svmlab/core';
import { range, sum } from '@svmlab/core/internal';
import {
  classifies,
  formatG,
  groupVectors,
  predictLibsvm,
  type LibsvmModel,
  type PairFunction,
} from '@svmlab/data-io/internal/peers';
import { classPairs } from '@svmlab/model';
import { warn } from '../terminal.js';
import { drawFolds, heldOut, type Draw, type Fold } from './folds.js';
import { laplaceLines } from './scores.js';
import { solve, type Solved, type SvmFile, type SvmSettings } from './svm-problem.js';
import { groupClasses, inLanes } from './training.js';

export interface SvmFit {
  readonly file: SvmFile;
  readonly settings: SvmSettings;
  readonly run: Run;
  readonly draw: Draw;
  readonly probabilities: boolean;
  /** Whether to give LIBSVM's account of each solve. */
  readonly logs: boolean;
}

interface Trained {
  readonly model: LibsvmModel;
  readonly log: readonly string[];
}

const INNER_FOLDS = 5;
/** One-class probabilities step up in this many bins on each side of the boundary. */
const BINS = 5;

/** With a precomputed kernel, a row's vector is a 1 at its serial number. */
function vectorsOf({ x, serials }: SvmFile): Matrix {
  if (!serials) return x;
  return { ...x, values: new Float64Array(x.rows).fill(1), indices: serials, offsets: range(x.rows + 1) };
}

function assemble(
  { file, settings }: SvmFit,
  labels: number[],
  solved: readonly (PairFunction & { rho: number })[],
): LibsvmModel {
  return {
    type: settings.type,
    kernel: settings.kernel,
    labels,
    firstIndex: file.firstIndex,
    rho: solved.map(({ rho }) => rho),
    ...groupVectors(vectorsOf(file), labels.length, solved),
  };
}

/** The most that ν can be for two classes of these sizes. */
const mostNu = (a: number, b: number) => (2 * Math.min(a, b)) / (a + b);

export function checkNu({ y }: SvmFile, { type, nu }: SvmSettings): void {
  if (type !== 'nu_svc') return;
  const groups = [...groupClasses(y, range(y.length))].sort((a, b) => a[1].length - b[1].length);
  const [[small, few], [large, many]] = [groups[0], groups.at(-1)!];
  const most = mostNu(few.length, many.length);
  if (nu <= most) return;
  throw new SvmlabError(
    'invalid-option',
    `svm-train: the specified nu is infeasible: the classes ${small} and ${large}, with ${few.length} and ${many.length} rows, allow at most ${Math.floor(most * 1e4) / 1e4}. Lower -n.`,
  );
}

/** A fold can be more lopsided than the file that `checkNu` passed, and then takes the most that it allows. */
function solvePair(
  { file, settings }: SvmFit,
  rows: Int32Array,
  pair: readonly number[],
  run: Run,
): Promise<Solved> {
  const first = rows.reduce((count, i) => count + Number(file.y[i] === pair[0]), 0);
  return solve(
    file,
    { ...settings, nu: Math.min(settings.nu, mostNu(first, rows.length - first)) },
    rows,
    run,
    pair,
  );
}

/** Platt's A and B, from the scores of rows that were held out. */
async function pairSigmoid(
  fit: SvmFit,
  folds: Iterable<Fold>,
  pair: readonly number[],
  run: Run,
): Promise<[number, number]> {
  const isFirst = (i: number) => fit.file.y[i] === pair[0];
  const held = await heldOut(folds, async ({ train, test }) => {
    if (train.some(isFirst) && !train.every(isFirst))
      return (await solvePair(fit, train, pair, run)).scores(test);
    return new Float64Array(test.length).fill(isFirst(train[0]) ? 1 : -1);
  });
  const { fitPlatt } = await import('@svmlab/workflow/internal');
  const curve = fitPlatt({
    scores: Float64Array.from(held.values()),
    positive: Uint8Array.from(held.keys(), (i) => Number(isFirst(i))),
    weights: new Float64Array(held.size).fill(1),
  });
  const { slope, intercept } = curve as Extract<typeof curve, { method: 'platt' }>;
  return [-slope, -intercept];
}

async function trainClasses(fit: SvmFit, rows: Int32Array): Promise<Trained> {
  const groups = groupClasses(fit.file.y, rows);
  const [labels, members] = [[...groups.keys()], [...groups.values()]];
  const solved = await inLanes(classPairs(labels.length), fit.run, async ([a, b], run) => {
    const [pair, own] = [[labels[a], labels[b]], Int32Array.from(members[a].concat(members[b]))];
    // Drawn before anything is awaited, so that the pairs draw in their order.
    const folds = fit.probabilities ? drawFolds(own, INNER_FOLDS, fit.draw) : undefined;
    const { rows, coefficients, rho, log } = await solvePair(fit, own, pair, run);
    return {
      rows,
      coefficients,
      rho,
      log: fit.logs ? log() : [],
      sigmoid: folds && (await pairSigmoid(fit, folds, pair, run)),
    };
  });
  const [probA, probB] = fit.probabilities ? [0, 1].map((k) => solved.map(({ sigmoid }) => sigmoid![k])) : [];
  const model = { ...assemble(fit, labels, solved), probA, probB };
  return { model, log: [...solved.flatMap(({ log }) => log), `Total nSV = ${model.vectors.rows}`] };
}

/** The scale of a Laplace distribution of the held-out errors, leaving out those beyond five of its deviations. */
async function laplaceScale({ file, settings, run, draw }: SvmFit, rows: Int32Array): Promise<number> {
  if (rows.length < 2) throw new SvmlabError('invalid-data', 'One row is too few for -b 1. Give more rows.');
  const folds = drawFolds(rows, Math.min(INNER_FOLDS, rows.length), draw);
  const held = await heldOut(folds, async ({ train, test }) =>
    (await solve(file, settings, train, run)).scores(test),
  );
  const errors = Array.from(held, ([i, predicted]) => Math.abs(file.y[i] - predicted));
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

export async function trainSvm(fit: SvmFit, rows: Int32Array): Promise<Trained> {
  const { file, settings, run, probabilities } = fit;
  if (classifies(settings.type)) return trainClasses(fit, rows);
  const solved = await solve(file, settings, rows, run);
  const [model, log] = [assemble(fit, [], [solved]), fit.logs ? solved.log() : []];
  if (!probabilities) return { model, log };
  if (settings.type === 'one_class')
    return { model: { ...model, marks: densityMarks(await solved.scores(rows)) }, log };
  const sigma = await laplaceScale(fit, rows);
  return { model: { ...model, probA: [sigma] }, log: [...log, ...laplaceLines(` ${formatG(sigma)}`)] };
}

/** A fold's answers. As in LIBSVM, `-b 1` changes only a classifier's. */
export async function predictFold(given: SvmFit, { train, test }: Fold): Promise<Float64Array> {
  const fit = { ...given, probabilities: given.probabilities && classifies(given.settings.type) };
  const { model } = await trainSvm(fit, train);
  const { labels } = await predictLibsvm(model, selectRows(fit.file.x, test), {
    ...fit.run,
    probabilities: fit.probabilities,
  });
  return labels;
}
