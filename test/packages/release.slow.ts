/** The whole release, from a copy of the working tree to a Verdaccio on loopback. `npm run test:release` runs it. */
import { execFile, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { npm } from '../../scripts/published.js';
import { closedPort, until } from '../support/cluster.js';
import { hasNative } from '../support/engines.js';
import { commandsOf, examplesOf, writeCommandData } from '../support/examples.js';
import { createFolder, published, removeFolder } from '../support/packed.js';
import { createProject, outsideEnv, runMainJob, snapshot } from './project.js';

/** The last that runs on Node 20. */
const VERDACCIO = 'verdaccio@6.8.0';
const VERSION = '99.0.0';

/** Holds our packages, and hands on the others from the registry that npm uses here. Gives its URL. */
async function startRegistry(folder) {
  const project = createProject(folder);
  await project.install('--ignore-scripts', VERDACCIO);
  const ours = { access: '$all', publish: '$all' };
  const { stdout: others } = await project.run(...npm('config', 'get', 'registry').flat());
  const config = {
    storage: 'storage',
    max_body_size: '100mb',
    uplinks: { others: { url: others.trim() } },
    packages: { svmlab: ours, '@svmlab/*': ours, '**': { access: '$all', proxy: 'others' } },
    log: { type: 'stdout', level: 'error' },
  };
  writeFileSync(join(folder, 'config.yaml'), JSON.stringify(config));
  const host = `127.0.0.1:${await closedPort()}`;
  const server = spawn(
    process.execPath,
    ['node_modules/verdaccio/bin/verdaccio', '--config', 'config.yaml', '--listen', host],
    { cwd: folder, env: outsideEnv, stdio: 'inherit' },
  );
  onTestFinished(() => void server.kill());
  await until(() =>
    fetch(`http://${host}/-/ping`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return `http://${host}/`;
}

it("is versioned, built, published and installed, and runs the README's examples", async () => {
  const site = createFolder();
  onTestFinished(() => removeFolder(site));
  const registry = await startRegistry(join(site, 'registry'));
  const clone = await snapshot(join(site, 'clone'));
  const run = async (program, args, env) =>
    (await promisify(execFile)(program, args, { cwd: clone, env: { ...outsideEnv, ...env } })).stdout;

  await run(...npm('ci', '--prefer-offline'));
  await run(...npm('exec', '--no', '--', 'nx', 'release', VERSION, '--skip-publish'));
  const tag = (await run('git', ['describe', '--tags', '--exact-match'])).trim();
  expect([tag, await run('git', ['status', '--porcelain'])]).toEqual([`v${VERSION}`, '']);
  // The workflow starts from the tagged commit's lock file.
  await run(...npm('ci', '--dry-run', '--ignore-scripts'));
  await run(...npm('run', 'tarballs'));

  // These settings stand in place of the user's, so the rehearsal has no token for any real registry.
  const settings = join(site, 'npmrc');
  writeFileSync(settings, `${registry.replace('http:', '')}:_authToken=rehearsal\n`);
  const publish = (name) =>
    run(process.execPath, ['scripts/publish.js', name, registry], { npm_config_userconfig: settings });
  await expect(publish('v98.0.0')).rejects.toThrow('The tag is v98.0.0');
  const order = (await publish(tag)).match(/(?<=^\+ ).*(?=@)/gm);
  expect([order.toSorted(), order.at(-1)]).toEqual([[...published.keys()].sort(), 'svmlab']);
  expect((await publish(tag)).match(/already there/g)).toHaveLength(published.size);

  const project = createProject(join(site, 'project'));
  const from = [`--registry=${registry}`, `--@svmlab:registry=${registry}`, `--cache=${join(site, 'cache')}`];
  await project.install('svmlab', ...from);
  expect((await project.svmlab('--version')).stdout).toContain(VERSION);
  expect(await runMainJob(project)).toBe(hasNative ? 'native' : 'wasm');
  writeCommandData(project.folder);
  expect(await project.node(examplesOf('README.md')[0].code)).toMatch(/\w/);
  await project.run('sh', '-ec', commandsOf('README.md').replace(/^svmlab/gm, 'npx --no svmlab'));
  expect(readFileSync(join(project.folder, 'node_modules/svmlab/python/to_svmlab.py'), 'utf8')).toContain(
    'def save(',
  );

  await project.install('@svmlab/cluster', '@svmlab/notebook', ...from);
  expect((await project.svmlab('lab', '--run', 'analysis.ipynb')).stdout).toBe('2\n');
  const imported = "import { startWorker } from '@svmlab/cluster'; console.log(typeof startWorker);";
  expect(await project.node(imported)).toBe('function\n');
}, 1_800_000);
