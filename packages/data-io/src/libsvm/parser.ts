/**
 * LIBSVM text, a piece of the file at a time:
 *
 *   label [qid:N] index:value index:value … [# comment]
 */
import { limits, SvmlabError } from '@svmlab/core';
import type { Input } from '../input.js';
import { parseDecimal, POWERS } from './decimal.js';
import { labelFault, pairFault } from './faults.js';

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const HASH = 35;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const COLON = 58;
const LOWER_Q = 113;

const INT32_DIGITS = 9;
const LONGEST_LINE = 2 ** 28;

/** The rows of one piece, in arrays that the next piece overwrites, and running totals for the file. */
export interface Parsed {
  rows: number;
  /** NaN on the lines of a file that has no labels. */
  labels: Float64Array;
  /** Where each row ends in `indices` and `values`. */
  ends: Int32Array;
  /** As the file has them. */
  indices: Int32Array;
  values: Float64Array;
  totalRows: number;
  bytes: number;
  line: number;
  highestIndex: number;
  usesZero: boolean;
  usesQid: boolean;
  fractional: boolean;
  /** Undefined until the first row decides. */
  labelled: boolean | undefined;
}

const endsWord = (byte: number) =>
  byte === SPACE || byte === LF || byte === CR || byte === TAB || byte === HASH;

function wordEnd(bytes: Buffer, at: number): number {
  while (!endsWord(bytes[at])) at++;
  return at;
}

const wordAt = (bytes: Buffer, at: number) => bytes.toString('utf8', at, wordEnd(bytes, at));

/** Reads the pairs from `at` to the end of the line into the next row, and gives the place where they stop. */
function parsePairs(path: string, bytes: Buffer, at: number, out: Parsed): number {
  const { indices, values } = out;
  const mostColumns = limits.columns;
  const powers = POWERS;
  const first = out.rows === 0 ? 0 : out.ends[out.rows - 1];
  let count = first;
  let previous = -1;
  let byte = bytes[at];
  for (;;) {
    while (byte === SPACE || byte === TAB) byte = bytes[++at];
    if (byte === LF || byte === CR || byte === HASH) break;
    const word = at;
    let index = 0;
    for (; byte >= ZERO && byte < COLON; byte = bytes[++at]) index = index * 10 + (byte - ZERO);
    if (byte !== COLON || at === word || index <= previous || index >= mostColumns)
      throw pairFault(`${path} line ${out.line}`, wordAt(bytes, word), previous);

    // Short plain decimals are nearly all there is: an exact integer over an exact power rounds correctly.
    const start = ++at;
    byte = bytes[at];
    const negative = byte === MINUS;
    if (negative) byte = bytes[++at];
    let whole = 0;
    let digits = -at;
    let places = 0;
    for (; byte >= ZERO && byte < COLON; byte = bytes[++at]) whole = (Math.imul(whole, 10) + byte - ZERO) | 0;
    if (byte === DOT) {
      const fraction = ++at;
      for (byte = bytes[at]; byte >= ZERO && byte < COLON; byte = bytes[++at])
        whole = (Math.imul(whole, 10) + byte - ZERO) | 0;
      places = at - fraction;
      digits--;
    }
    digits += at;
    let value;
    if (digits > 0 && digits <= INT32_DIGITS && (byte === SPACE || endsWord(byte))) {
      value = whole / powers[places];
      if (negative) value = -value;
    } else {
      at = wordEnd(bytes, at);
      byte = bytes[at];
      value = parseDecimal(bytes, start, at);
      if (value - value !== 0) throw pairFault(`${path} line ${out.line}`, wordAt(bytes, word), previous);
    }
    indices[count] = previous = index;
    values[count++] = value;
  }
  if (previous > out.highestIndex) out.highestIndex = previous;
  if (count > first && indices[first] === 0) out.usesZero = true;
  out.ends[out.rows] = count;
  return at;
}

/** Reads the label and any query ID, and gives the place after them. */
function parseLabel(path: string, bytes: Buffer, start: number, out: Parsed): number {
  let at = wordEnd(bytes, start);
  const label = (out.labels[out.rows] = parseDecimal(bytes, start, at));
  out.labelled ??= !wordAt(bytes, start).includes(':');
  if (!out.labelled) return start;
  if (!Number.isFinite(label)) throw labelFault(`${path} line ${out.line}`, wordAt(bytes, start));
  if (Math.floor(label) !== label) out.fractional = true;
  while (bytes[at] === SPACE || bytes[at] === TAB) at++;
  if (bytes[at] !== LOWER_Q || !/^qid:\d+$/.test(wordAt(bytes, at))) return at;
  out.usesQid = true;
  return wordEnd(bytes, at);
}

/** `bytes` ends with a line break, which stops every inner loop. */
function parseLines(path: string, bytes: Buffer, most: number, out: Parsed): void {
  out.rows = 0;
  out.bytes += bytes.length;
  const marked = out.line === 1 && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  for (let at = marked ? 3 : 0; at < bytes.length && out.totalRows < most; out.line++) {
    while (bytes[at] === SPACE || bytes[at] === TAB) at++;
    if (!endsWord(bytes[at])) {
      at = parsePairs(path, bytes, parseLabel(path, bytes, at, out), out);
      out.rows++;
      out.totalRows++;
    }
    while (bytes[at] !== LF && bytes[at] !== CR) at++;
    if (bytes[at++] === CR && at < bytes.length && bytes[at] === LF) at++;
  }
}

/** The file in pieces that end with a line break. A piece is overwritten by the next. */
async function* wholeLines({ path, chunks }: Input): AsyncGenerator<Buffer> {
  let buffer = Buffer.alloc(0);
  let held = 0;
  for await (const chunk of chunks) {
    if (held > LONGEST_LINE)
      throw new SvmlabError(
        'too-large',
        `${path}: a line is longer than 256 MiB. Put each row on its own line.`,
      );
    const size = held + chunk.length;
    if (size >= buffer.length) buffer = Buffer.concat([buffer.subarray(0, held)], 2 * size + 1);
    chunk.copy(buffer, held);
    // A CR at the very end may be half of a CRLF.
    const cut = chunk.lastIndexOf(LF) + 1 || chunk.subarray(0, -1).lastIndexOf(CR) + 1;
    if (cut > 0) yield buffer.subarray(0, held + cut);
    held = cut > 0 ? chunk.copy(buffer, 0, cut) : size;
  }
  if (held === 0) return;
  buffer[held] = LF;
  yield buffer.subarray(0, held + 1);
}

/** Parses up to `most` rows. It yields the same object each time. */
export async function* parseLibsvm(input: Input, most: number, needsLabels: boolean): AsyncGenerator<Parsed> {
  const out: Parsed = {
    rows: 0,
    labels: new Float64Array(0),
    ends: new Int32Array(0),
    indices: new Int32Array(0),
    values: new Float64Array(0),
    totalRows: 0,
    bytes: 0,
    line: 1,
    highestIndex: -1,
    usesZero: false,
    usesQid: false,
    fractional: false,
    labelled: needsLabels || undefined,
  };
  for await (const bytes of wholeLines(input)) {
    // A row takes two bytes at the least, and a pair four.
    if (bytes.length > 2 * out.labels.length) {
      out.labels = new Float64Array(bytes.length);
      out.ends = new Int32Array(bytes.length);
      out.indices = new Int32Array(Math.ceil(bytes.length / 2));
      out.values = new Float64Array(out.indices.length);
    }
    parseLines(input.path, bytes, most, out);
    if (out.rows > 0) yield out;
    if (out.totalRows >= most) return;
  }
}
