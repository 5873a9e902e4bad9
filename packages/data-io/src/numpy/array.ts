/** One array in NumPy's .npy format: a magic string, a version, a Python dict that gives type and shape, then the items. */
import { SvmlabError } from '@svmlab/core';
import { checkSize, showValue } from '@svmlab/core/checks';
import { allocate } from '@svmlab/core/numerics';
import { atPlace, badFile } from '../errors.js';
import type { Input } from '../input.js';
import { createSpool } from '../spool.js';

const LONGEST_TEXT_BYTES = 1 << 16;

export interface Header {
  /** Boolean, signed, unsigned, float, UTF-32 text or bytes. */
  readonly kind: 'b' | 'i' | 'u' | 'f' | 'U' | 'S';
  readonly itemBytes: number;
  readonly bigEndian: boolean;
  /** The first index runs fastest. */
  readonly fortran: boolean;
  readonly shape: readonly number[];
  /** Where the items begin. */
  readonly start: number;
}

export type Reals = Float32Array | Float64Array;

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  const size = exponent < 31 ? finite : fraction > 0 ? NaN : Infinity;
  return bits >> 15 ? -size : size;
}

/** From aligned little-endian bytes. A float32 is used wherever it is exact, as it halves the memory. */
const decoders: Record<string, (bytes: ArrayBuffer) => Reals> = {
  b1: (bytes) => new Float32Array(new Uint8Array(bytes)),
  u1: (bytes) => new Float32Array(new Uint8Array(bytes)),
  i1: (bytes) => new Float32Array(new Int8Array(bytes)),
  u2: (bytes) => new Float32Array(new Uint16Array(bytes)),
  i2: (bytes) => new Float32Array(new Int16Array(bytes)),
  u4: (bytes) => new Float64Array(new Uint32Array(bytes)),
  i4: (bytes) => new Float64Array(new Int32Array(bytes)),
  u8: (bytes) => Float64Array.from(new BigUint64Array(bytes), Number),
  i8: (bytes) => Float64Array.from(new BigInt64Array(bytes), Number),
  f2: (bytes) => new Float32Array(new Uint16Array(bytes)).map(fromHalf),
  f4: (bytes) => new Float32Array(bytes),
  f8: (bytes) => new Float64Array(bytes),
};

