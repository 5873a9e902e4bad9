/** What Node adds: threads and the native addon. `../platform.ts` is this module for everywhere else. */
import type { Executor } from '@svmlab/core';
import type { NativeAddon } from '../arena.js';
import type { Helpers } from '../threads/team.js';
import { threadPool as pool } from './pool.js';

export { cores, startThreads } from './pool.js';

export const threadPool: Executor | undefined = pool;

let source: Helpers | undefined;

/** Only a pool thread can lead a team. */
export const helpers = (): Helpers | undefined => source;

export function setHelpers(helpers: Helpers): void {
  source = helpers;
}

/** Rejects where the optional package is absent, or has no addon for this machine. */
export async function loadNative(): Promise<NativeAddon> {
  return (await import('@svmlab/engine-native')).loadAddon();
}
