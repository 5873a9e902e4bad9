/** Dense rows as a pair of NumPy files, NAME.x.npy and NAME.y.npy, in version 1.0 of that format. */
import type { DenseMatrix } from '@svmlab/core';
import { read } from '@svmlab/data-io';
import { writeFileSync } from 'node:fs';

export interface Rows {
  readonly x: DenseMatrix;
  readonly y: Float64Array;
}

const MAGIC = '\x93NUMPY\x01\x00';
/** With the magic and two bytes for this number, the values begin at 128. */
const HEADER_BYTES = 118;

const labelsBeside = (path: string) => path.replace(/x\.npy$/, 'y.npy');

function writeArray(path: string, values: Float32Array | Float64Array, shape: string): void {
  const header = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${shape}), }`;
  const text = `${MAGIC}${String.fromCharCode(HEADER_BYTES, 0)}${header.padEnd(HEADER_BYTES - 1)}\n`;
  const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  writeFileSync(path, Buffer.concat([Buffer.from(text, 'latin1'), data]));
}

export async function readArrays(path: string, rows?: number): Promise<Rows> {
  const { x, y } = await read(path, { labels: labelsBeside(path), rows });
  return { x: x as DenseMatrix, y: Float64Array.from(y as ArrayLike<number>) };
}

export function writeRows(path: string, { x, y }: Rows): void {
  writeArray(labelsBeside(path), y, `${x.rows},`);
  writeArray(path, x.values, `${x.rows}, ${x.columns}`);
}