function whyUnread(type: string): string {
  if (type.includes("O'"))
    return 'it holds pickled Python objects, which can run code and are never opened. Save it with astype(float) or astype(str)';
  if (type.startsWith('[')) return 'it holds records with named fields. Save the table as Parquet or CSV';
  if (/^'.c/.test(type)) return 'it holds complex numbers. Save the real and imaginary parts as columns';
  return `its type, ${showValue(type.slice(1, -1))}, is not read. Save it with astype(float)`;
}

export const isText = ({ kind }: Header) => kind === 'U' || kind === 'S';

export const itemCount = (shape: readonly number[]) => shape.reduce((a, b) => a * b, 1);

export function readHeader({ path, head }: Input): Header {
  const damaged = () =>
    badFile(path, 'it does not begin with a NumPy header. Check that it is the right file, and whole.');
  if (head.length < 12 || head.toString('latin1', 0, 6) !== '\x93NUMPY' || !(head[6] >= 1 && head[6] <= 3))
    throw damaged();
  const start = head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
  const text = head.toString('latin1', 8, Math.min(start, 1 << 16)).replaceAll('"', "'");
  const type = /'descr': *('[^']*'|\[.*)/.exec(text)?.[1];
  if (!type) throw damaged();
  const [, order, kind, size] = /^'([<>|=])([biufUS])(\d+)'$/.exec(type) ?? [];
  const itemBytes = Number(size) * (kind === 'U' ? 4 : 1);
  const readable = /[US]/.test(kind)
    ? itemBytes > 0 && itemBytes <= LONGEST_TEXT_BYTES
    : kind + size in decoders;
  if (!kind || !readable) throw badFile(path, `${whyUnread(type)}.`);
  const fortran = /'fortran_order': *(True|False)/.exec(text)?.[1];
  const sizes = /'shape': *\(([\dL, ]*)\)/.exec(text)?.[1];
  if (!fortran || sizes === undefined || start > head.length) throw damaged();
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  if (shape.length > 64 || !shape.every(Number.isSafeInteger)) throw damaged();
  return {
    kind: kind as Header['kind'],
    itemBytes,
    bigEndian: order === '>',
    fortran: fortran === 'True',
    shape,
    start,
  };
}

/** The first `count` items, in aligned little-endian pieces. Memory follows what is there, never what the header claims. */
async function* pieces(input: Input, header: Header, count: number): AsyncGenerator<ArrayBuffer> {
  const { itemBytes, bigEndian, kind } = header;
  const isAll = count === itemCount(header.shape);
  const wordBytes = kind === 'U' ? 4 : kind === 'S' ? 1 : itemBytes;
  const wrong = (problem: string) =>
    badFile(input.path, `it has ${problem} data than its header says. Copy or download it again.`);
  try {
    checkSize('values', count);
  } catch (error) {
    throw atPlace(input.path, error);
  }
  let skip = header.start;
  let left = count * itemBytes;
  let carried = new Uint8Array(0);
  for await (const chunk of input.chunks) {
    if (isAll && chunk.length > skip + left) throw wrong('more');
    const fresh = chunk.subarray(skip, skip + left);
    skip = Math.max(0, skip - chunk.length);
    left -= fresh.length;
    const spare = (carried.length + fresh.length) % itemBytes;
    if (carried.length + fresh.length === spare) carried = new Uint8Array([...carried, ...fresh]);
    else {
      const bytes = Buffer.from(new ArrayBuffer(carried.length + fresh.length - spare));
      bytes.set(carried);
      bytes.set(fresh.subarray(0, fresh.length - spare), carried.length);
      carried = new Uint8Array(fresh.subarray(fresh.length - spare));
      if (bigEndian && wordBytes > 1) bytes[`swap${8 * wordBytes}` as 'swap16']();
      yield bytes.buffer;
    }
    if (left === 0 && !isAll) return;
  }
  if (left > 0) throw wrong('less');
}

/** In the order in which they are stored. */
async function readStored(input: Input, header: Header, count: number): Promise<Reals> {
  if (isText(header))
    throw badFile(input.path, 'it holds text where numbers are wanted. Save it with astype(float).');
  const decode = decoders[header.kind + header.itemBytes];
  const spool = createSpool<Reals>(decode(new ArrayBuffer(0)).constructor as typeof Float64Array);
  let done = 0;
  for await (const piece of pieces(input, header, count)) {
    const values = decode(piece);
    spool.append(values, (done += values.length) / count);
  }
  return spool.finish();
}

/** The first rows, with the last index running fastest. */
export async function readNumbers(input: Input, header: Header, most = Infinity): Promise<Reals> {
  const [all = 1, ...sizes] = header.shape;
  const rows = Math.min(all, most);
  const columns = itemCount(sizes);
  if (!header.fortran || columns <= 1 || all === 0) return readStored(input, header, rows * columns);
  const stored = await readStored(input, header, all * columns);
  const values = allocate(stored.constructor as typeof Float64Array, rows * columns);
  for (let j = 0; j < columns; j++) {
    let column = 0;
    for (let d = 0, rest = j; d < sizes.length; rest = Math.floor(rest / sizes[d++]))
      column = column * sizes[d] + (rest % sizes[d]);
    for (let i = 0; i < rows; i++) values[i * columns + column] = stored[j * all + i];
  }
  return values;
}

/** The first items of a vector of text. */
export async function readTexts(input: Input, header: Header, count: number): Promise<string[]> {
  const { itemBytes, kind } = header;
  const texts: string[] = [];
  for await (const piece of pieces(input, header, count))
    for (let at = 0; at < piece.byteLength; at += itemBytes) {
      const codes =
        kind === 'U' ? new Uint32Array(piece, at, itemBytes / 4) : new Uint8Array(piece, at, itemBytes);
      const used = codes.subarray(0, codes.findLastIndex(Boolean) + 1);
      if (used.some((code) => code > 0x10ffff))
        throw new SvmlabError(
          'invalid-file',
          `${input.path}: item ${texts.length + 1} is not text. Copy it again.`,
        );
      texts.push(kind === 'U' ? String.fromCodePoint(...used) : Buffer.from(used).toString());
    }
  return texts;
}

export function checkShape(path: string, rows: number, columns: number): void {
  try {
    checkSize('rows', rows);
    checkSize('columns', columns);
  } catch (error) {
    throw atPlace(path, error);
  }
}
