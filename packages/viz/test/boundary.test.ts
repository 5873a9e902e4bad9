import { plotBoundary } from '@svmlab/viz';
import { describe, expect, it } from 'vitest';

function pointsOf(x) {
  if (Array.isArray(x)) return x;
  return Array.from({ length: x.rows }, (_, i) =>
    x.kind === 'table' ? x.columns.map(({ values }) => values[i]) : [x.values[2 * i], x.values[2 * i + 1]],
  );
}

/** The boundary is the circle of radius 2, and the margins those of radius 1.5 and 2.5. */
function ringModel(classes = ['in', 'out']) {
  const scores = (x) => pointsOf(x).map(([u, v]) => 2 * (Math.hypot(u, v) - 2));
  return {
    task: 'classification',
    classes,
    predictBatch: async (x) => scores(x).map((score) => classes[score > 0 ? 1 : 0]),
    decisionBatch: async (x) => ({ values: Float64Array.from(scores(x)) }),
  };
}

const x = [
  [-3, -3],
  [3, 4],
  [0, 1],
  [1, 0],
];
const data = { x, y: ['out', 'out', 'in', 'in'] };
const named = (figure, name) => figure.data.find((trace) => trace.name === name);
const within = (value, [low, high]) => value !== null && value >= low && value <= high;

function visible(figure, trace) {
  const { xaxis, yaxis } = figure.layout;
  return trace.x
    .map((u, k) => [u, trace.y[k]])
    .filter(([u, v]) => within(u, xaxis.range) && within(v, yaxis.range));
}

/** How many times a path winds round a point. */
function winding({ x, y }, [u, v]) {
  let turns = 0;
  for (let k = 1; k < x.length; k++) {
    if (x[k] === null || x[k - 1] === null || y[k] > v === y[k - 1] > v) continue;
    if (x[k - 1] + ((v - y[k - 1]) / (y[k] - y[k - 1])) * (x[k] - x[k - 1]) > u)
      turns += Math.sign(y[k] - y[k - 1]);
  }
  return Math.abs(turns);
}

