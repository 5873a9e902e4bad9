/**
 * Dual coordinate descent in rounds. A round sweeps a shrinking set of rows. Then one pass over all rows measures the
 * duality gap, and picks the next round's set: the violators, and the rows that nearly are.
 */
import { createRandom, type Random, type StopReason } from '@svmlab/core';
import type { Bracket } from '../bracket.js';
import { solveByNewton } from '../newton/solve.js';
import { dualAt, primalAt, type Problem } from '../problem.js';
import { push, scoreAll } from '../rows.js';
import { warmUp } from './warm-up.js';
import { violationOf, WorkingSet } from './working-set.js';

/** In units of the typical violation: the slack at which a row leaves the set, and the violation not worth a step. */
const DROP = 1;
const SKIP = 0.2;

/** A round aims this far inside the tolerance, as a sweep only estimates the gap. */
const AIM = 0.7;

/** Lest a round polish a set that lacks rows it needs, it ends at this fall in the gap, or after so many passes' worth. */
const MOST_GAIN = 1e-3;
const ROUND_PASSES = 6;

/**
 * Sweeps converge at a rate set by C‖x‖², which unscaled columns or a large C make hopeless. After this many passes'
 * worth of visits, about what Newton's method needs from nothing, it takes over.
 */
const PATIENCE_PASSES = 100;

/** The rows that violate at the scores z, or have less slack than `slack`. */
function candidates(
  { y, cost, loss }: Problem,
  z: Float64Array,
  beta: Float64Array,
  slack: number,
): Int32Array {
  const rows = new Int32Array(z.length);
  let count = 0;
  for (let i = 0; i < z.length; i++)
    if (violationOf(loss, y[i], cost[i], beta[i], z[i]) >= -slack) rows[count++] = i;
  return rows.subarray(0, count);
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
function descend(problem: Problem, bracket: Bracket, random: Random): StopReason | undefined {
  const { x, one } = problem;
  const w = new Float64Array(x.columns + 1);
  const beta = bracket.beta?.slice() ?? new Float64Array(x.rows);
  const z = new Float64Array(x.rows);
  let typical = Infinity;
  if (bracket.beta) {
    for (let i = 0; i < x.rows; i++) if (beta[i] !== 0) push(x, one, i, w, beta[i]);
    typical = typicalViolation(problem, scoreAll(x, one, bracket.w, z), beta);
  }

  for (let visits = 0; visits < PATIENCE_PASSES * x.rows; visits += x.rows) {
    const set = new WorkingSet(problem, beta, candidates(problem, z, beta, DROP * typical), random);
    const roundEnd = visits + ROUND_PASSES * x.rows;
    const goal = Math.max(AIM * bracket.tolerance, MOST_GAIN * bracket.gap);
    let scale = bracket.objective;
    for (let first = true; set.size > 0 && visits < roundEnd && !bracket.poll(); first = false) {
      visits += set.size;
      bracket.steps += set.size;
      const { gap, violation } = set.sweep(w, DROP * typical, first ? 0 : SKIP * typical);
      typical = violation;
      if (gap > goal * scale) continue;
      // Until the first check the bracket's objective can be far above the optimum. The dual gives a truer scale.
      set.writeBack();
      scale = Math.min(scale, dualAt(problem, beta, w) + gap);
      if (!(gap > goal * scale)) break;
    }
    set.writeBack();
    bracket.offerPrimal(w, primalAt(problem, w, scoreAll(x, one, w, z)));
    bracket.offerDual(dualAt(problem, beta, w), beta);
    const stop = bracket.poll();
    if (stop) return stop;
    typical = Math.max(typical, typicalViolation(problem, z, beta));
  }
  return undefined;
}

/** Closes the bracket. If it holds a w other than 0 already, that is the starting guess. */
export function solveByDualCd(problem: Problem, bracket: Bracket): StopReason {
  const random = createRandom(bracket.job.seed);
  warmUp(problem, bracket, random);
  return bracket.poll() ?? descend(problem, bracket, random) ?? solveByNewton(problem, bracket);
}
