/** A time that a table spreads over columns, such as `year`, `month` and `day`. */
import type { Column, Table } from '@svmlab/core';
import { MONTHS } from './spelling.js';

/** From the longest to the shortest, each with the words that end its name, and its highest value. */
const PARTS = [
  { part: 'year', words: /^(?!.*\b(?:day|week) of)(.*?) ?\b(year|yr|yyyy)$/, most: 2200 },
  { part: 'quarter', words: /^(.*?) ?\b(quarter|qtr)$/, most: 4 },
  { part: 'month', words: /^(?!.*\bday of)(.*?) ?\b(month|mnth|mon|mo)$/, most: 12 },
  { part: 'week', words: /^(?!.*\bday of)(.*?) ?\b(week|wk|week of year|weekofyear)$/, most: 53 },
  { part: 'day', words: /^(.*?) ?\b(day|dy|day ?of ?(month|year)|doy)$/, most: 366 },
  { part: 'hour', words: /^(.*?) ?\b(hour|hr)$/, most: 24 },
  { part: 'minute', words: /^(.*?) ?\b(minute)$/, most: 59 },
] as const;

export interface JoinedTime {
  /** The names of its columns. */
  readonly name: string;
  /** What those begin with, such as `order` in `order_year`. */
  readonly stem: string;
  readonly parts: readonly (typeof PARTS)[number]['part'][];
  /** They only put the rows in order. NaN if a part is missing. */
  readonly values: Float64Array;
}

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_.-]/g, ' ')
    .toLowerCase();

/** Months may be named. Undefined unless every cell is a whole number that the part can have. */
function numbersOf(column: Column, { part, most }: (typeof PARTS)[number]): Float64Array | undefined {
  if (column.type !== 'categorical') {
    const fits = (value: number) => Number.isNaN(value) || (value % 1 === 0 && value >= 0 && value <= most);
    return column.type === 'numeric' && column.values.every(fits) ? column.values : undefined;
  }
  const named = (level: string) => MONTHS.findIndex((name) => name.startsWith(level.toLowerCase()));
  const numbers = column.levels.map((level) =>
    /^\d+$/.test(level) ? Number(level) : part === 'month' && level.length >= 3 ? named(level) : -1,
  );
  if (numbers.some((value) => value < 0 || value > most)) return undefined;
  return Float64Array.from(column.codes, (code) => numbers[code] ?? NaN);
}

/** One for each stem that has two parts or more. */
export function joinedTimes({ columns, rows }: Table): JoinedTime[] {
  const names = columns.map(({ name }) => wordsOf(name));
  const stems = new Map<string, { name: string; kind: (typeof PARTS)[number]; numbers: Float64Array }[]>();
  for (const kind of PARTS)
    columns.forEach((column, j) => {
      const stem = kind.words.exec(names[j])?.[1];
      const numbers = stem !== undefined && numbersOf(column, kind);
      if (numbers) stems.set(stem, [...(stems.get(stem) ?? []), { name: column.name, kind, numbers }]);
    });
  return [...stems].flatMap(([stem, all]) => {
    const has = (part: string) => all.some(({ kind }) => kind.part === part);
    // A month and a day say all that a quarter or a week does, and a week runs over the end of a month.
    const found = all.filter(
      ({ kind: { part } }) => !(has('month') && (part === 'quarter' || (part === 'week' && has('day')))),
    );
    if (found.length < 2) return [];
    const values = new Float64Array(rows);
    for (const { kind, numbers } of found)
      for (let i = 0; i < rows; i++) values[i] = values[i] * (kind.most + 1) + numbers[i];
    const name = found.map((each) => each.name).join('/');
    return { name, stem, parts: found.map(({ kind }) => kind.part), values };
  });
}
