/** What a trial has to know of each task. A new task is an entry here, and one among the metrics. */
import { toClasses, toTargets, type Label, type ModelTask } from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { rarestLabels } from '@svmlab/core/label-sets';
import { sum } from '@svmlab/core/numerics';
import type { Rows } from '../data.js';
import {
  classificationScores,
  regressionScores,
  type ClassificationScores,
  type RegressionScores,
} from '../judge/label-scores.js';
import { commonestLabels, labelSetScores, type LabelSetScores } from '../judge/label-set-scores.js';
import type { MetricInput } from '../judge/metric.js';
import { isOneClassCoded, ONE_CLASS_LABELS, type Outputs } from '../judge/outputs.js';

export interface Strata {
  /** Empty unless each row is of one class. */
  readonly classes: readonly Label[];
  /** What folds and samples keep even: a row's place in `classes`, its rarest label, or 0 in a regression. */
  readonly codes: Int32Array;
}

interface Goal {
  /** Checks the answers. */
  strataOf(data: Rows): Strata;
  /** The best answer that ignores the features, from the `train` rows, for so many others. */
  guess(data: Rows, strata: Strata, train: Int32Array, rows: number): Outputs;
  /** Every score that needs only the predictions. */
  scores(input: MetricInput): ClassificationScores | RegressionScores | LabelSetScores;
}

export function classTotals({ weights }: Rows, { classes, codes }: Strata, rows: Int32Array): Float64Array {
  const totals = new Float64Array(classes.length);
  for (const i of rows) totals[codes[i]] += weights ? weights[i] : 1;
  return totals;
}

const classification: Goal = {
  strataOf: toClasses,
  guess(data, strata, train, rows) {
    const { classes } = strata;
    const totals = classTotals(data, strata, train);
    const total = sum(totals);
    const values = new Float64Array(rows * classes.length).map((_, k) => totals[k % classes.length] / total);
    const probabilities = { rows, columns: classes.length, classes, values };
    const predicted = new Array<Label>(rows).fill(classes[totals.indexOf(Math.max(...totals))]);
    return { predicted, probabilities, scores: probabilities };
  },
  scores: ({ y, predicted, weights, classes, positive }) =>
    classificationScores(y, predicted, { weights, classes, positive: positive ?? undefined }),
};

export const goals: Record<ModelTask, Goal> = {
  classification,
  'one-class': {
    ...classification,
    strataOf({ y }) {
      if (y && isOneClassCoded(y))
        return { classes: ONE_CLASS_LABELS, codes: Int32Array.from(y, (label) => Number(label === 1)) };
      throw invalidData(
        'A one-class model is scored against labels. Give y, with 1 for an inlier and -1 for an outlier.',
      );
    },
  },
  regression: {
    strataOf: (data) => ({ classes: [], codes: new Int32Array(toTargets(data).length) }),
    guess({ y, weights }, _, train, rows) {
      let weighted = 0;
      let total = 0;
      for (const i of train) {
        const weight = weights ? weights[i] : 1;
        weighted += weight * (y![i] as number);
        total += weight;
      }
      return { predicted: new Float64Array(rows).fill(weighted / total) };
    },
    scores: ({ y, predicted, weights }) => regressionScores(y, predicted, { weights }),
  },
  multilabel: {
    strataOf: ({ y }) => ({ classes: [], codes: rarestLabels(y) }),
    guess({ y, weights }, _, train, rows) {
      const usual = commonestLabels(
        Array.from(train, (i) => y![i]),
        weights && Array.from(train, (i) => weights[i]),
      );
      return { predicted: new Array(rows).fill(usual) };
    },
    scores: ({ y, predicted, weights }) => labelSetScores(y, predicted, weights),
  },
};
