/** Threads share arenas, so either all have the native addon or none has. */
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import type { NativeAddon } from '../arena.js';

const FILE = 'svmlab.addon';

/** Rejects where the optional package is absent, or has no addon for this machine. */
export async function loadNative(): Promise<NativeAddon> {
  const { loadAddon } = await import('@svmlab/engine-native/addon');
  return loadAddon(getEnvironmentData(FILE) as string | undefined);
}

/** Tells later threads where the addon is, if this one finds it. Those that start from a text cannot look for it. */
export async function shareAddon(): Promise<void> {
  const native = await import('@svmlab/engine-native/addon').catch(() => undefined);
  setEnvironmentData(FILE, native?.addonFile() as string);
}
