import { withJob } from '@svmlab/core';
import { dcsvm, dcsvmEarly } from '@svmlab/dcsvm';
import { customKernel, linear, poly, precomputed, rbf, sigmoid } from '@svmlab/kernels';
import { createModel, serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { describe, expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { expectOptimal, judge, kernelValue } from '../../../test/support/optimality.js';
import { refusal } from '../../../test/support/refusal.js';
import {
  agreement,
  archipelago,
  dense,
  maxDifference,
  pick,
  ring,
  shuffledPlaces,
  sparse,
  sum,
  times,
  wavy,
} from '../../../test/support/samples.js';
import { findClusters } from '../dist/clustering.js';

const gaussian = rbf({ gamma: 1 });
const kernels = [linear(), gaussian, poly({ gamma: 0.3, coef0: 1 }), sigmoid({ gamma: 0.05, coef0: -0.5 })];

describeOnEngines('dcsvm', (engine) => {
  const expectSolved = async (data, options, x = data.x) =>
    expectOptimal(await dcsvm(options).fit({ ...data, x }, { engine }), data, options);

  describe.each([true, false])('with bias %s', (bias) => {
    it.each(kernels.slice(2))('is optimal through three levels with the kernel $name', (kernel) =>
      expectSolved(
        { ...wavy(1200), weights: times(1200, (i) => [1, 2, 0, 0.5][i % 4]) },
        { kernel, bias, C: 2, levels: [16, 4, 2] },
      ),
    );

    it('is optimal with its own levels', () =>
      expectSolved(wavy(9000, { columns: 2, noise: 0.05 }), { kernel: gaussian, bias, C: 10 }));

    it('is optimal on islands', () => {
      const data = archipelago(9000, 4);
      return expectSolved(data, { kernel: rbf({ gamma: 16 }), bias, C: 10, levels: [8] }, sparse(data.x));
    });

    it.each([
      [
        'clusters of one class',
        { x: ring(600, 2, { spread: 0.3 }).x, y: times(600, (i) => (i % 2 ? 1 : -1)) },
        [8],
      ],
      ['more clusters than rows', wavy(30), [256, 64]],
      ['three distinct rows', { x: times(600, (i) => [i % 3]), y: wavy(600).y }, [16, 1]],
      ['no levels', wavy(100), []],
    ])('is optimal with %s', (_, data, levels) => expectSolved(data, { kernel: gaussian, bias, levels }));
  });

  it('takes a function and a precomputed kernel', async () => {
    const { x, y } = wavy(410);
    const kernel = customKernel('gaussian', (u, v) => kernelValue(gaussian, u, v));
    await expectSolved({ x, y }, { kernel, levels: [4] });
    await expectSolved(
      { x: x.map((u) => x.map((v) => kernel.compute(u, v))), y },
      { kernel: precomputed(), levels: [4] },
    );
  });

  it('finds what block finds for many classes, and the same bits at any thread count', async () => {
    const data = ring(3000, 3, { spread: 1.5 });
    const options = { kernel: gaussian, classWeights: { 1: 3 } };
    const fit = (threads) => dcsvm({ ...options, levels: [8, 2] }).fit(data, { engine, threads, seed: 5 });
    const one = await fit(1);
    const four = await fit(4);
    expect(one.report.objective / (await block(options).fit(data, { engine })).report.objective).toBeCloseTo(
      1,
      5,
    );
    expect(Buffer.from(serialize(one)).equals(serialize(four))).toBe(true);
  });

  it.each(kernels.slice(0, 3))(
    'sends each row to its nearest centre in the space of the kernel $name',
    async (kernel) => {
      const { x } = ring(1300, 8, { spread: 0.5 });
      const rows = Int32Array.from(x.keys());
      const { router, clusterOf } = await withJob({ engine }, (job) =>
        findClusters({ x: dense(x), kernel }, { rows, count: 8, seed: 1, balanced: false }, job),
      );
      const centres = times(8, (c) =>
        pick(
          x,
          router.sample.filter((_, s) => router.coefficients.indices[s] === c),
        ),
      );
      const meanKernel = (u, members) => sum(members.map((v) => kernelValue(kernel, u, v))) / members.length;
      const norms = centres.map(
        (members) => sum(members.map((u) => meanKernel(u, members))) / members.length,
      );
      const regrets = x.map((u, i) => {
        // A Gaussian kernel puts every row on the unit sphere, and the centres are scaled onto it too.
        const distances = centres.map((members, c) =>
          kernel === gaussian
            ? 1 - (2 * meanKernel(u, members)) / Math.sqrt(norms[c])
            : norms[c] - 2 * meanKernel(u, members),
        );
        return distances[clusterOf[i]] - Math.min(...distances);
      });
      expect(Math.max(...regrets)).toBeLessThan(1e-4);

      if (kernel !== gaussian) return;
      const massBetween = (of) =>
        sum(x.map((u, i) => sum(x.map((v, j) => (of[i] === of[j] ? 0 : kernelValue(kernel, u, v))))));
      expect(massBetween(clusterOf)).toBeLessThan(
        0.3 * massBetween(pick(clusterOf, shuffledPlaces(1300, 1))),
      );
    },
  );
});

describe('dcsvm', () => {
  it('goes on from a time limit to the optimum', async () => {
    const data = wavy(2500);
    const options = { kernel: gaussian, C: 30, levels: [16, 4] };
    const start = await dcsvm(options).fit(data, { timeLimit: 0.001 });
    expect(start.report.stop).toBe('time-limit');
    expect(start.data.kind).toBe('routed');
    expect(agreement(start.predict(data.x), data.y)).toBeGreaterThan(0.75);
    expectOptimal(await dcsvm(options).fit(data, { start }), data, options);
  });

  it('reports each level, and finds most support vectors at the lowest', async () => {
    const data = wavy(3000, { columns: 2 });
    const options = { kernel: rbf({ gamma: 4 }), bias: false };
    const { report, data: model } = await dcsvm({ ...options, levels: [16, 4], levelTolerance: 1e-3 }).fit(
      data,
    );
    const [lowest, , top] = report.levels;
    expect(report.levels.map(({ clusters }) => clusters)).toEqual([16, 4, 1]);
    expect(new Set(lowest.clusterOf).size).toBe(16);
    expect([top.objective, top.supportVectors]).toEqual([report.objective, model.trainingRows]);
    expect(sum(report.levels.map(({ seconds }) => seconds))).toBeLessThanOrEqual(report.seconds);
    const found = top.supportVectors.filter((row) => lowest.supportVectors.includes(row));
    expect(found.length / top.supportVectors.length).toBeGreaterThan(0.8);
  });

  it.each([2, 4])('goes on from a level of %d classes to the optimum', async (classes) => {
    const data = { ...ring(2000, classes, { spread: 1.2 }), weights: times(2000, (i) => i % 3) };
    const options = { kernel: poly({ gamma: 0.3, coef0: 1 }) };
    data.x = sparse(data.x);
    const start = await dcsvmEarly({ ...options, levels: [8, 2] }).fit(data);
    expect(start.report.levels.map(({ clusters }) => clusters)).toEqual([8, 2]);
    expect(start.report.levels[0].clusterOf.filter((c) => c < 0)).toHaveLength(667);
    const warm = await dcsvm(options).fit(data, { start });
    const cold = await block(options).fit(data);
    expect(warm.report.objective / cold.report.objective).toBeCloseTo(1, 5);
  });

  it('divides by default only where the kernel is local and many vectors will be free', async () => {
    const noisy = wavy(20_000, { noise: 3 });
    async function divides(data, options) {
      const abort = new AbortController();
      const phases = [];
      const onProgress = ({ phase }) => phases.push(phase) && abort.abort();
      await dcsvm(options)
        .fit(data, { onProgress, signal: abort.signal })
        .catch(() => {});
      return /clusters/.test(phases[0]);
    }
    expect(await divides(noisy, { kernel: rbf({ gamma: 4 }), C: 100 })).toBe(true);
    expect(await divides(noisy, { kernel: rbf({ gamma: 0.05 }), C: 100 })).toBe(false);
    expect(await divides(wavy(20_000, { noise: 0 }), { kernel: gaussian, C: 100 })).toBe(false);
  });

  it('refuses more clusters and classes than it could hold', () =>
    expect(dcsvmEarly({ clusters: 64 }).fit(ring(900, 300))).rejects.toThrow(
      refusal('too-large', /44 clusters/),
    ));

  it('refuses other tasks and senseless counts', () => {
    expect(() => dcsvm({ task: 'svr' })).toThrow(refusal('invalid-option', /block/));
    expect(() => dcsvm({ levels: 4 })).toThrow(refusal('invalid-option', /list of cluster counts/));
    expect(() => dcsvmEarly({ clusters: 0 })).toThrow(refusal('invalid-option', /clusters is 0/));
  });
});

describe('early prediction', () => {
  const data = wavy(1500, { columns: 2 });
  const unseen = wavy(400, { columns: 2, seed: 2 });

  it.each([
    [2, true],
    [6, true],
    [6, false],
  ])(
    "scores a row by its own cluster's exact SVM alone, with %d clusters and bias %s",
    async (clusters, bias) => {
      const options = { kernel: gaussian, C: 2, bias };
      const model = await dcsvmEarly({ ...options, clusters }).fit(data);
      expect(model.report.stop).toBe('budget');
      expect(model.data.experts).toHaveLength(clusters);
      const routes = createModel(model.data.router).predict(data.x);
      const verdicts = model.data.experts.map((expert, e) => {
        const weights = routes.map((route) => +(route === e));
        const verdict = judge(expert, { ...data, weights }, options);
        expect(verdict.infeasibility).toBeLessThan(1e-9);
        if (expert.vectors.rows > 0) expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThan(1e-3);
        return verdict;
      });
      const expected = routes.map((route, i) => verdicts[route].scores[i]);
      expect(maxDifference(model.decision(data.x).values, expected)).toBeLessThan(1e-9);
      expect(maxDifference((await model.decisionBatch(data.x)).values, expected)).toBeLessThan(1e-3);
      expect(
        agreement(model.predict(unseen.x), (await block(options).fit(data)).predict(unseen.x)),
      ).toBeGreaterThan(0.95);
    },
  );

  it.each([2, 5])('gives a cluster of one class that class, among %d', async (classes) => {
    const { x, y } = ring(600, classes, { spread: 0.2 });
    const labels = y.map((c) => 'edcba'[c]);
    const model = await dcsvmEarly({ kernel: rbf({ gamma: 0.2 }), clusters: 8 }).fit({ x, y: labels });
    expect(model.data.experts.some(({ vectors }) => vectors.rows === 0)).toBe(true);
    expect(model.predict(x)).toEqual(labels);
    expect(await model.predictBatch(x)).toEqual(labels);
  });

  it('adds up the vectors of all the clusters when it is naive', async () => {
    const options = { kernel: gaussian, bias: false, clusters: 12 };
    const { data: early } = await dcsvmEarly(options).fit(data);
    const naive = await dcsvmEarly({ ...options, prediction: 'naive' }).fit(data);
    const parts = early.experts
      .filter(({ vectors }) => vectors.rows > 0)
      .map((e) => createModel(e).decision(unseen.x).values);
    const expected = unseen.x.map((_, i) => sum(parts.map((part) => part[i])));
    expect(maxDifference(naive.decision(unseen.x).values, expected)).toBeLessThan(1e-9);
  });

  it('is the exact model when the rows make one cluster', async () => {
    const same = { x: times(50, () => [1]), y: wavy(50).y };
    expectOptimal(await dcsvmEarly({ kernel: gaussian, clusters: 4 }).fit(same), same, { kernel: gaussian });
  });

  it('routes the rows of a precomputed kernel as it routes features', async () => {
    const { x, y } = wavy(300, { columns: 2 });
    const against = (rows) => rows.map((u) => x.map((v) => kernelValue(gaussian, u, v)));
    const model = await dcsvmEarly({ kernel: precomputed(), clusters: 3 }).fit({ x: against(x), y });
    expect(agreement(await model.predictBatch(against(unseen.x)), unseen.y)).toBeGreaterThan(0.85);
  });
});
