import { SvmlabError } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, type AsyncBuffer } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { aborted } from '../errors.js';
import { holdWhole, type Input } from '../input.js';
import type { Settings } from '../options.js';
import { checkTableSize, type RawTable } from './cells.js';
import { collectObjects } from './objects.js';

/** Parquet is read from its end, so a pipe or a gzipped file has to be held whole. */
async function seekable(input: Input): Promise<AsyncBuffer> {
  if (input.seekable) return asyncBufferFromFile(input.path);
  return new Uint8Array(await holdWhole(input)).buffer;
}

export async function readParquet(input: Input, settings: Settings): Promise<RawTable> {
  const { path } = input;
  const table = collectObjects(path, 'parquet', 'row');
  try {
    const file = await seekable(input);
    const metadata = await parquetMetadataAsync(file);
    if (sum(metadata.row_groups.map((group) => Number(group.num_rows))) !== Number(metadata.num_rows))
      throw new Error('its counts of rows disagree');
    const rows = Math.min(Number(metadata.num_rows), settings.rows ?? Infinity);
    checkTableSize(path, rows, metadata.row_groups[0]?.columns.length ?? 0);
    for (const group of metadata.row_groups) {
      if (settings.signal?.aborted) throw aborted(path);
      const rowStart = table.cells.rows;
      const rowEnd = Math.min(rows, rowStart + Number(group.num_rows));
      if (rowEnd === rowStart) continue;
      for (const row of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }))
        table.add(row, table.cells.rows + 1);
      if (table.cells.rows !== rowEnd) throw new Error('rows are missing');
    }
  } catch (cause) {
    if (cause instanceof SvmlabError) throw cause;
    const problem = `it cannot be read as Parquet (${(cause as Error).message}). Copy it again, or save it as CSV.`;
    throw new SvmlabError('invalid-file', `${path}: ${problem}`, { cause });
  }
  return table.finish();
}
