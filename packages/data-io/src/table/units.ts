/** Finds the unit that a column's numbers are written in. */
import { fitsEither, foldUnit, readAmount, readNumber, unitOf } from '@svmlab/model/spelling';
import { someEntries, type Entries } from './entries.js';

const SUFFIX = /^(.*?\d)(\s?)((?:(?:sq|cu|fl)\.? )?[\p{L}°][\p{L}°/²³^·.\d]{0,15})$/u;
/** Any other word is a unit only after a space, and one that differs from it is not thought to be another unit. */
const KNOWN = new RegExp(
  '^([nµμumcdk]?m|in|inch|inche|ft|feet|yd|mi|mile|[µμumk]?g|Kg|KG|t|lb|oz|[µμmcd]?[lL]|cc|gal|ha|acre|sqft|' +
    '[nµμm]?s|sec|second|min|minute|h|hr|hour|day|week|month|year|yr|°[CF]?|[kMG]?Hz|[mk]V|mAh?|[mkM]Wh?|k?J|k?cal|' +
    '[hkM]?Pa|m?bar|psi|mmHg|hp|bhp|Nm|rpm|bpm|mph|kph|kmpl|mpg|[kKMGT]i?B|[kMG]bp|dB|px|ppm|ppb|m?mol|USD|EUR|GBP)' +
    '(\\^?[23²³])?(/.+)?$',
);

const isClock = (unit?: string) => !!unit?.includes(':');

/** A word, and not a sign or a time. */
const isMeasure = (unit?: string) => !!unit && !isClock(unit) && !unitOf(unit);

function suffixOf(text: string): { unit: string; spaced: boolean } | undefined {
  const [, number, space, word] = (text.length <= 64 && SUFFIX.exec(text)) || [];
  if (!number || !fitsEither(readNumber(number)) || fitsEither(readNumber(text))) return undefined;
  return { unit: /^[a-z]{2,}s$/i.test(word) ? word.slice(0, -1) : word, spaced: space !== '' };
}

/** A short word in capitals, as in 5G and 2M, is seldom a unit. */
const isKnown = (unit = '') => KNOWN.test(unit) || (unit.length > 2 && KNOWN.test(unit.toLowerCase()));

export const isMeasured = (text: string) => isKnown(suffixOf(text)?.unit);

/** Terms, capacities and ratios serve as names: 6 months and 1 year, 512 GB and 1 TB, 1:10 and 0. */
export const servesAsName = (unit = '') =>
  isClock(unit) || /^(day|week|month|year|yr|[kmgt]i?b)$/i.test(unit);

/** Whether the cell is a number, in whatever unit. `unit` is its column's. */
export function isAmount(text: string, unit?: string): boolean {
  if (fitsEither(readNumber(text))) return true;
  return isMeasure(unit) && isKnown(unit) && isMeasured(text);
}

const hasHalfDay = (text: string) => /[ap]\.?m\.?$/i.test(text);

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];

/** Beside 1:02:10, 59:30 is in minutes; beside 12:00:30, 09:05 is in hours. */
function clockUnit(texts: readonly string[]): string {
  const hours = (parts: number) =>
    median(
      texts.filter((text) => text.split(':').length === parts).map((text) => readAmount(text, 'h:mm')[0]),
    );
  if (texts.some(hasHalfDay)) return 'h:mm';
  const splitsSeconds = texts.some((text) => /^\d+:\d\d[.,]/.test(text));
  return splitsSeconds || hours(2) / hours(3) > Math.sqrt(60) ? 'm:ss' : 'h:mm';
}

export function findUnit(entries: Entries): string | undefined {
  const suffixes = new Map<string, { unit: string; size: number; distinct: number; spaced: boolean }>();
  const clocks: string[] = [];
  const rows = { all: 0, clocks: 0, suffixes: 0 };
  let sign: string | undefined;
  const numbered = someEntries(entries).filter(({ cell }) => typeof cell !== 'string' || /\d/.test(cell));
  // The 20s and the 1980s are no seconds.
  if (numbered.every(({ cell }) => /^\d+0s$/.test(String(cell)))) return undefined;
  for (const { cell, size } of numbered) {
    rows.all += size;
    if (typeof cell !== 'string') continue;
    if (unitOf(cell) && fitsEither(readNumber(cell))) sign ??= unitOf(cell);
    // 3D and 2M are no durations.
    if (/[a-z:]|^P|[AP]M$/.test(cell) && fitsEither(readAmount(cell, 'h:mm'))) {
      clocks.push(cell);
      rows.clocks += size;
    }
    const { unit, spaced = false } = suffixOf(cell) ?? {};
    if (!unit) continue;
    const seen = suffixes.get(foldUnit(unit)) ?? { unit, size: 0, distinct: 0 };
    const spelled = isKnown(seen.unit) ? seen.unit : unit;
    suffixes.set(foldUnit(unit), {
      unit: spelled,
      size: seen.size + size,
      distinct: seen.distinct + 1,
      spaced,
    });
    rows.suffixes += size;
  }
  const usual = [...suffixes.values()].sort((a, b) => b.size - a.size).at(0);
  // Beside km, m is no minute.
  if (rows.clocks > rows.all / 2 && (rows.clocks > (usual?.size ?? 0) || clocks.every(hasHalfDay)))
    return clockUnit(clocks);
  if (!usual || rows.suffixes <= rows.all / 2) return sign;
  const { unit } = usual;
  return isKnown(unit) || (usual.spaced && usual.distinct > 2 && suffixes.size === 1) ? unit : sign;
}
