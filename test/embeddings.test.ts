/** An embedding keeps its distances, as a matrix, a tensor or a list in each row. */
import { denseRow } from '@svmlab/core';
import { evaluate, read, train, tune } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { dataPath, describeWithData } from './support/resources.js';
import { seeded, times } from './support/samples.js';

/** As transformers.js has it, with getters. */
class Tensor {
  #rows;
  constructor(rows) {
    this.#rows = rows;
  }
  get dims() {
    return [this.#rows.length, this.#rows[0].length];
  }
  get data() {
    return Float32Array.from(this.#rows.flat());
  }
}

const forms = {
  matrix: (x, y) => [{ x, y }, {}],
  tensor: (x, y) => [{ x: new Tensor(x), y }, {}],
  list: (x, y) => [x.map((vector, i) => ({ vector, y: y[i] })), { target: 'y' }],
  'tensor in each row': (x, y) => [
    x.map((row, i) => ({ vector: new Tensor([row]), y: y[i] })),
    { target: 'y' },
  ],
};

const { normal } = seeded(1);
const y = times(60, (i) => i % 3);
const vectors = y.map((c) => times(48, (j) => normal() + 2 * (j % 3 === c) - 0.7));
const scaleOf = (model) => model.report.options.scale ?? 'none';

describe.each(Object.entries(forms))('as a %s', (_, form) => {
  async function scales(x, answers = y, more = {}) {
    const [data, options] = form(x, answers);
    const tuned = await tune(data, { ...options, ...more, grid: { C: [1] }, folds: 2 });
    return [await train(data, { ...options, ...more }), tuned.model].map(scaleOf);
  }

  it('it is used as it is, to classify or to regress', async () => {
    expect(await scales(vectors)).toEqual(['none', 'none']);
    expect(
      await scales(
        vectors,
        vectors.map(([a, b]) => a + b),
      ),
    ).toEqual(['none', 'none']);
  });

  it('it is standardised on request, or if one number would drown the rest', async () => {
    expect(await scales(vectors, y, { scale: 'standard' })).toEqual(['standard', 'standard']);
    expect(await scales(vectors.map((row) => row.with(0, 500 * row[0])))).toEqual(['standard', 'standard']);
  });
});

it('beside other columns it has one scale, and varies as much as they do', async () => {
  const rows = vectors.map((vector, i) => ({ age: 20 + i, vector, mass: (i * 37) % 100, y: y[i] }));
  const { scales } = (await train(rows, { target: 'y' })).data.scaling;
  const variance = (j) => {
    const mean = vectors.reduce((total, row) => total + row[j] / 60, 0);
    return vectors.reduce((total, row) => total + (row[j] - mean) ** 2 / 60, 0);
  };
  const scale = Math.sqrt(times(48, variance).reduce((a, b) => a + b) / 2);
  expect([...scales.subarray(1, 49)]).toEqual(times(48, () => expect.closeTo(scale, 9)));
});

describeWithData('the intents', () => {
  async function part(name) {
    const path = (side) => dataPath(`embeddings/intents.${name}.${side}.npy`);
    const data = await read(path('x'), { labels: path('y') });
    return [times(data.x.rows, (i) => [...denseRow(data.x, i)]), Array.from(data.y, (c) => `intent ${c}`)];
  }

  it.each(['matrix', 'tensor', 'list'])(
    'reach an accuracy of 0.91 by default as a %s',
    { timeout: 60_000 },
    async (name) => {
      const model = await train(...forms[name](...(await part('train'))));
      const [test] = forms[name](...(await part('test')));
      expect((await evaluate(model, test)).accuracy).toBeGreaterThan(0.91);
    },
  );
});
