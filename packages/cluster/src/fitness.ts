/** Whether a server will do, and what to tell the user when it refuses. BullMQ would only print, or try again for ever. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { keys } from './protocol.js';

/** BullMQ's minimum, for streams and BZPOPMIN. */
const LEAST_VERSION = 5;
const LOADING_POLL_MS = 100;

/** What svmlab and BullMQ's scripts run on a key, by the least number of arguments after it. */
const KEY_COMMANDS = [
  'del exists get hgetall incr llen pttl scard smembers unlink zcard zpopmin',
  'bzpopmin expire hdel hget hmget lpush rpoplpush rpush sadd set srem zrem zscore',
  'hincrby hmset hset lrange lrem zadd zrange zrangebyscore',
  'xadd xtrim',
].map((names) => names.split(' '));

function neededCalls(): string[][] {
  const key = keys.outcome('trial');
  const padding = (count: number) => new Array<string>(count).fill(key);
  return [
    ...KEY_COMMANDS.flatMap((names, k) => names.map((name) => [name, key, ...padding(k)])),
    ...['eval', 'evalsha'].map((name) => [name, '', '0']),
    ['publish', keys.channel('trial'), ''],
    ['pubsub', 'numsub'],
    ['ping'],
    ['time'],
  ];
}

const RIGHTS =
  '~svmlab:* &svmlab:* +@read +@write +@scripting +@pubsub +@transaction +@connection +select +info +time';

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /NOAUTH|WRONGPASS|invalid password/,
    'Give the right password in the URL, or in SVMLAB_CLUSTER_PASSWORD, and a user only if the server has that one.',
  ],
  [/NOPERM|user executing the script/, `Give the user these rights, with ACL SETUSER: ${RIGHTS}`],
  [
    /unknown command/i,
    `Use Redis ${LEAST_VERSION} or later, with that command neither renamed nor disabled.`,
  ],
  [/\bOOM\b/, 'Raise its maxmemory, or free some of it.'],
  [/READONLY/, 'Name its primary in the URL.'],
  [/MISCONF/, "Mend its disk, or start it with --save ''."],
  [/DB index/, 'Leave the database number out of the URL.'],
  [/protected mode/, 'Give the server a password (requirepass).'],
  [
    /certificate/i,
    "Add ?ca=FILE to the URL to trust the server's issuer, and use the host name on its certificate.",
  ],
];

export const remedyFor = (reason: string) => REMEDIES.find(([cause]) => cause.test(reason))?.[1];

/** What is wrong with the server's version or settings, and the remedy. */
export async function faultOf(redis: Redis): Promise<string | undefined> {
  const info = await redis.info();
  const setting = (name: string) => new RegExp(`^${name}:(.*)$`, 'm').exec(info)?.[1];
  const version = setting('redis_version') ?? '';
  if (parseInt(version) < LEAST_VERSION)
    return `is Redis ${/[\d.]+/.exec(version)}, and the queue needs Redis ${LEAST_VERSION} or later. Upgrade it.`;
  if (Number(setting('maxmemory')) > 0 && setting('maxmemory_policy') !== 'noeviction')
    return 'drops keys when it is full, which would lose tasks. Set its maxmemory-policy to noeviction.';
  if (setting('cluster_enabled') === '1') return 'is a node of a Redis Cluster. Use a single server.';
  return setting('loading') === '1' ? sleep(LOADING_POLL_MS).then(() => faultOf(redis)) : undefined;
}

/** Throws the server's first refusal. It judges a command as it joins a transaction, and this one is never run. */
export async function tryCommands(redis: Redis): Promise<void> {
  await redis.call('multi');
  await Promise.all([...neededCalls(), ['discard']].map(([name, ...rest]) => redis.call(name, rest)));
}
