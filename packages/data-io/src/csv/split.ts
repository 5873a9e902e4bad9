/** Finds the cells of one record in UTF-8 bytes that end with a line feed. It makes no strings. */
import { checkTableSize, resized } from '../table/cells.js';
import type { SheetRow } from '../table/sheet-row.js';

const TAB = 9;
const LINE_FEED = 10;
const SPACE = 32;
const DOUBLE_QUOTE = 34;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const NINE = 57;
const NO_QUOTE = -1;

export interface Dialect {
  readonly separator: string;
  /** A run of separators is one. A run of spaces may have tabs in it. */
  readonly runs?: boolean;
  readonly quote: '"' | "'";
  /** Of a file with tabs: how many cells most lines have if quotes mean nothing, as often they do there. */
  readonly plainWidth?: number;
}

/** What `split` gives if the bytes end inside quotes. */
export const UNFINISHED = -1;

/** In `places`: the cell is no plain decimal of up to nine digits. */
const NOT_SHORT = -1;
/** In `places`: nor is it, and it has doubled quotes. */
export const ESCAPED = -2;

/** The last record that was split, with the bytes that split it. */
function createRecord(path: string, { separator, runs = false, quote }: Dialect) {
  const mark = Buffer.from(separator);
  const stop = mark[0];
  return {
    path,
    mark,
    runs,
    stop,
    otherStop: stop === SPACE ? TAB : stop,
    padding: stop !== TAB || runs ? TAB : SPACE,
    /** Whether a quote that does not close properly is only text. */
    lenient: stop === TAB || quote !== '"',
    takesNumbers: !/[-.\d]/.test(separator),
    starts: new Int32Array(64),
    ends: new Int32Array(64),
    /** Of a short decimal, which is read on the way: its digits as a whole number, and how many follow the dot. */
    digits: new Int32Array(64),
    places: new Int32Array(64),
    count: 0,
    lines: 1,
    misquoted: false,
  };
}

export type Found = ReturnType<typeof createRecord>;

const isMark = ({ stop, mark }: Found, bytes: Buffer, at: number) =>
  bytes[at] === stop && (mark.length === 1 || mark.equals(bytes.subarray(at, at + mark.length)));

function grow(found: Found): void {
  checkTableSize(found.path, 1, found.count + 1);
  for (const name of ['starts', 'ends', 'digits', 'places'] as const)
    found[name] = resized(found[name], 2 * found.count);
}

/** Notes the cell whose quote is at `open`, and gives the place after it. That is `open` if it is no quoted cell. */
function takeQuoted(found: Found, bytes: Buffer, open: number, padded: boolean, isLast: boolean): number {
  const quote = bytes[open];
  let places = NOT_SHORT;
  let breaks = 0;
  let close = open + 1;
  for (; close < bytes.length; close++) {
    const byte = bytes[close];
    if (byte === LINE_FEED && quote !== DOUBLE_QUOTE) return open;
    if (byte === LINE_FEED) breaks++;
    if (byte !== quote) continue;
    if (bytes[close + 1] !== quote) break;
    places = ESCAPED;
    close++;
  }
  if (close >= bytes.length && !isLast) return UNFINISHED;
  let at = close + 1;
  while (at < bytes.length && (bytes[at] === SPACE || bytes[at] === found.padding)) at++;
  if (
    at >= bytes.length ||
    !(bytes[at] === LINE_FEED || isMark(found, bytes, at) || (found.runs && at > close + 1))
  ) {
    found.misquoted ||= !found.lenient && !padded;
    return open;
  }
  found.starts[found.count] = open + 1;
  found.ends[found.count] = close;
  found.places[found.count++] = places;
  found.lines += breaks;
  return at;
}

