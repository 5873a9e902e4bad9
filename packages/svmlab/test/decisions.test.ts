import { createRandom } from '@svmlab/core';
import { createModel, serialize } from '@svmlab/model';
import { deserialize } from '@svmlab/model/predict';
import { describe, expect, it } from 'vitest';
import { dataPath, describeWithData } from '../../../test/support/resources.js';
import { chooseThreshold } from '../../workflow/dist/decide/threshold.js';
import {
  block,
  calibrated,
  crossValidate,
  decided,
  evaluate,
  explain,
  mistakes,
  pipeline,
  read,
  rocCurve,
  train,
  tune,
} from '../dist/index.js';
import { commandLine } from './in-process.js';
import { birds, lines, toCsv, workspace } from './support.js';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const share = (items, test) => items.filter(test).length / items.length;
const rowOf = ({ columns, values }, i) => [...values.subarray(i * columns, (i + 1) * columns)];

/** Overlapping classes around a circle. */
function ring(rows, classes, seed, radius = 0.6 * classes) {
  const random = createRandom(seed);
  const y = times(rows, (i) => i % classes);
  const at = (c, wave) => radius * wave((2 * Math.PI * c) / classes) + random.normal();
  return { x: y.map((c) => [at(c, Math.cos), at(c, Math.sin)]), y };
}

/** One row in five is a fraud. */
function frauds(rows, seed) {
  const random = createRandom(seed);
  const y = times(rows, (i) => (i % 5 ? 'fair' : 'fraud'));
  return { x: y.map((label) => [random.normal() + 2 * (label === 'fraud'), random.normal()]), y };
}

function wave(rows, seed) {
  const random = createRandom(seed);
  const x = times(rows, () => [6 * random.next()]);
  return { x, y: x.map(([t]) => 100 * Math.sin(t) + 20 * random.normal()) };
}

/** The mean gap between the top probability and how often it is right, in 15 bins. */
function calibrationError(probabilities, y) {
  const gaps = new Float64Array(15);
  for (let i = 0; i < y.length; i++) {
    const row = rowOf(probabilities, i);
    const top = Math.max(...row);
    gaps[Math.min(14, Math.floor(15 * top))] += top - (probabilities.classes[row.indexOf(top)] === y[i]);
  }
  return gaps.reduce((total, gap) => total + Math.abs(gap), 0) / y.length;
}

describe('scores for each class', () => {
  it.each([{}, { kernel: 'linear' }, { calibrate: 'platt' }, { calibrate: 'platt', abstain: 0.1 }])(
    'rank the predicted class first, with %o',
    async (options) => {
      const model = await train(ring(180, 6, 1, 2), options);
      const { x } = ring(300, 6, 2, 2);
      const scores = model.classScores(x);
      expect([scores.columns, scores.classes]).toEqual([6, model.classes]);
      const answers = model.answers(x, { top: 3 });
      expect(answers.map(({ prediction }) => prediction)).toEqual(model.predict(x));
      answers.forEach(({ prediction, top, confidence }, i) => {
        expect(top.map(({ score }) => score)).toEqual(
          rowOf(scores, i)
            .sort((a, b) => b - a)
            .slice(0, 3),
        );
        expect([top[0].label, top[0].score]).toEqual([prediction ?? top[0].label, confidence]);
        if (options.calibrate) expect(top[0].probability).toBeGreaterThanOrEqual(top[1].probability);
      });
      const batch = await model.classScoresBatch(x);
      expect(Math.max(...batch.values.map((value, k) => Math.abs(value - scores.values[k])))).toBeLessThan(
        0.1,
      );
    },
  );

  it("are each one's worst contest, and follow the vote where no class beats all", () => {
    const pairs = (...intercepts) =>
      createModel({
        kind: 'linear',
        head: { kind: 'one-vs-one', classes: ['a', 'b', 'c'] },
        features: 1,
        weights: new Float64Array(3),
        intercepts: Float64Array.from(intercepts),
      });
    expect(rowOf(pairs(2, 1, -3).classScores([[0]]), 0)).toEqual([-2, 2, -3]);
    const circle = pairs(1, -9, 2);
    expect(circle.answers([[0]], { top: 9 })[0].top.map(({ label }) => label)).toEqual(['a', 'b', 'c']);
    expect(circle.predict([[0]])).toEqual(['a']);
  });
});

