/** The plots of results, on small ones whose figures can be worked out by hand. */
import * as viz from '@svmlab/viz';
import { describe, expect, it } from 'vitest';

const named = (figure, start) => figure.data.filter((trace) => trace.name?.startsWith(start));
const notes = (figure) => figure.layout.title.text.replaceAll('<br>', ' ');
const written = (figure) =>
  figure.data
    .filter(({ mode }) => mode === 'text')
    .flatMap(({ x, y, text }) => text.map((each, k) => `${x[k]},${y[k]} ${each}`));

describe('DC-SVM’s levels', () => {
  const x = [
    [0, 0],
    [5, 5],
    [0, 1],
    [5, 6],
    [9, 9],
  ];
  const levels = [
    { clusters: 2, clusterOf: Int32Array.of(1, 0, 1, 0, -1), supportVectors: Int32Array.of(0, 1, 2) },
    { clusters: 1, clusterOf: Int32Array.of(0, 0, 0, 0, -1), supportVectors: Int32Array.of(0, 3) },
  ];
  const model = { report: { levels } };

  it('get a panel each, with a colour for each cluster and the support vectors dark', () => {
    const { data } = viz.plotClusters(model, { x });
    const seen = data.map((trace) =>
      [trace.xaxis, trace.name, trace.marker.opacity ? 'pale' : 'dark', trace.y].join(' '),
    );
    expect(seen).toEqual([
      'x cluster 0 pale 6',
      'x cluster 0 dark 5',
      'x cluster 1 dark 0,1',
      'x2 cluster 0 pale 5,1',
      'x2 cluster 0 dark 0,6',
      ' support vector dark ',
      ' other row pale ',
    ]);
    expect(data[1].marker.color).not.toBe(data[2].marker.color);
    const legend = viz.plotClusters(model, { x }, { clusters: 1 }).data.slice(2);
    expect(legend.map(({ name }) => name)).toEqual(['cluster 0', 'support vector', 'other row']);
  });

  it('are scored against the last', () => {
    const figure = viz.plotLevels(model);
    expect([named(figure, 'recall')[0].y, named(figure, 'precision')[0].y]).toEqual([
      [0.5, 1],
      [0.3333, 1],
    ]);
  });

  it('order the kernel matrix', () => {
    const figure = viz.plotKernelMatrix({ ...levels[0], kernel: { name: 'linear' } }, x);
    expect(figure.data[0].z).toEqual([
      [50, 55, 0, 5],
      [55, 61, 0, 6],
      [0, 0, 0, 0],
      [5, 6, 0, 1],
    ]);
    expect(notes(figure)).toMatch(/lies 16.7% .* at random, 66.7%/);
  });

  it('refuse other rows, and a level that is not there', () => {
    expect(() => viz.plotClusters(model, x.slice(1))).toThrow(/of 5 rows, and the data has 4/);
    expect(() => viz.plotKernelMatrix(model, x, { clusters: 3 })).toThrow(/Choose from 2, 1/);
    expect(() => viz.plotKernelMatrix(levels[0], x)).toThrow(/name no kernel/);
  });
});

describe('plotComparison', () => {
  const results = [
    {
      name: 'exact',
      seconds: 2,
      score: 0.9,
      objective: -200,
      trace: [{ seconds: 1, score: 0.8, objective: -190 }],
    },
    {
      name: 'rough',
      seconds: 0.5,
      score: 0.7,
      objective: null,
      trace: [{ seconds: 0.5, score: 0.7, objective: null }],
    },
  ];

  it('draws the distance from the best objective, which goes on a floor, and the score', () => {
    const figure = viz.plotComparison({ metric: 'accuracy', results });
    expect(figure.data.map(({ x, y }) => [x, y])).toEqual([
      [
        [1, 2],
        [0.05, 0.01],
      ],
      [[], []],
      [
        [1, 2],
        [0.8, 0.9],
      ],
      [[0.5], [0.7]],
    ]);
    expect(figure.layout.yaxis.type).toBe('log');
    expect(notes(figure)).toContain('-200, is drawn at 0.01');
  });

  it('is no wider with two panels than other figures, so it fits a narrow pane', () => {
    const { layout } = viz.plotComparison({ metric: 'accuracy', results });
    expect(layout.yaxis2).toBeDefined();
    expect(layout.width).toBe(700);
  });

  it('has one panel when no solver has an objective', () => {
    const { layout } = viz.plotComparison({ metric: 'rmse', results: results.slice(1) });
    expect([layout.yaxis.title.text, layout.yaxis2]).toEqual(['test RMSE', undefined]);
  });
});

