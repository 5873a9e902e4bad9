import { subset, toMatrix, toSparse } from '@svmlab/core';
import { customKernel, kernelMatrix, precomputed, rbf } from '@svmlab/kernels';
import { deserialize, inputWarnings, pipelineOf, serialize } from '@svmlab/model';
import { encodeRows } from '@svmlab/model/encoding';
import { block } from '@svmlab/solvers-kernel';
import { dualCd } from '@svmlab/solvers-linear';
import { pipeline, regressionScores } from '@svmlab/workflow';
import { describe, expect, it } from 'vitest';
import { carryStart } from '../dist/prepare/warm-start.js';
import { animals, centroids, clouds, expectClose, refusal, rowsOf, table, times } from './fixtures.js';

async function prepared(data, options) {
  const learner = centroids();
  const model = await pipeline(learner, options).fit(data);
  return { model, rows: learner.fits[0].rows, x: learner.fits[0].data.x };
}

describe('what the learner is given', () => {
  const data = { x: table({ size: [1, 3, null, 8], kind: ['b', 'a', 'b', null] }), y: [0, 1, 0, 1] };

  it('imputes the mean, gives missing its own category, and leaves one-hot columns at 0 and 1', async () => {
    const deviation = Math.sqrt(26 / 4);
    const { rows } = await prepared(data);
    expectClose(rows, [
      [-3 / deviation, 0, 1, 0],
      [-1 / deviation, 1, 0, 0],
      [0, 0, 1, 0],
      [4 / deviation, 0, 0, 1],
    ]);
  });

  it.each([
    ['minmax', [0, 2 / 7, 3 / 7, 1]],
    ['none', [1, 3, 4, 8]],
  ])('scales by %s', async (scale, expected) => {
    expectClose(
      (await prepared(data, { scale })).rows.map(([size]) => size),
      expected,
    );
  });

  it('leaves alone a column of 0s and 1s, and zeroes a constant or empty one', async () => {
    const x = table({ flag: [0, 0, 0, 1], same: [0.1, 0.1, 0.1, 0.1], empty: [null, null, null, null] });
    expect((await prepared({ x, y: data.y })).rows).toEqual([
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
      [1, 0, 0],
    ]);
  });

  it.each([1e-200, 1e200])('standardises values near %s', async (unit) => {
    const { rows } = await prepared({ x: [[unit], [3 * unit]], y: [0, 1] });
    expectClose(rows, [-1, 1]);
  });

  it('counts a weight of 2 as a repeat and a weight of 0 as a deletion', async () => {
    const x = table({ size: [1, 3, null, 8, 1e6], kind: ['b', 'a', 'a', 'b', 'rare'] });
    const all = { x, y: [0, 1, 0, 1, 0] };
    const weighted = (await prepared({ ...all, weights: [2, 1, 1, 1, 0] })).model.data;
    const repeated = (await prepared(subset(all, [0, 0, 1, 2, 3]))).model.data;
    expect(weighted.columns[1]).toEqual({
      type: 'categorical',
      name: 'kind',
      levels: ['a', 'b'],
      fill: 1,
      reading: {},
    });
    expect(repeated.columns[1]).toEqual(weighted.columns[1]);
    expectClose(rowsOf(encodeRows(weighted, x)), rowsOf(encodeRows(repeated, x)), 1e-8);
  });

  it('keeps sparse rows sparse, centring only the columns that are mostly filled', async () => {
    const cells = [
      [2000, 0],
      [2002, 0],
      [0, 0],
      [2006, 5],
    ];
    const { x, rows } = await prepared({ x: toSparse(toMatrix(cells)), y: data.y });
    const dense = (await prepared({ x: cells, y: data.y })).rows;
    expect([x.kind, x.values.length]).toEqual(['sparse', 5]);
    expectClose(
      rows.map(([a, b]) => [a, b + dense[0][1]]),
      dense,
    );
  });

  it('leaves text-like rows unscaled, and warns if asked to scale them', async () => {
    const x = toSparse(toMatrix(times(4, (i) => times(1000, (j) => (j % 100 === i ? 0.3 : 0)))));
    const plain = await prepared({ ...data, x });
    const forced = await prepared({ ...data, x }, { scale: 'minmax' });
    expect([plain.x.values[0], forced.x.values[0]]).toEqual([0.3, 1]);
    expect(plain.model.report).toMatchObject({ options: { scale: 'none' }, warnings: [] });
    expect(forced.model.report.warnings).toEqual([expect.stringMatching(/`scale: 'none'`/)]);
  });

  it('scores sparse rows of any width as it does the dense ones', async () => {
    const model = await pipeline(block()).fit(clouds(60));
    const [narrow, wide] = [[[0.5, 0]], [[0.5, 0, 0, 0, 0]]].map((rows) => toSparse(toMatrix(rows)));
    for (const x of [narrow, wide])
      expectClose(model.decision(x).values, model.decision([[0.5, 0, 0]]).values);
    expect(() => model.predict([[1, 2]])).toThrow(refusal('invalid-data', /2 features .* trained on 3/));
  });

  it('stores one value a cell however many categories there are', async () => {
    const rows = 50_000;
    const x = table({ shop: times(rows, (i) => `shop ${i % 25_000}`), size: times(rows, (i) => i % 7) });
    const model = await pipeline(dualCd()).fit({ x, y: times(rows, (i) => i % 2) });
    const encoded = encodeRows(model.data, x);
    expect([encoded.kind, encoded.columns]).toEqual(['sparse', 25_001]);
    expect(encoded.values.buffer.byteLength).toBeLessThanOrEqual(16 * rows);
    expect(
      model.predict([
        { shop: 'shop 11', size: 3 },
        { shop: 'shop 12', size: 3 },
      ]),
    ).toEqual([1, 0]);
  });

  it('prepares afresh when a user has changed the data between fits', async () => {
    const inner = centroids();
    const learner = pipeline(inner, { scale: 'minmax' });
    const changing = { x: [[0], [2], [4]], y: [0, 1, 1] };
    await learner.fit(changing);
    changing.x[2][0] = 8;
    await learner.fit(changing);
    expect(inner.fits.map(({ rows }) => rows[1][0])).toEqual([0.5, 0.25]);
  });
});

