/** Whether a row holds names or data, judged by the rows below it. */
import { fitsEither, isMissing, readAmount, readDate, readNumber, unquoted } from '@svmlab/model/spelling';
import type { Settings } from '../options.js';
import { foldName } from './roles.js';
import { isBlank, type SheetRow } from './sheet-row.js';
import { isMeasured } from './units.js';

/** `likely` is a row of words above words, where types cannot tell. */
type Verdict = 'header' | 'likely' | 'data';

export function kindOf(cell = ''): 'missing' | 'value' | 'word' {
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

export function judge(
  cells: readonly string[],
  later: readonly SheetRow[],
  { like, target }: Settings,
): Verdict {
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
