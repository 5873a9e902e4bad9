/** Running totals of what the threads have done, for the benchmark. Each thread adds only to its own. */
import { sharesMemory } from './shared-memory.js';

export interface Reading {
  /** Spent in the engines' routines. */
  readonly engineSeconds: number;
  /** Spent waiting for other members of a team, without sleeping. */
  readonly spinSeconds: number;
  /** Those that were asked of a team. Ones that an engine then proves negligible count too. */
  readonly kernelValues: number;
}

export const ENGINE_MS = 0;
export const SPIN_MS = 1;
export const KERNEL_VALUES = 2;

/** This thread's, and those of the threads that it started. */
const meters: Float64Array[] = [new Float64Array(3)];

export function count(what: number, amount: number): void {
  meters[0][what] += amount;
}

/** For a thread that is about to start. It fills a cache line. */
export function newMeter(): Float64Array {
  const meter = new Float64Array(sharesMemory ? new SharedArrayBuffer(64) : new ArrayBuffer(64));
  meters.push(meter);
  return meter;
}

/** For a pool thread: counts where its pool can see. */
export function countIn(meter: Float64Array): void {
  meters[0] = meter;
}

export function readMeter(): Reading {
  const total = (what: number) => meters.reduce((sum, meter) => sum + meter[what], 0);
  return {
    engineSeconds: total(ENGINE_MS) / 1000,
    spinSeconds: total(SPIN_MS) / 1000,
    kernelValues: total(KERNEL_VALUES),
  };
}
