/** Decimal text to the nearest float64, straight from bytes. */

/** 10⁰ to 10²²: the powers of ten that a float64 holds exactly. */
export const POWERS = Float64Array.from({ length: 23 }, (_, k) => Number(`1e${k}`));

const PLUS = 43;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const LOWER_E = 101;

/** ab − fl(ab), exactly, by Dekker's splitting. */
function productError(a: number, b: number): number {
  const splitA = 134217729 * a;
  const splitB = 134217729 * b;
  const a1 = splitA - (splitA - a);
  const b1 = splitB - (splitB - b);
  return (a - a1) * (b - b1) - (a * b - a1 * b1 - (a - a1) * b1 - a1 * (b - b1));
}

/**
 * (high · 10^lowDigits + low) / 10^places, or NaN if that is too near a tie to be sure of its rounding.
 * The numerator and the division's remainder are exact, which leaves two roundings in the correction.
 */
export function longQuotient(high: number, low: number, lowDigits: number, places: number): number {
  if (lowDigits > 13) return NaN;
  const shift = POWERS[lowDigits];
  const divisor = POWERS[places];
  const product = high * shift;
  const quotient = product / divisor;
  const remainder = product - quotient * divisor - productError(quotient, divisor);
  const correction = (remainder + (productError(high, shift) + low)) / divisor;
  const result = quotient + correction * (1 + 2 ** -48);
  return result === quotient + correction * (1 - 2 ** -48) ? result : NaN;
}

/** The number in `bytes[start..end)`, correctly rounded. NaN unless it is all one decimal, like -1.5e-3. */
export function parseDecimal(bytes: Buffer, start: number, end: number): number {
  let at = start;
  const sign = bytes[at] === MINUS ? -1 : 1;
  if (bytes[at] === MINUS || bytes[at] === PLUS) at++;
  const first = at;
  let high = 0;
  let low = 0;
  let lowDigits = 0;
  let dot = -1;
  // The first nine digits that count fit an int32, whose arithmetic is much the quicker.
  for (; at < end && high < 1e8; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) high = (Math.imul(high, 10) + digit) | 0;
    else if (bytes[at] === DOT && dot < 0) dot = at;
    else break;
  }
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      low = low * 10 + digit;
      lowDigits++;
    } else if (bytes[at] === DOT && dot < 0) dot = at;
    else break;
  }
  if (at - first === (dot < 0 ? 0 : 1)) return NaN;
  let places = dot < 0 ? 0 : at - dot - 1;
  if (at < end) {
    if ((bytes[at++] | 32) !== LOWER_E) return NaN;
    const step = bytes[at] === MINUS ? -1 : 1;
    if (bytes[at] === MINUS || bytes[at] === PLUS) at++;
    if (at >= end) return NaN;
    let exponent = 0;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit < 0 || digit > 9) return NaN;
      exponent = exponent * 10 + digit;
    }
    places -= step * exponent;
  }
  if (lowDigits <= 6 && Math.abs(places) < POWERS.length) {
    const exact = high * POWERS[lowDigits] + low;
    return sign * (places < 0 ? exact * POWERS[-places] : exact / POWERS[places]);
  }
  if (places >= 0 && places < POWERS.length) {
    const value = longQuotient(high, low, lowDigits, places);
    if (!Number.isNaN(value)) return sign * value;
  }
  return Number(bytes.toString('latin1', start, end));
}
