import { runNotebook } from '@svmlab/notebook';
import { registerKernel } from '@svmlab/notebook/launcher';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { runCells } from '../dist/run.js';
import { startSession } from '../dist/session.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-notebook-'));
afterAll(() => rmSync(folder, { recursive: true }));

function notebook(name, ...sources) {
  const path = join(folder, `${name}.ipynb`);
  const code = sources.map((source) => ({
    cell_type: 'code',
    metadata: {},
    source: [source],
    outputs: [],
    execution_count: null,
  }));
  const cells = [{ cell_type: 'markdown', metadata: {}, source: '# Title' }, ...code];
  writeFileSync(path, JSON.stringify({ cells, metadata: { kept: true }, nbformat: 4, nbformat_minor: 4 }));
  return path;
}

describe('runNotebook', () => {
  it('runs cells in order, loses none of a flood of output, and writes the outputs back', async () => {
    const path = notebook(
      'good',
      'const count: number = await Promise.resolve(3000);',
      'for (let i = 0; i < count; i++) console.log(`${i}`);',
      `globalThis[Symbol.for('svmlab.display')]({ 'text/plain': '[\\n 1\\n]', 'application/json': [1, null, 2e-9] });`,
      `const live = require('tslab').newDisplay(); live.text('first'); live.text('last');`,
    );
    await runNotebook(path, { write: true, cellTimeLimit: 30 });
    const { cells, metadata } = JSON.parse(readFileSync(path, 'utf8'));
    expect(metadata).toEqual({ kept: true });
    expect(cells.map((cell) => cell.execution_count)).toEqual([undefined, 1, 2, 3, 4]);
    const text = Array.from({ length: 3000 }, (_, i) => `${i}\n`).join('');
    expect(cells[2].outputs).toEqual([{ output_type: 'stream', name: 'stdout', text }]);
    expect(cells[3].outputs[0].data).toEqual({
      'text/plain': '[\n 1\n]',
      'application/json': [1, null, 2e-9],
    });
    expect(cells[4].outputs.map(({ data }) => data)).toEqual([{ 'text/plain': 'last' }]);
  });

  it('fails, and leaves the file alone, when a cell never ends', async () => {
    const path = notebook('endless', 'for (;;);');
    const before = readFileSync(path, 'utf8');
    await expect(runNotebook(path, { write: true, cellTimeLimit: 0.5 })).rejects.toThrow(
      /cell 2: it had not ended after 0.5 s/,
    );
    expect(readFileSync(path, 'utf8')).toBe(before);
  });
});

describe('cells', () => {
  let session;
  beforeAll(async () => void (session = await startSession(folder)));
  afterAll(() => session?.close());

  /** Gives what each cell prints. */
  async function run(...sources) {
    await session.ready();
    const printed = [];
    const cells = sources.map((source) => ({ cell_type: 'code', source }));
    await runCells(session, 'a.ipynb', { cells }, { onText: (text) => printed.push(text) });
    return printed;
  }

  it("find an earlier cell's variables in shorthand properties and behind renamed keys", async () => {
    const printed = await run(
      'let C = 10; const point = { x: 1, y: 2 };',
      `const { x: across } = point;
       const local = (C: number) => ({ C });
       const before = { C, point, across, ...{ inner: local(3) } };
       ({ C = 7 } = {} as { C?: number });`,
      'console.log(JSON.stringify({ before, C }));',
    );
    expect(JSON.parse(printed[2])).toEqual({
      before: { C: 10, point: { x: 1, y: 2 }, across: 1, inner: { C: 3 } },
      C: 7,
    });
    await expect(run('const wrong = { C, point, nowhere };')).rejects.toThrow(/cell 1: 1:27 - .*'nowhere'/);
  });

  it('may declare a name again, and forget all names at %reset', async () => {
    expect(await run('const a = 1; type A = 1;', `const a = 'two'; a`)).toEqual(['', 'two\n']);
    await expect(run('%reset', 'const b: A = a;')).rejects.toThrow(/find name 'A'.*find name 'a'/s);
  });

  it('go on when files appear where the checker has looked, and then find them', async () => {
    const source = `import { late } from './late'; late`;
    await expect(run(source)).rejects.toThrow(/Cannot find module/);
    writeFileSync(join(folder, 'late.ts'), 'export const late = 7;');
    // Long enough for the checker's watcher to hear of it.
    await sleep(1500);
    expect(await run(source, '1 + 1')).toEqual(['7\n', '2\n']);
  });

  it.each([
    ['throw', 'await null; throw new Error("boom")', /cell 1: .*boom/s],
    [
      'drop a rejection',
      'void Promise.reject(new Error("lost")); await new Promise((r) => setTimeout(r, 50));',
      /lost/,
    ],
    ['end the kernel', 'process.exit(3)', /cell 1: the kernel ended with code 3/],
  ])('fail the run when they %s', async (_, source, message) => {
    await expect(run(source)).rejects.toThrow(message);
  });
});

it('describes a kernel that needs nothing on the PATH', async () => {
  const home = await registerKernel(join(folder, 'jupyter'));
  const { argv } = JSON.parse(readFileSync(join(home, 'kernel.json'), 'utf8'));
  expect(argv).toEqual([process.execPath, expect.toSatisfy(existsSync), '{connection_file}']);
});
