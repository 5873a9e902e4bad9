/**
 * Truncated Newton steps on the primal, with a line search that is nearly exact. The gradient is g = w − Σ βᵢxᵢ, where
 * the rows' pulls β are a dual point, so every step also gives a lower bound.
 *
 * For a loss with corners this is the method of multipliers. Whenever the problem with rounded corners is nearly
 * solved, the rounding is centred on β and narrowed. The limit is the optimum of the problem as it was given.
 */
import type { StopReason } from '@svmlab/core';
import { addScaled, dotProduct, sum } from '@svmlab/core/internal';
import type { Bracket } from '../bracket.js';
import { dualAt, primalAt, type Problem } from '../problem.js';
import { direction } from './direction.js';
import { Pulls } from './pulls.js';

const MOST_STEPS = 2000;
/** In passes over all rows. */
const MOST_PASSES = 20_000;
/** So many steps in a row that move neither bound mean that rounding errors have the last word. */
const MOST_IDLE_STEPS = 30;
const MOST_LINE_TRIALS = 60;
/** The share of their first size at which the residual of the direction, and the slope along it, count as gone. */
const ACCURACY = 0.1;

/** Widths of the rounding, in units of the margin or of the typical error. Below the least, it magnifies noise. */
const WIDTH_FROM_GUESS = 0.1;
const LEAST_WIDTH = 1e-7;
const NARROWING = 0.3;

export interface Course {
  /** Default: the bracket's best w. */
  readonly guess?: Float64Array;
  /** Stop with `budget` at this gap, even if the tolerance is finer. */
  readonly enough?: number;
  readonly mostSteps?: number;
}

/** The step along s, up to `longest`, at which the slope is gone: Newton's method in t, kept inside an interval. */
function lineSearch(
  pulls: Pulls,
  w: Float64Array,
  s: Float64Array,
  firstSlope: number,
  longest: number,
): number {
  const [ws, ss] = [dotProduct(w, s), dotProduct(s, s)];
  let [low, high, t] = [0, longest, 1];
  for (let trial = 1; trial < MOST_LINE_TRIALS; trial++) {
    const loss = pulls.tryStep(t);
    const slope = ws + t * ss + loss.slope;
    if (slope < 0) low = t;
    else high = t;
    if (!(Math.abs(slope) > -ACCURACY * firstSlope) || low > 0.9 * longest) break;
    t -= slope / (ss + loss.curvature);
    if (!(t > low && t < high)) t = low + (high - low) / (low > 0 ? 2 : 8);
  }
  return t;
}

/** Steps until the bracket closes. */
export function solveByNewton(problem: Problem, bracket: Bracket, course: Course = {}): StopReason {
  const { guess = bracket.w, enough = 0, mostSteps = MOST_STEPS } = course;
  const { x, cost, loss } = problem;
  const w = guess.slice();
  const g = new Float64Array(w.length);
  const cornered = !loss.squared && !loss.logistic;
  const unit = !cornered ? 0 : loss.regression ? bracket.objective / sum(cost) : 1;
  const longest = cornered ? 1 : 4;
  const pulls = new Pulls(problem, w, dotProduct(w, w) > 0 ? WIDTH_FROM_GUESS * unit : unit);

  for (let step = 0, passes = 0, idle = 0; ; step++) {
    let primal = primalAt(problem, w, pulls.z);
    if (step > 0 && bracket.doubts(primal)) primal = primalAt(problem, w, pulls.rescore(w));
    const dual = dualAt(problem, pulls.beta, pulls.u);
    const before = bracket.objective - bracket.bound;
    bracket.offerPrimal(w, primal);
    bracket.offerDual(dual, pulls.beta);
    if (bracket.objective - bracket.bound < before) idle = 0;
    const stop = bracket.poll();
    if (stop) return stop;
    if (bracket.gap <= enough) return 'budget';
    if (step >= mostSteps || passes >= MOST_PASSES || idle >= MOST_IDLE_STEPS) return 'stalled';

    g.set(w);
    addScaled(g, pulls.u, -1);
    // The gap is ½‖g‖² plus what the rounding of the corners leaves. Once the latter is most of it, round less.
    if (cornered && dotProduct(g, g) / 2 <= 0.2 * (primal - dual)) {
      pulls.recentre(Math.max(pulls.width * NARROWING, LEAST_WIDTH * unit));
      idle++;
      continue;
    }
    const { s, visits } = direction(problem, pulls, g, ACCURACY, bracket.job);
    const slope = dotProduct(g, s);
    if (!(slope < 0)) return bracket.poll() ?? 'stalled';
    pulls.aim(s, longest);
    const t = lineSearch(pulls, w, s, slope, longest);
    addScaled(w, s, t);
    pulls.takeStep(t);
    if (-t * slope < 1e-13 * primal) idle++;
    passes += 1 + visits / x.rows;
    bracket.steps++;
  }
}
