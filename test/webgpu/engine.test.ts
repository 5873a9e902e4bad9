import { loadEngine, reportEngine } from '@svmlab/engine/workspaces';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { workspaceConformance } from '../../packages/engine/test/conformance.js';
import { refusal } from '../support/refusal.js';
import { dense, fromEntries, maxDifference, randomRows, sparse, times } from '../support/samples.js';
import {
  deviceConformance,
  expectAllProducts,
  float32,
  forms,
  normals,
  places,
} from './device-conformance.js';
import { adapter, classes, describeWithAdapter, gpuJob } from './adapter.js';

describeWithAdapter('WebGPU in Node', () => {
  let job;
  const open = async (kernel, sets, outputs) => (await loadEngine('webgpu')).open(kernel, sets, job, outputs);
  const report = async () => reportEngine(await loadEngine('webgpu'), job);
  const gaussian = { name: 'rbf', gamma: 0.5 };
  const limit = (limits) => {
    for (const name in limits)
      vi.spyOn(classes.GPUSupportedLimits.prototype, name, 'get').mockReturnValue(limits[name]);
  };
  beforeEach(async () => {
    // The device is opened before any test makes its limits look smaller.
    job = gpuJob();
    const workspace = await open(gaussian, [{ x: dense([[1], [2]]) }]);
    await workspace.block(places(1), places(1), 'float32').finally(workspace.dispose);
    job = gpuJob();
  });
  afterEach(() => vi.restoreAllMocks());

  describe('conformance', () => {
    // The CPU would give the right answers too.
    afterEach(async () => expect((await report()).warnings.join()).not.toMatch(/took/));
    workspaceConformance(open, { slow: true });
    deviceConformance(open);
  });

  it('is never taken by auto', async () => {
    expect(await loadEngine('webgpu')).toMatchObject({ name: 'webgpu', software: adapter.software });
    expect((await loadEngine('auto')).name).not.toBe('webgpu');
  });

  it('uploads neither rows nor sums for a second update', async () => {
    const workspace = await open(gaussian, [{ x: dense(randomRows(3000, 8)) }]);
    const write = vi.spyOn(classes.GPUQueue.prototype, 'writeBuffer');
    const uploaded = () => write.mock.calls.splice(0).reduce((bytes, call) => bytes + call[4], 0);
    const first = await workspace.advance(normals(3000), places(3000), places(9), normals(9), float32);
    expect(uploaded()).toBeGreaterThan(3000 * (32 + 8));
    await workspace.advance(first, places(3000), places(9, 50), normals(9), float32);
    expect(uploaded()).toBeLessThan(3000);
    workspace.dispose();
  });

  it.each(
    [
      ...forms(700)
        .slice(0, 2)
        .map((form) => [...form, 2 ** 15, 65535]),
      [...forms(700)[0], 2 ** 20, 2],
      ['sparse rows', gaussian, randomRows(2300, 520, { density: 0.02 }), forms(1)[2][3], 140_000, 4],
    ].map(([name, kernel, rows, toMatrix, bytes, groups]) => ({
      name,
      kernel,
      rows,
      toMatrix,
      bytes,
      groups,
    })),
  )(
    'splits $name to fit buffers of $bytes bytes and $groups workgroups',
    async ({ kernel, rows, toMatrix, bytes, groups }) => {
      limit({ maxStorageBufferBindingSize: bytes, maxComputeWorkgroupsPerDimension: groups });
      const create = vi.spyOn(classes.GPUDevice.prototype, 'createBuffer');
      const dispatch = vi.spyOn(classes.GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
      const workspace = await open(kernel, [{ x: toMatrix(rows) }], 40);
      const spread = (count) => places(count).map((k) => (k * 131) % rows.length);
      await expectAllProducts(workspace, kernel, rows, spread(400), spread(200).reverse(), 40);
      workspace.dispose();
      expect((await report()).engine).toBe('webgpu');
      expect(Math.max(...create.mock.calls.map(([{ size }]) => size))).toBeLessThanOrEqual(bytes);
      expect(Math.max(...dispatch.mock.calls.flat())).toBeLessThanOrEqual(groups);
    },
  );

  it('takes more tiles of sources than a workgroup tests at once', async () => {
    const rows = times(9000, (i) => [i / 300]);
    const workspace = await open(gaussian, [{ x: dense(rows) }]);
    // With this many targets the sources are not sliced.
    const request = [places(512, 8000), places(9000), normals(9000)];
    const sums = await workspace.product(...request, { precision: 'float32', neglect: 1e-4 });
    const exact = await workspace.product(...request, { precision: 'float64', neglect: 0 });
    workspace.dispose();
    expect(maxDifference(sums, exact)).toBeLessThan(3e-4);
    expect((await report()).engine).toBe('webgpu');
  });

  it('keeps a dispatch short where the outputs are its main work', async () => {
    const count = 256;
    const outputs = 400;
    const workspace = await open({ name: 'linear' }, [{ x: dense(times(count, () => [1])) }], outputs);
    const write = vi.spyOn(classes.GPUQueue.prototype, 'writeBuffer');
    const coefficients = sparse(times(count, () => times(outputs, () => 1)));
    const sums = await workspace.product(places(count), places(count), coefficients, float32);
    workspace.dispose();
    expect(new Set(sums)).toEqual(new Set([count]));
    // A pass uploads 8 bytes for each of its terms.
    expect(Math.max(...write.mock.calls.map((call) => call[4]))).toBeLessThan(8 * count * outputs);
  });

  it('leaves rows that fit no buffer to the CPU, and says so', async () => {
    limit({ maxBufferSize: 2 ** 15 });
    const x = fromEntries(
      times(600, (i) => [[i, 1]]),
      600,
    );
    const workspace = await open({ name: 'linear' }, [{ x }]);
    expect([...(await workspace.block(places(2), places(2), 'float32'))]).toEqual([1, 0, 0, 1]);
    workspace.dispose();
    const { engine, warnings } = await report();
    expect(engine).toBe((await loadEngine()).name);
    expect(warnings).toEqual([expect.stringMatching(/too many columns/)]);
  });

  it('leaves sums that would overflow float32 to the CPU', async () => {
    const workspace = await open({ name: 'linear' }, [{ x: dense([[1], [2]]) }]);
    const sums = await workspace.advance(
      Float64Array.of(1e200),
      places(1, 1),
      places(1),
      Float64Array.of(1),
      float32,
    );
    workspace.dispose();
    expect(sums[0]).toBe(1e200);
  });

  it('passes an abort on, and does not take it for a failure', async () => {
    const workspace = await open(gaussian, [{ x: dense(randomRows(50, 2)) }]);
    job.abortFlag[0] = 1;
    await expect(workspace.product(places(50), places(50), normals(50), float32)).rejects.toEqual(
      refusal('aborted', /aborted/),
    );
    workspace.dispose();
    expect((await report()).warnings.join()).not.toMatch(/took/);
  });
});
