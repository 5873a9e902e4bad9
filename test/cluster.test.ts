/** The cluster as it is used from the command line, and with every solver. */
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from '@svmlab/model';
import { Redis } from 'ioredis';
import { connectCluster, train, tune } from 'svmlab';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { solverNames } from '../packages/svmlab/dist/options.js';
import { closedPort, createSite, describeWithRedis } from './support/cluster.js';
import { refusal } from './support/refusal.js';
import { peerPath } from './support/resources.js';
import { ring, wavy } from './support/samples.js';

const password = 'hush/4@now';
const encoded = encodeURIComponent(password);

/** Small, but not so small that the work would stay on the caller's thread. */
const sizes = {
  pegasos: { steps: 100_000 },
  cascade: { parts: 4 },
  llsvm: { landmarks: 100 },
  fastfood: { features: 64 },
  ltpu: { landmarks: 100 },
  spsvm: { budget: 10 },
  budgeted: { budget: 20, steps: 3000 },
};

describeWithRedis('a cluster', () => {
  let site;
  const trainOn = (url, env) => site.svmlab(['train', 'data.libsvm', '--cluster', url], env);
  const expectRefused = ({ code, stdout, stderr }, message) => {
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('hush');
  };

  beforeAll(() => {
    site = createSite();
    const { x, y } = wavy(1000);
    const lines = x.map((row, i) => `${y[i]} ${row.map((value, j) => `${j + 1}:${value}`).join(' ')}\n`);
    writeFileSync(join(site.folder, 'data.libsvm'), lines.join(''));
  });
  afterAll(() => site.close());

  describe('with a password and TLS', () => {
    let host, url, worker;
    beforeAll(async () => {
      const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(site.folder, name));
      const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test';
      const files = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert];
      execFileSync(peerPath('openssl'), [...request.split(' '), ...files], { stdio: 'ignore' });
      const { port } = await site.redis((port) => [
        ...['--port', '0', '--tls-port', port, '--tls-auth-clients', 'no', '--requirepass', password],
        ...['--tls-cert-file', cert, '--tls-key-file', key],
      ]);
      host = `127.0.0.1:${port}`;
      url = `rediss://:${encoded}@${host}?ca=${encodeURIComponent(cert)}`;
      worker = await site.worker(`rediss://${host}?ca=cert.pem`, [], { SVMLAB_CLUSTER_PASSWORD: password });
    });

    it.each([
      ['train', []],
      ['tune', ['--grid', 'C=1,4', '--grid', 'gamma=0.5', '--folds', '2']],
      ['tune', ['--folds', '2']],
    ])('%s saves the same model as on one machine, and exits', async (command, flags) => {
      const run = (...more) => site.svmlab([command, 'data.libsvm', ...flags, ...more]);
      const [spread] = await Promise.all([
        run('-o', 'spread.model', '--cluster', url),
        run('-o', 'local.model'),
      ]);
      expect(spread.code).toBe(0);
      const [a, b] = ['spread.model', 'local.model'].map((name) => readFileSync(join(site.folder, name)));
      expect(a.equals(b)).toBe(true);
      expect(spread.stdout + spread.stderr + worker.stdout + worker.stderr).not.toContain('hush');
    });

    it('train says when tasks were reused, and compare, which times them, reuses none', async () => {
      const run = (...args) => site.svmlab([...args, 'data.libsvm', '-C', '1.5', '--cluster', url]);
      expect((await run('train')).code).toBe(0);
      expect((await run('train')).stderr).toMatch(/(\d+) of \1 tasks had been done before/);
      const compared = await run('compare', '--solvers', 'block', '--test', 'data.libsvm');
      expect([compared.code, compared.stderr]).toEqual([0, '']);
    });

    it.each(solverNames)('%s gives the same model on it', async (solver) => {
      const reports = [];
      const executor = await connectCluster(url, { onTask: (report) => reports.push(report) });
      const data = ring(solver === 'interior-point' ? 420 : 1800, solver === 'interior-point' ? 6 : 3);
      const options = { solver, ...sizes[solver] };
      const spread = await train(data, { ...options, executor }).finally(executor.close);
      expect(Buffer.from(serialize(spread)).equals(serialize(await train(data, options)))).toBe(true);
      expect(reports.length).toBeGreaterThan(solver === 'cascade' ? 6 : 0);
    });

    it('refuses a wrong password, and does not show it even when debugging', async () => {
      expectRefused(
        await trainOn(url.replace('now', 'then'), { SVMLAB_DEBUG: '1' }),
        /WRONGPASS.*right password/,
      );
    });

    it('refuses a key file that holds no key', async () => {
      const key = encodeURIComponent(join(site.folder, 'data.libsvm'));
      await expect(connectCluster(`${url}&key=${key}`)).rejects.toThrow(
        refusal('invalid-option', /must be PEM/),
      );
    });

    it('names a missing password, an unknown issuer, a wrong database and a missing TLS', async () => {
      for (const [wrong, message] of [
        [url.replace(`:${encoded}@`, ''), /NOAUTH.*SVMLAB_CLUSTER_PASSWORD/],
        [url.replace(/\?.*/, ''), /certificate.*\?ca=FILE/],
        [url.replace('?', '/99?'), /database number/],
        [`redis://:${encoded}@${host}`, /rediss:\/\/ if it has TLS/],
      ])
        await expect(connectCluster(wrong)).rejects.toThrow(refusal('unavailable', message));
    });
  });

  it('says that there is no server', async () => {
    const url = `redis://:${encoded}@127.0.0.1:${await closedPort()}`;
    for (const result of await Promise.all([trainOn(url), site.svmlab(['worker', '--cluster', url])]))
      expectRefused(result, /^error: The server at 127.0.0.1:\d+ cannot be used \(.*ECONNREFUSED.*\n$/);
  });

  it('says that there is no worker, or none of this version, or that the server would drop keys', async () => {
    const { url, port } = await site.redis();
    const redis = new Redis(port, '127.0.0.1', { db: 1 });
    const presence = { release: '0.0.1', threads: 4, until: Date.now() + 1e6 };
    await redis.hset('svmlab:workers', 'old', JSON.stringify(presence));
    const [none, old] = await Promise.all([trainOn(url), trainOn(`${url}/1`)]);
    expectRefused(none, /^error: No worker is connected to 127.0.0.1:\d+\. Run "svmlab worker/);
    expectRefused(old, /run svmlab 0\.0\.1, and this is \d.*same version/);
    await redis.config('SET', 'maxmemory', '1gb');
    await redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
    redis.disconnect();
    await expect(connectCluster(url)).rejects.toThrow(refusal('unavailable', /noeviction/));
  });

  it('ends a search, and blames no cell, when its last worker or its server stays away', async () => {
    const server = await site.redis();
    const worker = await site.worker(server.url);
    const executor = await connectCluster(server.url, { patienceSeconds: 1 });
    const searched = () => tune(wavy(1000), { grid: { C: [1, 2] }, executor });
    await worker.stop('SIGINT');
    await expect(searched()).rejects.toThrow(refusal('unavailable', /No worker/));
    await server.stop();
    await expect(searched()).rejects.toThrow(refusal('unavailable', /does not answer/));
    await executor.close();
  });

  it('is not needed for other work, and its absence is explained', async () => {
    const hook = `export const resolve = (name, context, next) =>
      next(/^(@svmlab.cluster|bullmq|ioredis)$/.test(name) ? 'not-installed' : name, context);`;
    writeFileSync(join(site.folder, 'hook.mjs'), hook);
    writeFileSync(
      join(site.folder, 'without.mjs'),
      "import { register } from 'node:module'; register('./hook.mjs', import.meta.url);",
    );
    const env = { NODE_OPTIONS: '--import ./without.mjs' };
    const url = `redis://127.0.0.1:${await closedPort()}`;
    const [alone, spread] = await Promise.all([
      site.svmlab(['train', 'data.libsvm', '--rows', '100'], env),
      trainOn(url, env),
    ]);
    expect(alone.code).toBe(0);
    expectRefused(spread, /npm install @svmlab\/cluster/);
  });

  it('names a plugin that does not load, or has nothing in it', async () => {
    writeFileSync(join(site.folder, 'empty.mjs'), 'export const one = 1;');
    const url = `redis://127.0.0.1:${await closedPort()}`;
    const start = (plugin) => site.svmlab(['worker', '--cluster', url, '--plugin', plugin]);
    const [absent, empty] = await Promise.all(['absent.mjs', 'empty.mjs'].map(start));
    expectRefused(absent, /The plugin absent.mjs did not load/);
    expectRefused(empty, /The plugin empty.mjs exports nothing to run/);
  });
});
