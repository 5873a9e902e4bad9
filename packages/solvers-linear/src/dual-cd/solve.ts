/**
 * Dual coordinate descent in rounds. A round sweeps a shrinking set of rows. Then one pass over all rows measures the
 * duality gap, and picks the next round's set: the violators, and the rows that nearly are.
 */
import { createRandom, type Random, type StopReason } from '@svmlab/core';
import type { LinearDescent } from '@svmlab/engine/workspaces';
import type { Bracket } from '../bracket.js';
import { solveByNewton } from '../newton/solve.js';
import { dualAt, primalAt, type Loss, type Problem, type WholeProblem } from '../problem.js';
import { Spring } from './spring.js';
import { warmUp } from './warm-up.js';

/** In units of the typical violation: the slack at which a row leaves the set, and the violation not worth a step. */
const DROP = 0.5;
const SKIP = 0.2;

/** A sweep only estimates the gap. Each time that promises too much, the next round aims this much lower. */
const CAUTION = 0.7;

/** Lest a round polish a set that lacks rows it needs, it ends at this fall in the gap, or after so many passes' worth. */
const MOST_GAIN = 1e-3;
const ROUND_PASSES = 6;

/**
 * Sweeps converge at a rate set by C‖x‖², which unscaled columns or a large C make hopeless. After this many passes'
 * worth of visits, about what Newton's method needs from nothing, it takes over.
 */
const PATIENCE_PASSES = 100;

/** Steps go this far past the minimum along their coordinate. Any factor under 2 descends. */
export const OVERSHOOT = 1.2;

/** Writes a feasible β to start from, and lists the `count` rows that have less than `slack` there. */
export type Opening = (descent: LinearDescent) => Record<'count' | 'slack' | 'intercept' | 'visits', number>;

/** The slope of the dual as βᵢ moves the better way: above 0 is a violation, and below 0 is slack at a bound. */
function violationOf(loss: Loss, y: number, cost: number, beta: number, z: number): number {
  if (beta === 0) return loss.regression ? Math.abs(y - z) - loss.epsilon : 1 - y * z;
  const outward = (beta > 0 ? y - z : z - y) - loss.epsilon;
  if (loss.squared) return Math.abs(outward - Math.abs(beta) / (2 * cost));
  return Math.abs(beta) === cost ? -outward : Math.abs(outward);
}

/** Lists and counts the rows that violate at the scores z, or have less slack than `slack`. */
function listCandidates(
  { y, cost, loss }: Problem,
  z: Float64Array,
  { beta, rows }: { beta: Float64Array; rows: Int32Array },
  slack: number,
): number {
  let count = 0;
  for (let i = 0; i < z.length; i++)
    if (violationOf(loss, y[i], cost[i], beta[i], z[i]) >= -slack) rows[count++] = i;
  return count;
}

function typicalViolation({ y, cost, loss }: Problem, z: Float64Array, beta: Float64Array): number {
  let squares = 0;
  let violators = 0;
  for (let i = 0; i < z.length; i++) {
    const violation = violationOf(loss, y[i], cost[i], beta[i], z[i]);
    if (!(violation > 0)) continue;
    squares += violation * violation;
    violators++;
  }
  return Math.sqrt(squares / Math.max(1, violators));
}

/** Sweeps from the bracket's best β until the bracket closes or time is up. Gives nothing if its patience ends first. */
function descend(
  problem: WholeProblem,
  bracket: Bracket,
  random: Random,
  opening?: Opening,
): StopReason | undefined {
  const { x, products } = problem;
  const spring = problem.free ? new Spring(problem) : undefined;
  const descent = products.descent(spring?.dual ?? problem, OVERSHOOT);
  const { w, beta } = descent;
  const z = new Float64Array(x.rows);
  let typical = Infinity;
  const opened = opening?.(descent);
  if (opened) {
    products.add(w, beta);
    if (spring) w[x.columns] = opened.intercept;
    spring?.measure(beta);
    typical = opened.slack / DROP;
    bracket.steps += opened.visits;
  } else if (bracket.beta) {
    beta.set(bracket.beta);
    products.add(w, beta);
    if (spring) w[x.columns] = bracket.w[x.columns];
    typical = typicalViolation(problem, products.score(bracket.w, z), beta);
  }

  for (let visits = 0, aim = bracket.tolerance; visits < PATIENCE_PASSES * x.rows; visits += x.rows) {
    let count = opened && visits === 0 ? opened.count : listCandidates(problem, z, descent, DROP * typical);
    const roundEnd = visits + ROUND_PASSES * x.rows;
    const goal = Math.max(aim, MOST_GAIN * bracket.gap);
    let scale = bracket.objective;
    for (let first = true; count > 0 && visits < roundEnd && !bracket.poll(); first = false) {
      const seed = random.below(2 ** 32);
      const skipBelow = first ? 0 : SKIP * typical;
      // Rows that are nearly alike undo each other's steps long after the rest have settled, so long steps earn more visits.
      const plan = { count, seed, dropAbove: DROP * typical, skipBelow, revisitAbove: typical };
      const { gap, ...left } = spring ? spring.sweep(descent, plan) : descent.sweep(plan);
      visits += left.visits;
      bracket.steps += left.visits;
      count = left.count;
      typical = left.violation;
      if (gap > goal * scale) continue;
      // Until the first check the bracket's objective can be far above the optimum. The dual gives a truer scale.
      scale = Math.min(scale, dualAt(problem, beta, w) - (spring?.excess(descent) ?? 0) + gap);
      if (gap > goal * scale) continue;
      if (goal === aim) aim *= CAUTION;
      break;
    }
    const primal = primalAt(problem, w, products.score(w, z));
    bracket.offerPrimal(w, primal);
    bracket.offerDual(beta, w);
    spring?.settle(descent, z, primal, bracket);
    const stop = bracket.poll();
    if (stop) return stop;
    typical = Math.max(typical, typicalViolation(problem, z, beta));
  }
  return undefined;
}

/** Closes the bracket. If it holds a w other than 0 already, that is the starting guess. */
export function solveByDualCd(problem: WholeProblem, bracket: Bracket, opening?: Opening): StopReason {
  const random = createRandom(bracket.job.seed);
  warmUp(problem, bracket, random);
  return bracket.poll() ?? descend(problem, bracket, random, opening) ?? solveByNewton(problem, bracket);
}
