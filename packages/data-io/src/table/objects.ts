/** Cells that come as values, in row objects or in columns: from code, JSON or Parquet. */
import { SvmlabError, type Column } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { isWrapped, unwrapped, type FrameColumn } from '@svmlab/model/frames';
import { atPlace } from '../errors.js';
import type { Source } from '../source.js';
import { checkTableSize, createCellStore, type Cell, type RawTable } from './cells.js';
import { collectLists } from './lists.js';
import { collectVectors, isVector } from './vectors.js';

const DEEPEST = 8;

const tagOf = (value: unknown) => Object.prototype.toString.call(value);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  tagOf(value) === '[object Object]';

function toCell(value: unknown): Cell | Date {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value as Cell;
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
  if (tagOf(value) !== '[object Date]')
    return Array.isArray(value) ? value.map(String).join(', ') : String(value);
  const year = (value as Date).getUTCFullYear();
  return year >= 0 && year <= 9999 ? (value as Date) : (value as Date).toJSON();
}

const isNested = (value: unknown) => typeof value === 'object' && value !== null;
const isAmount = (value: unknown) => value === null || typeof value === 'number' || typeof value === 'bigint';

/** A list of words is one cell, and any other list is a column for each item. */
const spreads = (value: unknown): value is object =>
  isNested(value) &&
  (Array.isArray(value)
    ? value.every(isAmount) || value.some(isNested)
    : isRecord(value) || value instanceof Map || ArrayBuffer.isView(value));

/** A key, at any depth. It is a column once it has held a cell. */
interface Field {
  readonly name: string;
  readonly inner: Map<string | number, Field>;
  place?: number;
  type?: Column['type'];
}

/** Nested objects and lists spread into columns such as `size.height` and `vector.0`, which stay together. */
export function collectObjects(name: string, format: Source['format'], unit: RawTable['unit']) {
  const cells = createCellStore(name);
  const root: Field = { name: '', inner: new Map() };
  const places = new Map<string, number>();
  /** One more than the last row in which each column was set. */
  const filled: number[] = [];
  const vectors = new Map<string, ReturnType<typeof collectVectors>>();
  const lists = collectLists();
  const placeOf = (row: number) => `${name} ${unit} ${cells.place(row)}`;
  const refuse = (row: number, problem: string) =>
    new SvmlabError(format === 'rows' ? 'invalid-data' : 'invalid-file', `${placeOf(row)}: ${problem}`);

  function fieldOf(outer: Field, key: string | number): Field {
    let field = outer.inner.get(key);
    if (field) return field;
    checkTableSize(name, 0, outer.inner.size + 1);
    field = { name: (outer === root ? '' : `${outer.name}.`) + String(key).trim(), inner: new Map() };
    outer.inner.set(key, field);
    return field;
  }

  function putCell(field: Field, row: number, cell: Cell | Date): void {
    const j = (field.place ??= places.get(field.name) ?? places.set(field.name, places.size).size - 1);
    if (filled[j] === row + 1)
      throw refuse(row, `two keys give the column ${showValue(field.name)}. Rename one.`);
    filled[j] = row + 1;
    cells.set(j, row, cell);
  }

  function put(field: Field, row: number, given: unknown, depth: number): void {
    if (!isNested(given)) return putCell(field, row, toCell(given));
    let value: unknown;
    try {
      value = unwrapped(given);
    } catch (error) {
      throw atPlace(`${placeOf(row)}, column ${showValue(field.name)}`, error);
    }
    if (isVector(value)) {
      if (!vectors.has(field.name)) vectors.set(field.name, collectVectors(field.name, refuse));
      vectors.get(field.name)!.add(row, value);
      return putCell(field, row, null);
    }
    if (value instanceof Set) value = [...value];
    if (Array.isArray(value)) lists.add(field.name, row, value);
    if (spreads(value)) return spread(field, row, value, depth + 1);
    const cell = toCell(value);
    if (typeof cell === 'string' && /^\[object \w+\]$/.test(cell))
      throw refuse(row, `${showValue(field.name)} is ${cell}. Give a number, text, a date or a list.`);
    putCell(field, row, cell);
  }

  function spread(field: Field, row: number, object: object, depth: number): void {
    if (depth > DEEPEST)
      throw refuse(row, `${showValue(field.name)} is nested more than ${DEEPEST} deep. Flatten it.`);
    if (Array.isArray(object) || ArrayBuffer.isView(object)) {
      const list = object as unknown[];
      checkTableSize(name, 0, list.length ?? 0);
      for (let k = 0; k < list.length; k++) put(fieldOf(field, k), row, list[k], depth);
      return;
    }
    for (const [key, value] of object instanceof Map ? object : Object.entries(object)) {
      if (typeof key !== 'string') throw refuse(row, 'a Map has a key that is not text. Name each column.');
      put(fieldOf(field, key), row, value, depth);
    }
  }

  /** A missing list or object is no column of its own. */
  const columnsIn = (field: Field): Field[] => [
    ...(field.place === undefined || (field.inner.size > 0 && cells.isEmpty(field.place)) ? [] : [field]),
    ...[...field.inner.values()].flatMap(columnsIn),
  ];

  return {
    cells,
    add(given: unknown, place: number): void {
      const object = tagOf(given) === '[object Row]' ? new Map(given as Iterable<[string, unknown]>) : given;
      const row = cells.addRow(place);
      if (isWrapped(object) && 'dims' in object && 'data' in object)
        throw refuse(row, 'it is a tensor. Join the tensors into one, or pass the data of each.');
      if (!isRecord(object) && !(object instanceof Map)) {
        const found = Array.isArray(object) ? 'a list' : showValue(object);
        throw refuse(row, `it is ${found}. A row is an object with a key for each column.`);
      }
      const known = root.inner.size;
      spread(root, row, object, 0);
      if (root.inner.size === known) return;
      // A key that the first rows lack does not take the place of the last, which is the usual target.
      const key = (object instanceof Map ? [...object.keys()] : Object.keys(object)).at(-1);
      const field = root.inner.get(key)!;
      root.inner.delete(key);
      root.inner.set(key, field);
    },
    /** Fills a column from row `first` on, up to a total of `most` rows. */
    addColumn(key: string, first: number, { cells: values, type }: FrameColumn, most = Infinity): void {
      const end = Math.min(most, first + values.length);
      if (first === 0) cells.expectedRows = Math.max(cells.expectedRows, end);
      while (cells.rows < end) cells.addRow(cells.rows + 1);
      const field = fieldOf(root, key);
      field.type ??= type;
      for (let row = first; row < end; row++) put(field, row, values[row - first], 0);
    },
    finish(): RawTable {
      const fields = [...new Map(columnsIn(root).map((field) => [field.place!, field])).values()];
      cells.arrange(fields.map(({ place }) => place!));
      return {
        source: { name, format },
        names: fields.map((field) => field.name),
        declared: fields.map(({ type }) => type),
        // pandas' index keeps this name in the frames of other libraries.
        index: [...fields.keys()].filter((j) => /^__index_level_\d+__$/.test(fields[j].name)),
        vectors: new Map(Array.from(vectors, ([key, { finish }]) => [key, () => finish(cells.rows)])),
        lists: lists.found,
        cells,
        unit,
        warnings: [],
      };
    },
  };
}

export function fromObjects(
  name: string,
  format: Source['format'],
  objects: Iterable<unknown>,
  most = Infinity,
): RawTable {
  const table = collectObjects(name, format, 'row');
  for (const object of objects) {
    table.add(object, table.cells.rows + 1);
    if (table.cells.rows >= most) break;
  }
  return table.finish();
}
