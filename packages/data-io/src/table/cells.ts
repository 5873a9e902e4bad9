/**
 * A table's cells as they were found, before any type is inferred. A column holds each number as a float64 with the
 * way that it was written, and each different word once, so it takes little more memory than the column it becomes.
 */
import { SvmlabError, type Column, type SparseMatrix } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { DAY_MS } from '@svmlab/model/spelling';
import type { Source } from '../source.js';

export type Cell = string | number | boolean | null;

export const tableLimits = { row: 10_000_000, column: 100_000, cell: 250_000_000 };

/** How a cell was written. */
export const EMPTY = 0;
export const WORD = 1;
/** A true number, and not text. */
export const TYPED = 2;
/** Text such as 1.5e-3, whose digits are not kept. */
export const LONG = 3;
/** Days since 1970: as 2024-03-25; with 10:30:00 after a space or a T; or from a true date. */
export const DAY = 4;
export const SPACED_TIME = 5;
export const JOINED_TIME = 6;
export const INSTANT = 7;
/** Add the number of decimal places. With none, `DOTTED` is a whole number. */
export const DOTTED = 32;
export const COMMA = 64;

export interface Words {
  readonly count: number;
  at(code: number): string | boolean;
}

/** An array stays empty until a cell needs it. */
export interface CellColumn {
  forms: Uint8Array;
  values: Float64Array;
  /** Of a `WORD`. */
  codes: Int32Array;
  words: Words;
  /** How long to make an array that must hold this row. */
  readonly room: (row: number) => number;
}

export interface RawTable {
  readonly source: Pick<Source, 'name' | 'format' | 'separator' | 'header' | 'skippedLines'>;
  /** Empty text where a column has no name. */
  readonly names: readonly string[];
  readonly cells: CellStore;
  /** What `cells.place` counts. */
  readonly unit: 'line' | 'row';
  /** Types that the file states. */
  readonly declared?: readonly (Column['type'] | undefined)[];
  /** The columns whose categories the file lists. */
  readonly nominal?: readonly number[];
  /** The columns that only name the rows, as pandas' index and R's row names do. */
  readonly index?: readonly number[];
  /** The columns whose cells are whole rows of features, by name. */
  readonly vectors?: ReadonlyMap<string, () => SparseMatrix>;
  /** The columns whose cells came as lists that could be labels, by name. */
  readonly lists?: ReadonlyMap<string, readonly (readonly (string | number)[] | undefined)[]>;
  readonly dateOrder?: 'dmy' | 'mdy';
  readonly warnings: readonly string[];
}

export function checkTableSize(name: string, rows: number, columns: number): void {
  const { row, column, cell } = tableLimits;
  if (rows <= row && columns <= column && rows * columns <= cell) return;
  const limit =
    columns > column ? counted(column, 'column') : rows > row ? counted(row, 'row') : counted(cell, 'cell');
  throw new SvmlabError(
    'too-large',
    `${name}: the table is past the limit of ${limit}. Take a part with ${named('rows')}, or convert it to LIBSVM text.`,
  );
}

/** The cell as it was given. */
export function cellAt({ forms, values, codes, words }: Omit<CellColumn, 'room'>, i: number): Cell {
  const form = forms[i];
  if (form === EMPTY) return null;
  if (form === WORD) return words.at(codes[i]);
  const value = values[i];
  if (form === TYPED) return value;
  if (form === LONG) return value.toExponential().replace(/^(-?\d)e/, '$1.0e');
  if (form >= DOTTED) {
    const text = (Object.is(value, -0) ? '-' : '') + value.toFixed(form % DOTTED);
    return form >= COMMA ? text.replace('.', ',') : text;
  }
  const text = new Date(Math.round(value * DAY_MS)).toJSON();
  if (form === INSTANT) return text;
  return text.slice(0, form === DAY ? 10 : 19).replace('T', form === SPACED_TIME ? ' ' : 'T');
}

