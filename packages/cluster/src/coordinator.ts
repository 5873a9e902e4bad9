/** The `Executor` that sends tasks to workers. */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  checkOptions,
  rules,
  SvmlabError,
  type ErrorCode,
  type Executor,
  type Job,
  type Task,
} from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { createDispatcher } from './dispatcher.js';
import { callRoll, mismatch, noWorkers } from './roll-call.js';
import { obtain, prepare, type TaskReport } from './results.js';
import { connectServer, unavailable, within } from './server.js';

export interface ClusterOptions {
  /** For how long finished tasks can be reused. With 0, none is kept or reused. Default: a day. */
  readonly keepSeconds?: number;
  /** How long a run waits for a server, or a last worker, that has gone. Default 30. */
  readonly patienceSeconds?: number;
  /** Told when a run has to wait, and of workers that cannot be used. */
  readonly onNotice?: (notice: string) => void;
  readonly onTask?: (report: TaskReport) => void;
}

export interface Cluster extends Executor {
  /** The threads of the workers that are connected. While there are none, it stays as it was. */
  readonly workers: number;
  /** The same cluster, for work that is timed: it keeps no result and reuses none. */
  readonly afresh: Executor;
  /** Ends any run that is still using the cluster. */
  close(): Promise<void>;
}

/** Workers that were started along with the coordinator get this long to appear. */
const FIRST_WORKER_MS = 3000;
const TICK_MS = 250;
const NOTICE_TICKS = 12;
const ABORT_POLL_MS = 20;

interface Submission {
  readonly job: Job;
  readonly controller: AbortController;
  readonly begin: () => void;
}

/** Fails within seconds if there is no server at the URL, or no worker on it. */
export async function connectCluster(url: string, options: ClusterOptions = {}): Promise<Cluster> {
  const given = checkOptions('connectCluster', options, {
    keepSeconds: rules.whole(0, 2 ** 31),
    patienceSeconds: rules.positive,
    onNotice: rules.function,
    onTask: rules.function,
  });
  const { keepSeconds = 86_400, patienceSeconds = 30, onNotice, onTask } = given;
  const server = await connectServer(url);
  const dispatcher = createDispatcher(server);
  const disconnect = () => dispatcher.connections.forEach((connection) => connection.disconnect());
  /** The client's own errors may hold the password. */
  const shown = (error: unknown) =>
    error instanceof Error && 'command' in error ? unavailable(server.refused(error)) : error;

  let workers = 0;
  async function findWorkers(): Promise<void> {
    await dispatcher.listening;
    for (const end = Date.now() + FIRST_WORKER_MS; ; await sleep(100)) {
      const roll = await callRoll(server);
      if (roll.threads > 0 && roll.otherReleases.length > 0)
        onNotice?.(`Some workers are left out: they ${mismatch(roll)}`);
      if ((workers = roll.threads) > 0) return;
      if (Date.now() >= end) throw unavailable(noWorkers(roll, server));
    }
  }
  try {
    if (!(await within(3 * FIRST_WORKER_MS, findWorkers()))) throw unavailable(server.silence());
  } catch (error) {
    disconnect();
    throw shown(error);
  }

  const waiting = new Set<Submission>();
  const active = new Set<Submission>();
  const failAll = (error: unknown) =>
    [...waiting, ...active].forEach(({ controller }) => controller.abort(error));
  let closed = false;
  let looking = false;
  let troubledTicks = 0;
  let trouble = server.silence();

  async function look(): Promise<void> {
    const [roll] = await Promise.all([callRoll(server), dispatcher.sweep()]);
    if (roll.threads === 0) trouble = noWorkers(roll, server);
    else {
      workers = roll.threads;
      troubledTicks = 0;
      trouble = server.silence();
    }
    admit();
  }

  /** Trouble is counted in ticks, not by the clock: while this thread was busy, the server was not late. */
  const ticker = setInterval(() => {
    if (server.redis.status !== 'ready') trouble = server.silence();
    if (++troubledTicks * TICK_MS > Math.max(1000 * patienceSeconds, 2 * TICK_MS))
      failAll(unavailable(trouble));
    else if (troubledTicks === NOTICE_TICKS) onNotice?.(`${trouble} Waiting up to ${patienceSeconds} s.`);
    if (looking) return;
    looking = true;
    look()
      .catch(
        (error: unknown) => server.redis.status === 'ready' && (trouble = (shown(error) as Error).message),
      )
      .finally(() => (looking = false));
  }, TICK_MS).unref();

  // Like the thread pool, a cluster keeps the process alive only while a task is unfinished.
  for (const connection of dispatcher.connections) {
    connection.stream.unref();
    connection.on('ready', () => connection.stream.unref());
  }
  let abortPoll: NodeJS.Timeout | undefined;

  function pollAborts(): void {
    for (const { job, controller } of [...waiting, ...active]) {
      try {
        if (!controller.signal.aborted) throwIfAborted(job);
      } catch (error) {
        controller.abort(error);
      }
    }
  }

  /** Enough are in the queue that no worker waits. The rest stay here, and take none of the server's memory. */
  function admit(): void {
    for (const submission of waiting) {
      if (active.size >= 2 * workers + 2) break;
      waiting.delete(submission);
      active.add(submission);
      submission.begin();
    }
    if (active.size > 0) abortPoll ??= setInterval(pollAborts, ABORT_POLL_MS);
    else abortPoll = void clearInterval(abortPoll);
  }

  async function carry(
    task: Task<never, unknown>,
    input: unknown,
    job: Job,
    signal: AbortSignal,
    keepSeconds: number,
  ) {
    signal.throwIfAborted();
    throwIfAborted(job);
    const request = prepare(task, input, job, { keepSeconds, ahead: server.ahead, signal });
    const answer = await obtain(request, server, dispatcher);
    if ('error' in answer)
      throw answer.code ? new SvmlabError(answer.code as ErrorCode, answer.error) : new Error(answer.error);
    onTask?.(answer.report);
    return answer.output;
  }

  const executorThatKeeps = (seconds: number) => ({
    get workers() {
      return workers;
    },
    submit<Input, Output>(task: Task<Input, Output>, input: Input, job: Job): Promise<Output> {
      if (closed) return Promise.reject(unavailable('The cluster has been closed. Connect again.'));
      const controller = new AbortController();
      const { signal } = controller;
      let submission: Submission;
      const output = new Promise((resolve, reject) => {
        const begin = () =>
          carry(task, input, job, signal, seconds).then(resolve, (error: unknown) => reject(shown(error)));
        signal.addEventListener('abort', () => reject(signal.reason));
        waiting.add((submission = { job, controller, begin }));
        admit();
      });
      return (output as Promise<Output>).finally(() => {
        waiting.delete(submission);
        active.delete(submission);
        admit();
      });
    },
  });

  return Object.assign(executorThatKeeps(keepSeconds), {
    afresh: executorThatKeeps(0),
    async close() {
      if (closed) return;
      closed = true;
      clearInterval(ticker);
      failAll(unavailable('The cluster was closed during the run.'));
      if (server.redis.status === 'ready')
        await within(
          1000,
          dispatcher.flush().catch(() => {}),
        );
      disconnect();
    },
  });
}
