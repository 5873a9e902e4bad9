/** A worker's side of the exchange: a request in its argument, and lines of JSON in return. */
import { readFileSync, writeFileSync, writeSync } from 'node:fs';
import type { Request } from '../case.js';
import type { Measurement } from '../results.js';

/** Unbuffered, since the next thing that a worker does may hold its thread for minutes. */
export function send(fields: Measurement | { started: true }): void {
  writeSync(1, `${JSON.stringify(fields)}\n`);
}

export async function repeat<T>(
  request: Request,
  name: 'seconds' | 'predictSeconds',
  work: () => T | Promise<T>,
): Promise<T> {
  const times: number[] = [];
  send({ started: true });
  for (;;) {
    const began = performance.now();
    const result = await work();
    times.push((performance.now() - began) / 1000);
    send({ [name]: times });
    // The peak of one run: later ones would add the garbage of those before.
    if (name === 'seconds' && times.length === 1) send({ peakBytes: peakBytes() });
    const spent = times.reduce((a, b) => a + b);
    const repeats = request.repeats * (spent / times.length < QUICK_SECONDS ? QUICK_REPEATS : 1);
    if (times.length > repeats || spent >= request.enoughSeconds) return result;
  }
}

/** A run of milliseconds is repeated this many times as often: a handful would end before the compiler had. */
const QUICK_SECONDS = 0.05;
const QUICK_REPEATS = 30;

function peakBytes(): number {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS * 1024;
  // Linux's maxRSS would count the parent's memory too.
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]) * 1024;
}

export function accuracy(predicted: ArrayLike<unknown>, y: ArrayLike<unknown>): number {
  return (100 * Array.from(predicted).filter((label, i) => label === y[i]).length) / y.length;
}

/** Leaves a solution for the audit: the support vectors' training rows, and y·α for each. */
export function writeSolution(
  request: Request,
  solution: { rows: number[]; beta: number[]; intercept?: number },
): void {
  writeFileSync(request.solution, JSON.stringify(solution));
}

export function serve(work: (request: Request) => Promise<void>): void {
  work(JSON.parse(process.argv[2]) as Request).catch((error: unknown) => send({ error: String(error) }));
}
