/** Among imbalanced classes, accuracy is won by a model that never predicts the rare one. */
import type { Dataset, ModelTask } from '@svmlab/core';
import { labelCounts } from '@svmlab/core/tallies';
import { metricsFor, type MetricName, type MetricOptions } from './metric.js';
import { findPositive, rarerOf } from './positive.js';

type Answers = Omit<Dataset, 'x'>;

const IMBALANCE = 4;
/** Among many classes, one with fewer rows than this is too noisy to choose a metric for. */
const LEAST_ROWS = 10;

/** The sizes of the classes that a score should attend to, largest first. */
export function classSizes({ y, weights }: Answers): number[] {
  const sizes = [...labelCounts(y!, Infinity, weights).values()].sort((a, b) => b - a);
  return sizes.filter((size, rank) => rank < 2 || size >= LEAST_ROWS);
}

export function isImbalanced(answers: Answers): boolean {
  const sizes = classSizes(answers);
  return sizes[0] >= IMBALANCE * sizes.at(-1)!;
}

/** A metric that no constant model can win, where accuracy is not one. */
export function metricToSearchBy(
  task: ModelTask,
  answers: Answers,
  { positive }: MetricOptions,
): MetricName | undefined {
  if (!('f1' in metricsFor[task]) || !isImbalanced(answers)) return undefined;
  const counts = labelCounts(answers.y!, Infinity, answers.weights);
  const about = findPositive([...counts.keys()], positive, () => rarerOf(answers.y!, answers.weights));
  // Always answering the commonest class has a high F1 for that class.
  return about !== null && counts.get(about) === Math.max(...counts.values()) ? 'balanced-accuracy' : 'f1';
}
