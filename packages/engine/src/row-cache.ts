/**
 * Whole rows of the kernel matrix in float32, for when a value costs far more to compute than to read. A solver moves the
 * same few variables again and again, so the first to come keep their places, and nothing is evicted.
 */
import { addScaled, gather, range, where } from '@svmlab/core/numerics';
import type { RowShape } from './packing.js';
import { roundUp, TILE } from './routines.js';
import type { Sweeper } from './sweeper.js';

/** In multiply-adds: the least that computing a value must cost for a cache to pay. */
const LEAST_COST = 128;
/** Fewer rows are solved in a block or two. */
const LEAST_ROWS = 2500;
const MOST_SLOTS = 4096;
const MOST_BYTES = 768 * 2 ** 20;

const strideOf = (rows: number) => roundUp(rows, TILE);

/** How many rows of the kernel matrix are worth room. */
export function cacheSlots(rows: number, cost: number): { slots: number; values: number } {
  const worthwhile = cost >= LEAST_COST && rows >= LEAST_ROWS;
  const slots = worthwhile ? Math.min(rows, MOST_SLOTS, Math.floor(MOST_BYTES / (4 * strideOf(rows)))) : 0;
  return { slots, values: slots * strideOf(rows) };
}

export function createRowCache({ rows }: RowShape, sweeper: Sweeper, address: number, slots: number) {
  const stride = strideOf(rows);
  const all = range(rows);
  const slotOf = new Int32Array(rows).fill(-1);
  let used = 0;
  const afresh = (targets: Int32Array, sources: Int32Array, coefficients: Float64Array) =>
    sweeper.product(targets, sources, coefficients, { precision: 'float32', neglect: 0 });
  return (targets: Int32Array, sources: Int32Array, coefficients: Float64Array): Float64Array => {
    const first = used;
    // A row is stored once most of it has to be computed anyway.
    const room = targets.length > 0.4 * rows ? slots : used;
    const newcomers = where(
      sources,
      (source) => slotOf[source] < 0 && used < room && (slotOf[source] = used++) >= 0,
    );
    sweeper.store(all, newcomers, { address: address + 4 * first * stride, stride });

    const places = range(sources.length);
    const [held, others] = [true, false].map((wanted) =>
      where(places, (k) => slotOf[sources[k]] >= 0 === wanted),
    );
    const result = afresh(targets, gather(sources, others), gather(coefficients, others));
    const heldSlots = gather(slotOf, gather(sources, held));
    addScaled(
      result,
      sweeper.sumStored(targets, heldSlots, gather(coefficients, held), { address, stride }),
      1,
    );
    return result;
  };
}
