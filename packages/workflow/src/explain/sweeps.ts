/** The values through which a column is moved for its partial dependence. */
import type { Column } from '@svmlab/core';
import { range } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { isTextColumn } from '@svmlab/model/encoding';
import { DAY_MS } from '@svmlab/model/spelling';
import { plainValue, valueText } from './one-column.js';

/** What the points of a curve are. */
export interface Points {
  /** Months, weekdays and hours are categories. */
  readonly type: 'numeric' | 'date' | 'categorical';
  /** Of a date that the model reads as a time of the year, week or day: the part that is varied. */
  readonly by?: 'month' | 'weekday' | 'hour';
  /** Such as `$` or `mm`. With `%` the values are fractions, with `h:mm` hours, and with `m:ss` minutes. */
  readonly unit?: string;
  /** Numbers and dates rise, and the commonest category is first. A date is ISO text, and null is a missing category. */
  readonly values: readonly (number | string | null)[];
  /** The values as people write them, with their unit. */
  readonly texts: readonly string[];
  /** The share of the rows that have each value, or have it as their nearest. */
  readonly shares: readonly number[];
}

interface Sweep extends Points {
  /** Some rows' cells, with each moved to point k. */
  moved(cells: Column, k: number): Column;
}

type Quantities = Column & { values: Float64Array };
type Cycle = 'year' | 'week' | 'day';

/** The share of the rows at each end that a curve leaves out, so that a stray value does not stretch it. */
const TAIL = 0.01;
const YEAR = 365.2425;
/** Over more years than this, the points are too far apart to follow the seasons. */
const MOST_SEASONAL_YEARS = 2;

function sharesOf(places: ArrayLike<number>, count: number): number[] {
  const counts = new Array<number>(count).fill(0);
  for (let i = 0; i < places.length; i++) if (places[i] >= 0) counts[places[i]]++;
  return counts.map((rows) => rows / places.length);
}

function categorySweep({ codes, levels }: Column & { type: 'categorical' }, count: number): Sweep {
  const shares = sharesOf(
    codes.map((code) => code + 1),
    levels.length + 1,
  );
  const commonest = [...shares.keys()]
    .filter((place) => shares[place] > 0)
    .sort((a, b) => shares[b] - shares[a])
    .slice(0, count);
  const values = commonest.map((place) => levels[place - 1] ?? null);
  return {
    type: 'categorical',
    values,
    texts: values.map((level) => level ?? '(missing)'),
    shares: commonest.map((place) => shares[place]),
    moved: (cells, k) =>
      ({ ...cells, codes: (cells as { codes: Int32Array }).codes.map(() => commonest[k] - 1) }) as Column,
  };
}

/** Values that the column really has, evenly spaced among its distinct ones, so that a common 0 takes only one. */
function gridOf(sorted: Float64Array, count: number): number[] {
  const distinct = (values: Float64Array) => values.filter((value, i) => value !== values[i - 1]);
  const all = distinct(sorted);
  if (all.length <= count) return [...all];
  const cut = Math.floor(TAIL * sorted.length);
  const middle = distinct(sorted.subarray(cut, sorted.length - cut));
  const kept = middle.length < count ? all : middle;
  return Array.from(range(count), (k) => kept[Math.round((k * (kept.length - 1)) / (count - 1))]);
}

/** `move` gives what a row's own value becomes at a point. */
function quantitySweep(column: Quantities, count: number, move = (_: number, point: number) => point): Sweep {
  const sorted = column.values.filter((value) => !Number.isNaN(value)).sort();
  const grid = gridOf(sorted, count);
  let nearest = 0;
  const places = sorted.map((value) => {
    while (grid[nearest + 1] - value < value - grid[nearest]) nearest++;
    return nearest;
  });
  const unit = column.reading?.unit;
  return {
    type: column.type as Points['type'],
    ...(unit && { unit }),
    values: grid.map((value) => plainValue(column, value)),
    texts: grid.map((value) => valueText(column, value)),
    shares: sharesOf(places, grid.length).map((share) => (share * sorted.length) / column.values.length),
    moved: (cells, k) =>
      ({ ...cells, values: (cells as Quantities).values.map((own) => move(own, grid[k])) }) as Column,
  };
}

/** The time nearest to `wanted` that is a whole number of steps from a row's `own`. */
const inSteps = (own: number, wanted: number, step: number) =>
  step && !Number.isNaN(own) ? own + step * Math.round((wanted - own) / step) : wanted;

const modulo = (value: number, period: number) => value - period * Math.floor(value / period);
const dateOf = (days: number) => new Date(Math.round(days * DAY_MS));

/** Each cycle's points, a time's place among them, and the days from one to the next. 1970 began on a Thursday. */
const calendar: Record<
  Cycle,
  { by: Points['by']; names: string[]; placeOf(days: number): number; days: number }
> = {
  year: {
    by: 'month',
    names: 'January February March April May June July August September October November December'.split(' '),
    placeOf: (days) => dateOf(days).getUTCMonth(),
    days: YEAR / 12,
  },
  week: {
    by: 'weekday',
    names: 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' '),
    placeOf: (days) => modulo(Math.floor(days) + 3, 7),
    days: 1,
  },
  day: {
    by: 'hour',
    names: Array.from(range(24), (hour) => `${hour}:00`),
    placeOf: (days) => dateOf(days).getUTCHours(),
    days: 1 / 24,
  },
};

function cycleSweep({ values }: Quantities, cycle: Cycle, step: number): Sweep {
  const { by, names, placeOf, days } = calendar[cycle];
  const move = (own: number, k: number) => inSteps(own, own + (k - placeOf(own)) * days, step);
  return {
    type: 'categorical',
    by,
    values: names,
    texts: names,
    shares: sharesOf(values.map(placeOf), names.length),
    moved: (cells, k) =>
      ({ ...cells, values: (cells as Quantities).values.map((own) => move(own, k)) }) as Column,
  };
}

/**
 * One sweep along the dates, and one round each cycle that the model reads. In each, a row keeps its place in the shorter
 * cycles: otherwise a curve over two years would jump about with the weekday on which each point fell.
 */
function dateSweeps(column: Quantities, count: number, parts: readonly string[]): Sweep[] {
  const cycles = (['year', 'week', 'day'] as const).filter((cycle) => parts.includes(cycle));
  const step = parts.includes('week') ? 7 : Number(parts.includes('day'));
  const [first, last] = extent(column.values);
  const keepsSeason = parts.includes('year') && last - first > MOST_SEASONAL_YEARS * YEAR;
  const move = (own: number, point: number) =>
    inSteps(own, keepsSeason ? inSteps(own, point, YEAR) : point, step);
  return [
    ...(parts.includes('trend') || cycles.length === 0 ? [quantitySweep(column, count, move)] : []),
    ...cycles.map((cycle) => cycleSweep(column, cycle, cycle === 'year' ? step : 0)),
  ];
}

/** `parts` are what the model makes of a date. A column of text, or one with no value, has no sweep. */
export function sweepsOf(column: Column, count: number, parts: readonly string[] = ['trend']): Sweep[] {
  if (column.type === 'categorical') return isTextColumn(column) ? [] : [categorySweep(column, count)];
  const sweeps = column.type === 'date' ? dateSweeps(column, count, parts) : [quantitySweep(column, count)];
  return sweeps.filter(({ shares }) => shares.some(Boolean));
}
