/** Finds a pipeline's columns in whatever a user predicts on: a table, row objects, or rows in column order. */
import {
  isTable,
  SvmlabError,
  toDense,
  toMatrix,
  type Column,
  type Features,
  type MatrixInput,
} from '@svmlab/core';
import { showValue } from '@svmlab/core/internal';

/** A column that a pipeline was trained on. */
export type PipelineColumn =
  /** One feature. A missing value becomes `fill`. */
  | { readonly type: 'numeric' | 'date'; readonly name: string; readonly fill: number }
  /** A feature for each level. A missing value lights feature `fill`: one past the levels, if it has its own. */
  | {
      readonly type: 'categorical';
      readonly name: string;
      readonly levels: readonly string[];
      readonly fill: number;
    };

/** A column's numbers, or each row's place among the trained levels, with −1 for a level that is not there. */
export interface MatchedColumn {
  readonly values: Float64Array;
  /** How many rows have each such level. */
  readonly unseen?: ReadonlyMap<string, number>;
}

const DAY = 86_400_000;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

const invalid = (message: string) => new SvmlabError('invalid-data', message);
const isMissing = (cell: unknown) => cell === null || cell === undefined || cell === '' || Number.isNaN(cell);

function toNumber(cell: unknown): number {
  if (typeof cell === 'string') return DECIMAL.test(cell) ? Number(cell) : NaN;
  return ['number', 'boolean', 'bigint'].includes(typeof cell) ? Number(cell) : NaN;
}

/** A time with no zone is in UTC, so that a prediction does not depend on where it is made. */
function toDays(cell: unknown): number {
  if (cell instanceof Date) return cell.getTime() / DAY;
  const [, day, time = '00:00', zone = 'Z'] = (typeof cell === 'string' && ISO_DATE.exec(cell)) || [];
  const real = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  return real ? Date.parse(`${day}T${time}${zone}`) / DAY : NaN;
}

/** Levels are text, so a number or a boolean finds the level that spells it: 1 finds "1.0", and true "TRUE". */
function levelFinder(levels: readonly string[]): (cell: unknown) => number {
  const places = new Map<unknown, number>(levels.map((level, place) => [level, place]));
  levels.forEach((level, place) => {
    const truth = /^(true|false)$/i.test(level) ? level.length === 4 : undefined;
    const value = DECIMAL.test(level) ? Number(level) : truth;
    if (value !== undefined && !places.has(value)) places.set(value, place);
  });
  return (cell) => places.get(cell) ?? places.get(String(cell)) ?? -1;
}

function fromCells(column: PipelineColumn, rows: number, cellAt: (i: number) => unknown): MatchedColumn {
  const values = new Float64Array(rows);
  const unseen = new Map<string, number>();
  const find = column.type === 'categorical' ? levelFinder(column.levels) : undefined;
  for (let i = 0; i < rows; i++) {
    const given = cellAt(i);
    const cell = typeof given === 'string' ? given.trim() : given;
    if (isMissing(cell)) values[i] = column.fill;
    else if (find) {
      values[i] = find(given);
      if (values[i] < 0) values[i] = find(cell);
      if (values[i] < 0) unseen.set(String(cell), (unseen.get(String(cell)) ?? 0) + 1);
    } else {
      values[i] = column.type === 'date' ? toDays(cell) : toNumber(cell);
      if (Number.isFinite(values[i])) continue;
      const expected = column.type === 'date' ? 'a Date, or text like "2024-03-31"' : 'a finite number';
      throw invalid(
        `x[${i}], column ${showValue(column.name)}: ${showValue(cell)} is not ${expected}. Fix the cell, or leave it empty.`,
      );
    }
  }
  return { values, unseen };
}

function fromLevels(
  { levels, fill }: PipelineColumn & { type: 'categorical' },
  given: Column & { type: 'categorical' },
): MatchedColumn {
  const find = levelFinder(levels);
  const places = given.levels.map((level) => {
    if (find(level) >= 0) return find(level);
    return level.trim() === '' ? fill : find(level.trim());
  });
  const values = new Float64Array(given.codes.length);
  const unseen = new Map<string, number>();
  given.codes.forEach((code, i) => {
    values[i] = code < 0 ? fill : places[code];
    if (values[i] < 0) unseen.set(given.levels[code], (unseen.get(given.levels[code]) ?? 0) + 1);
  });
  return { values, unseen };
}