describe('probabilities', () => {
  it.each(['rbf', 'linear'])('are true with many small classes, for the %s kernel', async (kernel) => {
    const cloud = (rows, seed) => {
      const random = createRandom(seed);
      const y = times(rows, (i) => i % 20);
      return { x: y.map((c) => times(20, (j) => 3.5 * (j === c) + random.normal())), y };
    };
    const model = await train(cloud(400, 1), { kernel, calibrate: 'platt' });
    const { x, y } = cloud(2000, 2);
    const error = calibrationError(model.probabilities(x), y);
    expect(error).toBeLessThan(0.05);
    expect((await evaluate(model, { x, y })).calibrationError).toBeCloseTo(error, 3);
  });

  it("of a logistic model are its scores' sigmoids, also from its file", async () => {
    for (const classes of [2, 3]) {
      const data = ring(90, classes, 1);
      const model = deserialize(serialize(await train(data, { kernel: 'linear', loss: 'logistic' })));
      const sigmoids = rowOf(model.classScores(data.x), 0).map((z) => 1 / (1 + Math.exp(-z)));
      const total = sigmoids.reduce((a, b) => a + b);
      expect(rowOf(model.probabilities(data.x), 0)).toEqual(
        sigmoids.map((p) => expect.closeTo(p / total, 12)),
      );
    }
  });
});

