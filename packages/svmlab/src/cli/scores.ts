/** Scoring a model, and telling the scores. */
import type { Features, ModelTask, Run } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { aligned, counted, whole } from '@svmlab/core/wording';
import type { LoadedData } from '@svmlab/data-io';
import type { SvmModel } from '@svmlab/model';
import type {
  ClassificationScores,
  CrossValidation,
  Division,
  Evaluation,
  LabelSetScores,
  RegressionScores,
} from '@svmlab/workflow';
import type { EvaluateOptions } from '../assess.js';
import { testVerdict, warnedOf } from '../verdict.js';
import { outcomeLines, scopeLines } from './decision-lines.js';
import { onProgress, unwarned, warn } from './terminal.js';
import { figure, percent, score, seconds, section, shellWord } from './text.js';

export interface Tested {
  readonly scores: Evaluation;
  /** In the model, and not in adding up the scores. */
  readonly predictSeconds: number;
}

const MOST_LISTED_CLASSES = 30;
const MOST_CONFUSED_CLASSES = 8;

export async function test(
  model: SvmModel,
  data: LoadedData,
  { positive, engine, threads }: EvaluateOptions,
): Promise<Tested> {
  const { evaluateModel } = await import('@svmlab/workflow');
  let predictSeconds = 0;
  const timed =
    <T>(method: (x: Features, run?: Run) => Promise<T>) =>
    (x: Features, run?: Run) => {
      const began = performance.now();
      return method(x, run).finally(() => (predictSeconds += (performance.now() - began) / 1000));
    };
  const watched = {
    ...model,
    predictBatch: timed(model.predictBatch),
    decisionBatch: timed(model.decisionBatch),
    probabilitiesBatch: timed(model.probabilitiesBatch),
  };
  const found = await evaluateModel(watched, data, { positive }, { engine, threads, onProgress });
  const scores = warnedOf(testVerdict(found, model, data), found);
  warn(scores.warnings);
  return { scores, predictSeconds };
}

/** The curves have a point for each row, so only their areas are given. */
function withAreas<Scores extends object>(scores: Scores): object {
  const { roc, pr, ...rest } = scores as { roc?: { area: number }; pr?: { area: number } };
  return { ...unwarned(rest), rocAuc: roc?.area, prAuc: pr?.area };
}

export function testJson({ scores, predictSeconds }: Tested): object {
  const labelled = scores.task === 'one-class' ? scores.labelled : scores.task === 'classification' && scores;
  return {
    // Rounding takes off the noise of the multiplication: 66.925, and not 66.92500000000001.
    ...(labelled && { accuracy: Number((100 * labelled.accuracy).toPrecision(14)) }),
    ...(scores.task === 'regression' && { rmse: scores.rmse }),
    ...(scores.task === 'multilabel' && { microF1: scores.microF1, macroF1: scores.macroF1 }),
    predictSeconds,
    test: withAreas(
      scores.task === 'one-class' && labelled ? { ...scores, labelled: withAreas(labelled) } : scores,
    ),
  };
}

const amount = (weight: number) => (Number.isInteger(weight) ? whole(weight) : figure(weight));
const tenths = (share: number) => `${(100 * share).toFixed(1)}%`;

/** A line for each class, beside what its rows were taken for. Of very many classes, those with the worst recall. */
function classTable({ perClass, confusion, classes }: ClassificationScores): string[] {
  const confused = classes.length <= MOST_CONFUSED_CLASSES;
  const all = perClass.map((scores, c) => ({ ...scores, c }));
  const listed =
    all.length > MOST_LISTED_CLASSES
      ? all
          .sort((a, b) => Number(!a.support) - Number(!b.support) || a.recall - b.recall)
          .slice(0, MOST_LISTED_CLASSES)
      : all;
  const lines = aligned([
    ['class', 'rows', 'recall', 'precision', ...(confused ? classes.map((label) => `as ${label}`) : [])],
    ...listed.map(({ label, support, recall, precision, c }) => [
      label,
      amount(support),
      ...[recall, precision].map(tenths),
      ...(confused ? confusion[c].map(amount) : []),
    ]),
  ]);
  const rest = all.length - listed.length;
  return rest > 0
    ? [...lines, `and ${counted(rest, 'class', 'classes')} with no worse recall, or no rows`]
    : lines;
}

/** Of very many labels, the commonest. */
function labelSetLines(scores: LabelSetScores): string[] {
  const { microF1, macroF1, microPrecision, microRecall, exactMatch, perLabel } = scores;
  const listed = perLabel.toSorted((a, b) => b.support - a.support).slice(0, MOST_LISTED_CLASSES);
  const rest = perLabel.length - listed.length;
  return [
    `micro F1 ${percent(microF1)} (precision ${percent(microPrecision)}, recall ${percent(microRecall)}), macro F1 ${percent(macroF1)}`,
    `${percent(exactMatch)} of the rows have exactly the right labels`,
    ...aligned([
      ['label', 'rows', 'recall', 'precision', 'F1'],
      ...listed.map(({ label, support, recall, precision, f1 }) => [
        label,
        amount(support),
        ...[recall, precision, f1].map(tenths),
      ]),
    ]),
    ...(rest > 0 ? [`and ${counted(rest, 'label')} with no more rows (--json lists all)`] : []),
  ];
}

