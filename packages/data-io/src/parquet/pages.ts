/**
 * Checks a column's pages before they are decoded. The decoder believes every count that it meets, so one wrong byte
 * could keep it busy for minutes, or use up the heap.
 */
import { brotliDecompressSync, crc32, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, DataReader, SchemaTree } from 'hyparquet';
import { compressors as usual } from 'hyparquet-compressors';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';

/** Writers aim at 1 MiB, and some put a whole group of rows in one. */
const MOST_PAGE_BYTES = 2 ** 30;
/** A writer may pad its last run to a whole block. */
const PADDING = 4096;

/** Node's own decoders stop at the stated size, and check the data. */
export const compressors: Compressors = {
  ...usual,
  GZIP: (bytes, length) => new Uint8Array(gunzipSync(bytes, { maxOutputLength: length || 1 })),
  BROTLI: (bytes, length) => new Uint8Array(brotliDecompressSync(bytes, { maxOutputLength: length || 1 })),
};

export function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise);
}

const within = (count: number, most: number) => Number.isInteger(count) && count >= 0 && count <= most;

const readerOf = (bytes: Uint8Array, offset = 0): DataReader => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset,
});

/** Runs of repeated or bit-packed values must end with the page's `count`. */
function checkedRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  insist(width <= 32, 'a page has values of over 32 bits');
  const reader = readerOf(bytes);
  for (let seen = 0; seen < count;) {
    const header = readVarInt(reader);
    const length = header & 1 ? 8 * (header >>> 1) : header >>> 1;
    insist((seen += length) <= count + PADDING, 'a run of values is longer than its page');
    reader.offset += header & 1 ? (length * width) / 8 : Math.ceil(width / 8);
  }
  const values = new Int32Array(count);
  readRleBitPackedHybrid(readerOf(bytes), width, values, bytes.length);
  return values;
}

/** What follows a length of four bytes, and what comes after that. */
function prefixed(bytes: Uint8Array): [Uint8Array, Uint8Array] {
  const end = 4 + readerOf(bytes).view.getUint32(0, true);
  return [bytes.subarray(4, end), bytes.subarray(end)];
}

function checkValues(bytes: Uint8Array, encoding: string, count: number, entries: number): void {
  if (count === 0) return;
  if (encoding === 'RLE') checkedRuns(prefixed(bytes)[0], 1, count);
  else if (encoding.endsWith('_DICTIONARY')) {
    const codes = bytes[0] === 0 ? [0] : checkedRuns(bytes.subarray(1), bytes[0], count);
    insist(
      codes.every((code) => code >= 0 && code < entries),
      'a value is not in its dictionary',
    );
  } else if (encoding.startsWith('DELTA')) {
    const reader = readerOf(bytes);
    const [block, parts, total] = [0, 0, 0].map(() => readVarInt(reader));
    insist(
      block > 0 && parts > 0 && parts <= block && block % parts === 0 && total === count,
      'a page of differences is malformed',
    );
  } else if (encoding !== 'ALP') insist(count <= 8 * bytes.length, 'a page is too short for its values');
}

/** `path` goes from the schema's root to the column. */
export function checkPages(bytes: Uint8Array, column: ColumnMetaData, path: SchemaTree[]): void {
  const levels = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)];
  const reader = readerOf(bytes);
  let left = Number(column.num_values);
  let entries = 0;
  while (reader.offset < bytes.length - 1 && (left > 0 || levels[0] > 0)) {
    const header = parquetHeader(reader);
    const { compressed_page_size: stored, uncompressed_page_size: size, crc } = header;
    const fits =
      within(stored, bytes.length - reader.offset) &&
      within(size, Math.min(MOST_PAGE_BYTES, Number(column.total_uncompressed_size)));
    insist(fits, 'a page is larger than its column');
    const page = bytes.subarray(reader.offset, (reader.offset += stored));
    insist(crc === undefined || crc >>> 0 === crc32(page), "a page's checksum is wrong");
    const unpack = (packed: Uint8Array, length: number) =>
      decompressPage(packed, length, column.codec, compressors);
    if (header.type === 'DICTIONARY_PAGE') {
      entries = header.dictionary_page_header!.num_values;
      insist(within(entries, 8 * size), 'a dictionary is too short for its values');
      continue;
    }
    const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
    const { num_values: count, encoding } = second ?? header.data_page_header!;
    insist(within(count, left), 'a page has more values than its column');
    left -= count;
    const lengths = second && [second.repetition_levels_byte_length, second.definition_levels_byte_length];
    let rest = second ? page : unpack(page, size);
    let present = count;
    levels.forEach((level, k) => {
      if (level === 0 && !lengths) return;
      const [runs, after] = lengths
        ? [rest.subarray(0, lengths[k]), rest.subarray(lengths[k])]
        : prefixed(rest);
      rest = after;
      if (level === 0) return;
      const found = checkedRuns(runs, 32 - Math.clz32(level), count);
      if (k === 1) present = found.reduce((sum, each) => sum + Number(each === level), 0);
    });
    if (second) {
      insist(
        levels[0] > 0 || path.length > 2 || second.num_nulls === count - present,
        'its counts of missing values disagree',
      );
      const length = size - lengths![0] - lengths![1];
      insist(within(length, size), 'a page is smaller than its parts');
      if (second.is_compressed !== false && length > 0) rest = unpack(rest, length);
    }
    checkValues(rest, encoding, present, entries);
  }
  insist(left === 0, 'values are missing');
}
