import {
  checkOptions,
  childSeed,
  withJob,
  type Dataset,
  type Features,
  type Label,
  type Learner,
  type ModelTask,
  type Run,
  type StopReason,
} from '@svmlab/core';
import { worstStop } from '@svmlab/core/jobs';
import { takesKernelValues, learnerRule } from '../data.js';
import { coverageOn, pooledCoverage, type Coverage } from '../decide/coverage.js';
import type { ClassificationScores, Lacking, RegressionScores } from '../judge/label-scores.js';
import type { LabelSetScores } from '../judge/label-set-scores.js';
import { metricRules, summarise, type MetricOptions } from '../judge/metric.js';
import { outputsOf } from '../judge/outputs.js';
import { distinctWarnings, runEach } from '../lanes.js';
import type { Division } from './dependence.js';
import { foldData, foldRules, type FoldOptions } from './folds.js';
import { goals } from './goals.js';
import { setUpTrial, undefinedScores, type Trial } from './trial.js';

export interface CrossValidation {
  readonly metric: string;
  /** The mean of `scores`. */
  readonly score: number;
  /** Their standard deviation. */
  readonly spread: number;
  /** One for each fold. NaN where the metric has no meaning. */
  readonly scores: readonly number[];
  /** The score of always predicting the commonest class or labels, or the mean. */
  readonly baseline: number;
  readonly division: Division;
  /** Of all the held-out predictions together. */
  readonly pooled:
    | (ClassificationScores & Lacking<RegressionScores & LabelSetScores>)
    | (RegressionScores & Lacking<ClassificationScores & LabelSetScores>)
    | (LabelSetScores & Lacking<ClassificationScores & RegressionScores>);
  /** Each row's, from the model that did not train on it. Null for a row that no fold tests, or that went unanswered. */
  readonly predictions: readonly (Label | null)[];
  /** Of a learner that gives sets or intervals. */
  readonly coverage?: Coverage;
  /** That of the least finished fit. */
  readonly stop: StopReason;
  readonly seconds: number;
  readonly warnings: readonly string[];
}

function pool(
  task: ModelTask,
  { data, judge }: Trial,
  predictions: readonly (Label | null | undefined)[],
): CrossValidation['pooled'] {
  const tested = predictions.flatMap((label, i) => (label === undefined ? [] : i));
  const y = tested.map((i) => data.y[i]);
  const predicted = tested.map((i) => predictions[i]!);
  const weights = data.weights && Float64Array.from(tested, (i) => data.weights![i]);
  const { classes, positive } = judge;
  return goals[task].scores({ y, predicted, weights, classes, positive }) as CrossValidation['pooled'];
}

/** Fits the learner once for each fold, and scores it on the rows that it did not see. Classes are stratified. */
export function crossValidateLearner(
  learner: Learner,
  data: Dataset<Features>,
  options: FoldOptions & MetricOptions = {},
  run: Run = {},
): Promise<CrossValidation> {
  return withJob(run, async (job) => {
    const began = performance.now();
    checkOptions('cross-validation', { learner: learner ?? null }, { learner: learnerRule });
    const given = checkOptions('cross-validation', options, { ...foldRules, ...metricRules });
    const trial = setUpTrial('cross-validation', learner.task, data, given, job.seed);
    const { plan, judge, baseline } = trial;
    const predictions = new Array<Label | null | undefined>(trial.data.x.rows).fill(undefined);
    const work = { count: plan.count, phase: 'cross-validating' };
    const folds = await runEach(job, run.signal, work, async (index, lane) => {
      const fold = plan.fold(index);
      const [train, test] = foldData(trial.data, fold, takesKernelValues(learner));
      const model = await learner.fit(train, { ...lane, seed: childSeed(job.seed, index) });
      const unhurried = { ...lane, timeLimit: undefined, onProgress: undefined };
      const outputs = await outputsOf(model, test.x, judge.metric.needs, unhurried);
      fold.test.forEach((i, r) => (predictions[i] = outputs.predicted[r]));
      const coverage = await coverageOn(model, test, unhurried);
      return { score: judge.score(test as Trial['data'], outputs), coverage, report: model.report };
    });
    const scores = folds.map(({ score }) => score);
    const coverage = pooledCoverage(folds.map((fold) => fold.coverage));
    return {
      metric: judge.metric.name,
      ...summarise(scores),
      scores,
      baseline,
      division: plan.division,
      pooled: pool(learner.task, trial, predictions),
      predictions: predictions.map((label) => label ?? null),
      ...(coverage && { coverage }),
      stop: worstStop(folds.map(({ report }) => report.stop)),
      seconds: (performance.now() - began) / 1000,
      warnings: [
        ...trial.warnings,
        ...undefinedScores(judge, scores),
        ...distinctWarnings(folds.flatMap(({ report }) => report.warnings)),
      ],
    };
  });
}
