import {
  checkOptions,
  type AnyModel,
  type Dataset,
  type Features,
  type Label,
  type Model,
  type Run,
} from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { inputWarnings, partsOf } from '@svmlab/model';
import { checkAnswers, rowCount } from '../data.js';
import { calibrationError } from '../decide/calibration-error.js';
import { coverageOn, type Coverage } from '../decide/coverage.js';
import { checkLabels } from './known-labels.js';
import {
  classificationScores,
  labelRule,
  regressionScores,
  type ClassificationScores,
  type Lacking,
  type RegressionScores,
} from './label-scores.js';
import { commonestLabels, labelSetScores, type LabelSetScores } from './label-set-scores.js';
import { createJudge } from './metric.js';
import { columnOf, hasProbabilities, isOneClassCoded, ONE_CLASS_LABELS, outputsOf } from './outputs.js';
import { findPositive, rarerFor } from './positive.js';
import { logLoss, tally, toPr, toRoc, type PrCurve, type RocCurve } from './ranking-scores.js';

export interface RankedScores extends ClassificationScores {
  /** Present when there is a positive class, and rows both in it and outside it. */
  readonly roc?: RocCurve;
  readonly pr?: PrCurve;
  /** Present when the model gives probabilities. */
  readonly logLoss?: number;
  /** With it: the mean gap between the top probability and how often it is right, in 15 bins. */
  readonly calibrationError?: number;
  /** Of a model that abstains, if some rows have a label that it never saw: their weight, and the share of it with no answer. */
  readonly outOfScope?: { readonly rows: number; readonly unanswered: number };
}

export interface OneClassScores {
  /** The share of the rows that the model accepts. */
  readonly inliers: number;
  /** Present when y is 1 for an inlier and −1 for an outlier. */
  readonly labelled?: RankedScores;
}

export type Evaluation = {
  readonly rows: number;
  readonly coverage?: Coverage;
  readonly warnings: readonly string[];
} & (
  | ({ readonly task: 'classification' } & RankedScores &
      Lacking<RegressionScores & OneClassScores & LabelSetScores>)
  | ({ readonly task: 'regression' } & RegressionScores &
      Lacking<RankedScores & OneClassScores & LabelSetScores>)
  | ({ readonly task: 'one-class' } & OneClassScores &
      Lacking<RankedScores & RegressionScores & LabelSetScores>)
  | ({
      readonly task: 'multilabel';
      /** The micro F1 of giving every row the commonest labels. */
      readonly baseline: number;
    } & LabelSetScores &
      Lacking<RankedScores & RegressionScores & OneClassScores>)
);

function outOfScope({ perClass, confusion }: ClassificationScores, known: readonly Label[]) {
  const outside = [...perClass.keys()].filter((c) => !known.includes(perClass[c].label));
  const rows = sum(outside.map((c) => perClass[c].support));
  const answered = sum(outside.flatMap((c) => confusion[c]));
  return rows > 0 && { outOfScope: { rows, unanswered: 1 - answered / rows } };
}

async function judgeLabels(
  model: AnyModel,
  { x, y, weights }: Dataset<Features> & { weights?: Float64Array },
  asked: Label | undefined,
  run: Run,
): Promise<RankedScores & { warnings: string[] }> {
  const { rule } = partsOf(model);
  const named = asked ?? rule?.threshold?.positive;
  const { classes, warnings } = checkLabels(model, { y, weights });
  const own = model.task === 'one-class' ? ONE_CLASS_LABELS : model.classes;
  const positive =
    findPositive(named === undefined ? own : classes, named, () => rarerFor(model, { y, weights })) ??
    undefined;
  const ranked = positive === undefined ? undefined : 'scores';
  const outputs = await outputsOf(model, x, hasProbabilities(model) ? 'probabilities' : ranked, run);
  const counts =
    positive === undefined ? undefined : tally(y!, columnOf(outputs.scores!, positive), weights, positive);
  const twoSided = counts && counts.hits.at(-1)! > 0 && counts.misses.at(-1)! > 0;
  if (counts && !twoSided) {
    const which = counts.hits.at(-1) ? 'Every' : 'No';
    warnings.push(
      `${which} row has the positive class ${showValue(positive)}, so there is no ROC or PR curve.`,
    );
  }
  const scores = classificationScores(y!, outputs.predicted, { weights, classes, positive });
  return {
    ...(rule?.abstain && { unanswered: 0, answeredAccuracy: scores.accuracy }),
    ...scores,
    ...(rule?.abstain && outOfScope(scores, own)),
    ...(twoSided && { roc: toRoc(counts), pr: toPr(counts) }),
    ...(outputs.probabilities && {
      logLoss: logLoss(y!, outputs.probabilities, { weights }),
      calibrationError: calibrationError(y!, outputs.probabilities, weights),
    }),
    warnings,
  };
}

/** Scores a model on rows with known answers, by every measure that suits its task. */
export async function evaluateModel(
  model: AnyModel,
  data: Dataset<Features>,
  options: { readonly positive?: Label } = {},
  run: Run = {},
): Promise<Evaluation> {
  const { positive } = checkOptions('evaluation', options, { positive: labelRule });
  if (typeof model?.predictBatch !== 'function')
    throw invalidData('evaluateModel needs a fitted model first. Did you forget to await the fit?');
  if (data?.x === undefined)
    throw invalidData('The data has no x. Pass { x, y }, with an answer in y for each row.');
  const { x, y } = data;
  const rows = rowCount(x);
  if (rows === 0) throw invalidData('The data has no rows. Give at least one row to score the model on.');
  const weights = checkAnswers(data, rows);
  const warnings = inputWarnings(model, x);
  const covered = () => coverageOn(model, data, run).then((coverage) => coverage && { coverage });
  if (model.task === 'regression') {
    createJudge(model.task, checkLabels(model, data).classes, { positive });
    const scores = regressionScores(y!, await (model as Model).predictBatch(x, run), { weights });
    return { task: model.task, rows, ...scores, ...(await covered()), warnings };
  }
  if (model.task === 'multilabel') {
    createJudge(model.task, [], { positive });
    warnings.push(...checkLabels(model, data).warnings);
    const scores = labelSetScores(y!, await model.predictBatch(x, run), weights);
    const guess = labelSetScores(y!, new Array(rows).fill(commonestLabels(y!, weights)), weights);
    return { task: model.task, rows, ...scores, baseline: guess.microF1, warnings };
  }
  if (model.task === 'one-class' && !(y && isOneClassCoded(y))) {
    const predicted = await (model as Model).predictBatch(x, run);
    const { accuracy } = classificationScores(new Int8Array(rows).fill(1), predicted, { weights });
    if (y) warnings.push('The labels are not 1 for an inlier and -1 for an outlier, so they were not used.');
    return { task: model.task, rows, inliers: accuracy, warnings };
  }
  const { warnings: more, ...scores } = await judgeLabels(model, { x, y, weights }, positive, run);
  warnings.push(...more);
  if (model.task === 'classification')
    return { task: model.task, rows, ...scores, ...(await covered()), warnings };
  const [[rejected, admitted], [lost, accepted]] = scores.confusion;
  const inliers = (admitted + accepted) / (rejected + admitted + lost + accepted);
  return { task: model.task, rows, inliers, labelled: scores, warnings };
}
