import { createRandom, toMatrix, toSparse } from '@svmlab/core';
import { loadEngine } from '@svmlab/engine/workspaces';
import { cuttingPlane, dualCd, newton } from '@svmlab/solvers-linear';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { maxDifference } from '../../../test/support/samples.js';
import { Bracket } from '../dist/bracket.js';
import { cuttingPlanes } from '../dist/cutting-plane/solve.js';
import { solveByDualCd } from '../dist/dual-cd/solve.js';
import { warmUp } from '../dist/dual-cd/warm-up.js';
import { solveByNewton } from '../dist/newton/solve.js';
import { shapeOf, toLoss } from '../dist/problem.js';
import {
  dot,
  dualOf,
  idleJob,
  isRegression,
  linearData,
  losses,
  primalOf,
  scoreDifference,
} from './support.js';

const dualLosses = ['hinge', 'squared-hinge', 'epsilon-insensitive', 'squared-epsilon-insensitive'];

const engine = await loadEngine();

function toProblem(
  { x, y },
  { loss = 'hinge', C = 1, one = 1, epsilon = 0.1, weights = y.map(() => 1), sparse = false },
) {
  const matrix = sparse ? toSparse(toMatrix(x)) : toMatrix(x);
  const { rows, dispose } = engine.hold(matrix, one, 1);
  onTestFinished(dispose);
  return {
    x: shapeOf(matrix),
    products: rows,
    one,
    norms: Float64Array.from(x, (row) => dot(row, row) + one),
    y: Float64Array.from(y, (value) => (isRegression(loss) ? value : value ? 1 : -1)),
    cost: Float64Array.from(weights, (weight) => C * weight),
    loss: toLoss(loss, isRegression(loss) ? epsilon : 0),
  };
}

/** Solves, and checks the reported bounds against the definitions. By weak duality that proves the optimum. */
function expectProof(solve, data, settings, tolerance) {
  const problem = toProblem(data, settings);
  const bracket = new Bracket(problem, tolerance, idleJob());
  expect(solve(problem, bracket)).toBe('converged');
  const { y, cost, loss } = problem;
  const rows = data.x.map((row) => [...row, problem.one]);
  const { w, beta = y.map(() => 0) } = bracket;
  const lossOf = (row, i) => cost[i] * losses[settings.loss](y[i], dot(row, w), loss.epsilon);
  const primal = rows.reduce((sum, row, i) => sum + lossOf(row, i), dot(w, w) / 2);
  const dual = dualOf(rows, y, cost, beta, settings.loss, loss.epsilon);
  expect(Math.abs(bracket.objective - primal)).toBeLessThanOrEqual(1e-9 * primal);
  expect(Math.abs(bracket.bound - dual)).toBeLessThanOrEqual(1e-9 * primal);
  expect(primal - dual).toBeLessThanOrEqual((tolerance + 1e-9) * primal);
  return bracket;
}

const dataFor = (loss, shape = {}) => linearData({ classes: isRegression(loss) ? 0 : 2, ...shape });

describe('the duality gap, worked out independently', () => {
  it.each([
    ['dual coordinate descent', solveByDualCd, dualLosses],
    ["Newton's method", solveByNewton, Object.keys(losses)],
  ])('closes under %s on any small problem', (_, solve, names) => {
    const problems = fc.record({
      loss: fc.constantFrom(...names),
      rows: fc.integer({ min: 2, max: 80 }),
      columns: fc.integer({ min: 1, max: 40 }),
      seed: fc.nat(1000),
      C: fc.constantFrom(0.01, 1, 100),
      one: fc.constantFrom(0, 1),
      epsilon: fc.constantFrom(0, 0.1, 1),
      sparse: fc.boolean(),
    });
    const holds = ({ rows, columns, seed, ...settings }) => {
      const random = createRandom(seed);
      const weights = Array.from({ length: rows }, () => 0.1 + 3 * random.next());
      expectProof(solve, dataFor(settings.loss, { rows, columns, seed }), { ...settings, weights }, 1e-9);
    };
    fc.assert(fc.property(problems, holds), { seed: 1, numRuns: 40 });
  });

  it.each([false, true])('closes when only the rows near the margin are stepped on (free: %s)', (free) => {
    const data = linearData({ rows: 40_000, columns: 4, noise: 0.2 });
    const given = toProblem(data, {});
    const problem = { ...given, free, norms: given.norms.map((norm) => norm - Number(free)) };
    const select = vi.spyOn(problem.products, 'select');
    const bracket = new Bracket(problem, 1e-7, idleJob());
    warmUp(problem, bracket, createRandom(0));
    expect(select).toHaveBeenCalledTimes(2);
    expect(bracket.gap).toBeLessThan(1e-3);
    const optimum = new Bracket(problem, 1e-7, idleJob());
    expect(solveByNewton(problem, optimum)).toBe('converged');
    expect(bracket.bound).toBeLessThanOrEqual(optimum.objective);
    expect(bracket.objective).toBeGreaterThanOrEqual(optimum.bound);
  });

  it.each(dualLosses)('closes for the %s loss on tall data, which starts from a sample', (loss) => {
    expectProof(solveByDualCd, dataFor(loss, { rows: 12_000, columns: 5 }), { loss, sparse: true }, 1e-7);
  });

  it.each(dualLosses)('closes for the %s loss when the working set is copied', (loss) => {
    expectProof(solveByDualCd, dataFor(loss, { rows: 8000, columns: 8 }), { loss, C: 0.01 }, 1e-5);
  });

  it.each(['logistic', 'squared-hinge'])('closes for the %s loss on data too wide to factor', (loss) => {
    expectProof(
      solveByNewton,
      dataFor(loss, { rows: 150, columns: 2500, zeros: 0.99 }),
      { loss, sparse: true },
      1e-9,
    );
  });

  it('closes by sweeps alone, and shrinking spares most visits', () => {
    const data = linearData({ rows: 1500, columns: 30, noise: 0.1 });
    let sweeps = 0;
    const countSweeps = (problem, bracket) => {
      const poll = bracket.poll.bind(bracket);
      bracket.poll = () => (sweeps++, poll());
      return solveByDualCd(problem, bracket);
    };
    const { steps } = expectProof(countSweeps, data, { loss: 'hinge', C: 0.1 }, 1e-4);
    expect(steps).toBeLessThan(0.25 * sweeps * 1500);
    expect(steps).toBeLessThan(30 * 1500);
  });
});

