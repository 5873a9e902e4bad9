/**
 * The different things in a column: each of its words, and one cell for each way of writing a number or a date. Whatever
 * is decided about a column is decided from these, by the one parser of cells, and then applied to every row.
 */
import {
  cellAt,
  COMMA,
  DAY,
  DOTTED,
  EMPTY,
  INSTANT,
  TYPED,
  WORD,
  type Cell,
  type CellColumn,
} from './cells.js';

/** The cells of one kind are all read, or all refused, under any convention and unit. */
export const kinds = {
  typed: 0,
  zero: 1,
  whole: 2,
  dot: 3,
  comma: 4,
  eitherDot: 5,
  eitherComma: 6,
  long: 7,
  date: 8,
};
const KINDS = Object.keys(kinds).length;

/** More words than this are cleaned again at each use, so that they are never all in memory as strings. */
const MOST_REMEMBERED = 1 << 14;

export interface Entries {
  readonly column: CellColumn;
  /** The words come first, and then the `kinds`. */
  readonly count: number;
  /** How many rows each has, and the first of them. */
  readonly sizes: Int32Array;
  readonly firstRows: Int32Array;
  /** Trimmed, or null if it is missing or has no rows. Of a kind, it is the cell that tells most, such as the largest. */
  cell(entry: number): Cell;
  /** The same for a row. */
  cellOfRow(row: number): Cell;
}

export function kindOf(form: number, value: number): number {
  if (form < DOTTED)
    return form === TYPED ? kinds.typed : form >= DAY && form <= INSTANT ? kinds.date : kinds.long;
  if (form === DOTTED) return value === 0 ? kinds.zero : kinds.whole;
  const either = form % DOTTED === 3 && Math.abs(value) >= 1 && Math.abs(value) < 1000;
  if (form >= COMMA) return either ? kinds.eitherComma : kinds.comma;
  return either ? kinds.eitherDot : kinds.dot;
}

function emptyListed({ forms, values }: CellColumn, numbers: readonly number[]): void {
  for (let i = 0; i < forms.length; i++)
    if (forms[i] > WORD && numbers.includes(values[i]) && kindOf(forms[i], values[i]) !== kinds.date)
      forms[i] = EMPTY;
}

function countWords({ forms, codes }: CellColumn, sizes: Int32Array, firstRows: Int32Array): void {
  for (let i = 0; i < forms.length; i++)
    if (forms[i] === WORD && sizes[codes[i]]++ === 0) firstRows[codes[i]] = i;
}

/** Where the cells stop having the form of the one before `from`, and a size from `least` to under `most`. */
function runEnd(forms: Uint8Array, values: Float64Array, from: number, least: number, most: number): number {
  const form = forms[from - 1];
  let end = from;
  while (
    end < forms.length &&
    forms[end] === form &&
    Math.abs(values[end]) >= least &&
    Math.abs(values[end]) < most
  )
    end++;
  return end;
}

/** Gives the row of each kind that tells most. */
function countKinds({ forms, values }: CellColumn, sizes: Int32Array, firstRows: Int32Array): Int32Array {
  const telling = new Int32Array(KINDS);
  const merits = new Float64Array(KINDS).fill(-1);
  for (let i = 0, end; i < forms.length; i = end) {
    const form = forms[i];
    end = i + 1;
    if (form <= WORD) continue;
    const value = values[i];
    const kind = kindOf(form, value);
    // The rows that follow are counted with it, as long as they are of its kind and would tell no more.
    const most = kind === kinds.eitherDot || kind === kinds.eitherComma ? 1000 : Math.max(merits[kind], 0);
    if (kind === kinds.whole) end = runEnd(forms, values, end, 1, most);
    else if (kind === kinds.typed) end = runEnd(forms, values, end, 0, most);
    else if (kind === kinds.eitherComma || (kind === kinds.eitherDot && merits[kind] === 1))
      end = runEnd(forms, values, end, 1, most);
    else if (form < DOTTED || (form !== DOTTED && form % DOTTED !== 3))
      while (end < forms.length && forms[end] === form) end++;
    if (sizes[kind] === 0) firstRows[kind] = i;
    sizes[kind] += end - i;
    if (kind === kinds.eitherDot && merits[kind] === 1) continue;
    const merit = kind === kinds.eitherDot ? Number(Math.round(1000 * value) % 10 === 0) : Math.abs(value);
    if (merit <= merits[kind]) continue;
    merits[kind] = merit;
    telling[kind] = i;
  }
  // Only a true number's size can be at fault.
  firstRows[kinds.typed] = telling[kinds.typed];
  return telling;
}

/** `missingNumbers` are emptied for good. */
export function findEntries(
  column: CellColumn,
  clean: (word: string) => string | null,
  missingNumbers: readonly number[],
): Entries {
  const { forms, values, codes, words } = column;
  const first = words.count;
  const sizes = new Int32Array(first + KINDS);
  const firstRows = new Int32Array(first + KINDS);
  if (missingNumbers.length > 0) emptyListed(column, missingNumbers);
  if (first > 0) countWords(column, sizes, firstRows);
  const telling =
    values.length > 0 ? countKinds(column, sizes.subarray(first), firstRows.subarray(first)) : [];

  const remembered: Cell[] = [];
  function cell(entry: number): Cell {
    if (sizes[entry] === 0) return null;
    if (entry >= first) return cellAt(column, telling[entry - first]);
    if (entry < remembered.length) return remembered[entry];
    const word = words.at(entry);
    const cleaned = typeof word === 'string' ? clean(word) : word;
    if (entry === remembered.length && entry < MOST_REMEMBERED) remembered.push(cleaned);
    return cleaned;
  }
  const cellOfRow = (i: number) => (forms[i] === WORD ? cell(codes[i]) : cellAt(column, i));
  return { column, count: first + KINDS, sizes, firstRows, cell, cellOfRow };
}

/** Up to about `most` of the words, evenly spread, and every kind that is there. */
export function someEntries(
  { count, sizes, cell }: Entries,
  most = 1000,
): { cell: NonNullable<Cell>; size: number }[] {
  const words = count - KINDS;
  const step = Math.ceil(words / most);
  const chosen = [];
  for (let e = 0; e < count; e = e < words ? Math.min(words, e + step) : e + 1) {
    const found = cell(e);
    if (found !== null) chosen.push({ cell: found, size: sizes[e] * (e < words ? step : 1) });
  }
  return chosen;
}
