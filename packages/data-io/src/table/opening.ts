/** Finds where a table begins among the rows of a sheet, and whether it begins with names. */
import { fitsEither, isMissing, readAmount, readDate, readNumber, unquoted } from '@svmlab/model/spelling';
import type { Settings } from '../options.js';
import { foldName } from './roles.js';
import { isMeasured } from './units.js';

export interface SheetRow {
  readonly cells: string[];
  readonly line: number;
  /** The line after its last. */
  readonly end: number;
  /** A quote in it is never closed, or is closed in the middle of a cell. */
  readonly misquoted?: boolean;
  /** Its first cell is in quotes. */
  readonly quoted?: boolean;
}

/** How many rows decide where the table begins. */
export const SAMPLE = 100;

export const isBlank = (cell: string) => cell.trim() === '';

/** The number of cells up to the last that is filled. */
export const filledWidth = (cells: readonly string[]) => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** The most common number of cells, and the share of rows that have it. Of equals, the first that is not 1. */
export function usualWidth(rows: readonly Pick<SheetRow, 'cells' | 'misquoted'>[]): {
  width: number;
  share: number;
} {
  const uncommented = rows.filter(({ cells }) => !cells[0].startsWith('#'));
  const voters = uncommented.length > 0 ? uncommented : rows;
  const counts = new Map<number, number>();
  for (const { cells, misquoted } of voters)
    if (!misquoted) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, count] = [...counts].sort(
    (a, b) => Number(a[0] === 1) - Number(b[0] === 1) || b[1] - a[1],
  )[0] ?? [1, 0];
  // R writes no name over its row names.
  const short = Number(
    width > 1 &&
      voters[0].cells.length === width - 1 &&
      (width > 2 || (voters[0] as SheetRow).quoted === true),
  );
  return { width, share: (count + short / 2) / Math.max(1, voters.length - short / 2) };
}

/** `likely` is a row of words above words, where types cannot tell. */
type Verdict = 'header' | 'likely' | 'data';

function kindOf(cell = ''): 'missing' | 'value' | 'word' {
  const text = unquoted(cell.trim());
  if (text === '' || isMissing(text, {}, true)) return 'missing';
  const isTime = text.includes(':') && fitsEither(readAmount(text, 'h:mm'));
  return fitsEither(readNumber(text)) || fitsEither(readDate(text)) || isTime || isMeasured(text)
    ? 'value'
    : 'word';
}

/** Names such as 0, 1, 2, …, which tools give to columns; or 400, 402, 404, …, as of wavelengths. */
function countsUp(cells: readonly string[]): boolean {
  const numbers = cells.filter((cell) => kindOf(cell) === 'value').map(Number);
  const step = numbers[1] - numbers[0];
  const starts = step === 1 && (numbers[0] === 0 || isYear(String(numbers[0])));
  const even = numbers.every((number, k) => Math.abs(number - numbers[0] - k * step) < 1e-9);
  return numbers.length >= (starts ? 3 : 6) && step !== 0 && even;
}

const isYear = (cell = '') => /^\s*(19|20)\d\d\s*$/.test(cell);
const isPeriod = (cell = '') => isYear(cell) || fitsEither(readDate(cell.trim()));

/** Words that stand above values, less the values in the row. Years or dates above other numbers are names. */
function namesOverValues(
  cells: readonly string[],
  below: readonly string[][],
  recurs: (cell: string, j: number) => boolean,
) {
  const tally = { words: 0, periods: 0, values: 0 };
  let last = '';
  cells.forEach((cell, j) => {
    const kind = kindOf(cell);
    if (kind === 'value' && !isPeriod(cell)) tally.values++;
    else if (kind !== 'missing') {
      const others = below.map((row) => row[j]).filter((other) => kindOf(other) !== 'missing');
      const most = (holds: (other: string) => boolean) => others.filter(holds).length > others.length / 2;
      if (kind === 'word')
        tally.words += Number(most((other) => kindOf(other) === 'value') && !recurs(cell, j));
      else {
        // A year among numbers of its own size may be one of them.
        const isNear = (other: string) =>
          isPeriod(other) || (isYear(cell) && Math.abs(Math.log2(Number(other) / Number(cell))) < 0.5);
        const follows =
          isYear(cell) &&
          [cells[j - 1], cells[j + 1]].some((next) => isYear(next) && Math.abs(+next - +cell) === 1);
        const isName = cell !== last && others.length > 0 && !most(follows ? isPeriod : isNear);
        tally[isName ? 'periods' : 'values']++;
        last = cell;
      }
    }
  });
  return tally;
}

function judge(cells: readonly string[], later: readonly SheetRow[], { like, target }: Settings): Verdict {
  const below = later.map((record) => record.cells).filter((row) => row.join() !== cells.join());
  const recurs = (cell: string, j: number) => below.some((row) => row[j]?.trim() === cell.trim());
  const known = new Set(
    [...(like?.columns ?? []).map(({ name }) => name), ...(target ? [target] : [])].map(foldName),
  );
  if (cells.some((cell, j) => kindOf(cell) === 'word' && known.has(foldName(cell)) && !recurs(cell, j)))
    return 'header';
  if (like?.names?.join() === cells.map((cell) => cell.trim()).join()) return 'header';
  if (countsUp(cells) && below.length > 0 && !below.some(countsUp)) return 'header';
  const { words, periods, values } = namesOverValues(cells, below, recurs);
  if (words > values || (values === 0 && periods > 1)) return 'header';
  if (values + periods > 0 || like?.columns) return 'data';
  return cells.some((cell, j) => !isBlank(cell) && recurs(cell, j)) ? 'data' : 'likely';
}

