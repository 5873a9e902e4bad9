/** The verbs that fit with one set of options. */
import {
  checkOptions,
  type Dataset,
  type FitRun,
  type FittedModel,
  type Label,
  type Learner,
  type Model,
} from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import type { Layout, Source } from '@svmlab/data-io';
import type { FittedSvmModel, ModelData } from '@svmlab/model';
import type { CrossValidation, FoldOptions, MetricOptions } from '@svmlab/workflow';
import { autoOptions } from './auto-solver.js';
import { isStream } from './data.js';
import { decides } from './decision-options.js';
import {
  badOption,
  pick,
  reshapeOptions,
  runOptions,
  solverOptions,
  trainOptions,
  trialOptions,
  type TrainingData,
  type TrainOptions,
} from './options.js';
import { announce, planFit, type Plan } from './plan.js';
import { loadSolver, toKernel } from './solvers.js';
import { taskFromOptions, taskFromSource, type TaskChoice } from './task.js';
import type { Checked, Predicted } from './typing.js';
import { fitVerdict, foldVerdict, warnedOf } from './verdict.js';

export interface TrainedModel<Answer = Label> extends FittedSvmModel<ModelData, Answer> {
  /** How the training file was read. `save` keeps it, and `read(file, { like: model })` uses it. */
  readonly layout?: Layout;
}

export interface CrossValidateOptions extends TrainOptions, FoldOptions, MetricOptions {}

export type Stream = AsyncIterable<Dataset> & { readonly source?: Source };

/** The model as a user gets it: with the layout of its data, and with the warnings that came before its fit. */
function finish(
  model: FittedModel,
  source: Source | undefined,
  warnings: readonly string[] = [],
): TrainedModel {
  const additions = {
    report: warnedOf(warnings, model.report),
    ...(source && { layout: source.layout }),
  };
  // A user's learner may give an instance of a class, whose methods a spread would lose.
  return Object.assign(Object.create(Object.getPrototypeOf(model)), model, additions);
}

/** `finish`, for a model of all the plan's rows. If it is of no use, that is its first warning. */
export async function finishPlan(
  model: FittedModel,
  plan: Plan,
  { signal, threads, engine }: FitRun,
): Promise<TrainedModel> {
  const verdict = await fitVerdict(model, plan.data, { signal, threads, engine });
  return finish(model, plan.data.source, [...verdict, ...plan.warnings]);
}

export async function fitPlan(plan: Plan, options: TrainOptions): Promise<TrainedModel> {
  const learner = plan.learner();
  announce(plan, options);
  const model = await (options.checkpoint === undefined
    ? learner.fit(plan.data, pick(options, runOptions))
    : (await import('./checkpoint/checkpoint.js')).fitWithCheckpoints(learner, plan, options));
  return finishPlan(model, plan, options);
}

export function streamTask(stream: Stream, options: TrainOptions): TaskChoice {
  const task = taskFromOptions(options);
  return task ? { task } : ((stream.source && taskFromSource(stream.source)) ?? { task: 'svc' });
}

async function streamLearner(stream: Stream, options: TrainOptions): Promise<Learner | undefined> {
  const { solver = 'auto' } = options;
  const own = pick(options, solverOptions);
  if (typeof solver === 'object') return Object.keys(own).length === 0 ? solver : undefined;
  if (solver !== 'auto' && solver !== 'pegasos') return undefined;
  const chosen = solver === 'auto' ? autoOptions('pegasos', own) : {};
  const make = await loadSolver('pegasos', toKernel('pegasos', own));
  return make(streamTask(stream, options).task, { ...chosen, ...own });
}

