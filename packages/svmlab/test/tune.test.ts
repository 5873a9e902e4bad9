import { createRandom } from '@svmlab/core';
import { runTask } from '@svmlab/engine';
import {
  blobs,
  crossValidate,
  deserialize,
  evaluate,
  explain,
  serialize,
  train,
  tunableKernel,
  tune,
} from 'svmlab';
import { describe, expect, it } from 'vitest';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Rows of normal values, and an answer for each. */
function matrix(rows, columns, answer, seed = 1) {
  const random = createRandom(seed);
  const x = times(rows, () => times(columns, () => random.normal()));
  return { x, y: x.map((row) => answer(row, random.normal())) };
}

const asTable = ({ x, y }) =>
  x.map((row, i) => ({ ...Object.fromEntries(row.map((value, j) => [`c${j}`, value])), y: y[i] }));
const wave = ([a, b], noise) => Math.sin(2 * a) + a * b + 0.1 * noise;
const side = (row, noise) => (wave(row, 3 * noise) > 0 ? 'up' : 'down');
const values = ({ cells }, name) => cells.map(({ parameters }) => parameters[name]);

describe('the path along C', () => {
  const two = matrix(240, 2, side);
  const numbers = matrix(200, 2, wave);
  const three = matrix(210, 2, (row, noise) => Math.max(-1, Math.min(1, Math.round(wave(row, noise)))));
  const wide = matrix(260, 60, side);
  const C = [0.1, 1, 30, 1e4, 1e5];

  it.each([
    [
      'weighted rows and classes',
      { ...two, weights: times(240, (i) => i % 3) },
      { classWeights: 'balanced', metric: 'roc-auc' },
      { C },
    ],
    ['no bias', two, { bias: false, metric: 'pr-auc' }, { C }],
    ['three classes', three, { metric: 'roc-auc' }, { C }],
    ['a regression', numbers, { epsilon: 0.05 }, { C: C.slice(0, 3) }],
    [
      'a reshaped regression',
      { ...numbers, y: numbers.y.map(Math.exp) },
      { compressTarget: true, weighColumns: true },
      { C: [1, 8] },
    ],
    ['nu-svr', numbers, { task: 'nu-svr' }, { C: C.slice(0, 3) }],
    ['nu-svc', two, { task: 'nu-svc', metric: 'roc-auc' }, { nu: [0.4, 0.6] }],
    ['wide rows that share a store', wide, { scale: 'none', gamma: 0.01, metric: 'roc-auc' }, { C }],
  ])('scores %s as separate fits do', async (_, data, own, grid) => {
    const options = { scale: 'standard', gamma: 2, tolerance: 1e-5, folds: 2, ...own };
    const { cells } = await tune(data, { ...options, grid, refit: false });
    expect(cells.length).toBe(Object.values(grid)[0].length);
    for (const { parameters, scores } of cells) {
      const apart = await crossValidate(data, { ...options, ...parameters });
      expect(scores).toEqual(apart.scores.map((score) => expect.closeTo(score, 2.5)));
    }
  });

  it('ends a cell by counted work, and does not let it win by luck', async () => {
    const noise = matrix(1500, 3, (_, flip) => flip > 0);
    const options = { kernel: 'poly', degree: 7, gamma: 3, coef0: 1, folds: 2, refit: false };
    const { cells, best } = await tune(noise, { ...options, grid: { C: [1e-9, 1e6, 1e7] } });
    expect([cells.map(({ stop }) => stop), best.parameters]).toEqual([
      ['converged', 'time-limit', 'time-limit'],
      { C: 1e-9 },
    ]);
  });
});

