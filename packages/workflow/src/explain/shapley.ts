/**
 * Shares out f(row) − f(reference) among groups of features, by Shapley values.
 *
 * A path turns the reference into the row one group at a time, and credits each group with the change in f at its
 * step. A group's value is its mean credit over orders. Every path sums to the whole difference, so a sample of
 * orders does too; each is paired with its reverse, which makes the estimate exact for interactions of two groups.
 */
import { createRandom, range, toSparse, type Matrix } from '@svmlab/core';

/** Rows to score, over all paths. */
const BUDGET = 4096;
const MOST_PAIRS = 64;
/** Cells of the rows that are scored at once. */
const BATCH_CELLS = 2 ** 22;

export interface Game {
  readonly width: number;
  /** The features at which the row or the reference is not 0, ascending, with their values in each. */
  readonly features: Int32Array;
  readonly row: Float64Array;
  readonly reference: Float64Array;
  /** Each group's places in `features`. */
  readonly groups: readonly (readonly number[])[];
  readonly score: (x: Matrix) => Promise<Float64Array>;
}

/** f before each step of one path, and at its end. */
async function walk(
  { width, features, row, reference, groups, score }: Game,
  order: Int32Array,
): Promise<number[]> {
  const state = reference.slice();
  const columns = features.length;
  const scores: number[] = [];
  while (scores.length <= order.length) {
    const rows = Math.min(order.length + 1 - scores.length, Math.ceil(BATCH_CELLS / columns));
    const values = new Float64Array(rows * columns);
    for (let r = 0; r < rows; r++) {
      values.set(state, r * columns);
      for (const place of groups[order[scores.length + r]] ?? []) state[place] = row[place];
    }
    const narrow = toSparse({ kind: 'dense', rows, columns, values });
    const x = { ...narrow, columns: width, indices: narrow.indices.map((place) => features[place]) };
    for (const value of await score(x)) scores.push(value);
  }
  return scores;
}

export async function shapleyValues(game: Game, seed: number): Promise<Float64Array> {
  const count = game.groups.length;
  const credits = new Float64Array(count);
  if (count === 0) return credits;
  const pairs = Math.min(MOST_PAIRS, Math.ceil(BUDGET / (2 * count)));
  const random = createRandom(seed);
  const order = range(count);
  for (let path = 0; path < 2 * pairs; path++) {
    const scores = await walk(game, path % 2 ? order.reverse() : random.shuffle(order));
    order.forEach((group, step) => (credits[group] += (scores[step + 1] - scores[step]) / (2 * pairs)));
  }
  return credits;
}
