import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { commandsOf, examplesOf, writeCommandData } from './support/examples.js';
import { createFolder, removeFolder, root } from './support/packed.js';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  'examples/playground/README.md',
  'examples/router/README.md',
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}/README.md`),
  ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

/** Runs `text` as a file, in a user's folder that has the packages and some data. */
async function run(program, file, text) {
  const folder = createFolder();
  onTestFinished(() => removeFolder(folder));
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  writeCommandData(folder);
  writeFileSync(join(folder, file), text);
  const env = { ...process.env, PATH: join(root, 'node_modules/.bin') + delimiter + process.env.PATH };
  await promisify(execFile)(program, [file], { cwd: folder, env, timeout: 110_000 });
}

describe('the programs in the docs', () => {
  const examples = pages.flatMap(examplesOf);
  const runProgram = (code) => run(process.execPath, 'example.mjs', code);

  it.each(examples)('$place runs', ({ code }) => runProgram(code));

  it('are found, and one that is wrong fails', async () => {
    expect(examples.length).toBeGreaterThan(10);
    await expect(runProgram("import { train } from 'svmlab';\nawait train({});")).rejects.toThrow(
      'SvmlabError',
    );
  });
});

describe.skipIf(process.platform === 'win32')('the commands in the docs', () => {
  const scripts = pages
    .map((page) => ({ page, script: commandsOf(page) }))
    .filter(({ script }) => script.includes('svmlab'));
  const runScript = (script) => run('sh', 'example.sh', `set -ex\n${script}`);

  it.each(scripts)('$page has commands that run in order', ({ script }) => runScript(script));

  it('are found, and one that is wrong fails', async () => {
    expect(scripts.length).toBeGreaterThan(5);
    await expect(runScript('svmlab train missing.csv\ntrue')).rejects.toThrow('missing.csv');
  });
});

describe('the links in the docs', () => {
  const prose = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');
  const anchorsOf = (path) =>
    [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const linksOf = (page) =>
    [...prose(join(root, page)).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => ({
      path: join(root, file ? join(dirname(page), file) : page),
      anchor,
    }));

  it.each(pages)('%s leads to files and headings that exist', (page) => {
    const broken = ({ path, anchor }) => !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    expect(linksOf(page).filter(broken)).toEqual([]);
  });

  it('lead from the README to every page of the manual', () => {
    const manual = pages.filter((page) => page.startsWith('docs/')).map((page) => join(root, page));
    expect(linksOf('README.md').map(({ path }) => path)).toEqual(expect.arrayContaining(manual));
  });
});
