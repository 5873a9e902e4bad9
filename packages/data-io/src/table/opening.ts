/** Finds where a table begins among the rows of a sheet. */
import type { Settings } from '../options.js';
import { judge, kindOf } from './header.js';
import { isBlank, isComment, type SheetRow } from './sheet-row.js';

/** How many rows decide where the table begins. */
export const SAMPLE = 100;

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
