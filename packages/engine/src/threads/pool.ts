/**
 * A pool of threads, in Node or in a page. They start when first needed.
 *
 * A thread is busy while it has a task that is not waiting for children. Tasks come first, children before new
 * outer tasks so that few are open at once. Threads with nothing else to do are lent to the teams of running tasks.
 */
import { SvmlabError, type Job } from '@svmlab/core';
import { sharedWord } from '@svmlab/core/numerics';
import {
  failure,
  toOrder,
  unwrap,
  type FromThread,
  type Order,
  type Outcome,
  type TaskName,
  type ThreadData,
  type ToThread,
  type Update,
} from './messages.js';
import { newMeter } from './meter.js';
import { passedTrial } from './passed-trial.js';
import { reclaimRequests, reclaimSoon } from './reclaim.js';
import { freeSeat, type Ticket } from './team.js';

/** The pool's end of one thread. */
interface Port {
  post(message: ToThread): void;
  /** Whether the thread keeps the process alive. */
  hold?(held: boolean): void;
  /** Ends the thread in the middle of its work. Only for a thread that cannot see an abort flag. */
  stop?(cause: unknown): void;
}

/** How a platform starts a thread. It calls neither listener before it returns, and `end` at most once. */
export type StartThread = (
  data: ThreadData,
  listeners: { receive(message: FromThread): void; end(cause: unknown): void },
) => Port;

export interface Pool {
  submit<Output>(task: TaskName, input: unknown, job: Job): Promise<Output>;
  startThreads(wanted: number): void;
}

interface Entry {
  readonly order: Order;
  readonly finish: (outcome: Outcome) => void;
  readonly progress?: (update: Update) => void;
  children: number;
  /** Only for an outer task: ends the caller's wait before the task has ended. */
  readonly abandon?: (outcome: Outcome) => void;
  hadChildren?: boolean;
}

interface Thread {
  readonly port: Port;
  readonly turn: Int32Array;
  readonly tasks: Map<number, Entry>;
  /** By turn: the seats that it has been sent to, and has not yet said that it left. */
  readonly seats: Map<number, Ticket>;
  lent?: boolean;
}

const ABORT_POLL_MS = 20;
/** A team asks after every chunk, and at the system's limit of threads each start would fail like the last. */
const RESTART_MS = 1000;

const isAborted = ({ order }: Entry) => Atomics.load(order.settings.abortFlag, 0) !== 0;

function isBusy(thread: Thread): boolean {
  for (const entry of thread.tasks.values()) if (entry.children === 0) return true;
  return false;
}

