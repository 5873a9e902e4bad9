/** Chooses how a workspace holds its rows, and copies them into the arena. */
import { rowStart, type BuiltInKernel } from '@svmlab/core';
import type { Space } from './arena-space.js';
import { GROUP, kernelCodes, roundUp, TILE, type SweepArguments } from './arguments.js';
import { surveyColumns, type ColumnSummary, type ColumnSurvey } from './column-survey.js';
import type { RowSet, Workspace } from './contract.js';

export interface Packing extends Pick<Workspace, 'cost' | 'roundoff'> {
  readonly rows: number;
  readonly columns: number;
  readonly sparseTiles: boolean;
  readonly bytes: number;
  readonly scratchBytes: number;
  write(space: Space): SweepArguments;
}

/** A stored value costs this many dense ones: it has a column to look up, and shares no loads with other rows. */
const SPARSE_PENALTY = 2;
/** The kernel function and the sum, in multiply-adds. */
const FIXED_COST = 12;

function wantsDenseTiles(
  kernel: BuiltInKernel,
  survey: ColumnSurvey,
  kept: readonly ColumnSummary[],
): boolean {
  if (kept.length <= (SPARSE_PENALTY * survey.nonZeros) / survey.rows) return true;
  if (kernel.name !== 'rbf') return false;
  // Only dense tiles can be skipped, which pays when a typical kernel value is tiny and boxes are of few dimensions.
  const typicalExponent = 2 * kernel.gamma * kept.reduce((sum, { variance }) => sum + variance, 0);
  if (typicalExponent > 8 && kept.length <= 128) return true;
  // And only they are centred, without which rows far from 0 cancel.
  return kernel.gamma * survey.largestSquaredNorm > 1e4 && kept.length <= 4096;
}

function roundoffOf(
  kernel: BuiltInKernel,
  survey: ColumnSurvey,
  kept: readonly ColumnSummary[],
  sparseTiles: boolean,
): number {
  const norm = survey.largestSquaredNorm;
  if (kernel.name === 'linear') return norm;
  if (kernel.name === 'poly')
    return kernel.degree * (kernel.gamma * norm + Math.abs(kernel.coef0)) ** kernel.degree;
  if (kernel.name === 'sigmoid' || sparseTiles) return 1 + kernel.gamma * norm;
  return 1 + Math.sqrt(kernel.gamma) * kept.reduce((most, { low, high }) => Math.max(most, high - low), 0);
}

function kernelArguments(kernel: BuiltInKernel): SweepArguments {
  if (kernel.name === 'linear') return { kernel: kernelCodes.poly, gamma: 1, coef0: 0, degree: 1 };
  const { name, ...parameters } = kernel;
  return { kernel: kernelCodes[name], ...parameters };
}

/** Where a column goes, counted from 1 (0 drops it), and how its values are moved and scaled. */
interface Mapping {
  readonly places: Int32Array;
  readonly origin: Float64Array;
  readonly scale: number;
}

function copyDense(
  { x, rows }: RowSet,
  { places, origin, scale }: Mapping,
  out: Float64Array,
  first: number,
): number {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  const width = origin.length;
  const count = rows?.length ?? x.rows;
  for (let r = 0, at = first * width; r < count; r++, at += width) {
    const row = rows ? rows[r] : r;
    const start = rowStart(x, row);
    for (let c = 0; c < width; c++) out[at + c] = -origin[c] * scale;
    for (let k = start, end = rowStart(x, row + 1); k < end; k++) {
      const c = places[indices ? indices[k] : k - start] - 1;
      if (c >= 0) out[at + c] = (values[k] - origin[c]) * scale;
    }
  }
  return first + count;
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

export function planPacking(kernel: BuiltInKernel, sets: readonly RowSet[]): Packing {
  const survey = surveyColumns(sets);
  const { rows, nonZeros, numbers: places } = survey;
  const gaussian = kernel.name === 'rbf';
  // A constant column adds nothing to a distance.
  const kept = gaussian ? survey.used.filter(({ low, high }) => low < high) : survey.used;
  for (const { column } of survey.used) places[column] = 0;
  kept.forEach(({ column }, c) => (places[column] = c + 1));

  const columns = kept.length;
  const sparseTiles = !wantsDenseTiles(kernel, survey, kept);
  const [denseBytes, sparseBytes] = [8 * rows * columns, 12 * (nonZeros + rows + 1)];
  const storeDense = !sparseTiles && denseBytes <= Math.max(1.5 * sparseBytes, 2 ** 24);
  // With rows scaled by this, the Gaussian kernel is 2^−‖u − v‖².
  const scale = gaussian ? Math.sqrt(kernel.gamma * Math.LOG2E) : 1;
  const origin = Float64Array.from(kept, ({ mean }) => (gaussian ? mean : 0));
  const padded = roundUp(columns, 16);
  const panelColumns = 1 + Math.min(columns, TILE * survey.longestRow);
  const tileBytes = sparseTiles ? 4 * padded + 8 * TILE * panelColumns : 8 * padded * (TILE + GROUP + 4);
  const roundoff = roundoffOf(kernel, survey, kept, sparseTiles);

  function write(space: Space): SweepArguments {
    const common = { ...kernelArguments(kernel), columns, sparse: Number(sparseTiles) };
    if (storeDense) {
      const values = space.take(Float64Array, rows * columns);
      sets.reduce((first, set) => copyDense(set, { places, origin, scale }, values, first), 0);
      return { ...common, values: values.byteOffset };
    }
    const out = {
      values: space.take(Float64Array, nonZeros),
      indices: space.take(Int32Array, nonZeros),
      offsets: space.take(Int32Array, rows + 1).fill(0, 0, 1),
      halfNorms: space.take(Float64Array, rows),
    };
    // −‖u − v‖² = (√2 u)·(√2 v) − ½‖√2 u‖² − ½‖√2 v‖². Dense tiles scale their rows as they load them.
    const factor = gaussian && sparseTiles ? Math.SQRT2 * scale : 1;
    sets.reduce((first, set) => copySparse(set, places, factor, out, first), 0);
    if (!gaussian) out.halfNorms.fill(0);
    const [values, indices, offsets, norms] = Object.values(out).map((array) => array.byteOffset);
    return { ...common, values, indices, offsets, norms, origin: space.put(origin), scale };
  }

  return {
    rows,
    columns,
    sparseTiles,
    bytes: (storeDense ? denseBytes : sparseBytes) + 8 * columns + 512,
    // A group of kernel values, the norms and other small things, and the tile.
    scratchBytes: 8 * GROUP * TILE + 1024 + tileBytes,
    cost: FIXED_COST + (sparseTiles ? (SPARSE_PENALTY * nonZeros) / rows : columns),
    roundoff,
    write,
  };
}
