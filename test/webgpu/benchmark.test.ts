import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { faultsOf } from '../../packages/bench/dist/gpu/fits.js';
import { shiftedCopies } from '../../packages/bench/dist/gpu/problems.js';
import { createFolder, removeFolder, root } from '../support/packed.js';
import { dense, times, wavy } from '../support/samples.js';
import { adapter, describeWithAdapter } from './adapter.js';

it('shifts each copy of an image differently, and labels the round digits', () => {
  const dot = (at) => times(784, (k) => +(k === at));
  const { x, y } = shiftedCopies({ x: dense([dot(14 * 28 + 14), dot(0)]), y: [8, 7] }, 50);
  const lit = times(50, (r) => x.values.subarray(784 * r, 784 * (r + 1)).indexOf(1));
  const [middle, corner] = [0, 1].map((image) => lit.filter((_, r) => r % 2 === image));
  expect([middle[0], new Set(middle).size]).toEqual([14 * 28 + 14, 25]);
  // What leaves the image is gone, and does not wrap around.
  expect(corner.filter((at) => at >= 0).sort((a, b) => a - b)).toEqual([0, 1, 2, 28, 29, 30, 56, 57, 58]);
  expect([...y.subarray(0, 4)]).toEqual([1, -1, 1, -1]);
});

it('fails a fit that fell back, stopped short or missed the optimum', () => {
  const good = { engine: 'webgpu', stop: 'converged', objective: -100, violation: 5e-4 };
  expect(faultsOf(good, [-100.0005, Infinity])).toEqual([]);
  for (const bad of [
    { engine: 'webgpu+native' },
    { stop: 'time-limit' },
    { objective: -99.99 },
    { violation: 2e-3 },
  ])
    expect(faultsOf({ ...good, ...bad }, [-100])).toHaveLength(1);
});

describeWithAdapter('the GPU benchmark', () => {
  it('runs as one command, and says that it skipped PyTorch', async () => {
    const folder = createFolder();
    onTestFinished(() => removeFolder(folder));
    const { x, y } = wavy(40);
    const text = x
      .map((row, i) => `${y[i]} ${row.map((value, c) => `${c + 1}:${value / 8}`).join(' ')}\n`)
      .join('');
    for (const part of ['train', 'test']) writeFileSync(join(folder, `covtype.${part}.libsvm`), text);
    const flags = ['--rows', '40', '--only', 'products,covtype', '--python', join(folder, 'no-python')];
    const main = join(root, 'packages/bench/dist/gpu/main.js');
    const { stdout } = await promisify(execFile)(process.execPath, [main, folder, ...flags]);
    expect(stdout.includes('adapter is software')).toBe(adapter.software);
    expect(stdout).toMatch(/\(webgpu\).*\(native\).*skipped[^]*PyTorch was skipped/);
    const objectives = [...stdout.matchAll(/^\| (?:webgpu|native) .*?(-\d+\.\d+)/gm)].map(([, value]) =>
      Number(value),
    );
    expect(objectives).toEqual([expect.closeTo(objectives[1], 1), expect.any(Number)]);
  });
});
