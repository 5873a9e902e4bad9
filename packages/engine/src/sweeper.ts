/** One thread's use of packed rows: it cuts each request into passes that fit its part of the arena, and sweeps them. */
import { outOfTime, type BuiltInKernel, type Job, type SparseMatrix } from '@svmlab/core';
import { decays, hasCusp } from '@svmlab/core/kernel-traits';
import { gather, sumOfMagnitudes } from '@svmlab/core/numerics';
import type { Space } from './arena-space.js';
import { Arguments, fieldCount, routineNumber, type Fields } from './arguments.js';
import {
  MOST_BLOCK_ROWS,
  type Accuracy,
  type BlockProblem,
  type BlockSolution,
  type Precision,
} from './contract.js';
import { descend, DESCENT_BYTES } from './descent.js';
import type { PackedRows, RowShape } from './packed-rows.js';
import { CHUNK_LINES, forms, GROUP, LINE, roundUp, TILE } from './routines.js';
import { giveWay } from './threads/tasks.js';
import { createTeam } from './threads/team.js';

/** What one pass may take for its sources, and again for its results. */
const PASS_BYTES = 8 * 2 ** 20;
/** In multiply-adds: about 100 µs. Less is done before a helper could arrive. */
const WORTH_SHARING = 4e6;
/** In multiply-adds: what reading a stored kernel value costs. */
export const READ_COST = 16;
/** In multiply-adds: a tenth of a second or so. */
const BAND_WORK = 4e9;
const MOST_COLUMNS_ON_DEMAND = 64;
/** Copying a value across the diagonal is slower than computing a cheap one. */
const LEAST_COST_TO_MIRROR = 100;

/** Writes K(rows, rows) with its rows `stride` apart, and says whether it could. */
export type BlockSource = (
  rows: Int32Array,
  block: Float32Array | Float64Array,
  stride: number,
) => Promise<boolean>;

/** Rows of float32 kernel values in the arena, `stride` values apart. */
export interface Stored {
  readonly address: number;
  readonly stride: number;
}

export type Sweeper = ReturnType<typeof createSweeper>;

/** One row at a time makes poor use of the caches unless rows are narrow. */
export const suitsDemand = ({ form, columns }: RowShape): boolean =>
  form === forms.dense && columns <= MOST_COLUMNS_ON_DEMAND;

export function passSizes({ form, columns }: RowShape) {
  const box = form === forms.sparse ? 0 : roundUp(columns, 16);
  /** A source's number, coefficient and offset, and if it is staged, its values and its share of what describes them. */
  const sourceBytes = 16 + 11 * box;
  return { box, sourceBytes, sourcesPerPass: roundUp(PASS_BYTES / sourceBytes, TILE) };
}

/** The room that a sweeper needs, with scratch areas for so many threads. */
export function sweeperBytes(shape: RowShape, seats: number, mostOutputs: number): number {
  const { sourceBytes, sourcesPerPass } = passSizes(shape);
  const blockRows = Math.min(MOST_BLOCK_ROWS + 3 * TILE, roundUp(shape.rows, TILE) * 2 + 2 * TILE);
  const blockBytes = DESCENT_BYTES + sourceBytes * blockRows;
  const productBytes = sourcesPerPass * sourceBytes + 3 * PASS_BYTES + 24 * TILE * mostOutputs;
  return seats * roundUp(shape.scratchBytes, 4096) + Math.max(blockBytes, productBytes) + 2 ** 16;
}

/** From [tile][output][lane] to a row of outputs for each target. */
function readSums(sums: Float64Array, outputs: number, result: Float64Array): void {
  if (outputs === 1) return result.set(sums.subarray(0, result.length));
  for (let t = 0, at = 0; at < result.length; t++) {
    const first = (t - (t % TILE)) * outputs + (t % TILE);
    for (let output = 0; output < outputs; output++) result[at++] = sums[first + output * TILE];
  }
}

/** The lines that hold these places of a row, and where each place comes among those lines' values. */
function linesOf(places: Int32Array, stride: number): { lines: Int32Array; at: Int32Array } {
  const ranks = new Int32Array(stride / LINE).fill(-1);
  const lines = new Int32Array(ranks.length);
  const at = new Int32Array(places.length);
  let count = 0;
  for (let k = 0; k < places.length; k++) {
    const line = Math.floor(places[k] / LINE);
    if (ranks[line] < 0) lines[(ranks[line] = count++)] = line;
    at[k] = ranks[line] * LINE + (places[k] % LINE);
  }
  return { lines: lines.subarray(0, count), at };
}

