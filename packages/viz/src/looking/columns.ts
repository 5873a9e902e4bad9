/** Every form of data as named columns of plain cells, with its answers among them. */
import {
  isTable,
  toMatrix,
  type Column,
  type Dataset,
  type Features,
  type Matrix,
  type MatrixInput,
} from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { rowStart } from '@svmlab/core/numerics';
import { toFrame, unwrapped } from '@svmlab/model/frames';
import { DAY_MS } from '@svmlab/model/spelling';
import { invalid, isList } from '../checks.js';

/** What `read` gives, `{ x, y }`, row objects, or a table of Arquero or Arrow. */
export type AnyRows = Dataset<Features> | Features | readonly object[];

export interface Columns {
  readonly rows: number;
  readonly names: readonly string[];
  /** The column that holds the answers, if the data says. */
  readonly target?: string;
  /** A column is made when it is asked for, as a sparse matrix may have millions. */
  cells(place: number): ArrayLike<unknown>;
}

export const isMissing = (cell: unknown) =>
  cell === null || cell === undefined || Number.isNaN(cell instanceof Date ? cell.getTime() : cell);

function tableCells(column: Column): unknown[] {
  if (column.type === 'categorical') return Array.from(column.codes, (code) => column.levels[code] ?? null);
  const toCell = column.type === 'date' ? (days: number) => new Date(Math.round(days * DAY_MS)) : Number;
  return Array.from(column.values, (value) => (Number.isNaN(value) ? null : toCell(value)));
}

function matrixCells(x: Matrix, j: number): Float64Array {
  return new Float64Array(x.rows).map((_, i) => {
    const start = rowStart(x, i);
    if (x.kind === 'dense') return x.values[start + j];
    const found = x.indices.subarray(start, rowStart(x, i + 1)).indexOf(j);
    return found < 0 ? 0 : x.values[start + found];
  });
}

function objectColumns(rows: readonly Readonly<Record<string, unknown>>[]): Columns {
  const keys = new Set<string>();
  for (const row of rows) for (const key of Object.keys(row ?? {})) keys.add(key);
  const names = [...keys];
  const cellOf = (row: (typeof rows)[number], name: string) =>
    row && Object.hasOwn(row, name) ? unwrapped(row[name]) : null;
  return { rows: rows.length, names, cells: (j) => rows.map((row) => cellOf(row, names[j])) };
}

function featureColumns(owner: string, x: Features): Columns {
  const frame = toFrame(x);
  if (frame) {
    const cells = (j: number) => Array.from(frame.column(j).cells, unwrapped);
    return { rows: frame.names.length > 0 ? frame.column(0).cells.length : 0, names: frame.names, cells };
  }
  if (areRowObjects(x)) return objectColumns(x);
  if (Array.isArray(x) && x.length === 0) return objectColumns([]);
  if (isTable(x))
    return { rows: x.rows, names: x.columns.map(({ name }) => name), cells: (j) => tableCells(x.columns[j]) };
  if (!Array.isArray(x) && !((x as Matrix)?.rows >= 0)) {
    const remedy =
      x instanceof Promise
        ? 'Did you forget to await it?'
        : 'Pass what read() gives, row objects or a table.';
    throw invalid(owner, `this is not data. ${remedy}`);
  }
  const matrix = toMatrix(x as MatrixInput);
  const names = Array.from({ length: matrix.columns }, (_, j) => `x${j}`);
  return { rows: matrix.rows, names, cells: (j) => matrixCells(matrix, j) };
}

interface Named {
  readonly target?: string;
  readonly group?: string;
  readonly kept?: Readonly<Record<string, readonly string[]>>;
}

export function toColumns(owner: string, data: AnyRows): Columns {
  const {
    x,
    y,
    groups,
    weights,
    target = 'y',
    group = 'group',
    kept = {},
  } = Object(data) as Dataset<Features> & Named;
  if (x === undefined) return featureColumns(owner, data as Features);
  const features = featureColumns(owner, x);
  if (y && y.length !== features.rows)
    throw invalid(owner, `y has ${y.length} labels for ${features.rows} rows. Give one for each row.`);
  const others = [[target, y], [group, groups], ['weight', weights], ...Object.entries(kept)] as const;
  const added = new Map<string, ArrayLike<unknown>>();
  for (const [name, cells] of others) {
    if (!isList(cells) || cells.length !== features.rows) continue;
    const isTaken = (each: string) => added.has(each) || features.names.includes(each);
    if (isTaken(name) && cells === kept[name]) continue;
    let free = name;
    while (isTaken(free)) free += '_';
    added.set(free, cells);
  }
  const names = [...features.names, ...added.keys()];
  const width = features.names.length;
  return {
    rows: features.rows,
    names,
    target: isList(y) ? names[width] : undefined,
    cells: (j) => (j < width ? features.cells(j) : added.get(names[j])!),
  };
}
