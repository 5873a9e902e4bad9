// A user's task, for the bundle's tests. Threads import this file, so it is JavaScript.
import { threadId } from 'node:worker_threads';
import { defineTask, runTask } from '@svmlab/engine';
import { blobs, block, SvmlabError } from 'svmlab';

export const refusing = defineTask(import.meta.url, 'refusing', () => {
  throw new SvmlabError('too-large', 'Refused.');
});

/** Its children are a task of svmlab's and one of the user's. */
export const mixed = defineTask(import.meta.url, 'mixed', async (rows, job) => {
  const [model, error] = await Promise.all([
    block().fit(blobs({ rows, seed: 1 }), { executor: job.executor }),
    runTask(refusing, null, job).catch((thrown) => thrown),
  ]);
  return { threadId, objective: model.report.objective, code: error instanceof SvmlabError && error.code };
});
