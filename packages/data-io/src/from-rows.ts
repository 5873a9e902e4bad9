import { checkOptions, SvmlabError, type DataFrame, type Table } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { tableOptions } from './contracts/specs.js';
import { layoutOf } from './layout.js';
import { type TableOptions } from './options.js';
import type { LoadedData } from './source.js';
import type { RawTable } from './table/cells.js';

/**
 * Reads objects with a key for each column, by the rules for a table in a file. It also takes a table of Apache Arrow,
 * Arquero or Polars, or a DuckDB result. If a column holds Spark's vectors, x is a sparse matrix.
 */
export async function fromRows(
  rows: Iterable<object> | DataFrame,
  options: TableOptions = {},
): Promise<LoadedData<Table>> {
  const given = checkOptions('fromRows', options, tableOptions);
  const [{ toFrame }, { collectObjects, fromObjects }, { toData }] = await Promise.all([
    import('@svmlab/model/frames'),
    import('./table/objects.js'),
    import('./table/to-data.js'),
  ]);
  function collect(): RawTable {
    const frame = toFrame(rows);
    if (frame) {
      const table = collectObjects('data', 'rows', 'row');
      frame.names.forEach((name, j) => table.addColumn(name, 0, frame.column(j), given.rows));
      return table.finish();
    }
    if (typeof rows === 'object' && rows !== null && Symbol.iterator in rows)
      return fromObjects('data', 'rows', rows as Iterable<object>, given.rows);
    throw new SvmlabError(
      'invalid-data',
      `fromRows: the rows are ${showValue(rows)}. Pass an array of objects.`,
    );
  }
  return toData(collect(), { ...given, like: await layoutOf(given.like) }) as LoadedData<Table>;
}