function fromColumn(column: PipelineColumn, given: Column, rows: number): MatchedColumn {
  const length = given.type === 'categorical' ? given.codes.length : given.values.length;
  if (length !== rows)
    throw invalid(`Column ${showValue(given.name)} has ${length} cells but its table has ${rows} rows.`);
  if (given.type === 'categorical') {
    if (column.type === 'categorical') return fromLevels(column, given);
    return fromCells(column, rows, (i) => given.levels[given.codes[i]]);
  }
  const { values } = given;
  if (given.type === column.type && !values.includes(Infinity) && !values.includes(-Infinity))
    return { values: values.map((value) => (Number.isNaN(value) ? column.fill : value)) };
  const asText = (days: number) => new Date(days * DAY).toJSON()?.replace('T00:00:00.000Z', '') ?? days;
  return fromCells(column, rows, (i) => (given.type === 'date' ? asText(values[i]) : values[i]));
}

function requireColumns(columns: readonly PipelineColumn[], has: (name: string) => boolean): void {
  const absent = columns.filter(({ name }) => !has(name)).map(({ name }) => showValue(name));
  if (absent.length === 0) return;
  const list = absent.slice(0, 8).join(', ') + (absent.length > 8 ? ` and ${absent.length - 8} more` : '');
  throw invalid(
    `The rows have no column ${list}, which the model was trained on. Add it under that name; its cells may be empty.`,
  );
}

function requireWidth(columns: readonly PipelineColumn[], place: string, width: number): void {
  if (width === columns.length) return;
  throw invalid(
    `${place} has ${width} values but the model was trained on ${columns.length} columns. Give them all in order, or by name.`,
  );
}

function fromRows(columns: readonly PipelineColumn[], rows: readonly unknown[]): MatchedColumn[] {
  const ordered = rows.map((row, i) => {
    if (typeof row !== 'object' || row === null)
      throw invalid(`x[${i}] is ${showValue(row)}, not a row. Pass an array of row objects.`);
    const isList = Array.isArray(row) || ArrayBuffer.isView(row);
    if (isList) requireWidth(columns, `x[${i}]`, (row as unknown[]).length);
    return isList;
  });
  const records = rows as readonly Record<string, unknown>[];
  const has = (i: number, name: string) => ordered[i] || Object.hasOwn(records[i], name);
  if (rows.length > 0) requireColumns(columns, (name) => rows.some((_, i) => has(i, name)));
  return columns.map((column, j) =>
    fromCells(column, rows.length, (i) =>
      has(i, column.name) ? records[i][ordered[i] ? j : column.name] : undefined,
    ),
  );
}

/** The values of each trained column, with missing cells filled in. Columns that the model never used are ignored. */
export function matchColumns(columns: readonly PipelineColumn[], x: Features): MatchedColumn[] {
  if (isTable(x)) {
    const given = new Map(x.columns.map((column) => [column.name, column]));
    requireColumns(columns, (name) => given.has(name));
    return columns.map((column) => fromColumn(column, given.get(column.name)!, x.rows));
  }
  if (Array.isArray(x)) return fromRows(columns, x);
  if (typeof x === 'object' && x !== null && Object.hasOwn(x, columns[0].name) && !('rows' in x))
    throw invalid('x is one row object. Put it in an array: [row].');
  const matrix = toMatrix(x as MatrixInput);
  if (columns.some(({ type }) => type !== 'numeric'))
    throw invalid(
      'This model was trained on a table with categories or dates. Give it a table or row objects.',
    );
  requireWidth(columns, 'A row', matrix.columns);
  const { values } = toDense(matrix);
  return columns.map((column, j) => fromCells(column, matrix.rows, (i) => values[i * columns.length + j]));
}
