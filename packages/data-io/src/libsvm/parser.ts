/**
 * LIBSVM text, a piece of the file at a time:
 *
 *   label[,label…] [qid:N] index:value index:value … [# comment]
 */
import { SvmlabError } from '@svmlab/core';
import type { Input } from '../input.js';
import { parseDecimal } from './decimal.js';
import { labelFault, pairFault } from './faults.js';
import { ENDS_WORD, takePair, takePlainPairs, wordEnd, type Pairs } from './pairs.js';

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const LOWER_Q = 113;

/** Room after a piece for a last line break, and for reading four bytes from it. */
const SLACK = 4;
const LONGEST_LINE = 2 ** 28;

/** The rows of one piece, in arrays that the next piece overwrites, and running totals for the file. */
export interface Parsed extends Pairs {
  rows: number;
  /** NaN on the lines of a file that has no labels. */
  labels: Float64Array;
  /** Where each row ends in `indices` and `values`. */
  ends: Int32Array;

  totalRows: number;
  bytes: number;
  line: number;
  highestIndex: number;
  usesZero: boolean;
  usesQid: boolean;
  fractional: boolean;
  /** Undefined until the first row decides. */
  labelled: boolean | undefined;
  /** Is given each line's first word that is not one number, unless those are faults. It tells if that is a list of labels. */
  readonly takeList?: (row: number, word: string, place: string) => boolean;
}

const wordAt = (bytes: Buffer, at: number) => bytes.toString('utf8', at, wordEnd(bytes, at));

/** Reads the pairs from `at` to the end of the line as the next row, and gives the place where they stop. */
function parsePairs(path: string, bytes: Buffer, view: DataView, at: number, out: Parsed): number {
  const first = out.count;
  out.previous = -1;
  for (;;) {
    at = takePlainPairs(bytes, view, at, out);
    while (bytes[at] === SPACE || bytes[at] === TAB) at++;
    if (ENDS_WORD[bytes[at]]) break;
    const end = wordEnd(bytes, at);
    if (!takePair(bytes, at, end, out))
      throw pairFault(`${path} line ${out.line}`, wordAt(bytes, at), out.previous);
    at = end;
  }
  out.highestIndex = Math.max(out.highestIndex, out.previous);
  if (out.count > first && out.indices[first] < 0) out.usesZero = true;
  out.ends[out.rows] = out.count;
  return at;
}

/** Reads the label and any query ID, and gives the place after them. */
function parseLabel(path: string, bytes: Buffer, start: number, out: Parsed): number {
  let at = wordEnd(bytes, start);
  const label = (out.labels[out.rows] = parseDecimal(bytes, start, at));
  out.labelled ??= !wordAt(bytes, start).includes(':');
  if (!out.labelled) return start;
  if (!Number.isFinite(label)) {
    const word = wordAt(bytes, start);
    const place = `${path} line ${out.line}`;
    if (!out.takeList?.(out.totalRows, word, place)) throw labelFault(place, word);
    if (word.includes(':')) at = start;
  } else if (Math.floor(label) !== label) out.fractional = true;
  while (bytes[at] === SPACE || bytes[at] === TAB) at++;
  if (bytes[at] !== LOWER_Q || !/^qid:\d+$/.test(wordAt(bytes, at))) return at;
  out.usesQid = true;
  return wordEnd(bytes, at);
}

/** `bytes` ends with a line break, which stops every inner loop. */
function parseLines(path: string, bytes: Buffer, most: number, out: Parsed): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  out.rows = out.count = 0;
  out.bytes += bytes.length;
  const marked = out.line === 1 && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  for (let at = marked ? 3 : 0; at < bytes.length && out.totalRows < most; out.line++) {
    while (bytes[at] === SPACE || bytes[at] === TAB) at++;
    if (!ENDS_WORD[bytes[at]]) {
      at = parsePairs(path, bytes, view, parseLabel(path, bytes, at, out), out);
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
    if (size + SLACK > buffer.length) buffer = Buffer.concat([buffer.subarray(0, held)], 2 * size + SLACK);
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
export async function* parseLibsvm(
  input: Input,
  most: number,
  needsLabels: boolean,
  takeList?: Parsed['takeList'],
): AsyncGenerator<Parsed> {
  const out: Parsed = {
    rows: 0,
    labels: new Float64Array(0),
    ends: new Int32Array(0),
    indices: new Int32Array(0),
    values: new Float64Array(0),
    count: 0,
    previous: -1,
    totalRows: 0,
    bytes: 0,
    line: 1,
    highestIndex: -1,
    usesZero: false,
    usesQid: false,
    fractional: false,
    labelled: needsLabels || undefined,
    takeList,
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
