import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import type { FrameColumn } from '@svmlab/model/frames';
import { asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, FileMetaData, RowGroup } from 'hyparquet';
import { getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { aborted, badFile } from '../errors.js';
import { holdWhole, type Input } from '../input.js';
import type { Settings } from '../options.js';
import { checkTableSize, tableLimits, type RawTable } from '../table/cells.js';
import { collectObjects } from '../table/objects.js';
import { findParts, type Part } from './folder.js';
import { checkPages, compressors, insist } from './pages.js';
import { describeColumns } from './types.js';

async function checkGroup(file: AsyncBuffer, { schema }: FileMetaData, group: RowGroup): Promise<void> {
  insist(
    sum(group.columns.map(({ meta_data: column }) => Number(column!.num_values))) <= 2 * tableLimits.cell,
    'a group of rows has too many values',
  );
  for (const { meta_data: column } of group.columns) {
    const path = getSchemaPath(schema, column!.path_in_schema);
    insist(
      getMaxRepetitionLevel(path) > 0 || column!.num_values === group.num_rows,
      'its counts of rows disagree',
    );
    const start = Number(column!.dictionary_page_offset || column!.data_page_offset);
    const end = start + Number(column!.total_compressed_size);
    insist(start >= 0 && start <= end && end <= file.byteLength, 'a column lies outside the file');
    checkPages(new Uint8Array(await file.slice(start, end)), column!, path);
  }
}

/** The first `rows` of a group, by column. */
async function readGroup(file: AsyncBuffer, all: FileMetaData, group: RowGroup, rows: number) {
  await checkGroup(file, all, group);
  const metadata = { ...all, num_rows: group.num_rows, row_groups: [group] };
  const columns = new Map<string, { columnData: ArrayLike<unknown>; rowStart: number }[]>();
  await parquetRead({
    file,
    metadata,
    compressors,
    rowEnd: rows,
    onChunk: (chunk) =>
      (columns.get(chunk.columnName) ?? columns.set(chunk.columnName, []).get(chunk.columnName)!).push(chunk),
  });
  return (name: string): ArrayLike<unknown> => {
    const cells = new Array<unknown>(rows);
    let count = 0;
    for (const { columnData, rowStart } of columns.get(name) ?? [])
      for (let i = 0; i < columnData.length && rowStart + i < rows; i++, count++)
        cells[rowStart + i] = columnData[i];
    insist(count === rows, 'rows are missing');
    return cells;
  };
}

async function readParts(
  name: string,
  parts: readonly Part[],
  open: (path: string) => Promise<AsyncBuffer>,
  { rows: most = Infinity, signal }: Settings,
): Promise<RawTable> {
  const table = collectObjects(name, 'parquet', 'row');
  const { cells } = table;
  const index = new Set<string>();
  let firstNames: string[] | undefined;

  async function readPart({ path, shared }: Part): Promise<void> {
    const file = await open(path);
    const metadata = await parquetMetadataAsync(file);
    const counts = metadata.row_groups.map((group) => Number(group.num_rows));
    insist(
      counts.every((count) => count >= 0) && sum(counts) === Number(metadata.num_rows),
      'its counts of rows disagree',
    );
    const expected = Math.min(most, cells.rows + sum(counts));
    const elements = parquetSchema(metadata).children.map(({ element }) => element);
    checkTableSize(name, expected, elements.length);
    if (parts.length === 1) cells.expectedRows = expected;
    const described = describeColumns(metadata);
    for (const column of described.index) index.add(column);
    // The folders' columns come first, so that the last of the file's own is still the usual target.
    const outer = shared.filter(([key]) => !elements.some((element) => element.name === key));
    const names = [...outer.map(([key]) => key), ...elements.map((element) => element.name)];
    const data = names.filter((each) => !index.has(each));
    const first = (firstNames ??= data);
    const odd = data.find((each) => !first.includes(each)) ?? first.find((each) => !data.includes(each));
    if (odd !== undefined)
      throw badFile(
        path,
        `only one of it and ${parts[0].path} has the column ${showValue(odd)}. Keep one table in a folder.`,
      );
    for (const [g, group] of metadata.row_groups.entries()) {
      if (signal?.aborted) throw aborted(name);
      const rows = Math.min(counts[g], most - cells.rows);
      if (rows === 0) continue;
      const cellsOf = await readGroup(file, metadata, group, rows);
      function column(j: number): FrameColumn {
        if (j < outer.length) return { cells: new Array(rows).fill(outer[j][1]) };
        return described.typed(elements[j - outer.length], cellsOf(names[j]));
      }
      table.addFrame({ names, column });
    }
  }

  for (const part of parts) {
    if (cells.rows >= most) break;
    await readPart(part).catch((cause: Error) => {
      if (cause instanceof SvmlabError) throw cause;
      const problem = `it cannot be read as Parquet (${cause.message.slice(0, 200)}). Copy it again, or save it as CSV.`;
      throw new SvmlabError('invalid-file', `${part.path}: ${problem}`, { cause });
    });
  }
  const raw = table.finish();
  return { ...raw, index: [...raw.names.keys()].filter((j) => index.has(raw.names[j])) };
}

/** Parquet is read from its end, so a pipe or a packed file has to be held whole. */
export function readParquet(input: Input, settings: Settings): Promise<RawTable> {
  const held = async () => new Uint8Array(await holdWhole(input)).buffer;
  return readParts(
    input.path,
    [{ path: input.path, shared: [] }],
    input.seekable ? asyncBufferFromFile : held,
    settings,
  );
}

export const readParquetFolder = async (path: string, settings: Settings) =>
  readParts(path, await findParts(path), asyncBufferFromFile, settings);
