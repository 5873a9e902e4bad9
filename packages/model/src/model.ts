import {
  SvmlabError,
  withJob,
  type Features,
  type FitReport,
  type Label,
  type Model,
  type Run,
  type Scores,
} from '@svmlab/core';
import { taskOf } from './head.js';
import type { Plugin, Tagged } from './kind.js';
import { kindsWith, type ModelData } from './kinds/index.js';

/** A row of probabilities for each row, and the class that each column stands for. */
export interface Probabilities extends Scores {
  readonly classes: readonly Label[];
}

export interface SvmModel<Data extends Tagged = ModelData> extends Model<Data> {
  /** Only a calibrated model has them. */
  probabilities(x: Features): Probabilities;
  probabilitiesBatch(x: Features, run?: Run): Promise<Probabilities>;
  readonly plugins: readonly Plugin[];
}

export interface FittedSvmModel<Data extends Tagged = ModelData> extends SvmModel<Data> {
  readonly report: FitReport;
}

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
  const kinds = kindsWith(plugins);
  const kind = kinds.of(data);
  const head = kind.head(data, kinds);
  const classes = 'classes' in head ? head.classes : [];
  const decision = (x: Features) => kind.decision(data, x, kinds);
  const decisionBatch = (x: Features, run: Run = {}) =>
    withJob(run, (job) => kind.decisionBatch(data, x, job, kinds));
  function toProbabilities(scores: Scores): Probabilities {
    const probabilities = kind.probabilities?.(data, scores, kinds);
    if (probabilities) return { ...probabilities, classes };
    throw new SvmlabError(
      'unavailable',
      'This model gives no probabilities. Fit it with calibrate(), or train with --calibrate platt.',
    );
  }
  return {
    data,
    task: taskOf(head),
    classes,
    plugins,
    ...(report && { report }),
    decision,
    decisionBatch,
    predict: (x) => kind.labels(data, decision(x), kinds),
    predictBatch: async (x, run) => kind.labels(data, await decisionBatch(x, run), kinds),
    probabilities: (x) => toProbabilities(decision(x)),
    probabilitiesBatch: async (x, run) => toProbabilities(await decisionBatch(x, run)),
  };
}
