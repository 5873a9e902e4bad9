/**
 * What the writer and the reader of a model file agree on. docs/model-file.md has the whole format.
 *
 *   8 bytes   "svmlab\r\n", which also shows up a transfer that changed line ends
 *   uint32    format version
 *   uint32    CRC-32 of all that follows it
 *   uint32    length of the file
 *   uint32    length of the header
 *   header    UTF-8 JSON: { model, layout? }, with { "$array": type, "length": n } for each typed array
 *   arrays    their bytes, in the header's order. One that also has { step, bytes } is packed
 */
import { SvmlabError } from '@svmlab/core';

export const MAGIC = 'svmlab\r\n';

/** Where each part begins. */
export const AT = { version: 8, checksum: 12, fileLength: 16, headerLength: 20, header: 24 } as const;

/** Entry k takes a header of format k + 1, with its arrays in place and nothing checked, to format k + 2. */
export const migrations: readonly ((header: unknown) => unknown)[] = [];

export const VERSION = migrations.length + 1;

export const arrayTypes = { float64: Float64Array, float32: Float32Array, int32: Int32Array };
export type StoredArray = Float64Array | Float32Array | Int32Array;

/** The most that Node reads from a file at once. */
const MOST_BYTES = 2 ** 31 - 1;
/** Parsed JSON lives on the heap, and running out of that cannot be caught. 1,000 calibrated classes take half of each. */
const MOST_HEADER_BYTES = 2 ** 27;
const MOST_BRACKETS = 3_000_000;
/** How far the header's objects and lists may nest. */
export const DEEPEST = 64;

export function bytesOf(array: StoredArray): Uint8Array {
  if (new Uint8Array(Uint16Array.of(1).buffer)[0] !== 1)
    throw new SvmlabError('unavailable', 'Model files need a little-endian processor. Use another machine.');
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export function allFinite(array: StoredArray): boolean {
  if (array instanceof Int32Array) return true;
  for (let k = 0; k < array.length; k++) if (array[k] - array[k] !== 0) return false;
  return true;
}

function checkCount(count: number, most: number, what: string, remedy: string): void {
  if (count <= most) return;
  const [found, limit] = [count, most].map((n) => n.toLocaleString('en'));
  throw new SvmlabError('too-large', `The model takes ${found} ${what}; the limit is ${limit}. ${remedy}`);
}

export function checkSizes(fileLength: number, header: Uint8Array): void {
  const fewer = 'Use fewer classes or categories.';
  checkCount(fileLength, MOST_BYTES, 'bytes as a file', 'Use fewer support vectors, features or classes.');
  checkCount(header.length, MOST_HEADER_BYTES, 'bytes of header', fewer);
  let brackets = 0;
  for (let k = 0; k < header.length; k++) if (header[k] === 0x5b || header[k] === 0x7b) brackets++;
  checkCount(brackets, MOST_BRACKETS, 'opening brackets in its header', fewer);
}
