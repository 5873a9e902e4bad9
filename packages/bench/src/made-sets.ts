/** The sets that are not LIBSVM files: drawn from a seed, or prepared from other data. */
import { createRandom, denseRow } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { read } from '@svmlab/data-io';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readArrays, type Rows } from './npy.js';

type Maker = (
  folders: { readonly data: string; readonly mnist: string },
  rows?: number,
) => Rows | Promise<Rows>;

const EMBEDDING_WIDTH = 512;

/** Like the last layer of an image network: random ReLU features of MNIST, of unit length. */
const images: Maker = async ({ mnist }, rows) => {
  const { x, y } = await read(join(mnist, 'train-images-idx3-ubyte'), { rows });
  const pixels = x as Rows['x'];
  const random = createRandom(1);
  const weights = new Float32Array(pixels.columns * EMBEDDING_WIDTH).map(() => random.normal());
  const values = new Float32Array(pixels.rows * EMBEDDING_WIDTH);
  for (let i = 0; i < pixels.rows; i++) {
    const sums = new Float64Array(EMBEDDING_WIDTH);
    denseRow(pixels, i).forEach((pixel, j) => {
      if (pixel === 0) return;
      for (let k = 0; k < EMBEDDING_WIDTH; k++) sums[k] += pixel * weights[j * EMBEDDING_WIDTH + k];
    });
    const active = sums.map((value) => Math.max(0, value));
    const length = Math.hypot(...active);
    values.set(
      active.map((value) => value / length),
      i * EMBEDDING_WIDTH,
    );
  }
  return {
    x: { kind: 'dense', rows: pixels.rows, columns: EMBEDDING_WIDTH, values },
    y: Float64Array.from(y as ArrayLike<number>),
  };
};

/** The same in two classes, which share no work: the digits under 5 against the others. */
const imageHalves: Maker = async (folders, rows) => {
  const { x, y } = await images(folders, rows);
  return { x, y: y.map((digit) => (digit < 5 ? 1 : -1)) };
};

/** Like skin segmentation: 8-bit colours, each five times on average, of which a fifth lie along one curve of tones. */
const colours: Maker = (_, rows = 60_000) => {
  const random = createRandom(2);
  const palette = Array.from({ length: Math.ceil(rows / 5) }, (_, k) => {
    const isSkin = k % 5 === 0;
    const light = random.next();
    const centre = isSkin
      ? [0.35 + 0.6 * light, 0.2 + 0.6 * light, 0.1 + 0.65 * light ** 1.5]
      : [light, light, light];
    const noisy = centre.map((value) => value + (isSkin ? 0.025 : 0.15) * random.normal());
    return { isSkin, colour: noisy.map((value) => Math.round(255 * Math.min(1, Math.max(0, value))) / 255) };
  });
  const drawn = Array.from({ length: rows }, () => palette[Math.floor(palette.length * random.next() ** 2)]);
  return {
    x: { kind: 'dense', rows, columns: 3, values: Float64Array.from(drawn.flatMap(({ colour }) => colour)) },
    y: Float64Array.from(drawn, ({ isSkin }) => Number(isSkin)),
  };
};

/** Numbers are standardised, with the mean for an empty cell. Text becomes a 0/1 column for each value. */
function encode(cells: readonly string[]): number[][] {
  if (cells.some((cell) => Number.isNaN(Number(cell))))
    return [...new Set(cells)].map((value) => cells.map((cell) => Number(cell === value)));
  const known = cells.filter(Boolean).map(Number);
  const mean = sum(known) / known.length;
  const deviation = Math.sqrt(sum(known.map((value) => (value - mean) ** 2)) / known.length) || 1;
  return [cells.map((cell) => (cell ? (Number(cell) - mean) / deviation : 0))];
}

/** Random rows of a table that quotes no cell. Its target is a number or has two values. */
function table(file: string, separator: string, headerLines: number, target: number): Maker {
  return ({ data }, mostRows) => {
    const bytes = readFileSync(join(data, 'tables', file));
    const lines = (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().trim().split('\n');
    const random = createRandom(3);
    const rows = lines
      .slice(headerLines)
      .map((line) => ({ cells: line.trim().split(separator), place: random.next() }))
      .sort((a, b) => a.place - b.place)
      .slice(0, mostRows);
    const encoded = rows[0].cells.map((_, j) => encode(rows.map(({ cells }) => cells[j])));
    const columns = encoded.toSpliced(target, 1).flat();
    const values = Float64Array.from(rows.flatMap((_, i) => columns.map((column) => column[i])));
    return {
      x: { kind: 'dense', rows: rows.length, columns: columns.length, values },
      y: Float64Array.from(encoded[target][0]),
    };
  };
}

export const madeSets: Readonly<Record<string, Maker>> = {
  intents: ({ data }, rows) => readArrays(join(data, 'embeddings', 'intents.train.x.npy'), rows),
  images,
  'image-halves': imageHalves,
  colours,
  adult: table('adult.data.gz', ', ', 0, 14),
  housing: table('housing.csv.gz', ',', 1, 8),
  wine: table('winequality-red.csv', ';', 1, 11),
};
