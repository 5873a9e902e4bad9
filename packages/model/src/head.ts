import type { Label, ModelTask, Scores } from '@svmlab/core';
import { labelSetsFrom, type LabelSetHead } from './label-sets.js';

export interface HeadClasses {
  readonly classes: readonly Label[];
  /**
   * For a model from LIBSVM or LIBLINEAR: the places of the classes, in its file's order. A tie then goes to the earliest
   * of them, and a pair's score of exactly 0 to the later.
   */
  readonly precedence?: readonly number[];
}

/** What a model's scores mean. With two classes there is one score, and above 0 it means the second. */
export type Head =
  /** A score for each pair of classes, in the order of `classPairs`. Above 0 is a vote for the later class. */
  | ({ readonly kind: 'one-vs-one' } & HeadClasses)
  /** A score for each class. The highest wins. */
  | ({ readonly kind: 'one-vs-rest' } & HeadClasses)
  | LabelSetHead
  | { readonly kind: 'regression' }
  /** 0 and above is an inlier. */
  | { readonly kind: 'one-class' };

/** (0, 1), (0, 2), …, (1, 2), … */
export function classPairs(count: number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let a = 0; a < count; a++) for (let b = a + 1; b < count; b++) pairs.push([a, b]);
  return pairs;
}

/** The place of the pair (a, b), where a < b, among those of `count` classes. */
export const pairPlace = (a: number, b: number, count: number) => a * count - (a * (a + 1)) / 2 + b - a - 1;

export function outputCount(head: Head): number {
  if ('labels' in head) return head.labels.length;
  if (!('classes' in head) || head.classes.length === 2) return 1;
  const count = head.classes.length;
  return head.kind === 'one-vs-rest' ? count : (count * (count - 1)) / 2;
}

export function taskOf(head: Head): ModelTask {
  return 'classes' in head ? 'classification' : head.kind;
}

/** The column of the highest score in row i; the first, in a tie. */
export function highest({ columns, values }: Scores, i: number): number {
  let best = 0;
  for (let c = 1; c < columns; c++) if (values[i * columns + c] > values[i * columns + best]) best = c;
  return best;
}

/** The class with most votes. A tie goes to the class whose scores sum highest. */
function vote(values: Float64Array, at: number, votes: Int32Array, sums: Float64Array): number {
  votes.fill(0);
  sums.fill(0);
  for (let a = 0; a < votes.length; a++) {
    for (let b = a + 1; b < votes.length; b++) {
      const score = values[at++];
      votes[score > 0 ? b : a]++;
      sums[a] -= score;
      sums[b] += score;
    }
  }
  let best = 0;
  for (let c = 1; c < votes.length; c++) {
    if (votes[c] > votes[best] || (votes[c] === votes[best] && sums[c] > sums[best])) best = c;
  }
  return best;
}

function byPrecedence(
  head: Head & HeadClasses,
  order: readonly number[],
  { rows, columns, values }: Scores,
): Label[] {
  const pairs = head.kind === 'one-vs-one' || columns === 1 ? classPairs(order.length) : [];
  const ranks = new Int32Array(order.length);
  order.forEach((c, rank) => (ranks[c] = rank));
  const zeroGoesTo = pairs.map(([a, b]) => (ranks[a] < ranks[b] ? b : a));
  const votes = new Float64Array(order.length);
  return Array.from({ length: rows }, (_, i) => {
    const row = values.subarray(i * columns, (i + 1) * columns);
    votes.fill(0);
    pairs.forEach(([a, b], p) => votes[row[p] > 0 ? b : row[p] < 0 ? a : zeroGoesTo[p]]++);
    const merit = pairs.length > 0 ? votes : row;
    return head.classes[order.reduce((best, c) => (merit[c] > merit[best] ? c : best))];
  });
}

export function labelsFrom(head: Head, scores: Scores): Label[] {
  // `Model`'s `Answer` tells users that these are lists.
  if ('labels' in head) return labelSetsFrom(head, scores) as never;
  if ('classes' in head && head.precedence) return byPrecedence(head, head.precedence, scores);
  const { rows, columns, values } = scores;
  const labels = new Array<Label>(rows);
  const count = 'classes' in head ? head.classes.length : 0;
  const votes = new Int32Array(count);
  const sums = new Float64Array(count);
  for (let i = 0; i < rows; i++) {
    if (head.kind === 'regression') labels[i] = values[i];
    else if (head.kind === 'one-class') labels[i] = values[i] >= 0 ? 1 : -1;
    else if (count === 2) labels[i] = head.classes[values[i] > 0 ? 1 : 0];
    else
      labels[i] =
        head.classes[
          head.kind === 'one-vs-one' ? vote(values, i * columns, votes, sums) : highest(scores, i)
        ];
  }
  return labels;
}
