/**
 * Fastfood features, computed once and held by the engine in float32. They are in shards, each with an arena of its
 * own, so WebAssembly's 4 GiB is no limit. Threads take a shard each, and the shards' sums are added in order.
 */
import type { Job, Matrix } from '@svmlab/core';
import { addScaled, allocate, concatenate, range } from '@svmlab/core/numerics';
import { defineTask, giveWay, runTask } from '@svmlab/engine';
import { allOf, inlineJob, threadCount } from '@svmlab/engine/threads';
import { loadEngine, takeSeat, type Seat } from '@svmlab/engine/workspaces';
import { fastfoodRows, type FastfoodData } from '@svmlab/kernels/fastfood';
import type { FeatureRows } from './problem.js';

export const SHARD_VALUES = 2 ** 26;
/** Fewer values are gone through before a task could reach a thread. */
const WORTH_SHARING = 2 ** 22;
/** With a time limit, rows that are not mapped within this share of it are left out. */
const TIME_SHARE = 0.4;

interface Fill {
  readonly map: FastfoodData;
  readonly x: Matrix;
  readonly rows: Int32Array;
  /** In shared memory, if this goes to another thread. */
  readonly out: Float32Array;
  readonly until: number;
}

/** Gives how many rows it mapped in time. @task */
export const fillTask = defineTask(
  import.meta.url,
  'fillTask',
  async ({ map, x, rows, out, until }: Fill, job) => {
    const write = fastfoodRows(map, x);
    const width = 2 * map.scales.length;
    for (let r = 0; r < rows.length; r++) {
      write(rows[r], out, r * width);
      if (r % 256 < 255) continue;
      await giveWay(job);
      if (Date.now() >= until) return r + 1;
    }
    return rows.length;
  },
);

interface Pass {
  readonly seat: Seat;
  readonly places: Int32Array;
  readonly operation: 'score' | 'add';
  readonly numbers: Float64Array;
}

/** @task */
export const shardTask = defineTask(
  import.meta.url,
  'shardTask',
  async ({ seat, places, operation, numbers }: Pass) => {
    const held = await takeSeat(seat);
    if (operation === 'score') return held.score(numbers, new Float64Array(places.length), places);
    const sum = new Float64Array(seat.shape.side);
    held.add(sum, numbers, places);
    return sum.subarray(0, -1);
  },
);

export interface StoredFeatures extends FeatureRows {
  /** The rows of x that were mapped in time. */
  readonly rows: Int32Array;
  dispose(): void;
}

/** `given` should be in random order, so that any that are left out are a fair sample. */
export async function storeFeatures(
  map: FastfoodData,
  x: Matrix,
  given: Int32Array,
  job: Job,
  shardValues = SHARD_VALUES,
): Promise<StoredFeatures> {
  const engine = await loadEngine(job.engine);
  const width = 2 * map.scales.length;
  const shardRows = Math.ceil(given.length / Math.ceil((given.length * width) / shardValues));
  const jobFor = (rows: number) =>
    threadCount(job) > 1 && rows * width > WORTH_SHARING ? job : inlineJob(job);
  const shards: { seat: Seat; end: number; dispose(): void }[] = [];
  const dispose = () => shards.forEach((shard) => shard.dispose());
  const rows = new Int32Array(given.length);
  let count = 0;
  try {
    const until = Date.now() + TIME_SHARE * (job.deadline - Date.now());
    const buffer = allocate(Float32Array, shardRows * width);
    for (let from = 0; from < given.length && (from === 0 || Date.now() < until); from += shardRows) {
      job.progress?.({ phase: 'mapping', fraction: from / given.length });
      const some = given.subarray(from, from + shardRows);
      const own = jobFor(some.length);
      const first = count;
      const size = Math.ceil(some.length / threadCount(own));
      const starts = Array.from({ length: Math.ceil(some.length / size) }, (_, p) => p * size);
      const fill = (start: number) => ({
        map,
        x,
        rows: some.slice(start, start + size),
        out: buffer.subarray(start * width),
        until,
      });
      const filled = await allOf(starts.map((start) => runTask(fillTask, fill(start), own)));
      starts.forEach((start, p) => {
        if (start > count - first)
          buffer.copyWithin((count - first) * width, start * width, (start + filled[p]) * width);
        rows.set(some.subarray(start, start + filled[p]), count);
        count += filled[p];
      });
      const values = buffer.subarray(0, (count - first) * width);
      const held = engine.hold({ kind: 'dense', rows: count - first, columns: width, values }, 0, 1);
      shards.push({ seat: held.seats[0], end: count, dispose: held.dispose });
    }
  } catch (error) {
    dispose();
    throw error;
  }

  function pass(
    operation: Pass['operation'],
    list: Int32Array,
    numbers: (from: number, to: number) => Float64Array,
  ) {
    const own = shards.length > 1 ? jobFor(list.length) : inlineJob(job);
    let to = 0;
    return allOf(
      shards.map(({ seat, end }) => {
        const from = to;
        while (to < list.length && list[to] < end) to++;
        const places = list.subarray(from, to).map((row) => row - (end - seat.shape.rows));
        return runTask(shardTask, { seat, places, operation, numbers: numbers(from, to) }, own);
      }),
    );
  }

  const write = fastfoodRows(map, x);
  return {
    rows: rows.subarray(0, count),
    dispose,
    width,
    breadth: width,
    roundoff: 0,
    rowCost: 4 * width,
    async score(list, w) {
      const weights = new Float64Array(width + 1);
      weights.set(w);
      return concatenate(Float64Array, await pass('score', list, () => weights));
    },
    async combine(list, factors) {
      const sum = new Float64Array(width);
      for (const part of await pass('add', list, (from, to) => factors.slice(from, to)))
        addScaled(sum, part, 1);
      return sum;
    },
    async panel(list) {
      const row = new Float32Array(width);
      const values = new Float64Array(width * list.length);
      for (let r = 0; r < list.length; r++) {
        write(rows[list[r]], row, 0);
        for (let j = 0; j < width; j++) values[j * list.length + r] = row[j];
      }
      return { places: range(width), values };
    },
  };
}
