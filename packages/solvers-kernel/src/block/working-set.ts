/** Which variables the next block holds. */
import { gather } from '@svmlab/core';
import { groupOf, type Box } from '../dual.js';

const TIE_BREAK = 2 ** -72;

export interface Point {
  readonly box: Box;
  readonly beta: Float64Array;
  readonly gradient: Float64Array;
}

/** Moves the `count` largest of the first `length` keys, with their ids, to the front (Hoare's selection). */
function moveLargestFirst(keys: Float64Array, ids: Int32Array, length: number, count: number): void {
  for (let low = 0, high = length - 1; low < high;) {
    const pivot = keys[(low + high) >>> 1];
    let i = low;
    let j = high;
    while (i <= j) {
      while (keys[i] > pivot) i++;
      while (keys[j] < pivot) j--;
      if (i > j) break;
      const key = keys[i];
      const id = ids[i];
      keys[i] = keys[j];
      ids[i++] = ids[j];
      keys[j] = key;
      ids[j--] = id;
    }
    if (count <= j) high = j;
    else if (count >= i) low = i;
    else return;
  }
}

export interface Chooser {
  /** Up to `size` of the ascending `active` variables, ascending: the worst violators, and part of the last block. */
  choose(active: Int32Array, size: number): Int32Array;
  /** The same, but mostly the variables with the highest `merits`. */
  chooseBy(active: Int32Array, merits: Float64Array, size: number): Int32Array;
}

export function createChooser({ box, beta, gradient }: Point, mostSize: number): Chooser {
  const { lower, upper } = box;
  const chosen = new Uint8Array(beta.length);
  const keys = new Float64Array(4 * mostSize);
  const ids = new Int32Array(4 * mostSize);
  const block = new Int32Array(mostSize);
  let filled = 0;
  let last: { block: Int32Array; beta: Float64Array } = {
    block: new Int32Array(0),
    beta: new Float64Array(0),
  };

  function take(from: Int32Array, count: number): void {
    for (let k = 0; k < count; k++) chosen[(block[filled++] = from[k])] = 1;
  }

  /**
   * Keeping free variables stops blocks from undoing each other's work. Those that moved furthest are kept, because they
   * make up the ill-conditioned directions. A free variable is always active.
   */
  function keepMovers(count: number): void {
    let length = 0;
    for (let k = 0; k < last.block.length; k++) {
      const v = last.block[k];
      if (beta[v] <= lower[v] || beta[v] >= upper[v]) continue;
      keys[length] = Math.abs(beta[v] - last.beta[k]);
      ids[length++] = v;
    }
    moveLargestFirst(keys, ids, length, count);
    take(ids, Math.min(length, count));
  }

  /** The variables that most want to rise (`sign` −1) or to fall (+1). Only the best so far are held. */
  function takeViolators(active: Int32Array, group: number, sign: number, count: number): void {
    if (count === 0) return;
    const bound = sign < 0 ? upper : lower;
    let length = 0;
    let least = -Infinity;
    for (let k = 0; k < active.length; k++) {
      const v = active[k];
      // Neighbours in the list are neighbours in space: a hash breaks ties so that a block is spread out.
      const key = sign * gradient[v] * (1 + TIE_BREAK * Math.imul(v, 0x9e3779b1));
      if (key < least || beta[v] === bound[v] || chosen[v] === 1 || groupOf(box, v) !== group) continue;
      keys[length] = key;
      ids[length++] = v;
      if (length < 4 * count) continue;
      moveLargestFirst(keys, ids, length, count);
      length = count;
      least = keys[0];
      for (let j = 1; j < count; j++) if (keys[j] < least) least = keys[j];
    }
    moveLargestFirst(keys, ids, length, count);
    take(ids, Math.min(length, count));
  }

  /** Fills the block from both sides of each group, so that it holds the worst pair. */
  function finish(active: Int32Array, size: number): Int32Array {
    const sides = 2 * Math.max(1, box.sums.length);
    for (let side = 0; side < sides; side++)
      takeViolators(active, side >> 1, side % 2 ? 1 : -1, Math.floor((size - filled) / (sides - side)));
    const result = block.slice(0, filled).sort();
    for (; filled > 0; filled--) chosen[result[filled - 1]] = 0;
    last = { block: result, beta: gather(beta, result) };
    return result;
  }

  return {
    choose(active, size) {
      if (active.length <= size) return active;
      keepMovers(Math.floor(size * Number(process.env.KEEP ?? 0.5)));
      return finish(active, size);
    },
    chooseBy(active, merits, size) {
      const [best, count] = [active.slice(), size - Number(process.env.REST ?? 32)];
      moveLargestFirst(merits, best, best.length, count);
      take(best, count);
      return finish(active, size);
    },
  };
}
