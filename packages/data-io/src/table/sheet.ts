/** Rows as people lay them out, in delimited text or a workbook: with titles, comments, repeated headers and totals. */
import { named, showValue } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { badFile, noRows } from '../errors.js';
import type { Settings } from '../options.js';
import { checkTableSize, createCellStore, type CellStore, type RawTable } from './cells.js';
import { findOpening, SAMPLE } from './opening.js';
import { filledWidth, isBlank, isComment, type SheetRow } from './sheet-row.js';
import { namesByPlace } from './roles.js';
import { readsAsSentences } from './sentences.js';

/** However many comments come first, the table's opening is looked for once there are so many cells. */
const MOST_WAITING_CELLS = 1 << 18;

interface Storing<Row> {
  /** Called once the columns are known. It gives the way to store a row's cells. */
  open(store: CellStore, names: readonly string[], header?: readonly string[]): (i: number, row: Row) => void;
  /** May refuse a table that has no header, and begins at `start`. */
  checkHeadless?(rows: readonly Row[], start: number): void;
}

function raggedRow(place: string, found: number, width: number, separator?: string): Error {
  const counts = `it has ${counted(found, 'cell')}, and the table has ${counted(width, 'column')}`;
  if (!separator)
    return badFile(place, `${counts}. Remove any notes beside the table, or set ${named('skip')}.`);
  const remedy =
    found > width
      ? `Put quotes around any cell that holds ${showValue(separator)}${separator === ',' ? ', such as a decimal comma' : ''}`
      : 'Write every cell, even an empty one, and remove any notes below the table';
  return badFile(place, `${counts}. ${remedy}; or set ${named('separator')} or ${named('skip')}.`);
}

/** Lines that are passed over for one reason. */
function createSkips(what: string) {
  let count = 0;
  let example = '';
  return {
    add({ line, cells }: SheetRow): void {
      if (count++ === 0) example = `line ${line}: ${showValue(cells.filter(Boolean).join(' '))}`;
    },
    warnings: () => (count > 0 ? [`Skipped ${counted(count, 'line')} of ${what} (${example}).`] : []),
  };
}

export type Sheet = ReturnType<typeof createSheet<SheetRow>>;

