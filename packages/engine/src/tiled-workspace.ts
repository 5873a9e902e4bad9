/** The workspace for built-in kernels: packed rows, a sweeper, and for wide rows a cache. */
import { SvmlabError, type BuiltInKernel, type Job } from '@svmlab/core';
import { openSpace } from './arena-space.js';
import type { Backend } from './backends.js';
import type { BlockProblem, BlockSolution, RowSet, Workspace } from './contract.js';
import type { RowShape } from './packed-rows.js';
import { planPacking } from './packing.js';
import { cacheSlots, createRowCache } from './row-cache.js';
import { createSweeper, sweeperBytes, type BlockSource } from './sweeper.js';
import { threadCount } from './threads/tasks.js';

const MOST_OUTPUTS = 500_000;

export interface TiledWorkspace extends Workspace {
  readonly form: RowShape['form'];
  /** A block that is wanted whole is first asked of `elsewhere`. */
  solveBlock(problem: BlockProblem, elsewhere?: BlockSource): Promise<BlockSolution>;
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
  // One set of rows is a training set, whose kernel matrix will be wanted again and again. Vast ones leave no room.
  const cache = cacheSlots(sets.length === 1 && packing.bytes < 2 ** 31 ? packing.rows : 0, packing.cost);
  const seats = threadCount(job);
  const space = openSpace(
    backend,
    packing.bytes + 4 * cache.values + sweeperBytes(packing, seats, mostOutputs),
  );
  const packed = packing.write(space);
  const cacheAddress = space.take(Float32Array, cache.values).byteOffset;
  const sweeper = createSweeper(space, kernel, packed, seats, job);
  const cached = cache.slots > 0 && createRowCache(packed, sweeper, cacheAddress, cache.slots);
  let uncachedWork = 0;

  return {
    cost: packed.cost,
    roundoff: packed.roundoff,
    form: packed.form,
    productWork: cached ? () => cached.work() + uncachedWork : undefined,
    async product(targets, sources, coefficients, accuracy) {
      if (cached && coefficients instanceof Float64Array && accuracy.precision === 'float32')
        return cached.product(targets, sources, coefficients);
      uncachedWork += targets.length * sources.length * packed.cost;
      return sweeper.product(targets, sources, coefficients, accuracy);
    },
    block: async (targets, sources, precision) => sweeper.block(targets, sources, precision),
    solveBlock: sweeper.solveBlock,
    dispose() {
      sweeper.close();
      space.release();
    },
  };
}
