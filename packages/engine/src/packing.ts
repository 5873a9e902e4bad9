/** Chooses how a workspace holds its rows, and copies them into the arena. */
import type { BuiltInKernel, Matrix } from '@svmlab/core';
import { decays, hasCusp, ofChiSquared, ofDistance, squaredReach } from '@svmlab/core/kernel-traits';
import { largestMagnitude, range, rowStart } from '@svmlab/core/numerics';
import type { Space } from './arena-space.js';
import { forms, GROUP, roundUp, TILE } from './routines.js';
import { sampleSpread, surveyColumns, type ColumnSurvey, type Spread } from './column-survey.js';
import type { RowSet } from './contract.js';
import { FIXED_COST, kernelArguments, roundoffOf, scaleOf, type Packing } from './packed-rows.js';
import { planWidePacking } from './wide-packing.js';

/** A stored value costs this many dense ones: it has a column to look up, and shares no loads with other rows. */
const SPARSE_PENALTY = 2;
/** A division costs about this many multiply-adds. */
const RATIO_COST = 16;

function wantsDenseTiles(kernel: BuiltInKernel, survey: ColumnSurvey, { variance }: Spread): boolean {
  const { columns, rows, nonZeros, largestSquaredNorm } = survey;
  if (columns <= (SPARSE_PENALTY * nonZeros) / rows) return true;
  // Sparse tiles take χ² from the rows' sums, which cancel if they are large.
  if (ofChiSquared(kernel)) {
    const size = kernel.gamma * Math.sqrt(largestSquaredNorm);
    return size > 1e3 ? columns <= 4096 : size > 10 && columns <= (8 * nonZeros) / rows;
  }
  if (!ofDistance(kernel)) return false;
  // Only dense tiles can be skipped, which pays when a typical kernel value is tiny and boxes are of few dimensions.
  if (decays(kernel) && 2 * variance > squaredReach(kernel, 8) && columns <= 128) return true;
  // And only they are centred, without which rows far from 0 cancel.
  return largestSquaredNorm > 1e4 * squaredReach(kernel, 1) && columns <= 4096;
}

/** The furthest that any stored value, or any zero, is from the origin. */
function reach({ values, indices, offsets }: SparseRows, origin: Float64Array): number {
  let most = largestMagnitude(origin);
  for (let k = 0, count = offsets[offsets.length - 1]; k < count; k++) {
    const distance = Math.abs(values[k] - origin[indices[k]]);
    if (distance > most) most = distance;
  }
  return most;
}

/** The value that is stored throughout, or else 0. */
function commonValue({ values, offsets }: SparseRows): number {
  const count = offsets[offsets.length - 1];
  for (let k = 1; k < count; k++) if (values[k] !== values[0]) return 0;
  return count > 0 ? values[0] : 0;
}

/** Where a column goes, counted from 1 (0 drops it), and how its values are moved and scaled. */
interface Mapping {
  readonly places: Int32Array;
  readonly origin: Float64Array;
  readonly scale: number;
}

/** Gives the largest squared norm of what it wrote. */
function copyDense({ x, rows }: RowSet, { places, origin, scale }: Mapping, out: Float64Array): number {
  const width = origin.length;
  // A dense row is read where it is. A sparse one is spread out first, with a spare place for the dropped columns.
  const direct = x.kind === 'dense' && x.columns === places.length;
  const from = range(width).map((c) => c + 1);
  if (direct)
    for (let column = 0; column < x.columns; column++)
      if (places[column] > 0) from[places[column] - 1] = column;
  const spread = new Float64Array(width + 1);
  const values = direct ? x.values : spread;
  let largest = 0;
  for (let r = 0, at = 0, count = rows?.length ?? x.rows; r < count; r++) {
    const start = direct ? (rows ? rows[r] : r) * x.columns : 0;
    if (!direct) spreadRow(x, rows ? rows[r] : r, places, spread);
    let norm = 0;
    for (let c = 0; c < width; c++) {
      const value = (values[start + from[c]] - origin[c]) * scale;
      out[at++] = value;
      norm += value * value;
    }
    if (norm > largest) largest = norm;
  }
  return largest;
}

function spreadRow(x: Matrix, row: number, places: Int32Array, into: Float64Array): void {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  for (let c = 0; c < into.length; c++) into[c] = 0;
  for (let start = rowStart(x, row), k = start, end = rowStart(x, row + 1); k < end; k++)
    into[places[indices ? indices[k] : k - start]] = values[k];
}

interface SparseRows {
  readonly values: Float64Array;
  readonly indices: Int32Array;
  readonly offsets: Int32Array;
  readonly halfNorms: Float64Array;
}

function copySparse(
  { x, rows }: RowSet,
  places: Int32Array,
  scale: number,
  out: SparseRows,
  first: number,
): number {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  const count = rows?.length ?? x.rows;
  for (let r = 0, at = out.offsets[first]; r < count; r++) {
    const row = rows ? rows[r] : r;
    const start = rowStart(x, row);
    let norm = 0;
    for (let k = start, end = rowStart(x, row + 1); k < end; k++) {
      if (values[k] === 0) continue;
      const c = places[indices ? indices[k] : k - start] - 1;
      if (c < 0) continue;
      const value = values[k] * scale;
      out.values[at] = value;
      out.indices[at++] = c;
      norm += value * value;
    }
    out.offsets[first + r + 1] = at;
    out.halfNorms[first + r] = norm / 2;
  }
  return first + count;
}

