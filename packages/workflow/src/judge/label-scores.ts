/** Scores of predicted labels and numbers. Where a ratio has nothing to count, it is 0. */
import { checkOptions, rules, toClasses, toTargets, type Label, type Rule } from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { checkAnswers } from '../data.js';
import { findPositive, rarerOf } from './positive.js';

export interface ClassScores {
  readonly label: Label;
  /** The weight of the rows that truly have this label. */
  readonly support: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

export interface ClassificationScores {
  readonly classes: readonly Label[];
  /** Of all the rows. Here and in recall, a row with no answer is not a right one. */
  readonly accuracy: number;
  /** Of a model that abstains: the share of the rows with no answer, and the accuracy of the others. */
  readonly unanswered?: number;
  readonly answeredAccuracy?: number;
  /** The mean recall of the classes that have rows. */
  readonly balancedAccuracy: number;
  /** The class that `precision`, `recall` and `f1` are about. When it is null, they are means over the classes. */
  readonly positive: Label | null;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  readonly perClass: readonly ClassScores[];
  /** `confusion[t][p]` is the weight of the rows of class t that were predicted as class p. */
  readonly confusion: readonly (readonly number[])[];
}

export interface RegressionScores {
  readonly rmse: number;
  readonly mae: number;
  /** Of a constant target, 1 if it is predicted exactly and otherwise 0. Of one row, NaN. */
  readonly r2: number;
}

/** The keys of `Other`, as absent. In a union, any member's field can then be read before narrowing. */
export type Lacking<Other> = { readonly [Key in keyof Other]?: undefined };

export interface ScoreOptions {
  readonly weights?: ArrayLike<number>;
  /** Default, of two classes: a conventional positive, or else the rarer. For a curve of scores, the second. */
  readonly positive?: Label;
}

export const labelRule: Rule = [
  (value) => ['number', 'string', 'boolean'].includes(typeof value),
  'one of the labels',
];

/** Checks that there is an output for each answer, and gives each row's weight. */
export function pairWeights(y: ArrayLike<Label>, outputs: number, weights?: ArrayLike<number>): Float64Array {
  if (y?.length !== outputs || !outputs)
    throw invalidData(
      `There are ${y?.length ?? 0} answers and ${outputs ?? 0} predictions. Give one of each for every row.`,
    );
  return checkAnswers({ y, weights }, outputs) ?? new Float64Array(outputs).fill(1);
}

/** The sorted labels of several lists. */
export function classesOf(...lists: ArrayLike<Label>[]): Label[] {
  const each = lists.filter((y) => y.length > 0).map((y) => toClasses({ x: null, y }).classes);
  const odd = each.find(([first]) => typeof first !== typeof each[0][0]);
  if (odd)
    throw invalidData(
      `The labels ${showValue(each[0][0])} and ${showValue(odd[0])} are of different types. Use one type.`,
    );
  return toClasses({ x: null, y: each.flat() }).classes;
}

export const ratio = (part: number, whole: number) => (whole > 0 ? part / whole : 0);

/** `classes` lists labels to report even if no row has them. */
export function classificationScores(
  y: ArrayLike<Label>,
  predicted: ArrayLike<Label | null>,
  options: ScoreOptions & { readonly classes?: readonly Label[] } = {},
): ClassificationScores {
  const given = checkOptions('classificationScores', options, {
    weights: rules.object,
    positive: labelRule,
    classes: rules.object,
  });
  const weights = pairWeights(y, predicted?.length, given.weights);
  const answered = Array.from(predicted).filter((label) => label !== null);
  const classes = classesOf(y, answered, given.classes ?? []);
  const positive = findPositive(classes, given.positive, () => rarerOf(y, weights));
  return scoresOf(confusionOf(classes, y, predicted, weights)!, classes, positive);
}

/** Undefined if a label is not among the classes. A class's unanswered rows, if it has any, are one more entry. */
export function confusionOf(
  classes: readonly Label[],
  y: ArrayLike<Label>,
  predicted: ArrayLike<Label | null>,
  weights?: Float64Array,
): number[][] | undefined {
  const places = new Map([...classes, null].map((label, c) => [label, c]));
  const confusion = classes.map(() => classes.map(() => 0));
  for (let i = 0; i < y.length; i++) {
    const truth = places.get(y[i]);
    const guess = places.get(predicted[i]);
    if (truth === undefined || guess === undefined) return undefined;
    confusion[truth][guess] = (confusion[truth][guess] ?? 0) + (weights ? weights[i] : 1);
  }
  return confusion;
}

export function scoresOf(
  confusion: readonly number[][],
  classes: readonly Label[],
  positive: Label | null,
): ClassificationScores {
  const claimed = classes.map((_, c) => sum(confusion.map((row) => row[c])));
  const perClass = classes.map((label, c) => {
    const support = sum(confusion[c]);
    const hits = confusion[c][c];
    const f1 = ratio(2 * hits, support + claimed[c]);
    return { label, support, precision: ratio(hits, claimed[c]), recall: ratio(hits, support), f1 };
  });
  const mean = (some: ClassScores[], key: 'precision' | 'recall' | 'f1') =>
    sum(some.map((scores) => scores[key])) / some.length;
  const counted = perClass.filter(({ label, support }, c) =>
    positive === null ? support + claimed[c] > 0 : label === positive,
  );
  const right = sum(confusion.map((row, c) => row[c]));
  const total = sum(perClass.map(({ support }) => support));
  const left = sum(confusion.map((row) => row[classes.length] ?? 0));
  return {
    classes,
    accuracy: right / total,
    ...(left > 0 && { unanswered: left / total, answeredAccuracy: ratio(right, sum(claimed)) }),
    balancedAccuracy: mean(
      perClass.filter(({ support }) => support > 0),
      'recall',
    ),
    positive,
    precision: mean(counted, 'precision'),
    recall: mean(counted, 'recall'),
    f1: mean(counted, 'f1'),
    perClass,
    confusion: confusion.map((row) => row.slice(0, classes.length)),
  };
}

export function regressionScores(
  y: ArrayLike<Label>,
  predicted: ArrayLike<Label>,
  options: Pick<ScoreOptions, 'weights'> = {},
): RegressionScores {
  const given = checkOptions('regressionScores', options, { weights: rules.object });
  const weights = pairWeights(y, predicted?.length, given.weights);
  const truth = toTargets({ x: null, y });
  const total = sum(weights);
  const average = (term: (i: number) => number) =>
    weights.reduce((all, weight, i) => (weight > 0 ? all + weight * term(i) : all), 0) / total;
  const error = (i: number) => {
    if (Number.isFinite(predicted[i])) return truth[i] - (predicted[i] as number);
    throw invalidData(`predicted[${i}] is ${showValue(predicted[i])}, not a finite number.`);
  };
  // From one of the answers, so that a constant target has a variance of exactly 0.
  const origin = truth[weights.findIndex((weight) => weight > 0)];
  const mean = average((i) => truth[i] - origin);
  const variance = average((i) => (truth[i] - origin - mean) ** 2);
  const squared = average((i) => error(i) ** 2);
  const r2 = variance > 0 ? 1 - squared / variance : Number(squared === 0);
  return { rmse: Math.sqrt(squared), mae: average((i) => Math.abs(error(i))), r2: y.length < 2 ? NaN : r2 };
}
