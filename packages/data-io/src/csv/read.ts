/** Delimited text. An ordinary row goes from bytes to columns, and any other to the sheet as strings. */
import { named, showValue } from '@svmlab/core/checks';
import { badFile } from '../errors.js';
import type { Input } from '../input.js';
import type { Settings } from '../options.js';
import { tableLimits, type CellStore, type RawTable } from '../table/cells.js';
import { SAMPLE } from '../table/opening.js';
import type { SheetRow } from '../table/sheet-row.js';
import { foldName } from '../table/roles.js';
import { createSheet, type Sheet } from '../table/sheet.js';
import { checkLines, linePieces, LONGEST_ROW, rowTooLong } from '../table/text.js';
import { chooseDialect, firstLines } from './dialect.js';
import { createSplitter, ESCAPED, textOf, UNFINISHED, type Dialect } from './split.js';
import { createTextCells } from './text-cells.js';

const LINE_FEED = 10;
const SPACE = 32;
const HASH = 35;
/** The first byte of a space that does not break. */
const WIDE_SPACE = 0xc2;

/** One column of decimal commas under its name looks just like two columns under a title. */
function checkNotOneColumn(path: string, records: readonly SheetRow[], start: number): void {
  const rows = records.slice(start);
  if (start === 0 || records[start - 1].cells[0].startsWith('#')) return;
  if (!rows.every(({ cells }) => /^[-+]?\d+(,\d+)?$/.test(cells.join()))) return;
  throw badFile(
    `${path} line ${rows[0].line}`,
    `${showValue(rows[0].cells.join())} could be two cells, or one number with a decimal comma. Say which with ${named('separator', ',')} or ${named('separator', ';')}.`,
  );
}

/** Whether a column may be wanted as text. Columns get their parts only later, so this errs towards yes. */
function wantedAsText(
  names: readonly string[],
  { keep = [], categorical = [], text = [], like, labelSuffix, target }: Settings,
) {
  const trained = like?.columns?.filter(({ type }) => type === 'categorical').map(({ name }) => name) ?? [];
  const labels = labelSuffix ? [target || like?.target?.name || String(names.length)] : [];
  const wanted = new Set([...keep, ...categorical, ...text, ...trained, ...labels].map(foldName));
  return (j: number) =>
    [names[j], `${j + 1}`, `column${j + 1}`, like?.names?.[j] ?? ''].some(
      (name) => name && wanted.has(foldName(name)),
    );
}

function createReader({ path, size }: Input, dialect: Dialect, settings: Settings, firstLine: number) {
  const { found, split, row: toStrings } = createSplitter(path, dialect);
  const { separator } = dialect;
  let put: ReturnType<typeof createTextCells>;
  let width = -1;
  let headings: Buffer[] = [];

  function open(store: CellStore, names: readonly string[], header?: readonly string[]) {
    width = names.length;
    headings = header?.map((name) => Buffer.from(name)) ?? [];
    put = createTextCells(store, width, wantedAsText(names, settings));
    return (row: number, { cells }: SheetRow) =>
      cells.slice(0, width).forEach((cell, j) => put.putString(j, row, cell));
  }
  const sheet: Sheet = createSheet({ name: path, format: 'csv', separator }, settings, {
    open,
    checkHeadless: (rows, start) =>
      separator === ',' && !settings.separator && checkNotOneColumn(path, rows, start),
  });

  function isHeader(bytes: Buffer): boolean {
    const { starts, ends, places } = found;
    for (let j = 0; j < width; j++) {
      const heading = headings[j];
      if (places[j] === ESCAPED) continue;
      if (ends[j] - starts[j] !== heading.length) return false;
      for (let k = 0; k < heading.length; k++) if (bytes[starts[j] + k] !== heading[k]) return false;
    }
    return true;
  }

  /** It has the table's width and a filled cell, and is no comment, repeated header or total. */
  function isOrdinary(bytes: Buffer): boolean {
    const { starts, ends, count } = found;
    if (count !== width || found.misquoted) return false;
    const length = ends[0] - starts[0];
    const first = bytes[starts[0]];
    if (headings.length > 0 && isHeader(bytes)) return false;
    if (first === HASH) return false;
    const letter = String.fromCharCode(first | 32);
    if (
      (letter === 't' || letter === 'g') &&
      length >= 5 &&
      length < 16 &&
      /total/i.test(textOf(found, bytes, 0))
    )
      return false;
    for (let j = 0; j < count; j++)
      if (ends[j] > starts[j] && bytes[starts[j]] > SPACE && bytes[starts[j]] !== WIDE_SPACE) return true;
    return false;
  }

  let line = firstLine;
  let taken = 0;

  /** Gives what is left of a record that is cut off inside quotes. */
  function take(bytes: Buffer, isLast: boolean): Buffer {
    const { cells } = sheet;
    let at = 0;
    for (let next; at < bytes.length && !sheet.isFull(); at = next, line += found.lines) {
      next = split(bytes, at, isLast);
      if (next === UNFINISHED) break;
      const row = isOrdinary(bytes) ? sheet.takeOrdinary(line, line + found.lines) : -1;
      if (row >= 0) put.putRecord(row, found, bytes);
      else if (next > at + 1) sheet.take(toStrings(bytes, line));
    }
    if (bytes.length - at > LONGEST_ROW && !sheet.isFull()) throw rowTooLong(`${path} line ${line}`);
    checkLines(path, line);
    taken += at;
    const most = Math.min(settings.rows ?? Infinity, tableLimits.row, tableLimits.cell / Math.max(1, width));
    if (taken > 0) cells.expectedRows = Math.ceil(Math.min(most, (1.25 * cells.rows * size) / taken));
    return Buffer.from(bytes.subarray(at));
  }
  return { sheet, take };
}

export async function readCsv(input: Input, settings: Settings): Promise<RawTable> {
  let reader: ReturnType<typeof createReader> | undefined;
  let held: Buffer[] = [];
  let length = 0;
  let enough = 0;
  let line = 1;
  function take(isLast: boolean): void {
    const bytes = held.length === 1 ? held[0] : Buffer.concat(held);
    const text = reader ? '' : bytes.toString();
    const waits = !reader && !isLast && firstLines(text).length <= SAMPLE && length < 2 ** 22;
    if (!waits) reader ??= createReader(input, chooseDialect(input.path, text, settings), settings, line);
    const rest = reader?.take(bytes, isLast) ?? bytes;
    held = rest.length > 0 ? [rest] : [];
    length = rest.length;
    // What is left is gone through again, so that waits until it has doubled.
    enough = 2 * length;
  }
  for await (let piece of linePieces(input, settings.encoding)) {
    for (; line <= (settings.skip ?? 0) && piece.length > 0; line++)
      piece = piece.subarray(piece.indexOf(LINE_FEED) + 1);
    length += piece.length;
    held.push(length >= enough && reader ? piece : Buffer.from(piece));
    if (length >= enough) take(false);
    if (reader?.sheet.isFull()) break;
  }
  take(true);
  return reader!.sheet.finish();
}
