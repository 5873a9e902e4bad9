/** The workspace for built-in kernels: it cuts each request into passes that fit the arena, and sweeps them. */
import { SvmlabError, type BuiltInKernel, type Job, type SparseMatrix } from '@svmlab/core';
import { decays, hasCusp } from '@svmlab/core/kernel-traits';
import { sumOfMagnitudes } from '@svmlab/core/numerics';
import { openSpace } from './arena-space.js';
import { Arguments, fieldCount, routineNumber, type Fields } from './arguments.js';
import type { Backend } from './backends.js';
import {
  MOST_BLOCK_ROWS,
  type Accuracy,
  type BlockProblem,
  type BlockSolution,
  type Precision,
  type RowSet,
  type Workspace,
} from './contract.js';
import { descend, DESCENT_BYTES } from './descent.js';
import { planPacking, type Packing } from './packing.js';
import { forms, roundUp, TILE } from './routines.js';
import { cacheSlots, createRowCache } from './row-cache.js';
import { threadCount } from './threads/tasks.js';
import { createTeam } from './threads/team.js';

/** What one pass may take for its sources, and again for its results. */
const PASS_BYTES = 8 * 2 ** 20;
/** In multiply-adds: about 100 µs. Less is done before a helper could arrive. */
const WORTH_SHARING = 4e6;
const MOST_COLUMNS_ON_DEMAND = 64;
/** Copying a value across the diagonal is slower than computing a cheap one. */
const LEAST_COST_TO_MIRROR = 100;
const MOST_OUTPUTS = 500_000;

/** Writes K(rows, rows) with its rows `stride` apart, and says whether it could. */
type BlockSource = (rows: Int32Array, block: Float32Array | Float64Array, stride: number) => Promise<boolean>;

export interface TiledWorkspace extends Workspace {
  readonly packing: Packing;
  /** A block that is wanted whole is first asked of `elsewhere`. */
  solveBlock(problem: BlockProblem, elsewhere?: BlockSource): Promise<BlockSolution>;
}

/** From [tile][output][lane] to a row of outputs for each target. */
function readSums(sums: Float64Array, outputs: number, result: Float64Array): void {
  if (outputs === 1) return result.set(sums.subarray(0, result.length));
  for (let t = 0, at = 0; at < result.length; t++) {
    const first = (t - (t % TILE)) * outputs + (t % TILE);
    for (let output = 0; output < outputs; output++) result[at++] = sums[first + output * TILE];
  }
}

