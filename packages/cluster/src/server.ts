/** A connection to Redis, for a coordinator or a worker. */
import { setTimeout as sleep } from 'node:timers/promises';
import { SvmlabError } from '@svmlab/core';
import { Redis, type ChainableCommander } from 'ioredis';
import { parseAddress, type Address } from './address.js';
import { faultOf, remedyFor, tryCommands } from './fitness.js';

const CONNECT_MS = 4000;
const RECONNECT_MS = 250;
/** A reading of the server's clock that took longer says little, unless none is quicker. */
const PROMPT_MS = 50;

export interface Server extends Omit<Address, 'options'> {
  /** While the server is away, its commands wait. */
  readonly redis: Redis;
  /** The server's clock less this machine's, in milliseconds. Deadlines travel by the server's clock. */
  readonly ahead: number;
  readClock(): Promise<void>;
  /** What to tell the user of a command that the server refused. */
  refused(error: unknown): string;
  /** What to tell the user while nothing gets through. */
  silence(): string;
}

export const unavailable = (message: string) => new SvmlabError('unavailable', message);

/** Waits for `work`, but only so long. Tells whether it ended. */
export async function within(milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  const late = sleep(milliseconds, false, timer).catch(() => false);
  return Promise.race([work.then(() => true), late]).finally(() => timer.abort());
}

/** The replies to several commands that were sent at once. */
export async function repliesTo(commands: ChainableCommander): Promise<unknown[]> {
  return (await commands.exec())!.map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}

/** The first connection must succeed within seconds. After that it is made again whenever it breaks. */
export async function connectServer(url: string): Promise<Server> {
  const address = parseAddress(url);
  const { shown, reason } = address;
  const redis = new Redis({
    ...address.options,
    protocol: 2,
    lazyConnect: true,
    // The client's own check prints if INFO is refused, so `greet` stands in for it the first time.
    enableReadyCheck: false,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: () => RECONNECT_MS,
  });
  let ahead = 0;
  let quickest = Infinity;
  async function readClock(): Promise<void> {
    const asked = Date.now();
    const [seconds, micros] = await redis.time();
    const took = Date.now() - asked;
    quickest = Math.min(quickest, took);
    if (took <= Math.max(PROMPT_MS, 2 * quickest))
      ahead = 1000 * Number(seconds) + Number(micros) / 1000 - (asked + took / 2);
  }
  async function greet(): Promise<void> {
    await redis.connect();
    const fault = await faultOf(redis);
    if (fault) throw unavailable(`The server at ${shown} ${fault}`);
    await tryCommands(redis);
    await readClock();
    redis.options.enableReadyCheck = true;
  }
  function refused(error: unknown): string {
    const why = reason(error);
    return `The server at ${shown} refused a command (${why}). ${remedyFor(why) ?? 'See its log.'}`;
  }

  // The listener stays: later errors are those of reconnecting, and whoever waits tells the user of that.
  const broken = new Promise((_, reject) => redis.on('error', reject));
  let rebuff: Error | undefined;
  redis.on('error', (error) => (rebuff = 'command' in error ? error : undefined));
  redis.on('ready', () => (rebuff = undefined));
  try {
    if (!(await within(CONNECT_MS, Promise.race([greet(), broken]))))
      throw new Error(`no answer in ${CONNECT_MS / 1000} s`);
  } catch (error) {
    redis.disconnect();
    if (error instanceof SvmlabError) throw error;
    const why = reason(error);
    const scheme = address.options.tls ? 'redis:// if it has no TLS' : 'rediss:// if it has TLS';
    const remedy = remedyFor(why) ?? `Check that redis-server runs there, and write ${scheme}.`;
    throw unavailable(`The server at ${shown} cannot be used (${why}). ${remedy}`);
  }
  return {
    redis,
    shown,
    reason,
    readClock,
    refused,
    silence: () =>
      rebuff
        ? refused(rebuff)
        : `The server at ${shown} does not answer. Check that redis-server still runs there.`,
    get ahead() {
      return ahead;
    },
  };
}
