/** The public door of the plots. */
import { rules, SvmlabError, type Dataset, type Features, type Rule } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { MOST_SERIES } from './style.js';

export const invalid = (owner: string, message: string) =>
  new SvmlabError('invalid-data', `${owner}: ${message}`);

function inWords(value: unknown): string {
  if (typeof value !== 'object' || value === null) return showValue(value);
  if (value instanceof Promise) return 'a promise';
  return Array.isArray(value) ? 'this list' : 'predict' in value ? 'this model' : 'this object';
}

/** Refuses an argument that is not the result that a plot draws. */
export function insist(owner: string, value: unknown, holds: unknown, wanted: string): asserts holds {
  if (holds) return;
  const remedy = value instanceof Promise ? 'Did you forget to await it?' : `Pass ${wanted}.`;
  throw invalid(owner, `it cannot draw ${inWords(value)}. ${remedy}`);
}

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

/** A list with something in it. */
export const filled = (value: unknown) => isList(value) && value.length > 0;

export const tooLarge = (owner: string, message: string) =>
  new SvmlabError('too-large', `${owner}: ${message}`);

export const twoNames: Rule = [
  (names) => Array.isArray(names) && names.length === 2 && names.every(rules.text[0]),
  'two names',
];

export function checkSeriesCount(owner: string, count: number, what: string): void {
  if (count > MOST_SERIES)
    throw tooLarge(owner, `there are ${count} ${what}, and markers for ${MOST_SERIES}. Plot fewer.`);
}

export function answersOf(owner: string, { y }: Dataset<Features>, rows: number): NonNullable<Dataset['y']> {
  if (y?.length !== rows)
    throw invalid(owner, `y has ${y?.length ?? 'no'} labels for ${rows} rows. Give one for each row.`);
  for (let i = 0; i < rows; i++) {
    if (Array.isArray(y[i]))
      throw invalid(
        owner,
        'each row has a list of labels, and this draws one. Plot one label against the rest.',
      );
    if (Number.isNaN(y[i] ?? NaN))
      throw invalid(owner, `y[${i}] is ${showValue(y[i])}. Give it a label, or leave the row out.`);
  }
  return y;
}

/** One result, a list of them, or an object that names them. */
export type PlotInputs<T> = T | readonly T[] | Readonly<Record<string, T>>;

export function toInputs<T>(
  owner: string,
  given: PlotInputs<T>,
  isOne: (value: T) => unknown,
  wanted: string,
): { name?: string; item: T }[] {
  const entries = isOne(given as T) ? [['', given]] : Object.entries(given ?? {});
  insist(owner, given, entries.length > 0 && entries.every(([, item]) => isOne(item as T)), wanted);
  checkSeriesCount(owner, entries.length, 'curves');
  const named = !isOne(given as T) && !Array.isArray(given);
  return entries.map(([name, item]) => ({ name: named ? (name as string) : undefined, item: item as T }));
}
