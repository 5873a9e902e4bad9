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

/** `count` evenly spaced places below `total`, or all if there are no more. `shift` moves each by that share of a step. */
export function evenlySpaced(total: number, count: number, shift = 0): Int32Array {
  const taken = Math.min(total, count);
  return range(taken).map((k) => Math.floor(((k + shift) * total) / taken));
}

/** to += factor · from. */
export function addScaled(to: Float64Array, from: Float64Array, factor: number): void {
  for (let k = 0; k < to.length; k++) to[k] += factor * from[k];
}