/** A scratch area for each seat of a team, which begins as the `sweep` routine needs. */
export function takeScratch(space: Space, shape: RowShape, seats: number, bytes = shape.scratchBytes) {
  const scratch = space.top;
  for (let seat = 0; seat < seats; seat++) {
    // Sparse tiles keep a table of columns after their kernel values, and rely on it being zero.
    const area = space.take(Int32Array, roundUp(bytes, 4096) / 4);
    if (shape.form === forms.sparse) area.fill(0, 0, 2048 + shape.columns);
  }
  return { scratch, scratchStride: (space.top - scratch) / seats, seats };
}

/** It takes the rest of `space`, which must have `sweeperBytes` left. */
export function createSweeper(
  space: Space,
  kernel: BuiltInKernel,
  packed: PackedRows,
  seats: number,
  job: Job,
) {
  const { layout, cost } = packed;
  const sparseTiles = packed.form === forms.sparse;
  const { box, sourcesPerPass } = passSizes(packed);
  const record = space.take(Float64Array, fieldCount('sweep'));
  const args = new Arguments('sweep', record);
  const reading = new Arguments('sumStored', record);
  const team = createTeam(space.arena, { args: args.address, ...takeScratch(space, packed, seats) }, job);
  const bottom = space.top;
  const worthSharing = (work: number) => seats > 1 && work > WORTH_SHARING;

  const putLists = (targets: Int32Array, sources: Int32Array) => ({
    targets: space.put(targets),
    targetCount: targets.length,
    sources: space.put(sources),
    sourceCount: sources.length,
  });

  /** Without targets this only stages the sources, and leaves them in place. */
  function sweep(
    targets: Int32Array,
    sources: Int32Array,
    precision: Precision,
    call: Fields<'sweep'>,
  ): Fields<'sweep'> {
    const wide = precision === 'float64';
    const words = wide ? 2 : 1;
    const padded = roundUp(sources.length, TILE);
    const lists = {
      ...putLists(targets, sources),
      boxes: space.take(Float32Array, ((padded * box) / 8) * words).byteOffset,
      staged: space.take(Float32Array, 1.25 * padded * box * words).byteOffset,
    };
    args.write(layout, call, lists);
    const share = worthSharing(targets.length * sources.length * cost);
    if (!sparseTiles) team.run(routineNumber('stage', wide), padded / TILE, share);
    team.run(routineNumber('sweep', wide), Math.ceil(targets.length / TILE), share);
    return lists;
  }

  /** Copies in the coefficients of as many sources from `first` on as one pass takes. */
  function putCoefficients(
    coefficients: Float64Array | SparseMatrix,
    first: number,
  ): { end: number; call: Fields<'sweep'> } {
    if (coefficients instanceof Float64Array) {
      const end = Math.min(coefficients.length, first + sourcesPerPass);
      return { end, call: { coefficients: space.put(coefficients.subarray(first, end)) } };
    }
    const { offsets, values, indices } = coefficients;
    let end = first + 1;
    while (
      end < Math.min(coefficients.rows, first + sourcesPerPass) &&
      12 * (offsets[end + 1] - offsets[first]) <= PASS_BYTES
    )
      end++;
    const call = {
      coefficients: space.put(Float64Array.from(values.subarray(offsets[first], offsets[end]))),
      coefficientOutputs: space.put(indices.subarray(offsets[first], offsets[end])),
      coefficientOffsets: space.put(offsets.slice(first, end + 1).map((offset) => offset - offsets[first])),
    };
    return { end, call };
  }

  function product(
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array | SparseMatrix,
    { precision, neglect }: Accuracy,
  ): Float64Array {
    const [outputs, values] =
      coefficients instanceof Float64Array ? [1, coefficients] : [coefficients.columns, coefficients.values];
    const bits =
      decays(kernel) && neglect > 0 ? Math.max(1, Math.log2(sumOfMagnitudes(values) / neglect)) : 0;
    const cutoff = hasCusp(kernel) ? bits ** 2 : bits;
    const result = new Float64Array(targets.length * outputs);
    const targetsPerPass = roundUp(PASS_BYTES / (8 * outputs), TILE);
    for (let t = 0; t < targets.length && sources.length > 0; t += targetsPerPass) {
      space.freeFrom(bottom);
      const some = targets.subarray(t, t + targetsPerPass);
      const sums = space.take(Float64Array, roundUp(some.length, TILE) * outputs).fill(0);
      const common = { cutoff, outputs, out: sums.byteOffset };
      for (let first = 0, top = space.top; first < sources.length; space.freeFrom(top)) {
        const { end, call } = putCoefficients(coefficients, first);
        sweep(some, sources.subarray(first, end), precision, { ...call, ...common });
        first = end;
      }
      readSums(sums, outputs, result.subarray(t * outputs, (t + some.length) * outputs));
    }
    return result;
  }

  function block(targets: Int32Array, sources: Int32Array, precision: Precision): Float64Array {
    const result = new Float64Array(targets.length * sources.length);
    // Threads share out the tiles of `sources`, so for dear values a tall block is computed on its side.
    if (cost >= LEAST_COST_TO_MIRROR && targets.length > 2 * sources.length) {
      const turned = block(sources, targets, precision);
      for (let t = 0, at = 0; t < targets.length; t++)
        for (let k = t; k < turned.length; k += targets.length) result[at++] = turned[k];
      return result;
    }
    // The routine stores a row for each of its sources, so the two change places.
    const side = Math.min(1024, sourcesPerPass);
    for (let t = 0; t < targets.length; t += side) {
      for (let s = 0; s < sources.length; s += side) {
        space.freeFrom(bottom);
        const down = targets.subarray(t, t + side);
        const across = sources.subarray(s, s + side);
        const stride = roundUp(across.length, TILE);
        const values =
          precision === 'float64'
            ? space.take(Float64Array, down.length * stride)
            : space.take(Float32Array, down.length * stride);
        sweep(across, down, precision, { out: values.byteOffset, stride });
        for (let r = 0; r < down.length; r++) {
          result.set(values.subarray(r * stride, r * stride + across.length), (t + r) * sources.length + s);
        }
      }
    }
    return result;
  }

  /** Writes each source's values, which are whole tiles long, as the stored row that `slots` gives it. */
  function store(
    targets: Int32Array,
    sources: Int32Array,
    slots: Int32Array,
    { address, stride }: Stored,
  ): void {
    for (let t = 0; t < targets.length; t += PASS_BYTES / 8) {
      for (let s = 0; s < sources.length; s += sourcesPerPass) {
        space.freeFrom(bottom);
        const call = {
          out: address + 4 * t,
          stride,
          slots: space.put(slots.subarray(s, s + sourcesPerPass)),
        };
        sweep(
          targets.subarray(t, t + PASS_BYTES / 8),
          sources.subarray(s, s + sourcesPerPass),
          'float32',
          call,
        );
      }
    }
  }

  return {
    product,
    block,
    store,
    /**
     * The kernel between some rows and themselves, for half the work. The space must have room to stage them all.
     * False if time ran out.
     */
    async storeSquare(rows: Int32Array, { address, stride }: Stored): Promise<boolean> {
      space.freeFrom(bottom);
      const lists = sweep(rows.subarray(0, 0), rows, 'float32', {});
      const band = TILE * Math.max(8 * seats, Math.ceil(BAND_WORK / (TILE * rows.length * cost)));
      for (let first = 0; first < rows.length; first += band) {
        await giveWay(job);
        if (outOfTime(job)) return false;
        const targetCount = Math.min(rows.length, first + band);
        const part = { targets: lists.sources, targetCount, firstTile: first / TILE };
        args.write(layout, lists, part, { out: address, stride, mirror: 1 });
        const tiles = Math.ceil((targetCount - first) / TILE);
        team.run(routineNumber('sweep', false), tiles, worthSharing(rows.length ** 2 * cost));
      }
      return true;
    },
    /** Σ coefficients[k] × stored row slots[k], at some places. */
    sumStored(places: Int32Array, slots: Int32Array, coefficients: Float64Array, from: Stored): Float64Array {
      space.freeFrom(bottom);
      const { lines, at } = linesOf(places, from.stride);
      const sums = space.take(Float64Array, lines.length * LINE).fill(0);
      const call = { values: from.address, stride: from.stride, out: sums.byteOffset };
      reading.write(call, putLists(lines, slots), { coefficients: space.put(coefficients) });
      const share = worthSharing(sums.length * slots.length * READ_COST);
      team.run(routineNumber('sumStored', false), Math.ceil(lines.length / CHUNK_LINES), share);
      return gather(sums, at);
    },
    /** For a `BlockSource`: copies some places of some stored rows. */
    pickStored(places: Int32Array, slots: Int32Array, from: Stored, to: Stored): void {
      const call = { values: from.address, stride: from.stride, out: to.address, outStride: to.stride };
      reading.write(call, putLists(places, slots));
      const share = worthSharing(places.length * slots.length * READ_COST);
      team.run(routineNumber('pickStored', false), Math.ceil(slots.length / GROUP), share);
    },
    /** A block that is wanted whole is first asked of `elsewhere`. */
    solveBlock(problem: BlockProblem, elsewhere?: BlockSource): Promise<BlockSolution> {
      space.freeFrom(bottom);
      const onDemand = problem.fewMove && suitsDemand(packed);
      return descend(space, problem, async (rows, block, stride) => {
        if (elsewhere && !onDemand && (await elsewhere(rows, block, stride))) return undefined;
        sweep(onDemand ? rows.subarray(0, 0) : rows, rows, problem.precision, {
          out: block.byteOffset,
          stride,
          mirror: Number(cost >= LEAST_COST_TO_MIRROR),
        });
        return onDemand ? args.address : undefined;
      });
    },
    close: team.close,
  };
}