/** The engines divide by a stored value, which must not become 0 in float32. */
const LEAST_DIVISOR = 1e-37;

/** For χ², a row takes a quarter of its sum where it would take half its squared norm. */
function sumRows({ values, offsets, halfNorms }: SparseRows): void {
  for (let i = 0, k = 0; i < halfNorms.length; i++) {
    let sum = 0;
    for (; k < offsets[i + 1]; k++) sum += values[k] = Math.max(values[k], LEAST_DIVISOR);
    halfNorms[i] = sum / 4;
  }
}

export function planPacking(kernel: BuiltInKernel, sets: readonly RowSet[]): Packing {
  const ratios = ofChiSquared(kernel);
  const wide = !ratios && planWidePacking(kernel, sets);
  if (wide) return wide;
  const distances = ratios || ofDistance(kernel);
  // A constant column adds nothing to a distance.
  const survey = surveyColumns(sets, distances);
  const { rows, nonZeros, places, columns } = survey;
  // Short distances between sparse rows are found by merging them, so their columns must stay in order.
  if (hasCusp(kernel)) for (let c = 0, place = 0; c < places.length; c++) if (places[c]) places[c] = ++place;
  const spread = sampleSpread(sets, survey);
  const sparseTiles = !wantsDenseTiles(kernel, survey, spread);
  const form = sparseTiles ? forms.sparse : forms.dense;
  const denseBytes = 8 * rows * columns;
  const sparseBytes = 12 * (nonZeros + rows + 1);
  const storeDense = !sparseTiles && denseBytes <= Math.max(1.5 * sparseBytes, 2 ** 24);
  const scale = scaleOf(kernel);
  const origin = ofDistance(kernel) ? spread.typicalRow : spread.typicalRow.fill(0);
  const padded = roundUp(columns, 16);
  const panelColumns = 1 + Math.min(columns, TILE * survey.longestRow);
  const tileBytes = sparseTiles
    ? 4 * padded + (8 * TILE + 24) * panelColumns + 4096
    : 8 * padded * (TILE + GROUP + 4);

  function write(space: Space) {
    const common = { ...kernelArguments(kernel), columns, form };
    if (storeDense) {
      const values = space.take(Float64Array, rows * columns);
      let first = 0;
      let norm = 0;
      for (const set of sets) {
        norm = Math.max(norm, copyDense(set, { places, origin, scale }, values.subarray(first * columns)));
        first += set.rows?.length ?? set.x.rows;
      }
      // Dense tiles of distances do not cancel. What is left is the rounding of the rows themselves.
      return {
        layout: { ...common, values: values.byteOffset },
        roundoff: distances ? 1 + Math.sqrt(norm) / 2 : roundoffOf(kernel, norm),
      };
    }
    const out = {
      values: space.take(Float64Array, nonZeros),
      indices: space.take(Int32Array, nonZeros),
      offsets: space.take(Int32Array, rows + 1).fill(0, 0, 1),
      halfNorms: space.take(Float64Array, rows),
    };
    // −‖u − v‖² = (√2 u)·(√2 v) − ½‖√2 u‖² − ½‖√2 v‖². Dense tiles scale their rows as they load them.
    // And −χ² = Σ (4u)(4v)/(4u + 4v) − ¼ Σ 4u − ¼ Σ 4v.
    const factor = distances && sparseTiles ? (ratios ? 4 : Math.SQRT2) * scale : 1;
    sets.reduce((first, set) => copySparse(set, places, factor, out, first), 0);
    if (!distances) out.halfNorms.fill(0);
    if (ratios && sparseTiles) sumRows(out);
    const usual = sparseTiles && survey.longestRow < 256 ? commonValue(out) : 0;
    const [values, indices, offsets, norms] = Object.values(out).map((array) => array.byteOffset);
    return {
      layout: {
        ...common,
        values,
        indices,
        offsets,
        norms,
        unit: ratios ? usual / 2 : usual ** 2,
        origin: sparseTiles ? 0 : space.put(origin),
        scale,
      },
      roundoff:
        distances && !sparseTiles
          ? 1 + scale * reach(out, origin)
          : ratios
            ? 1 + 2 * largestMagnitude(out.halfNorms)
            : roundoffOf(kernel, survey.largestSquaredNorm),
    };
  }

  const shape = {
    rows,
    columns,
    form,
    // A group of kernel values, the norms and other small things, and the tile.
    scratchBytes: 8 * GROUP * TILE + 1024 + tileBytes,
    cost:
      FIXED_COST + (ratios ? RATIO_COST : 1) * (sparseTiles ? (SPARSE_PENALTY * nonZeros) / rows : columns),
  };
  return {
    ...shape,
    bytes: (storeDense ? denseBytes : sparseBytes) + 8 * columns + 512,
    write: (space) => ({ ...shape, ...write(space) }),
  };
}
