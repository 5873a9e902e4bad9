import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Measurement } from './results.js';

/** These pin OpenBLAS to old instructions, which would slow the peers. */
export const environment = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };

/** For loading, predicting and checking, which no cut-off applies to. */
const UNTIMED_SECONDS = 600;

/** The line of a failed program's stderr that says why. Node follows it with a stack and its own version. */
export function causeIn(stderr: string): string {
  const lines = stderr.trim().split('\n');
  return lines.findLast((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1)!;
}

/**
 * Runs a worker, and gathers the lines of JSON that it prints. A `started` begins its first timed run or a
 * fit of a sweep, and it is ended if that takes longer than `limitSeconds`.
 */
export function runWorker(
  [program, ...args]: readonly string[],
  limitSeconds: number,
  signal?: AbortSignal,
): Promise<Measurement> {
  const child = spawn(program, args, { env: environment, stdio: ['ignore', 'pipe', 'pipe'], signal });
  let found: Measurement = {};
  let errors = '';
  let timer: NodeJS.Timeout | undefined;
  const allow = (seconds: number, otherwise: Measurement) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      found = { ...found, ...otherwise };
      child.kill('SIGKILL');
    }, seconds * 1000);
  };
  const allowUntimed = () => allow(UNTIMED_SECONDS, { error: `it was silent for ${UNTIMED_SECONDS} s` });
  allowUntimed();
  child.stderr.on('data', (chunk: Buffer) => (errors = (errors + chunk).slice(-4000)));
  createInterface({ input: child.stdout }).on('line', (line) => {
    if (!line.startsWith('{') || child.killed) return;
    // Python spells a number that is not finite in a way that JSON does not have.
    if (/[:[,] ?(NaN|null|-?Infinity)\b/.test(line)) return void (found.error = `it gave ${line}`);
    const { started, ...fields } = JSON.parse(line) as Measurement & { started?: true };
    found = { ...found, ...fields };
    if (started && !found.seconds) allow(limitSeconds, { cutOffSeconds: limitSeconds });
    else allowUntimed();
  });
  return new Promise((resolve) => {
    child.on('error', (error) => (found.error = error.message));
    child.on('close', (code, killedBy) => {
      clearTimeout(timer);
      const error = causeIn(errors) || `it ended with ${killedBy ?? `code ${code}`}`;
      resolve(code === 0 || found.cutOffSeconds !== undefined ? found : { error, ...found });
    });
  });
}
