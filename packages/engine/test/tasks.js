// Tasks for the pool's tests. Threads import this file, so it is JavaScript.
import { threadId } from 'node:worker_threads';
import { outOfTime, SvmlabError } from '@svmlab/core';
import { defineTask, runTasks } from '@svmlab/engine';

const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** `counters` holds how many leaves are at work, the most that ever were, and how many have begun. */
export const createCounters = () => new Int32Array(new SharedArrayBuffer(12));

/** A tree of tasks whose leaves each hold a thread for `ms`. Gives their paths in order. The leaf `failing` throws. */
export const tree = defineTask(import.meta.url, 'tree', async (input, job) => {
  const { widths, counters, ms = 2, path = '', failing } = input;
  if (widths.length > 0) {
    const toChild = (_, k) => ({ ...input, widths: widths.slice(1), path: path + k });
    return (await runTasks(tree, Array.from({ length: widths[0] }), toChild, job, 'growing')).flat();
  }
  Atomics.add(counters, 2, 1);
  if (path === failing) throw new SvmlabError('too-large', `leaf ${path} failed`);
  const working = Atomics.add(counters, 0, 1) + 1;
  for (let most; (most = Atomics.load(counters, 1)) < working;)
    Atomics.compareExchange(counters, 1, most, working);
  nap(ms);
  Atomics.sub(counters, 0, 1);
  return [path];
});

export const act = defineTask(import.meta.url, 'act', (action, job) => {
  if (action === 'throw') throw new RangeError('out of range');
  if (action === 'exit') process.exit(1);
  if (action === 'return a function') return () => {};
  if (action === 'spin') {
    job.progress?.({ phase: 'spinning', fraction: 0.5 });
    while (!outOfTime(job)) nap(1);
  }
  return { threadId, seed: job.seed, engine: job.engine };
});
