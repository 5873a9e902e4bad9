/**
 * The one problem that every solver here takes.
 *
 *   primal   P(w) = ½‖w‖² + Σ Cᵢ loss(yᵢ, xᵢ·w)
 *   dual     D(β) = −½‖Σ βᵢxᵢ‖² + Σ (yᵢβᵢ − ε|βᵢ| − βᵢ²/4Cᵢ)
 *
 * Only the squared losses have the last term; the others have |βᵢ| ≤ Cᵢ instead. In classification yᵢ = ±1, ε = 0 and
 * βᵢ = yᵢαᵢ has the sign of yᵢ. The logistic loss has an entropy in place of the last sum.
 *
 * With the L1 penalty ‖w‖₁ stands for ½‖w‖², and the dual's first term becomes the constraint |Σ βᵢxᵢⱼ| ≤ 1.
 *
 * The last of w is the intercept b. If it is free, both norms leave it out, and the dual requires Σ βᵢ = 0.
 */
import type { Matrix, StopReason } from '@svmlab/core';
import { dotProduct, gather, largestMagnitude, sumOfMagnitudes } from '@svmlab/core/numerics';
import type { LinearRows, SelectedRows } from '@svmlab/engine/workspaces';

export type LossName =
  | 'hinge'
  | 'crammer-singer'
  | 'squared-hinge'
  | 'logistic'
  | 'epsilon-insensitive'
  | 'squared-epsilon-insensitive';

export interface Loss {
  readonly regression: boolean;
  readonly squared: boolean;
  readonly logistic: boolean;
  readonly epsilon: number;
}

export interface Shape {
  readonly rows: number;
  readonly columns: number;
  /** How many values a row stores, on average. */
  readonly rowLength: number;
}

export interface Problem {
  readonly x: Shape;
  /** The rows in the engine, each with a constant feature: 1 with a bias, 0 without. */
  readonly products: SelectedRows;
  /** ‖xᵢ‖², with the constant feature unless the intercept is free. */
  readonly norms: Float64Array;
  readonly y: Float64Array;
  /** Cᵢ, all above 0. */
  readonly cost: Float64Array;
  readonly loss: Loss;
  /** Whether the intercept goes unpenalised. */
  readonly free: boolean;
  /** Whether the penalty is ‖w‖₁. Only the smooth losses have that. */
  readonly l1?: boolean;
  /** Further rows, whose β stay at their bounds: Σ βᵢxᵢ and Σ yᵢβᵢ over those. Every u includes this one. */
  readonly settled?: { readonly u: Float64Array; readonly sum: number };
}

/** A problem on all the rows that the engine holds. */
export interface WholeProblem extends Problem {
  readonly products: LinearRows;
}

export interface Solution {
  /** A weight for each column, and then the intercept. */
  readonly w: Float64Array;
  readonly objective: number;
  /** No w has an objective below this. */
  readonly bound: number;
  readonly steps: number;
  readonly stop: StopReason;
}

/** The same problem on some of its rows. */
export function subproblem(problem: WholeProblem, rows: Int32Array, settled?: Problem['settled']): Problem {
  const { loss, free } = problem;
  const [norms, y, cost] = [problem.norms, problem.y, problem.cost].map((values) => gather(values, rows));
  const x = { ...problem.x, rows: rows.length };
  return { x, products: problem.products.select(rows), norms, y, cost, loss, free, settled };
}

export function shapeOf({ rows, columns, values }: Matrix): Shape {
  return { rows, columns, rowLength: values.length / rows };
}

export function toLoss(name: LossName, epsilon = 0): Loss {
  return {
    regression: name.endsWith('insensitive'),
    squared: name.startsWith('squared'),
    logistic: name === 'logistic',
    epsilon,
  };
}

/** The answers of one problem: the targets themselves, or ±1 for the class `positive` against the rest. */
export function answersFor(answers: Float64Array, positive: number | null): Float64Array {
  if (positive === null) return answers;
  const signs = new Float64Array(answers.length);
  for (let i = 0; i < signs.length; i++) signs[i] = answers[i] === positive ? 1 : -1;
  return signs;
}

/** From a problem whose y holds the answers, that of one class. See `ExactSettings`. */
export function ofClass<Given extends Problem>(
  problem: Given,
  positive: number | null,
  ownWeights?: readonly number[],
): Given {
  const y = answersFor(problem.y, positive);
  const own = ownWeights?.[positive!] ?? 1;
  if (own === 1) return { ...problem, y };
  const cost = new Float64Array(y.length);
  for (let i = 0; i < y.length; i++) cost[i] = problem.cost[i] * (y[i] > 0 ? own : 1);
  return { ...problem, y, cost };
}

/** max(0, value), with no branch to mispredict. */
export const positivePart = (value: number): number => (value + Math.abs(value)) / 2;

/** Σ Cᵢ loss, from the rows' scores. */
export function totalLoss({ y, cost, loss }: Pick<Problem, 'y' | 'cost' | 'loss'>, z: Float64Array): number {
  const { regression, squared, epsilon } = loss;
  let sum = 0;
  if (loss.logistic) {
    for (let i = 0; i < z.length; i++)
      sum += cost[i] * (positivePart(-y[i] * z[i]) + Math.log1p(Math.exp(-Math.abs(z[i]))));
    return sum;
  }
  for (let i = 0; i < z.length; i++) {
    const excess = positivePart(regression ? Math.abs(y[i] - z[i]) - epsilon : 1 - y[i] * z[i]);
    sum += cost[i] * (squared ? excess * excess : excess);
  }
  return sum;
}

/** The part of a vector that the penalty counts. */
export function penalised({ free }: Pick<Problem, 'free'>, w: Float64Array): Float64Array {
  return free ? w.subarray(0, -1) : w;
}

/** P(w), where z holds w's scores. */
export function primalAt(problem: Problem, w: Float64Array, z: Float64Array): number {
  const { settled } = problem;
  const rest = settled ? settled.sum - dotProduct(settled.u, w) : 0;
  const own = penalised(problem, w);
  return (problem.l1 ? sumOfMagnitudes(own) : dotProduct(own, w) / 2) + totalLoss(problem, z) + rest;
}

/** D(β), where u = Σ βᵢxᵢ. With a free intercept it is a bound only if Σ βᵢ = 0. For L1, β is scaled until it is feasible. */
export function dualAt(problem: Problem, beta: Float64Array, u: Float64Array): number {
  const { y, cost } = problem;
  const { logistic, squared, epsilon } = problem.loss;
  const own = penalised(problem, u);
  const scale = problem.l1 ? 1 / Math.max(1, largestMagnitude(own)) : 1;
  let sum = (problem.settled?.sum ?? 0) - (problem.l1 ? 0 : dotProduct(own, u) / 2);
  for (let i = 0; i < beta.length; i++) {
    const b = scale * beta[i];
    if (logistic) {
      const p = Math.abs(b) / cost[i];
      if (p > 0 && p < 1) sum -= cost[i] * (p * Math.log(p) + (1 - p) * Math.log1p(-p));
    } else {
      sum += y[i] * b - epsilon * Math.abs(b) - (squared ? (b * b) / (4 * cost[i]) : 0);
    }
  }
  return sum;
}

export function relativeGap(objective: number, bound: number): number {
  return objective > bound ? (objective - bound) / objective : 0;
}