/** Notes the cell without quotes that begins at `start`, and gives the place after it. */
function takeBare(found: Found, bytes: Buffer, start: number): number {
  const { stop, otherStop, count } = found;
  let at = start;
  let byte = bytes[at];
  let digits = 0;
  let places = NOT_SHORT;
  if (byte <= NINE && found.takesNumbers) {
    const first = byte === MINUS ? ++at : at;
    for (byte = bytes[at]; byte >= ZERO && byte <= NINE; byte = bytes[++at])
      digits = (Math.imul(digits, 10) + byte - ZERO) | 0;
    const dot = at;
    if (byte === DOT)
      for (byte = bytes[++at]; byte >= ZERO && byte <= NINE; byte = bytes[++at])
        digits = (Math.imul(digits, 10) + byte - ZERO) | 0;
    const isPlain = dot > first && at !== dot + 1 && (dot === first + 1 || bytes[first] !== ZERO);
    if (isPlain && at - first <= (at > dot ? 10 : 9)) places = at > dot ? at - dot - 1 : 0;
  }
  const numberEnd = at;
  for (; ; byte = bytes[++at]) {
    while (byte !== stop && byte !== LINE_FEED && byte !== otherStop) byte = bytes[++at];
    if (stop < 128 || byte === LINE_FEED || isMark(found, bytes, at)) break;
  }
  let end = at;
  while (end > numberEnd && bytes[end - 1] === SPACE) end--;
  found.starts[count] = start;
  found.ends[count] = end;
  found.digits[count] = digits;
  found.places[count] = end === numberEnd ? places : NOT_SHORT;
  found.count = count + 1;
  return at;
}

function splitWith(found: Found, bytes: Buffer, from: number, quote: number, isLast: boolean): number {
  const { padding, runs } = found;
  const markLength = runs ? 0 : found.mark.length;
  found.count = 0;
  found.lines = 1;
  found.misquoted = false;
  for (let at = from; ; at += markLength) {
    const before = at;
    let byte = bytes[at];
    while (byte === SPACE || byte === padding) byte = bytes[++at];
    if (runs && byte === LINE_FEED && found.count > 0) return at + 1;
    if (found.count === found.starts.length) grow(found);
    const start = at;
    if (byte === quote) at = takeQuoted(found, bytes, start, !runs && start > before, isLast);
    if (at === start) at = takeBare(found, bytes, start);
    else if (at === UNFINISHED) return at;
    if (bytes[at] === LINE_FEED) return at + 1;
  }
}

export function textOf({ starts, ends, places }: Found, bytes: Buffer, j: number): string {
  const cell = bytes.toString('utf8', starts[j], ends[j]);
  const quote = String.fromCharCode(bytes[ends[j]]);
  return places[j] === ESCAPED ? cell.replaceAll(quote + quote, quote) : cell;
}

export function createSplitter(path: string, dialect: Dialect) {
  const { quote, plainWidth } = dialect;
  const found = createRecord(path, dialect);
  const quoteByte = quote.charCodeAt(0);

  function isPlainRow(bytes: Buffer, from: number): boolean {
    let cells = 1;
    for (let at = from; at < bytes.length && bytes[at] !== LINE_FEED; at++) if (bytes[at] === TAB) cells++;
    return cells === plainWidth;
  }

  /** Gives the place after the record. Unless these are the file's last bytes, that may be `UNFINISHED`. */
  function split(bytes: Buffer, from: number, isLast: boolean): number {
    const next = splitWith(found, bytes, from, quoteByte, isLast);
    const oneLine = next !== UNFINISHED && found.lines === 1;
    if (!plainWidth || (oneLine && found.count === plainWidth) || !isPlainRow(bytes, from)) return next;
    // A stray quote has run over a tab, or into a line that is a row itself.
    const strays = oneLine || isPlainRow(bytes, bytes.indexOf(LINE_FEED, from) + 1);
    return strays ? splitWith(found, bytes, from, NO_QUOTE, isLast) : next;
  }

  /** The last record, as text. */
  function row(bytes: Buffer, line: number): SheetRow {
    const cells = Array.from({ length: found.count }, (_, j) => textOf(found, bytes, j));
    const quoted = found.starts[0] > 0 && bytes[found.starts[0] - 1] === quoteByte;
    return { cells, line, end: line + found.lines, misquoted: found.misquoted, quoted };
  }

  return { found, split, row };
}
