/** The plots read other packages' results by their shape, so they are tried here on the real ones. */
import { kernelMatrix } from '@svmlab/kernels';
import * as lab from 'svmlab';
import { describe, expect, it } from 'vitest';
import { birds, without } from '../packages/svmlab/test/support.js';

const rings = lab.circles({ rows: 80, seed: 1, flip: 0.05 });
const named = (figure, name) => figure.data.find((trace) => trace.name === name);
const pointsOf = (figure, name) => {
  const { x, y } = named(figure, name);
  const inside = (value, { range }) => value > range[0] && value < range[1] && value !== null;
  return x
    .map((u, k) => [u, y[k]])
    .filter(([u, v]) => inside(u, figure.layout.xaxis) && inside(v, figure.layout.yaxis));
};

describe('plotBoundary', () => {
  it('rings a pipeline’s support vectors in its training table, and in no other', async () => {
    const rows = without(birds(60), 'id');
    const [table, other] = await Promise.all(
      [rows, rows.toReversed()].map((each) => lab.fromRows(each, { target: 'species' })),
    );
    const model = await lab.train(table);
    const figure = await lab.plotBoundary(model, table, { features: ['mass', 'beak'] });
    const masses = Array.from(model.data.model.trainingRows, (i) => rows[i].mass);
    expect(named(figure, 'support vectors').x.sort()).toEqual(masses.sort());
    expect(named(await lab.plotBoundary(model, other), 'support vectors')).toBeUndefined();
    await expect(lab.plotBoundary(model, table, { features: ['mass', 'island'] })).rejects.toThrow(
      /Choose from "beak", "mass"/,
    );
  });

  it('draws a calibrated model’s margins where the SVM has them', async () => {
    const [plain, calibrated] = await Promise.all(
      [undefined, 'platt'].map((calibrate) => lab.train(rings, { C: 5, calibrate })),
    );
    const { values } = plain.decision(pointsOf(await lab.plotBoundary(calibrated, rings), 'margins'));
    expect(new Set(Array.from(values, (score) => score.toFixed(1)))).toEqual(new Set(['-1.0', '1.0']));
  });
});

describe('plotKernelMatrix', () => {
  const custom = lab.customKernel('least', (u, v) => Math.min(u[0], v[0]));

  it.each([lab.rbf(), lab.linear(), lab.poly({ degree: 2, coef0: 1 }), lab.sigmoid({ gamma: 0.5 }), custom])(
    'has the engines’ values of the $name kernel',
    async (kernel) => {
      const { z } = lab.plotKernelMatrix(await lab.kernelKmeans(rings.x, { kernel, clusters: 1 }), rings)
        .data[0];
      const { values } = await kernelMatrix(kernel, rings.x);
      expect(
        z.flat().filter((value, k) => !(Math.abs(value - values[k]) <= 1e-5 + 0.005 * Math.abs(value))),
      ).toEqual([]);
    },
  );

  it('sees rows as a model’s pipeline scaled them', async () => {
    const stretched = {
      ...rings,
      x: { ...rings.x, values: rings.x.values.map((value) => 1000 * value + 7) },
    };
    const [first, second] = await Promise.all(
      [rings, stretched].map(async (data) => {
        const model = await lab.train(data, { solver: 'dcsvm', levels: [4], scale: 'standard' });
        return lab.plotKernelMatrix(model, data, { clusters: 1 }).data[0].z;
      }),
    );
    expect(first[0][2]).not.toBe(0);
    expect(second).toEqual(first);
  });
});

describe('the plots of results', () => {
  it('draw DC-SVM’s levels and kernelKmeans', async () => {
    const kernel = lab.rbf({ gamma: 4 });
    const model = await lab.dcsvm({ kernel, levels: [4, 2] }).fit(rings);
    expect(lab.plotClusters(model, rings).layout.annotations.map(({ text }) => parseInt(text))).toEqual([
      4, 2, 1,
    ]);
    expect(lab.plotLevels(model).data[0].y.at(-1)).toBe(1);
    const clusters = await lab.kernelKmeans(rings.x, { kernel, clusters: 3 });
    expect(
      lab
        .plotClusters(clusters, rings)
        .data.filter(({ showlegend }) => showlegend === false)
        .map(({ x }) => x.length),
    ).toEqual(clusters.sizes);
  });

  it('draw a comparison', async () => {
    const comparison = await lab.compare(rings, { solvers: ['block', 'smo'], points: 1 });
    const ends = lab.plotComparison(comparison, { only: 'score' }).data.map(({ y }) => y.at(-1));
    expect(ends).toEqual(comparison.results.map(({ score }) => score));
  });

  it('draw the studies of work and error', async () => {
    const [data, test] = [1, 2].map((seed) => lab.marginData({ rows: 200, seed }));
    const common = { test, sizes: [50, 100], seeds: 2 };
    const study = await lab.workBySize(lab.contenders.pegasos(), data, {
      ...common,
      targetError: 0.3,
      lambdas: [0.01],
    });
    expect(lab.plotWork(study).data[0]).toMatchObject({ name: 'pegasos', x: [50, 100] });
    const parts = await lab.decomposeError(data, { ...common, lambda: 0.01, steps: 100 });
    const [first, second, third, total] = lab.plotErrorDecomposition(parts).data.map(({ y }) => y[0]);
    expect(first + second + third).toBeCloseTo(total, 3);
  });

  it('thin the curves of many rows without changing their areas', async () => {
    const scores = await lab.evaluate(
      await lab.train(rings),
      lab.circles({ rows: 20_000, seed: 2, flip: 0.1 }),
    );
    const roc = lab.plotRoc(scores).data[0];
    const pr = lab.plotPrecisionRecall(scores).data[0];
    const area = ({ x, y }) => x.reduce((sum, u, k) => sum + (k && (u - x[k - 1]) * y[k]), 0);
    expect(Math.max(roc.x.length, pr.x.length)).toBeLessThan(500);
    expect(area(roc)).toBeCloseTo(scores.roc.area, 2);
    expect(area(pr)).toBeCloseTo(scores.pr.area, 2);
  });

  it('say how to get a curve of many classes, and explain one row', async () => {
    const data = lab.blobs({ rows: 60, classes: 3 });
    const model = await lab.train(data);
    const scores = await lab.evaluate(model, data);
    for (const plot of [lab.plotRoc, lab.plotPrecisionRecall])
      expect(() => plot(scores)).toThrow(/\{ positive \}/);
    expect(lab.plotImportance(await lab.explain(model, data, { row: 0 })).data[0].x).toHaveLength(2);
  });
});
