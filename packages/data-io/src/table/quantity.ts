/** Reads a column as numbers or as dates, and settles which of two conventions it follows. */
import type { Reading, SvmlabError } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import {
  expectedOf,
  fitsEither,
  readAmount,
  readDate,
  readNumber,
  takesNumber,
  unitOf,
  type Readings,
} from '@svmlab/model/spelling';
import { EMPTY, WORD, type Cell } from './cells.js';
import { kindOf, kinds, type Entries } from './entries.js';
import { isAmount } from './units.js';

/** 0 is the decimal dot, or day first; 1 is the decimal comma, or month first. See `Readings`. */
export type Convention = 0 | 1;

export type Scale = Pick<Reading, 'unit' | 'largest'>;

export interface Quantity extends Scale {
  readonly type: 'numeric' | 'date';
  readonly entries: Entries;
  /** Each entry under each convention. */
  readonly readings: readonly [Float64Array, Float64Array];
  /** The convention that some cell proves. */
  readonly proven?: Convention;
  /** The first row that reads two ways, where nothing in the column settles it. */
  readonly ambiguous?: number;
  /** Some cell has a dot. */
  readonly dotted: boolean;
  /** Its dots are likely to stand between thousands, as in 850, 920, 1.100. */
  readonly looksGrouped: boolean;
  /** How many rows are readable, and how many are neither that nor missing. */
  readonly good: number;
  readonly bad: number;
  readonly badEntries: readonly number[];
  readonly firstBad: number;
}

/** Makes an error about row i of the column. */
export type Fault = (i: number, problem: string) => SvmlabError;

interface Rules extends Scale {
  readonly given?: Convention;
  /** A true boolean counts as 0 or 1. */
  readonly takesBooleans?: boolean;
  isMissing(text: string): boolean;
}

function readCell(type: Quantity['type'], cell: NonNullable<Cell>, rules: Rules): Readings {
  if (typeof cell === 'string') return type === 'date' ? readDate(cell) : readAmount(cell, rules.unit);
  const fits =
    type === 'numeric' && (typeof cell === 'number' || rules.takesBooleans) && takesNumber(+cell, rules);
  return fits ? [+cell, +cell] : [NaN, NaN];
}

export function readQuantity(type: Quantity['type'], entries: Entries, rules: Rules): Quantity {
  const { count, sizes, firstRows } = entries;
  const { unit, largest } = rules;
  const first = new Float64Array(count).fill(NaN);
  const second = first.slice();
  const present = new Uint8Array(count);
  const fitsOnly = [0, 0];
  let ambiguous = Infinity;
  let dotted = false;
  let largestWhole = 0;
  let endsInZero = false;
  for (let e = 0; e < count; e++) {
    const cell = entries.cell(e);
    if (cell === null) continue;
    const [a, b] = readCell(type, cell, rules);
    first[e] = a;
    second[e] = b;
    if (Number.isNaN(a) && Number.isNaN(b)) {
      if (typeof cell === 'string' && rules.isMissing(cell)) continue;
    } else if (Number.isNaN(a) || Number.isNaN(b)) fitsOnly[Number.isNaN(a) ? 1 : 0] += sizes[e];
    else if (a === b) largestWhole = Math.max(largestWhole, Math.abs(a));
    else {
      ambiguous = Math.min(ambiguous, firstRows[e]);
      endsInZero ||= b % 10 === 0;
    }
    dotted ||= typeof cell === 'string' && !Number.isNaN(b) && cell.includes('.');
    present[e] = 1;
  }
  const proven =
    rules.given ?? (fitsOnly[0] + fitsOnly[1] === 0 ? undefined : fitsOnly[0] >= fitsOnly[1] ? 0 : 1);
  const values = proven === 1 ? second : first;
  const tally = { good: 0, bad: 0, badEntries: [] as number[], firstBad: Infinity };
  for (let e = 0; e < count; e++) {
    if (!present[e]) continue;
    tally[Number.isNaN(values[e]) ? 'bad' : 'good'] += sizes[e];
    if (!Number.isNaN(values[e])) continue;
    tally.badEntries.push(e);
    tally.firstBad = Math.min(tally.firstBad, firstRows[e]);
  }
  // Whatever writes 1.100 for 1.1 writes 850.000 for 850, and prices seldom have three decimals.
  const isMoney = !!unit && unit !== '%' && !!unitOf(unit);
  const looksGrouped = largestWhole < 1000 && (isMoney || largestWhole >= (endsInZero ? 1 : 100));
  const doubt = proven === undefined && ambiguous < Infinity ? ambiguous : undefined;
  return {
    type,
    entries,
    readings: [first, second],
    unit,
    largest,
    proven,
    ambiguous: doubt,
    dotted,
    looksGrouped,
    ...tally,
  };
}

