/** Node's pool. Its threads keep the process alive only while a task is unfinished. */
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { SvmlabError } from '@svmlab/core';
import { inLanes } from '../threads/lanes.js';
import { outOfMemory, threadEnded } from '../threads/messages.js';
import { createPool, type StartThread } from '../threads/pool.js';
import { preloads, threadFlags, type NodeThreadData } from './flags.js';
import { threadProgram } from './program.js';

export const cores = availableParallelism();

const didNotStart = (reason: string, remedy = 'Use fewer threads, or let the process start more') =>
  new SvmlabError('unavailable', `A thread did not start (${reason}). ${remedy}.`);

function explain({ code, message }: NodeJS.ErrnoException): SvmlabError {
  if (code === 'ERR_WORKER_OUT_OF_MEMORY')
    return outOfMemory("its heap is full: see Node's --max-old-space-size");
  if (String(code).endsWith('MODULE_NOT_FOUND'))
    return didNotStart(message.split('\n')[0], 'Install svmlab again, and check what NODE_OPTIONS preloads');
  return code === 'ERR_WORKER_INIT_FAILED' ? didNotStart(message) : threadEnded(message);
}

const start: StartThread = (data, { receive, end }) => {
  let worker: Worker;
  try {
    const program = threadProgram();
    const workerData: NodeThreadData = { ...data, preloads: preloads() };
    worker = new Worker(program.code, { eval: program.eval, workerData, execArgv: threadFlags() });
  } catch (error) {
    queueMicrotask(() => end(didNotStart((error as Error).message)));
    return { post() {} };
  }
  let cause: SvmlabError | undefined;
  worker.on('message', receive);
  // A script may throw anything.
  worker.on('error', (error) => (cause = explain(error instanceof Error ? error : new Error(String(error)))));
  worker.on('exit', (code) => end(cause ?? threadEnded(`exit code ${code}`)));
  worker.unref();
  return { post: (message) => worker.postMessage(message), hold: (held) => worker[held ? 'ref' : 'unref']() };
};

export const pool = inLanes(() => createPool(start, cores));