const regressionLine = ({ rmse, mae, r2 }: RegressionScores) =>
  `RMSE ${figure(rmse)}, MAE ${figure(mae)}, R² ${figure(r2, 3)}`;

const aboutText = ({ positive }: ClassificationScores) =>
  positive === null ? 'mean over the classes' : `for the class ${positive} (--positive)`;

function labelLines(
  scores: Omit<Extract<Evaluation, { task: 'classification' }>, 'task' | 'rows' | 'warnings'>,
): string[] {
  const { accuracy, balancedAccuracy, f1, roc, pr, logLoss, calibrationError, perClass } = scores;
  const supports = perClass.map(({ support }) => support);
  const commonest = Math.max(...supports) / sum(supports);
  const loss =
    logLoss === undefined
      ? ''
      : `, log loss ${figure(logLoss)}, calibration error ${figure(calibrationError!, 2)}`;
  const areas = roc && pr ? `, ROC area ${figure(roc.area)}, PR area ${figure(pr.area)}` : '';
  return [
    `accuracy ${percent(accuracy, 3)} (the commonest class has ${percent(commonest)}), balanced ${percent(balancedAccuracy)}${loss}`,
    `${aboutText(scores)}: F1 ${percent(f1)}${areas}`,
    ...classTable(scores),
  ];
}

function evaluationLines(scores: Evaluation): string[] {
  switch (scores.task) {
    case 'regression':
      return [regressionLine(scores)];
    case 'classification':
      return labelLines(scores);
    case 'multilabel':
      return labelSetLines(scores);
    case 'one-class':
      return [
        `${percent(scores.inliers)} are inliers, and ${percent(1 - scores.inliers)} are flagged`,
        ...(scores.labelled ? labelLines(scores.labelled) : []),
      ];
  }
}

export function testLines({ scores, predictSeconds }: Tested, from: string, division?: Division): string[] {
  const [first, ...rest] = evaluationLines(scores);
  const scope = scopeLines(scores);
  const outcomes = outcomeLines(scores, scores.coverage, scores.task === 'regression');
  return section(
    'Test',
    `${counted(scores.rows, 'row')} ${from}, predicted in ${seconds(predictSeconds)}`,
    ...divisionLines(division),
    ...scope,
    // With no row in scope, every other score is 0.
    ...(scope.length === 1 ? [] : [first, ...outcomes, ...rest]),
  );
}

export function foldsName(
  count: number,
  { ordered, grouped, group: found }: Division,
  named?: string,
): string {
  return `${count} folds${ordered ? ' in time order' : ''}${grouped && (named ?? found) ? ` by ${named ?? found}` : ''}`;
}

/** What was found in the data of time and groups, with the flags that undo it. */
export function divisionLines({ time, group, repeated }: Partial<Division> = {}): string[] {
  return [
    ...(repeated === undefined
      ? []
      : [`${repeated} has repeated texts, and the copies of each stay on one side`]),
    ...(time === undefined
      ? []
      : [`trained on the past and tested on the future, by ${time} (--no-ordered shuffles the rows)`]),
    ...(group === undefined
      ? []
      : [
          `${group} is no feature, and each one's rows stay on one side (--categorical ${shellWord(group)} undoes this)`,
        ]),
  ];
}

const guesses: Record<ModelTask, string> = {
  classification: 'commonest class',
  'one-class': 'commonest class',
  regression: 'mean',
  multilabel: 'commonest labels',
};

export function baselineText(metric: string, baseline: number, task: ModelTask): string {
  return `the baseline of always guessing the ${guesses[task]} scores ${score(metric, baseline)}`;
}

function pooledLines(pooled: CrossValidation['pooled']): string[] {
  if (pooled.perLabel) return labelSetLines(pooled);
  if (!pooled.classes) return [`all folds together: ${regressionLine(pooled)}`];
  return [
    `${aboutText(pooled)}: F1 ${percent(pooled.f1)}; balanced accuracy ${percent(pooled.balancedAccuracy)}`,
    ...classTable(pooled),
  ];
}

export function foldLines(result: CrossValidation, task: ModelTask, group?: string): string[] {
  const { metric, pooled, division } = result;
  const folds = foldsName(result.scores.length, division, group);
  return section(
    'Score',
    `${metric} ${score(metric, result.score)} ± ${score(metric, result.spread)} over ${folds} (--folds, --holdout)`,
    ...divisionLines(division),
    ...outcomeLines(pooled, result.coverage, task === 'regression'),
    baselineText(metric, result.baseline, task),
    ...pooledLines(pooled),
  );
}

export const testSource = ({ test }: { readonly test?: string }) =>
  test === undefined ? 'held out of the fit' : `of ${test}`;