const learners = [
  ...dualLosses.map((loss) => ({ name: 'dualCd', make: dualCd, loss })),
  ...['logistic', 'squared-hinge', 'squared-epsilon-insensitive'].map((loss) => ({
    name: 'newton',
    make: newton,
    loss,
  })),
  { name: 'cuttingPlane', make: (options) => cuttingPlane({ ...options, loss: undefined }), loss: 'hinge' },
];

describe.each(learners)('$name with the $loss loss', ({ make, loss }) => {
  const data = linearData({ rows: 90, classes: isRegression(loss) ? 0 : 3 });
  const learner = make({ loss, C: 0.5, tolerance: 1e-10 });

  it('reports the objective of the model that it gives', async () => {
    const model = await learner.fit(data);
    expect(model.report).toMatchObject({ stop: 'converged', engine: engine.name, warnings: [] });
    expect(model.report.gap).toBeLessThanOrEqual(1e-10);
    expect(model.report.objective).toBeCloseTo(primalOf(model, data), 8);
  });

  it('gives one model for dense and sparse rows, and for C and its lambda', async () => {
    const sparse = { ...data, x: toSparse(toMatrix(data.x)) };
    const other = await make({ loss, lambda: 1 / 45, tolerance: 1e-10 }).fit(sparse);
    expect(scoreDifference(await learner.fit(data), other, data.x)).toBeLessThan(1e-4);
  });

  it('treats weights as repetition and deletion', async () => {
    const weights = data.y.map((_, i) => i % 3);
    const repeat = (values) => values.flatMap((value, i) => Array(weights[i]).fill(value));
    const repeated = await learner.fit({ x: repeat(data.x), y: repeat(data.y) });
    expect(scoreDifference(await learner.fit({ ...data, weights }), repeated, data.x)).toBeLessThan(1e-4);
  });

  it('reaches the same optimum from another model', async () => {
    const start = await make({ loss, C: 5 }).fit(data);
    expect(scoreDifference(await learner.fit(data, { start }), await learner.fit(data), data.x)).toBeLessThan(
      1e-4,
    );
  });
});