describe('a pipeline model', async () => {
  const data = animals(300);
  const source = { name: '/home/me/animals.csv', layout: { separator: ';' } };
  const model = await pipeline(block()).fit({ x: data.x, y: data.y, target: 'kind', source });

  it('gives the same scores for a table, reordered columns, row objects and plain rows', async () => {
    const expected = model.decision(data.x).values;
    const extra = table({ note: data.y }).columns;
    const forms = [
      { ...data.x, columns: [...extra, ...data.x.columns.toReversed()] },
      data.objects.map(({ mass, tail, coat }) => ({
        coat: coat ?? '',
        other: 1,
        tail: ` ${tail}`,
        ...(mass && { mass }),
      })),
      data.objects.map(Object.values),
    ];
    for (const x of forms) expectClose(model.decision(x).values, expected, 0);
    expect(await model.predictBatch(data.objects)).toEqual(model.predict(data.x));
    expect(model.predict([])).toEqual([]);
  });

  it.each([
    [[{ mass: 1, coat: 'red' }], /no column "tail"/],
    [table({ Mass: [1], tail: [1], coat: ['red'] }), /no column "mass"/],
    [[{ mass: '1,200', tail: 1, coat: 'red' }], /"1,200" is not plainly 1200 or 1\.2/],
    [[{ mass: '7%', tail: 1, coat: 'red' }], /"7%" is not a finite number/],
    [[{ mass: '4,2 kg', tail: 1, coat: 'red' }], /x\[0\], column "mass": "4,2 kg" is not a finite number/],
    [table({ mass: ['1', '0x10'], tail: [1, 1], coat: ['red', 'red'] }), /x\[1\], column "mass"/],
    [table({ mass: [Infinity], tail: [1], coat: ['red'] }), /Infinity is not a finite/],
    [[[1, 2]], /2 values .* 3 columns/],
    [toMatrix([[1, 2, 3]]), /table or row objects/],
    [{ mass: 1, tail: 1, coat: 'red' }, /Put it in an array/],
  ])('refuses rows that do not fit, case %#', (x, message) => {
    expect(() => model.predict(x)).toThrow(refusal('invalid-data', message));
  });

  it('gives one counted warning for unseen categories, and encodes them as none of the known', () => {
    const cells = {
      mass: times(4, () => 3000),
      tail: times(4, () => 0.02),
      coat: ['pink', 'blue', 'blue', 'Red'],
    };
    for (const x of [table(cells), cells.coat.map((coat) => ({ mass: 3000, tail: 0.02, coat }))]) {
      expect(inputWarnings(model, x)).toEqual([
        expect.stringMatching(/^3 cells .* 3 in "coat" \("pink", "blue"\)/),
      ]);
      expect(rowsOf(encodeRows(model.data, x))[1].slice(2)).toEqual([0, 0, 0, 0]);
    }
    expect(inputWarnings(model, data.x)).toEqual([]);
  });

  it('finds categories that come as numbers or booleans, and dates in any form', async () => {
    const when = { type: 'date', name: 'when', values: Float64Array.of(19_000, 19_723) };
    const base = table({ grade: ['1.0', '2.0'], member: ['TRUE', 'FALSE'] });
    const { model, rows } = await prepared({ x: { ...base, columns: [...base.columns, when] }, y: [0, 1] });
    const encode = (when) => rowsOf(encodeRows(model.data, [{ grade: 2, member: false, when }]))[0];
    for (const when of [
      '2024-01-01',
      '2024-01-01 00:00',
      '1 Jan 2024',
      '2024-01-01T02:00:00+02:00',
      new Date(Date.UTC(2024, 0)),
    ])
      expect(encode(when)).toEqual(rows[1]);
    for (const when of ['01/02/2024', '2024-02-30', 19_723])
      expect(() => encode(when)).toThrow(refusal('invalid-data', /column "when".*not a Date/));
  });

  it('is one file, which keeps the layout of its source but not the path', () => {
    const loaded = deserialize(serialize(model));
    expect(loaded.decision(data.objects)).toEqual(model.decision(data.objects));
    expect(pipelineOf(loaded).target).toBe('kind');
    expect(pipelineOf(loaded).source).toEqual({ layout: source.layout });
  });

  it.each([[[7, 9]], [['no', 'yes']], [[false, true]], [[1.2, 1.7]]])(
    'returns the labels %j',
    async ([a, b]) => {
      const x = [[0], [1], [5], [6]];
      const y = [a, a, b, b];
      expect(deserialize(serialize(await pipeline(block()).fit({ x, y }))).predict(x)).toEqual(y);
    },
  );

  it("keeps a user's kernel, and does not scale kernel values", async () => {
    const { x, y } = clouds(40);
    const kernel = customKernel('dot', (u, v) => u[0] * v[0] + u[1] * v[1]);
    const custom = await pipeline(block({ kernel })).fit({ x, y });
    expect(deserialize(serialize(custom), { plugins: [kernel] }).predict(x)).toEqual(custom.predict(x));
    const values = await kernelMatrix(rbf({ gamma: 1 }), x);
    const learner = block({ kernel: precomputed() });
    const [wrapped, bare] = await Promise.all(
      [pipeline(learner), learner].map((l) => l.fit({ x: values, y })),
    );
    expect(wrapped.decision(values)).toEqual(bare.decision(values));
    expect(() => pipeline(learner, { scale: 'standard' })).toThrow(
      refusal('invalid-option', /cannot be scaled/),
    );
  });

  it("keeps a hand-made model's own rule for labels", async () => {
    const inner = centroids();
    const wary = {
      ...inner,
      fit: async (data) => ({ ...(await inner.fit(data)), predict: (x) => times(x.rows, () => 'a') }),
    };
    expect((await pipeline(wary).fit(clouds(20))).predict(clouds(2).x)).toEqual(['a', 'a']);
  });
});