export function openTiledWorkspace(
  backend: Backend,
  kernel: BuiltInKernel,
  sets: readonly RowSet[],
  job: Job,
  mostOutputs: number,
): TiledWorkspace {
  if (mostOutputs > MOST_OUTPUTS)
    throw new SvmlabError('too-large', `${mostOutputs} outputs are asked for; the limit is ${MOST_OUTPUTS}.`);
  const packing = planPacking(kernel, sets);
  const { sparseTiles, cost } = packing;
  const box = sparseTiles ? 0 : roundUp(packing.columns, 16);
  /** A source's number, coefficient and offset, and in dense tiles its values and its share of a box. */
  const sourceBytes = 16 + 9 * box;
  const sourcesPerPass = roundUp(PASS_BYTES / sourceBytes, TILE);
  const blockBytes =
    DESCENT_BYTES +
    sourceBytes * Math.min(MOST_BLOCK_ROWS + 3 * TILE, roundUp(packing.rows, TILE) * 2 + 2 * TILE);
  const productBytes = sourcesPerPass * sourceBytes + 3 * PASS_BYTES + 24 * TILE * mostOutputs;
  // One set of rows is a training set, whose kernel matrix will be wanted again and again. Vast ones leave no room.
  const cache = cacheSlots(sets.length === 1 && packing.bytes < 2 ** 31 ? packing.rows : 0, cost);
  const seats = threadCount(job);
  const scratchBytes = roundUp(packing.scratchBytes, 4096);
  const space = openSpace(
    backend,
    packing.bytes + 4 * cache.values + seats * scratchBytes + Math.max(blockBytes, productBytes) + 2 ** 16,
  );

  const args = new Arguments('sweep', space.take(Float64Array, fieldCount('sweep')));
  const { layout, roundoff } = packing.write(space);
  const scratch = space.top;
  for (let seat = 0; seat < seats; seat++) {
    // Sparse tiles keep a table of columns after their kernel values, and rely on it being zero.
    const area = space.take(Int32Array, scratchBytes / 4);
    if (sparseTiles) area.fill(0, 0, 2048 + packing.columns);
  }
  const scratchStride = (space.top - scratch) / seats;
  const team = createTeam(space.arena, { args: args.address, scratch, scratchStride, seats }, job);
  const cacheAddress = space.take(Float32Array, cache.values).byteOffset;
  const bottom = space.top;

  /** Without targets this only stages the sources, and leaves them in place. */
  function sweep(
    targets: Int32Array,
    sources: Int32Array,
    precision: Precision,
    call: Fields<'sweep'>,
  ): void {
    const wide = precision === 'float64';
    const words = wide ? 2 : 1;
    const padded = roundUp(sources.length, TILE);
    const lists: Fields<'sweep'> = {
      targets: space.put(targets),
      targetCount: targets.length,
      sources: space.put(sources),
      sourceCount: sources.length,
      boxes: space.take(Float32Array, ((padded * box) / 8) * words).byteOffset,
      staged: space.take(Float32Array, padded * box * words).byteOffset,
    };
    args.write(layout, call, lists);
    const worthSharing = seats > 1 && targets.length * sources.length * cost > WORTH_SHARING;
    if (!sparseTiles && call.form !== forms.stored)
      team.run(routineNumber('stage', wide), padded / TILE, worthSharing);
    team.run(routineNumber('sweep', wide), Math.ceil(targets.length / TILE), worthSharing);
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

  function sum(
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array | SparseMatrix,
    { precision, neglect }: Accuracy,
    stored?: Fields<'sweep'>,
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
      const common = {
        ...stored,
        ...(stored && { values: stored.values! + 4 * t }),
        cutoff,
        outputs,
        out: sums.byteOffset,
      };
      for (let first = 0, top = space.top; first < sources.length; space.freeFrom(top)) {
        const { end, call } = putCoefficients(coefficients, first);
        sweep(some, sources.subarray(first, end), precision, { ...call, ...common });
        first = end;
      }
      readSums(sums, outputs, result.subarray(t * outputs, (t + some.length) * outputs));
    }
    return result;
  }

  const exact = { precision: 'float32', neglect: 0 } as const;
  const cached =
    cache.slots > 0 &&
    createRowCache(packing.rows, cost, cache.slots, {
      store(targets, sources, at, stride) {
        for (let t = 0; t < targets.length; t += PASS_BYTES / 8) {
          for (let s = 0; s < sources.length; s += sourcesPerPass) {
            space.freeFrom(bottom);
            const out = cacheAddress + 4 * (at + s * stride + t);
            sweep(
              targets.subarray(t, t + PASS_BYTES / 8),
              sources.subarray(s, s + sourcesPerPass),
              'float32',
              { out, stride },
            );
          }
        }
      },
      sumStored: (targets, slots, coefficients, stride) =>
        sum(targets, slots, coefficients, exact, { form: forms.stored, values: cacheAddress, stride }),
      sumAfresh: (targets, sources, coefficients) => sum(targets, sources, coefficients, exact),
    });

  return {
    cost,
    roundoff,
    packing,
    async product(targets, sources, coefficients, accuracy) {
      const cacheable = cached && coefficients instanceof Float64Array && accuracy.precision === 'float32';
      return cacheable
        ? cached(targets, sources, coefficients)
        : sum(targets, sources, coefficients, accuracy);
    },
    async block(targets, sources, precision) {
      const result = new Float64Array(targets.length * sources.length);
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
    },
    solveBlock(problem, elsewhere) {
      space.freeFrom(bottom);
      // One row at a time makes poor use of the caches unless rows are narrow.
      const onDemand = problem.fewMove && !sparseTiles && packing.columns <= MOST_COLUMNS_ON_DEMAND;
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
    dispose() {
      team.close();
      space.release();
    },
  };
}