/** Gives a column's cells for showing, with whole numbers as numbers. It holds on to no other column. */
export function cellReader({ forms, values, codes, words }: CellColumn): (row: number) => Cell {
  const column = { forms, values, codes, words };
  return (row) => (forms[row] === DOTTED ? values[row] : cellAt(column, row));
}

export function resized<T extends Uint8Array | Int32Array | Uint32Array | Float64Array>(
  array: T,
  length: number,
): T {
  const larger = new (array.constructor as new (length: number) => T)(length);
  larger.set(array);
  return larger;
}

function mark(column: CellColumn, row: number, form: number): void {
  if (row >= column.forms.length) column.forms = resized(column.forms, column.room(row));
  column.forms[row] = form;
}

export function setNumber(column: CellColumn, row: number, value: number, form: number): void {
  if (row >= column.values.length) column.values = resized(column.values, column.room(row));
  column.values[row] = value;
  mark(column, row, form);
}

export function setWord(column: CellColumn, row: number, code: number): void {
  if (row >= column.codes.length) column.codes = resized(column.codes, column.room(row));
  column.codes[row] = code;
  mark(column, row, WORD);
}

function createWordList() {
  const list: (string | boolean)[] = [];
  const codes = new Map<string | boolean, number>();
  const words = {
    count: 0,
    at: (code: number) => list[code],
    add: (word: string | boolean) => codes.get(word) ?? (codes.set(word, list.push(word) - 1), words.count++),
  };
  return words;
}

export type CellStore = ReturnType<typeof createCellStore>;

export function createCellStore(name: string) {
  const columns: CellColumn[] = [];
  /** The rows at which the places jump, and where to. */
  const jumps = { rows: [] as number[], places: [] as number[] };
  let lastPlace = NaN;
  /** Pages that are never written take no memory, so room for the whole table costs nothing and saves copies. */
  const room = (row: number): number => (row < store.expectedRows ? store.expectedRows : 2 * row + 16);

  const store = {
    rows: 0,
    expectedRows: 0,
    /** Gives the new row, whose cells are empty. */
    addRow(place: number): number {
      checkTableSize(name, store.rows + 1, columns.length);
      if (place !== lastPlace + 1) {
        jumps.rows.push(store.rows);
        jumps.places.push(place);
      }
      lastPlace = place;
      return store.rows++;
    },
    place(row: number): number {
      const k = jumps.rows.findLastIndex((start) => start <= row);
      return jumps.places[k] + row - jumps.rows[k];
    },
    /** Column j, to write to. */
    open(j: number): CellColumn {
      if (j >= columns.length) checkTableSize(name, store.rows, j + 1);
      while (j >= columns.length) {
        columns.push({
          forms: new Uint8Array(),
          values: new Float64Array(),
          codes: new Int32Array(),
          words: createWordList(),
          room,
        });
      }
      return columns[j];
    },
    set(j: number, row: number, cell: Cell | Date): void {
      const column = store.open(j);
      if (cell === null || cell === '') return;
      if (typeof cell === 'number') setNumber(column, row, cell, TYPED);
      else if (typeof cell === 'object') setNumber(column, row, cell.getTime() / DAY_MS, INSTANT);
      else setWord(column, row, (column.words as ReturnType<typeof createWordList>).add(cell));
    },
    isEmpty: (j: number) => !columns[j]?.forms.length,
    /** Puts the columns in this order, and lets go of the others. */
    arrange(order: readonly number[]): void {
      const arranged = order.map(store.open);
      columns.length = 0;
      for (const column of arranged) columns.push(column);
    },
    /** Column j with a form for each row, to read from. */
    column(j: number): CellColumn {
      const column = store.open(j);
      const { rows } = store;
      const fitted = <T extends Uint8Array | Float64Array>(array: T) =>
        (array.length < rows
          ? resized(array, rows)
          : array[array.length > 1.5 * rows ? 'slice' : 'subarray'](0, rows)) as T;
      column.forms = fitted(column.forms);
      if (column.values.length > 0) column.values = fitted(column.values);
      return column;
    },
  };
  return store;
}
