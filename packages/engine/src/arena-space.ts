import type { Arena } from './arena.js';
import { roundUp } from './arguments.js';
import type { Backend } from './backends.js';

/**
 * Each thread keeps one arena of this size between workspaces: a new one costs page faults, and thousands of dropped
 * ones would wait for the garbage collector. Only the pages that were touched take memory, and a thread that falls idle lets it go.
 */
const KEPT_BYTES = 384 * 2 ** 20;
const kept = new Map<string, Arena>();

const KEPT_MS = 2000;
let idle: ReturnType<typeof setTimeout> | undefined;

function dropKept(): void {
  for (const arena of kept.values()) arena.release?.();
  kept.clear();
}

interface ArrayType<T> {
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** An arena, handed out from the bottom up. Its contents begin as whatever the last user left. */
export interface Space {
  readonly arena: Arena;
  /** The next free address. Set it back to free everything taken since. */
  top: number;
  /** A view on cache-line-aligned room. Its `byteOffset` is its address. */
  take<T>(type: ArrayType<T>, length: number): T;
  /** Copies an array in, and gives its address. */
  put(array: Float64Array | Int32Array): number;
  release(): void;
}

export function openSpace(backend: Backend, bytes: number): Space {
  const key = backend.instructionSet;
  const small = bytes <= KEPT_BYTES;
  const arena = (small && kept.get(key)) || backend.createArena(Math.max(bytes, KEPT_BYTES));
  if (small) kept.delete(key);
  const space: Space = {
    arena,
    top: arena.start,
    take(type, length) {
      const view = new type(arena.buffer, space.top, length);
      space.top += roundUp(length * type.BYTES_PER_ELEMENT, 64);
      return view;
    },
    put(array) {
      const view =
        array instanceof Int32Array
          ? space.take(Int32Array, array.length)
          : space.take(Float64Array, array.length);
      view.set(array);
      return view.byteOffset;
    },
    release() {
      if (!small || kept.has(key)) return arena.release?.();
      kept.set(key, arena);
      clearTimeout(idle);
      idle = setTimeout(dropKept, KEPT_MS);
      idle.unref?.();
    },
  };
  return space;
}
