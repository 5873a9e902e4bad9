import { outOfTime } from '@svmlab/core';
import { giveWay } from '@svmlab/engine';
import { floorOf, roundingError } from './rounding.js';
import { deadEnd, type State } from './state.js';

/** Far more steps than a sound problem needs; and fewer, where rounding has put the tolerance out of reach. */
function stepLimit(state: State): number {
  const size = state.beta.length;
  const short = 1e6 + 100 * size;
  return state.steps > short && floorOf(state) > state.problem.tolerance ? short : 2e7 + 1000 * size;
}

/** Less work is not worth a look at its rounding. */
const LEAST_CHECKED_WORK = 5e8;

/** Now and then, whether rounding error has come to hide the gap. Float32 is given up sooner, unless verifying can mend it. */
async function roundingBars(state: State, active: Int32Array, gap: number): Promise<boolean> {
  const { nextCheck, work } = state;
  const narrow = state.accuracy.precision === 'float32';
  const overdue = work > nextCheck.work;
  if (!overdue && !(narrow && gap < nextCheck.gap && work > LEAST_CHECKED_WORK)) return false;
  state.nextCheck = { work: overdue ? 4 * work : nextCheck.work, gap: gap / 3 };
  const noise = await roundingError(state, active);
  return (overdue && !(noise < gap)) || (narrow && noise > gap / 2 && noise > 4 * state.finalTolerance);
}

async function reasonToHalt(state: State, active: Int32Array, gap: number): Promise<State['halt']> {
  await giveWay(state.job);
  if (Number.isNaN(gap)) return deadEnd(state);
  const spent = outOfTime(state.job) || state.work > (state.problem.mostWork ?? Infinity);
  if (spent && state.steps > 0) return 'time-limit';
  if (state.steps > stepLimit(state)) return 'stalled';
  return (await roundingBars(state, active, gap)) ? deadEnd(state) : undefined;
}

/** Whether to leave the active variables: they are `done`, or the whole solve halts. If not, it reports their gap. */
export async function mustStop(
  state: State,
  active: Int32Array,
  gap: number,
  done: boolean,
): Promise<boolean> {
  // A point that misses its sums is no answer, however small its gap.
  if (!state.pending) {
    if (done) return true;
    state.halt ??= await reasonToHalt(state, active, gap);
  }
  if (!state.halt) state.report(gap);
  return !!state.halt;
}
