/** What there is outside Node: Web Workers, if the page has been given a program for them, and no addon. */
import type { Job } from '@svmlab/core';
import type { NativeAddon } from './arena.js';

export { runTogether, startThreads, threadPool, threadsFor } from './page/programs.js';

/** A page has all that a page can have. */
export const lossWarnings: (engine: string, job: Job) => string[] = () => [];

export function loadNative(): Promise<NativeAddon> {
  return Promise.reject(new Error('native code runs only in Node'));
}