describe('abstention', () => {
  it.each([
    [2, {}],
    [2, { calibrate: 'platt' }],
    [5, {}],
    [5, { calibrate: 'platt' }],
    [5, { classWeights: { 0: 3 }, calibrate: 'platt' }],
  ])('leaves that share of %i classes unanswered, and far rows, with %o', async (classes, options) => {
    const model = await train(ring(500, classes, 1), { abstain: 0.15, extrapolate: true, ...options });
    const test = ring(2000, classes, 2);
    const predicted = model.predict(test.x);
    expect(Math.abs(share(predicted, (label) => label === null) - 0.15)).toBeLessThan(0.04);
    expect(await model.predictBatch(test.x)).toEqual(predicted);
    expect(deserialize(serialize(model)).predict([...test.x, [90, -70]])).toEqual([...predicted, null]);

    const { accuracy, unanswered, answeredAccuracy, perClass } = await evaluate(model, test);
    expect(unanswered).toBe(share(predicted, (label) => label === null));
    expect(accuracy).toBe(share(predicted, (label, i) => label === test.y[i]));
    expect(answeredAccuracy).toBeCloseTo(accuracy / (1 - unanswered), 12);
    expect(perClass.map(({ support }) => support)).toEqual(times(classes, () => 2000 / classes));
  });

  it('gives the same answer in a batch for rows on its edge', async () => {
    const model = await train(ring(300, 2, 1), { abstain: 0.2 });
    let out = 0;
    let within = 2;
    const x = times(45, () => {
      const middle = (out + within) / 2;
      if (model.predict([[middle, 0]])[0] === null) out = middle;
      else within = middle;
      return [middle, 0];
    });
    expect(new Set(model.predict(x.slice(-15))).size).toBe(2);
    expect(await model.predictBatch(x)).toEqual(model.predict(x));
  });

  it('leaves a text with no known word unanswered, though the intercept is sure of it', async () => {
    const random = createRandom(1);
    const words = (list) => times(5, () => list[random.below(list.length)]).join(' ');
    const rows = times(200, (i) =>
      i % 10
        ? { message: words(times(150, (k) => `w${k}x`)), kind: 'ham' }
        : { message: words(['win', 'free', 'cash', 'prize', 'now', 'w1x']), kind: 'spam' },
    );
    const options = { target: 'kind', text: ['message'] };
    const strange = [{ message: '你好' }, { message: '' }, { message: 'win free cash prize' }];
    expect((await train(rows, options)).predict(strange)).toEqual(['ham', 'ham', 'spam']);
    expect((await train(rows, { ...options, abstain: 0.02 })).predict(strange)).toEqual([null, null, 'spam']);
  });

  it('is scored on rows that are out of scope, alone or among others', async () => {
    const data = ring(300, 3, 1);
    const model = await train(data, { abstain: 0.05 });
    const x = [...times(9, (i) => [50 + i, 50]), data.x[model.predict(data.x).indexOf(0)]];
    const y = x.map(() => 7);
    const outOfScope = { rows: 10, unanswered: 0.9 };
    expect(await evaluate(model, { x, y })).toMatchObject({ outOfScope, accuracy: 0 });
    const mixed = await evaluate(model, { x: [...data.x, ...x], y: [...data.y, ...y] });
    expect(mixed.outOfScope).toEqual(outOfScope);
    expect(mixed.warnings.join()).toMatch(/out of scope/);
    expect((await evaluate(model, data)).outOfScope).toBeUndefined();
    await expect(evaluate(await train(data), { x, y })).rejects.toThrow(/never saw/);
  });

  it('answers a row of zeros where those are ordinary', async () => {
    const x = times(100, (i) => (i % 2 ? [0, 0] : [1, i % 7]));
    const model = await train({ x, y: times(100, (i) => i % 2) }, { kernel: 'linear', abstain: 0.05 });
    expect(model.data.abstain.blank).toBeUndefined();
  });

  it('takes a class of one row, and is scored by folds, explained and tuned', async () => {
    const data = ring(150, 3, 1);
    const model = await train({ x: [...data.x, [9, 9]], y: [...data.y, 7] }, { abstain: 0.2 });
    const row = model.predict(data.x).indexOf(null);
    const { prediction, warnings } = (await explain(model, data, { row })).prediction;
    expect(model.classes).toContain(prediction);
    expect(warnings[0]).toMatch(/gives this row no answer/);
    expect((await mistakes(model, data, { top: 150 })).map(({ predicted }) => predicted)).not.toContain(null);

    const { pooled, predictions, score } = await crossValidate(data, { abstain: 0.2 });
    expect(pooled.unanswered).toBe(share(predictions, (label) => label === null));
    expect(score).toBeCloseTo(
      share(predictions, (label, i) => label === data.y[i]),
      12,
    );
    const tuned = await tune(data, { grid: { C: [1, 4] }, abstain: 0.2 });
    expect(tuned.model.predict(data.x)).toContain(null);
    expect(tuned.warnings.join()).toMatch(/scores are of models with no threshold or abstention/);
  });
});

