/** Row objects, whether from code, JSON or Parquet. */
import { showValue, SvmlabError } from '@svmlab/core';
import type { Source } from '../source.js';
import { checkTableSize, createCellStore, type Cell, type RawTable } from './cells.js';

const DEEPEST = 8;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

function toCell(value: unknown): Cell {
  if (value === null || value === undefined || Number.isNaN(value)) return null;
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value as Cell;
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
  if (Object.prototype.toString.call(value) === '[object Date]') return (value as Date).toJSON();
  return Array.isArray(value)
    ? value.map((item) => (typeof item === 'object' ? '…' : String(item))).join(', ')
    : String(value);
}

const isVector = (value: unknown) =>
  ArrayBuffer.isView(value) ||
  (Array.isArray(value) &&
    value.every((item) => item === null || typeof item === 'number' || typeof item === 'bigint'));

/** Collects rows. Nested objects and lists of numbers spread into columns such as `size.height` and `vector.0`. */
export function collectObjects(name: string, format: Source['format'], unit: RawTable['unit']) {
  const cells = createCellStore(name);
  const places = new Map<string, number>();
  const refuse = (place: number, problem: string) =>
    new SvmlabError(
      format === 'rows' ? 'invalid-data' : 'invalid-file',
      `${name} ${unit} ${place}: ${problem}`,
    );

  function spread(object: object, prefix: string, depth: number, row: Cell[], place: number): void {
    if (depth > DEEPEST)
      throw refuse(place, `${showValue(prefix)} is nested more than ${DEEPEST} deep. Flatten it.`);
    for (const [key, value] of Object.entries(object)) {
      const column = prefix + key.trim();
      if (isRecord(value) || isVector(value)) {
        spread(value, `${column}.`, depth + 1, row, place);
        continue;
      }
      if (!places.has(column)) checkTableSize(name, cells.rows, places.set(column, places.size).size);
      const j = places.get(column)!;
      if (row[j] !== undefined)
        throw refuse(place, `two keys give the column ${showValue(column)}. Rename one.`);
      row[j] = toCell(value);
    }
  }

  return {
    cells,
    add(object: unknown, place: number): void {
      if (!isRecord(object)) {
        const found = Array.isArray(object) ? 'a list' : showValue(object);
        throw refuse(place, `it is ${found}. A row is an object with a key for each column.`);
      }
      const row: Cell[] = [];
      spread(object, '', 0, row, place);
      cells.add(row, place);
    },
    finish: (): RawTable => ({
      source: { name, format },
      names: [...places.keys()],
      cells,
      unit,
      warnings: [],
    }),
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
