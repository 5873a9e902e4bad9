/** Outside Node there is no pool and no addon: work runs in WebAssembly on the caller's thread. */
import type { Executor } from '@svmlab/core';
import type { NativeAddon } from './arena.js';
import type { Helpers } from './threads/team.js';

export const cores: number = 1;

export const threadPool: Executor | undefined = undefined;

export const startThreads: (wanted: number) => void = () => {};

export const helpers = (): Helpers | undefined => undefined;

export function loadNative(): Promise<NativeAddon> {
  return Promise.reject(new Error('native code runs only in Node'));
}
