/** A named column of a table, before any imputing, encoding or scaling. */
export type Column =
  /** NaN is a missing value. */
  | { readonly type: 'numeric'; readonly name: string; readonly values: Float64Array }
  /** Days since 1970-01-01 UTC. NaN is a missing value. */
  | { readonly type: 'date'; readonly name: string; readonly values: Float64Array }
  /** Each code is a place in `levels`. −1 is a missing value. */
  | {
      readonly type: 'categorical';
      readonly name: string;
      readonly codes: Int32Array;
      readonly levels: readonly string[];
    };

/** Named, typed columns. A pipeline turns a table into a matrix. */
export interface Table {
  readonly kind: 'table';
  readonly rows: number;
  readonly columns: readonly Column[];
}

export function isTable(x: unknown): x is Table {
  return typeof x === 'object' && x !== null && 'kind' in x && x.kind === 'table';
}

/** Whether `x` is an array of objects with a key for each column, as against an array of numeric rows. */
export function areRowObjects(x: unknown): x is readonly Readonly<Record<string, unknown>>[] {
  const first: unknown = Array.isArray(x) && x[0];
  return typeof first === 'object' && first !== null && !Array.isArray(first) && !ArrayBuffer.isView(first);
}