describe('a threshold', () => {
  it('is the best of all, for every goal, with ties and weights', () => {
    const random = createRandom(1);
    const positive = Uint8Array.from(times(80, (i) => i % 3 === 0));
    const scores = Float64Array.from(positive, (is) => Math.round(3 * (random.normal() + is)));
    const weights = scores.map(() => 1 + random.below(3));
    const counts = (at) =>
      [
        [1, true],
        [0, true],
        [1, false],
        [0, false],
      ].map(([is, said]) =>
        weights.reduce((total, w, i) => total + w * (positive[i] === is && scores[i] >= at === said), 0),
      );
    const goals = [
      ['f1', ([tp, fp, fn]) => (2 * tp) / (2 * tp + fp + fn)],
      ['accuracy', ([tp, , , tn]) => tp + tn],
      ['balanced-accuracy', ([tp, fp, fn, tn]) => tp / (tp + fn) + tn / (tn + fp)],
      [{ precision: 0.6 }, ([tp, fp]) => (tp >= 0.6 * (tp + fp) ? tp : -1)],
      [{ recall: 0.9 }, ([tp, fp, fn]) => (tp >= 0.9 * (tp + fn) ? tp / (tp + fp) : -1)],
      [{ falsePositive: 1, falseNegative: 7 }, ([, fp, fn]) => -fp - 7 * fn],
    ];
    for (const [goal, worth] of goals) {
      const { at } = chooseThreshold({ scores, positive, weights }, goal);
      expect(worth(counts(at))).toBe(Math.max(...[...scores, 99].map((each) => worth(counts(each)))));
    }
  });

  it.each([{}, { calibrate: 'platt' }, { kernel: 'linear', loss: 'logistic' }])(
    'holds its precision or recall on new rows, with %o',
    async (options) => {
      const data = frauds(3000, 1);
      const test = frauds(4000, 2);
      for (const [name, level] of [
        ['precision', 0.85],
        ['recall', 0.9],
      ]) {
        const model = await train(data, { ...options, chooseThreshold: { [name]: level } });
        expect(Math.abs((await evaluate(model, test))[name] - level)).toBeLessThan(0.05);
      }
    },
  );

  it('that is given needs no folds, and is for the positive class', async () => {
    const data = frauds(100, 1);
    const model = await train(data, { threshold: 1, positive: 'fair' });
    const expected = Array.from(model.decision(data.x).values, (score) => (-score >= 1 ? 'fair' : 'fraud'));
    expect(await model.predictBatch(data.x)).toEqual(expected);
    expect((await evaluate(model, data)).positive).toBe('fair');
  });

  it('is for one class in every fold, though the rarer class differs among them', async () => {
    const { x, y } = ring(42, 2, 1);
    const { predictions } = await crossValidate({ x, y: y.map((c) => ['cat', 'dog'][c]) }, { threshold: 99 });
    expect(new Set(predictions)).toEqual(new Set(['cat']));
  });

  it('warns of a precision that nothing reaches', async () => {
    const data = { x: times(60, (i) => [i % 3]), y: times(60, (i) => i % 2) };
    const { report } = await train(data, { chooseThreshold: { precision: 0.99 } });
    expect(report.warnings.join()).toMatch(/No threshold has a precision of 0.99/);
  });
});

describe('coverage', () => {
  const covered = async (model, test) => (await evaluate(model, test)).coverage.covered;

  it.each([{}, { kernel: 'linear' }, { calibrate: 'platt' }, { calibrate: 'isotonic' }])(
    'of label sets holds on new rows, with %o',
    async (options) => {
      const model = await train(ring(600, 6, 1, 2), { coverage: 0.9, ...options });
      const test = ring(3000, 6, 2, 2);
      const answers = deserialize(serialize(model)).answers(test.x);
      expect(Math.abs(share(answers, ({ set }, i) => set.includes(test.y[i])) - 0.9)).toBeLessThan(0.03);
      expect(await covered(model, test)).toBeCloseTo(
        share(answers, ({ set }, i) => set.includes(test.y[i])),
        2,
      );
      expect(answers.every(({ set, prediction }) => set[0] === prediction)).toBe(true);
    },
  );

  it('of intervals holds on new rows and in folds, and counts weights', async () => {
    const data = wave(600, 1);
    const options = { task: 'svr', scale: 'standard', coverage: 0.9 };
    expect(Math.abs((await covered(await train(data, options), wave(3000, 2))) - 0.9)).toBeLessThan(0.03);
    expect(Math.abs((await crossValidate(data, options)).coverage.covered - 0.9)).toBeLessThan(0.03);
    const wild = { x: data.x, y: data.y.map((y, i) => y + 500 * (i % 3 === 0)) };
    const weights = times(600, (i) => (i % 3 ? 1 : 0.01));
    const [low, high] = (await train({ ...wild, weights }, options)).answers([[1]])[0].interval;
    expect(high - low).toBeLessThan(100);
  });

  it('holds for new groups, whose rows are alike', async () => {
    const patients = (count, seed) => {
      const random = createRandom(seed);
      const own = times(count, () => [times(4, () => random.normal()), random.normal()]);
      const groups = times(4 * count, (i) => i % count);
      return { x: groups.map((g) => own[g][0]), y: groups.map((g) => own[g][1]), groups };
    };
    const options = { task: 'svr', coverage: 0.9, C: 100, gamma: 2 };
    const data = patients(120, 1);
    const test = patients(500, 2);
    expect(await covered(await train(data, options), test)).toBeGreaterThan(0.85);
    expect(await covered(await train({ ...data, groups: undefined }, options), test)).toBeLessThan(0.5);
  });

  it('in time order is that of forecasts', async () => {
    const random = createRandom(1);
    let level = 0;
    const data = { x: times(300, (i) => [i / 10]), y: times(300, () => (level += random.normal())) };
    const cut = async (ordered) =>
      (await train(data, { task: 'svr', gamma: 1, coverage: 0.9, ordered })).data.coverage.cut;
    expect(await cut(true)).toBeGreaterThan(2 * (await cut(false)));
  });
});