describe('the default search', () => {
  it('finds the same cells and model on any number of threads, whatever order its tasks end in', async () => {
    const rows = asTable(matrix(300, 3, side));
    let tasks = 0;
    const executor = {
      async submit(task, input, job) {
        await new Promise((resolve) => setTimeout(resolve, tasks++ % 3 ? 0 : 5));
        return runTask(task, structuredClone(input), { ...job, executor: undefined });
      },
    };
    const outcome = async (run) => {
      const { cells, model } = await tune(rows, { target: 'y', ...run });
      return [cells.map(({ parameters, scores }) => [parameters, scores]), serialize(model)];
    };
    expect(await outcome({ threads: 3, executor })).toEqual(await outcome({ threads: 1 }));
  });

  it('takes the simplest of the cells that the folds cannot tell apart', async () => {
    const grid = { C: [2, 512, 8192], gamma: [0.002, 0.03] };
    const { best, cells, warnings } = await tune(
      matrix(300, 2, ([a, b], noise) => a + b + noise > 0),
      { grid },
    );
    const top = cells.reduce((a, b) => (b.score > a.score ? b : a));
    expect([best.parameters.C, top.parameters.C > 2, warnings]).toEqual([2, true, []]);
  });

  it.each(['adaptive', 'grid'])('goes past the edge of its first cells, by %s', async (method) => {
    const stripes = matrix(600, 1, ([a]) => Math.sin(14 * a) > 0);
    const tuned = await tune(stripes, { method, C: 8 });
    expect(tuned.best.parameters.gamma).toBeGreaterThan(8);
    expect([tuned.best.score > 0.85, tuned.edges, tuned.warnings]).toEqual([true, [], []]);
  });

  it('searches only what a grid names, and leaves a matrix in its shape', async () => {
    const data = matrix(120, 3, wave);
    const named = await tune(asTable(data), { target: 'y', grid: { C: [1, 2] } });
    expect([named.cells.map(({ parameters }) => parameters), named.model.data.steps]).toEqual([
      [{ C: 1 }, { C: 2 }],
      undefined,
    ]);
    expect(Object.keys((await tune(data)).best.parameters)).toEqual(['C', 'gamma', 'epsilon']);
  });

  it('uses a matrix that is scaled already as it is', async () => {
    const { x, y } = matrix(120, 2, side);
    const scaled = { x: x.map((row) => row.map(Math.tanh)), y };
    const { best, model } = await tune(scaled);
    expect(model.data).toEqual((await train(scaled, best.parameters)).data);
  });

  it('narrows the tube where there is little noise, and searches ν', async () => {
    const smooth = matrix(200, 1, ([a]) => Math.sin(a));
    const { best } = await tune(smooth);
    expect([best.parameters.epsilon < 0.02, best.score < 0.03]).toEqual([true, true]);
    expect(new Set(values(await tune(matrix(120, 2, wave), { task: 'nu-svr' }), 'nu')).size).toBeGreaterThan(
      2,
    );
    expect(new Set(values(await tune(matrix(120, 2, side), { task: 'nu-svc' }), 'nu')).size).toBeGreaterThan(
      2,
    );
  });

  it('drops hopeless cells early, and gives only the best more rows', async () => {
    const middling = await tune(matrix(1000, 2, side), { refit: false });
    expect(
      middling.cells.filter(({ dropped, scores }) => dropped && scores.length < 3).length,
    ).toBeGreaterThan(5);
    const { cells, best } = await tune(blobs({ rows: 7000, seed: 1 }), { refit: false });
    const larger = cells.filter(({ rows }) => rows === best.rows);
    expect([best.rows > 5000, larger.length < cells.length / 2]).toEqual([true, true]);
  });

  it('reports a score with the luck of the winner taken out', async () => {
    const found = [];
    for (let seed = 1; seed <= 12; seed++) {
      const { x } = matrix(100, 4, () => 0, seed);
      const { best, cells } = await tune({ x, y: times(100, (i) => i % 2) }, { refit: false });
      found.push([best.score, Math.max(...cells.flatMap(({ score, dropped }) => (dropped ? [] : score)))]);
    }
    const [reported, highest] = [0, 1].map((k) => sum(found.map((pair) => pair[k])) / found.length);
    expect(highest).toBeGreaterThan(0.54);
    expect(Math.abs(reported - 0.5)).toBeLessThan(0.03);
  });

  it('searches the parameters that a kernel declares, and loads the winner with that kernel', async () => {
    const cauchy = tunableKernel(
      'cauchy',
      { width: [1e-4, 1, 1e4, 1e8] },
      (u, v, { width }) => 1 / (1 + ((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2) / width),
    );
    const data = matrix(80, 2, ([a, b]) => a * b > 0);
    const { best, model } = await tune(data, { kernel: cauchy, C: 10 });
    expect([cauchy.id, best.parameters.kernel.id]).toEqual(['cauchy(width=10000)', 'cauchy(width=1)']);
    expect(deserialize(serialize(model), { plugins: [cauchy] }).predict(data.x)).toEqual(
      model.predict(data.x),
    );
    expect(() => tunableKernel('k', { width: [] }, () => 1)).toThrow(/a list of numbers/);
  });

  it('gives its best model so far after an abort, and says how far it has got', async () => {
    const controller = new AbortController();
    const data = matrix(600, 2, side);
    const onProgress = ({ phase }) => /best accuracy \d/.test(phase) && controller.abort();
    const { stop, model, warnings } = await tune(asTable(data), {
      target: 'y',
      signal: controller.signal,
      onProgress,
    });
    expect([stop, warnings.join()]).toEqual(['aborted', expect.stringMatching(/was aborted/)]);
    expect((await evaluate(model, asTable(matrix(300, 2, side, 2)))).accuracy).toBeGreaterThan(0.8);
  });
});

describe('on a table', () => {
  const tuned = async (make) => {
    const { model, best } = await tune(asTable(make(400, 1)), { target: 'y' });
    const test = asTable(make(1000, 2));
    return { model, best, test, scores: await evaluate(model, test) };
  };

  it('loses almost nothing to 25 columns of noise, and explain shows their weights', async () => {
    const smooth = ([a, b, c], noise) => Math.sin(a + b) + 0.5 * c + 0.2 * noise;
    const clean = await tuned((rows, seed) => matrix(rows, 3, smooth, seed));
    const { model, best, scores } = await tuned((rows, seed) => matrix(rows, 28, smooth, seed));
    expect(scores.rmse).toBeLessThan(1.1 * clean.scores.rmse);
    expect(best.score / scores.rmse).toBeCloseTo(1, 0.5);
    const { columnWeights } = await explain(deserialize(serialize(model)));
    expect(
      columnWeights
        .slice(0, 3)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['c0', 'c1', 'c2']);
    expect(columnWeights[3].weight).toBeLessThan(columnWeights[2].weight / 4);
  });

  it('draws in long tails, and still predicts and explains in the units of the target', async () => {
    const { model, best, test } = await tuned((rows, seed) => {
      const { x, y } = matrix(rows, 2, ([a, b], noise) => Math.exp(0.9 * a + 0.7 * b + 0.02 * noise), seed);
      return { x: x.map((row) => row.map((value) => Math.exp(1.5 * value))), y };
    });
    expect(best.parameters).toMatchObject({ compressTails: true, compressTarget: true });
    const predicted = model.predict(test);
    expect(test.filter(({ y }, i) => Math.abs(predicted[i] / y - 1) < 0.25).length).toBeGreaterThan(850);
    expect(deserialize(serialize(model)).predict(test)).toEqual(predicted);
    const { score, reference, features } = (await explain(model, test, { row: 3 })).prediction;
    expect([score, reference + sum(features.map(({ contribution }) => contribution))]).toEqual(
      times(2, () => expect.closeTo(predicted[3], 3)),
    );
  });

  it('finds detail that shows only between near rows', async () => {
    const map = matrix(1500, 6, ([a, b], noise) => Math.sin(30 * a) + b + 0.1 * noise);
    const { columnWeights } = await explain(await train(asTable(map), { target: 'y', weighColumns: true }));
    expect(columnWeights.slice(0, 2).map(({ name }) => name)).toEqual(['c0', 'c1']);
    expect(columnWeights[0].weight).toBeGreaterThan(8 * columnWeights[1].weight);
  });

  it('keeps a trend in time beside the weights, and goes on from a model that has them', async () => {
    const { x, y } = matrix(300, 2, wave);
    const rows = asTable({ x, y: y.map((value, i) => value + i / 20) }).map((row, i) => ({
      date: new Date(864e5 * i),
      ...row,
    }));
    const options = { target: 'y', weighColumns: true, C: 8 };
    const model = await train(rows, options);
    expect([!!model.data.trend, (await evaluate(model, rows)).r2 > 0.98]).toEqual([true, true]);
    expect((await train(rows, { ...options, start: model })).report.steps).toBeLessThan(
      model.report.steps / 5,
    );
  });

  it.each([
    [{ compressTarget: true }, /is for a regression/],
    [{ task: 'one-class', weighColumns: true }, /needs answers/],
  ])('refuses %o', async (options, message) => {
    await expect(train(asTable(matrix(30, 2, side)), { target: 'y', ...options })).rejects.toThrow(message);
  });
});