/** The whole column. It takes over the array of the cells, unless a number in that has to change. */
export function valuesOf({ entries, readings }: Quantity, convention: Convention): Float64Array {
  const { forms, values: found, codes, words } = entries.column;
  const ofEntry = readings[convention];
  const factors = Object.values(kinds).map((kind) => {
    if (entries.sizes[words.count + kind] === 0) return 1;
    if (Number.isNaN(ofEntry[words.count + kind])) return NaN;
    return kind === (convention === 0 ? kinds.eitherComma : kinds.eitherDot) ? 1000 : 1;
  });
  const same = factors.every((factor) => factor === 1);
  const values = same && found.length > 0 ? found : new Float64Array(forms.length);
  if (same && words.count === 0 && !forms.includes(EMPTY)) return values;
  for (let i = 0; i < forms.length; i++) {
    const form = forms[i];
    if (form === EMPTY) values[i] = NaN;
    else if (form === WORD) values[i] = ofEntry[codes[i]];
    else if (!same) {
      const factor = factors[kindOf(form, found[i])];
      values[i] = factor === 1 ? found[i] : Math.round(factor * found[i]);
    }
  }
  return values;
}

/** Why the first bad cell among numbers or dates is not one. */
export function whyBad({ type, proven, unit, entries, firstBad }: Quantity, trained?: Reading): string {
  const cell = entries.cellOfRow(firstBad);
  const text = String(cell);
  const shown = showValue(cell);
  const readings = type === 'date' ? readDate(text) : readAmount(text, unit);
  const fitsOther = proven !== undefined && typeof cell === 'string' && !Number.isNaN(readings[1 - proven]);
  if (type === 'date')
    return `${shown} is not a date${fitsOther ? ` with the ${['day', 'month'][proven]} first` : ''}`;
  if (fitsOther) return `${shown} is not a number with a decimal ${['dot', 'comma'][proven]}`;
  if (trained && (unit || fitsEither(readNumber(text))))
    return `${shown} is not ${expectedOf({ unit })}, as the training data had`;
  if (unit && isAmount(text, unit))
    return `${shown} is not ${expectedOf({ unit })}, so the cells are in different units`;
  return `${shown} is not ${unit ? expectedOf({ unit }) : /^[-+]?inf/i.test(text) ? 'a finite number' : 'a number'}`;
}

interface Hints {
  /** What the file's other columns of this type prove, if they agree. */
  readonly file?: Convention;
  readonly training?: Convention;
  /** The training data had dots between the thousands of this column. */
  readonly grouped?: boolean;
  readonly separator?: string;
}

function usualConvention(
  { type, looksGrouped }: Quantity,
  text: string,
  { training, grouped, separator }: Hints,
): Convention | undefined {
  if (type === 'date') return training ?? (/^\d+\.\d+\./.test(text) ? 0 : undefined);
  if (grouped) return 1;
  // Semicolons between cells are the mark of a place that writes decimal commas.
  if (separator === ';') return training === (text.includes(',') ? 1 : 0) ? training : undefined;
  if (text.includes(',')) return training;
  if (training === 0) return 0;
  return looksGrouped || (training === 1 && separator !== ',') ? undefined : 0;
}

/** The convention of a column in which a cell reads two ways. */
export function settle(quantity: Quantity, hints: Hints, fault: Fault): Convention {
  const { type, ambiguous, entries, unit } = quantity;
  const text = String(entries.cellOfRow(ambiguous!));
  const convention = hints.file ?? usualConvention(quantity, text, hints);
  if (convention !== undefined) return convention;
  const [dot, comma] = readAmount(text, unit);
  throw fault(
    ambiguous!,
    type === 'date'
      ? `${showValue(text)} could have the day or the month first. Say which with ${named('dateOrder', 'dmy')} or ${named('dateOrder', 'mdy')}.`
      : `${showValue(text)} could be ${dot} or ${comma}. Name the decimal mark with ${named('decimal', '.')} or ${named('decimal', ',')}`,
  );
}
