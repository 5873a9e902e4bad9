/** One round of the block solver: the strategist picks a way to move some of the active variables, and learns from it. */
import type { Optimality } from '../dual/optimality.js';
import { chooseBlock, selectionsFor } from './choose-block.js';
import { activeSetCost, takeActiveSetStep } from './newton/active-set.js';
import { notePace } from './newton/pace.js';
import { newtonCost, takeNewtonStep } from './newton/step.js';
import { solveBlock } from './solve-block.js';
import { deadEnd, type State } from './state.js';
import { update } from './update.js';

async function takeSmoRound(
  state: State,
  active: Int32Array,
  now: Optimality,
  target: number,
  block: Int32Array,
): Promise<void> {
  const { work } = state;
  const solved = await solveBlock(state, block, active, now, target);
  state.lastMoved = await update(state, active, solved);
  notePace(state.pace, now.gap, state.work - work);
  state.zigzagged = solved.zigzagged ? solved.variables : undefined;
  if (state.lastMoved === 0 && (await takeActiveSetStep(state, active, solved.variables)) === 0)
    state.halt = deadEnd(state);
}

export async function takeRound(
  state: State,
  active: Int32Array,
  now: Optimality,
  target: number,
): Promise<void> {
  const { strategist, objective, work, zigzagged } = state;
  const strategy = strategist.choose({
    selections: selectionsFor(state, active.length, now.free),
    costs: {
      newton: newtonCost(state, active.length, now),
      'active-set': zigzagged ? activeSetCost(now.free) : Infinity,
    },
  });
  state.zigzagged = undefined;
  if (strategy === 'newton') await takeNewtonStep(state, active, now, target);
  else if (strategy === 'active-set') await takeActiveSetStep(state, active, zigzagged!);
  else await takeSmoRound(state, active, now, target, await chooseBlock(state, active, now, strategy));
  strategist.learn(objective - state.objective, state.work - work);
}
