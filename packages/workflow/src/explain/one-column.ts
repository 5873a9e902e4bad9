/** One column of a table or a matrix: finding it, reading it, replacing it, and writing its values for people. */
import {
  SvmlabError,
  type AnyModel,
  type Column,
  type Matrix,
  type SparseMatrix,
  type Table,
} from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { allocate, range, selectFeatures } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { pipelineOf } from '@svmlab/model';
import { dateText, DAY_MS, unitOf } from '@svmlab/model/spelling';
import { showList } from '../data.js';

/** A column's place in x. Unless the model or x has names, they are the places from 0. */
export function placeOf(model: AnyModel, x: Matrix | Table, name: string): number {
  const columns = x.kind === 'table' ? x.columns : pipelineOf(model)?.columns;
  const place =
    columns?.findIndex((column) => column.name === name) ?? (/^\d+$/.test(name) ? Number(name) : -1);
  if (place >= 0 && (x.kind === 'table' || place < x.columns)) return place;
  const known = columns
    ? showList(columns.map((column) => column.name))
    : `numbered from 0 to ${(x as Matrix).columns - 1}`;
  throw new SvmlabError('invalid-option', `There is no column ${showValue(name)}. The columns are ${known}.`);
}

/** The names to report, with their places in x. By default, all the columns that the model uses. */
export function chooseColumns(
  model: AnyModel,
  x: Matrix | Table,
  wanted: readonly (string | number)[] | undefined,
  { most, verb }: { most: number; verb: string },
): [string, number][] {
  const trained = pipelineOf(model)?.columns?.map(({ name }) => name);
  const count = wanted?.length ?? trained?.length ?? (x.kind === 'table' ? x.columns.length : x.columns);
  if (count > most)
    throw new SvmlabError(
      'too-large',
      `There are ${count} columns to ${verb}; the limit is ${most}. List some in ${named('columns')}.`,
    );
  const all = wanted ?? trained ?? (x.kind === 'table' ? x.columns.map(({ name }) => name) : range(count));
  return Array.from(all as ArrayLike<unknown>, String).map((name) => [name, placeOf(model, x, name)]);
}

export function columnAt(x: Matrix | Table, j: number): Column {
  if (x.kind === 'table') return x.columns[j];
  const values = new Float64Array(x.rows);
  for (let i = 0; i < x.rows; i++) {
    if (x.kind === 'dense') values[i] = x.values[i * x.columns + j];
    else
      for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++) if (x.indices[k] === j) values[i] = x.values[k];
  }
  return { type: 'numeric', name: String(j), values };
}

function withSparseColumn(x: SparseMatrix, j: number, column: Float64Array): SparseMatrix {
  const room = x.values.length + x.rows;
  const values = allocate(Float64Array, room);
  const indices = allocate(Int32Array, room);
  const offsets = allocate(Int32Array, x.rows + 1);
  let count = 0;
  const put = (index: number, value: number) => {
    indices[count] = index;
    values[count++] = value;
  };
  for (let i = 0; i < x.rows; i++) {
    let k = x.offsets[i];
    for (; k < x.offsets[i + 1] && x.indices[k] < j; k++) put(x.indices[k], x.values[k]);
    if (column[i] !== 0) put(j, column[i]);
    for (; k < x.offsets[i + 1]; k++) if (x.indices[k] > j) put(x.indices[k], x.values[k]);
    offsets[i + 1] = count;
  }
  return { ...x, values: values.subarray(0, count), indices: indices.subarray(0, count), offsets };
}

/** x with another column at place j. A matrix takes one of numbers. */
export function withColumn(x: Matrix | Table, j: number, column: Column): Matrix | Table {
  if (x.kind === 'table') return { ...x, columns: x.columns.with(j, column) };
  const cells = (column as Column & { type: 'numeric' }).values;
  if (x.kind === 'sparse') return withSparseColumn(x, j, cells);
  const values = allocate(Float64Array, x.values.length);
  values.set(x.values);
  cells.forEach((cell, i) => (values[i * x.columns + j] = cell));
  return { ...x, values };
}

/** The listed rows' cells of a column. */
export const partOf = (column: Column, rows: Int32Array): Column =>
  (selectFeatures({ kind: 'table', rows: rows.length, columns: [column] }, rows) as Table).columns[0];

/** A column's number as results give it: a date is ISO text. */
export const plainValue = ({ type }: Column, value: number): number | string =>
  type === 'date' ? (dateText(new Date(Math.round(value * DAY_MS))) ?? value) : value;

/** A column's number as its owner would write it: `12%`, `$1,200`, `40 mm`, `14:30` or `2024-03-31`. */
export function valueText(column: Column, value: number): string {
  if (column.type === 'date') return String(plainValue(column, value)).replace(/(:00)?\.000Z$/, 'Z');
  const { unit = '' } = column.reading ?? {};
  const sign = value < 0 ? '-' : '';
  const size = Math.abs(unit === '%' ? 100 * value : value);
  if (unit.includes(':')) {
    const sixtieths = Math.round(60 * size);
    return `${sign}${Math.floor(sixtieths / 60)}:${String(sixtieths % 60).padStart(2, '0')}`;
  }
  // Four digits have no comma, since they may be a year.
  const digits = size >= 1e4 && size < 1e15 ? whole(size) : String(Number(size.toPrecision(5)));
  if (unit === '%' || !unit) return sign + digits + unit;
  return unitOf(unit) ? sign + unit + digits : `${sign}${digits} ${unit}`;
}
