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

/** The reverse of `gather`: into[at[k]] = values[k]. */
export function scatter(into: Float64Array, at: Int32Array, values: Float64Array): void {
  for (let k = 0; k < at.length; k++) into[at[k]] = values[k];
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

export function sumOfMagnitudes(values: Float32Array | Float64Array): number {
  let total = 0;
  for (let k = 0; k < values.length; k++) total += Math.abs(values[k]);
  return total;
}

export function largestMagnitude(values: Float32Array | Float64Array): number {
  let most = 0;
  for (let k = 0; k < values.length; k++) most = Math.max(most, Math.abs(values[k]));
  return most;
}

/** The c with the highest `values[at + c] + offsets[c]`, and of equals the first. */
export function highest(values: Float64Array, at: number, offsets: Float64Array): number {
  let best = 0;
  for (let c = 0, most = -Infinity; c < offsets.length; c++) {
    if (!(values[at + c] + offsets[c] > most)) continue;
    most = values[at + c] + offsets[c];
    best = c;
  }
  return best;
}

export function concatenate<T extends Float64Array | Int32Array>(
  type: new (length: number) => T,
  parts: readonly ArrayLike<number>[],
): T {
  const all = new type(sum(parts.map(({ length }) => length)));
  for (let p = 0, at = 0; p < parts.length; at += parts[p++].length) all.set(parts[p], at);
  return all;
}

/** Whatever is in any of the lists, once, ascending. */
export function union(lists: readonly ArrayLike<number>[]): Int32Array {
  const all = concatenate(Int32Array, lists).sort();
  return where(all, (item, k) => k === 0 || item !== all[k - 1]);
}

/** Two ascending lists as one, in one pass. */
export function merged(a: ArrayLike<number>, b: ArrayLike<number>): Int32Array {
  const all = new Int32Array(a.length + b.length);
  for (let k = 0, i = 0, j = 0; k < all.length; k++)
    all[k] = j === b.length || (i < a.length && a[i] < b[j]) ? a[i++] : b[j++];
  return all;
}

/** Copies of a list's runs of `size` items. The last may be shorter. */
export function slices<T>(list: { length: number; slice(from: number, to: number): T }, size: number): T[] {
  return Array.from(range(Math.ceil(list.length / size)), (s) => list.slice(s * size, (s + 1) * size));
}

/** The items of each key that has any, by ascending key. A key is a whole number, 0 or more. */
export function groupBy(list: Int32Array, keyOf: (item: number) => number): Int32Array[] {
  const groups: number[][] = [];
  for (let k = 0; k < list.length; k++) (groups[keyOf(list[k])] ??= []).push(list[k]);
  return groups.flatMap((group) => [Int32Array.from(group)]);
}
