/**
 * The active-set method on the last block's free variables, for when SMO zigzags: a huge C, or a kernel of low rank. It is slow,
 * but no matrix is too ill-conditioned for it.
 *
 * With H the kernel among them, a step d solves Hd + g = multiplier, with Σd = 0 in each group. It goes as far as the first
 * bound, drops that variable, and is solved again. A tiny ridge makes H definite: along a flat direction the step is
 * then huge, and runs into a bound as it should.
 */
import { addScaled, Cholesky, dotProduct, gather } from '@svmlab/core/numerics';
import { freeAmong, groupOf } from '../../dual/problem.js';
import type { State } from '../state.js';
import { update, type Move } from '../update.js';

const MOST_VARIABLES = 400;
const RIDGE = 1e-13;

/** Takes each group's mean off its values. */
function centre(values: Float64Array, groups: Float64Array[]): void {
  for (const members of groups)
    addScaled(values, members, -dotProduct(members, values) / dotProduct(members, members));
}

/** −H⁻¹(g − multipliers), with the multipliers that keep each group's sum. `groups` has a 0/1 vector for each. */
function direction(factor: Cholesky, g: Float64Array, groups: Float64Array[]): Float64Array {
  const d = factor.solve(g).map((value) => -value);
  const solved: Float64Array[] = [];
  groups.forEach((members, c) => {
    const u = factor.solve(members);
    const without = (target: Float64Array, along: Float64Array, of: Float64Array) => {
      addScaled(target, along, -dotProduct(of, target) / dotProduct(of, along));
    };
    if (c > 0) without(u, solved[0], groups[0]);
    solved.push(u);
    without(d, u, members);
  });
  // H⁻¹ magnifies rounding, so make the sums exact.
  centre(d, groups);
  return d;
}

async function newtonMove(
  { problem, beta, gradient, gram }: State,
  block: Int32Array,
): Promise<Move | undefined> {
  const variables = freeAmong(problem, beta, block).slice(0, MOST_VARIABLES);
  const size = variables.length;
  if (size <= problem.sums.length) return undefined;
  const places = gather(gram.places, variables);
  const H = await gram.workspace.block(places, places, 'float64');
  let shift = Number.MIN_VALUE;
  for (let i = 0; i < size; i++) shift = Math.max(shift, RIDGE * H[i * size + i]);
  const factor = new Cholesky(H.slice(), size, { pivot: (pivot) => pivot + shift });
  if (!factor.factor()) return undefined;

  const [next, g, lower, upper] = [beta, gradient, problem.lower, problem.upper].map((values) =>
    gather(values, variables),
  );
  const free = Array.from(variables.keys());
  while (free.length > 0) {
    const groups = problem.sums
      .map((_, c) => Float64Array.from(free, (k) => +(groupOf(problem, variables[k]) === c)))
      .filter((members) => members.includes(1));
    const slopes = gather(g, free);
    centre(slopes, groups);
    const d = direction(factor, slopes, groups);
    const Hd = new Float64Array(free.length);
    for (let a = 0; a < free.length; a++) {
      let sum = 0;
      for (let b = 0, row = free[a] * size; b < free.length; b++) sum += H[row + free[b]] * d[b];
      Hd[a] = sum;
    }
    const slope = dotProduct(slopes, d);
    const curvature = dotProduct(d, Hd);
    if (!(slope < 0)) break;
    let length = curvature > 0 ? -slope / curvature : Infinity;
    let stopped = -1;
    free.forEach((k, f) => {
      const room = ((d[f] > 0 ? upper[k] : lower[k]) - next[k]) / d[f];
      if (d[f] !== 0 && room < length) {
        length = room;
        stopped = f;
      }
    });
    free.forEach((k, f) => {
      const bound = d[f] > 0 ? upper[k] : lower[k];
      next[k] = f === stopped ? bound : Math.min(upper[k], Math.max(lower[k], next[k] + length * d[f]));
      g[k] += length * Hd[f];
    });
    if (stopped < 0) break;
    free.splice(stopped, 1);
    factor.remove(stopped);
  }
  return { variables, beta: next };
}

export const activeSetCost = (free: number): number => 30 * Math.min(free, MOST_VARIABLES) ** 3;

/** Gives how many variables it moved. */
export async function takeActiveSetStep(state: State, active: Int32Array): Promise<number> {
  const move = await newtonMove(state, state.lastBlock);
  state.work += activeSetCost(move?.variables.length ?? 0);
  return move ? update(state, active, move) : 0;
}
