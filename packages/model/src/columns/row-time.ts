/** Tells a row's own time, which every new row will be later in, from a date that is only a fact about the row. */
import type { Column, Table } from '@svmlab/core';
import { joinedTimes, type JoinedTime } from './time-parts.js';

const NAMES_A_BIRTH = /birth|born|(^|[^a-z])dob([^a-z]|$)/i;
const NAMES_THE_TIME = /^(date|day|ds|time|date[ _.-]?time|time[ _.-]?stamp|ts|week|month|period)$/i;
const NAMES_AN_EVENT =
  /order|transaction|txn|sale|sold|purchase|invoice|payment|booking|pickup|trade|event|visit|created|posted|submitted|report|record|logged|observ|measure|reading|sample|timestamp/i;
const NAMES_A_NUMBERED_TIME =
  /^(year|date|day|time|date[ _.-]?time|time[ _.-]?stamp|ts|epoch|unix[ _.-]?time)$/i;

/** Years; a spreadsheet's days; dates as yyyymm and yyyymmdd; seconds and milliseconds since 1970. */
const NUMBERED_TIMES = [
  [1800, 2200],
  [20_000, 80_000],
  [180_001, 220_012],
  [18_000_101, 22_001_231],
  [3e8, 5e9],
  [3e11, 5e12],
];

/** Fewer different times than this cannot be told from categories. */
const LEAST_TIMES = 6;
const LEAST_KNOWN_SHARE = 0.8;

/** Of the pairs of rows that are `lag` apart and differ: how many there are, and the share that go the commoner way. */
function drift(times: Float64Array, lag: number): { steps: number; share: number } {
  let rises = 0;
  let falls = 0;
  for (let i = lag; i < times.length; i++) {
    if (times[i] > times[i - lag]) rises++;
    if (times[i] < times[i - lag]) falls++;
  }
  return { steps: rises + falls, share: Math.max(rises, falls) / (rises + falls) };
}

/** Oldest or newest first: throughout, within each shop or patient, or apart from rows that were logged a little late. */
function isSorted(times: Float64Array): boolean {
  const { steps, share } = drift(times, 1);
  // In shuffled rows the share of rises is ½, with a variance of 1 / (12 × steps).
  if (share >= 0.7 && (share - 0.5) * Math.sqrt(12 * steps) > 3.4) return true;
  return times.length >= 50 && drift(times, Math.floor(times.length / 5)).share >= 0.95;
}

/** The times that are not missing, unless they are too few or too alike to order the rows. */
function knownTimes({ name, values }: { name: string; values: Float64Array }): Float64Array | undefined {
  const times = values.filter((time) => !Number.isNaN(time));
  if (NAMES_A_BIRTH.test(name) || times.length < LEAST_KNOWN_SHARE * values.length) return undefined;
  const distinct = new Set<number>();
  return times.some((time) => distinct.add(time).size >= LEAST_TIMES) ? times : undefined;
}

export function isRowTime(column: Column): boolean {
  const { name } = column;
  if (column.type === 'numeric' ? !NAMES_A_NUMBERED_TIME.test(name) : column.type !== 'date') return false;
  const times = knownTimes(column as Column & { type: 'date' });
  if (!times) return false;
  if (column.type === 'date')
    return NAMES_THE_TIME.test(name) || NAMES_AN_EVENT.test(name) || isSorted(times);
  return (
    NUMBERED_TIMES.some(([low, high]) => times.every((time) => time >= low && time <= high)) &&
    isSorted(times)
  );
}

function ordersRows(joined: JoinedTime): boolean {
  const { stem, parts } = joined;
  const times = knownTimes(joined);
  if (!times) return false;
  // With no year, a return to January may be a later year as well as another shop.
  if (!parts.includes('year')) return drift(times, 1).share === 1;
  const isDate = parts.includes('month') && parts.includes('day');
  return (isDate && (!stem || NAMES_THE_TIME.test(stem) || NAMES_AN_EVENT.test(stem))) || isSorted(times);
}

/** The column or columns that say when each row happened, if there are any. */
export function rowTimeOf(table: Table): { name: string; values: Float64Array } | undefined {
  const single = table.columns.find(isRowTime) as (Column & { type: 'date' | 'numeric' }) | undefined;
  if (single && !/^year$/i.test(single.name)) return single;
  return joinedTimes(table).find(ordersRows) ?? single;
}
