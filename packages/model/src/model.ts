import {
  withJob,
  type AnyModel,
  type Dataset,
  type Features,
  type FitReport,
  type FitRun,
  type Job,
  type Label,
  type Learner,
  type Model,
  type PredictionOf,
  type Run,
  type Scores,
} from '@svmlab/core';
import { announce } from '@svmlab/core/checks';
import { loadEngine, reportEngine } from '@svmlab/engine/workspaces';
import { answerer, needClasses, type AnswerOptions, type RankedAnswer, type RowAnswer } from './answers.js';
import { batches } from './batches.js';
import { classScores, type ClassColumns } from './class-scores.js';
import { parseFile, type DeserializeOptions } from './file/read.js';
import { asFeatures } from './frames/frames.js';
import type { Plugin, Tagged } from './kind.js';
import { kindsWith } from './kinds/index.js';
import type { RuleData } from './kinds/rule.js';
import { partsOf, type ModelData } from './parts.js';
import {
  createPredictor,
  probabilitiesFrom,
  withoutNaN,
  type Predictor,
  type Probabilities,
} from './predictor.js';
import { joined, slices, stacked, type Part } from './slices.js';

export interface SvmModel<Data extends Tagged = ModelData, Answer = Label>
  extends Model<Data, Answer>, Predictor<Data, Answer> {
  answersBatch(x: Features, options: { readonly top: number } & Run): Promise<RankedAnswer<Answer>[]>;
  answersBatch(x: Features, options?: AnswerOptions & Run): Promise<RowAnswer<Answer>[]>;
  classScoresBatch(x: Features, run?: Run): Promise<ClassColumns>;
  probabilitiesBatch(x: Features, run?: Run): Promise<Probabilities>;
  readonly plugins: readonly Plugin[];
}

export interface FittedSvmModel<Data extends Tagged = ModelData, Answer = Label> extends SvmModel<
  Data,
  Answer
> {
  readonly report: FitReport;
}

/** A learner whose model predicts the type of label that it was given. With none, that is 1 or −1. */
export interface SvmLearner<Data extends Tagged = ModelData> extends Learner<FittedSvmModel<Data>> {
  fit<Y extends Label = number>(
    data: Dataset<Features, Y>,
    run?: FitRun,
  ): Promise<FittedSvmModel<Data, PredictionOf<Y>>>;
}

/** `withJob`, which also tells the user if the GPU that they asked for did not do the work. */
const withBatchJob = <T>(run: Run, work: (job: Job) => Promise<T>): Promise<T> =>
  withJob(run, async (job) => {
    const result = await work(job);
    if (job.engine === 'webgpu') announce(reportEngine(await loadEngine('webgpu'), job).warnings, job);
    return result;
  });

/** Puts methods over a model's data. */
export function createModel<Data extends Tagged>(
  data: Data,
  options: { report: FitReport; plugins?: readonly Plugin[] },
): FittedSvmModel<Data>;
export function createModel<Data extends Tagged>(
  data: Data,
  options?: { plugins?: readonly Plugin[] },
): SvmModel<Data>;
export function createModel<Data extends Tagged>(
  data: Data,
  { report, plugins = [] }: { report?: FitReport; plugins?: readonly Plugin[] } = {},
): SvmModel<Data> {
  const kinds = kindsWith(plugins, batches);
  const predictor = createPredictor(data, kinds);
  const scoresOf = async (part: Part, job: Job) =>
    withoutNaN(await kinds.decisionBatch(part.data, part.x, job));
  // A notebook heads the columns by it. It is hidden, so that scores stay plain numbers to compare and to save.
  const withHead = (scores: Scores) =>
    Object.defineProperty({ ...scores }, 'head', { value: kinds.head(data) });
  const decisionBatch = (x: Features, run: Run = {}) =>
    withBatchJob(run, async (job) => withHead(await scoresOf({ data, x: asFeatures(x) }, job)));
  const inSlices = <Each>(x: Features, run: Run, read: (scores: Scores) => Each[]) =>
    withBatchJob(run, async (job) => {
      const parts = [];
      for (const part of slices({ data, x: asFeatures(x) }, kinds))
        parts.push(read(await scoresOf(part, job)));
      return joined(parts);
    });
  return {
    ...predictor,
    answers: (x, options) => predictor.answers(asFeatures(x), options) as RankedAnswer[],
    classScores: (x) => predictor.classScores(asFeatures(x)),
    predict: (x) => predictor.predict(asFeatures(x)),
    decision: (x) => withHead(predictor.decision(asFeatures(x))),
    probabilities: (x) => predictor.probabilities(asFeatures(x)),
    plugins,
    ...(report && { report }),
    decisionBatch,
    predictBatch: (x, run = {}) => inSlices(x, run, (scores) => kinds.labels(data, scores)),
    answersBatch: async (x, options: AnswerOptions & Run = {}) => {
      const { top, ...run } = options;
      return inSlices(x, run, answerer(data, typeof options === 'object' ? { top } : options, kinds));
    },
    async classScoresBatch(x, run = {}) {
      needClasses(data, kinds);
      const head = kinds.head(data);
      const parts = await inSlices(x, run, (scores) => [classScores(head, scores)]);
      return { ...parts[0], ...stacked(parts) };
    },
    probabilitiesBatch: async (x, run) => probabilitiesFrom(predictor, await decisionBatch(x, run), kinds),
  };
}

/** The model without its abstention, for whatever needs a class for every row. */
export function alwaysAnswering<Given extends AnyModel>(model: Given): Given {
  const { rule } = partsOf(model);
  if (!rule?.abstain) return model;
  const without = (layer: Tagged): RuleData =>
    layer === rule
      ? { ...rule, abstain: undefined }
      : { ...(layer as RuleData), model: without((layer as RuleData).model) };
  return { ...model, ...createModel(without(model.data as Tagged), model as Partial<SvmModel>) };
}

/** Opens a model file. Nothing in it is run: a user's kernel or kind of model has to be given in `plugins`. */
export function deserialize<Answer = Label>(
  bytes: Uint8Array | ArrayBuffer,
  options: DeserializeOptions = {},
): SvmModel<ModelData, NoInfer<Answer>> & { readonly layout?: unknown } {
  const { data, layout, plugins } = parseFile(bytes, options);
  const model = createModel(data, { plugins }) as SvmModel<ModelData, Answer>;
  return layout === undefined ? model : { ...model, layout };
}
