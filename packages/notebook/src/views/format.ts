/** Numbers and lists, for people. */
import { counted, isShare, some, whole } from '@svmlab/core/wording';
import { isMissing } from '@svmlab/viz/columns';
import { inspect } from 'node:util';
import { note, type Block } from './blocks.js';

/** A dash stands for a value that is absent or has no meaning. */
export function figure(value: number | null | undefined, digits = 4): string {
  if (value === null || value === undefined || Number.isNaN(value)) return '–';
  const size = Math.abs(value);
  if (size >= 10 ** digits && size < 1e15) return String(Math.round(value));
  const rounded = Number(value.toPrecision(digits));
  return size > 0 && size < 1e-4 ? rounded.toExponential() : String(rounded);
}

/** A number that was typed or measured has no more digits than this. One that was computed has about 16. */
const MOST_EXACT_DIGITS = 13;

/** A row's labels. */
export const isList = (cell: unknown): cell is unknown[] =>
  Array.isArray(cell) && cell.every((label) => typeof label === 'string' || Number.isInteger(label));

/** A cell of the user's data. A number is exact, or else marked as rounded. */
export function cellValue(cell: unknown): string {
  if (isMissing(cell)) return '–';
  if (cell instanceof Date) return cell.toISOString().replace(/(T00:00:00)?\.000Z$/, '');
  if (isList(cell)) return `[${some(cell)}]`;
  if (typeof cell === 'object') return inspect(cell, { depth: 1, breakLength: Infinity, maxArrayLength: 6 });
  if (typeof cell !== 'number' || Number.isSafeInteger(cell)) return String(cell);
  return Number(cell.toPrecision(MOST_EXACT_DIGITS)) === cell ? String(cell) : `≈${figure(cell, 6)}`;
}

export const percent = (share: number) => (Number.isFinite(share) ? `${(100 * share).toFixed(2)}%` : '–');

export const seconds = (value: number) =>
  Number.isFinite(value) ? `${value.toFixed(value < 0.1 ? 3 : value < 10 ? 2 : 1)} s` : '–';

export function bytes(count: number): string {
  if (!Number.isFinite(count)) return '–';
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, count)) / 3));
  return `${figure(count / 1000 ** power, 3)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export const score = (metric: string, value: number) => (isShare(metric) ? percent(value) : figure(value));

/** An option's value. One with a name, such as a kernel, is shown as the call that makes it. */
export function setting(value: unknown, depth = 0): string {
  if (typeof value === 'number') return figure(value, 6);
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth > 1 || ArrayBuffer.isView(value)) return '…';
  const { name, ...rest } = value as Record<string, unknown>;
  const inside = settings(rest, depth + 1);
  return name && !inside ? String(name) : `${name ?? ''}(${inside})`;
}

export const settings = (options: object, depth = 0) =>
  Object.entries(options)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${setting(value, depth)}`))
    .join(', ');

/** Says that a list was cut, if it was. */
export const more = (total: number, shown: number, noun: string, plural?: string): Block[] =>
  total > shown ? [note(`Showing ${whole(shown)} of ${counted(total, noun, plural)}.`)] : [];
