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
import { allocate, gather, range, squaredNorm } from '@svmlab/core/internal';
import { lossOf, type Settings } from './options.js';
import { planOutputs, type Outputs } from './outputs.js';
import { checkMagnitude, checkScale } from './magnitude.js';

/** Rows of weight 0 are gone from it. */
export interface TrainingSet {
  readonly x: Matrix;
  readonly one: number;
  readonly norms: Float64Array;
  /** Targets, or places in `outputs.classes`. */
  readonly answers: Float64Array;
  /** Row weights times class weights. */
  readonly weights: Float64Array;
  readonly outputs: Outputs;
  readonly warnings: readonly string[];
}

export function rowNorms(x: Matrix, one: number): Float64Array {
  const norms = allocate(Float64Array, x.rows);
  for (let i = 0; i < x.rows; i++) norms[i] = squaredNorm(x, i) + one;
  return norms;
}

function readAnswers(data: CheckedDataset, settings: Settings, start?: Model) {
  const shape = { features: data.x.columns, dense: data.x.kind === 'dense' };
  if (lossOf(settings).regression) {
    const answers = toTargets(data);
    checkMagnitude(
      'y',
      answers.reduce((most, y) => Math.max(most, Math.abs(y)), 0),
    );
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

export function toTrainingSet(data: CheckedDataset, settings: Settings, start?: Model): TrainingSet {
  const all = readAnswers(data, settings, start);
  const kept = all.weights.includes(0) ? range(data.x.rows).filter((i) => all.weights[i] > 0) : undefined;
  const x = kept ? selectRows(data.x, kept) : data.x;
  const one = settings.bias ? 1 : 0;
  const norms = rowNorms(x, one);
  return {
    x,
    one,
    norms,
    answers: kept ? gather(all.answers, kept) : all.answers,
    weights: kept ? gather(all.weights, kept) : all.weights,
    outputs: all.outputs,
    warnings: checkScale(x, norms),
  };
}
