/**
 * Wide rows that are not very sparse go into the arena as they are, a copy of memory and no more. A sample chooses them,
 * and the engine moves and scales them as it loads them.
 */
import { addRow, type BuiltInKernel, type Matrix } from '@svmlab/core';
import { ofDistance } from '@svmlab/core/kernel-traits';
import { evenlySpaced, largestMagnitude, rowStart, sum } from '@svmlab/core/numerics';
import type { Space } from './arena-space.js';
import { Arguments, fieldCount, routineNumber } from './arguments.js';
import type { RowSet } from './contract.js';
import { FIXED_COST, kernelArguments, roundoffOf, scaleOf, type Packing } from './packed-rows.js';
import { forms, GROUP, roundUp, TILE } from './routines.js';

/** Narrower rows have tiles that can be skipped. */
const LEAST_COLUMNS = 129;
/** Sparse tiles are the quicker past this many columns for each non-zero: of all the rows, and of a bundle. */
const MOST_COLUMNS_EACH = 12;
const MOST_USED_EACH = 3;
/** About how many rows the routines bundle, and how many bundles are sampled from a set. */
const BUNDLE = 5;
const SAMPLED_BUNDLES = 4;
/** The least sampled value may be this many steps. */
const MOST_PARTS = 8;

const sizeOf = ({ x, rows }: RowSet) => rows?.length ?? x.rows;

function storedValues({ x, rows }: RowSet): number {
  if (!rows || x.kind === 'dense') return rowStart(x, rows?.length ?? x.rows);
  let count = 0;
  for (let r = 0; r < rows.length; r++) count += x.offsets[rows[r] + 1] - x.offsets[rows[r]];
  return count;
}

/** The sampled rows, written out one after another. */
function sampleOf(sets: readonly RowSet[], columns: number): Float64Array {
  const chosen = sets.flatMap((set) =>
    Array.from(evenlySpaced(sizeOf(set), BUNDLE * SAMPLED_BUNDLES), (r): [Matrix, number] => [
      set.x,
      set.rows?.[r] ?? r,
    ]),
  );
  const sample = new Float64Array(chosen.length * columns);
  chosen.forEach(([x, row], s) => addRow(sample, x, row, 1, s * columns));
  return sample;
}

/** The mean non-zeros of a row and columns of a bundle, and a centre that leaves sparse columns sparse. */
function describe(sample: Float64Array, columns: number) {
  const count = sample.length / columns;
  const centre = new Float64Array(columns);
  let filled = 0;
  let used = 0;
  for (let c = 0; c < columns; c++) {
    let nonZeros = 0;
    let total = 0;
    let least = Infinity;
    let most = -Infinity;
    for (let k = c; k < sample.length; k += columns) {
      nonZeros += +(sample[k] !== 0);
      least = Math.min(least, sample[k]);
      most = Math.max(most, sample[k]);
      total += sample[k];
    }
    // An outlier must not drag the centre away, so the two ends are left out.
    if (nonZeros === count) centre[c] = count > 2 ? (total - least - most) / (count - 2) : least;
    filled += nonZeros / count;
    used += 1 - (1 - nonZeros / count) ** BUNDLE;
  }
  return { filled, used, centre };
}

/** What every sampled value is a small whole multiple of, or else 0. The engine checks all the rows. */
function stepOf(sample: Float64Array): number {
  let least = Infinity;
  for (let k = 0; k < sample.length; k++) if (sample[k] !== 0) least = Math.min(least, Math.abs(sample[k]));
  for (let parts = 1; parts <= MOST_PARTS && least < Infinity; parts++) {
    const isWhole = (steps: number) =>
      steps < 2 ** 15 && Math.abs(steps - Math.round(steps)) <= 1.2e-7 * steps;
    if (sample.every((value) => isWhole((Math.abs(value) * parts) / least))) return least / parts;
  }
  return 0;
}

