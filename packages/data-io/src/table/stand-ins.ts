/** Numbers such as −999 that a logger or a survey writes where it has no value. They are named, and left as they are. */
import { createRandom } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { some } from '@svmlab/core/wording';

const LEAST_SHARE = 0.02;
/** Fewer different values than this have no range to be far from. */
const LEAST_VALUES = 5;

/** The least value times `sign`, if it is common and stands well apart from all the others. */
function farEnd(values: Float64Array, sign: number): { value: number; share: number } | undefined {
  let least = Infinity;
  let next = Infinity;
  let most = -Infinity;
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    const value = sign * values[i];
    if (value > most) most = value;
    if (value === least) count++;
    else if (value < least) {
      next = least;
      least = value;
      count = 1;
    } else if (value < next) next = value;
  }
  const value = sign * least;
  const share = count / values.length;
  if (count < 3 || share < LEAST_SHARE || Math.abs(value) < 9) return undefined;
  const apart = (next - least) / (most - next);
  const aloneBelowZero = sign > 0 && value < 0 && next >= 0;
  const enough = /^-?9+(\.9+)?$/.test(String(value)) ? 1 : 3;
  return apart > (aloneBelowZero ? (value <= -99 ? 0.01 : 0.2) : enough) ? { value, share } : undefined;
}

/** Among so many rows a common value shows many times, and most columns need no closer look. */
const PROBES = 2000;

function mayHaveOne(values: Float64Array): boolean {
  if (values.length <= 10 * PROBES) return true;
  const random = createRandom(0);
  const probes = Float64Array.from({ length: PROBES }, () => values[random.below(values.length)]);
  const known = probes.filter((value) => !Number.isNaN(value)).sort();
  return known[0] === known[4] || known.at(-1) === known.at(-5);
}

interface Numbers {
  readonly name: string;
  readonly values: Float64Array;
  readonly distinct: number;
}

/** `spellings` are the file's other marks of a missing value, which the option must list too. */
export function standInWarnings(columns: readonly Numbers[], spellings: readonly string[]): string[] {
  const found = new Map<number, string[]>();
  for (const { name, values, distinct } of columns) {
    const end =
      distinct > LEAST_VALUES && mayHaveOne(values) ? (farEnd(values, 1) ?? farEnd(values, -1)) : undefined;
    if (!end) continue;
    if (!found.has(end.value)) found.set(end.value, []);
    found.get(end.value)!.push(`${showValue(name)} (${Math.round(100 * end.share)}% of rows)`);
  }
  return Array.from(
    found,
    ([value, places]) =>
      `The value ${value} is far from all the others in ${some(places, 5)}. If it stands for a missing value, say so with ${named('missing', [String(value), ...spellings])}.`,
  );
}
