import { plotBoundary, show, toSvg } from '@svmlab/viz';
import { JSDOM } from 'jsdom';
import { afterEach, describe, expect, it } from 'vitest';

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
    predict: (x) => scores(x).map((score) => classes[score > 0 ? 1 : 0]),
    decision: (x) => ({ values: Float64Array.from(scores(x)) }),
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
  it('puts the boundary and the margins within a pixel of where they are', () => {
    const figure = plotBoundary(ringModel(), data);
    const radii = (name) => visible(figure, named(figure, name)).map((point) => Math.hypot(...point));
    expect(radii('boundary').length).toBeGreaterThan(100);
    expect(Math.max(...radii('boundary').map((radius) => Math.abs(radius - 2)))).toBeLessThan(0.002);
    expect(new Set(radii('margins').map((radius) => radius.toFixed(2)))).toEqual(new Set(['1.50', '2.50']));
  });

  it('fills each place with the colour of its class and of no other, holes included', () => {
    const classOf = ([u, v]) => (Math.hypot(u, v) < 1 ? 'a' : u > 2 ? 'b' : 'c');
    const model = {
      task: 'classification',
      classes: ['a', 'b', 'c'],
      predict: (rows) => pointsOf(rows).map(classOf),
    };
    const figure = plotBoundary(model, { x, y: ['a', 'b', 'c', 'c'] });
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

  it('draws the rows by class, also a class the model never saw, and rings the support vectors', () => {
    const figure = plotBoundary(
      ringModel(),
      { x, y: ['out', 'new', 'in', 'in'] },
      { supportVectors: Int32Array.of(0, 3) },
    );
    expect(named(figure, 'in')).toMatchObject({ x: [0, 1], y: [1, 0] });
    expect(named(figure, 'new')).toMatchObject({ x: [3], y: [4] });
    expect(named(figure, 'support vectors')).toMatchObject({ x: [-3, 1], y: [-3, 0] });
  });

  it('names the axes after a table’s columns, and says that incomplete rows are left out', () => {
    const column = (name, values) => ({ type: 'numeric', name, values: Float64Array.from(values) });
    const table = {
      kind: 'table',
      rows: 4,
      columns: [column('bill', [-3, 3, 0, NaN]), column('mass', [-3, 4, 1, 0])],
    };
    const { layout } = plotBoundary(ringModel(), { ...data, x: table });
    expect([layout.xaxis.title.text, layout.yaxis.title.text]).toEqual(['bill', 'mass']);
    expect(layout.title.text).toContain('3 of 4 rows');
  });

  it('shows a one-class model’s rows as it judges them', () => {
    const figure = plotBoundary({ ...ringModel([1, -1]), task: 'one-class', classes: [] }, { x });
    expect([named(figure, 'inlier').x, named(figure, 'outlier').x]).toEqual([
      [0, 1],
      [-3, 3],
    ]);
  });

  it('draws a sample of many rows, and says so', () => {
    const many = Array.from({ length: 200_000 }, (_, i) => [3 * Math.sin(i), 3 * Math.cos(1.7 * i)]);
    const figure = plotBoundary(ringModel(), { x: many, y: ringModel().predict(many) });
    expect(named(figure, 'in').x.length + named(figure, 'out').x.length).toBe(5000);
    expect(figure.layout.title.text).toContain('5,000 of 200,000 rows');
  });

  it.each([
    [ringModel(), { x: [[1, 2, 3]], y: ['in'] }, {}, /3 features/],
    [ringModel(), { x }, {}, /no labels for 4 rows/],
    [ringModel(), data, { supportVectors: [4] }, /from 0 to 3/],
    [ringModel(), data, { axes: 'ab' }, /two names/],
    [{ task: 'regression' }, data, {}, /regression has no boundary/],
    [Promise.resolve(), data, {}, /Pass a fitted classifier/],
  ])('refuses what it cannot draw (%#)', (model, rows, options, message) => {
    expect(() => plotBoundary(model, rows, options)).toThrow(message);
  });
});

describe('toSvg', () => {
  it.each([
    ['<b>bold</b><br>', '<a href="https://example.com">a &amp; b;</a>'],
    ['$5 to $10', '</text><script>1 < 2</script> %{x} &#36;'],
  ])('keeps %s as text', async (...labels) => {
    const options = { title: `title ${labels[1]}`, axes: [`x ${labels[0]}`, 'y\u0001'] };
    const figure = plotBoundary(ringModel(labels), { x, y: [...labels, ...labels] }, options);
    const before = structuredClone(figure);
    const { document } = new JSDOM(await toSvg(figure), { contentType: 'image/svg+xml' }).window;
    const texts = [...document.querySelectorAll('text')].map((text) => text.textContent);
    expect(texts).toEqual(expect.arrayContaining([...labels, options.title, options.axes[0], 'y\ufffd']));
    expect(document.querySelectorAll('a, script')).toHaveLength(0);
    expect(document.querySelectorAll('.scatterlayer .point')).toHaveLength(4);
    expect(figure).toEqual(before);
  });
});

describe('show', () => {
  const display = Symbol.for('svmlab.display');
  afterEach(() => void delete globalThis[display]);

  it('sends three forms in one bundle', async () => {
    const bundles = [];
    globalThis[display] = (bundle) => bundles.push(bundle);
    const figure = plotBoundary(ringModel(), data, { title: 'a < b &lt; $' });
    await show(figure);
    expect(bundles).toEqual([
      {
        'application/vnd.plotly.v1+json': figure,
        'image/svg+xml': expect.stringMatching(/^<svg/),
        'text/plain': 'Figure: a < b &lt; $',
      },
    ]);
  });

  it('points to toSvg outside a notebook', async () => {
    await expect(show(plotBoundary(ringModel(), data))).rejects.toThrow(/toSvg/);
  });
});
