/**
 * Newton's method on all the free variables at once, and on those that are about to be. It ends the long tail that SMO
 * has where they are ill-conditioned: a large C, a small γ, or a regression.
 */
import { outOfTime } from '@svmlab/core';
import { decays } from '@svmlab/core/kernel-traits';
import { gather, largestMagnitude, range, slices, sum, where } from '@svmlab/core/numerics';
import { feasibleStart } from '../../dual/feasible.js';
import type { Optimality } from '../../dual/optimality.js';
import { groupOf, restrict } from '../../dual/problem.js';
import { slackOf } from '../shrink.js';
import type { State } from '../state.js';
import { tryMove, type Move } from '../update.js';
import { boundedStep } from './bounded-step.js';
import { Face, wholeStrips } from './face.js';
import { workLeft } from './pace.js';
import { adapt, chooseRidge, dropFace } from './ridge.js';

/** A face of this size takes up to 750 MiB in float64, and half of that in float32. */
const MOST_VARIABLES = 10_240;
/** Until the gap has fallen by this factor, too many variables are still on their way from one bound to the other. */
const SETTLING = 40;
/** It is tried all the same once SMO has zigzagged for the work of so many first steps. */
const OVERDUE = 6;
/** A tail by Newton's method takes about as much work as so many first steps. */
const TAIL_STEPS = 2;
/** And this much more, for the factor's memory and for compiling code that is seldom run. */
const SET_UP_COST = 5e8;
/** The time limit is looked at after so many variables have been factored. */
const BATCH = 1024;

const firstStepCost = ({ gram }: State, size: number) =>
  0.3 * size ** 3 + (360 + 1.25 * gram.workspace.cost) * size ** 2 + 2e7;
/** The most variables to take in from their bounds at once. */
const mostEntering = (free: number) => Math.ceil(free / 4 + 32);

/** The work that a step would take, or Infinity where it is out of place. */
export function newtonCost(state: State, active: number, { free, gap }: Optimality): number {
  const size = Math.min(active, free + mostEntering(free));
  // With many more active variables than it takes in, shrinking comes first.
  if (size > MOST_VARIABLES || active > 2 * free + 512) return Infinity;
  const updating = size * active * state.gram.workspace.cost;
  if (state.newton.face) return 300 * size ** 2 + updating;
  const { pace } = state;
  const left = workLeft(pace, gap, state.finalTolerance);
  const overdue = pace.zigzagWork > OVERDUE * firstStepCost(state, size);
  const settled = overdue || SETTLING * gap < pace.widestGap;
  const pays = settled && left > TAIL_STEPS * firstStepCost(state, size) + SET_UP_COST;
  return pays ? firstStepCost(state, size) + updating : Infinity;
}

/** The variables that the face lacks. Those far from their bounds come first, as a late one costs the least to watch. */
function newcomers(state: State, active: Int32Array, now: Optimality, target: number): Int32Array {
  const { problem, beta } = state;
  const { face } = state.newton;
  const outside = face ? where(active, (v) => !face.includes[v]) : active;
  const keys = new Float64Array(outside.length);
  let free = 0;
  let violators = 0;
  for (let k = 0; k < outside.length; k++) {
    const v = outside[k];
    const room = Math.min(beta[v] - problem.lower[v], problem.upper[v] - beta[v]);
    const slack = slackOf(state, now.multipliers, v);
    keys[k] = room > 0 ? -room : slack + now.gap;
    free += +(room > 0);
    violators += +(slack < -target / 4);
  }
  const count = wholeStrips(free + Math.min(face ? 2 * violators : Infinity, mostEntering(now.free)));
  const order = range(outside.length).sort((a, b) => keys[a] - keys[b]);
  return gather(outside, order.subarray(0, count));
}

/** About the largest kernel value. */
const scaleOf = ({ problem, gram }: State): number => (decays(problem.kernel) ? 1 : gram.workspace.roundoff);

function openFace(state: State, variables: Int32Array, gap: number): Promise<Face> {
  const { lower, upper } = state.problem;
  const size = variables.length;
  const width = (sum(gather(upper, variables)) - sum(gather(lower, variables))) / size;
  const { ridge, precision } = chooseRidge(state.newton, { size, gap, width, scale: scaleOf(state) });
  return Face.open(state, ridge, precision, Math.min(MOST_VARIABLES, wholeStrips(1.4 * size + 256)));
}

/** The step's terms in the face's slots, and the `slots` that are active. The others cannot move. */
function pose(state: State, face: Face, active: Int32Array, { multipliers }: Optimality) {
  const { problem, beta } = state;
  const size = face.variables.length;
  const isActive = new Uint8Array(beta.length);
  for (let k = 0; k < active.length; k++) isActive[active[k]] = 1;
  const slots = where(range(size), (k) => face.variables[k] >= 0 && isActive[face.variables[k]] === 1);
  const gradient = new Float64Array(size);
  const least = new Float64Array(size);
  const most = new Float64Array(size);
  for (const k of slots) {
    const v = face.variables[k];
    gradient[k] = state.gradient[v] - multipliers[groupOf(problem, v)];
    least[k] = problem.lower[v] - beta[v];
    most[k] = problem.upper[v] - beta[v];
  }
  return { slots, gradient, least, most };
}

/** The feasible point nearest a step that has met its constraints only roughly. */
function toMove({ problem, beta }: State, variables: Int32Array, step: Float64Array): Move {
  const part = restrict(problem, variables);
  const start = gather(beta, variables);
  const sums = problem.sums.map(() => 0);
  for (let k = 0; k < start.length; k++) {
    if (sums.length > 0) sums[groupOf(part, k)] += start[k];
    if (step[k] <= part.lower[k] - start[k]) start[k] = part.lower[k];
    else if (step[k] >= part.upper[k] - start[k]) start[k] = part.upper[k];
    else start[k] += step[k];
  }
  return { variables, beta: feasibleStart({ ...part, sums, start }) };
}

export async function takeNewtonStep(
  state: State,
  active: Int32Array,
  now: Optimality,
  target: number,
): Promise<void> {
  const { newton } = state;
  let added = newcomers(state, active, now, target);
  if (newton.face && added.length > newton.face.room) {
    dropFace(newton);
    added = newcomers(state, active, now, target);
  }
  const fresh = !newton.face;
  const face = (newton.face ??= await openFace(state, added, now.gap));
  const earlierWork = face.work;
  for (const batch of slices(added, BATCH)) {
    if (outOfTime(state.job)) return;
    await face.extend(batch);
  }
  const { slots, ...terms } = pose(state, face, active, now);
  const anew = firstStepCost(state, wholeStrips(now.free + 1));
  const tolerance = Math.max(target / 30, now.gap / 1000) / scaleOf(state);
  const step = await boundedStep(face, { ...terms, tolerance, mostWork: 4 * anew + 1e8 });
  state.work += face.work - earlierWork;

  const variables = slots.map((k) => face.variables[k]);
  const gained = step && (await tryMove(state, active, toMove(state, variables, gather(step, slots))));
  adapt(newton, {
    fresh,
    strain: gained ? face.constraintWork / anew : Infinity,
    heldBack: !!step && face.ridge * largestMagnitude(step) > Math.max(0.1 * now.gap, target / 4),
  });
}
