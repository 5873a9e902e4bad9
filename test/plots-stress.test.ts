/** Awkward data and results give each plot a figure of bounded size, or one of our errors. */
import { JSDOM } from 'jsdom';
import * as lab from 'svmlab';
import { describe, expect, it } from 'vitest';
import { stress } from './support/stress.js';

const MARKUP = '<img src=x onerror=a()>$1$ %{x}&lt;</text>';
const MANY = stress(20_000, 1_000_000);
const list = (length, make) => Array.from({ length }, (_, i) => make(i));

async function check(figure) {
  const json = JSON.stringify(figure);
  expect(json.length).toBeLessThan(1_500_000);
  expect(Math.max(figure.layout.width, figure.layout.height)).toBeLessThan(1500);
  expect(json).not.toMatch(/NaN|undefined|Infinity|\[object|<img|<\/text|\$1/);
  expect(json).not.toMatch(/"range":\[[^\]]*null/);
  if (!stress(false, true)) return;
  const svg = await lab.toSvg(figure);
  expect(svg.length).toBeLessThan(1_500_000);
  expect(svg.replace(/base64,[^"]*/g, '')).not.toContain('NaN');
  const { document } = new JSDOM(svg, { contentType: 'image/svg+xml' }).window;
  expect(document.querySelectorAll('img, a, script')).toHaveLength(0);
}

/** `refused` has the message of each drawing that must fail. Every other must give a figure. */
async function drawAll(drawings, refused = {}) {
  for (const [name, draw] of Object.entries(drawings)) {
    const drawn = (async () => draw())();
    if (!refused[name]) await check(await drawn);
    else
      await expect(drawn, name).rejects.toMatchObject({
        name: 'SvmlabError',
        message: expect.stringMatching(refused[name]),
      });
  }
}

const rowsOf = (count, make) => lab.fromRows(list(count, make), { target: 'y' });
const U = `u ${MARKUP}`;
const V = 'v'.repeat(5000);
const classes = [MARKUP, 'é😀'.repeat(3000)];
const point = (i) => ({ [U]: Math.sin(i) + (i % 2), [V]: Math.cos(1.3 * i), y: classes[i % 2] });
const table = await rowsOf(40, point);
const classifier = await lab.calibrate(table);
const regressor = await lab.train({ x: table.x, y: list(40, (i) => i / 7) }, { task: 'svr' });
const watcher = await lab.train({ x: table.x }, { task: 'one-class' });

const tableOf = (rows, u, v) => ({
  kind: 'table',
  rows,
  columns: [u, v].map((make, j) => ({
    type: 'numeric',
    name: [U, V][j],
    values: Float64Array.from(list(rows, make)),
  })),
});

describe('the plots of a model on rows', { timeout: 600_000 }, () => {
  const all = (message) =>
    Object.fromEntries(
      ['boundary', 'clusters', 'reliability', 'residuals', 'dependence', 'anomalies'].map((name) => [
        name,
        message,
      ]),
    );

  it.each([
    ['no rows', tableOf(0, Number, Number), all(/no rows/)],
    ['one row', tableOf(1, Number, Number)],
    [
      'equal rows',
      tableOf(
        30,
        () => 7,
        () => 0,
      ),
    ],
    [
      'rows that differ in their last digit',
      tableOf(
        30,
        (i) => 1e15 + (i % 2) / 8,
        (i) => i * 1e-310,
      ),
    ],
    [
      'huge values',
      tableOf(
        30,
        (i) => i * 1e14,
        (i) => -i * 1e12,
      ),
    ],
    [
      'an empty column',
      tableOf(30, Number, () => NaN),
      { boundary: /no row has both/, clusters: /no row has both/ },
    ],
    ['many rows', tableOf(MANY, Math.sin, Math.cos)],
  ])('take %s', async (_, x, refused) => {
    const data = { x, y: list(x.rows, (i) => classes[i % 2]) };
    const clustering = { clusters: 1000, clusterOf: Int32Array.from(list(x.rows, (i) => i % 1000)) };
    await drawAll(
      {
        boundary: () => lab.plotBoundary(classifier, data, { title: MARKUP }),
        clusters: () => lab.plotClusters(clustering, data),
        reliability: () => lab.plotReliability({ [MARKUP]: classifier }, data),
        residuals: () => lab.plotResiduals(regressor, { x, y: list(x.rows, (i) => i % 3) }),
        dependence: async () =>
          lab.plotDependence(await lab.explain(classifier, { x }, { dependence: true, points: 3 })),
        anomalies: async () =>
          lab.plotAnomalies(await lab.explain(watcher, { x }, { anomalies: true, usual: table })),
      },
      refused,
    );
  });

  it('refuse missing labels, and rows that all weigh nothing', async () => {
    const weights = new Float64Array(40);
    await drawAll(
      {
        missing: () => lab.plotBoundary(classifier, { ...table, y: [...table.y].with(3, null) }),
        reliability: () => lab.plotReliability(classifier, { ...table, weights }),
        residuals: () => lab.plotResiduals(regressor, { x: table.x, y: list(40, Number), weights }),
      },
      { missing: /y\[3\] is null/, reliability: /weighs 0/, residuals: /weigh/ },
    );
  });

  it('run as they are told to', async () => {
    const run = { signal: AbortSignal.abort() };
    await drawAll(
      {
        boundary: () => lab.plotBoundary(classifier, table, {}, run),
        reliability: () => lab.plotReliability(classifier, table, {}, run),
        residuals: () => lab.plotResiduals(regressor, { x: table.x, y: list(40, Number) }, {}, run),
      },
      all(/aborted/),
    );
  });
});

describe('the plots of results', { timeout: 600_000 }, () => {
  it('take long names that look like markup', async () => {
    const scores = await lab.evaluate(classifier, table);
    const levelled = await lab.train(table, { solver: 'dcsvm', levels: [4] });
    const results = [{ name: MARKUP, seconds: 1, score: 1, objective: 0 }];
    const study = { contender: MARKUP, unit: MARKUP, points: [{ rows: 1, work: null }] };
    await drawAll({
      confusion: () => lab.plotConfusion(scores),
      roc: () => lab.plotRoc(scores),
      pr: () => lab.plotPrecisionRecall({ [V]: scores }),
      importance: async () => lab.plotImportance(await lab.explain(classifier, table)),
      row: async () => lab.plotImportance(await lab.explain(classifier, table, { row: 0 })),
      weights: async () =>
        lab.plotImportance(await lab.explain(await lab.train(table, { kernel: 'linear' }))),
      clusters: () => lab.plotClusters(levelled, table),
      kernel: () => lab.plotKernelMatrix(levelled, table),
      levels: () => lab.plotLevels(levelled),
      comparison: () => lab.plotComparison({ metric: MARKUP, results }),
      work: () => lab.plotWork(study),
    });
  });

  it('take 1,000 classes, or say that they cannot', async () => {
    const y = list(MANY, (i) => `class ${i % 1000}`);
    const model = { ...classifier, classes: y.slice(0, 1000) };
    await drawAll(
      {
        confusion: () => lab.plotConfusion(lab.classificationScores(y, y.toReversed())),
        boundary: () => lab.plotBoundary(model, { ...table, y: y.slice(0, 40) }),
      },
      { boundary: /1000 classes, and markers for 56/ },
    );
  });

  it('take curves of many rows, and of one score', async () => {
    const y = list(MANY, (i) => i % 2);
    const curves = (make) =>
      [list(MANY, (i) => Math.sin(i) + y[i]), y.map(() => 0)].map((scores) => make(y, scores));
    await drawAll({
      roc: () => lab.plotRoc(curves(lab.rocCurve)),
      pr: () => lab.plotPrecisionRecall(curves(lab.prCurve)),
    });
  });

  it('take searches of any shape', async () => {
    const searched = (count, parameters, score = Math.sin) => {
      const cells = list(count, (i) => ({
        parameters: parameters(i),
        score: score(i),
        spread: 0,
        rows: 9,
        stop: 'converged',
      }));
      return () => lab.plotSearch({ metric: MARKUP, best: cells[0], cells });
    };
    await drawAll(
      {
        one: searched(1, () => ({ C: 1, gamma: 1 })),
        flat: searched(
          4,
          (i) => ({ C: i % 2, gamma: i >> 1 }),
          () => 0,
        ),
        failed: searched(
          4,
          (i) => ({ C: i % 2, gamma: i >> 1 }),
          (i) => (i ? NaN : 1),
        ),
        words: searched(8, (i) => ({ [U]: classes[i % 2], [V]: i >> 1, [V + V]: i })),
        wide: searched(stress(2000, 100_000), (i) => ({ C: i % 500, gamma: Math.floor(i / 500) })),
        long: searched(1001, (i) => ({ C: i })),
        none: searched(1, () => ({})),
      },
      { long: /1001 values/, none: /no parameters/ },
    );
  });

  it('take any series', async () => {
    const noise = new Float64Array(MANY / 10).map((_, i) => Math.sin(i * i));
    const series = [
      [],
      [1],
      [5, 5],
      [NaN, null],
      [0, -1, Infinity],
      [1e-300, 1e300],
      new Float64Array(MANY).fill(NaN),
    ];
    for (const logY of [false, true])
      await drawAll(series.map((y) => () => lab.plotLines({ name: MARKUP, y }, { logY, axes: [U, V] })));
    await drawAll(
      ['line', 'points'].map((style) => () => lab.plotLines(list(56, () => ({ y: noise, style })))),
    );
  });
});
