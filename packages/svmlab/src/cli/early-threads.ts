import { statSync } from 'node:fs';
import { startThreads, threadCount } from '@svmlab/engine/threads';

/** A smaller file is read at once, and its fit may need no thread. */
const LEAST_BYTES = 2 ** 17;
/** Every fit on threads can use these. It starts any more that it wants. */
const MOST_THREADS = 2;

/** Has threads start while a file is read. A fault in the file is left for its reader to name. */
export function startThreadsFor(file: string, threads?: number): void {
  try {
    if (statSync(file).size < LEAST_BYTES) return;
  } catch {
    return;
  }
  startThreads(Math.min(MOST_THREADS, threadCount({ threads })));
}