describe('plotWork', () => {
  const points = [
    { rows: 10, work: null, trials: [null] },
    { rows: 20, work: 30, trials: [80, 10, 30, 20, 50] },
  ];
  const study = { contender: 'pegasos', unit: 'operations', targetError: 0.1, points };

  it('draws quartiles, and puts "never" above all else', () => {
    const [measured, never] = viz.plotWork(study).data;
    expect(measured).toMatchObject({ y: [null, 30], error_y: { array: [0, 20], arrayminus: [0, 10] } });
    expect(never).toMatchObject({ x: [10], y: [120] });
  });

  it('does not mix units', () => {
    expect(() => viz.plotWork([study, { ...study, unit: 'seconds' }])).toThrow(/different units/);
  });
});

describe('plotSearch', () => {
  const cell = (C, gamma, score, more) => ({
    parameters: { C, gamma },
    score,
    spread: 0,
    rows: 90,
    stop: 'converged',
    ...more,
  });

  it('shows each cell’s last round, marks those that dropped out or failed, and frames the winner', () => {
    const best = cell(10, 1, 0.9);
    const first = [
      cell(10, 1, 0.95),
      cell(2, 1, 0.6),
      cell(10, 0.1, NaN),
      cell(2, 0.1, 0.5, { stop: 'time-limit' }),
    ];
    const figure = viz.plotSearch({
      metric: 'accuracy',
      best,
      cells: [...first.map((each) => ({ ...each, rows: 30 })), best],
    });
    expect(figure.data[0].z).toEqual([
      [0.5, null],
      [0.6, 0.9],
    ]);
    expect(written(figure).sort()).toEqual(['0,0 (50*)', '0,1 (60)', '1,0 failed', '1,1 90']);
    expect(figure.layout.shapes[0]).toMatchObject({ x0: 0.5, y0: 0.5 });
  });

  it.each([
    [
      [2 ** -15, 0.5, 8],
      ['2⁻¹⁵', '2⁻¹', '2³'],
    ],
    [
      [1e-6, 0.01, 30],
      ['1e-6', '1e-2', '3e1'],
    ],
    [
      [0.001, 1.0001, 1.0002, 12345],
      ['0.001', '1.0001', '1.0002', '12,345'],
    ],
  ])('writes %j in one form', (values, texts) => {
    const cells = values.map((C) => cell(C, 1, 0.5));
    expect(viz.plotSearch({ metric: 'f1', best: cells[0], cells }).layout.xaxis.ticktext).toEqual(texts);
  });

  it('takes the best over a parameter that it does not show, by the metric’s own direction', () => {
    const cells = [cell(1, 1, 5), cell(1, 2, 4), cell(2, 1, 2), cell(2, 2, 3)];
    const figure = viz.plotSearch({ metric: 'my loss', best: cells[2], cells }, { parameters: ['C'] });
    expect(figure.data[0].y).toEqual([4, 2]);
  });
});

describe('plotConfusion', () => {
  it('has a row for each true class, shaded by its shares', () => {
    const figure = viz.plotConfusion({
      classes: [1, '1', 'absent'],
      confusion: [
        [90, 10, 0],
        [1, 3, 0],
        [0, 0, 0],
      ],
    });
    expect(figure.data[0].z).toEqual([
      [0.9, 0.1, 0],
      [0.25, 0.75, 0],
      [0, 0, 0],
    ]);
    expect(written(figure)).toContain('1,0 10');
  });

  it('keeps the most confused of very many classes', () => {
    const classes = Array.from({ length: 500 }, (_, c) => `c${c}`);
    const confusion = classes.map((_, t) =>
      classes.map((_, p) => Number(t === p || (t === 400 && p === 499))),
    );
    const figure = viz.plotConfusion({ classes, confusion });
    expect(figure.layout.xaxis.ticktext.slice(-2)).toEqual(['c400', 'c499']);
    expect(notes(figure)).toContain('30 most confused of 500');
  });
});

