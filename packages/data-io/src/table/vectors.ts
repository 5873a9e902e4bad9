/** Spark's vectors, which hold a whole row of features in one cell. */
import type { SparseMatrix } from '@svmlab/core';
import { limits, showValue } from '@svmlab/core/checks';
import { createSpool } from '../spool.js';

interface Vector {
  /** 0 is sparse, and 1 is dense. */
  readonly type: number;
  readonly size?: number | null;
  readonly indices?: ArrayLike<number> | null;
  readonly values: ArrayLike<number>;
}

const KEYS = ['type', 'size', 'indices', 'values'];

const fieldsOf = (value: unknown) => (value instanceof Map ? Object.fromEntries(value) : value) as Vector;

const isList = (value: unknown) => Array.isArray(value) || ArrayBuffer.isView(value);

export function isVector(value: unknown): boolean {
  if (isList(value) || typeof value !== 'object' || value === null) return false;
  if (!(value instanceof Map ? value.has('values') : Object.hasOwn(value, 'values'))) return false;
  const vector = fieldsOf(value);
  return (
    [0, 1].includes(Number(vector.type ?? NaN)) &&
    isList(vector.values) &&
    Object.keys(vector).every((key) => KEYS.includes(key))
  );
}

/** A fault is reported only if the column is used. */
export function collectVectors(name: string, refuse: (row: number, problem: string) => Error) {
  const values = createSpool<Float64Array>(Float64Array);
  const indices = createSpool<Int32Array>(Int32Array);
  const offsets = [0];
  let columns: number | undefined;
  let fault: Error | undefined;
  const absent = () =>
    refuse(offsets.length - 1, `it has no vector in ${showValue(name)}. Leave the row out.`);

  function add(row: number, given: unknown): void {
    if (row !== offsets.length - 1) fault ??= absent();
    if (fault) return;
    const vector = fieldsOf(given);
    const dense = Number(vector.type) === 1;
    const numbers = Float64Array.from(vector.values, (value) => Number(value ?? NaN));
    const places = dense ? Array.from(numbers.keys()) : Array.from(vector.indices ?? [], Number);
    const size = dense ? numbers.length : Number(vector.size ?? NaN);
    columns ??= size;
    const rising = places.every((j, k) => Number.isInteger(j) && j > (places[k - 1] ?? -1) && j < size);
    const problem =
      !rising ||
      places.length !== numbers.length ||
      !Number.isInteger(size) ||
      size < 1 ||
      size > limits.columns
        ? 'does not have a size, and one rising index below it for each value'
        : size !== columns
          ? `has the size ${size}, and the first row's has ${columns}`
          : !numbers.every(Number.isFinite) && 'has a value that is not a finite number';
    if (problem)
      fault = refuse(row, `the vector in ${showValue(name)} ${problem}. Fix it, or leave the row out.`);
    if (fault) return;
    values.append(numbers, 0.5);
    indices.append(Int32Array.from(places), 0.5);
    offsets.push(offsets[row] + numbers.length);
  }

  function finish(rows: number): SparseMatrix {
    if (fault || offsets.length <= rows) throw fault ?? absent();
    return {
      kind: 'sparse',
      rows,
      columns: columns!,
      values: values.finish(),
      indices: indices.finish(),
      offsets: Int32Array.from(offsets),
    };
  }
  return { add, finish };
}
