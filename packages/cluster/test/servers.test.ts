/** A server that will not do is refused at the start, with the true cause. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { connectCluster, startWorker } from '@svmlab/cluster';
import { serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { closedPort, createSite, describeWithRedis, until } from '../../../test/support/cluster.js';
import { refusal } from '../../../test/support/refusal.js';
import { ring } from '../../../test/support/samples.js';

const [RIGHTS] = /^~svmlab.*/m.exec(
  readFileSync(new URL('../../../docs/cluster.md', import.meta.url), 'utf8'),
);

async function expectRefused(url, message) {
  const printed = vi.spyOn(console, 'warn');
  for (const connect of [connectCluster, startWorker])
    await expect(connect(url)).rejects.toThrow(refusal('unavailable', message));
  expect(printed).not.toHaveBeenCalled();
}

it('names the version of a server that is too old, and the version that is needed', async () => {
  const info = '# Server\r\nredis_version:4.0.14\r\nredis_mode:standalone\r\n';
  const server = createServer((socket) =>
    socket.on('data', (text) => {
      for (const [, name] of String(text).matchAll(/\*\d+\r\n\$\d+\r\n(\w+)/g))
        socket.write(name === 'info' ? `$${info.length}\r\n${info}\r\n` : '-ERR unknown command\r\n');
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  await expectRefused(`redis://127.0.0.1:${server.address().port}`, /is Redis 4\.0\.14, .*Redis 5 or later/);
});

describeWithRedis('a server', () => {
  let site, port, admin;
  const withRights = async (...changes) => {
    await admin.acl(
      'SETUSER',
      'ann',
      'reset',
      'on',
      '>hush',
      'resetchannels',
      ...RIGHTS.split(' '),
      ...changes,
    );
    return `redis://ann:hush@127.0.0.1:${port}/1`;
  };
  const withSettings = async (...settings) => (await site.redis((own) => ['--port', own, ...settings])).url;

  beforeAll(async () => {
    site = createSite();
    ({ port } = await site.redis());
    admin = new Redis(port, '127.0.0.1');
  });
  afterAll(() => (admin.disconnect(), site.close()));

  it('does a fit for a user who has the documented rights, with no command that was not tried first', async () => {
    await expect(connectCluster(await withRights('-time'))).rejects.toThrow(RIGHTS);
    const url = await withRights();
    const worker = await site.worker(url);
    await admin.config('RESETSTAT');
    const executor = await connectCluster(url);
    const data = ring(1800, 3);
    const spread = await block().fit(data, { executor }).finally(executor.close);
    expect(serialize(spread)).toEqual(serialize(await block().fit(data)));
    await worker.stop('SIGINT');
    expect(worker.stderr).toBe('');

    const used = [...(await admin.info('commandstats')).matchAll(/^cmdstat_(\w+)/gm)].map(([, name]) => name);
    expect(used).toContain('bzpopmin');
    for (const name of new Set(used))
      if (!['auth', 'config', 'client'].includes(name))
        await expect
          .soft(connectCluster(await withRights(`-${name}`)), name)
          .rejects.toThrow(refusal('unavailable', new RegExp(`NOPERM.*'${name}.*ACL SETUSER`)));
  });

  it.each([
    ['INFO', ['-info'], /NOPERM.*'info'.*ACL SETUSER: .*\+info/],
    ['scripts', ['-@scripting'], /NOPERM.*'eval'/],
    ['our keys', ['resetkeys', '~other:*'], /NOPERM.*key.*~svmlab:\*/],
    ['our channels', ['resetchannels'], /NOPERM.*channel.*&svmlab:\*/],
    ['that password', ['resetpass', '>other'], /WRONGPASS.*right password/],
  ])('says that the user may not use %s', async (_, changes, message) => {
    await expectRefused(await withRights(...changes), message);
  });

  it('says that a command is disabled, that it is a replica, or that it is full', async () => {
    await expectRefused(
      await withSettings('--rename-command', 'XADD', ''),
      /unknown command.*xadd.*disabled/,
    );
    const primary = String(await closedPort());
    await expectRefused(await withSettings('--replicaof', '127.0.0.1', primary), /READONLY.*primary/);
    await expectRefused(await withSettings('--maxmemory', '1'), /OOM.*maxmemory/);
  });

  it('says that the password was changed during a run', async () => {
    const url = await withRights();
    const worker = await site.worker(url);
    const executor = await connectCluster(url, { patienceSeconds: 1 });
    await withRights('resetpass', '>other');
    await admin.client('KILL', 'USER', 'ann');
    await until(() => /WRONGPASS.*right password/.test(worker.stderr));
    await expect(block().fit(ring(1800, 3), { executor })).rejects.toThrow(
      refusal('unavailable', /WRONGPASS.*right password/),
    );
    await executor.close();
    await withRights();
    await until(() => /is back/.test(worker.stderr));
  });
});
