/** `svmlab lab`: with stand-ins for the programs that it calls, and then with JupyterLab in Chromium. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { npm } from '../scripts/published.js';
import { chromiumPath, launchChromium, photograph } from './support/browser.js';
import { describeWith } from './support/resources.js';

const bin = fileURLToPath(new URL('../packages/svmlab/bin.js', import.meta.url));
const tutorials = readdirSync(new URL('../notebooks', import.meta.url)).filter((name) =>
  name.endsWith('.ipynb'),
);
const root = realpathSync(mkdtempSync(join(tmpdir(), 'svmlab-lab-test-')));
afterAll(() => rmSync(root, { recursive: true }));

function writeNotebook(path, ...sources) {
  const cells = sources.map((source) => ({
    cell_type: 'code',
    metadata: {},
    source,
    outputs: [],
    execution_count: null,
  }));
  const kernelspec = { name: 'svmlab', display_name: 'TypeScript (svmlab)', language: 'typescript' };
  writeFileSync(path, JSON.stringify({ cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 }));
}

/** A home whose PATH has only the given programs. Each notes its call, prints a path as pixi would, and exits with its code. */
function machine(programs = {}) {
  const home = mkdtempSync(join(root, 'a home '));
  const path = join(home, 'bin');
  const log = join(home, 'calls');
  mkdirSync(path);
  writeFileSync(log, '');
  for (const [name, code] of Object.entries(programs)) {
    const kernel = '[ -f "$JUPYTER_PATH/kernels/svmlab/kernel.json" ] && printf "(kernel) "';
    const script = `#!/bin/sh\n{ ${kernel}; echo ${name} "$@"; } >> "${log}"\necho "${path}/fetched"\nexit ${code}\n`;
    writeFileSync(join(path, name), script, { mode: 0o755 });
  }
  const lab = (...args) =>
    spawnSync(process.execPath, [bin, 'lab', ...args], {
      cwd: home,
      env: { HOME: home, PATH: path },
      encoding: 'utf8',
    });
  const calls = () => readFileSync(log, 'utf8').replaceAll(home, '~').split('\n').slice(0, -1);
  return { home, lab, calls };
}

const served = '--MappingKernelManager.default_kernel_name=svmlab';

// The stand-ins are shell scripts.
describe.skipIf(process.platform === 'win32')('finding JupyterLab', () => {
  it('uses the one that is there, and copies the tutorials without overwriting edits', () => {
    const { home, lab, calls } = machine({ 'jupyter-lab': 0, pixi: 0 });
    const copies = join(home, 'svmlab-tutorials');
    mkdirSync(copies);
    writeFileSync(join(copies, tutorials[0]), 'edited');
    expect(lab('--port', '9000', '--no-browser', '--', '--allow-root').status).toBe(0);
    expect(calls()).toEqual([`(kernel) jupyter-lab ~ ${served} --port=9000 --no-browser --allow-root`]);
    expect(readFileSync(join(copies, tutorials[0]), 'utf8')).toBe('edited');
    rmSync(join(copies, tutorials[0]));
    lab();
    expect(readdirSync(copies)).toEqual(expect.arrayContaining(tutorials));
  });

  const pixi =
    'pixi exec --channel conda-forge --spec jupyterlab --spec plotly -- python -c ' +
    "import shutil; print(shutil.which('jupyter-lab'))";
  const prefix = '--prefix ~/.cache/svmlab/jupyterlab';
  const create = `micromamba create --yes ${prefix} --override-channels --channel conda-forge jupyterlab plotly`;
  const uv = 'uv tool run --from jupyterlab --with plotly jupyter-lab';

  it.each([
    [{ pixi: 0, fetched: 0, uv: 0 }, [pixi], 'fetched'],
    [{ micromamba: 0, uv: 0 }, [create], `micromamba run ${prefix} jupyter-lab`],
    [{ pixi: 1, micromamba: 1, uv: 0 }, [pixi, create, `${uv} --version`], uv],
  ])('gets one through the first that works of %j', (programs, before, start) => {
    const { home, lab, calls } = machine(programs);
    expect(lab('--no-tutorials').status).toBe(0);
    expect(calls()).toEqual([...before, `(kernel) ${start} ~ ${served}`]);
    expect(existsSync(join(home, 'svmlab-tutorials'))).toBe(false);
  });

  it('has micromamba fetch it only once', () => {
    const { lab, calls } = machine({ micromamba: 0 });
    lab();
    lab();
    expect(calls().map((call) => /micromamba (\w+)/.exec(call)[1])).toEqual(['create', 'run', 'run']);
  });

  it.each([
    [{}, [], /no jupyter-lab on the PATH\. Install JupyterLab with "pip install jupyterlab plotly"/],
    [{ uv: 1 }, [], /uv could not get it.*pip install/],
    [{ 'jupyter-lab': 3 }, [], /JupyterLab failed: it ended with code 3/],
    [{ 'jupyter-lab': 0 }, ['nowhere'], /nowhere does not exist/],
    [{}, ['--write'], /Add --run NOTEBOOK/],
  ])('with %j and %j, says what is wrong', (programs, args, message) => {
    expect(machine(programs).lab(...args)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  });
});

it('packs the tutorials', () => {
  const flags = ['--dry-run', '--json', '--ignore-scripts'];
  const cwd = new URL('../packages/notebook', import.meta.url);
  const [{ files }] = Object.values(
    JSON.parse(spawnSync(...npm('pack', ...flags), { cwd, encoding: 'utf8' }).stdout),
  );
  expect(files.map(({ path }) => path)).toEqual(
    expect.arrayContaining(tutorials.map((name) => `dist/tutorials/${name}`)),
  );
});

it.skipIf(process.platform === 'win32')('registers the kernel for the user', () => {
  const { home, lab } = machine();
  const { status, stdout } = lab('--register');
  const data = process.platform === 'darwin' ? 'Library/Jupyter' : '.local/share/jupyter';
  expect([status, stdout]).toEqual([0, expect.stringContaining(join(home, data))]);
  expect(existsSync(join(home, data, 'kernels/svmlab/kernel.json'))).toBe(true);
});

it('runs a notebook with nothing on the PATH, and saves only the last state of its progress', () => {
  const { home, lab } = machine();
  const path = join(home, 'fit.ipynb');
  // The run lasts long enough for its bar to be drawn, however fast the machine.
  writeNotebook(
    path,
    `import { withJob } from '@svmlab/core';
    await withJob({}, async (job) => {
      for (let step = 1; step <= 6; step++) {
        job.progress({ phase: 'solving', fraction: step / 7, objective: -step, gap: 1 / step });
        await new Promise((resolve) => setTimeout(resolve, 210));
      }
    });
    [{ answer: 42 }]`,
  );
  expect(lab('--run', 'fit.ipynb', '--write')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Done: 100%, [\d.]+ s\nanswer\n +42\n$/),
  });
  const { outputs } = JSON.parse(readFileSync(path, 'utf8')).cells[0];
  expect(outputs.map(({ data }) => data['text/html'])).toEqual([
    expect.stringMatching(/value="100".*alt="objective -6"/),
    expect.stringContaining('<table'),
  ]);
});