async function trainOnStream(stream: Stream, options: TrainOptions): Promise<TrainedModel> {
  const { scale = 'none', scaleTarget, target, map, checkpoint } = options;
  const reshapes = Object.values(pick(options, reshapeOptions)).some(Boolean);
  if (scale !== 'none' || reshapes || scaleTarget || decides(options) || target || map || checkpoint)
    throw badOption(
      'A stream is used as it is, with no scaling, map, calibration, rule or checkpoint. Leave those out, or read the data whole.',
    );
  const learner = (await streamLearner(stream, options)) as
    { fitStream?(stream: Stream, run: FitRun): Promise<FittedModel> } | undefined;
  if (!learner?.fitStream)
    throw badOption(
      `Only linear Pegasos learns from a stream. Use ${named('solver', 'pegasos')} with its default kernel, or read the data whole.`,
    );
  return finish(await learner.fitStream(stream, pick(options, runOptions)), stream.source);
}

/**
 * Fits a model, choosing whatever the options leave open. A table or row objects are imputed, encoded and
 * standardised; a matrix is used as it is. Batches, as from `readBatches`, are streamed through Pegasos.
 */
export function train<
  Data extends TrainingData | AsyncIterable<Dataset>,
  const Given extends TrainOptions = TrainOptions,
>(data: Data, options?: Checked<Given, TrainOptions, Data>): Promise<TrainedModel<Predicted<Data, Given>>>;
export async function train(
  data: TrainingData | AsyncIterable<Dataset>,
  options: TrainOptions = {},
): Promise<TrainedModel<unknown>> {
  const given = checkOptions('train', options, trainOptions);
  return isStream(data) ? trainOnStream(data, given) : fitPlan(await planFit(data, given), given);
}

/** `train`, for a classifier that also gives probabilities. `options.calibrate` is the method: `platt` by default. */
export function calibrate<Data extends TrainingData, const Given extends TrainOptions = TrainOptions>(
  data: Data,
  options?: Checked<Given, TrainOptions, Data>,
): Promise<TrainedModel<Predicted<Data, Given>>>;
export async function calibrate(
  data: TrainingData,
  options: TrainOptions = {},
): Promise<TrainedModel<unknown>> {
  if (typeof (data as Partial<Model> | null)?.predict === 'function')
    throw badOption(
      'calibrate fits afresh, since it needs scores for rows that a model has not seen. Pass the data and the options, as to train.',
    );
  const given: TrainOptions = { calibrate: 'platt', ...checkOptions('calibrate', options, trainOptions) };
  return fitPlan(await planFit(data, given), given);
}

/** Runs many fits. With a checkpoint folder, each task that finishes is kept there until all have. */
export async function withCheckpoints<Options extends TrainOptions, Result>(
  options: Options,
  work: (options: Options) => Promise<Result>,
  isFinished: (result: Result) => boolean,
): Promise<Result> {
  if (options.checkpoint === undefined) return work(options);
  const { keepingTasks } = await import('./checkpoint/checkpoint.js');
  return keepingTasks(options, (executor) => work({ ...options, executor }), isFinished);
}

export function refuseStart({ start }: TrainOptions): void {
  if (start)
    throw badOption(
      `A model to start from may have seen the rows that a fold holds out. Leave ${named('start')} out.`,
    );
}

/** Scores what `train` would fit, on rows that each fold holds out. The preparation is learned afresh in each fold. */
export function crossValidate<
  Data extends TrainingData,
  const Given extends CrossValidateOptions = CrossValidateOptions,
>(data: Data, options?: Checked<Given, CrossValidateOptions, Data>): Promise<CrossValidation>;
export async function crossValidate(
  data: TrainingData,
  options: CrossValidateOptions = {},
): Promise<CrossValidation> {
  const given = checkOptions('crossValidate', options, { ...trainOptions, ...trialOptions });
  refuseStart(given);
  const [plan, workflow] = await Promise.all([planFit(data, given, true), import('@svmlab/workflow')]);
  const learner = plan.learner();
  announce(plan, given);
  const result = await withCheckpoints(
    given,
    (run) =>
      workflow.crossValidateLearner(learner, plan.data, pick(given, trialOptions), pick(run, runOptions)),
    ({ stop }) => stop !== 'time-limit',
  );
  return warnedOf([...foldVerdict(result), ...plan.warnings], result);
}
