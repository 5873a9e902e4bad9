import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { connectCluster } from '@svmlab/cluster';
import { withJob } from '@svmlab/core';
import { customKernel, rbf } from '@svmlab/kernels';
import { dcsvm } from '@svmlab/dcsvm';
import { serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { search } from '@svmlab/workflow';
import { Redis } from 'ioredis';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { blockTask } from '../../solvers-kernel/dist/block/task.js';
import { createSite, describeWithRedis, until } from '../../../test/support/cluster.js';
import { refusal } from '../../../test/support/refusal.js';
import { dense, maxDifference, ring, wavy } from '../../../test/support/samples.js';
import { buildWithImports } from '../dist/build.js';
import { echo, endless, gated, laplace, tunable } from './plugin.js';

const plugin = fileURLToPath(new URL('plugin.js', import.meta.url));
const total = (reports, field) => reports.reduce((sum, report) => sum + report[field], 0);

describeWithRedis('two workers', () => {
  let site, server, redis, workers, executor, reports, log;
  let count = 0;
  const connect = (options) =>
    connectCluster(server.url, { onTask: (report) => reports.push(report), ...options });
  const submit = (task, input, run = {}) => withJob(run, (job) => executor.submit(task, input, job));
  const logged = (word) => existsSync(log) && readFileSync(log, 'utf8').includes(word);
  const tasks = (name) => reports.filter(({ task }) => task === name);

  beforeAll(async () => {
    site = createSite();
    server = await site.redis();
    redis = new Redis(server.port, '127.0.0.1');
    workers = await Promise.all([1, 2].map(() => site.worker(server.url, ['--plugin', plugin])));
  });
  afterAll(() => (redis.disconnect(), site.close()));
  beforeEach(async () => {
    [reports, log] = [[], join(site.folder, `log-${++count}`)];
    executor = await connect();
  });
  afterEach(() => (vi.restoreAllMocks(), executor.close()));

  it('solve class pairs to the same bytes as one machine', async () => {
    const data = ring(1200, 5);
    expect(serialize(await block().fit(data, { executor }))).toEqual(serialize(await block().fit(data)));
    expect(tasks('pairsTask')).toHaveLength(2);
  });

  it.each([true, false])("share DC-SVM's clusters and top level, with bias %s", async (bias) => {
    const data = wavy(2500);
    const options = { kernel: rbf({ gamma: 1 }), C: 4, bias };
    const spread = await dcsvm({ ...options, levels: [4] }).fit(data, { executor });
    const exact = await block({ ...options, tolerance: 1e-6 }).fit(data);
    expect(spread.report.stop).toBe('converged');
    expect(Math.abs(spread.report.objective / exact.report.objective - 1)).toBeLessThan(1e-6);
    expect(maxDifference(spread.decision(data.x).values, exact.decision(data.x).values)).toBeLessThan(0.01);
    expect(tasks('productTask').length).toBeGreaterThan(2);
  });

  it('fetch the rows of a search once each, and reuse its tasks for a later coordinator', async () => {
    const { x, y } = wavy(1500, { columns: 100 });
    const data = { x: dense(x), y };
    const options = { grid: { C: [1, 4] }, folds: 4, method: 'grid' };
    const first = await search(block, data, options, { executor, threads: 1 });
    const local = await search(block, data, options);
    expect(first.cells.map(({ scores }) => scores)).toEqual(local.cells.map(({ scores }) => scores));
    expect(total(reports, 'sentBytes')).toBeLessThan(1.6 * data.x.values.byteLength);
    expect(total(reports, 'fetchedBytes')).toBeLessThan(2.6 * data.x.values.byteLength);

    await executor.close();
    [reports, executor] = [[], await connect()];
    const again = await search(block, { x: dense(x), y }, options, { executor, timeLimit: 1000 });
    expect(serialize(again.model)).toEqual(serialize(local.model));
    expect(reports.map(({ reused }) => reused)).toEqual(reports.map(() => true));
    expect(reports.length).toBeGreaterThanOrEqual(9);
  });

  it('do a task again for another seed, or when nothing is to be kept', async () => {
    for (const seed of [1, 2, 1]) await submit(echo, 'again', { seed });
    await executor.close();
    executor = await connect({ keepSeconds: 0 });
    await submit(echo, 'again', { seed: 1 });
    expect(reports.map(({ reused }) => reused)).toEqual([false, false, true, false]);
  });

  it('reuse nothing for work that is timed', async () => {
    for (const each of [executor, executor.afresh])
      await withJob({}, (job) => each.submit(echo, 'timed', job));
    expect(reports.map(({ reused }) => reused)).toEqual([false, false]);
  });

  it.each([-3600_000, 3600_000])(
    'keep a time limit from a clock that is %d ms out, and reuse nothing',
    async (skew) => {
      await executor.close();
      const now = Date.now;
      vi.spyOn(Date, 'now').mockImplementation(() => now() + skew);
      executor = await connect();
      for (let run = 0; run < 2; run++) {
        const allowed = await submit(endless, { log }, { timeLimit: 0.2 });
        expect(Math.abs(allowed)).toBeLessThan(60_000);
      }
      expect(reports.map(({ reused }) => reused)).toEqual([false, false]);
    },
  );

  it('report progress, and stop at an abort', async () => {
    const controller = new AbortController();
    const updates = [];
    const onProgress = (update) => (updates.push(update), controller.abort());
    await expect(submit(endless, { log }, { signal: controller.signal, onProgress })).rejects.toThrow(
      refusal('aborted'),
    );
    expect(updates).toMatchObject([{ phase: 'waiting', fraction: 0.25, gap: 3 }]);
    await until(() => logged('ended'));
  });

  it('let a script end that does not close its cluster', async () => {
    const script = `
      import { connectCluster } from '${import.meta.resolve('@svmlab/cluster')}';
      import { echo } from '${pathToFileURL(plugin)}';
      const job = { seed: 0, engine: 'auto', deadline: Infinity, abortFlag: new Int32Array(1) };
      console.log(await (await connectCluster('${server.url}')).submit(echo, 'heard', job));`;
    const coordinator = site.launch(process.execPath, ['--input-type=module', '-e', script]);
    expect(await coordinator.exited).toBe(0);
    expect(coordinator.stdout).toBe('heard\n');
  });

  it('drop the task of a coordinator that is killed', async () => {
    const script = `
      import { connectCluster } from '${import.meta.resolve('@svmlab/cluster')}';
      import { endless } from '${pathToFileURL(plugin)}';
      const job = { seed: 0, engine: 'auto', deadline: Infinity, abortFlag: new Int32Array(1) };
      await (await connectCluster('${server.url}')).submit(endless, ${JSON.stringify({ log })}, job);`;
    const coordinator = site.launch(process.execPath, ['--input-type=module', '-e', script]);
    await until(() => logged('began'));
    await coordinator.stop();
    await until(() => logged('ended'));
  });

  it("run the operator's kernel, with the coordinator's copy hardly used", async () => {
    let calls = 0;
    const kernel = customKernel('laplace', (u, v) => (calls++, laplace.compute(u, v)));
    const data = wavy(600);
    const model = await block({ kernel }).fit(data, { executor });
    expect(calls).toBeLessThan(2000);
    expect(serialize(model)).toEqual(serialize(await block({ kernel }).fit(data)));
    expect(calls).toBeGreaterThan(100_000);
  });

  it('run any variant of a tunable kernel that the operator exports', async () => {
    const [kernel] = tunable.variants;
    const data = wavy(420);
    const model = await block({ kernel }).fit(data, { executor });
    expect(serialize(model)).toEqual(serialize(await block({ kernel }).fit(data)));
  });

  it("run the operator's learner, and give its model back its kernel", async () => {
    const data = wavy(100);
    const gate = join(site.folder, 'open');
    writeFileSync(gate, '');
    const model = await gated({ gate, kernel: laplace }).fit(data, { executor });
    expect(workers.map(({ pid }) => pid)).toContain(Number(readFileSync(`${gate}.log`, 'utf8')));
    expect(model.decision(data.x)).toEqual((await block({ kernel: laplace }).fit(data)).decision(data.x));
    await expect(gated({ gate }).fit({ ...data, y: data.y.map(() => 1) }, { executor })).rejects.toThrow(
      refusal('invalid-data', /class/),
    );
  });

  it.each([
    [customKernel('unknown', laplace.compute), /does not have the kernel "unknown".*`plugins`/],
    [customKernel('laplace', (u, v) => laplace.compute(u, v) ** 2), /"laplace" that gives other values/],
  ])('refuse a kernel that is not theirs: %#', async (kernel, message) => {
    await expect(block({ kernel }).fit(wavy(600), { executor })).rejects.toThrow(
      refusal('unavailable', message),
    );
  });

  it('load no module that their operator did not list', async () => {
    const [file, mark] = ['other.mjs', 'loaded'].map((name) => join(site.folder, name));
    writeFileSync(
      file,
      `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(mark)}, '');`,
    );
    const module = pathToFileURL(file).href;
    await expect(submit({ module, name: 'other' }, null)).rejects.toThrow(/does not have "other".*`plugins`/);
    await expect(submit({ module, name: 'echo' }, null)).rejects.toThrow(/another version of the module/);
    await expect(submit({ ...blockTask, name: 'solveExactly' }, null)).rejects.toThrow(
      /another build of @svmlab\/solvers-kernel/,
    );
    expect(existsSync(mark)).toBe(false);
  });

  it("tell a module's versions apart by the files that it imports", () => {
    const write = (name, text) => writeFileSync(join(site.folder, name), text);
    write('outer.mjs', "import { C } from './inner.mjs';");
    write('inner.mjs', "import './outer.mjs'; export * from './settings.mjs';");
    const builds = [1, 2, 1].map((C) => {
      write('settings.mjs', `export const C = ${C};`);
      return buildWithImports(pathToFileURL(join(site.folder, 'outer.mjs')).href);
    });
    expect(builds.map((build) => build === builds[0])).toEqual([true, false, true]);
  });

  it('refuse rows that are not there, and go on working', async () => {
    const ones = Float64Array.of(1);
    const problem = {
      x: dense([[1]]),
      kernel: rbf({ gamma: 1 }),
      linear: ones,
      lower: ones,
      upper: ones,
      sums: [],
    };
    await expect(submit(blockTask, { problems: [{ ...problem, rows: Int32Array.of(1e9) }] })).rejects.toThrow(
      refusal('unavailable', /refused the input of blockTask: rows lists row 1000000000 of 1/),
    );
    expect(await submit(echo, 7)).toBe(7);
  });

  it('are joined by a third, which a running search uses, and which hands back its task when stopped', async () => {
    const gate = join(site.folder, 'joined');
    const begun = () => (existsSync(`${gate}.log`) ? readFileSync(`${gate}.log`, 'utf8') : '');
    const options = { grid: { C: [1] }, folds: 3, method: 'grid', refit: false };
    const result = search((cell) => gated({ ...cell, gate }), wavy(90), options, { executor, threads: 1 });
    const third = await site.worker(server.url, ['--plugin', plugin, '--lock-seconds', '1000']);
    await until(() => begun().includes(`${third.pid}\n`));
    expect(executor.workers).toBe(3);
    third.signal('SIGTERM');
    await until(() => executor.workers === 2);
    writeFileSync(gate, '');
    expect((await result).best.scores).toHaveLength(3);
    expect(await third.exited).toBe(0);
  });

  it('leave no key that does not expire', async () => {
    await submit(echo, 'last');
    await executor.close();
    await Promise.all(workers.map((worker) => worker.stop('SIGINT')));
    const keys = await redis.keys('*');
    const lives = await Promise.all(keys.map((key) => redis.ttl(key)));
    expect(keys.length).toBeGreaterThan(0);
    expect(keys.filter((_, k) => lives[k] === -1)).toEqual([]);
  });
});
