/** Says so, before any other warning, when a model is of no use: it gives one answer, or a guess would do as well. */
import { subset, type AnyModel, type FittedModel, type Label, type ModelTask, type Run } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { evenlySpaced, sum } from '@svmlab/core/numerics';
import { isLoss } from '@svmlab/core/wording';
import { pipelineOf } from '@svmlab/model';
import { alwaysAnswering, untransformed } from '@svmlab/model/forms';
import type { ClassificationScores, CrossValidation, Evaluation, Search } from '@svmlab/workflow';
import type { Rows } from './data.js';

const ONE_CLASS = 'The model predicts only the class';
const NO_BETTER = 'The model does no better than always guessing';

const REMEDIES = {
  weigh: `Try class weights (${named('classWeights', 'balanced')}), or tune.`,
  tune: 'Try tune, and check that the columns can tell the target.',
};

export type Remedy = keyof typeof REMEDIES;

/** The result, with the warnings that came before its work put first. Each is given once. */
export function warnedOf<Result extends { readonly warnings: readonly string[] }>(
  earlier: readonly string[],
  result: Result,
): Result {
  return { ...result, warnings: [...new Set([...earlier, ...result.warnings])] };
}

/** The fault and the remedy of the first verdict among some warnings. */
export function verdictIn(warnings: readonly string[]): { fault: string; remedy: Remedy } | undefined {
  const verdict = warnings.find((warning) => warning.startsWith(ONE_CLASS) || warning.startsWith(NO_BETTER));
  const remedy = verdict?.endsWith(REMEDIES.weigh) ? 'weigh' : 'tune';
  return verdict === undefined
    ? undefined
    : { fault: verdict.slice(0, -REMEDIES[remedy].length - 1), remedy };
}

/** Weights help where one class has at least twice the rows of another. */
const remedyFor = (sizes: readonly number[]) =>
  REMEDIES[Math.max(...sizes) >= 2 * Math.min(...sizes) ? 'weigh' : 'tune'];

const noBetter = (sizes?: readonly number[]) =>
  sizes ? `${NO_BETTER} the commonest class. ${remedyFor(sizes)}` : `${NO_BETTER} the mean. ${REMEDIES.tune}`;

const NO_BETTER_LABELS = `${NO_BETTER} the commonest labels. ${REMEDIES.tune}`;

const supports = ({ perClass }: ClassificationScores) =>
  perClass.map(({ support }) => support).filter(Boolean);

function givesOneClass(scores: ClassificationScores): string[] {
  const { classes, confusion } = scores;
  const given = classes.filter((_, c) => confusion.some((row) => row[c] > 0));
  const sizes = supports(scores);
  return given.length === 1 && sizes.length > 1
    ? [`${ONE_CLASS} ${showValue(given[0])}. ${remedyFor(sizes)}`]
    : [];
}

/** Class weights trade accuracy for the rare class, and a model that finds that class is of use. */
const findsEveryClass = (scores: ClassificationScores) =>
  scores.balancedAccuracy > 1 / supports(scores).length + 0.15;

/** Whether a mean over folds is ahead of the baseline by more than so many of its standard errors. */
function isAhead(
  { metric, baseline }: Pick<CrossValidation, 'metric' | 'baseline'>,
  { score, spread, scores }: Pick<CrossValidation, 'score' | 'spread' | 'scores'>,
  errors: number,
): boolean {
  return (
    (isLoss(metric) ? baseline - score : score - baseline) > (errors * spread) / Math.sqrt(scores.length)
  );
}

/** By the pooled predictions, as a metric of the user's may mean anything. */
export function foldVerdict(result: CrossValidation): string[] {
  const { pooled, metric } = result;
  if (pooled.perLabel) return metric !== 'micro-f1' || isAhead(result, result, 1) ? [] : [NO_BETTER_LABELS];
  if (!pooled.classes)
    return (['rmse', 'mae', 'r2'].includes(metric) ? isAhead(result, result, 1) : pooled.r2 > 0)
      ? []
      : [noBetter()];
  const flat = givesOneClass(pooled);
  if (flat.length > 0) return flat;
  const ahead = metric === 'accuracy' ? isAhead(result, result, 1) : beatsCommonest(pooled);
  return ahead || findsEveryClass(pooled) ? [] : [noBetter(supports(pooled))];
}

