/** One order on a worker: fetch its input, check it, run it, and leave the outcome. */
import { setTimeout as sleep } from 'node:timers/promises';
import { SvmlabError, type Job } from '@svmlab/core';
import { mayHaveHurried } from '@svmlab/core/jobs';
import { runTask } from '@svmlab/engine';
import type { Catalogue } from './catalogue.js';
import { checkInput } from './checks.js';
import { getChunk, hashesOf, putChunks, toChunks } from './chunks.js';
import type { Fetch, Holdings } from './holdings.js';
import { malformed, pack, unpack } from './parcel.js';
import { hostTask, type Plugins } from './plugins.js';
import { keys, lifetimes, type Message, type Order, type Outcome } from './protocol.js';
import { repliesTo, unavailable, type Server } from './server.js';
import { disproof, type KernelProof } from './user-kernels.js';

/** What a worker's orders share. */
export interface Workshop {
  readonly name: string;
  readonly threads: number;
  readonly server: Server;
  readonly plugins: Plugins;
  readonly catalogue: Catalogue;
  readonly holdings: Holdings;
  readonly notify: (notice: string) => void;
}

export interface Errand {
  readonly id: string;
  readonly order: Order;
  /** How many workers have gone silent with it. */
  readonly losses: number;
  readonly signal: AbortSignal;
}

/** A task that kills its worker must not be left to kill them all. */
const MOST_LOSSES = 3;
const MOST_CORRUPTIONS = 3;
const ASK_AGAIN_MS = 1000;
/** Asked for at once, so that the coordinator sends the next while this one is read. */
const CHUNKS_AHEAD = 8;
/** A result is worth the server's memory up to this size, and this much more for each second that it took. */
const WORTH_KEEPING_BYTES = 2 ** 20;

const tell = ({ redis }: Server, { coordinator }: Order, message: Message) =>
  redis.publish(keys.channel(coordinator), JSON.stringify(message));

function fetcher({ id, order, signal }: Errand, server: Server, tally: { bytes: number }): Fetch {
  return async function* (hashes) {
    for (const [c, hash] of hashes.entries()) {
      let asked = 0;
      let corruptions = 0;
      for (let pause = 0; ; pause = Math.min(2 * pause + 1, 50)) {
        const chunk = await getChunk(server.redis, hash);
        if (typeof chunk !== 'string') {
          tally.bytes += chunk.length;
          yield chunk;
          break;
        }
        if (chunk === 'corrupt' && ++corruptions > MOST_CORRUPTIONS)
          throw malformed('a chunk is corrupt each time it is sent, as when data is changed during a fit');
        if (chunk === 'corrupt' || Date.now() - asked > ASK_AGAIN_MS) {
          await tell(server, order, { type: 'need', id, chunks: hashes.slice(c, c + CHUNKS_AHEAD) });
          asked = Date.now();
        }
        await sleep(pause, undefined, { signal });
      }
    }
  };
}

function jobFor({ id, order, signal }: Errand, { server, threads }: Workshop): Job {
  signal.throwIfAborted();
  const abortFlag = new Int32Array(new SharedArrayBuffer(4));
  signal.addEventListener('abort', () => Atomics.store(abortFlag, 0, 1));
  const progress: Job['progress'] = (update) => {
    if (server.redis.status === 'ready')
      tell(server, order, { type: 'progress', id, update }).catch(() => {});
  };
  return {
    seed: order.seed,
    engine: order.engine,
    threads,
    deadline: order.deadline === null ? Infinity : order.deadline - server.ahead,
    abortFlag,
    progress: order.reportsProgress ? progress : undefined,
  };
}

async function receive(order: Order, plugin: boolean, fetch: Fetch, { name, holdings }: Workshop) {
  try {
    const chunks = [];
    for await (const chunk of fetch(order.parcel)) chunks.push(chunk);
    const parcel = await unpack(Buffer.concat(chunks), holdings(fetch));
    const { input, proofs } = parcel as { input: unknown; proofs: KernelProof[] };
    checkInput(input, plugin);
    return { input, proofs };
  } catch (error) {
    const reason = (error as Error).message.replace(/\.$/, '');
    throw unavailable(`The worker ${name} refused the input of ${order.task.name}: ${reason}.`);
  }
}

async function perform(errand: Errand, workshop: Workshop): Promise<Outcome> {
  const { id, order, losses } = errand;
  const { name, server, plugins } = workshop;
  if (losses >= MOST_LOSSES)
    throw unavailable(
      `${losses} workers died or went silent while running ${order.task.name}. Check that they have enough memory.`,
    );
  const task = await workshop.catalogue(order.task);
  if (typeof task === 'string') throw unavailable(`The worker ${name} ${task}`);
  const fetched = { bytes: 0 };
  const plugin = plugins.tasks.includes(task);
  const { input, proofs } = await receive(order, plugin, fetcher(errand, server, fetched), workshop);
  for (const proof of proofs) {
    const fault = disproof(proof, plugins.kernels, input);
    if (fault) throw unavailable(`The worker ${name} ${fault}`);
  }

  const job = jobFor(errand, workshop);
  const began = performance.now();
  const hosted = { module: task.module, name: task.name, input, plugins: plugins.modules };
  const output = await (proofs.length > 0 ? runTask(hostTask, hosted, job) : runTask(task, input, job));
  const seconds = (performance.now() - began) / 1000;
  errand.signal.throwIfAborted();

  // With its order's id in it, a parcel can be deleted without harm to another that has the same output.
  const parcel = pack({ id, output });
  const cutShort = mayHaveHurried(job, Date.now() - 1000 * seconds);
  const kept = order.keep > 0 && !cutShort && parcel.length <= WORTH_KEEPING_BYTES * (1 + seconds);
  const chunks = toChunks(parcel);
  await putChunks(server.redis, chunks, lifetimes.passing + (kept ? order.keep : 0)).catch(
    (error: unknown) => {
      throw unavailable(server.refused(error));
    },
  );
  return { parcel: hashesOf(chunks), kept, worker: name, seconds, fetchedBytes: fetched.bytes };
}

export async function carryOut(errand: Errand, workshop: Workshop): Promise<void> {
  const { id, order, signal } = errand;
  const { server } = workshop;
  const look = server.redis
    .pipeline()
    .exists(keys.outcome(id))
    .pubsub('NUMSUB', keys.channel(order.coordinator));
  const [ended, [, listeners]] = (await repliesTo(look)) as [number, [string, number]];
  if (ended || listeners === 0) return;

  const outcome = await perform(errand, workshop).catch((error: unknown): Outcome => {
    const message = error instanceof Error ? error.message : String(error);
    return { error: message, code: error instanceof SvmlabError ? error.code : undefined };
  });
  if (signal.aborted) return;
  if ('error' in outcome) workshop.notify(`${order.task.name} failed: ${outcome.error}`);
  const text = JSON.stringify(outcome);
  const commands = server.redis.pipeline().set(keys.outcome(id), text, 'EX', lifetimes.passing);
  if ('kept' in outcome && outcome.kept) commands.set(keys.result(order.result), text, 'EX', order.keep);
  await Promise.all([repliesTo(commands), tell(server, order, { type: 'done', id, outcome })]);
}
