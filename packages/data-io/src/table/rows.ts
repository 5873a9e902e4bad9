/** Row objects, or another library's table, as a data set. */
import { SvmlabError, type DataFrame, type Table } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { toFrame } from '@svmlab/model/frames';
import type { Settings } from '../options.js';
import type { LoadedData } from '../source.js';
import type { RawTable } from './cells.js';
import { collectObjects, fromObjects } from './objects.js';
import { toData } from './to-data.js';

function collect(rows: Iterable<object> | DataFrame, most: Settings['rows']): RawTable {
  const frame = toFrame(rows);
  if (frame) {
    const table = collectObjects('data', 'rows', 'row');
    frame.names.forEach((name, j) => table.addColumn(name, 0, frame.column(j), most));
    return table.finish();
  }
  if (typeof rows === 'object' && rows !== null && Symbol.iterator in rows)
    return fromObjects('data', 'rows', rows as Iterable<object>, most);
  throw new SvmlabError(
    'invalid-data',
    `fromRows: the rows are ${showValue(rows)}. Pass an array of objects.`,
  );
}

export function readRows(rows: Iterable<object> | DataFrame, settings: Settings): LoadedData<Table> {
  return toData(collect(rows, settings.rows), settings) as LoadedData<Table>;
}
