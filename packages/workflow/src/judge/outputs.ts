/** What a model says about some rows, in the one form that every metric reads. */
import {
  SvmlabError,
  type AnyModel,
  type Features,
  type Label,
  type Model,
  type Run,
  type Scores,
} from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { labelsFrom, partsOf, type Probabilities, type SvmModel } from '@svmlab/model';
import { classScores, ONE_CLASS_LABELS } from '@svmlab/model/forms';
import { findHead, isSvmModel } from '../inner-model.js';

export interface Outputs {
  readonly predicted: ArrayLike<Label>;
  /** A column for each class, in which higher means more likely. */
  readonly scores?: Probabilities;
  readonly probabilities?: Probabilities;
}

export { ONE_CLASS_LABELS };

export const isOneClassCoded = (y: ArrayLike<Label>) =>
  Array.from(y).every((label) => ONE_CLASS_LABELS.includes(label));

export function hasProbabilities(model: AnyModel): boolean {
  if (!isSvmModel(model)) return 'probabilitiesBatch' in model;
  const { calibration, scorer } = partsOf(model);
  return (
    !!calibration ||
    model.task === 'multilabel' ||
    (scorer.kind === 'linear' && !!scorer.logistic) ||
    model.plugins.some((own) => 'kind' in own && own.kind === scorer.kind && own.probabilities)
  );
}

export async function outputsOf(
  given: AnyModel,
  x: Features,
  needs: 'scores' | 'probabilities' | undefined,
  run: Run,
): Promise<Outputs> {
  const model = given as Model;
  if (!needs || model.task === 'regression') return { predicted: await model.predictBatch(x, run) };
  const { calibration, rule } = partsOf(model);
  if (model.task === 'multilabel') {
    const probabilities = await (model as SvmModel).probabilitiesBatch(x, run);
    return { predicted: await model.predictBatch(x, run), probabilities, scores: probabilities };
  }
  if (needs === 'probabilities') {
    if (!hasProbabilities(model))
      throw new SvmlabError(
        'invalid-option',
        `This metric needs probabilities, and the model gives none. Calibrate it (${named('calibrate', 'platt')}), or choose another metric.`,
      );
    const probabilities = await (model as SvmModel).probabilitiesBatch(x, run);
    if (rule || !calibration || calibration.keepsLabels)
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
  const bySign = scores.columns === 1 && isSvmModel(model) && model.plugins.length === 0 && !rule;
  const predicted = bySign ? labelsFrom(head, scores) : await model.predictBatch(x, run);
  return { predicted, scores: classScores(head, scores) };
}

/** The listed rows of some scores. */
export function selectScores<All extends Scores>(all: All, rows: Int32Array): All {
  const { columns } = all;
  const values = new Float64Array(rows.length * columns);
  for (let k = 0; k < values.length; k++)
    values[k] = all.values[rows[Math.floor(k / columns)] * columns + (k % columns)];
  return { ...all, rows: rows.length, values };
}

/** What is said of some of the rows. */
export function selectOutputs({ predicted, scores, probabilities }: Outputs, rows: Int32Array): Outputs {
  return {
    predicted: Array.from(rows, (i) => predicted[i]),
    ...(scores && { scores: selectScores(scores, rows) }),
    ...(probabilities && { probabilities: selectScores(probabilities, rows) }),
  };
}

/** One class's column. A class that the model never saw gets the same score in every row. */
export function columnOf({ rows, classes, values }: Probabilities, label: Label): Float64Array {
  const c = classes.indexOf(label);
  return new Float64Array(rows).map((_, i) => (c < 0 ? 0 : values[i * classes.length + c]));
}
