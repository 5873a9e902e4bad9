/** One dual problem at a rising C. Each solution, with its gradient, starts the next. */
import type { Job } from '@svmlab/core';
import { dotProduct } from '@svmlab/core/numerics';
import { solve } from '../block/solve.js';
import { withState } from '../block/start.js';
import { solveExactly } from '../block/task.js';
import { engineOrder } from '../dual/gram.js';
import { inFirstOrder, restrict, type DualSolution } from '../dual/problem.js';
import { solveEach, type PosedProblem } from '../dual/task.js';

/** Where a path has got to. β and the gradient are in `order`, unless there is none. */
export interface Point {
  readonly problem: PosedProblem;
  readonly solution: DualSolution;
  readonly inOrder?: {
    readonly order: Int32Array;
    readonly beta: Float64Array;
    readonly gradient: Float64Array;
  };
}

/** From this many variables on, a solve gains more from islands and repeated rows than from a gradient that is known. */
const LARGE = 7000;

/**
 * The variables at a bound mostly stay there as it grows, so β grows with it. But when few are, that overshoots: of
 * β and growth × β, this takes the one with the lower objective. The ν forms have to grow, to meet their sums.
 */
function factorFor({ problem, solution }: Point, growth: number): number {
  if (problem.sums.length === 2) return growth;
  const linear = dotProduct(problem.linear, solution.beta);
  const curved = solution.objective - linear;
  return growth * (growth * curved + linear) < solution.objective ? growth : 1;
}

/** β × factor, in which a variable that was at its bound is exactly at the new one, if the two grew alike. */
function scaled(beta: Float64Array, factor: number, { lower, upper }: PosedProblem): Float64Array {
  const result = new Float64Array(beta.length);
  for (let v = 0; v < beta.length; v++) {
    const bound = lower[v] + upper[v];
    result[v] = Math.abs(factor * beta[v]) >= (1 - 1e-12) * Math.abs(bound) ? bound : factor * beta[v];
  }
  return result;
}

async function solveInOrder(
  problem: PosedProblem,
  job: Job,
  last: Point['inOrder'],
  factor: number,
): Promise<Point> {
  const order = last?.order ?? engineOrder(problem);
  let posed = restrict(problem, order);
  let gradient: Float64Array | undefined;
  if (last) {
    const { linear } = posed;
    posed = { ...posed, start: scaled(last.beta, factor, posed) };
    gradient = new Float64Array(order.length);
    for (let v = 0; v < order.length; v++) gradient[v] = linear[v] + factor * (last.gradient[v] - linear[v]);
  }
  const found = await withState(posed, job, { gradient }, solve);
  return {
    problem,
    solution: { ...found, beta: inFirstOrder(found.beta, order) },
    // The gradient's rounding grows with β, and past this it is cheaper to compute afresh than to mend.
    inOrder:
      found.noise < problem.tolerance / 16
        ? { order, beta: found.beta, gradient: found.gradient }
        : undefined,
  };
}

/** The next point, where the bounds are `growth` times those of the `last`. With none, it begins at `problem.start`. */
export async function stepAlongC(problem: PosedProblem, job: Job, last?: Point, growth = 1): Promise<Point> {
  const factor = last ? factorFor(last, growth) : 1;
  if (last?.inOrder) return solveInOrder(problem, job, last.inOrder, factor);
  const begun = last ? { ...problem, start: scaled(last.solution.beta, factor, problem) } : problem;
  if (problem.relative || problem.rows.length >= LARGE)
    return { problem, solution: (await solveEach(solveExactly)({ problems: [begun] }, job))[0] };
  return solveInOrder(begun, job, undefined, 1);
}
