/**
 * Truncated Newton steps on the primal, with a line search that is nearly exact. The gradient is g = w − Σ βᵢxᵢ, where
 * the rows' pulls β are a dual point, so every step also gives a lower bound.
 *
 * For a loss with corners this is the method of multipliers. Whenever the problem with rounded corners is nearly
 * solved, the rounding is centred on β and narrowed. The limit is the optimum of the problem as it was given.
 *
 * A free intercept is one more weight, whose gradient is −Σ βᵢ.
 */
import type { StopReason } from '@svmlab/core';
import { addScaled, dotProduct, sum } from '@svmlab/core/numerics';
import type { Bracket } from '../bracket.js';
import { typicalNorm } from '../free-intercept.js';
import { dualAt, penalised, primalAt, type Problem } from '../problem.js';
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

/** The least damping of a free intercept, as a share of the rows' total cost. */
const LEAST_DAMPING = 1e-12;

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
  const ws = dotProduct(s, w);
  const ss = dotProduct(s, s);
  let low = 0;
  let high = longest;
  let t = 1;
  for (let trial = 1; ; trial++) {
    const loss = pulls.tryStep(t);
    const slope = ws + t * ss + loss.slope;
    if (slope < 0) low = t;
    else high = t;
    if (!(Math.abs(slope) > -ACCURACY * firstSlope) || low > 0.9 * longest || trial === MOST_LINE_TRIALS)
      return t;
    t -= slope / (ss + loss.curvature);
    if (!(t > low && t < high)) t = low + (high - low) / (low > 0 ? 2 : 8);
  }
}

const PENALISED = { imbalance: 0, damping: 1, gap: 0 };

/** Σβ, the damping that keeps a free intercept's step within `reach`, and about what Σβ adds to the gap. */
function freeInterceptAt(
  { u, h }: Pulls,
  { norm, totalCost, reach }: Record<'norm' | 'totalCost' | 'reach', number>,
) {
  const imbalance = u[u.length - 1];
  const curvature = sum(h);
  const damping = Math.max(Math.abs(imbalance) / reach - curvature, (LEAST_DAMPING * totalCost) / reach);
  return { imbalance, damping, gap: (imbalance ** 2 * (norm + 1 / (curvature + damping))) / 2 };
}

/** Steps until the bracket closes. */
export function solveByNewton(problem: Problem, bracket: Bracket, course: Course = {}): StopReason {
  const { guess = bracket.w, enough = 0, mostSteps = MOST_STEPS } = course;
  const { x, cost, loss, free } = problem;
  const w = guess.slice();
  const g = new Float64Array(w.length);
  const cornered = !loss.squared && !loss.logistic;
  const totalCost = sum(cost);
  const meanLoss = bracket.objective / totalCost;
  const unit = !loss.regression ? 1 : loss.squared ? Math.sqrt(meanLoss) : meanLoss;
  const longest = cornered ? 1 : 4;
  const scales = { norm: free ? typicalNorm(problem) : 0, totalCost, reach: longest * unit };
  const width = dotProduct(penalised(problem, w), w) > 0 ? WIDTH_FROM_GUESS * unit : unit;
  const pulls = new Pulls(problem, w, cornered ? width : 0);

  for (let step = 0, passes = 0, idle = 0; ; step++) {
    let primal = primalAt(problem, w, pulls.z);
    if (step > 0 && bracket.doubts(primal)) primal = primalAt(problem, w, pulls.rescore(w));
    const before = bracket.objective - bracket.bound;
    bracket.offerPrimal(w, primal);
    const bound = bracket.offerDual(pulls.beta, pulls.u);
    if (bracket.objective - bracket.bound < before) idle = 0;
    const stop = bracket.poll();
    if (stop) return stop;
    if (bracket.gap <= enough) return 'budget';
    if (step >= mostSteps || passes >= MOST_PASSES || idle >= MOST_IDLE_STEPS) return 'stalled';

    g.fill(0).set(penalised(problem, w));
    addScaled(g, pulls.u, -1);
    const intercept = free ? freeInterceptAt(pulls, scales) : PENALISED;
    // The gap is ½‖g‖² plus what the rounding of the corners leaves. Once the latter is most of it, round less.
    if (cornered) {
      const dual = free ? dualAt(problem, pulls.beta, pulls.u) - w[x.columns] * intercept.imbalance : bound;
      const gap = primal - dual;
      if (dotProduct(penalised(problem, g), g) / 2 + intercept.gap <= 0.2 * gap) {
        pulls.recentre(Math.max(pulls.width * NARROWING, LEAST_WIDTH * unit));
        idle++;
        continue;
      }
    }
    const { damping } = intercept;
    const { s, visits } = direction(problem, pulls, g, { accuracy: ACCURACY, damping }, bracket.job);
    const slope = dotProduct(g, s);
    if (!(slope < 0)) return bracket.poll() ?? 'stalled';
    pulls.aim(s, longest);
    const t = lineSearch(pulls, w, penalised(problem, s), slope, longest);
    addScaled(w, s, t);
    pulls.takeStep(t);
    if (-t * slope < 1e-13 * primal) idle++;
    passes += 1 + visits / x.rows;
    bracket.steps++;
  }
}
