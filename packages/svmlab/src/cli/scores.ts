/** Scoring a model, and telling the scores. */
import type { Features, Run } from '@svmlab/core';
import type { LoadedData } from '@svmlab/data-io';
import type { SvmModel } from '@svmlab/model';
import type { ClassificationScores, CrossValidation, Evaluation, RegressionScores } from '@svmlab/workflow';
import type { RunFlags } from './flags.js';
import { onProgress, unwarned, warn } from './terminal.js';
import { counted, figure, percent, score, seconds, section, table, whole } from './text.js';

export interface Tested {
  readonly scores: Evaluation;
  /** In the model, and not in adding up the scores. */
  readonly predictSeconds: number;
}

export const DEFAULT_FOLDS = 5;
const MOST_LISTED_CLASSES = 30;
const MOST_CONFUSED_CLASSES = 8;

export async function test(
  model: SvmModel,
  data: LoadedData,
  { positive, engine, threads }: RunFlags & { readonly positive?: string },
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
  const scores = await evaluateModel(watched, data, { positive }, { engine, threads, onProgress });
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
    predictSeconds,
    test: withAreas(
      scores.task === 'one-class' && labelled ? { ...scores, labelled: withAreas(labelled) } : scores,
    ),
  };
}

/** A line for each class, beside what its rows were taken for. Of very many classes, those with the worst recall. */
function classTable({ perClass, confusion, classes }: ClassificationScores): string[] {
  const confused = classes.length <= MOST_CONFUSED_CLASSES;
  const amount = (weight: number) => (Number.isInteger(weight) ? whole(weight) : figure(weight));
  const all = perClass.map((scores, c) => ({ ...scores, c }));
  const listed =
    all.length > MOST_LISTED_CLASSES
      ? all.sort((a, b) => a.recall - b.recall).slice(0, MOST_LISTED_CLASSES)
      : all;
  const lines = table([
    ['class', 'rows', 'recall', 'precision', ...(confused ? classes.map((label) => `as ${label}`) : [])],
    ...listed.map(({ label, support, recall, precision, c }) => [
      label,
      amount(support),
      ...[recall, precision].map((share) => `${(100 * share).toFixed(1)}%`),
      ...(confused ? confusion[c].map(amount) : []),
    ]),
  ]);
  const rest = all.length - listed.length;
  return rest > 0 ? [...lines, `and ${counted(rest, 'class', 'classes')} with no worse recall`] : lines;
}

const regressionLine = ({ rmse, mae, r2 }: RegressionScores) =>
  `RMSE ${figure(rmse)}, MAE ${figure(mae)}, R² ${figure(r2, 3)}`;

function labelLines(
  scores: Omit<Extract<Evaluation, { task: 'classification' }>, 'task' | 'rows' | 'warnings'>,
): string[] {
  const { accuracy, balancedAccuracy, positive, f1, roc, pr, logLoss, perClass } = scores;
  const supports = perClass.map(({ support }) => support);
  const commonest = Math.max(...supports) / supports.reduce((a, b) => a + b);
  const loss = logLoss === undefined ? '' : `, log loss ${figure(logLoss)}`;
  const areas = roc && pr ? `, ROC area ${figure(roc.area)}, PR area ${figure(pr.area)}` : '';
  return [
    `accuracy ${percent(accuracy, 3)} (the commonest class has ${percent(commonest)}), balanced ${percent(balancedAccuracy)}${loss}`,
    `${positive === null ? 'mean over the classes' : `for the class ${positive} (--positive)`}: F1 ${percent(f1)}${areas}`,
    ...classTable(scores),
  ];
}

export function testLines({ scores, predictSeconds }: Tested, from: string): string[] {
  const lines =
    scores.task === 'regression'
      ? [regressionLine(scores)]
      : scores.task === 'classification'
        ? labelLines(scores)
        : [`${percent(scores.inliers)} are inliers`, ...(scores.labelled ? labelLines(scores.labelled) : [])];
  return section(
    'Test',
    `${counted(scores.rows, 'row')} ${from}, predicted in ${seconds(predictSeconds)}`,
    ...lines,
  );
}

export function foldsName({
  folds = DEFAULT_FOLDS,
  group,
  ordered,
}: {
  folds?: number;
  group?: string;
  ordered?: boolean;
}): string {
  return `${folds} folds${ordered ? ' in time order' : group === undefined ? '' : ` by ${group}`}`;
}

export function baselineText(metric: string, baseline: number, regression: boolean): string {
  return `the baseline of always guessing the ${regression ? 'mean' : 'commonest class'} scores ${score(metric, baseline)}`;
}

export function foldLines(result: CrossValidation, folds: string): string[] {
  const { metric, pooled } = result;
  const regression = pooled.rmse !== undefined;
  return section(
    'Score',
    `${metric} ${score(metric, result.score)} ± ${score(metric, result.spread)} over ${folds} (--folds, --holdout)`,
    baselineText(metric, result.baseline, regression),
    ...(regression ? [`all folds together: ${regressionLine(pooled)}`] : classTable(pooled)),
  );
}

export const testSource = ({ test }: { readonly test?: string }) =>
  test === undefined ? 'held out of the fit' : `of ${test}`;
