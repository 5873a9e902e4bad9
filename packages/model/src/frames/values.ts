/** Values as other libraries wrap them, made plain. Each is known by its shape, so none of those libraries is needed. */
import { invalidData } from '@svmlab/core/checks';
import { DAY_MS } from '../columns/spelling.js';

/** A time of day or a duration, as the cell that a file would have. */
export function clockText(seconds: number): string {
  const micros = Math.round(1e6 * Math.abs(seconds));
  const two = (value: number) => String(Math.floor(value)).padStart(2, '0');
  const fraction = micros % 1e6 > 0 ? `.${String(micros % 1e6).padStart(6, '0')}` : '';
  return `${seconds < 0 ? '-' : ''}${two(micros / 3.6e9)}:${two((micros / 6e7) % 60)}:${two((micros / 1e6) % 60)}${fraction}`;
}

interface Wrapped {
  toDouble?(): number;
  readonly months?: number;
  readonly days?: number;
  readonly micros?: bigint;
  readonly items?: unknown[];
  readonly entries?: object;
  readonly data?: unknown;
  readonly dims?: unknown;
  toJSON?(): unknown;
}

/** As DuckDB counts it. */
const MONTH_DAYS = 30;

/** DuckDB gives each type a class. Those that are not listed write themselves as a file would. */
function fromDuckDb(value: Wrapped): unknown {
  const { months, days, micros, items, entries } = value;
  if (value.toDouble) return value.toDouble();
  if (months !== undefined)
    return clockText(((MONTH_DAYS * months + days!) * DAY_MS) / 1000 + Number(micros) / 1e6);
  if (Array.isArray(entries)) return new Map(entries.map(({ key, value: item }) => [String(key), item]));
  return items ?? entries ?? String(value);
}

/** An instance of some class other than the built-in ones that hold data. */
export function isWrapped(value: unknown): value is object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  if (ArrayBuffer.isView(value)) return Symbol.for('isArrowBigNum') in value;
  const prototype = Object.getPrototypeOf(value);
  const isBuiltIn = /^\[object (Date|Map)\]$/.test(Object.prototype.toString.call(value));
  return prototype !== null && Object.getPrototypeOf(prototype) !== null && !isBuiltIn;
}

/** One level of unwrapping. What it does not know, it leaves. */
export function unwrapped(value: unknown): unknown {
  if (!isWrapped(value)) return value;
  if (ArrayBuffer.isView(value))
    throw invalidData(
      "A row holds one of Arrow's decimals, which has lost its scale. Pass the Arrow table itself.",
    );
  const wrapped = value as Wrapped;
  if (/^DuckDB\w+Value$/.test(value.constructor?.name)) return fromDuckDb(wrapped);
  if (Array.isArray(wrapped.dims) && ArrayBuffer.isView(wrapped.data)) return wrapped.data;
  // Arrow's lists and structs, and the decimals and dates of most libraries, say what they are in JSON.
  const json = typeof wrapped.toJSON === 'function' ? wrapped.toJSON() : value;
  return typeof json === 'string' && /^-?\d{1,3}\.\d{3}$/.test(json) ? Number(json) : json;
}
