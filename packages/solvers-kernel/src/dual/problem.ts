/**
 * The one problem that every kernel task is set up as:
 *
 *   minimise ½ βᵀKβ + linearᵀβ   subject to lower ≤ β ≤ upper,   Σβ = sums[g] over each group g
 *
 * β is α with its sign: yᵢαᵢ for a classifier. Each sum has a Lagrange multiplier, which for a classifier is minus the
 * bias. At the optimum the gradient Kβ + linear equals the multiplier on free variables, is no lower at lower bounds
 * and no higher at upper bounds. The gap is the widest violation of this by a pair of variables, as in LIBSVM.
 */
import type { Matrix, ResolvedKernel, StopReason } from '@svmlab/core';
import { gather, scatter, where } from '@svmlab/core/numerics';
import type { KernelStore } from '@svmlab/engine/workspaces';

export interface DualProblem {
  readonly x: Matrix;
  readonly kernel: ResolvedKernel;
  /** Each variable's row of x. Variables that share a row are neighbours. */
  readonly rows: Int32Array;
  readonly linear: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** None without bias, one with it, and two in the ν forms, where the second group is the variables with lower < 0. */
  readonly sums: readonly number[];
  /** The widest gap that may remain. */
  readonly tolerance: number;
  /** Where to begin. It need not be feasible. Default: 0. */
  readonly start?: Float64Array;
  /** In multiply-adds. Past it the block solver ends as at a time limit, but at the same point on any machine. */
  readonly mostWork?: number;
  /** For svmlab's own packages: the kernel between these rows and perhaps others, if it has been computed already. */
  readonly store?: KernelStore;
}

export interface DualSolution {
  readonly beta: Float64Array;
  /** One for each sum, or a single 0 if there is none. */
  readonly multipliers: readonly number[];
  readonly objective: number;
  readonly gap: number;
  readonly stop: StopReason;
  readonly steps: number;
}

export type Box = Pick<DualProblem, 'lower' | 'upper' | 'sums'>;

export const groupOf = ({ sums, lower }: Box, v: number): number =>
  sums.length === 2 && lower[v] < 0 ? 1 : 0;

/** The problem on some of the variables, in the given order. The sums are left as they are. */
export function restrict(problem: DualProblem, variables: Int32Array): DualProblem {
  const { rows, linear, lower, upper, start } = problem;
  return {
    ...problem,
    rows: gather(rows, variables),
    linear: gather(linear, variables),
    lower: gather(lower, variables),
    upper: gather(upper, variables),
    start: start && gather(start, variables),
  };
}

/** Undoes a `restrict` to all the variables in another order. */
export function inFirstOrder(values: Float64Array, order: Int32Array): Float64Array {
  const result = new Float64Array(order.length);
  scatter(result, order, values);
  return result;
}

/** The variables that are on neither bound. */
export const freeAmong = ({ lower, upper }: Box, beta: Float64Array, variables: Int32Array): Int32Array =>
  where(variables, (v) => beta[v] > lower[v] && beta[v] < upper[v]);
