import { SvmlabError, type EngineChoice } from '@svmlab/core';
import { nativeBackends, wasmBackend, type Backend } from './backends.js';
import { openCellwiseWorkspace } from './cellwise-workspace.js';
import type { Engine } from './contract.js';
import { holdRows } from './linear-rows.js';
import { openTiledWorkspace } from './tiled-workspace.js';

export function engineOn(backend: Backend): Engine {
  return {
    name: backend.name,
    instructionSet: backend.instructionSet,
    open: (kernel, sets, job, mostOutputs = 1) =>
      kernel.name === 'custom' || kernel.name === 'precomputed'
        ? openCellwiseWorkspace(backend, kernel, sets, job)
        : openTiledWorkspace(backend, kernel, sets, job, mostOutputs),
    hold: (x, one, seats) => holdRows(backend, x, one, seats),
  };
}

/** `auto` is the native engine wherever it loads, and WebAssembly elsewhere. */
export async function loadEngine(choice: EngineChoice = 'auto'): Promise<Engine> {
  if (choice !== 'wasm') {
    try {
      return engineOn((await nativeBackends())[0]);
    } catch (cause) {
      if (choice === 'native') {
        const reason = (cause as Error).message.split('\n')[0];
        const remedy = 'Build @svmlab/engine-native with a C compiler, or use the engine "wasm".';
        throw new SvmlabError('unavailable', `The native engine did not load: ${reason}. ${remedy}`, {
          cause,
        });
      }
    }
  }
  return engineOn(await wasmBackend());
}
