/** What Node knows of the machine. `../machine.ts` is this module for a page. */
import { open, stat } from 'node:fs/promises';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
// eslint-disable-next-line @typescript-eslint/ban-ts-comment
/** @ts-ignore The package is optional, and the entry's declarations import these. */
import type * as Cluster from '@svmlab/cluster';
import { useThreadPrograms } from '@svmlab/engine/node-threads';
import { bundledProgram } from './bundle/place.js';

useThreadPrograms({
  // In a user's bundle this module is elsewhere, or has no URL.
  file: () =>
    import.meta.url?.endsWith('/dist/node/machine.js')
      ? bundledProgram(join(fileURLToPath(import.meta.url), '..', '..', '..'), 'thread')
      : undefined,
  portable: async () => (await import('#portable')).program,
});

export const cores = (): number => availableParallelism();

export const machineMemory = (): { total: number; available: number } => ({
  total: Math.min(totalmem(), process.constrainedMemory() || Infinity),
  available: process.availableMemory(),
});

/** Enough to tell a model file of any format. */
const START_BYTES = 256;

/** A pipe is taken for data, since a look at its start would use that up. Faults are left for the reader to name. */
export async function isModelFile(path: string | URL): Promise<boolean> {
  const file =
    (await stat(path).catch(() => undefined))?.isFile() && (await open(path).catch(() => undefined));
  if (!file) return false;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES)).finally(() => file.close());
  return !!(await import('@svmlab/data-io/peer-formats')).modelFormat(buffer.subarray(0, bytesRead));
}

/** In a variable, so that a bundler does not need the optional package. */
const CLUSTER = '@svmlab/cluster';

export const importCluster = (): Promise<typeof Cluster> =>
  import(/* @vite-ignore */ /* webpackIgnore: true */ CLUSTER);
