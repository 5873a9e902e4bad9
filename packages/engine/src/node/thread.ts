/** The program of a pool thread. */
import { parentPort, workerData } from 'node:worker_threads';
import { throwIfAborted, type Executor, type Job, type Task } from '@svmlab/core';
import { attachArena } from '../backends.js';
import { assist, freeSeat, type Ticket } from '../threads/team.js';
import {
  failure,
  toOrder,
  unwrap,
  type FromThread,
  type Order,
  type Outcome,
  type ThreadData,
  type ToThread,
} from './messages.js';
import { setHelpers } from './platform.js';

const { spare, turn } = workerData as ThreadData;
const post = (message: FromThread) => parentPort!.postMessage(message);
const children = new Map<number, (outcome: Outcome) => void>();
const modules = new Map<string, Record<string, Task<unknown, unknown>>>();
let lastChild = 0;

setHelpers({ spare: () => Atomics.load(spare, 0), invite: (ticket) => post({ type: 'invite', ticket }) });

function executorFor(id: number): Executor {
  return {
    async submit(task, input, job) {
      const child = ++lastChild;
      post({ type: 'submit', id, child, order: toOrder(task, input, job) });
      return unwrap(await new Promise<Outcome>((resolve) => children.set(child, resolve)));
    },
  };
}

async function run(id: number, { module, name, input, settings, reportsProgress }: Order): Promise<void> {
  const progress: Job['progress'] = (update) => post({ type: 'progress', id, update });
  const job: Job = {
    ...settings,
    executor: executorFor(id),
    progress: reportsProgress ? progress : undefined,
  };
  try {
    throwIfAborted(job);
    if (!modules.has(module)) modules.set(module, await import(module));
    const task = modules.get(module)![name];
    if (!task) throw new Error(`${module} exports no task named ${name}.`);
    post({ type: 'done', id, outcome: { output: await task.run(input, job) } });
  } catch (error) {
    post({ type: 'done', id, outcome: failure(error) });
  }
}

async function help(ticket: Ticket, ownTurn: number): Promise<void> {
  try {
    assist(ticket, await attachArena(ticket.arena), () => Atomics.load(turn, 0) !== ownTurn);
  } finally {
    freeSeat(ticket);
    post({ type: 'assisted', turn: ownTurn });
  }
}

parentPort!.on('message', (message: ToThread) => {
  if (message.type === 'run') return run(message.id, message.order);
  if (message.type === 'assist') return help(message.ticket, message.turn);
  children.get(message.child)!(message.outcome);
  return children.delete(message.child);
});
