/** The block solver on one workspace: from a start to an optimum that has been checked against rounding. */
import { outOfTime, type Job, type StopReason } from '@svmlab/core';
import { gather, range, sum, where } from '@svmlab/core/internal';
import { MOST_BLOCK_ROWS, type Precision } from '@svmlab/engine/internal';
import { freeAmong, measure, objectiveOf, overflow, type DualProblem, type DualSolution } from '../dual.js';
import { feasibleStart } from '../feasible.js';
import { progressReporter } from '../pacer.js';
import { openGram } from './gram.js';
import { solveLevel } from './levels.js';
import { findLift } from './lift.js';
import { slackOf } from './shrinking.js';
import { audit, catchUp, floorOf, refresh, type State } from './state.js';
import { createChooser } from './working-set.js';

/** A solution with its gradient, from which a solve of a nearby problem can go on. */
export interface Descent extends DualSolution {
  readonly gradient: Float64Array;
  readonly precision: Precision;
  /** The mean gradient of the free variables, even where the level is fixed at 0. */
  readonly meanLevel: number;
  /** How far rounding may have moved the gap. */
  readonly noise: number;
  readonly lift?: Float64Array;
}

export interface DescentOptions {
  /** The gradient at the problem's start, which is then within the bounds. */
  readonly gradient?: Float64Array;
  readonly precision?: Precision;
  /** The tolerance that the gradient must be good for in the end, if a tighter solve is to follow. */
  readonly finalTolerance?: number;
  /** Asks for a lift at the solution. Otherwise the one given comes back. */
  readonly wantsLift?: boolean;
  /** A lift at the start, along which a wrong sum is mended. */
  readonly lift?: Float64Array;
}

const FLOAT32_EPSILON = 2 ** -24;
/** Each refresh is followed by smaller moves than the last, and so by less rounding. If three do not do, none will. */
const MOST_REFRESHES = 3;

async function goOnInFloat64(state: State, all: Int32Array): Promise<void> {
  const { box, beta, gradient } = state;
  state.halt = undefined;
  state.accuracy = { precision: 'float64', neglect: state.accuracy.neglect / 100 };
  // The sums drift too, if β has come down from values far larger than these.
  beta.set(feasibleStart(beta.every(Number.isFinite) ? { ...box, start: beta } : box));
  await refresh(state, all);
  state.objective = objectiveOf(box, beta, gradient);
}

/**
 * Solves until the gap, with the rounding error that an audit finds, is within the tolerance. Slight error is mended by
 * computing afresh the rows that it could matter for: the support vectors, and the rows that it could make violators.
 *
 * With `confirms`, the gap that counts is that of a whole gradient computed afresh, and not of the running sums.
 */
async function solveChecked(state: State, all: Int32Array, tolerance: number, confirms: boolean) {
  const { beta } = state;
  const mended = new Uint8Array(beta.length);
  /** The most that a gradient that has not been mended can be out. */
  let doubt = 0;
  let target = 0.8 * tolerance;
  for (let refreshes = 0; ;) {
    let reached = await solveLevel(state, all, target);
    // Rows that have been mended are fresh already, and in float64.
    if (confirms && !state.halt && doubt === 0 && state.accuracy.precision === 'float32') {
      await refresh(state, all, 'float32');
      reached = measure(state.box, beta, state.gradient, all);
    }
    const end = (stop: StopReason, noise = Infinity) => ({ ...reached, stop, noise });
    if (state.halt && state.halt !== 'rounding') return end(state.halt);
    const within = (margin: number) =>
      where(all, (v) => beta[v] !== 0 || slackOf(state, reached.levels, v) <= margin + tolerance);
    const exposed = within(doubt);
    const unmended = doubt > 0 ? where(exposed, (v) => !mended[v]) : [];
    const noise = state.halt ? Infinity : unmended.length > 0 ? doubt : await audit(state, exposed);
    if (reached.gap + noise <= tolerance) return end('converged', noise);
    if (noise < tolerance / 2 && unmended.length === 0) target = 0.95 * Math.min(target, tolerance - noise);
    else if (refreshes++ > MOST_REFRESHES + 1) return end('stalled');
    else if (noise < 4 * tolerance && refreshes < MOST_REFRESHES) {
      doubt = Math.max(doubt, noise);
      const rows = where(within(10 * doubt), (v) => unmended.length === 0 || !mended[v]);
      await refresh(state, rows);
      for (const v of rows) mended[v] = 1;
    } else {
      await goOnInFloat64(state, all);
      doubt = 0;
    }
  }
}

/** Solves a problem whose variables are in `engineOrder`. */
export async function descend(
  problem: DualProblem,
  job: Job,
  options: DescentOptions = {},
): Promise<Descent> {
  const { tolerance, linear, lower, upper } = problem;
  const { finalTolerance = tolerance } = options;
  const gram = await openGram(problem, job);
  try {
    const feasible = feasibleStart(problem, options.lift);
    if (!(gram.workspace.roundoff < 1e150)) throw overflow();
    const beta = options.gradient ? problem.start!.slice() : feasible;
    const gradient = (options.gradient ?? linear).slice();
    const all = range(beta.length);
    let widest = 0;
    for (let v = 0; v < beta.length; v++) widest = Math.max(widest, upper[v] - lower[v]);
    // If one rounding can be as large as the tolerance, float32 would only have to be done again.
    const precision =
      options.precision ??
      (widest * gram.workspace.roundoff * FLOAT32_EPSILON < finalTolerance / 4 ? 'float32' : 'float64');
    const point = { box: problem, beta, gradient };
    const state: State = {
      ...point,
      gram,
      job,
      chooser: createChooser(point, Math.min(beta.length, MOST_BLOCK_ROWS)),
      report: progressReporter(job, tolerance, () => state.objective),
      accuracy: { precision, neglect: finalTolerance * 1e-3 },
      objective: 0,
      steps: 0,
      lastMoved: 0,
      work: 0,
      nextAudit: 1e9,
    };
    if (options.gradient) {
      const variables = where(all, (v) => feasible[v] !== beta[v]);
      state.pending = variables.length > 0 ? { variables, next: gather(feasible, variables) } : undefined;
    } else await catchUp(state, all, all, new Float64Array(beta.length));
    state.objective = objectiveOf(problem, beta, gradient);

    // A gradient that a device has kept is confirmed there, unless a tighter solve is to follow.
    const confirms = !!gram.workspace.advance && tolerance <= finalTolerance;
    const { levels, gap, stop, noise } = await solveChecked(state, all, tolerance, confirms);
    // After a time limit, the variables that were set aside have not caught up.
    const objective = stop === 'time-limit' ? state.objective : objectiveOf(problem, beta, gradient);
    const free = freeAmong(problem, beta, all);
    const meanLevel = sum(gather(gradient, free)) / free.length;
    const lift =
      options.wantsLift && stop === 'converged' && !outOfTime(job)
        ? await findLift(state, free, options.lift)
        : options.lift;
    return {
      beta,
      gradient,
      meanLevel,
      lift,
      noise,
      levels,
      gap: stop === 'stalled' ? Math.max(gap, floorOf(state)) : gap,
      objective,
      stop,
      steps: state.steps,
      precision: state.accuracy.precision,
    };
  } finally {
    gram.workspace.dispose();
  }
}
