/** What a pool thread does, in Node or in a page. */
import type { Executor, Job, Task } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { attachArena } from '../backends.js';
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
} from './messages.js';
import { countIn } from './meter.js';
import { passedTrial } from './passed-trial.js';
import { reclaimRequests, reclaimSoon } from './reclaim.js';
import { assist, setHelpers, type Ticket } from './team.js';

export type TaskBody = Task<unknown, unknown>['run'];

/** Gives the function that takes the pool's messages. */
export function serve(
  { spare, turn, reclaims, passed, meter }: ThreadData,
  post: (message: FromThread) => void,
  find: (task: TaskName) => TaskBody | Promise<TaskBody>,
): (message: ToThread) => unknown {
  const children = new Map<number, (outcome: Outcome) => void>();
  let lastChild = 0;

  reclaimRequests(reclaims);
  passedTrial(passed);
  countIn(meter);
  setHelpers({ spare: () => Atomics.load(spare, 0), invite: (ticket) => post({ type: 'invite', ticket }) });

  const executorFor = (id: number): Executor => ({
    async submit(task, input, job) {
      const child = ++lastChild;
      post({ type: 'submit', id, child, order: toOrder(task, input, job) });
      return unwrap(await new Promise<Outcome>((resolve) => children.set(child, resolve)));
    },
  });

  async function run(id: number, order: Order): Promise<void> {
    const progress: Job['progress'] = (update) => post({ type: 'progress', id, update });
    const job: Job = {
      ...order.settings,
      executor: executorFor(id),
      progress: order.reportsProgress ? progress : undefined,
    };
    const done = (outcome: Outcome) => post({ type: 'done', id, outcome, notes: job.engineNotes?.[0] });
    try {
      throwIfAborted(job);
      const body = await find(order);
      done({ output: await body(order.input, job) });
    } catch (error) {
      done(failure(error));
    }
    reclaimSoon();
  }

  async function help(ticket: Ticket, ownTurn: number): Promise<void> {
    try {
      assist(ticket, await attachArena(ticket.arena), () => Atomics.load(turn, 0) !== ownTurn);
    } catch {
      // If a chunk is left unfinished, its leader fails. This thread's own tasks have no part in that.
    }
    post({ type: 'assisted', turn: ownTurn });
    reclaimSoon();
  }

  return (message) => {
    if (message.type === 'run') return run(message.id, message.order);
    if (message.type === 'assist') return help(message.ticket, message.turn);
    children.get(message.child)!(message.outcome);
    return children.delete(message.child);
  };
}
