/** What a target's labels say of how to read them. */
import type { Column } from '@svmlab/core';
import { MOST_NUMBERED_CLASSES } from '@svmlab/core/tallies';
import { toCategories } from './categories.js';
import type { Cell } from './cells.js';
import { someEntries, type Entries } from './entries.js';

/** No classifier takes more, so a longer list would serve nothing. */
export const MOST_LISTED_CLASSES = 1000;

/** Codes such as 007 and 1e3, which would not come back from a number as they went in. */
const isCode = (text: string) =>
  /^-?0\d+$|^\d+e\d+$/i.test(text) || (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)));

/** The type of a target, where its labels settle that. In a `typed` format, "1" is text and 1 is a number. */
export function labelType(entries: Entries, declared: Column['type'] | undefined, typed: boolean) {
  const cells = someEntries(entries).map(({ cell }) => cell);
  const isFew = (most: number) => {
    const { distinct, codes } = toCategories(entries, { mayOnlyCount: true });
    return distinct <= MOST_NUMBERED_CLASSES || distinct <= Math.min(most, codes.length / 2);
  };
  if (declared === 'categorical' && cells.every(Number.isInteger) && isFew(0)) return 'numeric';
  if (declared || !cells.every((cell) => typeof cell === 'string' && /^-?\d+(e\d+)?$/i.test(cell)))
    return declared;
  const hasCodes = (cells as string[]).some(isCode);
  return (hasCodes || typed) && isFew(hasCodes ? MOST_LISTED_CLASSES : 0) ? 'categorical' : undefined;
}

const REGIONS = /^(EU|EUR|EUW|EMEA|APAC|APJ|LATAM|MENA|MEA|ANZ|ASIA|AF|AS|OC|OCE|SA|SEA|ROW)$/;

/** Among these labels, NA is more likely North America than a missing value. */
export const namesRegions = (labels: readonly Cell[]) =>
  labels.every((label) => /^[A-Z]{2,5}$/.test(String(label))) &&
  labels.some((label) => REGIONS.test(String(label)));
