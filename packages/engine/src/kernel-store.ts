/**
 * The kernel between all the rows of a set, computed once in float32, for any number of problems on subsets of those
 * rows, such as folds and values of C. It holds at most `MOST_STORED_ROWS`, which take 1 GiB.
 *
 *   await withKernelStore({ kernel, x, rows }, job, (store) => solve({ ...problem, store }));
 *
 * A store is plain data over shared memory, so tasks on this machine's threads can be given it, and must all have ended
 * before `work` does. It cannot go to another machine or into a checkpoint. Make it inside a task, where idle threads
 * help to compute it. A workspace on it reads float32 values, and computes float64 ones from the rows as any other does.
 */
import type { BuiltInKernel, Job } from '@svmlab/core';
import { gather, range, shareArray } from '@svmlab/core/numerics';
import { openSpace, spaceIn, type Space } from './arena-space.js';
import type { ArenaHandle } from './arena.js';
import { attachArena, type Backend } from './backends.js';
import type { RowSet, Workspace } from './contract.js';
import type { PackedRows, Packing } from './packed-rows.js';
import { roundUp, TILE } from './routines.js';
import { createSweeper, passSizes, READ_COST, sweeperBytes, type Stored, type Sweeper } from './sweeper.js';
import { threadCount } from './threads/tasks.js';

export const MOST_STORED_ROWS = 16384;
/** With its rows and its threads' rooms, a store stays under this, which WebAssembly can address. */
export const MOST_BYTES = 3 * 2 ** 30;
/** A value that costs less is about as quick to compute again as to fetch from main memory. */
const LEAST_COST = 3 * READ_COST;

export interface KernelStore {
  readonly arena: ArenaHandle;
  readonly kernel: BuiltInKernel;
  readonly packed: PackedRows;
  readonly values: Stored;
  /** Each row of x's place in the store, or −1. */
  readonly places: Int32Array;
  /** The routines see one arena, so each thread works in a room of the store's. These are their addresses. */
  readonly rooms: readonly number[];
  /** The address of an int32 for each room, which is 1 while it is in use. */
  readonly locks: number;
}

/** Rows a power of two apart would share cache sets. */
export const strideOf = (rows: number) => roundUp(rows, TILE) + 16;

/** Leaves the kernel between all the rows in `space`. Gives nothing if time ran out. */
async function computeSquare(space: Space, kernel: BuiltInKernel, packed: PackedRows, job: Job) {
  const stride = strideOf(packed.rows);
  const stored = { address: space.take(Float32Array, packed.rows * stride).byteOffset, stride };
  const top = space.top;
  const sweeper = createSweeper(space, kernel, packed, threadCount(job), job);
  try {
    return (await sweeper.storeSquare(range(packed.rows), stored)) ? stored : undefined;
  } finally {
    sweeper.close();
    space.freeFrom(top);
  }
}

/** Gives `work` no store if one would not fit or would not pay, or if time runs out. */
export async function holdStore<T>(
  backend: Backend,
  kernel: BuiltInKernel,
  { x, rows = range(x.rows) }: RowSet,
  packing: Packing,
  job: Job,
  work: (store?: KernelStore) => Promise<T>,
): Promise<T> {
  const threads = threadCount(job);
  const roomBytes = roundUp(sweeperBytes(packing, 1, 1), 4096);
  const stagingBytes = passSizes(packing).sourceBytes * roundUp(rows.length, TILE);
  const workBytes = Math.max(stagingBytes + sweeperBytes(packing, threads, 1), threads * roomBytes + 4096);
  const bytes = packing.bytes + 4 * rows.length * strideOf(rows.length) + workBytes;
  if (packing.cost < LEAST_COST || bytes > MOST_BYTES) return work();
  const space = openSpace(backend, bytes);
  try {
    const packed = packing.write(space);
    const values = await computeSquare(space, kernel, packed, job);
    if (!values) return await work();
    const locks = space.take(Int32Array, threads).fill(0).byteOffset;
    const rooms = Array.from({ length: threads }, (_, room) => space.top + room * roomBytes);
    const places = new Int32Array(x.rows).fill(-1);
    rows.forEach((row, place) => (places[row] = place));
    return await work({
      arena: space.arena.handle,
      kernel,
      packed,
      values,
      places: shareArray(places),
      rooms,
      locks,
    });
  } finally {
    space.release();
  }
}

/** A workspace over some rows of x, all of which the store must hold. */
export async function openOnStore(store: KernelStore, rows: Int32Array, job: Job): Promise<Workspace> {
  const { kernel, packed, values, rooms } = store;
  const places = gather(store.places, rows);
  if (places.includes(-1)) throw new RangeError(`The store has no row ${rows[places.indexOf(-1)]}.`);
  const arena = await attachArena(store.arena);
  const locks = new Int32Array(arena.buffer, store.locks, rooms.length);
  let room = 0;

  /** A room is held for one request only, so a task that waits for others holds none. */
  async function inRoom<T>(work: (sweeper: Sweeper) => T | Promise<T>): Promise<T> {
    for (let tries = 1; Atomics.compareExchange(locks, room, 0, 1) !== 0; tries++) {
      room = (room + 1) % rooms.length;
      if (tries % rooms.length === 0) await new Promise((resolve) => setTimeout(resolve));
    }
    const space = spaceIn(arena, rooms[room]);
    try {
      return await work(createSweeper(space, kernel, packed, 1, job));
    } finally {
      space.release();
      Atomics.store(locks, room, 0);
    }
  }

  return {
    cost: READ_COST,
    roundoff: packed.roundoff,
    product: (targets, sources, coefficients, accuracy) =>
      inRoom((sweeper) =>
        accuracy.precision === 'float32' && coefficients instanceof Float64Array
          ? sweeper.sumStored(gather(places, targets), gather(places, sources), coefficients, values)
          : sweeper.product(gather(places, targets), gather(places, sources), coefficients, accuracy),
      ),
    async block(targets, sources, precision) {
      const down = gather(places, targets);
      const across = gather(places, sources);
      if (precision === 'float64') return inRoom((sweeper) => sweeper.block(down, across, precision));
      const held = new Float32Array(arena.buffer, values.address, packed.rows * values.stride);
      const result = new Float64Array(down.length * across.length);
      for (let t = 0, at = 0; t < down.length; t++)
        for (let s = 0; s < across.length; s++) result[at++] = held[down[t] * values.stride + across[s]];
      return result;
    },
    solveBlock: (problem) =>
      inRoom((sweeper) =>
        sweeper.solveBlock({ ...problem, rows: gather(places, problem.rows) }, async (own, block, stride) => {
          if (problem.precision === 'float64') return false;
          sweeper.pickStored(own, own, values, { address: block.byteOffset, stride });
          return true;
        }),
      ),
    dispose() {},
  };
}
