/** How much of the gap could be rounding error. */
import { evenlySpaced, gather, scatter } from '@svmlab/core/numerics';
import { roundingFloor } from '../dual/optimality.js';
import type { State } from './state.js';
import { refresh } from './update.js';

export const floorOf = ({ problem, beta, gram }: State): number =>
  roundingFloor(problem, gram.workspace.roundoff, beta);

const SAMPLE_SIZE = 64;

/** How far rounding may have moved the gap among these variables, going by a sample of them computed afresh. */
export async function roundingError(state: State, variables: Int32Array): Promise<number> {
  const sample = gather(variables, evenlySpaced(variables.length, SAMPLE_SIZE, 0.5));
  // The sample goes back to what it was, or the next check would find it better than the rest.
  const stale = gather(state.gradient, sample);
  const worst = await refresh(state, sample);
  scatter(state.gradient, sample, stale);
  // A gap has two ends, and the worst of all is worse than the worst of a sample.
  return worst * (sample.length === variables.length ? 2 : 4) + floorOf(state);
}
