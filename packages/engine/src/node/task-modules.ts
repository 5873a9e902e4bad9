/** How a pool thread imports a task's module, which may need the loaders that the main thread was started with. */
import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { SvmlabError } from '@svmlab/core';
import type { Preload } from './flags.js';

export type Module = Readonly<Record<string, unknown>>;

const importUrl = (url: string): Promise<Module> => import(/* @vite-ignore */ /* webpackIgnore: true */ url);

const isTsx = ({ specifier }: Preload) => /^tsx(\/|$)|[\\/]tsx[\\/]dist[\\/]/.test(specifier);

/** On Node 20, tsx's preload does nothing off the main thread. Its API does. */
async function registerTsx({ specifier, from }: Preload): Promise<void> {
  const require = createRequire(
    specifier.startsWith('file:') ? specifier : createRequire(from).resolve(specifier),
  );
  const [commonJs, modules] = ['tsx/cjs/api', 'tsx/esm/api'].map((api) => require.resolve(api));
  require(commonJs).register();
  // The CommonJS build of this one does not find its own hooks.
  const api = await importUrl(pathToFileURL(modules.replace(/cjs$/, 'mjs')).href);
  (api.register as () => void)();
}

async function runPreloads(preloads: readonly Preload[]): Promise<void> {
  const tsx = preloads.find(isTsx);
  if (tsx) return registerTsx(tsx);
  for (const { how, specifier, from } of preloads) {
    if (how === 'require') createRequire(from)(specifier);
    else if (how !== 'import') register(specifier, from);
    else await importUrl(specifier.startsWith('.') ? new URL(specifier, from).href : specifier);
  }
}

let preloaded: Promise<void> | undefined;

export async function importTasks(url: string, preloads: readonly Preload[]): Promise<Module> {
  try {
    if (!/\.[cm]?js$/.test(url)) await (preloaded ??= runPreloads(preloads));
    const module = await importUrl(url);
    // Node cannot list every export of a module that was compiled to CommonJS.
    return { ...(module.default as Module), ...module };
  } catch (cause) {
    const reason = String((cause as Error)?.message ?? cause).split('\n')[0];
    throw new SvmlabError(
      'unavailable',
      `A thread could not import ${url} (${reason}). A task needs a module that Node can import alone, or with a loader that --import names.`,
    );
  }
}
