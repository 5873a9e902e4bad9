import { range } from '@svmlab/core/numerics';
import { loadEngine } from '@svmlab/engine/workspaces';
import { block } from '@svmlab/solvers-kernel';
import { dualCd } from '@svmlab/solvers-linear';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { solve } from '../../packages/solvers-kernel/dist/block/solve.js';
import { withState } from '../../packages/solvers-kernel/dist/block/start.js';
import { expectOptimal } from '../support/optimality.js';
import { packedProject, removeFolder } from '../support/packed.js';
import { dense, wavy } from '../support/samples.js';
import { runScript } from '../support/script.js';
import { fitAndScore } from './fit-and-score.js';
import { exactFits, options, warningsOn } from './fits.js';
import { adapter, classes, describeWithAdapter, gpuJob } from './adapter.js';

/** Keeps the tasks on this thread, where the device can be watched. */
const here = { engine: 'webgpu', executor: { submit: async (task, input, job) => task.run(input, job) } };
const host = (await loadEngine()).name;

const script = (body, before = '') => `
  ${before}
  const { block } = await import('@svmlab/solvers-kernel');
  const x = Array.from({ length: 900 }, (_, i) => [Math.sin(i), Math.cos(3 * i), Math.sin(i * i)]);
  const data = { x, y: x.map(([a, b], i) => (a * b > 0.1 ? 2 : i % 7 ? 1 : 0)) };
  const learner = block(${JSON.stringify(options)});
  console.log(JSON.stringify(await (async () => { ${body} })().catch(({ code, message }) => ({ code, message }))));`;
const fitScript = (before) =>
  script(`return (await learner.fit(data, { engine: 'webgpu' })).report;`, before);

