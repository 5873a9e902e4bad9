/** LIBLINEAR's model file: a header of keys, the line `w`, and then a line of weights for each feature. */
import type { Matrix } from '@svmlab/core';
import { limits, rowStart, sum } from '@svmlab/core/internal';
import { toPath } from '../options.js';
import { writeFile } from '../write.js';
import { LABELS, MOST_CLASSES, requireFormat } from './detect.js';
import { greatest, type PeerPredictions } from './libsvm-predict.js';
import { inPieces, readBytes, readHeader, requireEnd, wordsOf } from './text.js';

/** By their number in `train -s`. */
export const liblinearSolvers = {
  0: 'L2R_LR',
  1: 'L2R_L2LOSS_SVC_DUAL',
  2: 'L2R_L2LOSS_SVC',
  3: 'L2R_L1LOSS_SVC_DUAL',
  4: 'MCSVM_CS',
  5: 'L1R_L2LOSS_SVC',
  6: 'L1R_LR',
  7: 'L2R_LR_DUAL',
  11: 'L2R_L2LOSS_SVR',
  12: 'L2R_L2LOSS_SVR_DUAL',
  13: 'L2R_L1LOSS_SVR_DUAL',
  21: 'ONECLASS_SVM',
} as const;

export type LiblinearSolver = (typeof liblinearSolvers)[keyof typeof liblinearSolvers];

/** A model as LIBLINEAR holds it. With two classes, a first score above 0 means the first. */
export interface LiblinearModel {
  readonly solver: LiblinearSolver;
  /** Empty unless it classifies. */
  readonly labels: readonly number[];
  readonly features: number;
  /** The value of a constant last feature. Below 0 there is none. */
  readonly bias: number;
  /** One-class: it is taken from the score. */
  readonly rho?: number;
  /** For each feature, the constant one included, a weight for each score. */
  readonly weights: Float64Array;
}

export const isLogistic = (solver: LiblinearSolver) => solver.includes('_LR');
export const isRegression = (solver: LiblinearSolver) => solver.includes('_SVR');
const hasClasses = (solver: LiblinearSolver) => !isRegression(solver) && solver !== 'ONECLASS_SVM';

export function scoreCount({ solver, labels }: Pick<LiblinearModel, 'solver' | 'labels'>): number {
  return labels.length > 2 || solver === 'MCSVM_CS' ? labels.length : 1;
}

export function parseLiblinearModel(path: string, bytes: Uint8Array): LiblinearModel {
  requireFormat(path, bytes, 'liblinear');
  const words = wordsOf(path, bytes, 'invalid-model');
  const header: {
    solver?: LiblinearSolver;
    classes?: number;
    labels?: number[];
    features?: number;
    bias?: number;
    rho?: number;
  } = {};
  const readers = {
    solver_type: () => (header.solver = words.choice('solver_type', Object.values(liblinearSolvers))),
    nr_class: () => ([header.classes] = words.wholes(1, 'nr_class', 1, MOST_CLASSES)),
    label() {
      if (!header.classes) throw words.fault('nr_class must come before this line');
      header.labels = words.wholes(header.classes, 'label', LABELS.least, LABELS.most);
    },
    nr_feature: () => ([header.features] = words.wholes(1, 'nr_feature', 0, limits.columns)),
    bias: () => ([header.bias] = words.numbers(1, 'bias')),
    rho: () => ([header.rho] = words.numbers(1, 'rho')),
  };
  readHeader(words, readers, 'w');
  const solver = words.need('solver_type', header.solver);
  const labels = hasClasses(solver) ? words.need('label', header.labels) : [];
  const rho = solver === 'ONECLASS_SVM' ? words.need('rho', header.rho) : undefined;
  const [features, bias] = [words.need('nr_feature', header.features), words.need('bias', header.bias)];
  if (!hasClasses(solver) && header.classes !== 2) throw words.fault(`nr_class must be 2 for ${solver}`);
  if (new Set(labels).size < labels.length) throw words.fault('its header lists a label twice');

  const [lines, width] = [features + Number(bias >= 0), scoreCount({ solver, labels })];
  // A weight takes two bytes at the least.
  if (2 * lines * width > bytes.length - words.end)
    throw words.fault(`it is too short for the ${features} features that nr_feature claims`);
  const weights = new Float64Array(lines * width);
  for (let j = 0; j < lines; j++) {
    if (!words.nextLine()) throw words.fault(`it ends after ${j} of its ${lines} lines of weights`);
    weights.set(words.numbers(width, 'a line of weights'), j * width);
  }
  requireEnd(words, `its ${lines} lines of weights`);
  return { solver, labels, features, bias, rho, weights };
}

function* linesOf(model: LiblinearModel): Generator<string> {
  const { solver, labels, features, bias, rho, weights } = model;
  yield* [`solver_type ${solver}`, `nr_class ${labels.length || 2}`];
  if (labels.length > 0) yield `label ${labels.join(' ')}`;
  yield* [`nr_feature ${features}`, `bias ${bias}`];
  if (rho !== undefined) yield `rho ${rho}`;
  yield 'w';
  const width = scoreCount(model);
  for (let at = 0; at < weights.length; at += width) yield `${weights.subarray(at, at + width).join(' ')} `;
}

export async function readLiblinearModel(file: string | URL): Promise<LiblinearModel> {
  const path = toPath(file);
  return parseLiblinearModel(path, await readBytes(path));
}

export function writeLiblinearModel(path: string | URL, model: LiblinearModel): Promise<void> {
  return writeFile(path, inPieces(linesOf(model)));
}

/** Adds the terms in LIBLINEAR's order, so that a score has the same 17 digits. */
function scoreRow(
  { features, bias, weights, rho = 0 }: LiblinearModel,
  x: Matrix,
  i: number,
  scores: Float64Array,
): void {
  const width = scores.length;
  scores.fill(0);
  for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++) {
    const j = x.kind === 'dense' ? k - start : x.indices[k];
    if (j >= features) break;
    for (let c = 0; c < width; c++) scores[c] += weights[j * width + c] * x.values[k];
  }
  if (bias >= 0) for (let c = 0; c < width; c++) scores[c] += weights[features * width + c] * bias;
  scores[0] -= rho;
}

/** What LIBLINEAR's `predict` answers. Only a logistic model has `probabilities`. */
export function predictLiblinear(
  model: LiblinearModel,
  x: Matrix,
  options: { probabilities?: boolean } = {},
): PeerPredictions {
  const classes = model.solver === 'ONECLASS_SVM' ? [1, -1] : model.labels;
  const k = classes.length;
  const [labels, scores] = [new Float64Array(x.rows), new Float64Array(scoreCount(model))];
  const probabilities = options.probabilities ? new Float64Array(x.rows * k) : undefined;
  for (let i = 0; i < x.rows; i++) {
    scoreRow(model, x, i, scores);
    labels[i] = k === 0 ? scores[0] : classes[k === 2 ? Number(!(scores[0] > 0)) : greatest(scores)];
    if (!probabilities) continue;
    const p = scores.map((score) => 1 / (1 + Math.exp(-score)));
    const total = sum(p);
    probabilities.set(k === 2 ? [p[0], 1 - p[0]] : p.map((each) => each / total), i * k);
  }
  return { labels, probabilities };
}
