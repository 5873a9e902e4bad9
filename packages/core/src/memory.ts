import { SvmlabError } from './errors.js';

/** The most that one data set may hold. Readers and solvers refuse more before they allocate. */
export const limits = { rows: 100_000_000, columns: 100_000_000, values: 2 ** 31 - 1 } as const;

export function checkSize(what: keyof typeof limits, count: number): void {
  if (count <= limits[what]) return;
  const [found, most] = [count, limits[what]].map((n) => n.toLocaleString('en'));
  const remedy = what === 'columns' ? 'Renumber or hash the features.' : 'Use fewer rows.';
  throw new SvmlabError('too-large', `The data has ${found} ${what}; the limit is ${most}. ${remedy}`);
}

interface ArrayType<T> {
  new (buffer: ArrayBufferLike): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** Smaller arrays are cheaper to copy to a thread than to keep alive in every thread that has seen them. */
const SHARE_FROM_BYTES = 1 << 16;

const worthSharing = (bytes: number) => bytes >= SHARE_FROM_BYTES && typeof SharedArrayBuffer === 'function';

/** A zeroed typed array that reaches other threads without a copy, if it is large enough for that to matter. */
export function allocate<T>(type: ArrayType<T>, length: number): T {
  const bytes = length * type.BYTES_PER_ELEMENT;
  return new type(worthSharing(bytes) ? new SharedArrayBuffer(bytes) : new ArrayBuffer(bytes));
}

/** The array itself if it already reaches other threads cheaply, or else a copy that does. */
export function shareArray<T extends Float32Array | Float64Array | Int32Array>(array: T): T {
  if (!worthSharing(array.buffer.byteLength) || array.buffer instanceof SharedArrayBuffer) return array;
  const copy = allocate(array.constructor as unknown as ArrayType<T>, array.length);
  copy.set(array);
  return copy;
}

/** 0, 1, …, length − 1. */
export function range(length: number): Int32Array {
  const result = new Int32Array(length);
  for (let i = 0; i < length; i++) result[i] = i;
  return result;
}

/** `list.filter(test)`, which for typed arrays is several times slower. */
export function where(list: Int32Array, test: (item: number, place: number) => boolean): Int32Array {
  const kept = new Int32Array(list.length);
  let count = 0;
  for (let k = 0; k < list.length; k++) if (test(list[k], k)) kept[count++] = list[k];
  return count < list.length / 2 ? kept.slice(0, count) : kept.subarray(0, count);
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let k = 0; k < values.length; k++) total += values[k];
  return total;
}

/** `values[at[0]]`, `values[at[1]]`, … in an array of the same type. */
export function gather<T extends Float64Array | Int32Array | Uint8Array>(
  values: T,
  at: ArrayLike<number>,
): T {
  const result = new (values.constructor as new (length: number) => T)(at.length);
  for (let k = 0; k < at.length; k++) result[k] = values[at[k]];
  return result;
}