describe('plotBoundary', () => {
  it('puts the boundary and the margins within a pixel of where they are', async () => {
    const figure = await plotBoundary(ringModel(), data);
    const radii = (name) => visible(figure, named(figure, name)).map((point) => Math.hypot(...point));
    expect(radii('boundary').length).toBeGreaterThan(100);
    expect(Math.max(...radii('boundary').map((radius) => Math.abs(radius - 2)))).toBeLessThan(0.002);
    expect(new Set(radii('margins').map((radius) => radius.toFixed(2)))).toEqual(new Set(['1.50', '2.50']));
  });

  it('fills each place with the colour of its class and of no other, holes included', async () => {
    const classOf = ([u, v]) => (Math.hypot(u, v) < 1 ? 'a' : u > 2 ? 'b' : 'c');
    const model = {
      task: 'classification',
      classes: ['a', 'b', 'c'],
      predictBatch: async (rows) => pointsOf(rows).map(classOf),
    };
    const figure = await plotBoundary(model, { x, y: ['a', 'b', 'c', 'c'] });
    const regions = figure.data.filter((trace) => trace.fill);
    for (const point of [
      [0, 0.01],
      [2.1, 0.3],
      [1.9, 0.3],
      [-3.47, -3.55],
      [3.47, 4.55],
    ]) {
      const colours = regions.filter((region) => winding(region, point)).map((region) => region.fillcolor);
      expect(colours).toEqual([named(figure, classOf(point)).marker.color]);
    }
    expect(named(figure, 'margins')).toBeUndefined();
  });

  it('draws the rows by class, also a class the model never saw, and rings the support vectors', async () => {
    const figure = await plotBoundary(
      ringModel(),
      { x, y: ['out', 'new', 'in', 'in'] },
      { supportVectors: Int32Array.of(0, 3) },
    );
    expect(named(figure, 'in')).toMatchObject({ x: [0, 1], y: [1, 0] });
    expect(named(figure, 'new')).toMatchObject({ x: [3], y: [4] });
    expect(named(figure, 'support vectors')).toMatchObject({ x: [-3, 1], y: [-3, 0] });
  });

  it('names the axes after a table’s columns, and says that incomplete rows are left out', async () => {
    const column = (name, values) => ({ type: 'numeric', name, values: Float64Array.from(values) });
    const table = {
      kind: 'table',
      rows: 4,
      columns: [column('bill', [-3, 3, 0, NaN]), column('mass', [-3, 4, 1, 0])],
    };
    const { layout } = await plotBoundary(ringModel(), { ...data, x: table });
    expect([layout.xaxis.title.text, layout.yaxis.title.text]).toEqual(['bill', 'mass']);
    expect(layout.title.text).toContain('3 of 4 rows');
  });

  it('shows a one-class model’s rows as it judges them', async () => {
    const figure = await plotBoundary({ ...ringModel([1, -1]), task: 'one-class', classes: [] }, { x });
    expect([named(figure, 'inlier').x, named(figure, 'outlier').x]).toEqual([
      [0, 1],
      [-3, 3],
    ]);
  });

  it('draws a sample of many rows, and says so', async () => {
    const many = Array.from({ length: 200_000 }, (_, i) => [3 * Math.sin(i), 3 * Math.cos(1.7 * i)]);
    const figure = await plotBoundary(ringModel(), { x: many, y: await ringModel().predictBatch(many) });
    expect(named(figure, 'in').x.length + named(figure, 'out').x.length).toBe(2000);
    expect(figure.layout.title.text).toContain('2,000 of 200,000 rows');
  });

  it('keeps a rare class in the sample', async () => {
    const many = Array.from({ length: 100_000 }, (_, i) => [Math.sin(i), Math.cos(i)]);
    const figure = await plotBoundary(ringModel(), {
      x: many,
      y: many.map((_, i) => (i < 3 ? 'out' : 'in')),
    });
    expect(named(figure, 'out').x).toHaveLength(3);
  });

  /** Its boundary is the plane on which a row's values sum to 10. */
  const summing = {
    task: 'classification',
    classes: ['low', 'high'],
    decisionBatch: async ({ rows, values }) => {
      const width = values.length / rows;
      return {
        values: Array.from(
          { length: rows },
          (_, i) => values.subarray(i * width, (i + 1) * width).reduce((a, b) => a + b) - 10,
        ),
      };
    },
    predictBatch: async (rows) =>
      (await summing.decisionBatch(rows)).values.map((score) => (score > 0 ? 'high' : 'low')),
  };

  it('cuts through any two features, with the others at their medians', async () => {
    const rows = [
      [0, 1, 0],
      [9, 3, 1],
      [2, 80, 9],
    ];
    const figure = await plotBoundary(summing, { x: rows, y: ['low', 'high', 'high'] }, { features: [2, 0] });
    expect(named(figure, 'high')).toMatchObject({ x: [1, 9], y: [9, 2] });
    const sums = visible(figure, named(figure, 'boundary')).map(([u, v]) => (u + v).toFixed(1));
    expect(new Set(sums)).toEqual(new Set(['7.0']));
    expect(figure.layout.title.text.replaceAll('<br>', ' ')).toMatch(/medians.*prediction for 100%/);
  });

  it('projects on the directions of most variance, and draws the model on that plane', async () => {
    // The rows spread 6 along (1, 1, 1, 1)/2, 2 along (1, −1, 0, 0)/√2 and hardly at all along (0, 0, 1, −1).
    const rows = [-6, 6].flatMap((a) =>
      [-2, 2].flatMap((b) =>
        [-0.1, 0.1].map((c) => [b / Math.SQRT2, -b / Math.SQRT2, c, -c].map((v) => v + a / 2 + 2)),
      ),
    );
    const figure = await plotBoundary(summing, { x: rows, y: rows.map((_, i) => (i < 4 ? 'low' : 'high')) });
    expect(named(figure, 'high').x).toEqual([6, 6, 6, 6]);
    expect(named(figure, 'high').y.map(Math.abs)).toEqual([2, 2, 2, 2]);
    expect(new Set(visible(figure, named(figure, 'boundary')).map(([u]) => u.toFixed(2)))).toEqual(
      new Set(['1.00']),
    );
  });

  it('takes sparse rows of any width', async () => {
    const wide = {
      kind: 'sparse',
      rows: 3,
      columns: 50_000_000,
      values: Float64Array.of(4, 20, 1, 15),
      indices: Int32Array.of(7, 7, 49_999_999, 49_999_999),
      offsets: Int32Array.of(0, 1, 3, 4),
    };
    const model = { ...summing, classes: ['low', 'high', 'unused'] };
    const figure = await plotBoundary(
      model,
      { x: wide, y: ['low', 'high', 'high'] },
      { features: [7, 49_999_999] },
    );
    expect(named(figure, 'high')).toMatchObject({ x: [20, 0], y: [1, 15] });
    expect(new Set(visible(figure, named(figure, 'boundary')).map(([u, v]) => (u + v).toFixed(1)))).toEqual(
      new Set(['10.0']),
    );
  });

  it.each([
    [ringModel(), { x: [[1]], y: ['in'] }, {}, /needs two numeric features/],
    [ringModel(), data, { features: [0, 2] }, /no feature 2.*from 0 to 1/],
    [ringModel(), data, { features: [1, 1] }, /two different columns/],
    [ringModel(), { x: [{ a: 1, b: 2 }], y: ['in'] }, {}, /fromRows/],
    [ringModel(), { x }, {}, /no labels for 4 rows/],
    [ringModel(), data, { supportVectors: [4] }, /from 0 to 3/],
    [ringModel(), data, { axes: 'ab' }, /two names/],
    [{ task: 'regression' }, data, {}, /regression has no boundary/],
    [Promise.resolve(), data, {}, /forget to await/],
    [null, data, {}, /Pass a fitted classifier/],
  ])('refuses what it cannot draw (%#)', async (model, rows, options, message) => {
    await expect(plotBoundary(model, rows, options)).rejects.toThrow(message);
  });
});

