/** Finds a pipeline's columns in whatever a user predicts on: a table, row objects, or rows in column order. */
import {
  isTable,
  toDense,
  toMatrix,
  type Column,
  type Features,
  type MatrixInput,
  type Reading,
} from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { isMissing, unquoted } from './reading.js';
import { dateText, DAY_MS } from './spelling.js';

/** One column of the rows, whatever form they came in. */
export interface Cells {
  readonly rows: number;
  /** Present if the rows are a table, for encoders that have a quicker way through one. */
  readonly column?: Column;
  at(i: number): unknown;
}

interface Wanted {
  readonly name: string;
  readonly type: string;
  readonly reading?: Reading;
}

/** A cell with its text trimmed, or undefined if it is missing. */
export function present(given: unknown): unknown {
  const cell = typeof given === 'string' ? given.trim() : given;
  return cell === null || cell === '' || Number.isNaN(cell) ? undefined : cell;
}

/** A column's numbers or days, with NaN where a cell is missing. `parse` gives NaN for what is not `expected`. */
export function toValues(
  { name, type, reading }: Wanted,
  { rows, column, at }: Cells,
  parse: (cell: unknown) => number,
  expected: (cell: unknown) => string,
): Float64Array {
  const [trained, own] = [reading, column?.reading].map((each) => each && (each.unit ?? 'no unit'));
  if (
    trained &&
    own &&
    trained !== own &&
    (/[%:]/.test(trained + own) || (reading!.unit && column!.reading!.unit))
  )
    throw invalidData(
      `Column ${showValue(name)} has ${own}, and had ${trained} in training. Read it with { like: model }.`,
    );
  const ready = column?.type === type && 'values' in column && column.values;
  if (ready && !ready.includes(Infinity) && !ready.includes(-Infinity)) return ready;
  return new Float64Array(rows).map((_, i) => {
    const given = at(i);
    const cell = present(typeof given === 'string' ? unquoted(given.trim()) : given);
    if (cell === undefined) return NaN;
    const value = parse(cell);
    const isGood = Number.isFinite(value);
    if ((!isGood || reading?.missing) && isMissing(String(cell), reading ?? {}, true)) return NaN;
    if (isGood) return value;
    throw invalidData(
      `x[${i}], column ${showValue(name)}: ${showValue(cell)} is not ${expected(cell)}. Fix the cell, or leave it empty.`,
    );
  });
}

function fromColumn(column: Column, rows: number): Cells {
  const { length } = column.type === 'categorical' ? column.codes : column.values;
  if (length !== rows)
    throw invalidData(`Column ${showValue(column.name)} has ${length} cells but its table has ${rows} rows.`);
  function at(i: number): unknown {
    if (column.type === 'categorical') return column.levels[column.codes[i]];
    const value = column.values[i];
    if (column.type === 'numeric') return value;
    return dateText(new Date(Math.round(value * DAY_MS))) ?? value;
  }
  return { rows, column, at };
}

function requireColumns(columns: readonly Wanted[], has: (name: string) => boolean): void {
  const absent = columns.filter(({ name }) => !has(name)).map(({ name }) => showValue(name));
  if (absent.length === 0) return;
  const list = absent.slice(0, 8).join(', ') + (absent.length > 8 ? ` and ${absent.length - 8} more` : '');
  throw invalidData(
    `The rows have no column ${list}, which the model was trained on. Add it under that name; its cells may be empty.`,
  );
}

function requireWidth(columns: readonly Wanted[], place: string, width: number): void {
  if (width === columns.length) return;
  throw invalidData(
    `${place} has ${width} values but the model was trained on ${columns.length} columns. Give them all in order, or by name.`,
  );
}

function fromRows(columns: readonly Wanted[], rows: readonly unknown[]): Cells[] {
  const ordered = rows.map((row, i) => {
    if (typeof row !== 'object' || row === null)
      throw invalidData(
        `x[${i}] is ${showValue(row)}, not a row. Pass row objects, such as [{ ${showValue(columns[0].name)}: … }].`,
      );
    const isList = Array.isArray(row) || ArrayBuffer.isView(row);
    if (isList) requireWidth(columns, `x[${i}]`, (row as unknown[]).length);
    return isList;
  });
  /** A cell in a list, so that one which is there and undefined is told from none. `size.height` may be nested. */
  function find(row: unknown, name: string): unknown[] | undefined {
    if (typeof row !== 'object' || row === null) return undefined;
    const record = row as Record<string, unknown>;
    if (Object.hasOwn(row, name)) return [record[name]];
    const [, outer, inner] = /^(.*?)\.(.*)$/s.exec(name) ?? [];
    return outer && Object.hasOwn(row, outer)
      ? record[outer] === null
        ? []
        : find(record[outer], inner)
      : undefined;
  }
  if (rows.length > 0)
    requireColumns(columns, (name) => rows.some((row, i) => ordered[i] || find(row, name)));
  return columns.map(({ name }, j) => ({
    rows: rows.length,
    at: (i) => (ordered[i] ? (rows[i] as unknown[])[j] : find(rows[i], name)?.[0]),
  }));
}

/** The cells of each trained column. Columns that the model never used are ignored. */
export function findCells(columns: readonly Wanted[], x: Features): Cells[] {
  if (isTable(x)) {
    const given = new Map(x.columns.map((column) => [column.name, column]));
    requireColumns(columns, (name) => given.has(name));
    return columns.map(({ name }) => fromColumn(given.get(name)!, x.rows));
  }
  if (Array.isArray(x)) return fromRows(columns, x);
  if (typeof x === 'object' && x !== null && Object.hasOwn(x, columns[0].name) && !('rows' in x))
    throw invalidData('x is one row object. Put it in an array: [row].');
  const matrix = toMatrix(x as MatrixInput);
  if (columns.some(({ type }) => type !== 'numeric'))
    throw invalidData(
      'This model was trained on a table with text, categories or dates. Give it a table or row objects.',
    );
  requireWidth(columns, 'A row', matrix.columns);
  const { values } = toDense(matrix);
  return columns.map((_, j) => ({ rows: matrix.rows, at: (i) => values[i * columns.length + j] }));
}
