/** Runs many fits from the caller's thread. Each goes to the pool by itself; this only decides when. */
import { withJob, type Job, type Run } from '@svmlab/core';
import { innerController, throwIfAborted } from '@svmlab/core/jobs';
import { threadCount } from '@svmlab/engine/threads';

/** Tiny fits run on the caller's thread, which has to hear of an abort and draw its progress all the same. */
const BREATHE_EVERY_MS = 50;
/** How soon a worker that joins a cluster is given a fit. */
const WIDEN_EVERY_MS = 250;

/** Seconds to the job's deadline, as a time limit: undefined if there is none, and otherwise above 0. */
export function secondsLeft(job: Job, share = 1): number | undefined {
  return job.deadline === Infinity ? undefined : Math.max(1e-3, (share * (job.deadline - Date.now())) / 1000);
}

/** Gives `work` a job for one lane, which ends when the whole job does. */
export const runWithin = <T>({ deadline }: Job, lane: Run, work: (job: Job) => Promise<T>): Promise<T> =>
  withJob(lane, (own) => work({ ...own, deadline }));

/** A cluster's workers come and go, so this is asked again and again. */
const laneCount = (job: Job) => job.executor?.workers || threadCount(job);

/**
 * Runs whatever `next` hands out, as many at once as there are threads here or in the cluster, so that no fit spends
 * its time limit in a queue. A lane ends when `next` has nothing for it. An error or an abort ends them all before it
 * is thrown. `spare` lanes keep the threads busy while this one prepares and scores.
 */
export async function runLanes(
  job: Job,
  signal: AbortSignal | undefined,
  next: () => ((run: Run) => Promise<void>) | undefined,
  spare = 0,
): Promise<void> {
  const { threads, engine, executor } = job;
  const width = () => laneCount(job) + spare;
  // One for each lane, because Node warns of a signal with many listeners.
  const controllers = new Set<AbortController>();
  const lanes = new Set<Promise<unknown>>();
  const errors: unknown[] = [];
  let stopped = false;
  let breathed = Date.now();
  const stop = () => {
    stopped = true;
    for (const controller of controllers) controller.abort();
  };
  const lane = async () => {
    const controller = innerController();
    controllers.add(controller);
    try {
      for (let work; !stopped && controllers.size <= width() && (work = next());) {
        await work({ threads, engine, executor, signal: controller.signal });
        if (Date.now() - breathed > BREATHE_EVERY_MS) {
          await new Promise((resolve) => setTimeout(resolve));
          breathed = Date.now();
        }
        throwIfAborted(job);
      }
    } catch (error) {
      errors.push(error);
      stop();
    }
    controllers.delete(controller);
  };
  const widen = () => {
    for (let wanted = width() - controllers.size; wanted > 0; wanted--) {
      const running: Promise<unknown> = lane().then(() => lanes.delete(running));
      lanes.add(running);
    }
  };
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  const widening = executor?.workers ? setInterval(widen, WIDEN_EVERY_MS) : undefined;
  widen();
  while (lanes.size > 0) await Promise.all(lanes);
  clearInterval(widening);
  signal?.removeEventListener('abort', stop);
  if (errors.length > 0) throw errors[0];
}

/** `count` independent fits, in order. Each has an even share of the time that is left when it starts. */
export async function runEach<T>(
  job: Job,
  signal: AbortSignal | undefined,
  { count, phase }: { count: number; phase: string },
  work: (index: number, run: Run) => Promise<T>,
): Promise<T[]> {
  const results = new Array<T>(count);
  const fractions = new Float64Array(count);
  let started = 0;
  let done = 0;
  const advance = (index: number, fraction: number) => {
    if (fraction <= fractions[index]) return;
    done += fraction - fractions[index];
    fractions[index] = fraction;
    job.progress?.({ phase, fraction: Math.min(1, done / count) });
    throwIfAborted(job);
  };
  await runLanes(job, signal, () => {
    if (started === count) return undefined;
    const index = started++;
    const timeLimit = secondsLeft(job, 1 / Math.ceil((count - index) / laneCount(job)));
    // A fit has phases of its own, so even the end of one is not the end of the fit.
    const onProgress: Run['onProgress'] =
      job.progress &&
      (({ fraction, warning }) => {
        // The first fit speaks for all.
        if (warning && index === 0) job.progress!({ phase, fraction: done / count, warning });
        else if (!warning) advance(index, 0.9 * fraction);
      });
    return async (run) => {
      results[index] = await work(index, { ...run, timeLimit, onProgress });
      advance(index, 1);
    };
  });
  throwIfAborted(job);
  return results;
}

/** Warnings from many fits, with those that differ only in their figures given once. */
export function distinctWarnings(warnings: readonly string[]): string[] {
  const byWording = new Map<string, string>();
  for (const warning of warnings) {
    const wording = warning.replace(/-?\d[\d.,]*(e[+-]?\d+)?/g, '');
    if (!byWording.has(wording)) byWording.set(wording, warning);
  }
  return [...byWording.values()];
}