export function createSheet<Row extends SheetRow>(
  source: RawTable['source'],
  settings: Settings,
  storing: Storing<Row>,
) {
  const { name: path, separator } = source;
  const unit = separator ? 'line' : 'row';
  const most = settings.rows ?? Infinity;
  const cells = createCellStore(path);
  const skippedLines: number[] = [];
  const titles = createSkips('titles, repeated headers or totals');
  const doubtful = createSkips('comments that could be rows, which need their first # taken off');
  const waiting = { rows: [] as Row[], uncommented: 0, cells: 0 };
  let table:
    | {
        names: string[];
        header?: string[];
        index?: number[];
        opensWithText: boolean;
        store(i: number, row: Row): void;
      }
    | undefined;
  /** A row must reach the last column that has a name. */
  let leastWidth = 0;
  /** A row of totals is held back until it is known whether the table ends with it. */
  let total: Row | undefined;
  let totalsAreData = false;
  /** How many rows there were, with the last text that reads as a total. */
  let rowsAtTextTotal = -1;
  /** Rows with no filled cell. Those after the last row put nothing out of step, and are not counted. */
  const empty = { count: 0, pending: 0, first: 0 };
  let nextLine = 0;
  /** Answers are matched to rows by their order, so to predict, a row of missing values is a row. */
  const predicting = !!settings.like && settings.target === false;
  const unfilled = new Set<number>();
  /** The lines of such rows, until a filled one shows that they are inside the table. */
  const held: number[] = [];

  const isFull = () => cells.rows >= most;
  const fits = (row: readonly string[]) =>
    row.length >= leastWidth && filledWidth(row) <= table!.names.length;

  /** A stray quote swallows the lines after it, so not even a title may have one. */
  function checkQuotes({ misquoted, line }: Row): void {
    const problem =
      'a quote is never closed, or closes in the middle of a cell. Inside quotes, write a quote twice.';
    if (misquoted) throw badFile(`${path} line ${line}`, problem);
  }

  function skip(row: Row): void {
    checkTableSize(path, skippedLines.push(row.line), 0);
    if (!/^#|^sep=/.test(row.cells[0])) titles.add(row);
  }

  function add(row: Row): void {
    const { names, store } = table!;
    if (!fits(row.cells))
      throw raggedRow(`${path} ${unit} ${row.line}`, row.cells.length, names.length, separator);
    empty.count = empty.pending;
    const later = held.findIndex((at) => at > row.line);
    for (const at of held.splice(0, later < 0 ? held.length : later)) if (!isFull()) cells.addRow(at);
    if (!isFull()) store(cells.addRow(row.line), row);
  }

  /** A tab too many, as in a file that was lined up by eye. */
  function closedUp(row: Row): Row {
    if (separator !== '\t' || fits(row.cells)) return row;
    const filled = row.cells.filter(Boolean);
    return filled.length === table!.names.length ? { ...row, cells: filled } : row;
  }

  function takeInTable(given: Row): void {
    const { header, names, index } = table!;
    checkQuotes(given);
    const row = closedUp(given);
    for (let line = nextLine; line < row.line; line++) {
      // In a table of one column, an empty line is all that there is of such a row.
      if (predicting && (names.length === 1 || !separator || unfilled.has(line)))
        checkTableSize(path, held.push(line), 0);
      else if (empty.pending++ === 0) empty.first = line;
    }
    nextLine = row.end;
    const couldBeRow = fits(row.cells);
    const isProse = table!.opensWithText && couldBeRow;
    const comment = !isProse && isComment(row.cells, couldBeRow);
    if (comment || header?.slice(index?.length).every((name, j) => name === row.cells[j])) {
      if (comment && couldBeRow && filledWidth(row.cells) > 1) doubtful.add(row);
      return skip(row);
    }
    if (total) {
      add(total);
      total = undefined;
      totalsAreData = true;
    }
    const isTotal = cells.rows > 0 && /^\s*(grand )?totals?:?\s*$/i.test(row.cells[0]);
    if (isTotal && !isProse && !totalsAreData) total = row;
    else add(row);
    if (isTotal && isProse && names.length > 1) rowsAtTextTotal = cells.rows;
  }

  function open(): void {
    let rows = waiting.rows.splice(0);
    waiting.uncommented = waiting.cells = 0;
    if (rows.length === 0) return;
    if (!separator) {
      const width = rows.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
      rows = rows.map((row) => ({
        ...row,
        cells: Array.from({ length: width }, (_, j) => row.cells[j] ?? ''),
      }));
    }
    const { start, header, rowNames } = findOpening(rows, settings, separator);
    for (const row of rows.slice(0, start + Number(!!header))) checkQuotes(row);
    rows.slice(0, start).forEach(skip);
    if (start === rows.length) return;
    if (!header) storing.checkHeadless?.(rows, start);
    const tidy = (name: string) => name.trim().replace(/^'(.*)'$|\s+/g, (_, inner) => inner ?? ' ');
    const names = header?.map(tidy) ?? rows[start].cells.map(() => '');
    const firsts = rows.slice(start).flatMap(({ cells: [first] }) => (first.startsWith('#') ? [] : first));
    // A message may begin with # or be "Total".
    const opensWithText =
      readsAsSentences(firsts) ||
      !!settings.text?.includes(names[0] || '1') ||
      !!settings.like?.columns?.some(({ name, text }) => text && (name === names[0] || names.length === 1));
    table = {
      names,
      header,
      index: rowNames && [0],
      opensWithText,
      store: storing.open(cells, names, header),
    };
    // A workbook leaves out a row's last cells if they are empty.
    if (separator) leastWidth = filledWidth(header ?? rows[start].cells);
    nextLine = header ? rows[start].end : rows[start].line;
    for (const row of rows.slice(start + Number(!!header))) if (!isFull()) takeInTable(row);
  }

  function take(row: Row): void {
    if (!row.misquoted && row.cells.every(isBlank)) {
      if (predicting && row.cells.length > 1) checkTableSize(path, unfilled.add(row.line).size, 0);
    } else if (table) takeInTable(row);
    else {
      waiting.rows.push(row);
      waiting.cells += row.cells.length;
      if (!row.cells[0].startsWith('#')) waiting.uncommented++;
      if (waiting.uncommented > SAMPLE || (waiting.cells > MOST_WAITING_CELLS && waiting.rows.length > 8))
        open();
    }
  }

  /** Adds a row that needs no judging, and gives its number, for the caller to fill. −1 if it must go to `take`. */
  function takeOrdinary(line: number, end: number): number {
    if (line !== nextLine || total || held.length > 0) return -1;
    nextLine = end;
    empty.count = empty.pending;
    return cells.addRow(line);
  }

  function finish(): RawTable {
    if (!table) open();
    if (!table) throw noRows(path);
    if (total) skip(total);
    const { names, header, index } = table;
    const warnings = [...titles.warnings(), ...doubtful.warnings()];
    if (rowsAtTextTotal === cells.rows)
      warnings.push(
        'The last row begins with "Total", and is read as a text. If it is a row of totals, delete it.',
      );
    if (empty.count > 0)
      warnings.push(`Skipped ${counted(empty.count, 'empty row')} (the first is ${unit} ${empty.first}).`);
    if (!header && settings.header === undefined && !settings.like?.columns)
      warnings.push(
        'It seems to have no header, so the columns are column1, column2 and so on. If it has one, use `header: true`.',
      );
    // Spreadsheets add empty columns at the end. Where columns are matched by place, those still count.
    const byPlace = !header && settings.like && namesByPlace(names.length, settings.like);
    const used = byPlace ? names.length : names.findLastIndex((name, j) => name || !cells.isEmpty(j)) + 1;
    return {
      source: { ...source, header: !!header, skippedLines },
      names: names.slice(0, used),
      index,
      cells,
      unit,
      warnings,
    };
  }

  return { cells, isFull, take, takeOrdinary, finish };
}
