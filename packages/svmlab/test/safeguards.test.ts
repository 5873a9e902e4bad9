import { createRandom } from '@svmlab/core';
import { runTask } from '@svmlab/engine';
import { blobs, calibrate, crossValidate, evaluate, explain, load, read, save, train, tune } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { refusal } from '../../../test/support/refusal.js';
import { birds, without, workspace } from './support.js';

const { path, write } = workspace();

describe('a feature that gives the target away', () => {
  const random = createRandom(3);
  const leaksOf = async (data) => (await train(data)).report.warnings.filter((text) => text.includes('away'));

  it.each([
    ['classes', (i) => i % 3],
    ['a quantity', (i) => i / 7],
  ])('is named in a matrix, with %s', async (_, target) => {
    const y = Array.from({ length: 200 }, (_, i) => target(i));
    const x = y.map((value) => [random.normal(), 2 * value, value + 3 * random.normal()]);
    expect(await leaksOf({ x, y })).toEqual([expect.stringMatching(/^Column 1, counted from 0/)]);
    expect(await leaksOf({ x: x.map(([a, , c]) => [a, c]), y })).toEqual([]);
  });

  it('has its index in a LIBSVM file', async () => {
    const rows = Array.from(
      { length: 90 },
      (_, i) => `${i % 3 ? -1 : 1} 1:${random.normal()}${i % 3 ? '' : ' 7:1'} 9:1\n`,
    );
    const data = await read(path(write('leak', rows.join(''))));
    expect(await leaksOf(data)).toEqual([expect.stringMatching(/^Feature 7 alone/)]);
  });
});

it("reads LIBSVM's precomputed kernels, and later files as the model's was read", async () => {
  const points = [-2, -1, 1, 2];
  const line = (u, serial) =>
    `${Math.sign(u)} 0:${serial} ${points.map((v, j) => `${j + 1}:${u * v}`).join(' ')}\n`;
  const gram = path(write('gram', points.map((u, i) => line(u, i + 1)).join('')));
  await expect(train(await read(gram), { kernel: 'precomputed' })).rejects.toThrow('{ precomputed: true }');

  const data = await read(gram, { precomputed: true });
  expect(data.source.warnings).toEqual([]);
  await save(await train(data, { kernel: 'precomputed' }), path('gram.model'));
  const model = await load(path('gram.model'));
  const { x } = await read(path(write('later', line(3, 50) + line(-0.5, 0))), { like: model });
  expect(Array.from(model.decision(x).values)).toEqual([expect.closeTo(3, 2), expect.closeTo(-0.5, 2)]);
});

it('goes on past an extreme cell, with no limit given', async () => {
  const x = Array.from({ length: 20 }, (_, i) => [5 + (i % 4)]);
  const options = { kernel: 'poly', degree: 8, scale: 'none', folds: 2, grid: { gamma: [1000, 0.01] } };
  const { cells, stop, model } = await tune({ x, y: x.map((_, i) => i % 2) }, options);
  expect([cells.length, stop, model.classes]).toEqual([2, 'finished', [0, 1]]);
});

it('lets the clock end a cell only when told to', async () => {
  const data = blobs({ rows: 1000, spread: 3, seed: 1 });
  // Runs each task as if the next ten seconds had gone by.
  const executor = {
    submit: (task, input, job) =>
      runTask(task, input, { ...job, executor: undefined, deadline: job.deadline - 10_000 }),
  };
  const options = { grid: { C: [100] }, gamma: 1, folds: 2, refit: false, executor };
  expect((await tune(data, options)).best.stop).toBe('converged');
  expect((await tune(data, { ...options, cellTimeLimit: 1e-6 })).best.stop).toBe('time-limit');
});

it('refuses more fits than a search could keep, and more folds than the rows allow', async () => {
  const data = blobs({ rows: 100_001 });
  const C = Array.from({ length: 101 }, (_, k) => k + 1);
  await expect(tune(data, { grid: { C }, folds: 10_000 })).rejects.toThrow(
    refusal('too-large', /1000000 fits/),
  );
  await expect(crossValidate(data, { folds: 10_000 })).rejects.toThrow(refusal('too-large', /at most 9999/));
});

it('suggests a linear kernel for rows like a text, unless the kernel was chosen', async () => {
  const indices = Int32Array.of(0, 1, 2, 3);
  const offsets = Int32Array.of(0, 1, 2, 3, 4);
  const x = { kind: 'sparse', rows: 4, columns: 5000, values: Float64Array.of(1, 1, 1, 1), indices, offsets };
  const warnings = async (options) => (await train({ x, y: [0, 0, 1, 1] }, options)).report.warnings.join();
  expect(await warnings({})).toContain("kernel: 'linear'");
  expect(await warnings({ kernel: 'rbf' })).not.toContain("kernel: 'linear'");
});

it('lets no row of weight 0 decide whether the target is scaled', async () => {
  const data = { x: [[0], [1], [2], [3]], y: [0.5, 1.5, 2.5, 1e9], weights: [1, 1, 1, 0] };
  expect((await train(data)).data.kind).toBe('expansion');
});

it('counts a row object with no answer when it explains one, and says that it scored fewer', async () => {
  const rows = without(birds(), 'id', 'price');
  const model = await train(rows, { target: 'species' });
  const later = [{ ...rows[0], species: null }, ...rows.slice(1)];
  const { prediction, features } = (await explain(model, later, { row: 1 })).prediction;
  expect(prediction).toBe(rows[1].species);
  expect(Object.fromEntries(features.map(({ name, value }) => [name, value]))).toEqual(
    without(rows, 'species')[1],
  );
  expect(await evaluate(model, later)).toMatchObject({
    rows: 89,
    warnings: [expect.stringMatching(/1 row/)],
  });
  await expect(calibrate(model, { x: rows })).rejects.toThrow('fits afresh');
});

it('blames the data when a sparse matrix lacks its indices, or there are no rows to tune on', async () => {
  const x = { kind: 'sparse', rows: 2, columns: 3, values: new Float64Array(3) };
  await expect(train({ x, y: [0, 1] })).rejects.toMatchObject({ code: 'invalid-data' });
  const empty = { kind: 'dense', rows: 0, columns: 2, values: new Float64Array(0) };
  await expect(tune({ x: empty, y: [] })).rejects.toMatchObject({ code: 'invalid-data' });
});
