import type { Arena } from './arena.js';
import { roundUp } from './routines.js';
import type { Backend } from './backends.js';
import { reclaimSoon } from './threads/reclaim.js';

/**
 * Each thread keeps a few arenas of this size between workspaces: a new one costs page faults, and thousands of dropped
 * ones would wait for the garbage collector. Only the pages that were touched take memory, and a thread that falls idle
 * lets them go.
 */
const KEPT_BYTES = 384 * 2 ** 20;
const MOST_KEPT = 3;
const KEPT_MS = 2000;
const kept = new Map<string, Arena[]>();
let idle: ReturnType<typeof setTimeout> | undefined;

/** Under AddressSanitizer, what lies unusable after each region. To the sanitiser an arena is one allocation. */
const RED_ZONE_BYTES = 1024;

function drop(arena: Arena): void {
  if (arena.release) arena.release();
  else reclaimSoon(true);
}

function keep(key: string, arena: Arena): void {
  const others = kept.get(key) ?? [];
  if (others.length === MOST_KEPT) return drop(arena);
  kept.set(key, [...others, arena]);
  clearTimeout(idle);
  idle = setTimeout(() => {
    [...kept.values()].flat().forEach(drop);
    kept.clear();
  }, KEPT_MS);
  idle.unref?.();
}

interface ArrayType<T> {
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** An arena, handed out from the bottom up. Its contents begin as whatever the last user left. */
export interface Space {
  readonly arena: Arena;
  /** The next free address. */
  readonly top: number;
  /** Frees everything that was taken since `top` had this value. */
  freeFrom(address: number): void;
  /** A view on cache-line-aligned room. Its `byteOffset` is its address. */
  take<T>(type: ArrayType<T>, length: number): T;
  /** Copies an array in, and gives its address. */
  put(array: Float64Array | Int32Array): number;
  /** A second call does nothing: by then the arena may be another workspace's. */
  release(): void;
}

export function openSpace(backend: Backend, bytes: number): Space {
  const key = backend.instructionSet;
  const small = bytes <= KEPT_BYTES;
  const arena = (small && kept.get(key)?.pop()) || backend.createArena(Math.max(bytes, KEPT_BYTES));
  return spaceIn(arena, arena.start, () => (small ? keep(key, arena) : drop(arena)));
}

/** The part of an arena from `start` on. */
export function spaceIn(arena: Arena, start: number, onRelease?: () => void): Space {
  const redZone = arena.mark ? RED_ZONE_BYTES : 0;
  let top = start;
  let released = false;
  const space: Space = {
    arena,
    get top() {
      return top;
    },
    freeFrom(address) {
      arena.mark?.(address, top - address, false);
      top = address;
    },
    take(type, length) {
      const view = new type(arena.buffer, top, length);
      const size = length * type.BYTES_PER_ELEMENT;
      arena.mark?.(top, size, true);
      top += roundUp(size, 64) + redZone;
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
      if (released) return;
      released = true;
      space.freeFrom(start);
      onRelease?.();
    },
  };
  return space;
}