describe('plotReliability', () => {
  it('sets the share that came true against the probability given, counting weights', async () => {
    const model = {
      classes: ['no', 'yes'],
      probabilitiesBatch: async ({ rows, values }) => ({
        rows,
        columns: 2,
        values: Float64Array.from([...values].flatMap((p) => [1 - p, p])),
      }),
    };
    const data = { x: [[0.1], [0.3], [0.8], [1]], y: ['no', 'yes', 'no', 'yes'], weights: [3, 1, 1, 1] };
    const [curve, bars] = named(await viz.plotReliability(model, data, { bins: 2 }), 'model');
    expect(curve).toMatchObject({ x: [0.15, 0.9], y: [0.25, 0.5], name: 'model (0.200)' });
    // Wilson's interval for 1 of 2 is 0.0945 to 0.9055.
    expect(curve.error_y.array[1]).toBe(0.4055);
    expect(bars.y).toEqual([4, 2]);
  });
});

describe('plotResiduals', () => {
  it('draws true minus predicted, of the rows that were tested', async () => {
    const figure = await viz.plotResiduals(
      { predictions: [null, 2, 10], pooled: { rmse: 0 } },
      { x: [[0], [0], [0]], y: [7, 5, 6] },
    );
    expect(figure.data[0]).toMatchObject({ x: [2, 10], y: [3, -4] });
    expect(named(figure, 'histogram')[0].x.filter(Boolean)).toEqual([1, 1]);
    expect(notes(figure)).toContain('RMSE 3.536');
  });
});

describe('plotImportance', () => {
  it('orders weights by size, and keeps their signs', () => {
    const weights = {
      features: ['a', 'b', 'c'],
      outputs: [{ label: 'yes', scaledWeights: Float64Array.of(1, -3, 2) }],
    };
    const figure = viz.plotImportance({ weights }, { top: 2 });
    expect([figure.layout.yaxis.ticktext, figure.data[0].x]).toEqual([
      ['b', 'c'],
      [-3, 2],
    ]);
  });
});

describe('plotLines', () => {
  it('thins a long line, and keeps its spike and its gap', () => {
    const y = new Float64Array(500_000).map((_, i) =>
      i === 123_456 ? 9 : i === 400_000 ? NaN : Math.sin(i / 1e5),
    );
    const figure = viz.plotLines({ y });
    expect(figure.data[0].y.length).toBeLessThan(500);
    expect(figure.data[0].y).toEqual(expect.arrayContaining([9, null]));
    expect(notes(figure)).toContain('of 500,000 points');
  });

  it('says what a log axis cannot show, and refuses text', () => {
    expect(notes(viz.plotLines({ y: [1, 0, null, 4] }, { logY: true }))).toContain('Left out: 1 point');
    expect(() => viz.plotLines({ y: [1, '2'] })).toThrow(/y\[1\] is "2"/);
    expect(() => viz.plotLines({ x: [1], y: [1, 2] })).toThrow(/1 x and 2 y/);
  });
});

describe('every plot', () => {
  it.each(Object.keys(viz).filter((name) => name.startsWith('plot')))(
    '%s names what it wants',
    async (name) => {
      const data = /Boundary|Clusters|Kernel|Reliability|Residuals/.test(name)
        ? [{ x: [[1, 2]], y: [1] }]
        : [];
      for (const wrong of [undefined, null, 3, 'text', {}, [], [{}], Promise.resolve()]) {
        await expect((async () => viz[name](wrong, ...data))()).rejects.toMatchObject({
          name: 'SvmlabError',
          message: expect.stringMatching(wrong instanceof Promise ? /await/ : `^${name}: .* Pass `),
        });
      }
    },
  );
});
