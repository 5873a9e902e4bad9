/** The methods of a model that need no engine: plain float64, on the caller's thread. */
import { SvmlabError, type Features, type Label, type Model, type Scores } from '@svmlab/core';
import { taskOf } from './head.js';
import type { Kinds, Tagged } from './kind.js';
import type { ModelData } from './parts.js';
import { joined, slices, type Part } from './slices.js';

/** A row of probabilities for each row, and the class that each column stands for. */
export interface Probabilities extends Scores {
  readonly classes: readonly Label[];
}

export interface Predictor<Data extends Tagged = ModelData, Answer = Label> extends Pick<
  Model<Data, Answer>,
  'data' | 'task' | 'classes' | 'predict' | 'decision'
> {
  /** Only a calibrated model has them. */
  probabilities(x: Features): Probabilities;
}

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
    "This model gives no probabilities. Fit it with calibrate(), or train with `calibrate: 'platt'`.",
  );
}

export function createPredictor<Data extends Tagged>(data: Data, kinds: Kinds): Predictor<Data> {
  const head = kinds.head(data);
  const scoresOf = (part: Part) => withoutNaN(kinds.decision(part.data, part.x));
  const decision = (x: Features) => scoresOf({ data, x });
  const predictor: Predictor<Data> = {
    data,
    task: taskOf(head),
    classes: 'classes' in head ? head.classes : [],
    decision,
    predict: (x) =>
      joined(Array.from(slices({ data, x }, kinds), (part) => kinds.labels(data, scoresOf(part)))),
    probabilities: (x) => probabilitiesFrom(predictor, decision(x), kinds),
  };
  return predictor;
}