it('fails a notebook with type errors, and gives each a line', () => {
  const { home, lab } = machine();
  writeNotebook(join(home, 'bad.ipynb'), 'const a: string = 1;\nconst b: string = 2;');
  const stderr = expect.stringMatching(/^error: bad.ipynb, cell 1: 1:7 - Type .*\n2:7 - Type .*\n$/);
  expect(lab('--run', 'bad.ipynb')).toMatchObject({ status: 1, stderr });
});

describeWith(
  'JupyterLab (SVMLAB_JUPYTER) and chromium',
  !!process.env.SVMLAB_JUPYTER && !!chromiumPath,
  'JupyterLab',
  () => {
    const home = mkdtempSync(join(root, 'home-'));
    const SLOWLY = { timeout: 60_000 };
    let server, exited, browser, page, address;

    beforeAll(async () => {
      const flags = [
        '--allow-root',
        '--ip=127.0.0.1',
        '--port=0',
        '--LabApp.news_url=',
        '--LabApp.extension_manager=readonly',
        '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
        '--LabApp.expose_app_in_browser=True',
      ];
      server = spawn(process.execPath, [bin, 'lab', '--no-browser', '--', ...flags], {
        cwd: home,
        env: { HOME: home, PATH: process.env.PATH, SVMLAB_JUPYTER: process.env.SVMLAB_JUPYTER },
      });
      exited = once(server, 'exit');
      address = await new Promise((resolve, reject) => {
        let log = '';
        server.stderr.on('data', (chunk) => {
          const found = /http:\/\/127\.0\.0\.1:[1-9]\d*\/lab\?token=\w+(?=\s)/.exec((log += chunk));
          if (found) resolve(found[0]);
        });
        void exited.then(() => reject(new Error(log)));
      });
      browser = await launchChromium();
      page = await browser.newPage({ viewport: { width: 1200, height: 1700 } });
      page.setDefaultTimeout(90_000);
      await page.goto(address);
      await page.locator('.jp-DirListing-item', { hasText: 'svmlab-tutorials' }).waitFor();
    }, 240_000);

    afterAll(async () => {
      await browser?.close();
      server.kill();
      expect(await exited).toEqual([0, null]);
    });

    /** What a menu's item does. */
    const command = (id, args) =>
      page.evaluate(async ([id, args]) => void (await jupyterapp.commands.execute(id, args)), [id, args]);
    const cells = () => page.locator('.jp-NotebookPanel:not(.lm-mod-hidden) .jp-CodeCell');

    async function open(path, ...sources) {
      if (sources.length > 0) writeNotebook(join(home, path), ...sources);
      await command('docmanager:open', { path });
      await page.evaluate(() => jupyterapp.shell.currentWidget.sessionContext.ready);
      await page.getByText('TypeScript (svmlab) | Idle').waitFor();
    }

    async function run(index) {
      await cells().nth(index).locator('.cm-content').click();
      await page.keyboard.press('Control+Enter');
      return cells().nth(index).locator('.jp-OutputArea');
    }

    const interrupt = () =>
      page.locator('[data-command="notebook:interrupt-kernel"]:visible').first().click();

    it('shows a table, an interactive figure and live progress, and keeps the old model after an interrupt', async () => {
      await open(
        'tour.ipynb',
        `import * as svm from 'svmlab';
const { x, y } = svm.circles({ rows: 200 });
const data = { x, y: Array.from(y, (label) => (label > 0 ? '<b>in</b>' : '$5 to $9')) };
const model = await svm.train(data);
await svm.evaluate(model, data)`,
        'svm.plotBoundary(model, data)',
        `const model = await svm.train(svm.blobs({ rows: 30000, features: 30, spread: 10 }), { C: 1e6, gamma: 1e-4, tolerance: 1e-9 })`,
        '[model, await svm.train(svm.circles({ rows: 3000 }))]',
      );
      const scores = await run(0);
      await scores.getByRole('cell', { name: '<b>in</b>', exact: true }).waitFor();

      const figure = await run(1);
      const plot = figure.locator('.js-plotly-plot');
      const span = () => plot.evaluate(({ layout: { xaxis } }) => xaxis.range[1] - xaxis.range[0]);
      await plot.hover();
      const before = await span();
      await plot.locator('[data-title="Zoom in"]').click();
      await expect.poll(span, SLOWLY).toBeLessThan(before);
      // By now Jupyter has had its chance to take the dollars for mathematics.
      expect(await scores.locator('tbody td:first-child').allInnerTexts()).toContain('$5 to $9');
      expect(await scores.locator('b, mjx-container').count()).toBe(0);

      const fit = await run(2);
      const curve = () => fit.locator('img[alt^="objective"]').getAttribute('src');
      const first = await curve();
      await expect.poll(curve, SLOWLY).not.toBe(first);
      expect(await fit.locator('progress').count()).toBe(1);
      await photograph(page, 'progress');
      await interrupt();
      await fit.getByText('Interrupted.').waitFor();

      const after = await run(3);
      await after.getByText('$5 to $9, <b>in</b>').waitFor();
      await after
        .getByText(/^converged after/)
        .nth(1)
        .waitFor();
    }, 300_000);

    it('behaves after ordinary mistakes, and helps between brackets', async () => {
      const steps = [
        ['let C = 1; const now = () => `C is ${C}`; const model = "old"; now()', 'C is 1'],
        ['C = 10; now()', 'C is 10'],
        ['let C = 20; now()', 'C is 20'],
        ['type T = 1;\nconst model = "new";\n\n\nthrow new Error(model);', /at In\[4\]:5\s/],
        ['model', 'old'],
        [`import { circles, train } from 'svmlab'; const options = { kernel: 'rbf' };`],
        ['(await train(circles(), options)).report.stop', 'converged'],
        ['Object.groupBy([3, 1, 2].toSorted(), (n) => n % 2)[1].join()', '1,3'],
        [`await new Promise((r) => process.stdout.write('hi', r)); ' there'`, /^hi.* there/s],
      ];
      await open('mistakes.ipynb', ...steps.map(([source]) => source), 'train(circles(), )');
      for (const [index, [, shown]] of steps.entries()) {
        const output = await run(index);
        if (shown) await expect.poll(() => output.innerText(), SLOWLY).toMatch(shown);
      }
      await cells().last().locator('.cm-content').click();
      for (const key of ['End', 'ArrowLeft', 'Shift+Tab']) await page.keyboard.press(key);
      await page.locator('.jp-Tooltip', { hasText: /train<.*\(data.*options\?: TrainOptions/s }).waitFor();
      await photograph(page, 'mistakes');
    }, 300_000);

    it('runs a whole analysis', async () => {
      await open('svmlab-tutorials/09-a-whole-analysis.ipynb');
      await command('notebook:clear-all-cell-outputs');
      await command('notebook:run-all-cells');
      const outputs = await page.evaluate(() =>
        jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap((cell) => cell.outputs ?? []),
      );
      expect(outputs.filter(({ data }) => !data)).toEqual([]);
      expect(outputs.filter(({ data }) => data['application/vnd.plotly.v1+json'])).toHaveLength(7);
      expect(existsSync(join(home, 'svmlab-tutorials/penguins.model'))).toBe(true);
      await cells().last().locator('.js-plotly-plot .scatterlayer .trace').first().waitFor();
      await cells().last().getByRole('cell', { name: '2192' }).waitFor();
    }, 300_000);
  },
);
