/**
 * What the linear solvers ask of an engine. Every row ends in a constant feature, 1 or 0, so a vector of weights is one
 * longer than the matrix is wide. All arithmetic is float64, but for a `JointDescent`'s.
 */
import type { Lasso, LassoProblem } from './linear-lasso.js';
import type { Minimiser } from './linear-newton.js';
import type { RivalDescent } from './linear-rivals.js';

export const MOST_OUTER_COLUMNS = 2000;

/** `rows` lists no more rows than there are, by default all of them, and `out` and `factors` follow its order. */
export interface RowProducts {
  /** Writes each row's xᵢ·w to `out`, and gives `out`. */
  score(w: Float64Array, out: Float64Array, rows?: Int32Array): Float64Array;
  /** w += Σ factor · xᵢ. */
  add(w: Float64Array, factors: Float64Array, rows?: Int32Array): void;
}

/**
 * The dual of a linear SVM, where the last term is for a squared loss, and any other has |βᵢ| ≤ costᵢ instead:
 *
 *   maximise −½‖Σ βᵢxᵢ‖² + Σ (yᵢβᵢ − ε|βᵢ| − βᵢ²/4costᵢ)
 *
 * Unless it is a regression, yᵢ = ±1 and βᵢ has the sign of yᵢ.
 */
export interface LinearDual {
  readonly y: Float64Array;
  readonly cost: Float64Array;
  /** ‖xᵢ‖². */
  readonly norms: Float64Array;
  /** Sweeps as if the constant feature were the root of this, which `norms` must count. The last of w is still b. */
  readonly interceptRate?: number;
  readonly loss: { readonly regression: boolean; readonly squared: boolean; readonly epsilon: number };
}

/** Coordinate descent on a `LinearDual` (Hsieh et al., ICML 2008). The arrays are the engine's own, to read and write. */
export interface LinearDescent {
  /** Both begin at 0, and a sweep keeps w = Σ βᵢxᵢ. */
  readonly w: Float64Array;
  readonly beta: Float64Array;
  /** Room to list the rows to sweep. */
  readonly rows: Int32Array;
  /**
   * Visits the first `count` of `rows` in random order. A row at a bound with more slack than `dropAbove` leaves the
   * list, and one that violates by less than `skipBelow` is not worth a step. Rows whose step moves their own score by
   * about `revisitAbove` or more are then swept again among themselves, a few times, while they go on moving that far.
   */
  sweep(plan: Record<'count' | 'seed' | 'dropAbove' | 'skipBelow' | 'revisitAbove', number>): {
    visits: number;
    /** How many rows are still listed. */
    count: number;
    /** The sum of each row's share of the duality gap, as it was when the row was first visited. */
    gap: number;
    /** The root mean square of the violations that were met. */
    violation: number;
  };
  /**
   * Descends on ½‖Σ βᵢxᵢ‖² instead, with 0 ≤ βᵢ ≤ costᵢ and Σ βᵢ held. The two lists are paired at random, and β moves
   * from each giver to its taker as far as that pays. It is for an `overshoot` of 1, and no constant feature.
   */
  exchange(takers: Int32Array, givers: Int32Array, seed: number): void;
}

/**
 * Coordinate descent in float32 on sparse rows, for up to `JOINT_CLASSES` classes against the rest. They share the
 * reading of each row and nothing else, so a class comes out the same in any company.
 */
interface JointDescent {
  /** For each row, `JOINT_CLASSES` times |β|/cost, as its last step would have left it but for the bounds. */
  readonly shares: Float32Array;
  readonly intercepts: Float32Array;
  /** Visits every row, in random order. */
  sweep(seed: number): void;
}

export interface SelectedRows extends RowProducts {
  /** The same rows with every value squared. */
  readonly squares: RowProducts;
  /** The lower triangle of Σ factor · xᵢxᵢᵀ in a square matrix, of a side up to `MOST_OUTER_COLUMNS`. */
  outerProducts(factors: Float64Array, rows: Int32Array): Float64Array;
}

export interface LinearRows extends SelectedRows {
  /** Some of the rows, numbered afresh. */
  select(rows: Int32Array): SelectedRows;
  /** Ends any earlier descent. Steps go `overshoot` times as far as the best point along their coordinate. */
  descent(dual: LinearDual, overshoot: number): LinearDescent;
  /** For rows that are held as `joint`. Here y holds the classes. A later `descent` ends its sweeps, and keeps its arrays. */
  jointDescent(dual: LinearDual, overshoot: number, positives: readonly number[]): JointDescent;
  /** For rows that are held for a `lasso`. It ends any earlier one, and any descent. */
  lasso(problem: LassoProblem): Lasso;
  /** For rows that are held for `newton`. Here y holds the classes or targets. It ends any descent. */
  minimiser(dual: LinearDual, rows: Int32Array, free: boolean): Minimiser;
  /** For rows that are held with `rivals`. Here y holds the classes, and no norm may be 0. */
  rivalDescent(dual: LinearDual, overshoot: number): RivalDescent;
}
