import { createRandom } from '@svmlab/core';
import { kernelMatrix, poly, precomputed, rbf } from '@svmlab/kernels';
import { deserialize, inputWarnings, serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { dualCd } from '@svmlab/solvers-linear';
import { calibrated, evaluateModel, pipeline } from '@svmlab/workflow';
import { describe, expect, it } from 'vitest';
import { runScript } from '../../../test/support/script.js';
import { stress } from '../../../test/support/stress.js';
import { fitIsotonic, fitPlatt } from '../dist/decide/curves.js';
import { animals, centroids, clouds, expectClose, refusal, sum, times } from './fixtures.js';

const rowsOf = ({ rows, columns, values }) =>
  times(rows, (i) => [...values.subarray(i * columns, (i + 1) * columns)]);
const evidence = (scores, positive, weights = scores.map(() => 1)) => ({
  scores: Float64Array.from(scores),
  positive: Uint8Array.from(positive),
  weights: Float64Array.from(weights),
});

/** The true probabilities of `clouds`. */
function posterior([u, v], classes) {
  const angles = times(classes, (c) => (2 * Math.PI * c) / classes + 0.5);
  const densities = angles.map((a) =>
    Math.exp(-((u - Math.cos(a)) ** 2 + (v - Math.sin(a)) ** 2) / (2 * 0.49)),
  );
  return densities.map((density) => density / sum(densities));
}

describe.each([
  ['platt', 2, 'block', block({ C: 0.3, kernel: rbf({ gamma: 0.05 }) })],
  ['isotonic', 2, 'block', block({ C: 0.3, kernel: rbf({ gamma: 0.05 }) })],
  ['platt', 4, 'block', block({ C: 0.3, kernel: rbf({ gamma: 0.05 }) })],
  ['isotonic', 3, 'dual-cd', dualCd()],
  ['platt', 3, 'a hand-made learner', centroids()],
])('%s with %i classes on %s', async (method, classes, name, learner) => {
  const model = await calibrated(learner, { method }).fit(clouds(900, { classes }));
  const test = clouds(300, { classes, seed: 2 });

  it('comes near the true probabilities, and predicts the most probable class', async () => {
    const rows = rowsOf(model.probabilities(test.x));
    const errors = rows.flatMap((row, i) =>
      posterior(test.x[i], classes).map((p, c) => Math.abs(p - row[c])),
    );
    expect(sum(errors) / errors.length).toBeLessThan(0.05);
    expectClose(
      rows.map(sum),
      rows.map(() => 1),
    );
    expect(model.predict(test.x)).toEqual(rows.map((row) => model.classes[row.indexOf(Math.max(...row))]));
    expectClose(rowsOf(await model.probabilitiesBatch(test.x)), rows, 1e-2);
    expect((await evaluateModel(model, test)).logLoss).toBeLessThan(0.7 * Math.log(classes));
  });

  it('survives its file, unless part of it is hand-made', () => {
    if (name === 'a hand-made learner')
      return expect(() => deserialize(serialize(model))).toThrow(refusal('invalid-model', /plugin/));
    expect(deserialize(serialize(model)).probabilities(test.x)).toEqual(model.probabilities(test.x));
  });
});

it('names its columns, whatever order the labels came in', async () => {
  const y = times(30, (i) => [3, 1, 2][i % 3]);
  const found = (
    await calibrated(block()).fit({ x: y.map((label, i) => [label + i / 1000]), y })
  ).probabilities([[1], [2], [3]]);
  expect(found.classes).toEqual([1, 2, 3]);
  expect(rowsOf(found).map((row) => row.indexOf(Math.max(...row)))).toEqual([0, 1, 2]);
});

it('agrees in label, score and probability where the classes are lopsided', async () => {
  const x = [...times(18, (i) => [i / 17]), ...times(4, (i) => [0.8 + (0.4 * i) / 3])];
  const model = await calibrated(block()).fit({ x, y: times(22, (i) => (i < 18 ? 'a' : 'b')) });
  const sweep = times(400, (i) => [i / 200]);
  const labels = model.predict(sweep);
  expect(new Set(labels).size).toBe(2);
  expect(rowsOf(model.probabilities(sweep)).map(([a, b]) => (b > a ? 'b' : 'a'))).toEqual(labels);
  expect(Array.from(model.decision(sweep).values, (score) => (score > 0 ? 'b' : 'a'))).toEqual(labels);
});

it('refuses too few rows, and is never reversed on just enough', async () => {
  await expect(calibrated(block()).fit({ x: [[0], [1], [2], [3]], y: [0, 0, 1, 1] })).rejects.toEqual(
    refusal('invalid-data', /at least 3 rows of each class, and the class 0 has 2/),
  );
  for (let seed = 0; seed < 20; seed++) {
    const model = await calibrated(block()).fit({ x: times(6, (i) => [i]), y: [0, 0, 0, 1, 1, 1] }, { seed });
    expect(model.predict([[0], [5]])).toEqual([0, 1]);
  }
});

it('keeps the curve rising, and says so, when held-out scores point the wrong way', async () => {
  const inner = centroids();
  const contrary = {
    ...inner,
    fit: ({ x, y }) => inner.fit({ x, y: y.map((label) => (label === 'a' ? 'b' : 'a')) }),
  };
  for (const method of ['platt', 'isotonic']) {
    const model = await calibrated(contrary, { method }).fit(clouds(60, { spread: 0.1 }));
    expectClose(
      model.probabilities(clouds(4).x).values,
      times(8, () => 0.5),
      1e-3,
    );
    expect(model.report.warnings).toEqual([expect.stringMatching(/no guide to the class/)]);
  }
});

it('ends for every seed on an ill-conditioned nu-SVC', async () => {
  const data = { x: [[0], [0.001], [0.002], [1], [1.001], [0.003]], y: [0, 1, 0, 1, 0, 1] };
  const learner = calibrated(block({ task: 'nu-svc', nu: 0.3, kernel: poly({ coef0: 10 }) }));
  for (let seed = 0; seed < stress(10, 100); seed++) {
    const outcome = await learner.fit(data, { seed, timeLimit: 0.05 }).catch((error) => error);
    if (outcome instanceof Error) expect(outcome).toEqual(refusal(expect.stringMatching(/^invalid/), /nu/));
    else expect(sum(outcome.probabilities(data.x).values)).toBeCloseTo(6);
  }
});

it('says when nu is feasible on all the rows but not in a fold', async () => {
  const data = { x: clouds(23).x, y: times(23, (i) => i < 6) };
  await expect(calibrated(block({ task: 'nu-svc', nu: 0.5 })).fit(data)).rejects.toThrow(
    /In a calibration fold.*nu/,
  );
});

it('gives its inner fits a share of the time and seeds of their own', async () => {
  const learner = centroids({ stop: ({ rows }) => (rows.length < 30 ? 'time-limit' : 'converged') });
  const { report } = await calibrated(learner).fit(clouds(30), { timeLimit: 600, threads: 1, seed: 7 });
  expect(learner.fits.map(({ run }) => Math.round(600 / run.timeLimit))).toEqual([6, 5, 4, 3, 2, 1]);
  expect([learner.fits[0].run.seed, new Set(learner.fits.map(({ run }) => run.seed)).size]).toEqual([7, 6]);
  expect(report).toMatchObject({
    stop: 'time-limit',
    warnings: [expect.stringMatching(/folds met the time limit/)],
  });
});

it.each([40, 700])('gives the same bytes on 1 and 4 threads for %i rows', async (rows) => {
  const bytes = async (threads, seed = 1) =>
    serialize(await calibrated(block()).fit(clouds(rows), { threads, seed }));
  expect(await bytes(4)).toEqual(await bytes(1));
  expect(await bytes(1, 2)).not.toEqual(await bytes(1));
});

it.each([
  ['block', block()],
  ['dual-cd', dualCd()],
])('keeps a column of zeros for a class of weight 0, on %s', async (_, learner) => {
  const data = clouds(90, { classes: 3 });
  const model = await calibrated(learner).fit({
    ...data,
    weights: data.y.map((label) => Number(label !== 'b')),
  });
  const found = model.probabilities(data.x);
  expect(found.classes).toEqual(['a', 'b', 'c']);
  expectClose(
    rowsOf(found).map(([a, b, c]) => [a + c, b * 1e300]),
    data.y.map(() => [1, 0]),
  );
  expect(model.predict(data.x).filter((label, i) => label === data.y[i]).length).toBeGreaterThan(45);
});

it('goes around or inside a pipeline, and takes a start', async () => {
  const data = animals(200);
  for (const learner of [calibrated(pipeline(block())), pipeline(calibrated(block()))]) {
    const model = deserialize(serialize(await learner.fit(data)));
    const rows = [{ mass: 5000, tail: 0.02, coat: 'blue' }];
    expect(model.probabilities(rows).values[1]).toBeGreaterThan(0.8);
    expect(inputWarnings(model, rows).length).toBe(1);
    expectClose(
      (await learner.fit(data, { start: model })).probabilities(rows).values,
      model.probabilities(rows).values,
      1e-2,
    );
  }
});

it('takes a precomputed kernel', async () => {
  const { x, y } = clouds(60);
  const kernel = rbf({ gamma: 0.5 });
  const values = await kernelMatrix(kernel, x);
  const given = await calibrated(block({ kernel: precomputed() })).fit({ x: values, y });
  expectClose(
    given.probabilities(values).values,
    (await calibrated(block({ kernel })).fit({ x, y })).probabilities(x).values,
    1e-2,
  );
});

it('is only for classifiers', () => {
  expect(() => calibrated(block({ task: 'svr' }))).toThrow(refusal('invalid-option', /Only a classifier/));
});

describe('the curves', () => {
  it.each([1e-8, 1, 1e8])("Platt's has no gradient at its optimum, for scores near %s", (unit) => {
    const { normal } = createRandom(3);
    const positive = times(50, (i) => Number(i < 10));
    for (const noise of [0, 1]) {
      const scores = positive.map((side) => unit * (5 + side + noise * normal()));
      const { slope, intercept } = fitPlatt(evidence(scores, positive));
      const errors = scores.map(
        (s, i) => 1 / (1 + Math.exp(-slope * s - intercept)) - (positive[i] ? 11 / 12 : 1 / 42),
      );
      expectClose([sum(errors), sum(errors.map((error, i) => (error * scores[i]) / unit))], [0, 0], 1e-5);
    }
  });

  it('the isotonic one pools ties and violators', () => {
    const curve = fitIsotonic(evidence([1, 2, 2, 3, 4], [0, 1, 0, 0, 1], [1, 3, 1, 2, 1]));
    expect([[...curve.scores], [...curve.probabilities]]).toEqual([
      [1, 2, 3, 4],
      [0, 0.5, 0.5, 1],
    ]);
  });

  it('the isotonic one makes no step between scores that differ by rounding', () => {
    const curve = fitIsotonic(evidence([-1, 1 - 1e-8, 1, 1 + 1e-8], [0, 0, 1, 1]));
    expect([...curve.probabilities]).toEqual([0, 2 / 3, 2 / 3]);
  });
});

it('holds on to no data, model or memory over many fits and calls for probabilities', async () => {
  const { growth, alive } = await runScript(
    `
    import { toMatrix } from '@svmlab/core';
    import { block } from '@svmlab/solvers-kernel';
    import { calibrated, pipeline } from '@svmlab/workflow';
    const rows = Array.from({ length: 12 }, (_, i) => [i % 2, (i >> 1) % 2]);
    const watched = [];
    // Three fits: two folds, and all the rows.
    async function round() {
      const data = { x: toMatrix(rows), y: rows.map(([a, b]) => a !== b) };
      const model = await calibrated(pipeline(block()), { folds: 2 }).fit(data);
      for (let call = 0; call < ${stress(10, 300)}; call++) model.probabilities([rows[call % 4]]);
      if (watched.length < 60) watched.push(...[data.x, model.data, model.data.model.model].map((part) => new WeakRef(part)));
    }
    async function after(rounds) {
      for (let k = 0; k < rounds; k++) await round();
      for (let pass = 0; pass < 3; pass++) await new Promise((resolve) => setTimeout(resolve, 10, gc()));
      const { heapUsed, external } = process.memoryUsage();
      return heapUsed + external;
    }
    const before = await after(${stress(50, 1000)});
    const growth = (await after(${stress(100, 3334)})) - before;
    console.log(JSON.stringify({ growth, alive: watched.filter((ref) => ref.deref()).length }));`,
    { flags: ['--expose-gc'], seconds: stress(110, 590) },
  );
  expect(alive).toBe(0);
  // Compiled code takes a megabyte or so as it settles. The long form makes 10,000 fits and a million calls.
  expect(growth).toBeLessThan(3_000_000);
}, 600_000);
