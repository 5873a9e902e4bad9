/** Delimited text as records with their line numbers, and the choice of separator. */
import Papa from 'papaparse';

export interface CsvRecord {
  readonly cells: string[];
  readonly line: number;
  /** The line after its last. */
  readonly end: number;
  /** A quote in it is never closed, or is closed in the middle of a cell. */
  readonly misquoted: boolean;
}

/** Commas come last: in a tie they are more likely to be decimal marks than the others are to be text. */
const SEPARATORS = ['\t', ';', '|', ','];

export const isBlank = (cell: string) => cell.trim() === '';

/** Papa Parse sees a quote only at the very start of a cell. */
const unquote = (cell: string) =>
  /^\s+".*"\s*$/s.test(cell) ? cell.trim().slice(1, -1).replaceAll('""', '"') : cell;

/**
 * The records of `text`, which begins at line `line`, less the blank ones. `rest` is where the last one
 * begins if it is cut off inside quotes.
 */
export function parseRecords(
  text: string,
  separator: string,
  line: number,
): { records: CsvRecord[]; line: number; rest?: number } {
  const records: CsvRecord[] = [];
  const padded = /\s"/.test(text);
  let start = 0;
  let rest: number | undefined;
  Papa.parse<string[]>(text, {
    delimiter: separator,
    newline: '\n',
    step({ data, errors, meta }) {
      if (errors[0]?.code === 'MissingQuotes') rest = start;
      const cells = separator === ' ' ? data.filter(Boolean) : padded ? data.map(unquote) : data;
      const first = line;
      if (rest === undefined) {
        for (let at = start; at < meta.cursor; line++) at = text.indexOf('\n', at) + 1 || Infinity;
        start = meta.cursor;
      }
      if (errors.length > 0 || !cells.every(isBlank))
        records.push({ cells, line: first, end: line, misquoted: errors.length > 0 });
    },
  });
  return { records, line, rest };
}

/** The most common number of cells, and the share of records that have it. Of equals, the first that is not 1. */
export function usualWidth(records: readonly CsvRecord[]): { width: number; share: number } {
  const uncommented = records.filter(({ cells }) => !cells[0].startsWith('#'));
  const voters = uncommented.length > 0 ? uncommented : records;
  const counts = new Map<number, number>();
  for (const { cells, misquoted } of voters)
    if (!misquoted) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, count] = [...counts].sort(
    (a, b) => Number(a[0] === 1) - Number(b[0] === 1) || b[1] - a[1],
  )[0] ?? [1, 0];
  return { width, share: count / Math.max(1, voters.length) };
}

/** The separator that gives the most records the same width. */
export function detectSeparator(sample: string, given?: string): string {
  const spaced = (mark: string) =>
    mark !== ' ' && sample.includes(`${mark} "`) ? [mark, `${mark} `] : [mark];
  const score = (separator: string) => {
    const { width, share } = usualWidth(parseRecords(sample, separator, 1).records);
    return { separator, share: width > 1 ? share : 0 };
  };
  const [best] = (given ? [given] : SEPARATORS)
    .flatMap(spaced)
    .map(score)
    .sort((a, b) => b.share - a.share);
  if (given || best.share >= 0.5) return best.separator;
  return score(' ').share >= 0.9 ? ' ' : best.share > 0 ? best.separator : ',';
}
