import { outOfTime, type Job, type StopReason } from '@svmlab/core';
import { addScaled, allocate, dotProduct, sum } from '@svmlab/core/numerics';
import { balancing, bestOffset } from './free-intercept.js';
import { dualAt, primalAt, relativeGap, totalLoss, type Problem, type Solution } from './problem.js';

const PROGRESS_EVERY_MS = 100;
/** An allowance for the roundings that pile up in a solve, and the share of the tolerance that they may take. */
const ROUNDINGS = 1000;
const ROUNDING_SHARE = 1e-3;

/** The best objective and the best bound that a solve has met. The optimum lies between them. */
export class Gap {
  bound = 0;
  steps = 0;
  private reportedAt = 0;

  constructor(
    public objective: number,
    readonly tolerance: number,
    readonly job: Job,
  ) {}

  /** Tells whether it is the best so far. */
  offerBound(bound: number): boolean {
    const better = bound > this.bound && bound < Infinity;
    if (better) this.bound = bound;
    return better;
  }

  get gap(): number {
    return relativeGap(this.objective, this.bound);
  }

  /** Why the solve must end now, if it must. Reports progress, and throws after an abort. */
  poll(): StopReason | undefined {
    const { job, gap, objective, tolerance } = this;
    if (job.progress && Date.now() >= this.reportedAt + PROGRESS_EVERY_MS) {
      this.reportedAt = Date.now();
      const fraction = gap <= tolerance ? 1 : Math.abs(Math.log(gap) / Math.log(tolerance));
      job.progress({ phase: 'solving', fraction, objective, gap });
    }
    const late = outOfTime(job);
    if (gap <= tolerance) return 'converged';
    return late ? 'time-limit' : undefined;
  }
}

/** A gap with the primal and dual points behind it. */
export class Bracket extends Gap {
  readonly w: Float64Array;
  /** The dual point behind `bound`, for the solvers that have one for each row. */
  beta?: Float64Array;
  /** Whether a w better than 0 has been offered. */
  improved = false;
  /** About the most that rounding can move a value which is kept up to date step by step. */
  private readonly drift: number;

  /** It opens with w = 0 and β = 0, so a solve that is cut short or overflows still has a sound answer. */
  constructor(
    private readonly problem: Problem,
    tolerance: number,
    job: Job,
  ) {
    super(totalLoss(problem, new Float64Array(problem.x.rows)) + (problem.settled?.sum ?? 0), tolerance, job);
    this.w = allocate(Float64Array, problem.x.columns + 1);
    // No iterate is longer than √(2P(0)), and a score is off by about ε‖xᵢ‖ times that. The dual's error is alike.
    const atZero = this.objective;
    const { cost, norms } = problem;
    const reach = Math.sqrt(dotProduct(cost, norms) * atZero) * Math.sqrt(Math.max(sum(cost), atZero));
    this.drift = ROUNDINGS * Number.EPSILON * reach;
  }

  /** Whether an objective or bound of this size must be computed afresh before it is believed. */
  doubts(value: number): boolean {
    return !(this.drift <= ROUNDING_SHARE * this.tolerance * value);
  }

  /** Offers a w that no solver has scored. */
  offerStart(w: Float64Array): void {
    const { problem } = this;
    this.offerPrimal(w, primalAt(problem, w, problem.products.score(w, new Float64Array(problem.x.rows))));
  }

  offerPrimal(w: Float64Array, objective: number): void {
    if (!(objective < this.objective)) return;
    this.w.set(w);
    this.improved = true;
    this.objective = objective;
  }

  /** `u` is a running sum Σ βᵢxᵢ, which large β can have left far from the true one. Gives the bound that β proves. */
  offerDual(beta: Float64Array, u: Float64Array): number {
    const { problem } = this;
    if (problem.free) {
      const changes = balancing(problem, beta);
      u = u.slice();
      problem.products.add(u, changes);
      addScaled(changes, beta, 1);
      beta = changes;
    }
    let bound = dualAt(problem, beta, u);
    if (bound > this.bound && this.doubts(bound)) {
      u = problem.settled?.u.slice() ?? new Float64Array(u.length);
      problem.products.add(u, beta);
      bound = dualAt(problem, beta, u);
    }
    if (this.offerBound(bound)) (this.beta ??= new Float64Array(beta.length)).set(beta);
    return bound;
  }

  /** Gives the best w its best free intercept. A loss with corners can have a range of them, where solvers stop anywhere. */
  settleIntercept(): void {
    const { problem, w } = this;
    const z = problem.products.score(w, new Float64Array(problem.x.rows));
    const offset = bestOffset(problem, z);
    for (let i = 0; i < z.length; i++) z[i] += offset;
    const objective = primalAt(problem, w, z);
    if (!(objective <= this.objective * (1 + ROUNDINGS * Number.EPSILON))) return;
    w[w.length - 1] += offset;
    this.objective = objective;
  }

  solution(stop: StopReason): Solution {
    return { w: this.w, objective: this.objective, bound: this.bound, steps: this.steps, stop };
  }
}
