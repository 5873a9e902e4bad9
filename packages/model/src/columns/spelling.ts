/** How one cell spells a number or a date, in a file and in a row object alike. */

/**
 * A cell's value under each of two conventions, NaN under one that it does not fit. For numbers these are
 * the decimal dot and the decimal comma; for dates, day first and month first.
 */
export type Readings = readonly [number, number];

const NEITHER: Readings = [NaN, NaN];

export const PLAIN = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const DOT_GROUPS = /^[-+]?[1-9]\d{0,2}([,'\u2019\s])(\d{2,3}\1)*\d{3}(\.\d*)?$/;
const COMMA_GROUPS = /^[-+]?[1-9]\d{0,2}([.'\u2019\s])(\d{3}\1)*\d{3}(,\d*)?$/;
/** What no spelling of a number has, and most words and dates do. */
const NO_NUMBER = /[a-df-z:/]|\d-\d/i;
const UNIT = /[%\p{Sc}]/u;
const WITH_UNIT = /^([-+]?)\p{Sc}\s?([-+]?[\d.,].*)$|^(.*\d)\s?[%\p{Sc}]$/u;

/** The per cent or currency sign in a number. */
export const unitOf = (text: string) => UNIT.exec(text)?.[0];

export function readNumber(text: string): Readings {
  if (PLAIN.test(text)) {
    const value = Number(text);
    if (!Number.isFinite(value)) return NEITHER;
    const dot = text.indexOf('.');
    if (dot < 0) return [value, value];
    return [value, dot === text.length - 4 && COMMA_GROUPS.test(text) ? Number(text.replace('.', '')) : NaN];
  }
  if (text.length > 64 || NO_NUMBER.test(text) || !/[\d\uFF10-\uFF19]/.test(text)) return NEITHER;
  const ascii = text.replace(/[\uFF01-\uFF5E]/g, (wide) => wide.normalize('NFKC')).replaceAll('\u2212', '-');
  // Accounts put a negative amount in brackets, or its sign after it.
  const signed = ascii.replace(/^\((.*)\)$|^(.*\d)-$/, '-$1$2');
  const bare = signed.replace(WITH_UNIT, '$1$2$3');
  const percent = signed.endsWith('%') && bare !== signed;
  const value = (plain: string) => {
    const number = PLAIN.test(plain) ? Number(plain) : NaN;
    if (!Number.isFinite(number)) return NaN;
    return !percent ? number : /e/i.test(plain) ? number / 100 : Number(`${plain}e-2`);
  };
  const withoutGroups = (groups: RegExp) => {
    const mark = groups.exec(bare)?.[1];
    return mark ? bare.replaceAll(mark, '') : bare;
  };
  const comma = withoutGroups(COMMA_GROUPS);
  return [value(withoutGroups(DOT_GROUPS)), comma.includes('.') ? NaN : value(comma.replace(',', '.'))];
}

export const MONTHS =
  'january february march april may june july august september october november december'.split(' ');
const TIME =
  /(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT|([-+])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$|^(\d{4})-(\d\d)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(?:[a-z]+, )?(\d\d?)(?:st|nd|rd|th|\.)?[- ]([a-z]{3,9})\.?,?[- ](\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^(?:[a-z]+, )?([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i;
export const DAY_MS = 86_400_000;

/** In ISO form, without the time at midnight. An invalid date has none. */
export const dateText = (date: Date): string | undefined => date.toJSON()?.replace('T00:00:00.000Z', '');

/** In milliseconds. Two-digit years fall in 1969 to 2068, as in POSIX. */
function midnight(year: string, month: string, day: string): number {
  const m = /\d/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((name) => name.startsWith(month.toLowerCase()));
  const date = new Date(0);
  date.setUTCFullYear(Number(year) + (year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900), m, Number(day));
  return date.getUTCMonth() === m && date.getUTCDate() === Number(day) ? date.getTime() : NaN;
}

function sinceMidnight([
  ,
  hour,
  minute,
  second = '0',
  half,
  sign,
  zoneHour = '0',
  zoneMinute = '0',
]: string[]): number {
  const seconds = Number(second.replace(',', '.'));
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59 || seconds >= 61) return NaN;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const zone = (sign === '-' ? -1 : 1) * (60 * Number(zoneHour) + Number(zoneMinute));
  return 60_000 * (60 * hours + Number(minute) - zone) + 1000 * seconds;
}

/** In days since 1970. A time with no zone is UTC, so that a file reads the same on every machine. */
export function readDate(text: string): Readings {
  if (text.length > 64 || !/\d\d/.test(text)) return NEITHER;
  const time = TIME.exec(text);
  const date = time ? text.slice(0, time.index) : text;
  const days = (start: number) => (start + (time ? sinceMidnight(time) : 0)) / DAY_MS;
  const both = (start: number): Readings => [days(start), days(start)];
  let parts;
  if ((parts = YEAR_FIRST.exec(date)))
    return both(midnight(parts[1] ?? parts[5], parts[3] ?? parts[6], parts[4] ?? '1'));
  if ((parts = DAY_THEN_NAME.exec(date))) return both(midnight(parts[3], parts[2], parts[1]));
  if ((parts = NAME_THEN_DAY.exec(date))) return both(midnight(parts[3], parts[1], parts[2]));
  if (!(parts = YEAR_LAST.exec(date))) return NEITHER;
  const [, a, mark, b, year] = parts;
  // 1.2.10 is more likely a version than a date.
  if (mark !== '/' && year.length === 2 && date.length < 8) return NEITHER;
  return [days(midnight(year, b, a)), days(midnight(year, a, b))];
}

export const fitsEither = (readings: Readings) => !Number.isNaN(readings[0]) || !Number.isNaN(readings[1]);

/** A cell's one value. If it reads two ways, `second` says which to take; without that it is NaN. */
export const settled = ([a, b]: Readings, second?: boolean) =>
  Number.isNaN(a) ? b : Number.isNaN(b) || a === b || second === false ? a : second ? b : NaN;