describe('regression targets', () => {
  const { x, score } = animals(200);
  const r2 = async (y, options) =>
    regressionScores(y, await (await pipeline(block({ task: 'svr' }), options).fit({ x, y })).predictBatch(x))
      .r2;

  it('are learnt equally well at any scale, unless that is turned off', async () => {
    const [plain, prices, tiny] = [
      [0, 1],
      [2e5, 1e5],
      [0, 1e-9],
    ].map(([a, b]) => score.map((value) => a + b * value));
    expect(await r2(plain)).toBeGreaterThan(0.9);
    for (const y of [prices, tiny]) expect(await r2(y)).toBeCloseTo(await r2(plain), 3);
    expect(await r2(prices, { scaleTarget: false })).toBeLessThan(0.1);
  });

  it('may be constant', async () => {
    const model = await pipeline(block({ task: 'svr' })).fit({ x, y: score.map(() => 42) });
    expect(model.predict(x)[0]).toBeCloseTo(42);
  });
});

describe('a warm start', () => {
  const all = animals(1500);
  const first = subset(
    { x: all.x, y: all.y },
    times(1400, (i) => i),
  );

  it.each([
    ['added at the end', times(1500, (i) => i)],
    ['added and reordered', times(1500, (i) => 1499 - i)],
  ])('reaches the cold optimum in fewer steps with rows %s', async (_, rows) => {
    const learner = pipeline(block({ C: 10 }));
    const data = subset({ x: all.x, y: all.y }, rows);
    const start = deserialize(serialize(await learner.fit(first)));
    const cold = await learner.fit(data);
    const warm = await learner.fit(data, { start });
    expect(warm.data.scaling).toEqual(cold.data.scaling);
    expect(warm.report.objective / cold.report.objective).toBeCloseTo(1, 4);
    expect(warm.report.steps).toBeLessThan(cold.report.steps);
  });

  it('hands on the same linear function when the units and the categories change', async () => {
    const learner = pipeline(dualCd({ loss: 'epsilon-insensitive' }));
    const start = await learner.fit({
      x: table({ a: [1, 2, 4, 7], k: ['m', 'z', 'm', 'z'] }),
      y: [1, 5, 2, 9],
    });
    const data = { x: table({ k: ['m', 'b', 'z'], a: [10, 30, 80] }), y: [100, 300, 200] };
    const next = (await learner.fit(data, { start })).data;
    const x = encodeRows(next, data.x);
    const { centre, scale } = next.targetScaling;
    expectClose(
      carryStart(start, next, x)
        .predict(x)
        .map((value) => centre + scale * value),
      start.predict(data.x),
    );
  });

  it('refuses a model that no pipeline made', async () => {
    const start = await block().fit(clouds(20));
    await expect(pipeline(block()).fit(first, { start })).rejects.toEqual(
      refusal('invalid-option', /start must/),
    );
  });
});

