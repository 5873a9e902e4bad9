/** On any small data, each verb gives a result that makes sense, or refuses in our own words. */
import { sum } from '@svmlab/core/numerics';
import fc from 'fast-check';
import {
  blobs,
  calibrate,
  compare,
  crossValidate,
  deserialize,
  evaluate,
  explain,
  inspect,
  serialize,
  SvmlabError,
  train,
  tune,
} from 'svmlab';
import { expect, it } from 'vitest';
import { stress } from '../../../test/support/stress.js';
import { classifications, problems } from './arbitrary.js';

/** Only for the few problems, with a huge C, that a solver would work at for long. */
const timeLimit = 0.5;

/** `check` is given what `verb` made of a problem, which must not refuse more than half of them. */
async function forAll(arbitrary, runs, verb, check) {
  const numRuns = stress(runs, 20 * runs);
  let answered = 0;
  const property = fc.asyncProperty(arbitrary, async ([data, options]) => {
    const result = await verb(data, options).catch((error) => {
      if (!(error instanceof SvmlabError)) throw error;
      expect(error.message).not.toMatch(/undefined|NaN|\[object/);
    });
    if (!result) return;
    answered++;
    await check(result, data, options);
  });
  await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
  expect(answered).toBeGreaterThan(numRuns / 2);
}

const expectFinite = (values) => expect([...values].filter((value) => !Number.isFinite(value))).toEqual([]);
const expectShares = (values) =>
  expect([...values].filter((value) => !(value >= 0 && value <= 1 + 1e-12))).toEqual([]);
const largest = (values) => Math.max(...Array.from(values, Math.abs));

/** Accuracy, or the RMSE of a regression, over the rows that have a prediction. */
function scoreOf(task, { y, weights }, predicted) {
  const weight = y.map((_, i) => (predicted[i] === null ? 0 : (weights?.[i] ?? 1)));
  const mean = (term) => sum(weight.map((each, i) => each && each * term(i))) / sum(weight);
  if (task === 'regression') return Math.sqrt(mean((i) => (y[i] - predicted[i]) ** 2));
  return mean((i) => Number(y[i] === predicted[i]));
}

function expectScore(found, expected) {
  const { rmse, accuracy = rmse } = found.labelled ?? found;
  expect(Math.abs(accuracy - expected)).toBeLessThanOrEqual(1e-9 * expected);
}

const isMostlyRounding = ({ report }) => /unscaled|heavy-tailed|is noise/.test(report.warnings.join());

async function checkModel(model, data) {
  const labels = model.predict(data.x);
  const scores = model.decision(data.x);
  expectFinite([model.report.objective, ...scores.values]);
  if (model.task === 'classification') expect(data.y).toEqual(expect.arrayContaining(labels));

  const loaded = deserialize(serialize(model));
  expect([loaded.predict(data.x), loaded.decision(data.x)]).toEqual([labels, scores]);
  expect(await inspect(loaded)).toEqual(await inspect(model));

  const batch = await model.predictBatch(data.x);
  if (model.task !== 'regression') expect(batch).toEqual(labels);
  if (model.data.kind === 'calibrated') {
    const exact = model.probabilities(data.x).values;
    const near = (await model.probabilitiesBatch(data.x)).values;
    expect(largest(near.map((share, k) => share - exact[k]))).toBeLessThanOrEqual(0.02);
    return batch;
  }
  const near = (await model.decisionBatch(data.x)).values;
  const slack = 1e-3 * Math.max(1, largest(scores.values));
  expect(largest(near.map((score, k) => score - scores.values[k]))).toBeLessThanOrEqual(slack);
  return batch;
}

it('train gives a model that predicts alike in every way, and evaluate scores those predictions', () =>
  forAll(
    problems,
    120,
    (data, options) => train(data, { ...options, timeLimit }),
    async (model, data) => {
      const predicted = await checkModel(model, data);
      const scores = await evaluate(model, data);
      expectScore(scores, scoreOf(model.task, data, predicted));
      expectShares([scores.f1 ?? 0, scores.roc?.area ?? 0, scores.pr?.area ?? 0, scores.inliers ?? 0]);
      expect((await inspect(data)).rows).toBe(data.y.length);
    },
  ));

it('calibrate gives probabilities that sum to 1, and predicts the greatest', () =>
  forAll(
    classifications,
    40,
    (data, options) =>
      calibrate(data, { ...options, timeLimit, calibrate: options.seed % 2 ? 'platt' : 'isotonic' }),
    async (model, data) => {
      await checkModel(model, data);
      const { classes, columns, values } = model.probabilities(data.x);
      expectShares(values);
      model.predict(data.x).forEach((label, i) => {
        const row = values.subarray(i * columns, (i + 1) * columns);
        expect(sum(row)).toBeCloseTo(1, 9);
        if (model.data.keepsLabels) return;
        expect(row[classes.indexOf(label)]).toBeCloseTo(Math.max(...row), 9);
      });
      expectFinite([(await evaluate(model, data)).logLoss]);
    },
  ));

it('crossValidate tests each row that has weight once, and pools those predictions', () =>
  forAll(
    problems,
    40,
    (data, options) => crossValidate(data, { ...options, timeLimit, folds: 3 }),
    ({ metric, score, spread, baseline, predictions, pooled }, data) => {
      expectFinite([score, spread, baseline]);
      expect(predictions.map((label) => label === null)).toEqual(
        data.y.map((_, i) => data.weights?.[i] === 0),
      );
      expectScore(pooled, scoreOf(metric === 'rmse' ? 'regression' : 'classification', data, predictions));
    },
  ));

it('tune refits a cell that no other clearly beats', () =>
  forAll(
    classifications.filter(([, { task }]) => !task),
    30,
    (data, options) => {
      const metric = ['accuracy', 'f1', 'roc-auc', 'pr-auc', 'balanced-accuracy'][options.seed % 5];
      const search = { C: undefined, grid: { C: [0.1, options.C ?? 1] }, folds: 2, cellTimeLimit: timeLimit };
      return tune(data, { ...options, ...search, metric, timeLimit: 10 * timeLimit });
    },
    async ({ best, cells, model }, data) => {
      expectShares([best.score]);
      const own = cells.find(({ parameters }) => parameters === best.parameters);
      const beats = ({ score, spread, stop }) => score > own.score + spread + 0.15 && stop !== 'time-limit';
      expect([cells.filter(beats), best.score <= own.score]).toEqual([[], true]);
      await checkModel(model, data);
    },
  ));

it('explain shares out the whole of a score', () =>
  forAll(
    problems.filter(([, { map }]) => !map),
    40,
    async (data, options) => {
      const model = await train(data, { ...options, timeLimit });
      const whole = await explain(model, data, { repeats: 1 });
      return { model, ...whole, ...(await explain(model, data, { row: 0, top: 100 })) };
    },
    ({ model, weights, importance, prediction }, data) => {
      expectFinite([importance.score, ...importance.columns.map((column) => column.importance)]);
      for (const output of weights?.outputs ?? []) expectFinite([output.intercept, ...output.weights]);
      const { score, reference, features, trainingRows } = prediction;
      expect(prediction.prediction).toBe(model.predict(data.x)[0]);
      if (isMostlyRounding(model)) return;
      const credits = features.map(({ contribution }) => contribution);
      const size = largest([1, score, reference, ...trainingRows.map(({ contribution }) => contribution)]);
      expect(Math.abs(sum(credits) - (score - reference))).toBeLessThanOrEqual(1e-3 * size);
    },
  ));

it('compare has a finite result for each solver', () =>
  forAll(
    classifications,
    10,
    (data, { C, scale, seed }) =>
      compare(data, { C, scale, seed, timeLimit, points: 1, solvers: ['block', 'subsample', 'newton'] }),
    ({ results }) => {
      expectShares(results.map(({ score }) => score));
      expectFinite(results.flatMap(({ seconds, objective }) => [seconds, objective ?? 0]));
      expect(results).toHaveLength(3);
    },
  ));

it('verbs that run at once give the bytes that they give alone, though another is aborted among them', async () => {
  const data = blobs({ rows: stress(700, 6000), classes: 3, spread: 2, seed: 5 });
  const grid = { C: [1, 4] };
  const verbs = [
    (run) => train(data, { C: 3, ...run }),
    async (run) =>
      (await tune(data, { grid, folds: 2, ...run })).model ?? Promise.reject({ code: 'aborted' }),
    (run) => calibrate(data, { seed: 2, ...run }),
  ];
  const bytesOf = async (verb) => Buffer.from(serialize(await verb({}))).toString('base64');
  const alone = [];
  for (const verb of verbs) alone.push(await bytesOf(verb));
  for (const victim of verbs.slice(stress(2, 0))) {
    const controller = new AbortController();
    const run = { signal: controller.signal, onProgress: () => controller.abort() };
    const [code, ...together] = await Promise.all([
      victim(run).catch(({ code }) => code),
      ...verbs.map(bytesOf),
    ]);
    expect(code).toBe('aborted');
    expect(together).toEqual(alone);
  }
});