describeWithAdapter('fits on WebGPU in Node', () => {
  afterEach(() => vi.restoreAllMocks());

  exactFits(adapter, (...args) => fitAndScore(...args, here));

  describe('when the device fails', () => {
    // Too many rows for one block, so the fit takes many steps.
    const data = wavy(3100, { columns: 3, noise: 0.05 });
    const fit = () => block(options).fit(data, here);

    /** Calls `harm` just before the `when`th read from the device. */
    function atRead(when, harm) {
      const { mapAsync } = classes.GPUBuffer.prototype;
      const opened = vi.spyOn(classes.GPUDevice.prototype, 'createCommandEncoder');
      const reads = vi.spyOn(classes.GPUBuffer.prototype, 'mapAsync').mockImplementation(function (...args) {
        if (reads.mock.calls.length === when) harm(opened.mock.contexts.at(-1));
        return mapAsync.apply(this, args);
      });
      return reads;
    }

    let undisturbed;
    let reads;
    async function baseline() {
      if (undisturbed) return;
      const spy = atRead(0);
      undisturbed = await fit();
      reads = spy.mock.calls.length;
      vi.restoreAllMocks();
      expect(undisturbed.report.engine).toBe('webgpu');
      expect(reads).toBeGreaterThan(8);
    }

    // SwiftShader cannot allocate the largest buffer that it allows. A card can, and filling it would harm other work.
    const exhaust = (device) => device.createBuffer({ size: device.limits.maxBufferSize, usage: 128 });

    it.each([
      ...(adapter.software ? [['runs out of memory', /ran out of memory/, exhaust]] : []),
      ['is lost', /GPU was lost/, (device) => device.destroy()],
    ])('goes on from where it was if it %s', async (_, warning, harm) => {
      await baseline();
      const when = Math.floor(0.7 * reads);
      const spy = atRead(when, harm);
      const model = await fit();
      expect(spy.mock.calls).toHaveLength(when);
      expect(model.report).toMatchObject({
        engine: `webgpu+${host}`,
        warnings: [expect.stringMatching(warning), ...warningsOn(adapter)],
      });
      expectOptimal(model, data, options);
      // Beginning again would add most of a fit's steps.
      expect(model.report.steps).toBeLessThan(1.25 * undisturbed.report.steps);
    });

    it('says so in a batch prediction too, and gives the same labels', async () => {
      await baseline();
      const warnings = [];
      atRead(1, (device) => device.destroy());
      const run = { ...here, onProgress: ({ warning }) => warning && warnings.push(warning) };
      const rows = data.x.slice(0, 400);
      expect(await undisturbed.predictBatch(rows, run)).toEqual(undisturbed.predict(rows));
      expect(warnings).toContainEqual(expect.stringMatching(/GPU was lost/));
    });

    it('opens a new device for the next fit', async () => {
      expect((await block(options).fit(wavy(450), here)).report.engine).toBe('webgpu');
    });
  });

  it('confirms the gradient afresh, and so finds a violator that a wrong running sum hides', async () => {
    const { x, y } = wavy(400, { noise: 0 });
    const hidden = 201;
    y[hidden] *= -1;
    const [linear, lower, upper] = [(s) => -s, (s) => Math.min(0, s), (s) => Math.max(0, s)].map((of) =>
      Float64Array.from(y, of),
    );
    const problem = {
      x: dense(x),
      kernel: options.kernel,
      rows: range(400),
      linear,
      lower,
      upper,
      sums: [0],
      tolerance: 1e-3,
      start: new Float64Array(400),
    };
    const gradient = linear.with(hidden, 100 * y[hidden]);
    const { beta, stop } = await withState(problem, gpuJob(), { gradient }, solve);
    expect([stop, beta[hidden]]).toEqual(['converged', y[hidden]]);
  });

  it.each([
    [
      'a custom kernel',
      block({ kernel: { name: 'custom', id: 'dot', compute: (u, v) => u[0] * v[0] } }),
      [/no work for the GPU/],
    ],
    ['a tolerance that needs float64', block({ ...options, tolerance: 1e-8 }), [/needed float64/]],
    ['a linear solver', dualCd(), [/float64, which WebGPU lacks/]],
  ])('names the CPU engine for %s', async (_, learner, warnings) => {
    const { report } = await learner.fit(wavy(60), here);
    expect(report.engine).toBe(host);
    for (const warning of warnings) expect(report.warnings).toContainEqual(expect.stringMatching(warning));
  });

  it('runs on pool threads, gives one model on any number, outlives an abort, and lets the process end', async () => {
    const body = `
      const fit = (run) => learner.fit(data, { engine: 'webgpu', threads: 2, ...run });
      const [two, one] = [await fit(), await fit({ threads: 1 })];
      const controller = new AbortController();
      const aborted = await fit({ signal: controller.signal, onProgress: () => controller.abort() }).catch(({ code }) => code);
      const same = two.data.coefficients.values.join() === one.data.coefficients.values.join();
      return { report: two.report, same, aborted, objective: (await learner.fit(data)).report.objective };`;
    const { report, same, aborted, objective } = await runScript(script(body), { seconds: 100 });
    expect({ ...report, same, aborted }).toMatchObject({
      engine: 'webgpu',
      stop: 'converged',
      warnings: warningsOn(adapter),
      same: true,
      aborted: 'aborted',
    });
    expect(report.objective / objective).toBeCloseTo(1, 5);
  });

  it('lets the process be ended in the middle of a fit', async () => {
    // With this many rows, the thread is nearly always waiting for the device.
    const body = `
      const many = Array.from({ length: 20 }, (_, copy) => x.map((row) => row.map((value) => value + copy / 50))).flat();
      let reports = 0;
      const leave = () => (console.log('"left"'), process.exit(0));
      const onProgress = () => ++reports === 3 && setTimeout(leave, 20);
      await learner.fit({ x: many, y: many.map(([a, b]) => a * b > 0.1) }, { engine: 'webgpu', onProgress });`;
    expect(await runScript(script(body), { seconds: 100 })).toBe('left');
  });

  it('says that there is no adapter', async () => {
    const outcome = await runScript(fitScript(`process.env.VK_ICD_FILENAMES = '/nowhere.json';`));
    expect(outcome).toEqual({
      code: 'unavailable',
      message: expect.stringMatching(/no graphics adapter.*driver/),
    });
  });
});

it('says that the package webgpu is missing', async () => {
  const project = await packedProject(['@svmlab/engine-webgpu']);
  try {
    const { findAdapter } = await import(`${project}/node_modules/@svmlab/engine-webgpu/dist/index.js`);
    await expect(findAdapter()).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/npm install webgpu/),
    });
  } finally {
    removeFolder(project);
  }
});
