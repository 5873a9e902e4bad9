/**
 * Splits one engine routine over threads. The thread that owns the workspace leads: it publishes a number of chunks
 * and takes them one by one, as do any idle threads that the pool has lent it. It never waits for a helper to come.
 * Chunks write to separate places, so who takes which changes no result.
 */
import { SvmlabError, type Job } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import type { Arena, ArenaHandle } from '../arena.js';
import { Arguments, fieldCount, routineNumber } from '../arguments.js';
import { count, KERNEL_VALUES, SPIN_MS } from './meter.js';

/** The words of a team's shared state. Word SEATS + s is the state of seat s, which has scratch area s. */
const UNCLAIMED = 0;
const ROUTINE = 16;
const CLOSED = 17;
const FAILED = 18;
const SEATS = 32;
const FREE = 0;
const TAKEN = 1;
const WORKING = 2;

/** Helpers spin through the leader's short serial steps, because waking a thread takes longer than a chunk. */
const MOST_SPIN_MS = 2;
/** After this long without work, a helper goes back to the pool. */
const PATIENCE_MS = 25;

/** Where in the arena a routine's arguments are, and each seat's scratch area. */
export interface TeamLayout {
  readonly args: number;
  readonly scratch: number;
  readonly scratchStride: number;
  readonly seats: number;
}

/** An invitation to one seat. */
export interface Ticket {
  readonly arena: ArenaHandle;
  readonly layout: TeamLayout;
  readonly state: Int32Array;
  readonly seat: number;
}

/** Where a leader asks for help. */
export interface Helpers {
  /** How many threads are idle within the budget. */
  spare(): number;
  invite(ticket: Ticket): void;
}

let source: Helpers | undefined;

/** Only a pool thread has them, and so only it can lead a team. */
export const helpers = (): Helpers | undefined => source;

export function setHelpers(given: Helpers): void {
  source = given;
}

/** For the pool, when a helper has left or died. One that never finished its chunk has spoiled the routine. */
export function freeSeat({ state, seat }: Ticket): void {
  if (Atomics.load(state, SEATS + seat) === WORKING) Atomics.store(state, FAILED, 1);
  Atomics.store(state, SEATS + seat, FREE);
}

/** Runs one unclaimed chunk, if there is one. */
function takeChunk(arena: Arena, layout: TeamLayout, state: Int32Array, seat: number): boolean {
  const left = Atomics.load(state, UNCLAIMED);
  if (left === 0) return false;
  // Set before the claim, so that a leader who finds no chunk left also finds everyone who has one.
  Atomics.store(state, SEATS + seat, WORKING);
  if (Atomics.compareExchange(state, UNCLAIMED, left, left - 1) === left) {
    // Read after the claim: the leader cannot move to its next routine until this chunk is finished.
    const routine = Atomics.load(state, ROUTINE);
    arena.call(routine, layout.args, left - 1, layout.scratch + seat * layout.scratchStride);
  }
  Atomics.store(state, SEATS + seat, TAKEN);
  return true;
}

/** A helper's side: works until the team closes or falls idle, or the pool calls the thread back. */
export function assist(ticket: Ticket, arena: Arena, recalled: () => boolean): void {
  const { layout, state, seat } = ticket;
  let idleSince = 0;
  let idle = 0;
  while (Atomics.load(state, CLOSED) === 0 && !recalled()) {
    if (takeChunk(arena, layout, state, seat)) {
      if (idleSince) count(SPIN_MS, Math.min(idle, MOST_SPIN_MS));
      idleSince = 0;
      continue;
    }
    idleSince ||= performance.now();
    idle = performance.now() - idleSince;
    if (idle > PATIENCE_MS) break;
    if (idle > MOST_SPIN_MS) Atomics.wait(state, UNCLAIMED, 0, 1);
  }
}

export interface Team {
  /** Runs chunks 0 to `chunks` − 1 of a routine. Help is asked for only if it is `worthSharing`. */
  run(routine: number, chunks: number, worthSharing: boolean): void;
  close(): void;
}

/** Sends away the helpers of the team that this thread led last. They would wait there while another had work. */
let dismissLast: (() => void) | undefined;

export function createTeam(arena: Arena, layout: TeamLayout, job: Job): Team {
  let shared: Int32Array | undefined;

  const sweep = new Arguments('sweep', new Float64Array(arena.buffer, layout.args, fieldCount('sweep')));

  function countKernelValues(routine: number): void {
    if (routine >> 1 !== routineNumber('sweep', false) >> 1) return;
    const values = sweep.read('targetCount') * sweep.read('sourceCount');
    count(KERNEL_VALUES, sweep.read('mirror') ? values / 2 : values);
  }

  function dismiss(): void {
    if (dismissLast === dismiss) dismissLast = undefined;
    if (!shared) return;
    Atomics.store(shared, CLOSED, 1);
    Atomics.notify(shared, UNCLAIMED);
    shared = undefined;
  }

  function recruit(): void {
    if (dismissLast !== dismiss) dismissLast?.();
    dismissLast = dismiss;
    for (let seat = 1, spare = helpers()?.spare() ?? 0; seat < layout.seats && spare > 0; seat++) {
      const state = (shared ??= new Int32Array(new SharedArrayBuffer(4 * (SEATS + layout.seats))));
      if (Atomics.compareExchange(state, SEATS + seat, FREE, TAKEN) !== FREE) continue;
      helpers()?.invite({ arena: arena.handle, layout, state, seat });
      spare--;
    }
  }

  return {
    run(routine, chunks, worthSharing) {
      countKernelValues(routine);
      // Until a thread is free, work alone: it may be that one comes free part of the way through.
      for (; chunks > 0; chunks--) {
        if (worthSharing && chunks > 1) recruit();
        if (shared) break;
        throwIfAborted(job);
        arena.call(routine, layout.args, chunks - 1, layout.scratch);
      }
      const state = shared;
      if (!state || chunks === 0) return;
      Atomics.store(state, ROUTINE, routine);
      Atomics.store(state, UNCLAIMED, chunks);
      Atomics.notify(state, UNCLAIMED);
      try {
        while (takeChunk(arena, layout, state, 0)) {
          throwIfAborted(job);
          if (worthSharing) recruit();
        }
      } finally {
        // Even after an abort, no helper may still be writing when the arena is reused.
        Atomics.store(state, UNCLAIMED, 0);
        const began = performance.now();
        for (let seat = 1; seat < layout.seats; seat++) while (Atomics.load(state, SEATS + seat) === WORKING);
        count(SPIN_MS, performance.now() - began);
      }
      if (Atomics.load(state, FAILED) !== 0)
        throw new SvmlabError(
          'unavailable',
          'A thread ended in the middle of its share of the work. Give the process more memory, or use one thread.',
        );
    },
    close: dismiss,
  };
}
