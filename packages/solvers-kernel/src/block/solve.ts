/**
 * The block solver: decomposition (Joachims 1999) with blocks of hundreds of variables (Wen et al. 2018), each solved by
 * second-order SMO (Fan, Chen and Lin 2005). It begins at any point, so DC-SVM (Hsieh, Si and Dhillon 2014) can give it
 * a start. The problem, its gradient and its gap are those of dual/problem.ts.
 */
import { gather, range } from '@svmlab/core/numerics';
import { measure, type Optimality } from '../dual/optimality.js';
import { chooseBlock } from './choose-block.js';
import { takeActiveSetStep } from './newton/active-set.js';
import { takeNewtonStep } from './newton/step.js';
import { beginRound } from './round.js';
import { shrink } from './shrink.js';
import { solveBlock } from './solve-block.js';
import { restoreSums } from './start.js';
import type { State } from './state.js';
import { mustStop } from './stop.js';
import { catchUp, update } from './update.js';
import { createVerifier, type VerifiedSolution } from './verify.js';

/** Optimises, in float32 if that will do, until float64 agrees that the gap is within the tolerance. */
export async function solve(state: State): Promise<VerifiedSolution> {
  const all = range(state.beta.length);
  const verifier = createVerifier(state, all);
  for (;;) {
    const reached = await optimise(state, all, verifier.target());
    const solution = await verifier.verify(reached);
    if (solution) return solution;
  }
}

/** Narrows the gap among the `active` variables, while the others are held still and their gradient goes stale. */
async function optimise(
  state: State,
  active: Int32Array,
  target: number,
  workLimit = Infinity,
): Promise<Optimality> {
  for (let round = 0; ; round++) {
    const now = measure(state.problem, state.beta, state.gradient, active);
    const done = now.gap <= target || (round > 0 && state.work > workLimit);
    if (await mustStop(state, active, now.gap, done)) return now;

    const shrunk = shrink(state, active, now, round === 0);
    if (await restoreSums(state, active, shrunk?.near)) continue;

    if (shrunk) {
      // The variables near the margin are a smaller problem of the same kind. The far ones catch up in one product.
      const { near, far } = shrunk;
      const before = gather(state.beta, near);
      const nearLimit = Math.min(workLimit, state.work + shrunk.allowance);
      const reached = await optimise(state, near, Math.max(target, shrunk.target), nearLimit);
      if (state.halt === 'time-limit' || state.halt === 'rounding') return reached;
      await catchUp(state, far, near, before);
    } else await takeRound(state, active, now, target);
  }
}

/** Moves some of the active variables, in the way that has been gaining most for its work. */
async function takeRound(state: State, active: Int32Array, now: Optimality, target: number): Promise<void> {
  const { strategy, end } = beginRound(state, active, now);
  if (strategy === 'newton') await takeNewtonStep(state, active, now, target);
  else if (strategy === 'active-set') await takeActiveSetStep(state, active);
  else {
    const block = await chooseBlock(state, active, now, strategy);
    const solved = await solveBlock(state, block, active, now, target);
    state.lastMoved = await update(state, active, solved);
  }
  await end();
}
