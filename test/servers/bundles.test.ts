/** A server is built by each tool as a user would build it, moved away from its packages, started, and asked to work. */
import { cpSync, readFileSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { closedPort } from '../support/cluster.js';
import { createFolder, removeFolder, root } from '../support/packed.js';
import { stress } from '../support/stress.js';
import { ask, createProject, describeWithTools, run, tool, writeFiles } from './rig.js';
import { work } from './work.js';

const LOST_NATIVE = expect.stringMatching(/cannot hold the native engine.*--external:svmlab/);
const node = process.execPath;

describeWithTools('a bundled server', () => {
  let project;
  let away;
  let unbundled;
  beforeAll(async () => {
    away = createFolder();
    project = await createProject();
    unbundled = await work();
  });
  afterAll(() => [project, away].forEach(removeFolder));

  function expectWork({ answer }, engine = unbundled.fits[0].engine, warnings = []) {
    expect(answer).toEqual({
      fits: unbundled.fits.map(() => ({ engine, threads: 2, stop: 'converged', warnings })),
      objective: expect.closeTo(unbundled.objective, 2),
      wrong: 0,
      one: ['disc 2'],
    });
  }

  async function expectOneStart(script, ...expected) {
    const asked = await ask(node, [script], join(script, '..'));
    expectWork(asked, ...expected);
    expect(asked.output).toMatch(/^Starting\.\nhttp\S+\n$/);
  }

  async function esbuild(entry, file, ...flags) {
    const common = ['--bundle', '--platform=node', '--log-level=warning', `--outfile=${file}`];
    expect((await run(tool('esbuild'), [entry, ...common, ...flags], project)).stderr).toBe('');
    return file;
  }

  /** Bundles a script, runs it away from the project, and gives the JSON that it prints. */
  async function printedBy(source, ...flags) {
    writeFiles(project, { 'script.js': source });
    const file = await esbuild('script.js', join(away, 'script.mjs'), '--format=esm', ...flags);
    return JSON.parse((await run(node, [file], away)).stdout);
  }

  it.each([
    ['plain.cjs', []],
    ['small.cjs', ['--minify']],
    ['plain.mjs', ['--format=esm']],
    ['small.mjs', ['--format=esm', '--minify']],
  ])('from esbuild keeps its threads, and says that it lost the native engine: %s', async (name, flags) => {
    await expectOneStart(await esbuild('server.js', join(away, name), ...flags), 'wasm', [LOST_NATIVE]);
  });

  it.each(['svmlab', '@svmlab/engine-native'])(
    'from esbuild loses nothing with %s left out',
    async (name) => {
      await expectOneStart(await esbuild('server.js', join(project, 'out/server.cjs'), `--external:${name}`));
    },
  );

  async function vite(outDir, ssr) {
    writeFiles(project, { 'vite.config.js': `export default ${JSON.stringify({ ssr })};` });
    const flags = ['build', '--ssr', 'server.js', '--outDir', outDir, '--emptyOutDir', '--logLevel', 'warn'];
    const { stderr } = await run(node, [join(root, 'node_modules/vite/bin/vite.js'), ...flags], project);
    expect(stderr.replace(/.*PLUGIN_TIMINGS[^]*/, '')).toBe('');
    writeFiles(outDir, { 'package.json': '{ "type": "module" }' });
    return join(outDir, 'server.js');
  }

  it('from Vite loses nothing by default', async () => expectOneStart(await vite(join(project, 'vite'), {})));

  it('from Vite keeps its threads with noExternal', async () => {
    await expectOneStart(await vite(join(away, 'vite'), { noExternal: true }), 'wasm', [LOST_NATIVE]);
  });

  // A build by webpack takes as long as all the others together.
  it.each(stress(['turbopack'], ['turbopack', 'webpack']))(
    'from Next.js with %s works in place, and as a standalone folder',
    async (bundler) => {
      writeFiles(project, {
        'next.config.js': "export default { output: 'standalone' };",
        'app/route.js': `import { work } from '../work.js';
          export const GET = async () => Response.json(await work().catch((error) => ({ error: error.stack })));`,
      });
      const { stdout, stderr } = await run(tool('next'), ['build', `--${bundler}`], project);
      expect(stdout + stderr).not.toMatch(/warning/i);
      expectWork(await ask(tool('next'), ['start', '-H', '127.0.0.1', '-p', '0'], project));

      const folder = join(away, bundler);
      cpSync(join(project, '.next/standalone'), folder, { recursive: true, verbatimSymlinks: true });
      const script = join(folder, basename(project), 'server.js');
      // webpack writes the project's path into the bundle, and that is not there on another machine.
      renameSync(project, `${project}-gone`);
      const env = { HOSTNAME: '127.0.0.1', PORT: String(await closedPort()) };
      const asked = await ask(node, [script], folder, env).finally(() =>
        renameSync(`${project}-gone`, project),
      );
      if (bundler === 'webpack') expectWork(asked, 'wasm', [LOST_NATIVE]);
      else expectWork(asked);
    },
    300_000,
  );

  it("gives threads every task of svmlab's", async () => {
    const { program } = await import('../../packages/svmlab/dist/bundle/portable.js');
    const { loadedTasks } = await import('../../packages/engine/dist/threads/loaded-tasks.js');
    expect([...program.tasks].sort()).toEqual([...loadedTasks.keys()].sort());
  });

  it("keeps a user's task on the caller's thread, even under the name of one of svmlab's", async () => {
    const printed = await printedBy(`
      import { isMainThread } from 'node:worker_threads';
      import { withJob } from '@svmlab/core';
      import { defineTask, runTask } from '@svmlab/engine';
      import { blobs, block } from 'svmlab';
      const warnings = [];
      const run = { threads: 2, engine: 'wasm', onProgress: ({ warning }) => warning && warnings.push(warning) };
      const tasks = ['own', 'smoTask'].map((name) => defineTask(import.meta.url, name, () => isMainThread));
      const here = await Promise.all(tasks.map((task) => withJob(run, (job) => runTask(task, null, job))));
      const { report } = await block().fit(blobs({ rows: 1000 }), run);
      console.log(JSON.stringify({ here, warnings, report }));`);
    expect(printed).toMatchObject({
      here: [true, true],
      warnings: ['own', 'smoTask'].map((name) =>
        expect.stringContaining(`No thread can load the task ${name}`),
      ),
      report: { threads: 2, warnings: [] },
    });
  });

  it('as an ES module unpacks an archive with the banner that the manual gives', async () => {
    const twoRows =
      '/Td6WFoAAAFpIt42AgAhARYAAAB0L+WjAQAMMSAxOjEKLTEgMToyCgAAAAAZBlY/AAEhDXXcqNKQQpkNAQAAAAABWVo=';
    writeFiles(away, { 'rows.xz': Buffer.from(twoRows, 'base64') });
    const [, banner] = /--banner:js="(.*)"/.exec(readFileSync(join(root, 'docs/servers.md'), 'utf8'));
    const source = `import { read } from 'svmlab';
      console.log((await read('rows.xz')).x.rows);`;
    expect(await printedBy(source, `--banner:js=${banner}`)).toBe(2);
  });

  it('of the scoped packages alone says that it lost its threads', async () => {
    const reports = await printedBy(`
      import { blobs } from '@svmlab/data-io';
      import { block } from '@svmlab/solvers-kernel';
      import { newton, pegasos } from '@svmlab/solvers-linear';
      const fit = async (learner, rows) => (await learner.fit(blobs({ rows }), { threads: 2, engine: 'wasm' })).report;
      console.log(JSON.stringify([await fit(block(), 2000), await fit(newton(), 2e5), await fit(pegasos(), 2e5)]));`);
    const lost = expect.stringMatching(/caller's thread alone.*Import from "svmlab"/);
    for (const report of reports) expect(report).toMatchObject({ threads: 1, warnings: [lost] });
  });
});