describe('dualCd', () => {
  it.each(['auto', 'wasm'])(
    'gives one model on any number of threads, with the engine %s',
    async (engine) => {
      const data = linearData({ rows: 1500, columns: 30, classes: 5 });
      const alone = await dualCd().fit(data, { engine, threads: 1 });
      const shared = await dualCd().fit(data, { engine, threads: 3 });
      expect(shared.report.threads).toBe(3);
      expect(shared.data).toEqual(alone.data);
    },
  );

  it('gives a gap that covers its distance from the optimum', async () => {
    const data = linearData({ rows: 600, columns: 40 });
    const loose = (await dualCd({ tolerance: 0.05 }).fit(data)).report;
    const best = (await cuttingPlane({ tolerance: 1e-4 }).fit(data)).report.objective;
    expect(loose.objective).toBeGreaterThan(best);
    expect(loose.objective * (1 - loose.gap)).toBeLessThanOrEqual(best);
  });

  it('does less work from a nearby model', async () => {
    const data = linearData({ rows: 3000, columns: 10 });
    const start = await dualCd({ C: 0.9 }).fit(data);
    const cold = await dualCd().fit(data);
    const warm = await dualCd().fit(data, { start });
    expect(warm.report.stop).toBe('converged');
    expect(warm.report.steps).toBeLessThan(cold.report.steps / 2);
  });

  it.each([1e-8, 1e-3, 1, 1e3, 1e8])('converges on targets of size %d', async (size) => {
    const { x, y } = linearData({ rows: 2000, columns: 15, classes: 0 });
    for (const loss of ['epsilon-insensitive', 'squared-epsilon-insensitive']) {
      const { report } = await dualCd({ loss, epsilon: 0.1 * size }).fit({
        x,
        y: y.map((value) => value * size),
      });
      expect(report.stop).toBe('converged');
    }
  });

  it('treats a class weight as a weight on the rows of that class', async () => {
    const data = linearData({ classes: 3 });
    const byClass = await dualCd({ classWeights: { 1: 4 } }).fit(data);
    const byRow = await dualCd().fit({ ...data, weights: data.y.map((label) => (label === 1 ? 4 : 1)) });
    expect(byClass.data).toEqual(byRow.data);
  });

  it('has no intercept without a bias, and a penalised one with it', async () => {
    const data = linearData();
    const constant = await dualCd({ bias: false }).fit({ ...data, x: data.x.map((row) => [...row, 1]) });
    const { weights, intercepts } = (await dualCd().fit(data)).data;
    expect([...constant.data.intercepts]).toEqual([0]);
    expect(maxDifference([...weights, ...intercepts], constant.data.weights)).toBeLessThan(1e-4);
  });
});

describe('many classes on sparse rows, which open together', () => {
  const plain = linearData({ rows: 300, columns: 150, classes: 19, zeros: 0.9 });
  plain.x[7].fill(0);
  const weights = plain.y.map((_, i) => 1 + (i % 3));
  const scaled = (size) => ({ ...plain, weights, x: plain.x.map((row) => row.map((value) => value * size)) });
  const sparse = (data) => ({ ...data, x: toSparse(toMatrix(data.x)) });

  it.each([
    [{ loss: 'hinge', C: 0.1 }, 1],
    [{ loss: 'squared-hinge', intercept: 'free' }, 1],
    [{ loss: 'hinge', bias: false, C: 1e59 }, 1e-30],
  ])('reach the optimum of dense rows with %o, on values of size %d', async (options, size) => {
    const data = scaled(size);
    const learner = dualCd({ ...options, tolerance: 1e-7 });
    const model = await learner.fit(sparse(data));
    expect(model.report.stop).toBe('converged');
    expect(primalOf(model, data) / (await learner.fit(data)).report.objective).toBeCloseTo(1, 6);
  });

  it.each(['auto', 'wasm'])('come out the same however the threads share them, on %s', async (engine) => {
    const fit = async (threads) => (await dualCd().fit(sparse(plain), { engine, threads })).data;
    expect(await fit(3)).toEqual(await fit(1));
  });
});

it('gives every class its turn under a time limit', async () => {
  // Each reading of the clock takes a millisecond, and no class can be solved in the 100 that all of them have.
  let now = 0;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now++);
  onTestFinished(() => clock.mockRestore());
  const data = linearData({ rows: 60, classes: 4 });
  const learner = dualCd({ C: 100, tolerance: 1e-300 });
  const { report, data: model } = await learner.fit(data, { timeLimit: 0.1 });
  expect(report.stop).toBe('time-limit');
  expect([...model.intercepts]).not.toContain(0);
});

describe('cutting planes', () => {
  const data = linearData({ rows: 120 });
  function iterates(problem, count) {
    const found = [];
    for (const iterate of cuttingPlanes(problem, new Float64Array(7)))
      if (found.push(iterate) === count) break;
    return found;
  }

  it('raise the small problem’s value to the optimum, and never past it', async () => {
    const optimum = (await dualCd().fit(data)).report.objective;
    const bounds = iterates(toProblem(data, {}), 150).map(({ bound }) => bound);
    bounds.slice(1).forEach((bound, k) => expect(bound).toBeGreaterThanOrEqual(bounds[k] - 1e-9));
    expect(bounds.at(-1)).toBeLessThanOrEqual(optimum + 1e-9);
    expect(bounds.at(-1)).toBeGreaterThan(optimum * (1 - 1e-5));
  });

  it('take the same path when every row is repeated ten times at the same lambda', () => {
    const tenfold = { x: Array(10).fill(data.x).flat(), y: Array(10).fill(data.y).flat() };
    const once = iterates(toProblem(data, {}), 20);
    const again = iterates(toProblem(tenfold, { C: 0.1 }), 20);
    expect(maxDifference(once[19].w, once[18].w)).toBeGreaterThan(1e-3);
    once.forEach(({ w }, k) => expect(maxDifference(w, again[k].w)).toBeLessThan(1e-7));
  });
});
