/** Takes orders from the queue. Tasks run on the thread pool, which leaves this thread free to renew their locks. */
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkOptions, rules } from '@svmlab/core';
import { startThreads, threadCount } from '@svmlab/engine/threads';
import { Worker, type Job as Delivery } from 'bullmq';
import * as v from 'valibot';
import { openCatalogue, release } from './catalogue.js';
import { carryOut, type Workshop } from './errand.js';
import { createHoldings } from './holdings.js';
import { loadPlugins } from './plugins.js';
import {
  keys,
  lifetimes,
  orderSchema,
  queueName,
  queueOptions,
  renewQueue,
  type Presence,
} from './protocol.js';
import { connectServer, repliesTo, within } from './server.js';

export interface ClusterWorkerOptions {
  /** Also how many tasks it takes at once. Default: every core. */
  readonly threads?: number;
  /** Files or packages whose kernels, learners and tasks it may run, besides svmlab's own. */
  readonly plugins?: readonly string[];
  /** How long it may be silent before its tasks go to others. Default 15. */
  readonly lockSeconds?: number;
  /** Told when the server goes or comes back, and when a task fails or is refused. */
  readonly onNotice?: (notice: string) => void;
}

export interface ClusterWorker {
  readonly name: string;
  readonly threads: number;
  /** HOST:PORT. */
  readonly server: string;
  /** Abandons its tasks to the other workers. */
  close(): Promise<void>;
}

const BEAT_MS = 250;
/** After a restart of the server, a coordinator needs a moment to listen again. */
const BEATS_ALONE = 12;
const CLOSING_MS = 1000;

interface Running {
  readonly coordinator: string;
  readonly controller: AbortController;
  readonly done: Promise<void>;
  beatsAlone: number;
}

/** Resolves once the worker can be found by coordinators. It then runs until it is closed. */
export async function startWorker(url: string, options: ClusterWorkerOptions = {}): Promise<ClusterWorker> {
  const given = checkOptions('startWorker', options, {
    threads: rules.whole(1, 256),
    plugins: [(list) => Array.isArray(list) && list.every(rules.text[0]), 'a list of modules'],
    lockSeconds: rules.whole(1, 3600),
    onNotice: rules.function,
  });
  const { lockSeconds = 15, onNotice: notify = () => {} } = given;
  const threads = threadCount(given);
  const plugins = await loadPlugins(given.plugins ?? []);
  const catalogue = openCatalogue(plugins.tasks);
  const server = await connectServer(url);
  const { redis, shown } = server;
  const name = `${hostname().slice(0, 100)}/${process.pid}/${randomBytes(2).toString('hex')}`;
  const workshop: Workshop = {
    name,
    threads,
    server,
    plugins,
    catalogue,
    notify,
    holdings: createHoldings(),
  };
  const running = new Map<string, Running>();
  let closing = false;
  let connected = true;
  let deliveries = 0;
  startThreads(threads);

  /** An order that ends with no outcome leaves the queue, and a coordinator that still wants it queues it again. */
  async function take({ id = '', data, stalledCounter }: Delivery<unknown>): Promise<void> {
    if (closing) return;
    if (!v.is(orderSchema, data)) return notify('An order that could not be read was dropped.');
    if (running.has(id)) return running.get(id)!.done;
    const controller = new AbortController();
    const done = carryOut({ id, order: data, losses: stalledCounter, signal: controller.signal }, workshop);
    running.set(id, { coordinator: data.coordinator, controller, done, beatsAlone: 0 });
    return done.finally(() => running.delete(id));
  }

  const queue = new Worker(queueName(), take, {
    ...queueOptions,
    connection: redis,
    concurrency: threads,
    lockDuration: 1000 * lockSeconds,
    stalledInterval: BEAT_MS,
    // BullMQ would fail the job and tell nobody why. `carryOut` counts the losses itself.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    removeOnComplete: { count: 0 },
    removeOnFail: { count: 0 },
    drainDelay: 1,
    runRetryDelay: BEAT_MS,
  });
  const complain = (error: unknown) => void (connected && !closing && notify(`${server.reason(error)}.`));
  queue.on('error', (error) => void (!('syscall' in error) && complain(error)));
  queue.on('active', () => deliveries++);
  queue.on('completed', () => deliveries--);
  queue.on('failed', (_, error) => (deliveries--, complain(error)));
  redis.on('close', () => {
    if (connected && !closing) notify(`The server at ${shown} has gone. Waiting for it.`);
    connected = false;
  });
  // A server that comes back with another password is never ready again, and nothing else would say why.
  let told = '';
  redis.on('error', (error) => {
    if ('command' in error && told !== server.refused(error)) notify((told = server.refused(error)));
  });
  redis.on('ready', () => {
    told = '';
    notify(`The server at ${shown} is back.`);
    connected = true;
  });

  /** Says that this worker is here, and stops the tasks that nobody waits for. */
  async function beat(): Promise<void> {
    await server.readClock();
    if (closing) return;
    const until = Date.now() + server.ahead + 1000 * lifetimes.presence;
    const presence: Presence = { release: release(), threads, until };
    const watched = [...running];
    const commands = redis.pipeline();
    for (const [id, { coordinator }] of watched)
      commands.exists(keys.outcome(id)).pubsub('NUMSUB', keys.channel(coordinator));
    commands.hset(keys.workers, name, JSON.stringify(presence)).expire(keys.workers, lifetimes.presence);
    renewQueue(commands, queue);
    const replies = await repliesTo(commands);
    watched.forEach(([, task], k) => {
      const [, listeners] = replies[2 * k + 1] as [string, number];
      task.beatsAlone = listeners > 0 ? 0 : task.beatsAlone + 1;
      if (replies[2 * k] || task.beatsAlone > BEATS_ALONE) task.controller.abort();
    });
  }

  async function keepBeating(): Promise<void> {
    for (let failing = false; !closing; await sleep(BEAT_MS)) {
      failing = await beat().then(
        () => false,
        (error: unknown) => (failing || complain(error), true),
      );
    }
  }

  async function leave(): Promise<void> {
    await queue.pause(true);
    await redis.hdel(keys.workers, name);
    for (const end = Date.now() + CLOSING_MS; deliveries > 0 && Date.now() < end;) await sleep(10);
    const commands = redis.pipeline();
    renewQueue(commands, queue);
    await commands.exec();
  }

  await beat().catch(complain);
  void keepBeating();
  return {
    name,
    threads,
    server: shown,
    async close() {
      if (closing) return;
      closing = true;
      for (const { controller } of running.values()) controller.abort();
      await within(2 * CLOSING_MS, leave().catch(complain));
      await queue.close(true);
      redis.disconnect();
    },
  };
}