function copyRows(
  sets: readonly RowSet[],
  values: Float32Array | Float64Array,
  indices?: Int32Array,
  offsets?: Int32Array,
): void {
  let at = 0;
  let place = 0;
  for (const set of sets) {
    const { x, rows } = set;
    for (let r = 0, count = sizeOf(set); r < count; r++) {
      const start = rowStart(x, rows ? rows[r] : r);
      const end = rowStart(x, (rows ? rows[r] : r) + 1);
      values.set(x.values.subarray(start, end), at);
      // In shared memory `set` goes byte by byte unless both sides lie alike within eight.
      if (x.kind === 'sparse') for (let k = start; k < end; k++) indices![at + k - start] = x.indices[k];
      at += end - start;
      if (offsets) offsets[++place] = at;
    }
  }
}

/** Nothing unless the sets are alike in kind and width, and wide tiles suit them. */
export function planWidePacking(kernel: BuiltInKernel, sets: readonly RowSet[]): Packing | undefined {
  const { kind, columns } = sets[0].x;
  if (columns < LEAST_COLUMNS || sets.some(({ x }) => x.kind !== kind || x.columns !== columns))
    return undefined;
  const rows = sum(sets.map(sizeOf));
  const count = sum(sets.map(storedValues));
  if (rows === 0 || rows * columns > MOST_COLUMNS_EACH * count) return undefined;
  const sample = sampleOf(sets, columns);
  const { filled, used, centre } = describe(sample, columns);
  if (columns > MOST_COLUMNS_EACH * filled || used > MOST_USED_EACH * filled) return undefined;

  const distances = ofDistance(kernel);
  const single = sets.every(({ x }) => x.values instanceof Float32Array);
  const step = stepOf(sample);
  const sparse = kind === 'sparse';
  const padded = roundUp(columns, 16);
  const shape = {
    rows,
    columns,
    form: forms.wide,
    // A group of kernel values, the norms, the tile and some spare rows.
    scratchBytes: 8 * GROUP * TILE + 1024 + 8 * padded * (TILE + 6),
    cost: FIXED_COST + used,
  };

  function write(space: Space) {
    const values = single ? space.take(Float32Array, count) : space.take(Float64Array, count);
    const indices = sparse ? space.take(Int32Array, count) : undefined;
    const offsets = sparse ? space.take(Int32Array, rows + 1).fill(0, 0, 1) : undefined;
    copyRows(sets, values, indices, offsets);
    const norms = space.take(Float64Array, rows);
    const layout = {
      ...kernelArguments(kernel),
      form: forms.wide,
      columns,
      values: values.byteOffset,
      single: Number(single),
      indices: indices?.byteOffset,
      offsets: offsets?.byteOffset,
      origin: space.put(distances ? centre : centre.fill(0)),
      scale: scaleOf(kernel),
      norms: norms.byteOffset,
      step,
      integers: step && space.take(Int16Array, rows * padded).byteOffset,
      integerNorms: step && space.take(Int32Array, rows).byteOffset,
    };
    const top = space.top;
    const args = new Arguments('wideNorms', space.take(Float64Array, fieldCount('wideNorms')));
    args.write(layout, { sourceCount: rows });
    space.arena.call(
      routineNumber('wideNorms', true),
      args.address,
      0,
      space.take(Float64Array, padded).byteOffset,
    );
    if (step) space.arena.call(routineNumber('packIntegers', false), args.address, 0, 0);
    layout.integers = args.read('integers');
    space.freeFrom(top);
    const norm = largestMagnitude(norms);
    if (!distances) norms.fill(0);
    // The rows' own rounding, and that of norms too small for the routines to take a distance again.
    const roundoff = distances ? 1 + Math.sqrt(norm) / 2 + Math.min(norm, 16) / 2 : roundoffOf(kernel, norm);
    return { ...shape, layout, roundoff };
  }

  return {
    ...shape,
    bytes:
      ((single ? 4 : 8) + (sparse ? 4 : 0)) * count + (16 + (step && 2 * padded)) * rows + 16 * padded + 1024,
    write,
  };
}
