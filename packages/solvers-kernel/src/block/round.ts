/** The bookkeeping around one round: what the strategist is offered before it, and what is learned after. */
import type { Optimality } from '../dual/optimality.js';
import { selectionsFor } from './choose-block.js';
import { activeSetCost, takeActiveSetStep } from './newton/active-set.js';
import { notePace } from './newton/pace.js';
import { newtonCost } from './newton/step.js';
import { deadEnd, type State } from './state.js';

export function beginRound(state: State, active: Int32Array, now: Optimality) {
  const { strategist, objective, work } = state;
  const strategy = strategist.choose({
    selections: selectionsFor(state, active.length, now.free),
    costs: {
      newton: newtonCost(state, active.length, now),
      'active-set': state.zigzagged ? activeSetCost(now.free) : Infinity,
    },
  });
  state.zigzagged = false;

  async function end(): Promise<void> {
    strategist.learn(objective - state.objective, state.work - work);
    if (strategy === 'newton' || strategy === 'active-set') return;
    notePace(state.pace, now.gap, state.work - work, state.zigzagged);
    // If neither SMO nor the active-set method can move a block that has the worst violators, nothing can.
    if (state.lastMoved === 0 && (await takeActiveSetStep(state, active)) === 0) state.halt = deadEnd(state);
  }
  return { strategy, end };
}
