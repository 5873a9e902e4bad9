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

/** The rows that the paths pass through, from the reference to the row, one path after another. The array is reused. */
function* steps({ row, reference, groups }: Game, orders: readonly Int32Array[]): Generator<Float64Array> {
  for (const order of orders) {
    const state = reference.slice();
    yield state;
    for (const group of order) {
      for (const place of groups[group]) state[place] = row[place];
      yield state;
    }
  }
}

/** f at every step. Many rows are scored at once, because each call has to lay out the model's vectors. */
async function scoreSteps(game: Game, orders: readonly Int32Array[]): Promise<Float64Array> {
  const { width, features, groups } = game;
  const columns = features.length;
  const scores = new Float64Array(orders.length * (groups.length + 1));
  const states = steps(game, orders);
  for (let done = 0, rows; done < scores.length; done += rows) {
    rows = Math.min(scores.length - done, Math.ceil(BATCH_CELLS / columns));
    const values = new Float64Array(rows * columns);
    for (let r = 0; r < rows; r++) values.set(states.next().value as Float64Array, r * columns);
    const narrow = toSparse({ kind: 'dense', rows, columns, values });
    const indices = narrow.indices.map((place) => features[place]);
    scores.set(await game.score({ ...narrow, columns: width, indices }), done);
  }
  return scores;
}

export async function shapleyValues(game: Game, seed: number): Promise<Float64Array> {
  const count = game.groups.length;
  const credits = new Float64Array(count);
  if (count === 0) return credits;
  const random = createRandom(seed);
  const pairs = Math.min(MOST_PAIRS, Math.ceil(BUDGET / (2 * count)));
  const forward = Array.from({ length: pairs }, () => random.shuffle(range(count)));
  const orders = forward.flatMap((order) => [order, order.toReversed()]);
  const scores = await scoreSteps(game, orders);
  orders.forEach((order, path) => {
    const at = path * (count + 1);
    order.forEach(
      (group, step) => (credits[group] += (scores[at + step + 1] - scores[at + step]) / orders.length),
    );
  });
  return credits;
}
