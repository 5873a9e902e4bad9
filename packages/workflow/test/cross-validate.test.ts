import { subset, toMatrix } from '@svmlab/core';
import { kernelMatrix, precomputed, rbf } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import {
  calibrated,
  crossValidateLearner,
  evaluateModel,
  makeFolds,
  metricNames,
  pipeline,
} from '@svmlab/workflow';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { animals, centroids, clouds, expectClose, refusal, sum, times } from './fixtures.js';

it('gives what fitting and scoring each fold by hand gives, by every metric', async () => {
  const { x, y, score } = animals(150);
  const weights = times(150, (i) => 1 + (i % 3));
  const fields = {
    'balanced-accuracy': (e) => e.balancedAccuracy,
    'roc-auc': (e) => e.roc.area,
    'pr-auc': (e) => e.pr.area,
  };
  for (const metric of metricNames.filter((name) => !['log-loss', 'micro-f1', 'macro-f1'].includes(name))) {
    const isRegression = ['rmse', 'mae', 'r2'].includes(metric);
    const data = { x, y: isRegression ? score : y, weights };
    const options = isRegression ? {} : { positive: 'fox' };
    const learner = pipeline(block({ task: isRegression ? 'svr' : 'svc' }));
    const expected = [];
    for (const { train, test } of makeFolds(data, { folds: 3, seed: 2, stratify: !isRegression })) {
      const found = await evaluateModel(await learner.fit(subset(data, train)), subset(data, test), options);
      expected.push(fields[metric]?.(found) ?? found[metric]);
    }
    const result = await crossValidateLearner(learner, data, { folds: 3, metric, ...options }, { seed: 2 });
    expectClose(result.scores, expected, 1e-3);
    const mean = sum(expected) / 3;
    expectClose(
      [result.score, result.spread],
      [mean, Math.sqrt(sum(expected.map((s) => (s - mean) ** 2)) / 3)],
      1e-3,
    );
  }
});

it('scales each fold from its training rows alone', async () => {
  const learner = centroids();
  await crossValidateLearner(pipeline(learner, { scale: 'minmax' }), {
    x: times(20, (i) => [2 ** i]),
    y: times(20, (i) => i % 2),
  });
  expect(learner.fits.map(({ rows }) => [rows.length, Math.min(...rows), Math.max(...rows)])).toEqual(
    times(5, () => [16, 0, 1]),
  );
});

it("reports the baseline, each class's recall and each row's prediction", async () => {
  const data = {
    x: times(40, (i) => [i === 0 ? 9 : i < 30 ? 0 : 10]),
    y: times(40, (i) => (i < 30 ? 'a' : 'b')),
  };
  const { baseline, pooled, predictions } = await crossValidateLearner(centroids(), data);
  expect(baseline).toBe(0.75);
  expect(pooled.perClass.map(({ recall }) => recall)).toEqual([29 / 30, 1]);
  expect(predictions).toEqual(data.y.with(0, 'b'));
  const ordered = await crossValidateLearner(
    block({ task: 'svr' }),
    { x: times(6, (i) => [i]), y: times(6, (i) => i) },
    { ordered: true, folds: 2, metric: 'mae' },
  );
  expect(ordered.baseline).toBe(2.5);
  expect(ordered.predictions.map((value) => value === null)).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});

it('names a rare class before any fit, and keeps it in the list of classes', async () => {
  const learner = centroids();
  await expect(
    crossValidateLearner(learner, { x: times(6, (i) => [i]), y: [...'aaaaab'] }, { folds: 3 }),
  ).rejects.toEqual(refusal('invalid-data', /class "b", which has 1 row/));
  expect(learner.fits).toEqual([]);
  const result = await crossValidateLearner(
    block(),
    { x: times(12, (i) => [i]), y: [...'aaaaabccccdd'] },
    { folds: 3, metric: 'roc-auc' },
  );
  expect(result.pooled.classes).toEqual([...'abcd']);
  expect(result.pooled.confusion.map(sum)).toEqual([5, 1, 4, 2]);
  expect(result.warnings.slice(0, 2)).toEqual([
    expect.stringMatching(/no training row of the class "b"/),
    expect.stringMatching(/"d" has fewer rows/),
  ]);
});

