/** The public door: a user's data set becomes what the solvers take. */
import {
  selectRows,
  toTargets,
  toWeightedClasses,
  type CheckedDataset,
  type Label,
  type Matrix,
  type Model,
} from '@svmlab/core';
import { invalidData, largestCell, scaleWarnings } from '@svmlab/core/checks';
import { allocate, gather, largestMagnitude, range, squaredNorm } from '@svmlab/core/numerics';
import { interceptOf, lossOf, type Settings } from './options.js';
import { findOrigin, moveTo, UNMOVED } from './origin.js';
import { planOutputs, type Outputs } from './outputs.js';

/** Rows of weight 0 are gone from it, and the rest are seen from `outputs.origin`. */
export interface TrainingSet {
  readonly x: Matrix;
  readonly one: number;
  readonly norms: Float64Array;
  /** Targets, or places in `outputs.classes`. */
  readonly answers: Float64Array;
  /** Row weights times class weights. */
  readonly weights: Float64Array;
  readonly outputs: Outputs;
  readonly warnings: string[];
}

/** Beyond this, squares and their sums leave float64. */
const MOST_SIZE = 1e100;

function checkMagnitude(what: string, size: number): void {
  if (size <= MOST_SIZE) return;
  throw invalidData(
    `${what} has a value of size ${size}, and the limit is ${MOST_SIZE}. Fix the value, or scale it down.`,
  );
}

/** Refuses values too large to work with, and gives the warnings about the rest. `norms` ranks the rows by length. */
function checkScale(x: Matrix, norms: Float64Array): string[] {
  let longest = 0;
  for (let i = 1; i < x.rows; i++) if (norms[i] > norms[longest]) longest = i;
  const { column, size } = largestCell(x, longest);
  checkMagnitude(`Feature ${column + 1}`, size);
  return scaleWarnings(x, [longest]);
}

function rowNorms(x: Matrix, one: number): Float64Array {
  const norms = allocate(Float64Array, x.rows);
  for (let i = 0; i < x.rows; i++) norms[i] = squaredNorm(x, i) + one;
  return norms;
}

function readAnswers(data: CheckedDataset, settings: Settings, start?: Model) {
  const shape = { features: data.x.columns, dense: data.x.kind === 'dense' };
  if (lossOf(settings).regression) {
    const answers = toTargets(data);
    checkMagnitude('y', largestMagnitude(answers));
    const weights = data.weights ?? new Float64Array(answers.length).fill(1);
    return { answers, weights, outputs: planOutputs({ classes: [], present: [], ...shape }, start) };
  }
  const { classes, codes, weights } = toWeightedClasses(data, settings.classWeights);
  const weighed = new Uint8Array(classes.length);
  for (let i = 0; i < codes.length; i++) if (weights[i] > 0) weighed[codes[i]] = 1;
  const outputs = planOutputs({ classes, present: classes.filter((_, c) => weighed[c]), ...shape }, start);
  const places = classes.map((label: Label) => outputs.classes.indexOf(label));
  const answers = allocate(Float64Array, codes.length);
  for (let i = 0; i < codes.length; i++) answers[i] = places[codes[i]];
  return { answers, weights, outputs };
}

/** Moves the rows to the origin that the intercept calls for, and measures them there. */
export function placeRows(
  rows: Pick<TrainingSet, 'x' | 'answers' | 'weights' | 'outputs'>,
  settings: Settings,
): TrainingSet {
  const intercept = interceptOf(settings);
  const free = intercept === 'free';
  const targets = lossOf(settings).regression ? rows.answers : undefined;
  const origin = intercept === 'penalised' ? UNMOVED : findOrigin(rows.x, targets, free);
  const { x, answers, weights, outputs } = moveTo(origin, rows);
  const one = settings.bias ? 1 : 0;
  const norms = rowNorms(x, free ? 0 : one);
  const note = origin.columns.length > 0 ? " Sizes are measured from each column's median." : '';
  const warnings = checkScale(x, norms).map((warning) => warning + note);
  return { x, one, norms, answers, weights, outputs: { ...outputs, origin }, warnings };
}

/** For a one-class fit, whose rows stay where they are. */
export function toUnlabelledSet(
  data: CheckedDataset,
): Pick<TrainingSet, 'x' | 'norms' | 'weights' | 'warnings'> {
  const { weights: given = new Float64Array(data.x.rows).fill(1) } = data;
  const kept = given.includes(0) ? range(given.length).filter((i) => given[i] > 0) : undefined;
  const x = kept ? selectRows(data.x, kept) : data.x;
  const weights = kept ? gather(given, kept) : given;
  checkMagnitude('weights', largestMagnitude(weights));
  const norms = rowNorms(x, 0);
  return { x, norms, weights, warnings: checkScale(x, norms) };
}

export function toTrainingSet(data: CheckedDataset, settings: Settings, start?: Model): TrainingSet {
  const { answers, weights, outputs } = readAnswers(data, settings, start);
  if (!weights.includes(0)) return placeRows({ x: data.x, answers, weights, outputs }, settings);
  const kept = range(data.x.rows).filter((i) => weights[i] > 0);
  const x = selectRows(data.x, kept);
  return placeRows({ x, answers: gather(answers, kept), weights: gather(weights, kept), outputs }, settings);
}
