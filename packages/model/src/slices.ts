import { isTable, toMatrix, type Features, type MatrixInput, type Scores } from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { allocate, range, selectFeatures, sum } from '@svmlab/core/numerics';
import { outputCount } from './head.js';
import type { Kinds, Tagged } from './kind.js';
import { decides, type ModelData } from './parts.js';
import { encodeRows } from './steps/encoding.js';

const SCORES_AT_ONCE = 2 ** 23;

/** A model's data, and rows for it. */
export interface Part {
  readonly data: Tagged;
  readonly x: Features;
}

/** The same work with its pipeline's encoding done. Whether rows are valid, and which is at fault, depends on them all. */
function encoded(part: Part, kinds: Kinds): Part {
  const data = part.data as ModelData;
  if (decides(data)) {
    const inner = encoded({ data: data.model, x: part.x }, kinds);
    return { data: { ...data, model: inner.data } as ModelData, x: inner.x };
  }
  if (data.kind !== 'pipeline') return part;
  const x = encodeRows(data, part.x, kinds.plugins);
  const { kind, model, targetScaling, trend, targetTail } = data;
  return { data: { kind, features: x.columns, model, targetScaling, trend, targetTail } as ModelData, x };
}

/** The same work, and a way to take some of its rows. */
export function selectable(all: Part, kinds: Kinds): Part & { select(rows: Int32Array): Features } {
  const { data, x: given } = encoded(all, kinds);
  const x = isTable(given) || areRowObjects(given) ? given : toMatrix(given as MatrixInput);
  return {
    data,
    x,
    select: (rows) => (areRowObjects(x) ? Array.from(rows, (i) => x[i]) : selectFeatures(x, rows)),
  };
}

/** The rows a part at a time, because with many classes each has thousands of scores on the way to its label. */
export function* slices(all: Part, kinds: Kinds): Generator<Part> {
  const rows = (Array.isArray(all.x) ? all.x.length : (all.x as { rows?: number } | undefined)?.rows) ?? 0;
  const size = Math.ceil(SCORES_AT_ONCE / outputCount(kinds.head(all.data)));
  if (!(rows > size)) return yield all;
  const { data, select } = selectable(all, kinds);
  const places = range(rows);
  for (let from = 0; from < rows; from += size) yield { data, x: select(places.subarray(from, from + size)) };
}

export const joined = <Each>(parts: Each[][]) => (parts.length === 1 ? parts[0] : parts.flat());

/** The rows of one part after another's. */
export function stacked(parts: readonly Scores[]): Scores {
  const [{ columns }] = parts;
  const rows = sum(parts.map((part) => part.rows));
  const values = allocate(Float64Array, rows * columns);
  parts.reduce((at, part) => (values.set(part.values, at), at + part.values.length), 0);
  return { rows, columns, values };
}
