import { defineTask } from '@svmlab/engine';

/** Gives a thread's heap, once `threads` of these are running: so each is on a thread of its own. */
export const weigh = defineTask(import.meta.url, 'weigh', ({ arrived, threads }) => {
  Atomics.add(arrived, 0, 1);
  for (let seen; (seen = Atomics.load(arrived, 0)) < threads;) Atomics.wait(arrived, 0, seen, 5);
  globalThis.gc();
  return process.memoryUsage().heapUsed;
});
