/** Every entry of the table of kernels is true to its traits, and means the same everywhere. A new one is tested too. */
import { readFileSync } from 'node:fs';
import {
  defaultKernel,
  formulaOf,
  hasGamma,
  isBuiltIn,
  kernelNames,
  kernelRows,
  ofChiSquared,
  ofDistance,
  traitsOf,
} from '@svmlab/core/kernel-traits';
import { range } from '@svmlab/core/numerics';
import { exportModel } from '@svmlab/data-io';
import { loadEngine } from '@svmlab/engine/workspaces';
import * as ort from 'onnxruntime-web';
import { deserialize, serialize, train } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { describeOnEngines } from './support/engines.js';
import { peerFolder } from './support/peer-programs.js';
import { dense, maxDifference, randomRows, sparse, times, wavy } from './support/samples.js';
import { describeWithAdapter, gpuJob } from './webgpu/adapter.js';

const { path } = peerFolder();
ort.env.wasm.numThreads = 1;

const kernels = kernelNames
  .map(defaultKernel)
  .filter(isBuiltIn)
  .map((kernel) => (hasGamma(kernel) ? { ...kernel, gamma: 0.3 } : kernel));

const suited = (kernel, rows) => (ofChiSquared(kernel) ? rows.map((row) => row.map(Math.abs)) : rows);

function computesEach(engine) {
  it.each(kernels)('computes $name as its formula does', async (kernel) => {
    const narrow = randomRows(70, 3);
    const wide = randomRows(70, 900, { density: 0.01 });
    for (const x of [dense(suited(kernel, narrow)), sparse(suited(kernel, wide))]) {
      const valuesOf = kernelRows(kernel, x, x);
      const expected = times(x.rows, (i) => [...valuesOf(i)]).flat();
      const size = Math.max(...expected);
      const workspace = (await loadEngine(engine)).open(kernel, [{ x }], { ...gpuJob(), engine });
      const block = (precision) => workspace.block(range(x.rows), range(x.rows), precision);
      expect(maxDifference(await block('float32'), expected)).toBeLessThan(1e-5 * size);
      expect(maxDifference(await block('float64'), expected)).toBeLessThan(1e-13 * size);
      workspace.dispose();
    }
  });
}

describeOnEngines('each engine', computesEach);
describeWithAdapter('WebGPU', () => computesEach('webgpu'));

describe.each(kernels)('$name', (kernel) => {
  it('has the traits that it claims, and no others', () => {
    const measures = [0, 0.5, 3, 40, 1e4];
    const formula = formulaOf(kernel);
    const gaussian = (distance) => Math.exp(-kernel.gamma * distance);
    const {
      linear = false,
      bounded = false,
      decays = false,
      cusp = false,
      gaussian: isGaussian = false,
    } = traitsOf(kernel);
    expect({ linear, bounded, decays, cusp, isGaussian }).toEqual({
      linear: !ofDistance(kernel) && measures.every((dot) => formula(dot) === dot),
      bounded: measures.every((measure) => Math.abs(formula(measure)) <= 1),
      decays:
        ofDistance(kernel) &&
        measures.every((distance) => formula(distance) <= gaussian(cusp ? Math.sqrt(distance) : distance)),
      cusp: ofDistance(kernel) && formula(0) - formula(1e-12) > 1e-9,
      isGaussian:
        ofDistance(kernel) && measures.every((distance) => formula(distance) === gaussian(distance)),
    });
  });

  it('is trained by name, saved, and exported to ONNX', async () => {
    const { x: signed, y } = wavy(80, { columns: 2, density: 0.9 });
    const x = suited(kernel, signed);
    const model = await train({ x, y }, { kernel: kernel.name, solver: 'block' });
    const { values } = model.decision(x);
    expect(model.data.kernel.name).toBe(kernel.name);
    expect(deserialize(serialize(model)).decision(x).values).toEqual(values);

    await exportModel(model, path('model.onnx'));
    const session = await ort.InferenceSession.create(readFileSync(path('model.onnx')));
    const rows = new ort.Tensor('float64', Float64Array.from(x.flat()), [x.length, 2]);
    const { scores } = await session.run({ [session.inputNames[0]]: rows });
    expect(maxDifference(scores.data, values)).toBeLessThan(1e-6);
  });
});
