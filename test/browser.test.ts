/** The packed packages, through real bundlers, in real Chromium. */
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from '@svmlab/model';
import { block, dualCd, train } from 'svmlab';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { solverNames as allSolvers } from '../packages/svmlab/dist/options.js';
import { describeWithChromium, launchChromium } from './support/browser.js';
import { isolation, serveFolder, viteBuild, viteDev, webpackBuild, writePage } from './support/bundlers.js';
import { packedProject, removeFolder, root } from './support/packed.js';
import { maxDifference, ring, wavy } from './support/samples.js';
import { stress } from './support/stress.js';

const solverNames = allSolvers.filter((name) => name !== 'linear-one-class');

const pages = ['predict', 'solvers', 'umbrella', 'factory'];
const packages = ['core', 'engine', 'kernels', 'model', 'solvers-kernel', 'solvers-linear'];

const xor = {
  x: [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ],
  y: ['same', 'differ', 'differ', 'same'],
};
const rowsOf = ({ x, y }) => ({ x, y });
/** Too large to be fitted on the caller's thread. */
const medium = rowsOf(wavy(3000));
const classes = ring(900, 4);
const table = classes.x.map(([width, height], i) => ({
  width: i % 50 === 0 ? null : 1000 * width,
  height: height.toFixed(3),
  colour: ['red', 'green', 'blue'][(classes.y[i] + (i % 7 === 0)) % 3],
  made: `2024-0${1 + (i % 9)}-15`,
  species: 'abcd'[classes.y[i]],
}));

let browser, context, project, reference;
const built = {};

const servers = {
  'vite dev': (headers) => viteDev(project, headers),
  'vite build': (headers) => serveFolder(built.vite, headers),
  webpack: (headers) => serveFolder(built.webpack, headers),
};

/** Isolation changes nothing that a bundler does, so each is tried one way unless all are asked for. */
const settings = Object.keys(servers).flatMap((bundler) =>
  stress([bundler !== 'vite dev'], [true, false]).map((isolated) => ({ bundler, isolated })),
);

/** Notes what the page's own thread does. Workers do not run this. */
function watch() {
  globalThis.seen = { instances: 0, orders: [], violations: [] };
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct: (type, args) => (seen.instances++, new type(...args)),
  });
  const post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (message) {
    seen.orders.push(message?.type);
    post.call(this, message);
  };
  document.addEventListener('securitypolicyviolation', (event) => seen.violations.push(event.blockedURI));
}

async function open(server, name, prepare = '') {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  if (prepare) await page.addInitScript(prepare);
  await page.goto(`${server.url}/${name}.html`);
  return page;
}

async function serveOnce(bundler, headers) {
  const server = await servers[bundler](headers);
  onTestFinished(server.close);
  return server;
}

/** Playwright carries text far faster than it does many numbers. */
const inPage = (page, body, input = null) =>
  page.evaluate(`(${body})(${JSON.stringify(input)}).then(JSON.stringify)`).then(JSON.parse);

