/** Which variables the next block holds. */
import { groupOf, type Box } from '../dual.js';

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
}

export function createChooser({ box, beta, gradient }: Point, mostSize: number): Chooser {
  const { lower, upper } = box;
  /** The block in which each variable was last chosen, and the one in which it last came in afresh. */
  const chosenIn = new Int32Array(beta.length);
  const enteredIn = new Int32Array(beta.length);
  const keys = new Float64Array(4 * mostSize);
  const ids = new Int32Array(4 * mostSize);
  const block = new Int32Array(mostSize);
  let [round, filled] = [1, 0];

  function take(length: number, count: number, fresh: boolean): void {
    moveLargestFirst(keys, ids, length, count);
    for (let k = 0; k < Math.min(length, count); k++) {
      block[filled++] = ids[k];
      chosenIn[ids[k]] = round;
      if (fresh) enteredIn[ids[k]] = round;
    }
  }

  /** Keeping free variables stops blocks from undoing each other's work. The longest kept make way first. */
  function keepFree(active: Int32Array, count: number): void {
    let length = 0;
    for (let k = 0; k < active.length; k++) {
      const v = active[k];
      if (chosenIn[v] !== round - 1 || beta[v] <= lower[v] || beta[v] >= upper[v]) continue;
      keys[length] = enteredIn[v];
      ids[length++] = v;
    }
    take(length, count, false);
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
      const key = sign * gradient[v] * (1 + 2 ** -72 * Math.imul(v, 0x9e3779b1));
      if (key < least || beta[v] === bound[v] || chosenIn[v] === round || groupOf(box, v) !== group) continue;
      keys[length] = key;
      ids[length++] = v;
      if (length < 4 * count) continue;
      moveLargestFirst(keys, ids, length, count);
      length = count;
      least = keys[0];
      for (let j = 1; j < count; j++) if (keys[j] < least) least = keys[j];
    }
    take(length, count, true);
  }

  return {
    choose(active, size) {
      if (active.length <= size) return active;
      [round, filled] = [round + 1, 0];
      keepFree(active, Math.floor(size * Number(process.env.KEEP ?? 0.5)));
      const sides = 2 * Math.max(1, box.sums.length);
      for (let side = 0; side < sides; side++) {
        takeViolators(active, side >> 1, side % 2 ? 1 : -1, Math.floor((size - filled) / (sides - side)));
      }
      return block.slice(0, filled).sort();
    },
  };
}

/** Splits variables into those that are free, violating or within `margin` of violating, and the rest. */
export function splitByMargin(
  { box, beta, gradient }: Point,
  variables: Int32Array,
  levels: number[],
  margin: number,
): [Int32Array, Int32Array] {
  const { lower, upper } = box;
  const [near, far] = [new Int32Array(variables.length), new Int32Array(variables.length)];
  let count = 0;
  for (let k = 0; k < variables.length; k++) {
    const v = variables[k];
    const above = gradient[v] - levels[groupOf(box, v)];
    if ((beta[v] === lower[v] && above > margin) || (beta[v] === upper[v] && -above > margin))
      far[k - count] = v;
    else near[count++] = v;
  }
  return [near.subarray(0, count), far.subarray(0, variables.length - count)];
}