it('says where a metric has no meaning', async () => {
  const data = { x: times(12, (i) => [i]), y: [...'aaaaaaaaabbb'] };
  const { score, warnings } = await crossValidateLearner(centroids(), data, { metric: 'roc-auc' });
  expect([score, warnings.at(-1)]).toEqual([1, expect.stringMatching(/not defined in 2 of 5 folds/)]);
  for (const [options, code, message] of [
    [{ metric: 'roc-auc', folds: 12 }, 'invalid-data', /12 of 12 folds/],
    [{ metric: 'rmse' }, 'invalid-option', /not for classification/],
    [{ metric: 'log-loss' }, 'invalid-option', /needs probabilities/],
    [{ positive: 'c' }, 'invalid-option', /not a class/],
  ])
    await expect(crossValidateLearner(centroids(), data, options)).rejects.toEqual(refusal(code, message));
});

it("takes log loss, a user's metric, and a one-class learner with labels", async () => {
  const { score, baseline } = await crossValidateLearner(calibrated(centroids()), clouds(100), {
    metric: 'log-loss',
  });
  expect(baseline).toBeCloseTo(Math.LN2);
  expect(score).toBeLessThan(0.4);
  const metric = {
    name: 'rows',
    better: 'lower',
    needs: 'scores',
    score: ({ scores }) => scores.values.length,
  };
  expect(await crossValidateLearner(centroids(), clouds(30, { classes: 3 }), { metric })).toMatchObject({
    metric: 'rows',
    score: 18,
  });
  const x = times(100, (i) => (i < 95 ? [Math.sin(i), Math.cos(3 * i)] : [9 * (i - 93), 0]));
  const outliers = await crossValidateLearner(
    block({ task: 'one-class', nu: 0.2 }),
    { x, y: times(100, (i) => (i < 95 ? 1 : -1)) },
    { metric: 'roc-auc' },
  );
  expect(outliers.score).toBeGreaterThan(0.95);
});

it('takes the right columns of a precomputed kernel', async () => {
  const { x, y } = clouds(60);
  const kernel = rbf({ gamma: 0.5 });
  const options = { metric: 'roc-auc' };
  const given = await crossValidateLearner(
    block({ kernel: precomputed() }),
    { x: await kernelMatrix(kernel, toMatrix(x)), y },
    options,
  );
  expectClose(given.scores, (await crossValidateLearner(block({ kernel }), { x, y }, options)).scores);
});

it('gives the same result on any number of threads', async () => {
  const validate = async (threads) => ({
    ...(await crossValidateLearner(block(), clouds(700), { metric: 'roc-auc' }, { threads })),
    seconds: 0,
  });
  expect(await validate(1)).toEqual(await validate(3));
});

it('keeps one fit in flight for each thread, and shares out the time limit', async () => {
  let open = 0;
  let most = 0;
  const learner = centroids({
    during: async () => ((most = Math.max(most, ++open)), await sleep(2), open--),
  });
  await crossValidateLearner(learner, clouds(30), { folds: 6 }, { threads: 2, timeLimit: 600 });
  expect(most).toBe(2);
  expect(learner.fits.map(({ run }) => Math.round(run.timeLimit / 100))).toEqual([2, 2, 3, 3, 6, 6]);
});

it('stops at an abort or a failure, and stops the other fits too', async () => {
  const controller = new AbortController();
  const learner = centroids();
  const run = { signal: controller.signal, threads: 1, onProgress: () => controller.abort() };
  await expect(crossValidateLearner(learner, clouds(30), {}, run)).rejects.toEqual(
    refusal('aborted', /aborted/),
  );
  expect(learner.fits.length).toBe(1);
  const failing = centroids({
    during: ({ run }) =>
      failing.fits.length > 1
        ? Promise.reject(new Error('broken'))
        : new Promise((end) => run.signal.addEventListener('abort', end)),
  });
  await expect(crossValidateLearner(failing, clouds(30), {}, { threads: 2 })).rejects.toThrow('broken');
  expect(failing.fits.length).toBe(2);
});
