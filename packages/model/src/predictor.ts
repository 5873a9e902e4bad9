/** The methods of a model that need no engine: plain float64, on the caller's thread. */
import { SvmlabError, type Features, type Label, type Model, type Scores } from '@svmlab/core';
import { answerer, needClasses, type AnswerOptions, type RankedAnswer, type RowAnswer } from './answers.js';
import { classScores, type ClassColumns } from './class-scores.js';
import { taskOf } from './head.js';
import type { Kinds, Tagged } from './kind.js';
import type { ModelData } from './parts.js';
import { joined, slices, type Part } from './slices.js';

/** A row of probabilities for each row, and the class that each column stands for. */
export type Probabilities = ClassColumns;

export interface Predictor<Data extends Tagged = ModelData, Answer = Label> extends Pick<
  Model<Data, Answer>,
  'data' | 'task' | 'classes' | 'predict' | 'decision'
> {
  /** Only a calibrated or logistic model has them. */
  probabilities(x: Features): Probabilities;
  /** A score for each class, however many `decision` gives. */
  classScores(x: Features): ClassColumns;
  /** Each row's prediction, with its `top` classes, and its set or interval if the model has a coverage. */
  answers(x: Features, options: { readonly top: number }): RankedAnswer<Answer>[];
  answers(x: Features, options?: AnswerOptions): RowAnswer<Answer>[];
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
  const inSlices = <Each>(x: Features, read: (scores: Scores) => Each[]) =>
    joined(Array.from(slices({ data, x }, kinds), (part) => read(scoresOf(part))));
  const predictor: Predictor<Data> = {
    data,
    task: taskOf(head),
    classes: 'classes' in head ? head.classes : 'labels' in head ? head.labels : [],
    decision,
    predict: (x) => inSlices(x, (scores) => kinds.labels(data, scores)),
    answers: (x, options = {}) => inSlices(x, answerer(data, options, kinds)),
    classScores: (x) => (needClasses(data, kinds), classScores(head, decision(x))),
    probabilities: (x) => probabilitiesFrom(predictor, decision(x), kinds),
  };
  return predictor;
}