describe('warnings', () => {
  const { x, y, score } = animals(200);
  const warningsWith = async (cells, target = y, learner = centroids()) => {
    const early = [];
    const data = { x: { ...x, columns: [...x.columns, ...table({ extra: cells }).columns] }, y: target };
    const model = await pipeline(learner).fit(data, {
      onProgress: ({ warning }) => warning && early.push(warning),
    });
    expect(early).toEqual(model.report.warnings);
    return early;
  };
  const leak = [expect.stringMatching(/"extra" alone gives the target away.*`drop`/)];

  it('names a column that gives the target away, before the fit', async () => {
    expect(await warningsWith(y.map((label) => `is ${label}`))).toEqual(leak);
    expect(await warningsWith(y.map((label, i) => (label === 'fox' ? i : 1000 + i)))).toEqual(leak);
    expect(await warningsWith(y.map((label) => (label === 'fox' ? null : 3)))).toEqual(leak);
    expect(
      await warningsWith(
        score.map((value) => 3 * value),
        score,
        block({ task: 'svr' }),
      ),
    ).toEqual(leak);
  });

  it('is not fooled by unique names, a constant in a sorted file, or a merely good column', async () => {
    expect(await warningsWith(y.map((_, i) => `name ${i}`))).toEqual([]);
    expect(
      await warningsWith(
        y.map(() => 5),
        y.toSorted(),
      ),
    ).toEqual([]);
    expect(await warningsWith(score)).toEqual([]);
  });

  it('speaks of unscaled columns only with scaling off', async () => {
    const data = {
      x: [
        [1e7, 0.1],
        [2e7, 0.9],
        [3e7, 0.2],
        [4e7, 0.8],
        [5e7, 0.7],
      ],
      y: [0, 1, 0, 1, 0],
    };
    const warningsOf = async (scale) =>
      (await pipeline(dualCd(), { scale }).fit(data, { timeLimit: 0.5 })).report.warnings;
    expect((await warningsOf('none')).join()).toMatch(/`scale: /);
    expect(await warningsOf('standard')).toEqual([]);
  });
});

it.each([
  [
    {
      x: [
        [1, 2],
        [3, null],
      ],
      y: [0, 1],
    },
    /x\[1\]\[1\] is null/,
  ],
  [{ x: [{ a: 1 }, { a: 2 }], y: [0, 1] }, /fromRows/],
  [{ x: table({ a: [1, 2] }), y: [0] }, /y has 1 entries/],
  [{ x: table({ a: [1, Infinity] }), y: [0, 1] }, /x\[1\], column "a"/],
  [{ x: table({ a: [] }), y: [] }, /no rows/],
  [{ x: table({ a: [1, 2] }), y: [0, 1], weights: [1, -1] }, /weights\[1\]/],
  [undefined, /no x/],
])('refuses bad training data, case %#', async (data, message) => {
  await expect(pipeline(block()).fit(data)).rejects.toEqual(refusal('invalid-data', message));
});
