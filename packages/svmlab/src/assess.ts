/** The verbs that question a fitted model. */
import { checkOptions, SvmlabError, type AnyModel, type Label, type Run } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { runRules } from '@svmlab/core/jobs';
import {
  columnWeights,
  evaluateModel,
  explainPrediction,
  linearWeights,
  permutationImportance,
  topWords,
  type TopWords,
  type ColumnWeight,
  type Evaluation,
  type PredictionExplanation,
  type ImportanceOptions,
  type Importances,
  type LinearWeights,
} from '@svmlab/workflow';
import { toTestRows, type TargetKeys } from './data.js';
import { explainInPictures, type PictureOptions, type Pictures } from './pictures.js';
import type { Checked } from './typing.js';
import { testVerdict, warnedOf } from './verdict.js';
import {
  badOption,
  importanceOptions,
  metricOptions,
  pick,
  pictureOptions,
  predictionOptions,
  runOptions,
  targetOptions,
  type TrainingData,
} from './options.js';

/** Row objects have their answers where the training rows had, unless `target` or `targets` says otherwise. */
export interface EvaluateOptions extends Run, TargetKeys {
  /** The class that precision, recall, F1 and the curves are about. Default, of two: 1, true or yes, or else the rarer. */
  readonly positive?: Label;
}

export interface ExplainOptions extends ImportanceOptions, PictureOptions, Run {
  /** Explains the prediction for this row, counted from 0, in place of the columns' importance. */
  readonly row?: number;
  /** How many words to list, or with `row`, features and training rows too. Default 10. */
  readonly top?: number;
  /** With `row`, of several labels: the one whose score is explained. Default: that with the highest. */
  readonly label?: Label;
}

export interface ModelExplanation extends Pictures {
  /** Of a linear model, in the units of the data. */
  readonly weights?: LinearWeights;
  /** Of a linear model with text: the words that speak most for and against each class. */
  readonly words?: readonly TopWords[];
  /** Of a model that learned them, as `tune` may for a table: each column's weight in the kernel. */
  readonly columnWeights?: readonly ColumnWeight[];
  /** Given rows with answers: how much the score falls when each column is shuffled. */
  readonly importance?: Importances;
  /** Given `row`: the features and training rows behind that prediction. */
  readonly prediction?: PredictionExplanation;
}

function checkModel(verb: string, model: AnyModel): void {
  if (!runOptions.start[0](model))
    throw badOption(`${verb} needs a fitted model first. Did you forget to await the fit?`);
}

/** Scores a model on rows with known answers, by every measure that suits its task. Scores are fractions. */
export function evaluate<Data extends TrainingData, const Given extends EvaluateOptions = EvaluateOptions>(
  model: AnyModel,
  data: Data,
  options?: Checked<Given, EvaluateOptions, Data>,
): Promise<Evaluation>;
export async function evaluate(
  model: AnyModel,
  data: TrainingData,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const given = checkOptions('evaluate', options, {
    positive: metricOptions.positive,
    ...targetOptions,
    ...runRules,
  });
  checkModel('evaluate', model);
  const { rows, warnings } = await toTestRows(data, { like: model, ...pick(given, targetOptions) });
  const scores = await evaluateModel(model, rows, { positive: given.positive }, pick(given, runRules));
  return warnedOf([...testVerdict(scores, model, rows), ...warnings], scores);
}

function weightsIfLinear(model: AnyModel): { weights?: LinearWeights } {
  try {
    return { weights: linearWeights(model) };
  } catch (error) {
    if (error instanceof SvmlabError && error.code === 'unavailable') return {};
    throw error;
  }
}

/** What a model has learned: its weights if it has any, and with data, what matters over all the rows or in one. */
export async function explain(
  model: AnyModel,
  data?: TrainingData,
  options: ExplainOptions = {},
): Promise<ModelExplanation> {
  const given = checkOptions('explain', options, {
    ...predictionOptions,
    ...importanceOptions,
    ...pictureOptions,
    ...runRules,
  });
  checkModel('explain', model);
  if (Object.values(pick(given, pictureOptions)).some(Boolean)) return explainInPictures(model, data, given);
  const run = pick(given, runRules);
  const ofRow = pick(given, predictionOptions);
  const ofAll = pick(given, importanceOptions);
  const oneRow = given.row !== undefined;
  const words = oneRow ? undefined : topWords(model, given.top);
  const [stray] = Object.keys({
    ...((!data || !oneRow) && !words && ofRow),
    ...((!data || oneRow) && ofAll),
  });
  if (stray) {
    const lack = !data ? 'without data' : oneRow ? 'for one row' : 'without a row';
    throw badOption(`The option ${named(stray)} means nothing ${lack}. Leave it out.`);
  }
  // A row with no answer would be dropped, and those after it renumbered.
  const test = data && (await toTestRows(data, { like: model, ...(oneRow && { target: false }) }));
  if (test && oneRow) return { prediction: await explainPrediction(model, test.rows.x, ofRow, run) };
  const learned = columnWeights(model);
  const own = {
    ...weightsIfLinear(model),
    ...(words && { words }),
    ...(learned && { columnWeights: learned }),
  };
  if (test?.rows.y) {
    const importance = await permutationImportance(model, test.rows, ofAll, run);
    return { ...own, importance: warnedOf(test.warnings, importance) };
  }
  if (own.weights || learned) return own;
  throw new SvmlabError(
    'unavailable',
    'Only a linear model explains itself by its weights, or a kernel model that has learned some. For this one give rows with their answers, or any rows and the one to explain (`row: N`).',
  );
}
