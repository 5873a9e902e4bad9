import { gather, sum } from '@svmlab/core/internal';
import type { State } from './state.js';

const PASSES = 3;

/**
 * A change of the free variables that raises all their gradients by about 1, and so changes Σβ while hardly disturbing
 * the optimum. It is a rough, positive solution of Kw = 1, by w ← w / Kw; the kernel must be positive.
 */
export async function findLift(
  state: State,
  free: Int32Array,
  earlier?: Float64Array,
): Promise<Float64Array> {
  const lift = new Float64Array(state.beta.length);
  const typical = earlier ? sum(gather(earlier, free)) / free.length : 0;
  for (const v of free) lift[v] = earlier?.[v] || typical || 1;
  for (let pass = 0; pass < (typical > 0 ? 1 : PASSES); pass++) {
    const raised = new Float64Array(lift.length);
    state.work += await state.gram.add(raised, free, free, gather(lift, free), {
      precision: 'float32',
      neglect: 1e-3,
    });
    for (const v of free) lift[v] /= Math.max(raised[v], lift[v]);
  }
  return lift;
}
