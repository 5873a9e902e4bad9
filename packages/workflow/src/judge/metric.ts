/** One number by which to compare models. */
import { SvmlabError, type Label, type ModelTask, type Rule } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { classificationScores, confusionOf, labelRule, regressionScores, scoresOf } from './label-scores.js';
import { labelSetScores, type LabelSetScores } from './label-set-scores.js';
import { columnOf, type Outputs } from './outputs.js';
import { findPositive } from './positive.js';
import { logLoss, tally, toPr, toRoc, type Tally } from './ranking-scores.js';

export interface MetricInput extends Outputs {
  readonly y: ArrayLike<Label>;
  readonly weights?: Float64Array;
  /** Those of the whole data set, whichever of them these rows have. Empty unless each row is of one class. */
  readonly classes: readonly Label[];
  /** Null in a regression, and when there are many classes and none was named. */
  readonly positive: Label | null;
}

export interface Metric {
  readonly name: string;
  readonly better: 'higher' | 'lower';
  /** What it reads beyond `predicted`. */
  readonly needs?: 'scores' | 'probabilities';
  /** NaN where it has no meaning. */
  score(input: MetricInput): number;
}

type Unnamed = Omit<Metric, 'name'>;

const ofLabels = (key: 'balancedAccuracy' | 'precision' | 'recall' | 'f1'): Unnamed => ({
  better: 'higher',
  score({ y, predicted, weights, classes, positive }) {
    // A search asks hundreds of times, so the labels are checked only if one is strange.
    const confusion = confusionOf(classes, y, predicted, weights);
    if (confusion) return scoresOf(confusion, classes, positive)[key];
    return classificationScores(y, predicted, { weights, classes, positive: positive ?? undefined })[key];
  },
});

/** With no positive class, the mean over the classes that have rows, each against the rest. */
const ofRanks = (curve: (counts: Tally) => { area: number }): Unnamed => ({
  better: 'higher',
  needs: 'scores',
  score({ y, scores, weights, classes, positive }) {
    const areas = (positive === null ? classes : [positive])
      .map((label) => tally(y, columnOf(scores!, label), weights, label))
      .filter(({ hits }) => hits.at(-1)! > 0)
      .map((counts) => curve(counts).area);
    return sum(areas) / areas.length;
  },
});

const ofNumbers = (key: 'rmse' | 'mae' | 'r2'): Unnamed => ({
  better: key === 'r2' ? 'higher' : 'lower',
  score: ({ y, predicted, weights }) => regressionScores(y, predicted, { weights })[key],
});

/** Counted directly, because a search asks for it hundreds of times. */
function accuracy({ y, predicted, weights }: MetricInput): number {
  let right = 0;
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    const weight = weights ? weights[i] : 1;
    total += weight;
    if (y[i] === predicted[i]) right += weight;
  }
  return right / total;
}

const forClasses = {
  accuracy: { better: 'higher', score: accuracy },
  'balanced-accuracy': ofLabels('balancedAccuracy'),
  precision: ofLabels('precision'),
  recall: ofLabels('recall'),
  f1: ofLabels('f1'),
  'roc-auc': ofRanks(toRoc),
  'pr-auc': ofRanks(toPr),
  'log-loss': {
    better: 'lower',
    needs: 'probabilities',
    score: ({ y, probabilities, weights }) => logLoss(y, probabilities!, { weights }),
  },
} satisfies Record<string, Unnamed>;

const forNumbers = { rmse: ofNumbers('rmse'), mae: ofNumbers('mae'), r2: ofNumbers('r2') };

const ofSets = (key: Exclude<keyof LabelSetScores, 'perLabel'>): Unnamed => ({
  better: 'higher',
  score: ({ y, predicted, weights }) => labelSetScores(y, predicted, weights)[key],
});

/** The first of each task is its default. */
export const metricsFor: Record<ModelTask, Readonly<Record<string, Unnamed>>> = {
  classification: forClasses,
  'one-class': forClasses,
  regression: forNumbers,
  multilabel: {
    'micro-f1': ofSets('microF1'),
    'macro-f1': ofSets('macroF1'),
    accuracy: ofSets('exactMatch'),
    precision: ofSets('microPrecision'),
    recall: ofSets('microRecall'),
  },
};

export type MetricName =
  | 'accuracy'
  | 'balanced-accuracy'
  | 'precision'
  | 'recall'
  | 'f1'
  | 'roc-auc'
  | 'pr-auc'
  | 'log-loss'
  | 'rmse'
  | 'mae'
  | 'r2'
  | 'micro-f1'
  | 'macro-f1';

export const metricNames = [
  ...new Set(Object.values(metricsFor).flatMap(Object.keys)),
] as readonly MetricName[];

export interface MetricOptions {
  /** Default: accuracy, RMSE for a regression, or micro F1 for several labels. A search among imbalanced classes takes F1. */
  readonly metric?: MetricName | Metric;
  /** The class that precision, recall, F1 and the areas are about. Default, of two: 1, true or yes, or else the rarer. */
  readonly positive?: Label;
}

function isMetric(value: unknown): boolean {
  const metric = value as Partial<Metric> | null;
  return (
    typeof metric?.name === 'string' &&
    typeof metric.score === 'function' &&
    (metric.better === 'higher' || metric.better === 'lower')
  );
}

export const metricRules: Record<keyof MetricOptions, Rule> = {
  metric: [
    (value) => metricNames.includes(value as MetricName) || isMetric(value),
    `one of ${metricNames.join(', ')}, or { name, better: "higher" or "lower", score }`,
  ],
  positive: labelRule,
};

/** A metric, with what it has to know of the whole data set. */
export interface Judge {
  readonly metric: Metric;
  readonly classes: readonly Label[];
  readonly positive: Label | null;
  score(answers: Pick<MetricInput, 'y' | 'weights'>, outputs: Outputs): number;
}

function findMetric(task: ModelTask, name = Object.keys(metricsFor[task])[0]): Metric {
  const known = metricsFor[task];
  if (known[name]) return { name, ...known[name] };
  throw new SvmlabError(
    'invalid-option',
    `The metric ${showValue(name)} is not for ${task}. Use one of ${Object.keys(known).join(', ')}.`,
  );
}

export function createJudge(
  task: ModelTask,
  classes: readonly Label[],
  options: MetricOptions,
  rarer?: Label,
): Judge {
  const metric = typeof options.metric === 'object' ? options.metric : findMetric(task, options.metric);
  if (classes.length === 0 && options.positive !== undefined)
    throw new SvmlabError(
      'invalid-option',
      `A ${task === 'regression' ? task : 'model of several labels'} has no positive class. Leave ${named('positive')} out.`,
    );
  const positive = findPositive(classes, options.positive, () => rarer);
  return {
    metric,
    classes,
    positive,
    score({ y, weights }, outputs) {
      const score = metric.score({ ...outputs, y, weights, classes, positive });
      if (typeof score === 'number') return score;
      throw new SvmlabError(
        'invalid-option',
        `The metric ${showValue(metric.name)} gave ${showValue(score)}. Its score must return a number.`,
      );
    },
  };
}

/** The mean and standard deviation of the scores that are not NaN. */
export function summarise(scores: readonly number[]): { score: number; spread: number } {
  const known = scores.filter((score) => !Number.isNaN(score));
  const score = sum(known) / known.length;
  return {
    score,
    spread: Math.sqrt(known.reduce((sum, each) => sum + (each - score) ** 2, 0) / known.length),
  };
}