it('decides everything from six fits, with the same bytes on any threads', async () => {
  let fits = 0;
  const counting = { ...block(), fit: (...given) => (fits++, block().fit(...given)) };
  const learner = decided(counting, {
    calibrate: 'platt',
    chooseThreshold: 'f1',
    abstain: 0.1,
    coverage: 0.9,
  });
  const one = await learner.fit(frauds(700, 1), { threads: 1 });
  expect(fits).toBe(6);
  expect(serialize(await learner.fit(frauds(700, 1), { threads: 3 }))).toEqual(serialize(one));
});

it('refuses what has no meaning', async () => {
  const two = ring(40, 2, 1);
  const three = ring(60, 3, 1);
  const numbers = wave(8, 1);
  const cases = [
    [three, { threshold: 0 }, /parts two classes, and there are 3/],
    [two, { threshold: 0, chooseThreshold: 'f1' }, /either/],
    [two, { threshold: 2, calibrate: 'platt' }, /between 0 and 1/],
    [two, { chooseThreshold: 'rmse' }, /f1, accuracy/],
    [two, { chooseThreshold: { falsePositive: 2 } }, /costs of both/],
    [two, { abstain: 1 }, /share between 0 and 1/],
    [two, { task: 'one-class', coverage: 0.9 }, /no meaning/],
    [numbers, { task: 'svr', abstain: 0.1 }, /no meaning/],
    [numbers, { task: 'svr', coverage: 0.9 }, /needs 9 held-out rows, and there are 8/],
  ];
  for (const [data, options, message] of cases) await expect(train(data, options)).rejects.toThrow(message);
  expect(() => decided(calibrated(block()), { abstain: 0.1 })).toThrow(/decides already/);
  expect(() => pipeline(decided(block({ task: 'svr' }), { coverage: 0.9 }))).toThrow(/around the pipeline/);
  const { data, answers, answersBatch } = await train(three);
  for (const options of [3, { top: 0 }, { tops: 2 }]) {
    expect(() => answers(three.x, options)).toThrow(/whole number/);
    await expect(answersBatch(three.x, options)).rejects.toThrow(/whole number|no option/);
  }
  const threshold = { positive: 0, at: 0 };
  expect(() => serialize({ data: { kind: 'svmlab.rule', threshold, model: data } })).toThrow(/does not suit/);
});