describeWithChromium('in a page', () => {
  beforeAll(async () => {
    project = await packedProject(['svmlab', ...packages.map((name) => `@svmlab/${name}`)]);
    cpSync(join(root, 'test/pages'), project, { recursive: true });
    cpSync(join(root, 'examples/playground'), join(project, 'playground'), { recursive: true });
    await Promise.all(pages.map((page) => writePage(project, page)));
    built.vite = await viteBuild(project, [...pages, 'playground/index']);
    built.webpack = await webpackBuild(project, pages);
    browser = await launchChromium();
    context = await browser.newContext();
    await context.addInitScript(watch);
    reference = [await block().fit(medium), await dualCd().fit(medium), await block().fit(classes)];
  }, 300_000);

  afterAll(async () => {
    await browser?.close();
    if (project) removeFolder(project);
  });

  describe.each(settings)('training with $bundler, isolated: $isolated', ({ bundler, isolated }) => {
    let server;
    beforeAll(async () => {
      server = await servers[bundler](isolated ? isolation : {});
    });
    afterAll(() => server?.close());

    it("reaches Node's optimum off the page's thread with solver packages alone, and names the backend", async () => {
      const page = await open(server, 'solvers');
      const found = await inPage(
        page,
        async ({ medium, classes }) => {
          const kernel = await app.block().fit(medium, { threads: 4 });
          const linear = await app.dualCd().fit(medium);
          const pairs = await app.block().fit(classes);
          const many = Array.from({ length: 3 }, () => medium.x).flat();
          const labels = (await kernel.predictBatch(many)).slice(0, 200);
          const reports = [kernel, linear, pairs].map(({ report }) => report);
          return { reports, labels, isolated: crossOriginIsolated, instances: seen.instances };
        },
        { medium, classes },
      );
      expect(found).toMatchObject({
        isolated,
        instances: 0,
        labels: reference[0].predict(medium.x.slice(0, 200)),
      });
      expect(found.reports[0].threads).toBe(isolated ? 4 : 1);
      found.reports.forEach((report, k) => {
        expect(report).toMatchObject({ engine: 'wasm', stop: 'converged' });
        expect(report.objective / reference[k].report.objective).toBeCloseTo(1, 3);
      });
    });

    it('trains XOR and a table through svmlab, and saves a model that Node opens', async () => {
      const page = await open(server, 'umbrella');
      const found = await inPage(
        page,
        async ({ xor, table }) => {
          const model = await app.train(table, { target: 'species', calibrate: 'platt', solver: 'smo' });
          const bytes = app.serialize(model);
          return {
            xor: (await app.train(xor, { C: 100 })).predict(xor.x),
            bytes: [...bytes],
            labels: (await app.load(bytes)).predict(table),
            reading: await app.read('table.csv').catch((error) => error.code),
          };
        },
        { xor, table },
      );
      expect(found).toMatchObject({ xor: xor.y, reading: 'unavailable' });
      expect(deserialize(Uint8Array.from(found.bytes)).predict(table)).toEqual(found.labels);
      expect(found.labels.filter((label, i) => label === table[i].species).length).toBeGreaterThan(850);
      expect(page.workers().length).toBeGreaterThan(0);
    });
  });

  it.each(Object.keys(servers))(
    "takes a worker factory with %s, and runs the page's own task",
    async (bundler) => {
      const page = await open(await serveOnce(bundler, isolation), 'factory');
      const found = await inPage(
        page,
        async (medium) => {
          const { stop } = (await app.block().fit(medium, { threads: 1 })).report;
          const places = await app.withJob({ threads: 1 }, (job) =>
            app.runTask(app.act, { action: 'nest' }, job),
          );
          return { stop, places, started: app.started.count };
        },
        medium,
      );
      expect(found).toEqual({ stop: 'converged', places: ['worker', 'worker'], started: 1 });
      expect(page.workers()).toHaveLength(1);
    },
  );

  describe.each([true, false])('runs, isolated: %s', (isolated) => {
    const openBuilt = async (name) => open(await serveOnce('vite build', isolated ? isolation : {}), name);

    it('reports progress, aborts, meets a time limit, and then fits again', async () => {
      const found = await inPage(
        await openBuilt('solvers'),
        async ({ hard, medium }) => {
          const slow = app.block({ C: 1e7, tolerance: 1e-9 });
          const controller = new AbortController();
          const run = { signal: controller.signal, onProgress: () => controller.abort() };
          const aborted = await slow.fit(hard, run).catch((error) => error.code);
          const limited = await slow.fit(hard, { timeLimit: 0.2 });
          const again = await app.block().fit(medium, { threads: 2 });
          return [aborted, limited.report.stop, again.report.stop];
        },
        { hard: rowsOf(wavy(8000, { noise: 2, columns: 12 })), medium },
      );
      expect(found).toEqual(['aborted', 'time-limit', 'converged']);
    });

    it('aborts one run and not the next, outlives a crash, and says what is wrong', async () => {
      const found = await inPage(await openBuilt('factory'), async () => {
        const act = (action, run, task = app.act) =>
          app
            .withJob({ threads: 1, ...run }, (job) => app.runTask(task, { action }, job))
            .catch((error) => `${error.code}: ${error.message}`);
        const controller = new AbortController();
        const both = [
          act('spin', { signal: controller.signal, onProgress: () => controller.abort() }),
          act(),
        ];
        const stranger = app.defineTask('', 'stranger', () => {});
        return [
          ...(await Promise.all(both)),
          await act('refuse'),
          await act('crash'),
          await act(),
          await act('', {}, stranger),
        ];
      });
      expect(found).toEqual([
        'aborted: The run was aborted.',
        'worker',
        'too-large: refused',
        expect.stringMatching(/^unavailable: .*ended in the middle.*crashed/),
        'worker',
        expect.stringMatching(/^unavailable: No worker has the task stranger.*addWorker/),
      ]);
    });

    // Without shared memory a solver has the most to get wrong. With it, the pool is the one that Node's tests use.
    if (isolated) return;
    it('runs every solver, and a search', async () => {
      const found = await inPage(
        await openBuilt('umbrella'),
        async ({ data, solvers }) => {
          const fits = {};
          for (const solver of solvers) {
            const labels = await (await app.train(data, { solver })).predictBatch(data.x);
            fits[solver] = labels.filter((label, i) => label === data.y[i]).length / labels.length;
          }
          const { best } = await app.tune(data, { grid: { C: [1e-4, 10] }, folds: 3 });
          const rows = data.x.map(([a, b], i) => ({ a, b, y: `class ${data.y[i]}` }));
          const { expected } = await app.tune(rows, { target: 'y' });
          return { fits, best: best.parameters, expected };
        },
        { data: ring(600, 3), solvers: solverNames },
      );
      expect(solverNames.filter((solver) => !(found.fits[solver] > 0.97))).toEqual([]);
      expect([found.best, found.expected > 0.95]).toEqual([{ C: 10 }, true]);
    });
  });

  it('gives the same bytes on four threads as on a page that is not isolated, and lends idle threads to one fit', async () => {
    const fitOn = async (headers) =>
      inPage(
        await open(await serveOnce('vite build', headers), 'umbrella'),
        async (data) => {
          const bytes = app.serialize(await app.train(data, { solver: 'block', threads: 4 }));
          return { bytes: bytes.join(), helped: seen.orders.includes('assist') };
        },
        rowsOf(wavy(6000, { columns: 12 })),
      );
    const threaded = await fitOn(isolation);
    const alone = await fitOn({});
    expect([threaded.helped, alone.helped]).toEqual([true, false]);
    expect(threaded.bytes === alone.bytes).toBe(true);
  });

  it('fits again after one worker of several did not start', async () => {
    const firstFails = `
      let made = 0;
      Worker = new Proxy(Worker, {
        construct: (type, [url, options]) => new type(made++ === 0 ? '/absent.js' : url, options),
      });`;
    const page = await open(await serveOnce('vite build', isolation), 'solvers', firstFails);
    const fit = () =>
      inPage(
        page,
        (medium) =>
          app
            .block()
            .fit(medium, { threads: 2 })
            .then(
              ({ report }) => report.stop,
              (error) => error.code,
            ),
        medium,
      );
    expect(['converged', 'unavailable']).toContain(await fit());
    expect(await fit()).toBe('converged');
  });

  it('trains on the calling thread where there are no workers', async () => {
    const page = await open(await serveOnce('vite build', isolation), 'solvers', 'delete globalThis.Worker');
    const report = await inPage(page, async (medium) => (await app.block().fit(medium)).report, medium);
    expect(report).toMatchObject({ engine: 'wasm', threads: 1, stop: 'converged' });
    expect(await page.evaluate(() => seen.instances)).toBeGreaterThan(0);
  });

  it('copies the rows that tasks have in common once, where memory is not shared', async () => {
    const same = await inPage(await open(await serveOnce('vite build', {}), 'factory'), async () => {
      const input = { action: 'compare', rows: new Float64Array(8) };
      return app.withJob({}, (job) =>
        app.runTasks(app.act, [1, 2, 3], () => ({ ...input }), job, 'comparing'),
      );
    });
    expect(same).toEqual([false, true, true]);
  });

  it('trains under a policy that allows only its own scripts and WebAssembly, and says when one bars workers', async () => {
    const fitUnder = async (policy) =>
      inPage(
        await open(await serveOnce('webpack', { 'Content-Security-Policy': policy }), 'solvers'),
        (medium) =>
          app
            .block()
            .fit(medium)
            .then(
              ({ report }) => report.stop,
              (error) => `${error.code}: ${error.message}`,
            ),
        medium,
      );
    const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";
    expect(await fitUnder(policy)).toBe('converged');
    expect(await fitUnder(`${policy}; worker-src 'none'`)).toMatch(
      /^unavailable: .*worker did not start.*worker-src/,
    );
  });

  describe('prediction alone, under a strict content security policy', () => {
    const cases = [];

    beforeAll(async () => {
      const { x, y, targets } = wavy(300);
      const fits = [
        [xor, { C: 100 }],
        [{ x, y }, { solver: 'dual-cd' }],
        [
          { x, y },
          { kernel: 'poly', scale: 'minmax', calibrate: 'isotonic' },
        ],
        [
          { x, y: targets },
          { task: 'svr', scaleTarget: true },
        ],
        [{ x }, { task: 'one-class' }],
        [
          { x, y },
          { solver: 'fastfood', features: 64 },
        ],
        [classes, { solver: 'dcsvm-early', clusters: 3 }],
        [table, { target: 'species', calibrate: 'platt' }],
      ];
      for (const [data, options] of fits) {
        const model = await train(data, options);
        const file = `model-${cases.length}.svm`;
        for (const folder of Object.values(built)) writeFileSync(join(folder, file), serialize(model));
        cases.push({ model, file, rows: (data.x ?? data).slice(0, 60), calibrated: !!options.calibrate });
      }
    });

    it.each(['vite build', 'webpack'])(
      "gives Node's answers for every kind of model, from %s",
      async (bundler) => {
        const kindsIn = (data) => (data ? [data.kind, ...kindsIn(data.model)] : []);
        expect(new Set(cases.flatMap(({ model }) => kindsIn(model.data)))).toEqual(
          new Set(['linear', 'expansion', 'routed', 'mapped', 'pipeline', 'calibrated']),
        );
        const policy =
          "default-src 'none'; script-src 'self'; connect-src 'self'; worker-src 'none'; require-trusted-types-for 'script'";
        const found = await inPage(
          await open(await serveOnce(bundler, { 'Content-Security-Policy': policy }), 'predict'),
          async (cases) => {
            const answers = [];
            for (const { file, rows, calibrated } of cases) {
              const model = app.deserialize(await (await fetch(file)).arrayBuffer());
              const scores = [model.decision(rows), ...(calibrated ? [model.probabilities(rows)] : [])];
              answers.push({
                labels: model.predict(rows),
                numbers: scores.flatMap(({ values }) => [...values]),
              });
            }
            const violations = [...seen.violations];
            const wasm = await WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)).then(
              () => 'allowed',
              () => 'barred',
            );
            return { answers, violations, wasm };
          },
          cases.map(({ file, rows, calibrated }) => ({ file, rows, calibrated })),
        );
        expect(found).toMatchObject({ violations: [], wasm: 'barred' });
        cases.forEach(({ model, rows, calibrated }, k) => {
          const { labels, numbers } = found.answers[k];
          const scores = [model.decision(rows), ...(calibrated ? [model.probabilities(rows)] : [])];
          // Two JavaScript engines may round exp differently in its last bit, and the log of a small probability magnifies that.
          expect(
            maxDifference(
              numbers,
              scores.flatMap(({ values }) => [...values]),
            ),
          ).toBeLessThan(1e-8);
          if (model.task === 'regression')
            expect(maxDifference(labels, model.predict(rows))).toBeLessThan(1e-8);
          else expect(labels).toEqual(model.predict(rows));
        });
      },
    );
  });

  it('moves the boundary in the playground as points are placed, dragged and removed', async () => {
    const page = await open(await serveOnce('vite build', {}), 'playground/index');
    const canvas = page.locator('canvas');
    const box = await canvas.boundingBox();
    const at = (share) => [box.x + share * box.width, box.y + box.height / 2];
    const classAt = (share) =>
      canvas.evaluate((element, share) => {
        const [red, , blue, alpha] = element
          .getContext('2d')
          .getImageData(share * element.width, 0.4 * element.height, 1, 1).data;
        return alpha === 0 ? 'none' : blue > red ? 'A' : 'B';
      }, share);
    const becomes = (share, label) => expect.poll(() => classAt(share), { timeout: 30_000 }).toBe(label);

    await page.getByRole('button', { name: 'Clear' }).click();
    await page.mouse.click(...at(0.2));
    await page.getByLabel('B', { exact: false }).first().check();
    await page.mouse.click(...at(0.5));
    await page.getByText('2 points, 2 support vectors').waitFor();
    await becomes(0.45, 'B');
    await page.mouse.down();
    await page.mouse.move(...at(0.9), { steps: 3 });
    await page.mouse.up();
    await becomes(0.45, 'A');
    await page.mouse.dblclick(...at(0.2));
    await becomes(0.45, 'none');
  });
});
