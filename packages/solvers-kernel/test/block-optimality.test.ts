/** Chosen problems for the block solver. Random ones are in test/exact-solvers.test.ts. */
import { customKernel, linear, poly, precomputed, rbf, sigmoid } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import { describe, expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { expectOptimal, judge, kernelValue } from '../../../test/support/optimality.js';
import {
  archipelago,
  maxDifference,
  pick,
  ring,
  sparse,
  times,
  wavy,
} from '../../../test/support/samples.js';

const gaussian = rbf({ gamma: 0.5 });
const kernels = [poly({ gamma: 0.3, coef0: 1 }), sigmoid({ gamma: 0.05, coef0: -0.5 })];
const tasks = [
  { task: 'svc', C: 3 },
  { task: 'svc', C: 3, bias: false },
  { task: 'nu-svc', nu: 0.6 },
  { task: 'svr', C: 2, epsilon: 0.2 },
  { task: 'svr', C: 2, epsilon: 0.2, bias: false },
  { task: 'nu-svr', C: 2, nu: 0.3 },
  { task: 'one-class', nu: 0.2 },
].map((form) => [form.task + (form.bias === false ? ' without bias' : ''), form]);

const answersFor = ({ task }, { x, y, targets, weights }) => ({
  x,
  y: task?.endsWith('svr') ? targets : y,
  weights,
});

async function expectSolved(sample, options, run, x = sample.x) {
  const data = answersFor(options, sample);
  const model = await block(options).fit({ ...data, x }, run);
  return { model, ...expectOptimal(model, data, options) };
}

describe('the independent judge', () => {
  it('finds a loose solution, a wrong C and a shifted bias', async () => {
    const data = wavy(200);
    const options = { kernel: gaussian, C: 3 };
    const loose = await block({ ...options, tolerance: 0.5 }).fit(data);
    const { data: exact } = await block(options).fit(data);
    expect(judge(loose.data, data, options).gap).toBeGreaterThan(0.01);
    expect(judge(exact, data, { ...options, C: 2 }).infeasibility).toBeGreaterThan(0.4);
    expect(judge(exact, data, { ...options, C: 4 }).gap).toBeGreaterThan(0.1);
    expect(
      judge({ ...exact, intercepts: [exact.intercepts[0] + 0.1] }, data, options).biasError,
    ).toBeGreaterThan(0.09);
  });
});

describeOnEngines('block', (engine) => {
  describe.each(tasks)('%s', (_, form) => {
    it.each(kernels)('is optimal with the kernel $name', async (kernel) => {
      const sample = wavy(450);
      const { model, scores } = await expectSolved(sample, { ...form, kernel }, { engine });
      expect(model.report.engine).toBe(engine);
      expect(maxDifference(model.decision(sample.x).values, scores)).toBeLessThan(1e-8);
    });

    it('is optimal on thousands of weighted rows, where it shrinks', async () => {
      const sample = { ...wavy(2500, { seed: 2 }), weights: times(2500, (i) => [1, 0.25, 0, 3][i % 4]) };
      await expectSolved(sample, { ...form, kernel: gaussian }, { engine });
    });
  });

  it.each([
    ['svc', { C: 10 }],
    ['svc without bias', { C: 10, bias: false }],
    ['svr', { task: 'svr', C: 1, epsilon: 0.05 }],
    ['one-class', { task: 'one-class', nu: 0.05 }],
  ])('solves rows that fall into islands: %s', async (_, form) => {
    const sample = archipelago(form.task === 'svr' ? 4500 : 9000, 4);
    await expectSolved(sample, { ...form, kernel: rbf({ gamma: 16 }) }, { engine }, sparse(sample.x));
  });

  it.each([12_001, 17_000, 24_000, 60_000])('is optimal on %d rows that are nearly separable', (rows) => {
    const { x, y } = ring(rows, 2, { spread: 0.9 });
    const run = { engine, signal: AbortSignal.timeout(20_000) };
    return expectSolved({ x, y: y.map((c) => 2 * c - 1) }, { kernel: rbf({ gamma: 0.1 }) }, run);
  });

  it('solves islands that each hold one class', async () => {
    const { x } = archipelago(8200, 4);
    await expectSolved(
      { x, y: x.map((row) => (row[2] ? 1 : -1)) },
      { kernel: rbf({ gamma: 16 }) },
      { engine },
    );
  });

  const base = wavy(1200, { seed: 3 });
  const rowsOf = (places) => ({ x: pick(base.x, places), y: pick(base.y, places) });
  const mapCells = (change) => ({ ...base, x: base.x.map((row) => row.map(change)) });
  describe.each([true, false])('with bias %s', (bias) => {
    it.each([
      ['30 rows repeated 40 times', rowsOf(times(1200, (i) => i % 30))],
      ['contradictory labels', { ...rowsOf(times(1200, (i) => i % 400)), y: base.y }],
      ['one point with both labels', { x: base.x.map(() => [1, 2]), y: base.y }],
      ['rows sorted by class', rowsOf(times(1200, (i) => i).sort((a, b) => base.y[a] - base.y[b]))],
      ['one positive row', { x: base.x, y: base.y.map((_, i) => (i === 700 ? 1 : -1)) }],
      ['columns far from 0', mapCells((value) => value + 1e7)],
      ['columns of very different sizes', mapCells((value, c) => value * 100 ** (c - 1))],
    ])('is optimal on %s', (_, sample) => expectSolved(sample, { kernel: gaussian, C: 5, bias }, { engine }));

    it.each([
      ['a huge C', { C: 1e6 }],
      ['a tiny C', { C: 1e-6 }],
      ['a tight tolerance', { C: 10, tolerance: 1e-9 }],
      ['a nearly constant kernel', { C: 2 ** 15, kernel: rbf({ gamma: 2 ** -15 }) }],
      ['a linear kernel with a large C', { C: 1e4, kernel: linear() }],
    ])('is optimal with %s', (_, options) =>
      expectSolved(wavy(500, { seed: 4 }), { kernel: gaussian, bias, ...options }, { engine }),
    );
  });

  it.each([1000, 1e12])('is optimal on every row when one row lies %d away', async (far) => {
    const sample = wavy(6000, { columns: 2, noise: 0.1 });
    sample.x[17] = [far, 0];
    await expectSolved(sample, { kernel: rbf({ gamma: 1 }), C: 1 }, { engine });
  });

  it.each([
    ['unscaled columns and a linear kernel', mapCells((value, c) => value * 1000 ** c), { kernel: linear() }],
    ['a steep polynomial', mapCells((value) => 5 + value), { kernel: poly({ gamma: 10, degree: 6 }) }],
    ['a tolerance under rounding error', base, { kernel: gaussian, C: 1e3, tolerance: 1e-15 }],
    ['a vast C', rowsOf(times(1200, (i) => i % 100)), { kernel: linear(), C: 1e12 }],
  ])('claims no optimum that it lacks, with %s', async (_, { x, y }, options) => {
    const data = { x: x.slice(0, 150), y: y.slice(0, 150) };
    const model = await block(options).fit(data, { engine, timeLimit: 10 });
    if (model.report.stop === 'converged') return void expectOptimal(model, data, options);
    expect(model.report.stop).toBe('stalled');
    expect(model.report.steps, 'it gives up early').toBeLessThan(3e6);
    expect(model.report.warnings.join()).toMatch(/could not confirm/);
    expect(judge(model.data, data, options).infeasibility).toBeLessThan(1e-9);
  });

  it('solves every pair of many classes, with class weights', async () => {
    const { x, y } = ring(800, 4, { spread: 1.5 });
    const classWeights = { 0: 4, 2: 0.25 };
    const model = await block({ kernel: gaussian, classWeights }).fit({ x, y }, { engine });
    const pairs = [0, 1, 2].flatMap((a) => times(3 - a, (k) => [a, a + 1 + k]));
    const verdicts = pairs.map(([a, b], output) => {
      const weights = y.map((c) => (c === a || c === b ? (classWeights[c] ?? 1) : 0));
      return judge(
        model.data,
        { x, y: y.map((c) => (c === b ? 1 : -1)), weights },
        { kernel: gaussian },
        output,
      );
    });
    expect(Math.max(...verdicts.flatMap(({ gap, biasError }) => [gap, biasError]))).toBeLessThan(1e-3);
    expect(Math.max(...verdicts.map(({ infeasibility }) => infeasibility))).toBeLessThan(1e-9);
    expect(
      model.report.objective / verdicts.reduce((total, { objective }) => total + objective, 0),
    ).toBeCloseTo(1, 5);
  });

  it.each(tasks)('takes a precomputed kernel and a function: %s', async (_, form) => {
    const sample = wavy(410, { columns: 2 });
    const laplace = customKernel('laplace', (u, v) =>
      Math.exp(-Math.abs(u[0] - v[0]) - Math.abs(u[1] - v[1])),
    );
    const x = sample.x.map((u) => sample.x.map((v) => kernelValue(laplace, u, v)));
    const byFunction = await expectSolved(sample, { ...form, kernel: laplace }, { engine });
    const byMatrix = await expectSolved({ ...sample, x }, { ...form, kernel: precomputed() }, { engine });
    expect(maxDifference(byFunction.model.decision(sample.x).values, byFunction.scores)).toBeLessThan(1e-9);
    expect(
      maxDifference((await byMatrix.model.decisionBatch(x, { engine })).values, byMatrix.scores),
    ).toBeLessThan(1e-3);
  });
});
