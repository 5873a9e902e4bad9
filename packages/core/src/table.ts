/** How a column's cells were read in training. A model keeps it, and reads later cells the same way. */
export interface Reading {
  /** Settles a number such as 1,234. */
  readonly decimal?: '.' | ',';
  /** Dots stood between the thousands, so 1.234 is a whole number. */
  readonly grouped?: true;
  /** Settles a date such as 01/02/2024. */
  readonly dateOrder?: 'dmy' | 'mdy';
  /** Such as `%`, `$` or `mm`. Times and durations have `h:mm`, and count hours, or `m:ss`, and count minutes. */
  readonly unit?: string;
  /** Of percentages: the largest in size, as a fraction. */
  readonly largest?: number;
  /** The spellings of a missing value, in place of the usual ones. */
  readonly missing?: readonly string[];
}

/** A named column of a table, before any imputing, encoding or scaling. */
export type Column = { readonly name: string; readonly reading?: Reading } &
  /** NaN is a missing value. */
  (
    | { readonly type: 'numeric'; readonly values: Float64Array }
    /** Days since 1970-01-01 UTC. NaN is a missing value. */
    | { readonly type: 'date'; readonly values: Float64Array }
    /** Each code is a place in `levels`. −1 is a missing value. */
    | {
        readonly type: 'categorical';
        readonly codes: Int32Array;
        readonly levels: readonly string[];
        /** The levels are texts, and a model learns from their words. */
        readonly text?: true;
      }
  );

/** Named, typed columns. A pipeline turns a table into a matrix. */
export interface Table {
  readonly kind: 'table';
  readonly rows: number;
  readonly columns: readonly Column[];
}

/** A table of Apache Arrow, Arquero or Polars, or a DuckDB result. Each is known by its shape. */
export type DataFrame =
  { getChildAt(index: number): unknown } | { columnNames(): string[] } | { getColumn(name: string): unknown };

export function isTable(x: unknown): x is Table {
  return typeof x === 'object' && x !== null && 'kind' in x && x.kind === 'table';
}

/** Whether `x` is an array of objects with a key for each column, as against an array of numeric rows. */
export function areRowObjects(x: unknown): x is readonly Readonly<Record<string, unknown>>[] {
  const first: unknown = Array.isArray(x) && x[0];
  return typeof first === 'object' && first !== null && !Array.isArray(first) && !ArrayBuffer.isView(first);
}

/** The columns that a reader left out of a table. */
export interface LeftOut {
  readonly columns: readonly { readonly name: string; cell(row: number): unknown }[];
  /** The row of those columns for each of the table's, if they differ. */
  readonly rows?: Int32Array;
}

/** Held beside a table and not in it, so that they reach no model, file, thread or other machine. */
export const leftOutOf = new WeakMap<object, LeftOut>();
