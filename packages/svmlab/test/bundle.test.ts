import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { withJob } from '@svmlab/core';
import { runTask } from '@svmlab/engine';
import { blobs, block, serialize } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { refusal } from '../../../test/support/refusal.js';
import { bundledProgram } from '../dist/node/bundle/place.js';
import { mixed, refusing } from './own-task.js';
import { bin, toLibsvm, workspace } from './support.js';

const { path, write, start, json } = workspace();
const rows = 1500;
write('data', toLibsvm(blobs({ rows, seed: 1 })));

describe('a thread that starts from the bundle', () => {
  it('gives the model that the modules give', async () => {
    const here = { submit: async (task, input, job) => task.run(input, job) };
    const fit = async (run) => serialize({ data: (await block().fit(blobs({ rows, seed: 1 }), run)).data });
    expect(bundledProgram(dirname(bin), 'thread')).toBeDefined();
    expect(await fit({ threads: 2 })).toEqual(await fit({ executor: here }));
  });

  it.each([1, 2])(
    "runs a user's tasks beside svmlab's, with one error class, on %d threads",
    async (threads) => {
      const { objective } = (await block().fit(blobs({ rows, seed: 1 }))).report;
      const output = await withJob({ threads }, (job) => runTask(mixed, rows, job));
      expect(output).toMatchObject({ objective, code: 'too-large' });
      expect(output.threadId).toBeGreaterThan(0);
      await expect(withJob({ threads }, (job) => runTask(refusing, null, job))).rejects.toThrow(
        refusal('too-large'),
      );
    },
  );
});

it('finds the default export of a CommonJS dependency that calls itself a module', async () => {
  write(
    'tiny.xz',
    Buffer.from(
      '/Td6WFoAAAFpIt42AgAhARYAAAB0L+WjAQAMMSAxOjEKLTEgMToyCgAAAAAZBlY/AAEhDXXcqNKQQpkNAQAAAAABWVo=',
      'base64',
    ),
  );
  expect(await json('inspect tiny.xz')).toMatchObject({ rows: 2 });
});

it('is passed over in a checkout once a package has been compiled again', () => {
  const files = [
    'svmlab/src/index.ts',
    'core/src/index.ts',
    'core/dist/index.js',
    'svmlab/dist/bundle/thread.cjs',
  ];
  for (const [k, file] of files.entries()) {
    mkdirSync(dirname(path(file)), { recursive: true });
    utimesSync(path(write(file, '')), k, k);
  }
  expect(bundledProgram(path('svmlab'), 'thread')).toBe(path(files[3]));
  utimesSync(path(files[2]), 9, 9);
  expect(bundledProgram(path('svmlab'), 'thread')).toBeUndefined();
});

// Windows has no modes.
describe.skipIf(process.platform === 'win32')('the cache of compiled code', () => {
  async function train(cache) {
    const env = { ...process.env, XDG_CACHE_HOME: cache };
    const { code, stdout, stderr } = await start([bin, 'train', 'data', '--threads', '1', '--json'], { env })
      .done;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return JSON.parse(stdout).objective;
  }

  it('is private, is written once, and is replaced if it is spoiled', async () => {
    const folder = path('cache/svmlab/code');
    const files = () => readdirSync(folder).map((name) => join(folder, name));
    const identities = () => files().map((file) => statSync(file).ino);
    const objective = await train(path('cache'));
    expect(objective).toBeLessThan(0);
    expect([folder, ...files()].map((each) => statSync(each).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
    const first = identities();
    expect(await train(path('cache'))).toBe(objective);
    expect(identities()).toEqual(first);

    for (const file of files()) writeFileSync(file, readFileSync(file).subarray(0, 5000));
    expect(await train(path('cache'))).toBe(objective);
    for (const file of files()) expect(statSync(file).size).toBeGreaterThan(5000);
  });

  it('is not kept in a folder that others can write to, in the working folder, or under a file', async () => {
    const folder = path('open/svmlab/code');
    mkdirSync(folder, { recursive: true });
    chmodSync(folder, 0o777);
    for (const cache of [path('open'), 'relative', path('data')]) await train(cache);
    expect(readdirSync(folder)).toEqual([]);
    expect(existsSync(path('relative'))).toBe(false);
  });
});
