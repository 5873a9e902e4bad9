/** Arenas in WebAssembly memory, and in plain shared memory for the native addon. */
import { SvmlabError } from '@svmlab/core';
import { loadNative } from '#platform';
import type { Arena, ArenaHandle, NativeAddon } from './arena.js';
import { count, ENGINE_MS } from './threads/meter.js';
import { sharesMemory as shared } from './threads/shared-memory.js';

export interface Backend {
  readonly name: 'native' | 'wasm';
  readonly instructionSet: string;
  createArena(bytes: number): Arena;
}

const PAGE_BYTES = 65536;
const MOST_WASM_BYTES = 2 ** 32 - PAGE_BYTES;
const MOST_NATIVE_BYTES = 2 ** 35;

const gibibytes = (bytes: number) => (bytes / 2 ** 30).toFixed(1);

/** Makes whole pages of memory, or refuses: past the engine's limit, or past what the system will give. */
function reserve<T>(bytes: number, most: number, remedy: string, make: (pages: number) => T): T {
  const refusal = (reason: string, cause?: unknown) =>
    new SvmlabError('too-large', `These rows need ${gibibytes(bytes)} GiB ${reason}. ${remedy}`, { cause });
  if (bytes > most) throw refusal(`in an engine that holds ${gibibytes(most)} GiB`);
  try {
    return make(Math.ceil(bytes / PAGE_BYTES));
  } catch (cause) {
    throw refusal('in the engine, and the system refused that memory', cause);
  }
}

let wasm: Promise<WebAssembly.Module> | undefined;
let addon: Promise<NativeAddon> | undefined;

function compileWasm(): Promise<WebAssembly.Module> {
  return (wasm ??= import('#wasm').then((modules) => {
    const text = atob(shared ? modules.sharedMemory : modules.plainMemory);
    try {
      return new WebAssembly.Module(Uint8Array.from(text, (character) => character.charCodeAt(0)));
    } catch (cause) {
      throw new SvmlabError(
        'unavailable',
        "WebAssembly did not compile here. A page's Content-Security-Policy must allow 'wasm-unsafe-eval' for training and for predictBatch; a model's predict needs no WebAssembly.",
        { cause },
      );
    }
  }));
}

function metered(call: Arena['call']): Arena['call'] {
  return (routine, args, chunk, scratch) => {
    const began = performance.now();
    call(routine, args, chunk, scratch);
    count(ENGINE_MS, performance.now() - began);
  };
}

function wasmArena(module: WebAssembly.Module, memory: WebAssembly.Memory): Arena {
  const { call } = new WebAssembly.Instance(module, { env: { memory } }).exports as Pick<Arena, 'call'>;
  return { buffer: memory.buffer, handle: { backend: 'wasm', memory }, start: 64, call: metered(call) };
}

function nativeArena(native: NativeAddon, buffer: ArrayBufferLike, instructionSet: string): Arena {
  const view = new Float64Array(buffer);
  const set = native.instructionSets.indexOf(instructionSet);
  return {
    buffer,
    handle: { backend: 'native', buffer, instructionSet },
    start: 64 + native.misalignment(view),
    call: metered((routine, args, chunk, scratch) => native.call(view, set, routine, args, chunk, scratch)),
    release: () => native.advise(view, false),
    mark: native.mark?.bind(native, view),
  };
}

export async function wasmBackend(): Promise<Backend> {
  const module = await compileWasm();
  return {
    name: 'wasm',
    instructionSet: 'simd128',
    createArena(bytes) {
      const make = (pages: number) => new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
      const remedy = 'Use the native engine, or fewer rows, columns or threads.';
      return wasmArena(module, reserve(bytes, MOST_WASM_BYTES, remedy, make));
    },
  };
}

/** One for each instruction set that this processor runs, the fastest first. */
export async function nativeBackends(): Promise<Backend[]> {
  const native = await (addon ??= loadNative());
  return native.instructionSets.map((instructionSet) => ({
    name: 'native',
    instructionSet,
    createArena(bytes) {
      const make = (pages: number) => new SharedArrayBuffer(pages * PAGE_BYTES);
      const buffer = reserve(bytes, MOST_NATIVE_BYTES, 'Use fewer rows, columns or threads.', make);
      native.advise(new Float64Array(buffer), true);
      const arena = nativeArena(native, buffer, instructionSet);
      arena.mark?.(0, buffer.byteLength, false);
      return arena;
    },
  }));
}

/** Another thread's arena, for use on this one. */
export async function attachArena(handle: ArenaHandle): Promise<Arena> {
  if (handle.backend === 'wasm') return wasmArena(await compileWasm(), handle.memory);
  return nativeArena(await (addon ??= loadNative()), handle.buffer, handle.instructionSet);
}