export function createPool(start: StartThread, cores: number): Pool {
  const spare = sharedWord();
  const threads = new Set<Thread>();
  const waiting = { children: [] as Entry[], outer: [] as Entry[] };
  /** The `threads` of each unfinished outer task. The pool's budget is the largest. */
  const budgets = new Map<number, number>();
  let lastId = 0;
  let lastEnd = -Infinity;
  let poll: ReturnType<typeof setInterval> | undefined;

  const post = (thread: Thread, message: ToThread) => thread.port.post(message);
  /** Never 0: the children of a task that has failed must still run, if only to see the abort. */
  const budget = () => Math.max(1, ...budgets.keys());
  const count = (test: (thread: Thread) => boolean) => [...threads].filter(test).length;

  function startThread(): Thread {
    const turn = sharedWord();
    const port = start(
      { spare, turn, reclaims: reclaimRequests(), passed: passedTrial(), meter: newMeter() },
      {
        receive(message) {
          receive(thread, message);
          dispatch();
        },
        end(cause) {
          lastEnd = performance.now();
          threads.delete(thread);
          thread.seats.forEach(freeSeat);
          for (const entry of thread.tasks.values()) entry.finish(failure(cause));
          dispatch();
        },
      },
    );
    const thread: Thread = { port, turn, tasks: new Map(), seats: new Map() };
    threads.add(thread);
    return thread;
  }

  /** The idle thread with the fewest waiting parents: a parent cannot go on until its thread is free. */
  function idleThread(): Thread | undefined {
    const idle = [...threads].filter((thread) => !isBusy(thread) && !thread.lent);
    return idle.sort((a, b) => a.tasks.size - b.tasks.size)[0];
  }

  function recall(): Thread | undefined {
    const thread = [...threads].find((candidate) => candidate.lent);
    if (thread) endLoan(thread);
    return thread;
  }

  function endLoan(thread: Thread): void {
    Atomics.add(thread.turn, 0, 1);
    thread.lent = false;
  }

  const spareThreads = () => budget() - count((thread) => isBusy(thread) || !!thread.lent);

  function dispatch(): void {
    while (count(isBusy) < budget()) {
      const entry = waiting.children.shift() ?? waiting.outer.shift();
      if (!entry) break;
      const thread = (spareThreads() > 0 ? idleThread() : recall()) ?? startThread();
      try {
        post(thread, { type: 'run', id: ++lastId, order: entry.order });
        thread.tasks.set(lastId, entry);
      } catch (error) {
        entry.finish(failure(error));
      }
    }
    for (const { port, tasks } of threads) port.hold?.(tasks.size > 0);
    Atomics.store(spare, 0, Math.max(0, spareThreads()));
  }

  function receive(thread: Thread, message: FromThread): void {
    if (message.type === 'invite') {
      const mayStart = performance.now() > lastEnd + RESTART_MS;
      if (spareThreads() <= 0 || !(mayStart || idleThread())) return freeSeat(message.ticket);
      const helper = idleThread() ?? startThread();
      helper.lent = true;
      helper.seats.set(helper.turn[0], message.ticket);
      return post(helper, { type: 'assist', ticket: message.ticket, turn: helper.turn[0] });
    }
    if (message.type === 'assisted') {
      freeSeat(thread.seats.get(message.turn)!);
      thread.seats.delete(message.turn);
      return void (message.turn === thread.turn[0] && endLoan(thread));
    }
    const entry = thread.tasks.get(message.id);
    if (message.type === 'progress') return entry?.progress?.(message.update);
    if (message.type === 'done') {
      thread.tasks.delete(message.id);
      const notes = entry?.order.settings.engineNotes;
      if (notes && message.notes) Atomics.or(notes, 0, message.notes);
      return entry?.finish(message.outcome);
    }
    // The task has already failed if there is no entry, and nobody waits for this child.
    const { child, order } = message;
    if (!entry)
      return post(thread, {
        type: 'child-done',
        child,
        outcome: failure(new Error('The parent task has ended.')),
      });
    entry.children++;
    entry.hadChildren = true;
    const finish = (outcome: Outcome) => {
      if (--entry.children === 0 && thread.lent) endLoan(thread);
      post(thread, { type: 'child-done', child, outcome });
    };
    waiting.children.push({ order, finish, progress: entry.progress, children: 0 });
  }

  /** An abort must not wait for other runs: neither for a thread to come free, nor for one that a parent has lent. */
  function endAborted(): void {
    const error = () => new SvmlabError('aborted', 'The run was aborted.');
    let outcome: Outcome | undefined;
    for (const queue of ['children', 'outer'] as const) {
      const ended = new Set(waiting[queue].filter(isAborted));
      if (ended.size > 0) waiting[queue] = waiting[queue].filter((entry) => !ended.has(entry));
      for (const entry of ended) entry.finish((outcome ??= failure(error())));
    }
    for (const { port, tasks } of [...threads]) {
      const ended = [...tasks.values()].filter(isAborted);
      if (ended.length === 0) continue;
      port.stop?.(error());
      // Not one with no children: it may be writing to rows that its caller holds.
      if (ended.length < tasks.size)
        for (const entry of ended) if (entry.hadChildren) entry.abandon?.(failure(error()));
    }
    if (outcome) dispatch();
  }

  function changeBudget(wanted: number, change: 1 | -1): void {
    const tasks = (budgets.get(wanted) ?? 0) + change;
    if (tasks > 0) budgets.set(wanted, tasks);
    else budgets.delete(wanted);
    if (budgets.size > 0) return void (poll ??= setInterval(endAborted, ABORT_POLL_MS));
    clearInterval(poll);
    poll = undefined;
  }

  return {
    async submit(task, input, job) {
      const wanted = job.threads ?? cores;
      changeBudget(wanted, 1);
      const outcome = await new Promise<Outcome>((resolve) => {
        const finish = (outcome: Outcome) => {
          changeBudget(wanted, -1);
          resolve(outcome);
        };
        const order = toOrder(task, input, job);
        waiting.outer.push({ order, finish, abandon: resolve, progress: job.progress, children: 0 });
        dispatch();
      });
      reclaimSoon();
      return unwrap(outcome);
    },
    startThreads(wanted) {
      while (threads.size < wanted) startThread();
    },
  };
}
