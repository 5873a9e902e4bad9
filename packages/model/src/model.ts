import {
  isTable,
  range,
  subset,
  SvmlabError,
  toMatrix,
  withJob,
  type Matrix,
  type MatrixInput,
  type Table,
  type Features,
  type FitReport,
  type Label,
  type Model,
  type Run,
  type Scores,
} from '@svmlab/core';
import { outputCount, taskOf } from './head.js';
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

const SCORES_AT_ONCE = 2 ** 23;

/** The rows a part at a time, because with many classes each has thousands of scores on the way to its label. */
function* slices(x: Features, outputs: number): Generator<Features> {
  const rows = Array.isArray(x) ? x.length : (x as { rows?: number } | undefined)?.rows;
  const size = Math.ceil(SCORES_AT_ONCE / outputs);
  if (!(rows! > size)) return yield x;
  const whole =
    isTable(x) || (Array.isArray(x) && !('length' in Object(x[0]))) ? x : toMatrix(x as MatrixInput);
  for (let from = 0; from < rows!; from += size) {
    const places = range(Math.min(size, rows! - from)).map((r) => from + r);
    yield Array.isArray(whole)
      ? whole.slice(from, from + size)
      : subset({ x: whole as Matrix | Table }, places).x;
  }
}

const joined = (parts: Label[][]) => (parts.length === 1 ? parts[0] : parts.flat());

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
    predict: (x) =>
      joined(Array.from(slices(x, outputCount(head)), (part) => kind.labels(data, decision(part), kinds))),
    predictBatch: (x, run = {}) =>
      withJob(run, async (job) => {
        const parts = [];
        for (const part of slices(x, outputCount(head)))
          parts.push(kind.labels(data, await kind.decisionBatch(data, part, job, kinds), kinds));
        return joined(parts);
      }),
    probabilities: (x) => toProbabilities(decision(x)),
    probabilitiesBatch: async (x, run) => toProbabilities(await decisionBatch(x, run)),
  };
}
