import { createRandom } from '@svmlab/core';
import { load, read, save, train, tune } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { workspace } from './support.js';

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

it('blames the data when a sparse matrix lacks its indices, or there are no rows to tune on', async () => {
  const x = { kind: 'sparse', rows: 2, columns: 3, values: new Float64Array(3) };
  await expect(train({ x, y: [0, 1] })).rejects.toMatchObject({ code: 'invalid-data' });
  const empty = { kind: 'dense', rows: 0, columns: 2, values: new Float64Array(0) };
  await expect(tune({ x: empty, y: [] })).rejects.toMatchObject({ code: 'invalid-data' });
});
