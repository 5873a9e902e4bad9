/** Dense rows as a pair of NumPy files, NAME.x.npy and NAME.y.npy, in version 1.0 of that format. */
import { SvmlabError, type DenseMatrix } from '@svmlab/core';
import { readFileSync, writeFileSync } from 'node:fs';

export interface Rows {
  readonly x: DenseMatrix;
  readonly y: Float64Array;
}

const MAGIC = '\x93NUMPY\x01\x00';
/** The magic, and two bytes that give the length of the header. */
const PREFIX_BYTES = 10;
const HEADER_BYTES = 118;
const types = { '<f4': Float32Array, '<f8': Float64Array, '<i8': BigInt64Array };

const labelsBeside = (path: string) => path.replace(/x\.npy$/, 'y.npy');

function readArray(path: string): { values: Float32Array | Float64Array; shape: number[] } {
  const bytes = readFileSync(path);
  const start = PREFIX_BYTES + bytes.readUInt16LE(MAGIC.length);
  const header = bytes.toString('latin1', 0, start);
  const [, type, shape] = /'(<f4|<f8|<i8)', 'fortran_order': False, 'shape': \((.*?)\)/.exec(header) ?? [];
  if (!header.startsWith(MAGIC) || !type)
    throw new SvmlabError(
      'invalid-file',
      `${path} is not a NumPy array of float32, float64 or int64, row by row.`,
    );
  const values = new types[type as keyof typeof types](new Uint8Array(bytes.subarray(start)).buffer);
  return {
    values: values instanceof BigInt64Array ? Float64Array.from(values, Number) : values,
    shape: shape.split(',').map(Number),
  };
}

function writeArray(path: string, values: Float32Array | Float64Array, shape: string): void {
  const header = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${shape}), }`;
  const text = `${MAGIC}${String.fromCharCode(HEADER_BYTES, 0)}${header.padEnd(HEADER_BYTES - 1)}\n`;
  const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  writeFileSync(path, Buffer.concat([Buffer.from(text, 'latin1'), data]));
}

export function readArrays(path: string, mostRows = Infinity): Rows {
  const { values, shape } = readArray(path);
  const rows = Math.min(shape[0], mostRows);
  const columns = shape[1];
  return {
    x: { kind: 'dense', rows, columns, values: values.subarray(0, rows * columns) },
    y: Float64Array.from(readArray(labelsBeside(path)).values.subarray(0, rows)),
  };
}

export function writeRows(path: string, { x, y }: Rows): void {
  writeArray(labelsBeside(path), y, `${x.rows},`);
  writeArray(path, x.values, `${x.rows}, ${x.columns}`);
}