/** The best of many cells is ahead by luck alone, so it has to be further ahead. */
export const searchVerdict = (search: Search<object>, task: ModelTask): string[] =>
  isAhead(search, search.best, 2)
    ? []
    : [task === 'multilabel' ? NO_BETTER_LABELS : noBetter(task === 'classification' ? [1] : undefined)];

const beatsCommonest = (scores: ClassificationScores) =>
  scores.accuracy > Math.max(...supports(scores)) / sum(supports(scores));

/** Fewer test rows prove nothing. */
const LEAST_TEST_ROWS = 20;

/** After a trend or a shift, the test rows' own mean is a guess that nobody could have made. */
function beatsTrainingMean(rmse: number, model: AnyModel, y: ArrayLike<Label>): boolean {
  const pipeline = pipelineOf(model);
  const centre = pipeline?.targetScaling && untransformed(pipeline, pipeline.targetScaling.centre);
  return (
    centre !== undefined &&
    rmse ** 2 < sum(Array.from(y, (value) => (Number(value) - centre) ** 2)) / y.length
  );
}

export function testVerdict(scores: Evaluation, model: AnyModel, { y }: Pick<Rows, 'y'>): string[] {
  if (scores.rows < LEAST_TEST_ROWS || scores.task === 'one-class') return [];
  if (scores.task === 'regression')
    return scores.r2 > 0 || beatsTrainingMean(scores.rmse, model, y!) ? [] : [noBetter()];
  if (scores.task === 'multilabel') return scores.microF1 > scores.baseline ? [] : [NO_BETTER_LABELS];
  const flat = givesOneClass(scores);
  if (flat.length > 0 || supports(scores).length < 2) return flat;
  return beatsCommonest(scores) || findsEveryClass(scores) ? [] : [noBetter(supports(scores))];
}

/** How many rows of each class are tried, in turn, and among how many. Nearly every model is cleared by the first few. */
const TRIALS = [
  { tried: 1, among: 200 },
  { tried: 6, among: 1000 },
  { tried: 100, among: Infinity },
  { tried: 1000, among: Infinity },
];
const MOST_TRIED_CLASSES = 4;
/** Up to this many rows, `predict` is done before a batch has laid out the vectors. */
const FEW_ROWS = 24;

/** Some evenly spaced rows that have weight, by class, the commonest first. A regression's are one list. */
function rowsByClass({ y, weights }: Rows, among: number, regression: boolean): number[][] {
  const members = new Map<Label, number[]>();
  for (const i of evenlySpaced(y!.length, among)) {
    const key = regression ? 0 : y![i];
    if (weights?.[i] !== 0 && !members.get(key)?.push(i)) members.set(key, [i]);
  }
  return [...members.values()].sort((a, b) => b.length - a.length);
}

const widthOf = (values: readonly Label[]) =>
  Math.max(...(values as number[])) - Math.min(...(values as number[]));

/** By its own training rows, so it needs no test. A regression is flat if its answers hardly vary. */
export async function fitVerdict(fitted: FittedModel, data: Rows, run: Run): Promise<string[]> {
  const model = alwaysAnswering(fitted);
  const { y } = data;
  if (!y || model.task === 'one-class' || model.task === 'multilabel') return [];
  const regression = model.task === 'regression';
  let verdict: string[] = [];
  for (const { tried, among } of TRIALS) {
    const lists = rowsByClass(data, among, regression);
    const rows = lists
      .slice(0, MOST_TRIED_CLASSES)
      .flatMap((list) =>
        Array.from(evenlySpaced(list.length, regression ? 4 * tried : tried), (k) => list[k]),
      );
    if (rows.length === 0) continue;
    const { x } = subset({ x: data.x }, rows);
    const answers = rows.length <= FEW_ROWS ? model.predict(x) : await model.predictBatch(x, run);
    if (regression) {
      const width = widthOf(rows.map((i) => y[i]));
      if (widthOf(answers) > width / 100) return [];
      verdict = width > 0 ? [noBetter()] : [];
    } else {
      if (new Set(answers).size > 1) return [];
      verdict = [`${ONE_CLASS} ${showValue(answers[0])}. ${remedyFor(lists.map(({ length }) => length))}`];
    }
  }
  return verdict;
}
