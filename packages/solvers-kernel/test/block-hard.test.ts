/** Problems that SMO alone is slow on: ill-conditioned ones, and those with repeated rows. */
import { poly, rbf } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import { describe, expect, it } from 'vitest';
import { expectOptimal } from '../../../test/support/optimality.js';
import { maxDifference, sparse, times, wavy } from '../../../test/support/samples.js';

describe.each(['native', 'wasm'])('on the %s engine, block', (name) => {
  const engine = name === 'native' ? 'auto' : name;
  const kernel = rbf({ gamma: 0.15 });
  const sample = wavy(1200, { columns: 6, noise: 1 });
  const curve = { x: sample.x, y: sample.targets };

  // Without Newton's method each takes about twice the steps that it is allowed.
  it.each([
    ['a large C', sample, { kernel, C: 3000 }, 100_000],
    ['a large C without bias', sample, { kernel, C: 3000, bias: false }, 100_000],
    ['a regression', curve, { task: 'svr', kernel, C: 300 }, 120_000],
    ['a regression with two sums', curve, { task: 'nu-svr', kernel, C: 300 }, 160_000],
  ])('ends the tail of %s', async (_, data, options, mostSteps) => {
    const model = await block(options).fit(data, { engine });
    expectOptimal(model, data, options);
    expect(model.report.steps).toBeLessThan(mostSteps);
  });
});

it('solves a polynomial of rank 455 with a huge C, which takes SMO tens of millions of steps', async () => {
  const data = wavy(1200, { columns: 12, noise: 1 });
  const options = { kernel: poly({ degree: 3, gamma: 0.3, coef0: 1 }), C: 1e4 };
  const model = await block(options).fit(data);
  expectOptimal(model, data, options);
  expect(model.report.steps).toBeLessThan(1e6);
});

describe('repeated rows', () => {
  const few = wavy(150, { noise: 1 });
  const picks = times(1500, (k) => (k * k) % 149);
  const x = picks.map((row) => few.x[row]);
  // One in seven disagrees with its twins.
  const y = picks.map((row, k) => (k % 7 ? few.y[row] : -few.y[row]));
  const targets = picks.map((row, k) => few.targets[row] + (k % 3));
  const weights = picks.map((_, k) => 0.1 + (k % 4) / 3);

  it.each([
    ['svc', { x, y, weights }],
    ['nu-svc', { x, y }],
    ['svr', { x, y: targets, weights }],
    ['nu-svr', { x, y: targets }],
    ['one-class', { x, y }],
  ])('leave %s optimal on every row', async (task, data) => {
    const options = { task, kernel: rbf({ gamma: 1 }) };
    expectOptimal(await block(options).fit(data), data, options);
  });

  it('cost the steps of their distinct rows, dense or sparse', async () => {
    const learner = block({ kernel: rbf({ gamma: 1 }), C: 10 });
    const tenfold = (values) => times(10, () => values).flat();
    const once = await learner.fit({ ...few, weights: few.y.map(() => 10) });
    for (const form of [(rows) => rows, sparse]) {
      const repeated = await learner.fit({ x: form(tenfold(few.x)), y: tenfold(few.y) });
      expect(repeated.report.steps).toBeLessThan(1.3 * once.report.steps);
      expect(maxDifference(repeated.decision(few.x).values, once.decision(few.x).values)).toBeLessThan(0.01);
    }
  });
});
