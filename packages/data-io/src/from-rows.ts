import { checkOptions, type DataFrame, type Table } from '@svmlab/core';
import { tableOptions } from './contracts/specs.js';
import { layoutOf } from './layout.js';
import { type TableOptions } from './options.js';
import type { LoadedData } from './source.js';

/**
 * Reads objects with a key for each column, by the rules for a table in a file. It also takes a table of Apache Arrow,
 * Arquero or Polars, or a DuckDB result. If a column holds Spark's vectors, x is a sparse matrix.
 */
export async function fromRows(
  rows: Iterable<object> | DataFrame,
  options: TableOptions = {},
): Promise<LoadedData<Table>> {
  const given = checkOptions('fromRows', options, tableOptions);
  const { readRows } = await import('./table/rows.js');
  return readRows(rows, { ...given, like: await layoutOf(given.like) });
}