describe('a boundary where the plane would mislead', () => {
  // The class follows a category, which any plane must hold fixed.
  function problem(classes, rows = 240) {
    const along = (step) => new Float64Array(rows).map((_, i) => Math.sin(step * i));
    const codes = new Int32Array(rows).map((_, i) => i % classes.length);
    const columns = [
      { name: 'a', type: 'numeric', values: along(1.1) },
      { name: 'b', type: 'numeric', values: along(2.7) },
      { name: 'kind', type: 'categorical', codes, levels: classes },
    ];
    const width = classes.length === 2 ? 1 : classes.length;
    const scoresOf = (code, a) =>
      width === 1 ? 2 * code - 1 + a / 2 : classes.map((_, c) => Number(c === code) + (c * a) / 20);
    const model = {
      task: 'classification',
      classes,
      predictBatch: async (x) => Array.from(x.columns[2].codes, (code) => classes[code]),
      decisionBatch: async ({ columns: [a, , kind] }) => ({
        columns: width,
        values: Float64Array.from([...kind.codes].flatMap((code, i) => scoresOf(code, a.values[i]))),
      }),
    };
    return [model, { x: { kind: 'table', rows, columns }, y: Array.from(codes, (code) => classes[code]) }];
  }

  it.each([
    [['no', 'yes'], {}, /model's score/],
    [['p', 'q', 'r'], {}, /of the scores/],
    [['p', 'q', 'r'], { features: ['a', 'b'] }, /^a$/],
  ])('has the rows of %j in their own regions, with %j', async (classes, options, across) => {
    const figure = await plotBoundary(...problem(classes), options);
    expect(figure.layout.xaxis.title.text).toMatch(across);
    classes.forEach((label, c) => {
      const points = visible(figure, named(figure, label));
      const inside = points.filter((point) => winding(figure.data[c], point) === 1);
      expect(inside.length / points.length).toBeGreaterThan(options.features ? 0.75 : 0.99);
    });
  });
});
