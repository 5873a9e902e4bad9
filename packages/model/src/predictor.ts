/** The methods of a model that need no engine: plain float64, on the caller's thread. */
import {
  isTable,
  range,
  subset,
  SvmlabError,
  toMatrix,
  type Features,
  type Label,
  type Matrix,
  type MatrixInput,
  type Model,
  type Scores,
  type Table,
} from '@svmlab/core';
import { outputCount, taskOf } from './head.js';
import type { Kinds, Tagged } from './kind.js';
import type { ModelData } from './kinds/index.js';

/** A row of probabilities for each row, and the class that each column stands for. */
export interface Probabilities extends Scores {
  readonly classes: readonly Label[];
}

export interface Predictor<Data extends Tagged = ModelData> extends Pick<
  Model<Data>,
  'data' | 'task' | 'classes' | 'predict' | 'decision'
> {
  /** Only a calibrated model has them. */
  probabilities(x: Features): Probabilities;
}

const SCORES_AT_ONCE = 2 ** 23;

/** The rows a part at a time, because with many classes each has thousands of scores on the way to its label. */
export function* slices(x: Features, outputs: number): Generator<Features> {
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

export const joined = (parts: Label[][]) => (parts.length === 1 ? parts[0] : parts.flat());

/** A NaN would pass for the first class. Only overflow can make one. */
export function withoutNaN(scores: Scores): Scores {
  if (!scores.values.includes(NaN)) return scores;
  throw new SvmlabError(
    'invalid-data',
    "A row's score overflows, as its values are too large for this model. Scale the rows as the training rows were.",
  );
}

export function probabilitiesFrom(
  { data, classes }: Predictor<Tagged>,
  scores: Scores,
  kinds: Kinds,
): Probabilities {
  const probabilities = kinds.probabilities(data, scores);
  if (probabilities) return { ...probabilities, classes };
  throw new SvmlabError(
    'unavailable',
    'This model gives no probabilities. Fit it with calibrate(), or train with --calibrate platt.',
  );
}

export function createPredictor<Data extends Tagged>(data: Data, kinds: Kinds): Predictor<Data> {
  const head = kinds.head(data);
  const decision = (x: Features) => withoutNaN(kinds.decision(data, x));
  const predictor: Predictor<Data> = {
    data,
    task: taskOf(head),
    classes: 'classes' in head ? head.classes : [],
    decision,
    predict: (x) =>
      joined(Array.from(slices(x, outputCount(head)), (part) => kinds.labels(data, decision(part)))),
    probabilities: (x) => probabilitiesFrom(predictor, decision(x), kinds),
  };
  return predictor;
}
