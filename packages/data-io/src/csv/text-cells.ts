/** Stores cells straight from their bytes. A plain number or date is held as its value and form, which give back its text. */
import { DAY_MS } from '@svmlab/model/spelling';
import { parseDecimal, POWERS } from '../libsvm/decimal.js';
import {
  COMMA,
  DAY,
  DOTTED,
  JOINED_TIME,
  LONG,
  SPACED_TIME,
  setNumber,
  setWord,
  type CellColumn,
  type CellStore,
} from '../table/cells.js';
import { ESCAPED, textOf, type Found } from './split.js';
import { codeOfWord, createByteWords, type ByteWords } from './words.js';

const SPACE = 32;
const COMMA_BYTE = 44;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const COLON = 58;
const UPPER_T = 84;

/** Fifteen digits survive a float64. */
const EXACT_BELOW = 1e15;
/** A column with so many different words that are long numbers has no use for their spelling. */
const MOST_SPELLED = 64;

/** NaN unless both bytes are digits. */
function twoDigits(bytes: Buffer, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? 10 * tens + ones : NaN;
}

/** The days from 1970 to the first of each month, from 1901 to 2099. */
const MONTH_STARTS = Int32Array.from({ length: 12 * 199 + 1 }, (_, month) => Date.UTC(1901, month) / DAY_MS);

/** 2024-03-25 or 2024-03-25 10:30:00 as days, or else NaN. */
function isoDays(bytes: Buffer, start: number, end: number): number {
  const year = 100 * twoDigits(bytes, start) + twoDigits(bytes, start + 2);
  const month = twoDigits(bytes, start + 5);
  const day = twoDigits(bytes, start + 8);
  if (!(year > 1900 && year < 2100 && month >= 1 && month <= 12 && bytes[start + 7] === MINUS)) return NaN;
  const k = 12 * (year - 1901) + month - 1;
  const days = MONTH_STARTS[k] + day - 1;
  if (!(day >= 1 && days < MONTH_STARTS[k + 1])) return NaN;
  if (end - start === 10) return days;
  const hour = twoDigits(bytes, start + 11);
  const minute = twoDigits(bytes, start + 14);
  const second = twoDigits(bytes, start + 17);
  const joint = bytes[start + 10];
  const marked =
    (joint === SPACE || joint === UPPER_T) && bytes[start + 13] === COLON && bytes[start + 16] === COLON;
  if (!(marked && hour < 24 && minute < 60 && second < 60)) return NaN;
  return (days * DAY_MS + 1000 * (3600 * hour + 60 * minute + second)) / DAY_MS;
}

const putWord = (column: CellColumn, row: number, bytes: Buffer, start: number, end: number) =>
  setWord(column, row, codeOfWord(column.words as ByteWords, bytes, start, end));

/** Stores a decimal of up to fifteen digits, unless its value and places would not give back its text. */
function putExact(column: CellColumn, row: number, bytes: Buffer, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let digits = 0;
  let mark = end;
  for (let at = first; at < end; at++) {
    const byte = bytes[at];
    if ((byte - ZERO) >>> 0 <= 9) digits = 10 * digits + (byte - ZERO);
    else if (mark === end && (byte === DOT || byte === COMMA_BYTE)) mark = at;
    else return false;
  }
  const places = Math.max(0, end - mark - 1);
  const isPlain = mark > first && mark !== end - 1 && (mark === first + 1 || bytes[first] !== ZERO);
  if (!isPlain || digits >= EXACT_BELOW || places >= POWERS.length) return false;
  const size = digits / POWERS[places];
  setNumber(
    column,
    row,
    first > start ? -size : size,
    (places > 0 && bytes[mark] === COMMA_BYTE ? COMMA : DOTTED) + places,
  );
  return true;
}

/** Stores a number with a dot that could not stand between thousands. */
function putLong(column: CellColumn, row: number, bytes: Buffer, start: number, end: number): boolean {
  let dot = start;
  while (dot < end && bytes[dot] !== DOT) dot++;
  const value = dot === end || dot === end - 4 ? NaN : parseDecimal(bytes, start, end);
  if (Number.isFinite(value)) setNumber(column, row, value, LONG);
  return Number.isFinite(value);
}

function putText(column: CellColumn, row: number, bytes: Buffer, start: number, end: number): void {
  const length = end - start;
  if (bytes[start] > ZERO + 9) return putWord(column, row, bytes, start, end);
  const days =
    (length === 10 || length === 19) && bytes[start + 4] === MINUS ? isoDays(bytes, start, end) : NaN;
  if (!Number.isNaN(days))
    return setNumber(
      column,
      row,
      days,
      length === 10 ? DAY : bytes[start + 10] === SPACE ? SPACED_TIME : JOINED_TIME,
    );
  const mayBeLong = column.words.count >= MOST_SPELLED;
  if (mayBeLong && length > 17 && putLong(column, row, bytes, start, end)) return;
  if (putExact(column, row, bytes, start, end) || (mayBeLong && putLong(column, row, bytes, start, end)))
    return;
  putWord(column, row, bytes, start, end);
}

/** `asText` says which columns must keep every cell as a word. */
export function createTextCells(store: CellStore, width: number, asText: (j: number) => boolean) {
  const columns = Array.from({ length: width }, (_, j) => store.open(j));
  const isText = Uint8Array.from(columns.keys(), (j) => Number(asText(j)));
  for (const column of columns) column.words = createByteWords();

  function putString(j: number, row: number, text: string): void {
    const bytes = Buffer.from(text);
    if (text.trim() !== '') (isText[j] ? putWord : putText)(columns[j], row, bytes, 0, bytes.length);
  }

  function putRecord(row: number, found: Found, bytes: Buffer): void {
    const { starts, ends, digits, places } = found;
    for (let j = 0; j < width; j++) {
      const start = starts[j];
      const place = places[j];
      if (place >= 0 && !isText[j]) {
        const sign = 1 - 2 * Number(bytes[start] === MINUS);
        setNumber(columns[j], row, sign * (digits[j] / POWERS[place]), DOTTED + place);
      } else if (place === ESCAPED) putString(j, row, textOf(found, bytes, j));
      else if (start === ends[j]) continue;
      else if (isText[j]) putWord(columns[j], row, bytes, start, ends[j]);
      else putText(columns[j], row, bytes, start, ends[j]);
    }
  }
  return { putString, putRecord };
}
