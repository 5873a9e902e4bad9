/**
 * Newton's method wholly inside the engine, on some of the rows:
 *
 *   minimise ½‖w‖² + factor × Σ costᵢ loss(yᵢ, xᵢ·w)
 *
 * The loss is squared, or else logistic. It stops by the size of the gradient, and proves no bound.
 */
import type { Fields } from './arguments.js';
import type { Desk, HeldShape } from './linear-desk.js';

interface NewtonPlan {
  /** The y that stands for +1, with all others −1. NaN in regression. */
  readonly positive: number;
  readonly factor: number;
  /** In place of `factor`, for the rows of that y. */
  readonly positiveFactor: number;
  /** The ‖gradient‖ at which to stop. */
  readonly tolerance: number;
}

/** Improves w in place. Gives the ‖gradient‖ that it ended with, and how many steps it took. */
export type Minimiser = (w: Float64Array, plan: NewtonPlan) => { gradient: number; steps: number };

export const newtonRoom = ({ rows, side }: HeldShape) => ({ newtonWork: 5 * side + 6 * rows });

/** The rows' records must be in place, and `posed` holds their fields. */
export function openNewton(
  desk: Desk<keyof ReturnType<typeof newtonRoom>>,
  posed: Fields<'linear'>,
  rows: Int32Array,
): Minimiser {
  const { addresses, view } = desk;
  view(Int32Array, 'active').set(rows);
  const own = view(Float64Array, 'w');
  const fields = { ...posed, count: rows.length, w: addresses.w, numbers: addresses.newtonWork };
  return (w, plan) => {
    own.set(w);
    const read = desk.call('newton', 0, fields, plan);
    w.set(own);
    return { gradient: Math.sqrt(read('gap')), steps: read('visits') };
  };
}
