import type { Job, Matrix, ResolvedKernel, SparseMatrix } from '@svmlab/core';
import type { HeldRows, Needs } from './linear-rows.js';

export type Precision = 'float32' | 'float64';

/** Some rows of a matrix, in the order to keep them in. Default: all. */
export interface RowSet {
  readonly x: Matrix;
  readonly rows?: Int32Array;
}

export interface Accuracy {
  /** Of the kernel values. Sums are float64 either way, or on a GPU pairs of float32. */
  readonly precision: Precision;
  /** The most that skipping far-off rows may change any result. 0 skips nothing. */
  readonly neglect: number;
}

/**
 * A small quadratic programme on the kernel block K of `rows`:
 *
 *   minimise ½ dᵀKd + gradientᵀd   subject to lower ≤ beta + d ≤ upper,   Σd = 0 within each group
 */
export interface BlockProblem {
  /** At most `MOST_BLOCK_ROWS`. A row may come twice. */
  readonly rows: Int32Array;
  readonly beta: Float64Array;
  readonly gradient: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** With 0 the sum is free; with 2, the second group is the variables from `secondGroup` on. */
  readonly groups: 0 | 1 | 2;
  readonly secondGroup?: number;
  /** Stop when no pair of variables violates the optimality conditions by more. */
  readonly tolerance: number;
  readonly mostSteps: number;
  /** A hint that few variables will move, so that kernel rows are best computed as they are needed. */
  readonly fewMove?: boolean;
  readonly precision: Precision;
}

export interface BlockSolution {
  /** beta + d. A variable that reaches a bound equals it exactly. */
  readonly beta: Float64Array;
  /** gradient + Kd, summed in the problem's precision. */
  readonly gradient: Float64Array;
  readonly steps: number;
}

export const MOST_BLOCK_ROWS = 3000;

/**
 * A kernel over some rows, which are numbered from 0 in the order that they were given.
 * Lists of rows in `spatialOrder` are the fastest, and the most accurate in float32. Await each call before the next.
 */
export interface Workspace {
  /**
   * K(targets, sources) · coefficients, storing no kernel values. Sparse coefficients have a row for each source and a
   * column for each output; the result then has a row of outputs for each target.
   */
  product(
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array | SparseMatrix,
    accuracy: Accuracy,
  ): Promise<Float64Array>;
  /**
   * Only where the engine has memory of its own: `sums` + K(targets, sources) · coefficients. The result also stays
   * there, so if it comes back as the next call's `sums`, it is updated in place and not sent again.
   */
  advance?(
    sums: Float64Array,
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array,
    accuracy: Accuracy,
  ): Promise<Float64Array>;
  /** K(targets, sources), with a row for each target. */
  block(targets: Int32Array, sources: Int32Array, precision: Precision): Promise<Float64Array>;
  solveBlock(problem: BlockProblem): Promise<BlockSolution>;
  /** About what one kernel value costs, in multiply-adds. */
  readonly cost: number;
  /** Only where kernel values are cached: the multiply-adds that products have really taken so far. */
  productWork?(): number;
  /** About the largest rounding error in one kernel value, as a multiple of the precision's epsilon. */
  readonly roundoff: number;
  dispose(): void;
}

/** Float32, unless its rounding would be felt by a solver that does not check it. */
export const usualPrecision = ({ roundoff }: Workspace): Precision =>
  roundoff < 1000 ? 'float32' : 'float64';

export interface Engine {
  /** For a report, ask `reportEngine`: a GPU leaves some work to the CPU. */
  readonly name: 'native' | 'wasm' | 'webgpu';
  /** On a GPU, the adapter. */
  readonly instructionSet: string;
  /** Only on a GPU: the engine for float64 and the small programmes, which also takes over if the device fails. */
  readonly host?: Engine;
  /** The GPU is imitated on the processor. */
  readonly software?: boolean;
  /** Copies the row sets, one after another, into a new workspace for products of up to `mostOutputs` (default 1). */
  open(kernel: ResolvedKernel, sets: readonly RowSet[], job: Job, mostOutputs?: number): Workspace;
  /** For svmlab's own packages. Copies x in, with `one` as a last column, for linear solvers on up to `seats` threads. */
  hold(x: Matrix, one: 0 | 1, seats: number, needs?: Needs): HeldRows;
}
