/** IDX, the format of MNIST: two zero bytes, a type, a count of dimensions, each big-endian size, then the data. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { DenseMatrix } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { allocate } from '@svmlab/core/numerics';
import { counted } from '@svmlab/core/wording';
import { atPlace, badFile, noRows } from './errors.js';
import { withInput, type Input } from './input.js';
import { suggestTask } from './libsvm/read.js';
import { withoutPacking } from './packed/packings.js';
import type { Layout, LoadedData } from './source.js';
import { createSpool } from './spool.js';

const UNSIGNED_BYTE = 8;

export const isIdx = (head: Buffer) => head[0] === 0 && head[1] === 0 && head[2] >= 8 && head[2] <= 14;

function readShape({ path, head }: Input): number[] {
  if (!isIdx(head) || !(head[3] > 0) || head.length < 4 + 4 * head[3])
    throw badFile(path, 'it does not begin with an IDX header. Check that it is the right file, and whole.');
  if (head[2] !== UNSIGNED_BYTE)
    throw badFile(
      path,
      `its IDX type is ${head[2]}, and only unsigned bytes (8) are read. Convert it to CSV.`,
    );
  return Array.from({ length: head[3] }, (_, d) => head.readUInt32BE(4 + 4 * d));
}

/** The first `count` bytes of data. Memory follows what is there, never what the header claims. */
async function readBytes(input: Input, count: number, isAll: boolean): Promise<Uint8Array> {
  const spool = createSpool<Uint8Array>(Uint8Array);
  const expected = Math.min(count, input.size);
  let at = -(4 + 4 * input.head[3]);
  for await (const chunk of input.chunks) {
    spool.append(chunk.subarray(Math.max(0, -at), count - at), Math.min(1, (at + chunk.length) / expected));
    at += chunk.length;
    if (at > count) break;
  }
  if (at === count || (at > count && !isAll)) return spool.finish();
  const problem =
    at < count ? `it ends after ${counted(at, 'byte')} of data, short of` : 'it has more data than';
  throw badFile(input.path, `${problem} what its header says. Copy or download it again.`);
}

/** train-images-idx3-ubyte has its labels in train-labels-idx1-ubyte. Either may be zipped. */
function labelPath(path: string): string | undefined {
  const images = withoutPacking(basename(path));
  const labels = images.replace(/images(?!.*images)/, 'labels').replace(/idx\d/, 'idx1');
  if (labels === images) return undefined;
  return ['', '.gz', '.bz2', '.xz'].map((ending) => join(dirname(path), labels + ending)).find(existsSync);
}

async function readLabels(input: Input, images: number, rows: number): Promise<Float64Array> {
  const shape = readShape(input);
  if (shape.length !== 1 || shape[0] !== images) {
    const problem = `it holds ${shape.join(' × ')} labels for ${counted(images, 'image')}. Use the matching file.`;
    throw badFile(input.path, problem);
  }
  const y = allocate(Float64Array, rows);
  y.set(await readBytes(input, rows, rows === images));
  return y;
}

export async function readIdx(
  input: Input,
  options: { rows?: number; like?: Layout; labels?: unknown; signal?: AbortSignal },
): Promise<LoadedData<DenseMatrix>> {
  const { path } = input;
  const [images, ...sizes] = readShape(input);
  if (sizes.length === 0)
    throw badFile(path, 'it holds labels alone. Give the images file, and its labels are found beside it.');
  const rows = Math.min(images, options.rows ?? Infinity);
  const columns = sizes.reduce((a, b) => a * b);
  if (rows === 0 || sizes.includes(0)) throw noRows(path);
  try {
    checkSize('rows', rows);
    checkSize('columns', columns);
    checkSize('values', rows * columns);
  } catch (error) {
    throw atPlace(path, error);
  }
  const pixels = await readBytes(input, rows * columns, rows === images);
  input.close();
  // A float32 is within 3e-8 of any pixel / 255, and halves the memory.
  const values = allocate(Float32Array, pixels.length);
  const shades = Float32Array.from({ length: 256 }, (_, pixel) => pixel / 255);
  for (let k = 0; k < pixels.length; k++) values[k] = shades[pixels[k]];
  const labels = labelPath(path);
  const y = labels && (await withInput(labels, options.signal, (file) => readLabels(file, images, rows)));
  const unlabelled = `${path} has no label file beside it. That is named like the images, with "labels" for "images" and "idx1" for "idx3".`;
  return {
    x: { kind: 'dense', rows, columns, values },
    ...(y && { y }),
    source: {
      name: path,
      format: 'idx',
      rows,
      features: columns,
      ...(y && suggestTask(false)),
      warnings: y || options.like || options.labels ? [] : [unlabelled],
      layout: { firstIndex: 1, features: columns },
    },
  };
}
