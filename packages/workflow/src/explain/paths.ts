/** Two ways to score the rows that lie between a reference and the row to explain. */
import { dotRow, toSparse, type Job, type Matrix, type ResolvedKernel } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { formulaOf, hasCusp, isBuiltIn, ofChiSquared, ofDistance } from '@svmlab/core/kernel-traits';
import { dotProduct, range, rowStart, squaredNorm, sum, where } from '@svmlab/core/numerics';
import type { ExpansionData } from '@svmlab/model';
import type { PathScorer } from './shapley.js';

/** Cells of the rows that are scored at once. */
const BATCH_CELLS = 2 ** 22;
/** With fewer groups, the engines score whole rows sooner than this thread could follow the changes. */
const LEAST_GROUPS = 200;
/** Groups times vectors: the size of the table of changes. */
const MOST_CHANGES = 2 ** 26;
/** Past this γ‖u‖², a distance that is made from norms and a dot product is mostly rounding. */
const CANCELS = 1e8;

/** A row, its reference, and the groups of features that are moved together. */
export interface Game {
  readonly width: number;
  /** The features at which the row or the reference is not 0, ascending, with their values in each. */
  readonly features: Int32Array;
  readonly row: Float64Array;
  readonly reference: Float64Array;
  /** Each group's places in `features`. */
  readonly groups: readonly (readonly number[])[];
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

/** For any model. Many rows are scored at once, because each call has to lay out the model's vectors. */
export const byWholeRows =
  (game: Game, score: (x: Matrix) => Promise<Float64Array>): PathScorer =>
  async (orders) => {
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
      scores.set(await score({ ...narrow, columns: width, indices }), done);
    }
    return scores;
  };

/** K(u, v) from u·v and ‖u‖² + ‖v‖². Undefined if those do not give it, for a u whose ‖u‖² is up to `reach`. */
function fromDot(
  kernel: ResolvedKernel,
  reach: number,
): ((dot: number, norms: number) => number) | undefined {
  if (!isBuiltIn(kernel) || ofChiSquared(kernel)) return undefined;
  const formula = formulaOf(kernel);
  if (!ofDistance(kernel)) return formula;
  if (hasCusp(kernel) || kernel.gamma * reach > CANCELS) return undefined;
  return (dot, norms) => formula(Math.max(0, norms - 2 * dot));
}

/**
 * For a kernel model with wide rows. A step changes few features, so each vector's dot product is moved on, and a path
 * costs as much as one row does: scoring every step afresh would cost the square of the width. Its scores lack the
 * intercept. Undefined where it does not apply, or would not pay.
 */
export function byChanges(
  { width, features, row, reference, groups }: Game,
  { kernel, vectors }: ExpansionData,
  coefficients: Float64Array,
  job: Job,
): PathScorer | undefined {
  const used = where(range(vectors.rows), (v) => coefficients[v] !== 0);
  const startNorm = dotProduct(reference, reference);
  const value = fromDot(kernel, startNorm + dotProduct(row, row));
  if (!value || groups.length < LEAST_GROUPS || groups.length * used.length > MOST_CHANGES) return undefined;

  const start = new Float64Array(width);
  const moves = new Float64Array(width);
  const groupOf = new Int32Array(width);
  features.forEach((j, place) => ([start[j], moves[j]] = [reference[place], row[place] - reference[place]]));
  groups.forEach((places, group) => places.forEach((place) => (groupOf[features[place]] = group)));
  const normChanges = groups.map((places) => sum(places.map((k) => row[k] ** 2 - reference[k] ** 2)));
  const dotChanges = new Float64Array(groups.length * used.length);
  used.forEach((v, u) => {
    for (let first = rowStart(vectors, v), end = rowStart(vectors, v + 1), k = first; k < end; k++) {
      const j = vectors.kind === 'dense' ? k - first : vectors.indices[k];
      dotChanges[groupOf[j] * used.length + u] += moves[j] * vectors.values[k];
    }
  });
  const norms = Float64Array.from(used, (v) => squaredNorm(vectors, v));
  const startDots = Float64Array.from(used, (v) => dotRow(vectors, v, start));

  return async (orders) => {
    const scores: number[] = [];
    for (const order of orders) {
      const dots = startDots.slice();
      for (let step = 0, norm = startNorm; ; step++) {
        let score = 0;
        for (let u = 0; u < dots.length; u++)
          score += coefficients[used[u]] * value(dots[u], norm + norms[u]);
        scores.push(score);
        if (step === order.length) break;
        norm += normChanges[order[step]];
        for (let u = 0; u < dots.length; u++) dots[u] += dotChanges[order[step] * dots.length + u];
      }
      await new Promise((resolve) => setTimeout(resolve));
      throwIfAborted(job);
    }
    return Float64Array.from(scores);
  };
}
