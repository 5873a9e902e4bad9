import { limits } from '@svmlab/core/checks';
import { allocate } from '@svmlab/core/numerics';

interface ArrayType<T> {
  new (buffer: ArrayBufferLike): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** A system may refuse to promise more than it has, so no guess runs further ahead than this. */
const MOST_AHEAD = 2 ** 27;

/** Collects numbers whose count is known only roughly. */
interface Spool<T> {
  /** `share` is an estimate of how much of the whole will then be in, from 0 to 1. */
  append(values: T, share: number): void;
  finish(): T;
}

/**
 * Pages that are never written take no memory, so a generous guess costs nothing and saves the copy
 * that would hold the data twice.
 */
export function createSpool<T extends Float64Array | Float32Array | Int32Array | Uint8Array>(
  type: ArrayType<T>,
): Spool<T> {
  let array = allocate(type, 0);
  let length = 0;
  return {
    append(values, share) {
      const needed = length + values.length;
      if (needed > array.length) {
        const guess = Math.max(2 * length, Math.min((1.5 * needed) / share, needed + MOST_AHEAD));
        const held = array.subarray(0, length);
        array = allocate(type, Math.max(needed, Math.min(Math.ceil(guess), limits.values)));
        array.set(held);
      }
      array.set(values, length);
      length = needed;
    },
    finish: () => array.subarray(0, length) as T,
  };
}
