/** What a model says about some rows, in the one form that every metric reads. */
import { SvmlabError, type Features, type Label, type Model, type Run, type Scores } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { classPairs, labelsFrom, partsOf, type Head, type Probabilities, type SvmModel } from '@svmlab/model';
import { findHead, isSvmModel } from '../inner-model.js';

export interface Outputs {
  readonly predicted: ArrayLike<Label>;
  /** A column for each class, in which higher means more likely. */
  readonly scores?: Probabilities;
  readonly probabilities?: Probabilities;
}

/** A one-class model's outliers and inliers. */
export const ONE_CLASS_LABELS: readonly Label[] = [-1, 1];

export const isOneClassCoded = (y: ArrayLike<Label>) =>
  Array.from(y).every((label) => ONE_CLASS_LABELS.includes(label));

/** Pairs' scores become votes, plus the summed scores squeezed so that they only break ties. */
export function byClass(head: Head, { rows, columns, values }: Scores): Probabilities {
  const classes = 'classes' in head ? head.classes : ONE_CLASS_LABELS;
  const k = classes.length;
  const result = { rows, columns: k, classes, values };
  if (k > 2 && head.kind === 'one-vs-rest') return result;
  result.values = new Float64Array(rows * k);
  const pairs = classPairs(k);
  const sums = new Float64Array(k);
  for (let i = 0; i < rows; i++) {
    sums.fill(0);
    pairs.forEach(([a, b], pair) => {
      const score = values[i * columns + pair];
      if (k > 2) result.values[i * k + (score > 0 ? b : a)]++;
      sums[a] -= score;
      sums[b] += score;
    });
    sums.forEach((sum, c) => (result.values[i * k + c] += k > 2 ? sum / (3 * (Math.abs(sum) + 1)) : sum));
  }
  return result;
}

export function hasProbabilities(model: Model): boolean {
  if (!isSvmModel(model)) return 'probabilitiesBatch' in model;
  const { calibration, scorer } = partsOf(model);
  return (
    !!calibration ||
    model.plugins.some((own) => 'kind' in own && own.kind === scorer.kind && own.probabilities)
  );
}

export async function outputsOf(
  model: Model,
  x: Features,
  needs: 'scores' | 'probabilities' | undefined,
  run: Run,
): Promise<Outputs> {
  if (!needs || model.task === 'regression') return { predicted: await model.predictBatch(x, run) };
  if (needs === 'probabilities') {
    if (!hasProbabilities(model))
      throw new SvmlabError(
        'invalid-option',
        `This metric needs probabilities, and the model gives none. Calibrate it (${named('calibrate', 'platt')}), or choose another metric.`,
      );
    const probabilities = await (model as SvmModel).probabilitiesBatch(x, run);
    if (partsOf(model).calibration?.keepsLabels)
      return { predicted: await model.predictBatch(x, run), probabilities, scores: probabilities };
    const { classes, rows, values } = probabilities;
    const predicted = Array.from({ length: rows }, (_, i) => {
      const row = values.subarray(i * classes.length, (i + 1) * classes.length);
      return classes[row.indexOf(Math.max(...row))];
    });
    return { predicted, probabilities, scores: probabilities };
  }
  const head = findHead(model, x);
  const scores = await model.decisionBatch(x, run);
  // The library's own models label one score by its sign, which saves scoring the rows twice.
  const bySign = scores.columns === 1 && isSvmModel(model) && model.plugins.length === 0;
  const predicted = bySign ? labelsFrom(head, scores) : await model.predictBatch(x, run);
  return { predicted, scores: byClass(head, scores) };
}

/** What is said of some of the rows. */
export function selectOutputs({ predicted, scores, probabilities }: Outputs, rows: Int32Array): Outputs {
  const select = (all: Probabilities): Probabilities => {
    const { columns } = all;
    const values = new Float64Array(rows.length * columns);
    for (let k = 0; k < values.length; k++)
      values[k] = all.values[rows[Math.floor(k / columns)] * columns + (k % columns)];
    return { ...all, rows: rows.length, values };
  };
  return {
    predicted: Array.from(rows, (i) => predicted[i]),
    ...(scores && { scores: select(scores) }),
    ...(probabilities && { probabilities: select(probabilities) }),
  };
}

/** One class's column. A class that the model never saw gets the same score in every row. */
export function columnOf({ rows, classes, values }: Probabilities, label: Label): Float64Array {
  const c = classes.indexOf(label);
  return new Float64Array(rows).map((_, i) => (c < 0 ? 0 : values[i * classes.length + c]));
}
