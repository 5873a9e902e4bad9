/** How large the next block is, and how its variables are chosen. */
import { decays } from '@svmlab/core/kernel-traits';
import { gather } from '@svmlab/core/numerics';
import { MOST_BLOCK_ROWS } from '@svmlab/engine/workspaces';
import type { Optimality } from '../dual/optimality.js';
import { groupOf } from '../dual/problem.js';
import type { State } from './state.js';
import type { Selection } from './strategy.js';

const LEAST_SIZE = 256;
/** A larger block falls out of the processor's caches, and each SMO step slows. */
const MOST_SIZE = 1024;
/** In multiply-adds. The engines compute rows this cheap on demand. */
const NARROW_COST = 76;

/**
 * Most small problems on narrow rows are solved by one block of everything, in which few kernel rows are ever needed.
 * That saves all the choosing and shrinking, so it is tried first, for a limited number of steps.
 */
export const triesWhole = ({ steps, beta, gram }: State): boolean =>
  steps === 0 && beta.length <= MOST_BLOCK_ROWS && gram.workspace.cost <= NARROW_COST;

/**
 * Blocks grow with the free variables, which must be solved together, and with the active ones, whose update has a fixed
 * cost. A block that would hold half of them holds them all.
 */
export function blockSize(state: State, active: number, free: number): number {
  const size = Math.min(MOST_SIZE, Math.max(LEAST_SIZE, 64 * Math.ceil(Math.max(free, active / 8) / 64)));
  return active <= 2 * size || triesWhole(state) ? active : size;
}

/**
 * With a Gaussian kernel the ill-conditioned directions lie among close neighbours, and a block can only mend those that
 * it holds whole. So it is drawn from around the worst violator, by nearness times squared violation.
 */
async function chooseAround(
  state: State,
  active: Int32Array,
  { gap, multipliers, worst }: Optimality,
  size: number,
): Promise<Int32Array> {
  const { problem, beta, gradient } = state;
  const { places, workspace } = state.gram;
  const violation = (v: number) => {
    const above = (gradient[v] - multipliers[groupOf(problem, v)]) / gap;
    return Math.max(above * +(beta[v] > problem.lower[v]), -above * +(beta[v] < problem.upper[v]));
  };
  const centre = worst.reduce((a, b) => (violation(a) >= violation(b) ? a : b));
  const merits = await workspace.product(
    gather(places, active),
    Int32Array.of(places[centre]),
    Float64Array.of(1),
    { ...state.accuracy, neglect: 0 },
  );
  for (let k = 0; k < active.length; k++) {
    const v = active[k];
    // A free variable has some merit even where it is optimal.
    merits[k] *= (violation(v) + 0.02 * (+(beta[v] > problem.lower[v]) & +(beta[v] < problem.upper[v]))) ** 2;
  }
  state.work += 64 * active.length * workspace.cost;
  return state.chooser.chooseBy(active, worst, size, merits);
}

/** The ways of choosing that could differ here. Neighbours matter only if a block cannot hold all the free variables. */
export function selectionsFor(state: State, active: number, free: number): Selection[] {
  const size = blockSize(state, active, free);
  if (size === active) return ['worst'];
  return decays(state.problem.kernel) && free > size
    ? ['varied', 'worst', 'neighbours']
    : ['varied', 'worst'];
}

export async function chooseBlock(
  state: State,
  active: Int32Array,
  now: Optimality,
  selection: Selection,
): Promise<Int32Array> {
  const size = blockSize(state, active.length, now.free);
  if (selection === 'neighbours') return chooseAround(state, active, now, size);
  // Among the worst, the noise only breaks ties.
  return state.chooser.choose(active, now.worst, size, (selection === 'varied' ? 2 : 1e-9) * now.gap);
}
