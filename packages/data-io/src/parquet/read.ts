import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, ColumnData, FileMetaData, RowGroup } from 'hyparquet';
import { getMaxRepetitionLevel, getTreePath } from 'hyparquet/src/schema.js';
import { aborted, badFile } from '../errors.js';
import { holdWhole, type Input } from '../input.js';
import type { Settings } from '../options.js';
import { checkTableSize, tableLimits, type RawTable } from '../table/cells.js';
import { collectObjects } from '../table/objects.js';
import type { Part } from './folder.js';
import { checkPages, compressors, insist } from './pages.js';
import { describeColumns } from './types.js';

async function checkGroup(file: AsyncBuffer, metadata: FileMetaData, group: RowGroup): Promise<void> {
  const tree = parquetSchema(metadata);
  insist(
    sum(group.columns.map(({ meta_data: column }) => Number(column!.num_values))) <= tableLimits.cell,
    'a column has over 250 million values',
  );
  for (const { meta_data: column } of group.columns) {
    const path = getTreePath(tree, column!.path_in_schema);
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

/** Values are decoded into plain arrays, so only about so many are held at a time. */
const VALUES_AT_ONCE = 2 ** 21;

/** A group of rows, cut into sets of whole columns. */
function* portionsOf(group: RowGroup): Generator<RowGroup> {
  const nameOf = (k: number) => group.columns[k]?.meta_data!.path_in_schema[0];
  for (let k = 0, from = 0, values = 0; k < group.columns.length; k++) {
    values += Number(group.columns[k].meta_data!.num_values);
    if (k + 1 < group.columns.length && (values < VALUES_AT_ONCE || nameOf(k + 1) === nameOf(k))) continue;
    yield { ...group, columns: group.columns.slice(from, k + 1) };
    from = k + 1;
    values = 0;
  }
}

/** The first `rows` of each column in a portion. */
async function readPortion(file: AsyncBuffer, all: FileMetaData, portion: RowGroup, rows: number) {
  await checkGroup(file, all, portion);
  const metadata = { ...all, num_rows: portion.num_rows, row_groups: [portion] };
  const names = portion.columns.map(({ meta_data: column }) => column!.path_in_schema[0]);
  const columns = new Map(names.map((name) => [name, new Array<unknown>(rows)]));
  let count = 0;
  function onChunk({ columnName, columnData, rowStart }: ColumnData): void {
    const cells = columns.get(columnName)!;
    for (let i = 0; i < columnData.length && rowStart + i < rows; i++, count++)
      cells[rowStart + i] = columnData[i];
  }
  await parquetRead({ file, metadata, compressors, rowEnd: rows, onChunk });
  insist(count === rows * columns.size, 'rows are missing');
  return columns;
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
      const start = cells.rows;
      const rows = Math.min(counts[g], most - start);
      if (rows === 0) continue;
      for (const [key, cell] of outer) {
        // A folder's name has no type, but no number is written as 02139.
        const type = /^0\d+$/.test(cell ?? '') ? 'categorical' : undefined;
        table.addColumn(key, start, { cells: new Array(rows).fill(cell), type });
      }
      const unread = new Map(elements.map((element) => [element.name, element]));
      for (const portion of portionsOf(group)) {
        if (signal?.aborted) throw aborted(name);
        for (const [key, found] of await readPortion(file, metadata, portion, rows)) {
          table.addColumn(key, start, described.typed(unread.get(key)!, found));
          unread.delete(key);
        }
      }
      insist(unread.size === 0, 'columns are missing');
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
  return {
    ...raw,
    index: [...raw.names.keys()].filter((j) => index.has(raw.names[j]) || raw.index?.includes(j)),
  };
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

export const readParquetFolder = (path: string, parts: readonly Part[], settings: Settings) =>
  readParts(path, parts, asyncBufferFromFile, settings);
