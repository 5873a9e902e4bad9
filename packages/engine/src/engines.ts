import {
  checkOptions,
  rules,
  SvmlabError,
  type BuiltInKernel,
  type EngineChoice,
  type Job,
  type JobSettings,
  type ResolvedKernel,
} from '@svmlab/core';
import { engineChoices } from '@svmlab/core/jobs';
import { isBuiltIn } from '@svmlab/core/kernel-traits';
import { range, sum } from '@svmlab/core/numerics';
import { nativeBackends, wasmBackend, type Backend } from './backends.js';
import { openCellwiseWorkspace } from './cellwise-workspace.js';
import { solvePairsOn, type ClassPairs, type PairSolutions } from './pairs/class-pairs.js';
import type { Engine, RowSet, Workspace } from './contract.js';
import { note, noted } from './engine-notes.js';
import { openFactorOn, type Factor, type FactorRequest } from './factor.js';
import { openGpuWorkspace } from './gpu-workspace.js';
import { holdStore, MOST_STORED_ROWS, openOnStore, type KernelStore } from './kernel-store.js';
import { holdRows } from './linear-rows.js';
import { planPacking } from './packing.js';
import { checkRows, openChecked } from './row-checks.js';
import { sharesMemory } from './threads/shared-memory.js';
import { openTiledWorkspace, type TiledWorkspace } from './tiled-workspace.js';
import { firstSound } from './trial.js';

type Extension = (
  tiled: TiledWorkspace,
  kernel: BuiltInKernel,
  sets: readonly RowSet[],
  job: Job,
) => Workspace;

export function engineOn(backend: Backend, extend: Extension = (tiled) => tiled): Engine {
  return {
    name: backend.name,
    instructionSet: backend.instructionSet,
    open: (kernel, sets, job, mostOutputs = 1) =>
      openChecked(sets, () =>
        isBuiltIn(kernel)
          ? extend(openTiledWorkspace(backend, kernel, sets, job, mostOutputs), kernel, sets, job)
          : openCellwiseWorkspace(backend, kernel, sets, job),
      ),
    hold: (...rows) => holdRows(backend, ...rows),
  };
}

async function gpuEngineOn(backend: Backend): Promise<Engine> {
  const webGpu = await import('@svmlab/engine-webgpu/device');
  const { description, software } = await webGpu.findAdapter();
  const { open, hold } = engineOn(backend, (...opened) => openGpuWorkspace(webGpu, ...opened));
  return {
    name: 'webgpu',
    instructionSet: description,
    software,
    host: engineOn(backend),
    open(kernel, sets, job, mostOutputs) {
      note(job, 'asked');
      return open(kernel, sets, job, mostOutputs);
    },
    hold,
  };
}

async function loadBackend(choice: EngineChoice): Promise<Backend> {
  if (choice !== 'wasm') {
    try {
      return await firstSound(await nativeBackends(), engineOn);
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
  return wasmBackend();
}

/**
 * `auto` is the native engine wherever it loads, and WebAssembly elsewhere: a GPU is used only when it is named.
 * Give the `job` if it is under way, so that a GPU which has vanished since it began counts as lost and ends nothing.
 */
export async function loadEngine(choice: EngineChoice = 'auto', job?: JobSettings): Promise<Engine> {
  checkOptions('loadEngine', { engine: choice }, { engine: rules.oneOf(...engineChoices) });
  const backend = await loadBackend(choice);
  if (choice !== 'webgpu') return engineOn(backend);
  return gpuEngineOn(backend).catch((error: unknown) => {
    if (!job || !noted(job, 'asked')) throw error;
    note(job, 'lost');
    return engineOn(backend);
  });
}

/**
 * Gives `work` the kernel between these rows, as `kernel-store.ts` describes, and frees it afterwards. `work` gets no store
 * where the rows are too many or too cheap, on a GPU, or where threads share no memory.
 */
export async function withKernelStore<T>(
  { kernel, ...set }: RowSet & { readonly kernel: ResolvedKernel },
  job: Job,
  work: (store?: KernelStore) => Promise<T>,
): Promise<T> {
  const { x, rows } = set;
  const fits = (rows?.length ?? x.rows) <= MOST_STORED_ROWS;
  if (!isBuiltIn(kernel) || !fits || job.engine === 'webgpu' || !sharesMemory) return work();
  if (rows) checkRows(x.rows, rows);
  return holdStore(await loadBackend(job.engine), kernel, set, planPacking(kernel, [set]), job, work);
}

/** As `class-pairs.ts` describes, on the job's CPU engine. */
export async function solveClassPairs(given: ClassPairs, job: Job): Promise<PairSolutions[]> {
  return solvePairsOn(await loadBackend(job.engine), given, job);
}

/** As `factor.ts` describes, on the job's CPU engine. */
export async function openFactor(request: FactorRequest, job: Job): Promise<Factor> {
  return openFactorOn(await loadBackend(job.engine), request, job);
}

interface Wanted {
  readonly kernel: ResolvedKernel;
  readonly sets: readonly RowSet[];
  readonly outputs?: number;
  /** The same kernel, already computed between all the rows of the one set. */
  readonly store?: KernelStore;
}

async function open({ kernel, sets, outputs, store }: Wanted, job: Job): Promise<Workspace> {
  if (!store) return (await loadEngine(job.engine, job)).open(kernel, sets, job, outputs);
  const [{ x, rows = range(x.rows) }] = sets;
  const workspace = await openOnStore(store, rows, job);
  return openChecked(sets, () => workspace);
}

/** Gives `work` a workspace on the job's engine, and each set's places in it. Its memory is freed afterwards. */
export async function withWorkspace<T>(
  wanted: Wanted,
  job: Job,
  work: (workspace: Workspace, ...places: Int32Array[]) => Promise<T>,
): Promise<T> {
  const sizes = wanted.sets.map(({ x, rows }) => rows?.length ?? x.rows);
  const all = range(sum(sizes));
  let end = 0;
  const places = sizes.map((size) => all.subarray(end, (end += size)));
  const workspace = await open(wanted, job);
  try {
    return await work(workspace, ...places);
  } finally {
    workspace.dispose();
  }
}
