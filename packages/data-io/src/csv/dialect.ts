/** Chooses what stands between the cells of delimited text, from its first lines. */
import { fitsEither, readNumber } from '@svmlab/model/spelling';
import type { Settings } from '../options.js';
import type { Layout } from '../source.js';
import { foldName } from '../table/roles.js';
import { SAMPLE, usualWidth } from '../table/opening.js';
import { isBlank, type SheetRow } from '../table/sheet-row.js';
import { createSplitter, type Dialect } from './split.js';

/** Commas come last: in a tie they are more likely to be decimal marks than the others are to be text. */
const SEPARATORS = ['\t', ';', '|', ','];

/** Of very long lines, a few are enough. */
const MOST_SAMPLED = { characters: 1 << 18, leastLines: 8 };

/** The first lines after any comments and empty lines at the top, of which there may be many. */
export function firstLines(text: string): string[] {
  const start = text.search(/^[^#\n]/m);
  return start < 0 ? [] : text.slice(start).split('\n', 2 * SAMPLE);
}

function dialectsOf(separator: string, lines: readonly string[]): Dialect[] {
  const opens = (quote: string) =>
    lines.some((line) => line.split(separator).some((cell) => cell.trim().startsWith(quote)));
  const quotes = opens("'") && !opens('"') ? (['"', "'"] as const) : (['"'] as const);
  if (separator !== '\t') return quotes.map((quote) => ({ separator, quote, runs: separator === ' ' }));
  const { width } = usualWidth(lines.filter(Boolean).map((line) => ({ cells: line.split('\t') })));
  return [{ separator, quote: '"', plainWidth: width > 1 ? width : undefined }];
}

function tryOut(path: string, dialect: Dialect, sample: Buffer) {
  const { split, row } = createSplitter(path, dialect);
  const rows: SheetRow[] = [];
  for (let at = 0; at < sample.length;) {
    at = split(sample, at, true);
    const record = row(sample, 0);
    if (!record.cells.every(isBlank)) rows.push(record);
  }
  const { width, share } = usualWidth(rows);
  let strayQuotes = 0;
  for (const { cells } of rows)
    for (const cell of cells)
      strayQuotes += Number(cell.includes('"') || cell.startsWith("'") !== cell.endsWith("'"));
  return { dialect, rows, width, share: width > 1 ? share : 0, strayQuotes };
}

/** As in `18.0   8   307.0`, and not in `12 500`. */
function isSeveralNumbers(cell: string): boolean {
  const isNumber = (text: string) => fitsEither(readNumber(text));
  return !isNumber(cell) && cell.split(/ +/).filter(isNumber).length > 1 && !/[a-z]{2}/i.test(cell);
}

/** For a model of one text: whether each line is that text, commas and all, as no cell is its name, a class or a number. */
function areTexts({ rows, dialect }: ReturnType<typeof tryOut>, { columns = [], target }: Layout): boolean {
  if (columns.length !== 1 || !columns[0].text || dialect.separator === '\t') return false;
  const wide = rows.filter(({ cells }) => cells.length > 1);
  if (wide.some(({ cells }) => cells.some((cell) => foldName(cell) === foldName(columns[0].name))))
    return false;
  const isAnswer = (cell: string) =>
    target?.classes?.includes(cell.trim()) ?? fitsEither(readNumber(cell.trim()));
  return wide.filter(({ cells }) => cells.some(isAnswer)).length <= rows.length / 2;
}

/** The dialect that gives the most records the same width. Of equals, the one that leaves the fewest quotes in cells. */
export function chooseDialect(path: string, text: string, { separator, like }: Settings): Dialect {
  let lines = firstLines(text);
  if (lines.length === 0) lines = text.split('\n', 2 * SAMPLE);
  let characters = 0;
  lines = lines.filter(
    (line, k) => (characters += line.length) < MOST_SAMPLED.characters || k < MOST_SAMPLED.leastLines,
  );
  const sample = Buffer.from(`${lines.join('\n')}\n`);
  const bestOf = (separators: readonly string[]) =>
    separators
      .flatMap((each) => dialectsOf(each, lines))
      .map((dialect) => tryOut(path, dialect, sample))
      .sort((a, b) => b.share - a.share || a.strayQuotes - b.strayQuotes)[0];
  // Under the name of a model's one feature, commas and spaces belong to the cells.
  const alone = like?.columns?.length === 1 && lines[0].replaceAll('"', '').trim() === like.columns[0].name;
  if (separator || alone) return bestOf([separator ?? '\t']).dialect;

  const best = bestOf(SEPARATORS.filter((each) => each === ',' || sample.includes(each)));
  if (like && areTexts(best, like)) return bestOf(['\t']).dialect;
  const hasTabs = best.dialect.separator === '\t' && best.share > 0;
  if (best.share >= 0.5 && !hasTabs) return best.dialect;
  // Columns that were lined up by eye have runs of tabs and spaces between them.
  const blanks = bestOf([' ']);
  if (hasTabs) {
    const crowded =
      best.rows.filter(({ cells }) => cells.some(isSeveralNumbers)).length > best.rows.length / 2;
    if (crowded && blanks.share >= Math.max(0.9, best.share)) return blanks.dialect;
    const tabs = tryOut(path, { separator: '\t', quote: '"', runs: true }, sample);
    const better = [tabs, blanks].find(({ share }) => share > best.share && share >= 0.9);
    return (better ?? best).dialect;
  }
  if (blanks.share >= 0.9) return blanks.dialect;
  return best.share > 0 ? best.dialect : { separator: ',', quote: '"' };
}