describe('the command line', () => {
  const { folder, write } = workspace();
  const { run, json } = commandLine(folder);
  write('birds.csv', toCsv(birds()));
  const predict = async (...flags) => lines((await run('predict m birds.csv', ...flags)).stdout);

  it('ranks the classes with no flag in training', async () => {
    await run('train birds.csv --target species --holdout 0.2 -o m');
    const [header, first] = await predict('--top 2');
    expect(header).toBe('prediction,top1,top1_score,top2,top2_score');
    expect(first).toMatch(/^auk,auk,[\d.]+,\w+,-[\d.]+$/);
    expect((await predict('--scores'))[0]).toBe('prediction,score_auk,score_gull,score_tern');
    expect((await predict('--pair-scores'))[0]).toMatch(/^prediction,score_gull_vs_auk,/);
  });

  it('leaves a cell empty, and tells of its rule and how it fared', async () => {
    const fit = await json('train birds.csv --target species --abstain 0.3 --holdout 0.3 -o m');
    expect([fit.rule.abstain.share, fit.test.unanswered > 0]).toEqual([0.3, true]);
    const labels = await predict();
    expect([labels.length, labels.includes('')]).toEqual([90, true]);
    expect((await predict('--keep id')).slice(1)).toEqual(labels.map((label, i) => `bird-${i},${label}`));
    expect((await run('inspect m')).stdout).toMatch(/Decision +no answer at a confidence under/);
    expect((await run('evaluate m birds.csv')).stdout).toMatch(/% unanswered, which count as wrong/);
    expect((await run('export m --format libsvm -o m.libsvm')).stderr).toMatch(/cannot hold/);
  });

  it('tells the rows that are out of scope from the others', async () => {
    const known = times(40, (i) => ({ at: (i % 2) * 4 + Math.sin(i) / 2, kind: 'ab'[i % 2] }));
    const strange = [2, 2, 2, 4].map((at) => ({ at, kind: 'other' }));
    write('known.csv', toCsv(known));
    write('strange.csv', toCsv(strange));
    write('both.csv', toCsv([...strange, ...[0, 0, 0, 2, 4].map((at) => ({ at, kind: 'a' }))]));
    await run('train known.csv --target kind --kernel linear --abstain 0.05 -o m');
    const outside = 'out of scope: of 4 rows, 75% are rightly unanswered';
    const printed = async (file) => lines((await run('evaluate m', file)).stdout).map((line) => line.trim());
    expect((await printed('strange.csv')).slice(1)).toEqual([outside]);
    expect(await printed('both.csv')).toEqual(
      expect.arrayContaining([outside, 'in scope: 60% are right, and 20% unanswered']),
    );
  });

  it('gives sets and intervals', async () => {
    await run('train birds.csv --target island --coverage 0.9 --holdout 0.2 -o m');
    expect((await predict()).slice(0, 2)).toEqual([
      'prediction,set',
      expect.stringMatching(/^\w+,\w+(\|\w+)+$/),
    ]);
    const { stdout } = await run(
      'tune birds.csv --target price --grid C=1,4 --coverage 0.8 --holdout 0.3 -o m',
    );
    expect(stdout).toMatch(/coverage [\d.]+% \(80% was asked\), by intervals/);
    expect((await predict())[0]).toBe('prediction,low,high');
  });

  it('chooses a threshold by the costs of the errors', async () => {
    const { x, y } = frauds(300, 1);
    write('frauds.csv', toCsv(x.map(([a, b], i) => ({ a, b, kind: y[i] }))));
    const at = async (costs) =>
      (await json('train frauds.csv --holdout 0.2 --choose-threshold', costs)).rule.threshold.at;
    expect(await at('false-positive=1,false-negative=9')).toBeLessThan(
      await at('false-positive=9,false-negative=1'),
    );
  });
});

describeWithData('on the intents', () => {
  it('has true probabilities, sets that hold, and tells other intents from its own', async () => {
    const path = (name) => dataPath('embeddings', `intents.${name}.npy`);
    const [data, test] = await Promise.all(
      ['train', 'test'].map((part) => read(path(`${part}.x`), { labels: path(`${part}.y`) })),
    );
    const model = await train(data, { calibrate: 'platt', abstain: 0.05, coverage: 0.95 });
    expect(calibrationError(await model.probabilitiesBatch(test.x), test.y)).toBeLessThan(0.05);
    expect((await evaluate(model, test)).coverage.covered).toBeGreaterThan(0.93);
    const lots = [
      await model.answersBatch((await read(path('unknown.x'))).x),
      await model.answersBatch(test.x),
    ];
    const known = lots.flatMap((lot, k) => lot.map(() => k));
    expect(
      rocCurve(
        known,
        lots.flat().map(({ confidence }) => confidence),
      ).area,
    ).toBeGreaterThan(0.86);
  });
});
