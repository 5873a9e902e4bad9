/** Node's one pool. Its threads keep the process alive only while a task is unfinished. */
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { SvmlabError } from '@svmlab/core';
import { outOfMemory, threadEnded } from '../threads/messages.js';
import { createPool, type StartThread } from '../threads/pool.js';

export const cores = availableParallelism();

const didNotStart = (reason: string) =>
  new SvmlabError(
    'unavailable',
    `A thread did not start (${reason}). Use fewer threads, or let the process start more.`,
  );

function explain({ code, message }: NodeJS.ErrnoException): SvmlabError {
  if (code === 'ERR_WORKER_OUT_OF_MEMORY')
    return outOfMemory("its heap is full: see Node's --max-old-space-size");
  return code === 'ERR_WORKER_INIT_FAILED' ? didNotStart(message) : threadEnded(message);
}

let findProgram = (): string | undefined => undefined;

/** Has later threads start from the file that `find` gives, if it gives one. That file must call `serveBundle`. */
export function useThreadProgram(find: typeof findProgram): void {
  findProgram = find;
}

const start: StartThread = (workerData, { receive, end }) => {
  let worker: Worker;
  try {
    // Flags that are meant for the main script, such as --input-type or a test runner's loader, stay with it.
    worker = new Worker(findProgram() ?? new URL('./thread.js', import.meta.url), {
      workerData,
      execArgv: [],
    });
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

export const pool = createPool(start, cores);
