/** What the pool and its threads say to each other. */
import {
  SvmlabError,
  type ErrorCode,
  type Job,
  type JobSettings,
  type Progress,
  type Task,
} from '@svmlab/core';
import type { Ticket } from './team.js';

export type TaskName = Pick<Task<never, unknown>, 'module' | 'name'>;

/** A task with all that it needs to run on another thread. */
export interface Order extends TaskName {
  readonly input: unknown;
  readonly settings: JobSettings;
  readonly reportsProgress: boolean;
}

/** Cloning an error loses its class, so ours travel with their code beside them. */
export type Outcome = { readonly output: unknown } | { readonly error: unknown; readonly code?: ErrorCode };

export type Update = Omit<Progress, 'seconds'>;

export type ToThread =
  | { readonly type: 'run'; readonly id: number; readonly order: Order }
  | { readonly type: 'child-done'; readonly child: number; readonly outcome: Outcome }
  | { readonly type: 'assist'; readonly ticket: Ticket; readonly turn: number };

export type FromThread =
  /** `notes` is the job's word of engine notes, which without shared memory is a copy. */
  | { readonly type: 'done'; readonly id: number; readonly outcome: Outcome; readonly notes?: number }
  | { readonly type: 'progress'; readonly id: number; readonly update: Update }
  | { readonly type: 'submit'; readonly id: number; readonly child: number; readonly order: Order }
  | { readonly type: 'invite'; readonly ticket: Ticket }
  | { readonly type: 'assisted'; readonly turn: number };

export interface ThreadData {
  /** One word, for the whole pool: how many threads are idle within the budget. */
  readonly spare: Int32Array;
  /** One word, for this thread: it helps a team only while this equals the turn that it was sent with. */
  readonly turn: Int32Array;
  /** One word, for every thread: see `reclaim.ts`. */
  readonly reclaims: Int32Array;
  /** For every thread: see `passed-trial.ts`. */
  readonly passed: Uint8Array;
  /** For this thread: see `meter.ts`. */
  readonly meter: Float64Array;
}

export function toOrder({ module, name }: TaskName, input: unknown, job: Job): Order {
  const { seed, threads, engine, deadline, abortFlag, engineNotes } = job;
  return {
    module,
    name,
    input,
    settings: { seed, threads, engine, deadline, abortFlag, engineNotes },
    reportsProgress: !!job.progress,
  };
}

export const outOfMemory = (reason: string): SvmlabError =>
  new SvmlabError(
    'too-large',
    `A thread ran out of memory (${reason}). Use fewer rows or threads, or give the process more memory.`,
  );

export const threadEnded = (reason: string): SvmlabError =>
  new SvmlabError(
    'unavailable',
    `A thread ended in the middle of a task (${reason}). Another takes its place, but the same work may end that too.`,
  );

export function failure(error: unknown): Outcome {
  if (error instanceof RangeError && /allocation failed/.test(error.message))
    return failure(outOfMemory(error.message));
  // A DOMException, such as a failure to clone, does not itself survive cloning.
  if (error instanceof DOMException) return { error: new Error(error.message) };
  return error instanceof SvmlabError ? { error: error.message, code: error.code } : { error };
}

export function unwrap<Output>(outcome: Outcome): Output {
  if ('output' in outcome) return outcome.output as Output;
  throw outcome.code ? new SvmlabError(outcome.code, String(outcome.error)) : outcome.error;
}
