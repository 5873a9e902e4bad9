/** A user's project outside the checkout, into which npm really installs. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { npm } from '../../scripts/published.js';
import { hasNative } from '../support/engines.js';
import { writeExampleData } from '../support/examples.js';
import { root } from '../support/packed.js';

/** Without what `npm test` adds, through which the checkout's programs could be found. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|INIT_CWD|NODE_PATH|NX_)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.startsWith(root))
    .join(delimiter),
};

/** For what goes to a registry. */
export const outsideEnv = {
  ...env,
  NODE_EXTRA_CA_CERTS: env.SVMLAB_EXTRA_CA_CERTS ?? env.NODE_EXTRA_CA_CERTS,
};

/** Makes `folder` a new repository with the working tree's files, so that what is not yet committed is tested too. */
export async function snapshot(folder) {
  const git = async (cwd, ...args) => (await promisify(execFile)('git', args, { cwd })).stdout;
  const listed = await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of listed.split('\0'))
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  await git(folder, 'init');
  const settings = [
    'user.name test',
    'user.email test@example.org',
    'commit.gpgSign false',
    'tag.gpgSign false',
  ];
  for (const setting of settings) await git(folder, 'config', ...setting.split(' '));
  await git(folder, 'add', '.');
  await git(folder, 'commit', '--quiet', '--no-verify', '--message', 'Snapshot');
  return folder;
}

export function createProject(folder, manifest = {}) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module', ...manifest }));
  writeExampleData(folder);
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: folder, env });
  return {
    folder,
    run,
    install: (...args) =>
      promisify(execFile)(...npm('install', '--prefer-offline', '--no-audit', '--no-fund', ...args), {
        cwd: folder,
        env: outsideEnv,
      }),
    svmlab: (...args) =>
      promisify(execFile)(join(folder, 'node_modules/.bin/svmlab'), args, {
        cwd: folder,
        env,
        shell: process.platform === 'win32',
      }),
    /** What npm put there, by path. */
    installed: () => JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages,
    async node(code) {
      writeFileSync(join(folder, 'main.js'), code);
      return (await run(process.execPath, 'main.js')).stdout;
    },
  };
}

/** Fits XOR through an import, and gives the engine that was used. */
export async function fitXor(project) {
  const printed = await project.node(`
    import { train } from 'svmlab';
    const x = [[0, 0], [0, 1], [1, 0], [1, 1]];
    const model = await train({ x, y: ['even', 'odd', 'odd', 'even'] }, { kernel: 'rbf', C: 100 });
    console.log(JSON.stringify({ labels: model.predict(x), engine: model.report.engine }));`);
  const { labels, engine } = JSON.parse(printed);
  expect(labels).toEqual(['even', 'odd', 'odd', 'even']);
  return engine;
}

/** The demo, a fit and a prediction by the command, and a fit by an import. Gives the engine that was used. */
export async function runMainJob(project) {
  expect((await project.svmlab('demo')).stdout).toMatch(/Pegasos[^]*DC-SVM/);
  await project.svmlab('train', 'table.csv', '--target', 'species', '-o', 'model');
  const { stdout } = await project.svmlab('predict', 'model', 'table.csv');
  const species = ['auk', 'gull', 'tern'];
  const right = stdout.split('\n').filter((label, row) => label === species[row % 3]);
  expect(right.length).toBeGreaterThan(120);
  return fitXor(project);
}

/** The root package bundles its dependencies, so this also reaches those that are loaded late. */
export async function runRootPackage(project) {
  expect(await runMainJob(project)).toBe(hasNative ? 'native' : 'wasm');
  await project.svmlab('export', 'model', '-o', 'model.onnx');
  await project.node("import { plotLines, toSvg } from 'svmlab'; await toSvg(plotLines([{ y: [1, 2] }]));");
}
