/**
 * Whole rows of the kernel matrix in float32, for when a value costs far more to compute than to read.
 *
 * While there is room, a row is stored as soon as a fair part of it is wanted: a variable that moves will probably stay
 * a support vector, whose whole row is needed in the end. After that a row must have cost as much in parts as it would
 * whole, and it replaces only a row that has lain idle since before its own last use. So a solver that goes round more
 * rows than fit keeps some of them, where replacing the oldest would keep none.
 */
import { addScaled, gather, range, where } from '@svmlab/core/numerics';
import type { RowShape } from './packed-rows.js';
import { LINE, roundUp, TILE } from './routines.js';
import { READ_COST, type Sweeper } from './sweeper.js';

/** In multiply-adds: the least that computing a value must cost for a cache to pay. */
const LEAST_COST = 128;
/** Fewer rows are solved in a block or two. */
const LEAST_ROWS = 2500;
/** There are slots for this many rows, or for a third of them all, within `MOST_BYTES`. */
const USUAL_SLOTS = 4096;
const MOST_BYTES = 768 * 2 ** 20;
const FAIR_PART = 0.15;

const strideOf = (rows: number) => roundUp(rows, TILE);

/** How many rows of the kernel matrix are worth room. */
export function cacheSlots(rows: number, cost: number): { slots: number; values: number } {
  const worthwhile = cost >= LEAST_COST && rows >= LEAST_ROWS;
  const wanted = Math.min(rows, Math.max(USUAL_SLOTS, rows / 3), MOST_BYTES / (4 * strideOf(rows)));
  const slots = worthwhile ? Math.floor(wanted) : 0;
  return { slots, values: slots * strideOf(rows) };
}

/** Gives the float32 product that uses the cache, and the work that it has taken so far. */
export function createRowCache({ rows, cost }: RowShape, sweeper: Sweeper, address: number, slots: number) {
  const stored = { address, stride: strideOf(rows) };
  const all = range(rows);
  const slotOf = new Int32Array(rows).fill(-1);
  const owners = new Int32Array(slots);
  /** For each row, the last request that used it, and how many of its values have been computed and not kept. */
  const lastUse = new Int32Array(rows);
  const spent = new Float64Array(rows);
  let filled = 0;
  let request = 0;
  let work = 0;

  /** Gives slots to the sources that deserve them, and says which those are. */
  function admit(sources: Int32Array, targets: number): Int32Array {
    request++;
    for (const source of sources) if (slotOf[source] >= 0) lastUse[source] = request;
    let idlest: Int32Array | undefined;
    let evicted = 0;
    return where(sources, (source) => {
      if (slotOf[source] >= 0) return false;
      const before = lastUse[source];
      lastUse[source] = request;
      spent[source] += targets;
      if (spent[source] < (filled < slots ? FAIR_PART : 1) * rows) return false;
      if (filled < slots) slotOf[source] = filled++;
      else {
        idlest ??= owners.slice().sort((a, b) => lastUse[a] - lastUse[b] || a - b);
        const victim = idlest[evicted];
        if (!(lastUse[victim] < before)) return false;
        evicted++;
        slotOf[source] = slotOf[victim];
        slotOf[victim] = -1;
      }
      owners[slotOf[source]] = source;
      spent[source] = 0;
      return true;
    });
  }

  function product(targets: Int32Array, sources: Int32Array, coefficients: Float64Array): Float64Array {
    const newcomers = admit(sources, targets.length);
    sweeper.store(all, newcomers, gather(slotOf, newcomers), stored);
    const places = range(sources.length);
    const held = where(places, (k) => slotOf[sources[k]] >= 0);
    const others = where(places, (k) => slotOf[sources[k]] < 0);
    const exact = { precision: 'float32', neglect: 0 } as const;
    const result = sweeper.product(targets, gather(sources, others), gather(coefficients, others), exact);
    const heldSlots = gather(slotOf, gather(sources, held));
    addScaled(result, sweeper.sumStored(targets, heldSlots, gather(coefficients, held), stored), 1);
    work += (newcomers.length * rows + others.length * targets.length) * cost;
    // Memory is read a line at a time, and scattered targets touch most lines.
    work += held.length * Math.min(rows, LINE * targets.length) * READ_COST;
    return result;
  }
  return { product, work: () => work };
}
