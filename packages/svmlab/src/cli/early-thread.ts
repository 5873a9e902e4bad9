import { statSync } from 'node:fs';
import { startThreads } from '@svmlab/engine/threads';

/** A smaller file is read at once, and its fit may need no thread. */
const LEAST_BYTES = 2 ** 17;

/** Has the first thread start while a file is read: more would slow the reading. A fault in the file is left for its reader to name. */
export function startThreadFor(file: string): void {
  try {
    if (statSync(file).size < LEAST_BYTES) return;
  } catch {
    return;
  }
  startThreads(1);
}
