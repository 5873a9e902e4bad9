/** Text, decisions and several labels: their work is shared between workers, and outlives one that is killed. */
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { connectCluster, serialize, train, tune } from 'svmlab';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { createSite, describeWithRedis } from './support/cluster.js';
import { ring, seeded, times, wavy } from './support/samples.js';

const doomed = fileURLToPath(new URL('../packages/cluster/test/doomed.js', import.meta.url));

const { below } = seeded(4);
const topics = ['refund', 'card', 'login', '__proto__'];
const letters = (count) => times(count, () => 'aeiknost'[below(8)]).join('');
const word = (topic) => (below(3) ? letters(3) : topics[topic] + letters(1));
const tickets = times(900, (i) => ({
  message: times(10, () => word(i % 4)).join(' '),
  topic: topics[i % 4],
  tags: topics.slice(i % 2, 1 + (i % 4)).join(';'),
}));
const routed = tickets.map(({ message, topic }) => ({ message, topic }));
const tagged = tickets.map(({ message, tags }) => ({ message, tags }));
const two = wavy(1000, { columns: 3 });
const many = ring(1800, 3, { spread: 1.5 });
const labelled = { x: two.x, y: two.x.map((row) => topics.slice(1).filter((_, t) => row[t] > 0)) };
const counts = { x: two.x.map((row) => row.map(Math.abs)), y: two.y };
const search = { grid: { C: [0.5, 4] }, folds: 2 };

const jobs = [
  ['a search on text', tune, routed, { target: 'topic', ...search }],
  ['text that abstains', train, routed, { target: 'topic', calibrate: 'platt', abstain: 0.1 }],
  ['tags of text', train, tagged, { target: 'tags', labelSeparator: ';' }],
  ['several labels', train, labelled, {}],
  ['a search for several labels', tune, labelled, search],
  ['a threshold', train, two, { chooseThreshold: 'f1' }],
  ['label sets', train, many, { calibrate: 'platt', coverage: 0.9 }],
  ['intervals', train, { x: two.x, y: two.targets }, { coverage: 0.9 }],
  ['a search with χ²', tune, counts, { kernel: 'chi2', ...search }],
  ['a search with the L1 penalty', tune, routed, { target: 'topic', penalty: 'l1', ...search }],
  ['a search with Crammer-Singer', tune, routed, { target: 'topic', solver: 'crammer-singer', ...search }],
];

describeWithRedis('a cluster that loses a worker', () => {
  let site, server, redis, survivor;
  const start = (...flags) => site.worker(server.url, ['--lock-seconds', '3600', ...flags]);
  const digest = (result) => ({
    scores: result.cells?.map(({ scores }) => scores),
    file: Buffer.from(serialize(result.model ?? result)).toString('base64'),
  });

  beforeAll(async () => {
    site = createSite();
    server = await site.redis();
    redis = new Redis(server.port, '127.0.0.1');
    survivor = await start();
  });
  afterAll(() => (redis.disconnect(), site.close()));

  it.each(jobs)('gives the model of one machine for %s', async (_, verb, data, options) => {
    const victim = await start('--plugin', doomed);
    onTestFinished(() => victim.stop().then(() => rescued));
    // The survivor sleeps until then, so the first task is the victim's and the second is lost.
    survivor.signal('SIGSTOP');
    const rescued = victim.exited.then(async () => {
      const locks = await redis.keys('svmlab:*:lock');
      for (const lock of locks) await redis.del(lock);
      survivor.signal('SIGCONT');
      return locks.length;
    });
    const reports = [];
    const onTask = (report) => reports.push(report);
    const executor = await connectCluster(server.url, { keepSeconds: 0, patienceSeconds: 100, onTask });
    const spread = await verb(data, { ...options, executor }).finally(executor.close);
    expect(new Set(reports.map(({ worker }) => worker)).size).toBe(2);
    expect(await rescued).toBeGreaterThan(0);
    expect(digest(spread)).toEqual(digest(await verb(data, options)));
  });
});
