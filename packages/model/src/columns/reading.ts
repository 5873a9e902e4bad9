/** What a cell means, given how its column was read in training. Files and row objects are both read by these rules. */
import type { Reading } from '@svmlab/core';
import { PLAIN, readNumber, unitOf, type Readings } from './spelling.js';

const MISSING = /^(NA|<NA>|#?[Nn]\/[Aa]|NaN|nan|NAN|null|Null|NULL|\\N|\?)$/;
/** Among words, these may well be categories. */
const MISSING_QUANTITY = /^(n\.?a\.?|nat|none|nil|missing|\(?blank\)?|\.|--?|\u2013|\u2014)$/i;

export const unquoted = (text: string) => (/^'[^']*'$/.test(text) ? text.slice(1, -1).trim() : text);

/** A listed number is missing however it is written: −200 stands for −200.0 and −200,0. */
export function isMissing(text: string, { missing }: Reading, amongQuantities?: boolean): boolean {
  if (!missing) return MISSING.test(text) || (!!amongQuantities && MISSING_QUANTITY.test(text));
  return missing.some((mark) => mark === text || (PLAIN.test(mark) && readNumber(text).includes(+mark)));
}

/** Long text is left alone, since a run of accents takes quadratic time to put in order. */
export const normalised = (text: string, form = 'NFC') => (text.length > 1000 ? text : text.normalize(form));

/** A word without what changes when it is typed or saved again: case, width, spaces, quotes, a final dot, idle zeros. */
export function foldWord(word: string): string {
  const bare = normalised(unquoted(word), 'NFKC').toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '');
  return bare.length < 16 && PLAIN.test(bare) ? String(+bare) : bare;
}

/** Gives the training data's spelling of a word, if it has just one. */
export function speller(trained: readonly string[]): (word: string) => string {
  const known = new Set(trained);
  const byFold = new Map<string, string | undefined>();
  for (const word of trained) byFold.set(foldWord(word), byFold.has(foldWord(word)) ? undefined : word);
  return (word) => (known.has(word) ? word : (byFold.get(foldWord(word)) ?? word));
}

const CLOCK = /^(-?)(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?: ?([ap])\.?m\.?)?$/i;
const WORDED =
  /^(?:p(?=[\dt])|(?=\d))(?:([\d.]+) ?d(?:ays?)?,? ?)?t?(?:([\d.]+) ?h(?:(?:ou)?rs?)?,? ?)?(?:([\d.]+) ?m(?:in(?:ute)?s?)?,? ?)?(?:([\d.]+) ?s(?:ec(?:ond)?s?)?)?$/i;

/** A time of day or a duration: in hours for `h:mm`, and in minutes for `m:ss`. */
function readClock(text: string, unit: string): number {
  const seconds = unit === 'h:mm' ? 3600 : 60;
  const clock = CLOCK.exec(text);
  if (!clock) {
    const parts = WORDED.exec(text)?.slice(1);
    return parts?.some(Boolean)
      ? [86_400, 3600, 60, 1].reduce((total, size, k) => total + size * +(parts[k] ?? 0), 0) / seconds
      : NaN;
  }
  const [, sign, days = 0, first, second, third, fraction = '', half] = clock;
  const hours = half ? (+first % 12) + (/p/i.test(half) ? 12 : 0) : +first;
  const sixtieths = 60 * hours + +second;
  const last = +fraction.replace(',', '.');
  const total = third ? 60 * sixtieths + +third + last : ((sixtieths + last) * seconds) / 60;
  return ((sign ? -1 : 1) * (86_400 * +days + total)) / seconds;
}

/**
 * A number in a column of this unit. It may leave the unit out, unless it could then be on another scale. A currency
 * sign is allowed where training had no unit.
 */
export function readAmount(text: string, unit = ''): Readings {
  if (unit.includes(':')) {
    const value = text.length > 64 ? NaN : readClock(text, unit);
    return [value, value];
  }
  const sign = unitOf(text);
  // One year, two years.
  const at = unit && !unitOf(unit) ? text.lastIndexOf(unit) : -1;
  const readings = readNumber(
    at > 0 && [unit, unit[1] && `${unit}s`].includes(text.slice(at)) ? text.slice(0, at).trim() : text,
  );
  const fits = sign ? sign === unit || (!unit && sign !== '%') : unit !== '%' || readings.includes(0);
  return fits ? readings : [NaN, NaN];
}

/** Whether a true number, which cannot carry a unit, is on the column's scale. Among percentages it is a fraction. */
export const takesNumber = (value: number, { unit = '', largest = Infinity }: Reading) =>
  !unit.includes(':') && Math.abs(value) <= 2 * largest;

/** What a column's cells must be, for a message. */
export const expectedOf = ({ unit }: Reading) =>
  !unit
    ? 'a finite number with no unit'
    : unit.includes(':')
      ? `a time, as ${unit}`
      : `a number ${unit === '%' ? 'with its % sign' : `in ${unit}`}`;
