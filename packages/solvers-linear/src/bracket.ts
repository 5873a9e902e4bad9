import { allocate, outOfTime, type Job, type StopReason } from '@svmlab/core';
import { relativeGap, totalLoss, type Problem, type Solution } from './problem.js';

const PROGRESS_EVERY_MS = 100;

/** The best primal and dual points that a solve has met. The optimum lies between their values. */
export class Bracket {
  readonly w: Float64Array;
  objective: number;
  /** The dual point behind `bound`, for the solvers that have one for each row. */
  beta?: Float64Array;
  /** Whether a w better than 0 has been offered. */
  improved = false;
  bound = 0;
  steps = 0;
  private reportedAt = 0;

  /** It opens with w = 0 and β = 0, so a solve that is cut short or overflows still has a sound answer. */
  constructor(
    problem: Problem,
    readonly tolerance: number,
    readonly job: Job,
  ) {
    this.w = allocate(Float64Array, problem.x.columns + 1);
    this.objective = totalLoss(problem, new Float64Array(problem.x.rows));
  }

  offerPrimal(w: Float64Array, objective: number): void {
    if (!(objective < this.objective)) return;
    this.w.set(w);
    this.improved = true;
    this.objective = objective;
  }

  offerDual(bound: number, beta?: Float64Array): void {
    if (!(bound > this.bound && bound < Infinity)) return;
    if (beta) (this.beta ??= new Float64Array(beta.length)).set(beta);
    this.bound = bound;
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

  solution(stop: StopReason): Solution {
    return { w: this.w, objective: this.objective, bound: this.bound, steps: this.steps, stop };
  }
}
