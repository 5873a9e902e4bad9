/**
 * Shared memory is freed once every thread that has seen it has collected its garbage. V8 does not count it as a reason
 * to collect, and a thread that only runs routines has no other, so every call's rows would stay for good. Each thread
 * therefore prompts its own collector: when any thread's buffers have piled up, and when its work pauses.
 */
import { sharedWord } from '@svmlab/core/numerics';

/** V8 starts a full collection after 64 MiB of ordinary buffers. This one is not filled, so it takes no memory. */
const PROMPT_BYTES = 2 ** 27;
const LEAST_GROWTH = 2 ** 27;
const GROWTH_SHARE = 1 / 8;
/** The user's own thread is not stopped for less than this. */
const WORTH_A_PAUSE = 2 ** 25;
const CHECK_MS = 20;
const PAUSE_MS = 2500;

/** Counts the times that a thread has asked them all to collect. */
let requests: Int32Array | undefined;
let answered = 0;
/** The least that this thread's buffers have taken since it last collected. */
let lowest = Infinity;
/** The same, since the last pause. */
let atRest = 0;
let inPool = false;
let nextCheck = 0;
let pause: ReturnType<typeof setTimeout> | undefined;

/** The word that the threads share. A pool thread first gives the one that it was started with. */
export function reclaimRequests(given?: Int32Array): Int32Array {
  inPool ||= !!given;
  return (requests = given ?? requests ?? sharedWord());
}

function promptCollector(): void {
  try {
    // The store keeps a bundler from dropping the buffer.
    Atomics.store(new Int8Array(PROMPT_BYTES), 0, 0);
  } catch {
    // V8 collects before it refuses.
  }
}

/** Only Node tells. It counts the buffers that this thread made, for as long as any thread keeps them. */
function bufferBytes(): number | undefined {
  try {
    return globalThis.process?.memoryUsage?.().arrayBuffers;
  } catch {
    // On Linux it opens a file, and the process may have no descriptor left.
    return undefined;
  }
}

/** Takes what this thread holds now for no reason to collect: it is an arena of which hardly a page was touched. */
export function overlookBuffers(): void {
  atRest = bufferBytes() ?? 0;
}

/** Call it when this thread has let go of memory that may be shared: `urgent` if that is known to be much. */
export function reclaimSoon(urgent = false): void {
  if (!urgent && performance.now() < nextCheck) return;
  nextCheck = performance.now() + CHECK_MS;
  const bytes = bufferBytes();
  lowest = Math.min(lowest, bytes ?? 0);
  if (urgent || (bytes ?? 0) > lowest + Math.max(LEAST_GROWTH, GROWTH_SHARE * lowest))
    Atomics.add(reclaimRequests(), 0, 1);
  const asked = Atomics.load(reclaimRequests(), 0);
  if (asked !== answered) {
    promptCollector();
    lowest = (bytes ?? 0) + PROMPT_BYTES;
  }
  answered = asked;

  // In a page the clock is the only guide, so it runs on through unbroken work.
  if (bytes === undefined && pause) return;
  atRest = Math.min(atRest, bytes ?? 0);
  if (bytes !== undefined && !inPool && !urgent && !pause && bytes < atRest + WORTH_A_PAUSE) return;
  clearTimeout(pause);
  pause = setTimeout(() => {
    pause = undefined;
    atRest = bytes ?? 0;
    promptCollector();
  }, PAUSE_MS);
  pause.unref?.();
}
