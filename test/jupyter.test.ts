/** The kernel before Jupyter's own clients, and svmlab's values before Deno's kernel. */
import { registerKernel } from '@svmlab/notebook/launcher';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, it } from 'vitest';
import { createFolder, removeFolder, root } from './support/packed.js';
import { describeWith } from './support/resources.js';

const program = (name) => join(process.env.SVMLAB_JUPYTER ?? 'nowhere', name);
const folder = createFolder();
afterAll(() => removeFolder(folder));

const env = { PATH: process.env.PATH, HOME: folder, JUPYTER_PATH: folder, DENO_NO_UPDATE_CHECK: '1' };
const run = (name, ...args) => promisify(execFile)(program(name), args, { cwd: folder, env });

describeWith('jupyter_kernel_test (SVMLAB_JUPYTER)', existsSync(program('python')), 'the kernel', () => {
  it('follows the messaging specification', { timeout: 240_000 }, async () => {
    await registerKernel(folder);
    const { stderr } = await run('python', join(root, 'test/jupyter/conformance.py'));
    expect(stderr).toMatch(/Ran 13 tests/);
    // The pager is a payload, which the specification deprecates.
    expect(stderr.match(/^test_\w+(?= .*skipped)/gm)).toEqual(['test_pager']);
  });
});

describeWith('deno (SVMLAB_JUPYTER)', existsSync(program('deno')), "Deno's kernel", () => {
  it('shows figures as they are, and tables after one import', { timeout: 240_000 }, async () => {
    mkdirSync(join(folder, 'kernels/deno'), { recursive: true });
    const argv = [program('deno'), 'jupyter', '--kernel', '--conn', '{connection_file}'];
    const spec = { argv, display_name: 'Deno', language: 'typescript' };
    writeFileSync(join(folder, 'kernels/deno/kernel.json'), JSON.stringify(spec));
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
    const dependencies = { svmlab: '*', '@svmlab/notebook': '*' };
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies }));
    const cells = [
      `import * as svm from 'svmlab'; const data = svm.circles({ rows: 60 }); const model = await svm.train(data); await svm.plotBoundary(model, data)`,
      `import { display } from '@svmlab/notebook/deno'; await svm.evaluate(model, data)`,
      'await display(svm.toRows(data));',
      '({ plain: 1 })',
    ].map((source) => ({ cell_type: 'code', metadata: {}, source, outputs: [], execution_count: null }));
    const path = join(folder, 'deno.ipynb');
    writeFileSync(path, JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }));
    await run('jupyter-execute', '--kernel_name=deno', '--inplace', path);
    const shown = JSON.parse(readFileSync(path, 'utf8')).cells.map(({ outputs }) =>
      outputs.flatMap(({ data, text }) => (data ? Object.keys(data).sort() : text)),
    );
    expect(shown).toEqual([
      ['application/vnd.plotly.v1+json', 'image/svg+xml', 'text/plain'],
      ['text/html', 'text/plain'],
      ['text/html', 'text/plain'],
      ['text/plain'],
    ]);
  });
});