/** "#ff0000" and "#N/A" begin rows, so a line that could be one is a comment only if a space follows the mark. */
export const isComment = (cells: readonly string[], couldBeRow: boolean) =>
  cells[0].startsWith('#') && (!couldBeRow || /^#+\s/.test(cells[0]));

interface Opening {
  /** The place in `records` of the header, or of the first row if there is none. */
  readonly start: number;
  readonly header?: string[];
  /** The first column has R's row names, and the header an empty name for it. */
  readonly rowNames?: true;
}

/** Whether `names` is a header that is one cell short, above rows that each begin with a name or a number of their own. */
function headsRowNames(
  names: SheetRow,
  rows: readonly SheetRow[],
  settings: Settings,
  separator?: string,
): boolean {
  const { length } = names.cells;
  const firsts = rows.map(({ cells }) => cells[0]);
  if (names.cells.some(isBlank) || new Set(firsts).size < rows.length) return false;
  if (
    rows.some(({ cells }) => cells.length !== length + 1) ||
    rows.every(({ cells }) => isBlank(cells[length]))
  )
    return false;
  if (judge(rows[0].cells, rows.slice(1), settings) === 'header') return false;
  const verdict = judge(['', ...names.cells], rows, settings);
  if (names.quoted && rows.every(({ quoted }) => quoted)) return verdict !== 'data';
  // With commas, 1,5 and 2,5 may be decimals.
  const counts =
    firsts.every((cell, i) => /^\d+$/.test(cell) && (i === 0 || +cell > +firsts[i - 1])) &&
    (separator !== ',' || rows.length >= 8);
  return verdict === 'header' && length > 1 && (counts || firsts.every((cell) => kindOf(cell) === 'word'));
}

export function findOpening(records: readonly SheetRow[], settings: Settings, separator?: string): Opening {
  const lead = Math.max(
    0,
    records.findIndex(({ cells }) => !cells[0].startsWith('#')),
  );
  const { width } = usualWidth(records.slice(lead, lead + SAMPLE));
  const rows = records.filter(({ cells }) => !isComment(cells, cells.length === width)).slice(0, SAMPLE);
  if (rows.length === 0) return { start: records.length };
  const short = rows.findIndex(
    (row, k) => rows[k + 1]?.cells.length === row.cells.length + 1 && rows[k + 1].cells.length >= width,
  );
  const opens = short >= 0 && rows.slice(0, short).every(({ cells }) => cells.length < width);
  if (
    opens &&
    settings.header !== false &&
    headsRowNames(rows[short], rows.slice(short + 1), settings, separator)
  )
    return { start: records.indexOf(rows[short]), header: ['', ...rows[short].cells], rowNames: true };
  const full = rows.filter(({ cells }) => cells.length === width);
  const used = Array.from({ length: width }, (_, j) => j).filter((j) =>
    full.some(({ cells }) => !isBlank(cells[j])),
  );
  const filled = ({ cells }: SheetRow) => cells.filter((cell) => !isBlank(cell)).length;
  const verdictOn = (k: number) => judge(rows[k].cells, rows.slice(k + 1), settings);

  // A title is narrower than the table, or is padded to its width with empty cells.
  const wide = rows.findIndex(
    (row) => row.cells.length > (used.at(-1) ?? 0) && filled(row) > used.length / 2,
  );
  const above = rows.slice(0, Math.max(0, wide));
  const verdict = verdictOn(above.length);
  const titled = verdict === 'header' || (verdict === 'likely' && above.every((row) => filled(row) === 1));
  // With no header below it, a padded title is told from a row only by the numbers under its one word.
  const padded = used.length > 2 && kindOf(rows[above.length].cells[0]) === 'value';
  const isTitle = (row: SheetRow) =>
    width > 1 &&
    kindOf(row.cells[0]) === 'word' &&
    (row.cells.length === 1 || (filled(row) === 1 && (padded || row.cells[0] === 'sep=')));
  const untitled = Math.max(
    0,
    rows.findIndex((row) => !isTitle(row)),
  );
  const first =
    settings.skip !== undefined ? 0 : titled && settings.header !== false ? above.length : untitled;
  const start = records.indexOf(rows[first]);
  const named = verdictOn(first) !== 'data';

  // NumPy writes its header as a comment.
  const comment = records[start - 1]?.cells;
  if (!named && settings.header !== false && comment?.[0].startsWith('#')) {
    const names = comment[0] === '#' ? comment.slice(1) : comment.with(0, comment[0].replace(/^#+/, ''));
    if (names.length === width && judge(names, rows, settings) === 'header')
      return { start: start - 1, header: names };
  }
  return (settings.header ?? named) ? { start, header: rows[first].cells } : { start };
}
