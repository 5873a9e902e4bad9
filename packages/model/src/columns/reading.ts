/** What a cell means, given how its column was read in training. Files and row objects are both read by these rules. */
import type { Reading } from '@svmlab/core';
import { fitsEither, PLAIN, readNumber, unitOf, type Readings } from './spelling.js';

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
  // Version 1.10 is not 1.1.
  return bare.length < 16 && /^[-+]?\d+(\.0+)?$/.test(bare) ? String(+bare) : bare;
}

/** Gives the training data's spelling of a word, if it has just one. */
export function speller(trained: readonly string[]): (word: string) => string {
  const known = new Set(trained);
  const byFold = new Map<string, string | undefined>();
  for (const word of trained) {
    // A spreadsheet saves 2.50 as 2.5.
    const resaved = word.length < 16 && PLAIN.test(word) ? String(+word) : word;
    for (const fold of new Set([word, resaved].map(foldWord)))
      byFold.set(fold, byFold.has(fold) ? undefined : word);
  }
  return (word) => (known.has(word) ? word : (byFold.get(foldWord(word)) ?? word));
}

const CLOCK = /^(-?)(?:(\d+) days?,? \+?)?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?: ?([ap])\.?m\.?|Z)?$/i;
const WORDED =
  /^(?:p(?=[\dt])|(?=\d))(?:([\d.]+) ?d(?:ays?)?,? ?)?t?(?:([\d.]+) ?h(?:(?:ou)?rs?)?,? ?)?(?:([\d.]+) ?m(?:in(?:ute)?s?)?,? ?)?(?:([\d.]+) ?s(?:ec(?:ond)?s?)?)?$/i;

/** A time of day or a duration: in hours for `h:mm`, and in minutes for `m:ss`. */
function readClock(text: string, unit: string): number {
  const seconds = unit === 'h:mm' ? 3600 : 60;
  const clock = CLOCK.exec(text.replace(/^(1[0-2]|0?\d)(?= ?[ap]\.?m\.?$)/i, '$1:00'));
  if (!clock) {
    const parts = WORDED.exec(text)?.slice(1);
    return parts?.some(Boolean)
      ? [86_400, 3600, 60, 1].reduce((total, size, k) => total + size * +(parts[k] ?? 0), 0) / seconds
      : NaN;
  }
  const [, sign, days, first, second, third, fraction = '', half] = clock;
  const hours = half ? (+first % 12) + (/p/i.test(half) ? 12 : 0) : +first;
  const sixtieths = 60 * hours + +second;
  const last = +fraction.replace(',', '.');
  const total = third ? 60 * sixtieths + +third + last : ((sixtieths + last) * (half ? 3600 : seconds)) / 60;
  // As Python writes it, -1 day, 23:00:00 is an hour back.
  return (days ? 86_400 * +(sign + days) + total : sign ? -total : total) / seconds;
}

/** Letter case tells mW from MW and Mb from MB, but kg, Kg and KG are one. */
export const foldUnit = (unit: string) =>
  /^(.|m(wh?|j|v|hz|pa)|[kmgt]i?b(ps?)?)(\/|$)/i.test(unit)
    ? unit.replace(/^K(?=b)/i, 'k').replace(/^L$/, 'l')
    : unit.toLowerCase();

function withoutUnit(text: string, unit: string): string {
  // One year, two years.
  const plural = unit[1] && !/s$/i.test(unit) && /s$/i.test(text) ? 1 : 0;
  const at = text.length - unit.length - plural;
  return at > 0 && foldUnit(text.slice(at, at + unit.length)) === foldUnit(unit)
    ? text.slice(0, at).trim()
    : text;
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
  const readings = readNumber(unit && !unitOf(unit) ? withoutUnit(text, unit) : text);
  const fits = sign ? sign === unit || (!unit && sign !== '%') : unit !== '%' || readings.includes(0);
  return fits ? readings : [NaN, NaN];
}

/** Whether a true number, which cannot carry a unit, is on the column's scale. Among percentages it is a fraction. */
export const takesNumber = (value: number, { unit = '', largest = Infinity }: Reading) =>
  !unit.includes(':') && Math.abs(value) <= 2 * largest;

/** What a column's cells must be, for a message. */
export function expectedOf({ unit }: Reading, cell?: unknown): string {
  const readings = typeof cell === 'string' && readAmount(cell, unit);
  if (readings && fitsEither(readings)) return `plainly ${readings.join(' or ')}`;
  if (!unit) return 'a finite number with no unit';
  return unit.includes(':')
    ? `a time, as ${unit}`
    : `a number ${unit === '%' ? 'with its % sign' : `in ${unit}`}`;
}
