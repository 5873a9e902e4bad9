/**
 * Keeps predictions from waiting for fits, whose tasks may hold every thread for minutes. The two share one pool until
 * they would meet. From then on predictions have a pool of their own, and the system divides the cores between the two.
 */
import type { Job } from '@svmlab/core';
import type { TaskName } from './messages.js';
import type { Pool } from './pool.js';

export function inLanes(create: () => Pool): Pool {
  const fits = create();
  let predictions: Pool | undefined;
  let unfinished = 0;
  let hasThreads = false;
  let hasLent = false;

  function forPredictions(): Pool {
    // A program that fits and then predicts finds its threads warm.
    if (predictions || !hasThreads || unfinished > 0) return (predictions ??= create());
    hasLent = true;
    return fits;
  }

  return {
    async submit<Output>(task: TaskName, input: unknown, job: Job) {
      if (job.lane === 'prediction') return forPredictions().submit<Output>(task, input, job);
      hasThreads = true;
      // The next prediction should not wait for a thread to start.
      if (hasLent) (predictions ??= create()).startThreads(1);
      unfinished++;
      return fits.submit<Output>(task, input, job).finally(() => unfinished--);
    },
    startThreads(wanted) {
      hasThreads = true;
      fits.startThreads(wanted);
    },
  };
}
