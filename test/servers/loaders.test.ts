/** Threads under the flags that a process may be started with. */
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createFolder, removeFolder, root } from '../support/packed.js';
import { describeWithTools, run, tool, writeFiles } from './rig.js';

const node = process.execPath;
const folder = createFolder();
afterAll(() => removeFolder(folder));

const imports = `
  import { isMainThread } from 'node:worker_threads';
  import { withJob } from '@svmlab/core';
  import { defineTask, runTask } from '@svmlab/engine';`;
const definition = (output) =>
  `export const task = defineTask(import.meta.url, 'task', () => [isMainThread, ${output}]);`;
const call = `withJob({ threads: 1 }, (job) => runTask(task, null, job))
  .catch((error) => error.message).then((output) => console.log(JSON.stringify(output)));`;
const calling = (module) => `${imports} import { task } from '${module}'; ${call}`;

const typed = {
  'answer.ts': 'export enum Answer { Right = 42 }',
  'task.ts': `${imports} import { Answer } from './answer'; ${definition('Answer.Right as number')}`,
  'main.ts': calling('./task'),
};

beforeAll(() => {
  writeFiles(folder, {
    ...typed,
    'package.json': JSON.stringify({
      type: 'module',
      imports: { '#answer': { chosen: './right.js', default: './wrong.js' } },
    }),
    'right.js': 'export default 42;',
    'wrong.js': 'export default 0;',
    'task.js': `${imports} import answer from '#answer'; ${definition('answer')}`,
    'main.js': calling('./task.js'),
    'whole.js': `${imports} console.error('Starting.'); ${definition('42')} ${call}`,
    'loud.js': "console.error('Preloaded.');",
    'hooks.js':
      "export const load = (url, context, next) => next(url, url.endsWith('.odd') ? { format: 'module' } : context);",
    'register.js': "import { register } from 'node:module'; register('./hooks.js', import.meta.url);",
    'task.odd': `${imports} ${definition('42')}`,
    'odd.js': calling('./task.odd'),
    'late.js': `await import('./register.js'); await import('./odd.js');`,
  });
  writeFiles(join(folder, 'commonjs'), { ...typed, 'package.json': '{}' });
  mkdirSync(join(folder, 'node_modules'));
  for (const name of ['@svmlab', 'svmlab'])
    symlinkSync(join(root, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
});

const printed = async (program, args, env) => JSON.parse((await run(program, args, folder, env)).stdout);

describe('a task', () => {
  it.each([
    ['those that a Worker refuses', ['--max-old-space-size=200', '--expose-gc', '--title=x', 'main.js']],
    ['--inspect', ['--inspect=127.0.0.1:0', 'main.js']],
    ['--eval', ['-e', "import('./main.js')"]],
    ['--input-type', ['--input-type=module', '-e', calling('./task.js')]],
    ['--import', ['--import', './register.js', 'odd.js']],
    ['--loader', ['--loader=./hooks.js', 'odd.js']],
    ['NODE_OPTIONS', ['odd.js'], { NODE_OPTIONS: '--import "./register.js"' }],
  ])('runs on a thread, with the same conditions, under %s', async (_, args, env = {}) => {
    expect(await printed(node, ['-C', 'chosen', ...args], env)).toEqual([false, 42]);
  });

  it('in JavaScript does not run the preloads again', async () => {
    expect((await run(node, ['--import=./loud.js', 'main.js'], folder)).stderr).toBe('Preloaded.\n');
  });

  it('in the main script does not run that again', async () => {
    expect(await run(node, ['whole.js'], folder)).toEqual({ stdout: '[true,42]\n', stderr: 'Starting.\n' });
  });

  it('that no thread can import is refused with the remedy', async () => {
    expect(await printed(node, ['late.js'])).toMatch(
      /could not import \S+task\.odd.*loader that --import names/,
    );
  });
});

it("fits on the caller's thread where permissions forbid others, and says so", async () => {
  const source = `import { blobs, block } from 'svmlab';
    console.log(JSON.stringify((await block().fit(blobs({ rows: 1000 }), { threads: 2 })).report));`;
  const flag = ['--permission', '--experimental-permission'].find((each) =>
    process.allowedNodeEnvironmentFlags.has(each),
  );
  expect(await printed(node, [flag, '--allow-fs-read=*', '--input-type=module', '-e', source])).toMatchObject(
    {
      threads: 1,
      stop: 'converged',
      warnings: [expect.stringContaining('--allow-worker')],
    },
  );
});

describeWithTools('a task in TypeScript', () => {
  beforeAll(() => symlinkSync(tool('../tsx'), join(folder, 'node_modules/tsx'), 'junction'));

  it.each([
    ['tsx', tool('tsx'), ['main.ts']],
    ['tsx, in a CommonJS project', tool('tsx'), ['commonjs/main.ts']],
    ['node --import tsx', node, ['--import', 'tsx', 'main.ts']],
    ['NODE_OPTIONS', node, ['main.ts'], { NODE_OPTIONS: '--import tsx' }],
  ])('runs on a thread under %s', async (_, program, args, env = {}) => {
    expect(await printed(program, args, env)).toEqual([false, 42]);
  });
});
