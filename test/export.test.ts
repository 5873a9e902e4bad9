/** Exported models, run by the programs that they are for. */
import { existsSync, readFileSync } from 'node:fs';
import { exportModel, load, read as readData } from '@svmlab/data-io';
import { createModel, partsOf } from '@svmlab/model';
import * as ort from 'onnxruntime-web';
import { customKernel, fromRows, train } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { libsvmText, numbersIn, peerFolder } from './support/peer-programs.js';
import { describeWithPeers } from './support/resources.js';
import { agreement, maxDifference, randomRows, ring, seeded, sum, times, wavy } from './support/samples.js';

const { path, write, read, theirs, predictions } = peerFolder();
ort.env.wasm.numThreads = 1;

const stretched = ({ x, y }) => ({ x: x.map((row) => row.map((value, j) => 3 * j + value * (j + 0.7))), y });
const sets = {
  two: stretched(wavy(120, { columns: 2 })),
  many: stretched(ring(150, 4, { spread: 1.6 })),
  target: stretched({
    x: wavy(120, { columns: 2 }).x,
    y: wavy(120, { columns: 2 }).targets.map((value) => 50 + 7 * value),
  }),
};
const unseen = stretched({
  x: randomRows(300, 2, { seed: 9 }).map((row) => row.map((value) => 3 * value)),
}).x;

async function runOnnx(model, feeds, options = {}) {
  const { warnings } = await exportModel(model, path('model.onnx'), options);
  const session = await ort.InferenceSession.create(readFileSync(path('model.onnx')), {
    logSeverityLevel: 4,
  });
  try {
    const outputs = await session.run(feeds);
    const plain = (value) => (typeof value === 'bigint' ? Number(value) : value);
    const entries = Object.entries(outputs).map(([name, { data }]) => [name, Array.from(data, plain)]);
    return { ...Object.fromEntries(entries), type: outputs.prediction.type, warnings };
  } finally {
    await session.release();
  }
}

const matrixFeed = (rows, type = 'float64') => ({
  x: new ort.Tensor(type, rows.flat(), [rows.length, rows[0].length]),
});

async function expectSameInOnnx(model, rows, feeds = matrixFeed(rows)) {
  const got = await runOnnx(model, feeds);
  if (model.task === 'regression') {
    expect(maxDifference(got.prediction, model.predict(rows))).toBeLessThan(1e-9);
    return got;
  }
  expect(got.type === 'bool' ? got.prediction.map(Boolean) : got.prediction).toEqual(model.predict(rows));
  // The logarithm of a tiny probability is mostly rounding.
  const squeezed = (scores) =>
    got.probabilities ? scores.map((score) => 1 / (1 + Math.exp(-score))) : scores;
  expect(maxDifference(squeezed(got.scores), squeezed(model.decision(rows).values))).toBeLessThan(1e-9);
  if (got.probabilities)
    expect(maxDifference(got.probabilities, model.probabilities(rows).values)).toBeLessThan(1e-9);
  return got;
}

/** No rows get no answers, and a row that the model refuses gets none either. */
async function expectEdges(model) {
  const { prediction, scores = [] } = await runOnnx(model, { x: new ort.Tensor('float64', [], [0, 2]) });
  expect([prediction, scores]).toEqual([[], []]);
  for (const value of [NaN, -Infinity]) {
    const rows = [unseen[0], [1, value]];
    expect(() => model.predict(rows)).toThrow();
    await expect(runOnnx(model, matrixFeed(rows))).rejects.toThrow('A row has NaN or an infinite value');
  }
}

describe('what tune learns of a table', () => {
  const skewed = (rows) => rows.map(([a, b]) => [Math.exp(2 * a), b]);
  const data = {
    x: skewed(sets.target.x),
    y: sets.target.y.map((value) => Math.exp(value / 4)).map((value) => value / 1e5),
  };
  const learned = {
    scale: 'standard',
    kernel: 'laplacian',
    compressTails: true,
    compressTarget: true,
    weighColumns: true,
  };

  it('goes into ONNX', async () => {
    const model = await train(data, learned);
    expect([model.data.steps.length, !!model.data.targetTail]).toEqual([3, true]);
    await expectSameInOnnx(model, skewed(unseen));
  });

  it.each(['compressTails', 'compressTarget', 'weighColumns'])(
    'is refused by LIBSVM with %s',
    async (name) => {
      const model = await train(data, { scale: 'standard', [name]: true });
      await expect(exportModel(model, path('learned.model'), { format: 'libsvm' })).rejects.toThrow(/ONNX/);
    },
  );
});

describe('ONNX in onnxruntime', () => {
  it.each([
    ['two', { gamma: 0.3 }],
    ['many', { gamma: 0.3, scale: 'standard' }],
    ['many', { kernel: 'poly', degree: 3, coef0: 0.7, scale: 'minmax' }],
    ['two', { kernel: 'sigmoid', gamma: 0.03, coef0: -0.3 }],
    ['many', { kernel: 'linear', solver: 'block' }],
    ['many', { kernel: 'linear', scale: 'standard' }],
    ['two', { task: 'one-class', nu: 0.2 }],
    ['target', { task: 'svr', scale: 'standard' }],
    ['target', { task: 'svr', epsilon: 1000, scaleTarget: false }],
    ['target', { task: 'svr', kernel: 'linear', scaleTarget: true }],
    ['two', { calibrate: 'platt', scale: 'standard' }],
    ['two', { calibrate: 'isotonic' }],
    ['many', { calibrate: 'platt' }],
    ['many', { calibrate: 'isotonic', scale: 'standard' }],
    ['many', { calibrate: 'platt', kernel: 'linear' }],
    ['many', { solver: 'dcsvm-early', clusters: 3 }],
    ['many', { map: 'nystrom', landmarks: 12 }],
    ['many', { kernel: 'laplacian' }],
    ['two', { task: 'one-class', gamma: 1e5 }],
  ])('gives the answers of %s with %j', async (set, options) => {
    const model = await train(sets[set], options);
    const got = await expectSameInOnnx(model, unseen);
    expect('probabilities' in got).toBe('calibrate' in options);
    await expectEdges(model);
  });

  it('refuses a row whose score overflows, and an infinite cell, as the model does', async () => {
    const poly = await train(sets.two, { kernel: 'poly', extrapolate: true });
    await expect(runOnnx(poly, matrixFeed([[1e200, 0]]))).rejects.toThrow('A score overflows');
    const table = await train(
      sets.two.x.map(([a], i) => ({ a, y: sets.two.y[i] })),
      { target: 'y' },
    );
    const feed = { a: new ort.Tensor('float64', [Infinity], [1]) };
    await expect(runOnnx(table, feed)).rejects.toThrow('A row has an infinite value');
  });

  it.each([
    ['two', { calibrate: 'isotonic', C: 100 }],
    ['two', { calibrate: 'platt' }],
    ['many', { calibrate: 'isotonic', kernel: 'linear' }],
    ['apart', { calibrate: 'isotonic' }],
    ['apart', { calibrate: 'platt' }],
  ])('keeps the surest scores of %s with %j in float32', async (set, options) => {
    const model = await train(sets[set] ?? stretched(ring(300, 4, { spread: 0.5 })), options);
    const { scores } = await runOnnx(model, matrixFeed(unseen, 'float32'), { precision: 'float32' });
    expect(maxDifference(scores, model.decision(unseen).values)).toBeLessThan(0.01);
  });

  it('scales a single feature without rounding', async () => {
    const first = (rows) => rows.map(([value]) => [value]);
    const model = await train(
      { x: first(sets.two.x), y: sets.two.y },
      { kernel: 'linear', scale: 'standard' },
    );
    await expectSameInOnnx(model, first(unseen));
  });

  it('breaks a tie by the summed scores', async () => {
    const x = [
      [0, 2],
      [5, 1],
      [3, 2],
      [3, 4],
      [2, 2],
      [2, 0],
    ];
    const model = await train({ x, y: [1, 1, 2, 2, 3, 3] }, { kernel: 'linear', solver: 'block' });
    expect((await expectSameInOnnx(model, [[-3, 7]])).prediction).toEqual([3]);
  });

  it("keeps the ties of LIBSVM's and LIBLINEAR's models", async () => {
    write(
      'votes',
      'svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 1\nrho -1 1 0\nlabel 2 3 1\nnr_sv 0 1 0\nSV\n0 1 1:1\n',
    );
    expect((await expectSameInOnnx(await load(path('votes')), [[1], [0], [-1]])).prediction).toEqual([
      2, 1, 1,
    ]);
    write('ranks', 'solver_type L2R_L2LOSS_SVC\nnr_class 3\nlabel 2 3 1\nnr_feature 1\nbias -1\nw\n0 1 1\n');
    expect((await expectSameInOnnx(await load(path('ranks')), [[1], [0]])).prediction).toEqual([3, 2]);
  });

  it('gives a class of no weight no probability', async () => {
    const weights = sets.many.y.map((label) => Number(label !== 1));
    for (const calibrate of ['platt', 'isotonic']) {
      const { probabilities } = await expectSameInOnnx(
        await train({ ...sets.many, weights }, { calibrate }),
        unseen,
      );
      expect(probabilities[1]).toBeLessThan(1e-300);
    }
  });

  it.each([[['no', 'yes']], [[false, true]], [[1.2, 1.7]]])('gives the labels %j', async (labels) => {
    const y = sets.two.y.map((sign) => labels[Number(sign > 0)]);
    await expectSameInOnnx(await train({ x: sets.two.x, y }, { task: 'svc' }), unseen);
  });

  it('takes precomputed kernel values', async () => {
    const against = (rows) =>
      rows.map((u) => sets.two.x.map((v) => Math.exp(-sum(u.map((value, j) => (value - v[j]) ** 2)))));
    await expectSameInOnnx(
      await train({ x: against(sets.two.x), y: sets.two.y }, { kernel: 'precomputed' }),
      against(unseen),
    );
  });

  it.each([0, 16777210.1])('tells 16777216 from 16777217, with a third class at %d', async (third) => {
    const x = [[16777216], [16777217], [third]];
    const model = await train({ x, y: ['a', 'b', 'c'] }, { gamma: 0.7, C: 10 });
    expect((await expectSameInOnnx(model, [...x, [16777216.3]])).prediction).toEqual(['a', 'b', 'c', 'a']);
  });

  it('keeps the labels of a weighted, calibrated model', async () => {
    await expectSameInOnnx(
      await train(sets.many, { calibrate: 'platt', classWeights: { [sets.many.y[0]]: 9 } }),
      unseen,
    );
  });

  it('takes a date apart, holds its trend, and passes over one that became no feature', async () => {
    const { below } = seeded(1);
    const days = times(700, (i) => 18_000 + 1.3 * i);
    const asRow = (day) => ({
      date: new Date(day * 86_400_000),
      ts: new Date(1e12 + below(100)),
    });
    const sold = (day) =>
      day / 100 + Math.sin(day / 58) + Math.sin(2 * Math.PI * day) + (Math.floor(day) % 7 === 2);
    const model = await train(
      days.map((day) => ({ ...asRow(day), sold: sold(day) })),
      { target: 'sold' },
    );
    expect([model.data.columns.map(({ parts }) => parts.length), !!model.data.trend]).toEqual([[4, 0], true]);
    const rows = [...[-3.25, 18_100.5, 19_500.75].map(asRow), { date: null, ts: null }];
    const column = (name) =>
      new ort.Tensor(
        'float64',
        rows.map((row) => (row[name] ?? NaN) / 86_400_000),
        [4],
      );
    await expectSameInOnnx(model, rows, { date: column('date'), ts: column('ts') });
  });

  it('takes a time of day round its circle', async () => {
    const clock = (i) => `${i >> 1}:${i % 2 ? 30 : '00'}`;
    const shifts = times(48, (i) => ({ at: clock(i), shift: i < 10 || i >= 42 ? 'night' : 'day' }));
    const model = await train(shifts, { target: 'shift', kernel: 'linear' });
    const rows = ['23:45', '00:15', '12:45', null].map((at) => ({ at }));
    expect(model.predict(rows).slice(0, 3)).toEqual(['night', 'night', 'day']);
    await expectSameInOnnx(model, rows, { at: new ort.Tensor('float64', [23.75, 0.25, 12.75, NaN], [4]) });
  });

  it('works in float32 when asked', async () => {
    const model = await train(sets.many, { calibrate: 'platt', scale: 'standard' });
    const { probabilities } = await runOnnx(model, matrixFeed(unseen, 'float32'), { precision: 'float32' });
    const error = maxDifference(probabilities, model.probabilities(unseen).values);
    expect(error).toBeLessThan(1e-4);
    expect(error).toBeGreaterThan(1e-9);
  });

  it.each(['species', 'price'])('imputes, encodes and scales a table to predict %s', async (target) => {
    const random = seeded(3);
    const birds = times(120, (i) => ({
      scores: i % 11 ? 4000 + 500 * (i % 3) + 300 * random.normal() : null,
      '/Where_1': i % 13 ? ['north', 'süd', 'east'][(i + random.below(2)) % 3] : null,
      sex: ['f', 'm'][random.below(2)],
      seen: new Date(Date.UTC(2020, 0, 1 + random.below(300))).toJSON().slice(0, 10),
      [target]: target === 'price' ? 900 * (i % 3) + 100.5 * random.normal() : ['auk', 'gull', 'tern'][i % 3],
    }));
    const model = await train(
      await fromRows(birds, { target }),
      target === 'species' ? { calibrate: 'platt' } : {},
    );
    const rows = [...birds, { scores: 4100, '/Where_1': 'never seen', sex: null, seen: null }];
    const column = (type, cell) => new ort.Tensor(type, rows.map(cell), [rows.length]);
    const { warnings } = await expectSameInOnnx(model, rows, {
      scores_: column('float64', (row) => row.scores ?? NaN),
      '/Where_1': column('string', (row) => row['/Where_1'] ?? ''),
      sex: column('string', (row) => row.sex ?? ''),
      seen: column('float64', (row) => Date.parse(row.seen) / 86_400_000),
    });
    expect(warnings).toEqual(['The input for the column "scores" is named "scores_".']);
  });
});

describe('a decision in ONNX', () => {
  const relabelled = (set, labels) => ({ x: set.x, y: set.y.map((c) => labels[Math.max(0, c)]) });
  const data = {
    ...sets,
    words: relabelled(sets.many, ['auk', 'gull', 'tern', 'skua']),
    truths: relabelled(sets.two, [false, true]),
  };
  const logistic = { kernel: 'linear', loss: 'logistic' };

  it.each([
    ['two', { threshold: 0.4 }],
    ['two', { threshold: 0.3, positive: -1, calibrate: 'platt', abstain: 0.2, coverage: 0.95 }],
    ['two', { chooseThreshold: { recall: 0.9 }, calibrate: 'isotonic', coverage: 0.9 }],
    ['two', { calibrate: 'isotonic', abstain: 0.3 }],
    ['two', { ...logistic, chooseThreshold: 'f1' }],
    ['truths', { abstain: 0.2, scale: 'standard' }],
    ['words', { abstain: 0.2, coverage: 0.95 }],
    ['words', { abstain: 0.2, coverage: 0.95, calibrate: 'platt' }],
    ['many', { coverage: 0.95, calibrate: 'isotonic', kernel: 'linear' }],
    ['many', { abstain: 0.1, coverage: 0.9, calibrate: 'platt', classWeights: { 0: 5 } }],
    ['many', { ...logistic, coverage: 0.9 }],
    ['many', { ...logistic, map: 'nystrom', landmarks: 12, abstain: 0.1 }],
  ])('gives the answers of %s with %j', async (set, options) => {
    const model = await train(data[set], options);
    const rows = [...unseen, [0, 0], [1e3, 1e3]];
    const answers = model.answers(rows);
    const asOutput = (label) =>
      set === 'words' ? (label ?? '') : label === null ? NaN : options.abstain ? Number(label) : label;
    const labels = answers.map(({ prediction }) => asOutput(prediction));
    expect(answers.some(({ prediction }) => prediction === null)).toBe('abstain' in options);

    const got = await runOnnx(model, matrixFeed(rows));
    expect(got.prediction).toEqual(labels);
    const close = (ours, theirs) => expect(maxDifference(ours, theirs)).toBeLessThan(1e-3);
    close(got.scores, model.decision(rows).values);
    close(
      got.confidence,
      answers.map(({ confidence }) => confidence),
    );
    if (options.calibrate || options.loss)
      expect(maxDifference(got.probabilities, model.probabilities(rows).values)).toBeLessThan(1e-9);
    expect(got.set).toEqual(
      options.coverage && answers.flatMap((row) => model.classes.map((c) => Number(row.set.includes(c)))),
    );
    const rough = await runOnnx(model, matrixFeed(rows, 'float32'), { precision: 'float32' });
    expect(rough.prediction).toEqual(labels);
    expect(rough.set).toEqual(got.set);
    await expectEdges(model);
  });

  it("gives a regression's intervals, and keeps their name from a column", async () => {
    const rows = sets.target.x.map(([interval, b], i) => ({ interval, b, y: sets.target.y[i] }));
    const model = await train(rows, { target: 'y', coverage: 0.9 });
    const column = (name) =>
      new ort.Tensor(
        'float64',
        rows.map((row) => row[name]),
        [rows.length],
      );
    const got = await runOnnx(model, { interval_: column('interval'), b: column('b') });
    expect(
      maxDifference(
        got.interval,
        model.answers(rows).flatMap(({ interval }) => interval),
      ),
    ).toBeLessThan(1e-9);
  });

  it.each([{}, { kernel: 'linear' }, { chooseThreshold: 'macro-f1', scale: 'standard' }])(
    'gives several labels with %j',
    async (options) => {
      const { x, y } = sets.many;
      const model = await train({ x, y: y.map((c) => ['a', 'b', 'c'].slice(c % 2, c)) }, options);
      const got = await runOnnx(model, matrixFeed(unseen));
      const marks = model.predict(unseen).flatMap((own) => model.classes.map((c) => Number(own.includes(c))));
      expect(got.prediction).toEqual(marks);
      expect(maxDifference(got.probabilities, model.probabilities(unseen).values)).toBeLessThan(1e-9);
      await expectEdges(model);
    },
  );
});

describeWithPeers('export to the peers', () => {
  write('unseen', libsvmText({ x: unseen, y: unseen.map(() => 1) }));

  /** `tolerance` is for numbers. Labels may differ only where votes tie, or svm-scale's six digits tip a row. */
  async function expectSame(model, command, tolerance, rows = unseen) {
    const calibrated = model.report?.options.calibration;
    const lines = (
      await predictions(theirs, `${command.replace(' ', ` -q -b ${calibrated ? 1 : 0} `)} @model`)
    )
      .trim()
      .split('\n')
      .map(numbersIn);
    if (calibrated) {
      const order = lines.shift();
      // As export's warning says to.
      const { power = 1 } = partsOf(model).calibration;
      const probabilities = lines.flatMap((row) => {
        const raised = model.classes.map((label) => row[1 + order.indexOf(label)] ** power);
        return raised.map((each) => each / sum(raised));
      });
      return expect(maxDifference(probabilities, model.probabilities(rows).values)).toBeLessThan(tolerance);
    }
    if (model.task === 'regression')
      return expect(maxDifference(lines.flat(), model.predict(rows))).toBeLessThan(tolerance);
    expect(agreement(lines.flat(), model.predict(rows))).toBeGreaterThanOrEqual(1 - tolerance);
  }

  it.each([
    ['two', { gamma: 0.3 }, 0],
    ['two', { kernel: 'poly', coef0: 1, task: 'nu-svc' }, 0],
    ['many', {}, 0.02],
    ['many', { kernel: 'linear', scale: 'standard' }, 0],
    ['many', { map: 'nystrom', landmarks: 12 }, 0],
    ['many', { solver: 'llsvm', landmarks: 12 }, 0.02],
    ['two', { task: 'one-class' }, 0],
    ['target', { task: 'nu-svr', kernel: 'sigmoid', gamma: 0.01, scaleTarget: true }, 1e-9],
    ['target', { task: 'svr', kernel: 'linear', solver: 'block', scale: 'standard' }, 1e-9],
    ['two', { calibrate: 'platt' }, 1e-6],
    ['many', { calibrate: 'platt' }, 0.005],
  ])('svm-predict gives the answers of %s with %j', async (set, options, tolerance) => {
    const model = await train(sets[set], { ...options, extrapolate: true });
    await exportModel(model, path('model'), { format: 'libsvm' });
    await expectSame(model, 'svm-predict @unseen', tolerance);
  });

  it('svm-scale does the scaling, from a range file', async () => {
    const model = await train(sets.target, { task: 'svr', scale: 'standard', extrapolate: true });
    await exportModel(model, path('model'), { format: 'libsvm', rangeFile: path('ranges') });
    write('scaled', theirs('svm-scale -r @ranges @unseen').stdout);
    await expectSame(model, 'svm-predict @scaled', 1e-3);
  });

  it('keeps features that count from 0', async () => {
    write('zero', libsvmText(sets.two, 0));
    const model = await train(await readData(path('zero')));
    await exportModel(model, path('model'), { format: 'libsvm' });
    await expectSame(model, 'svm-predict @zero', 0, sets.two.x);
    await expect(
      exportModel(await train(await readData(path('zero')), { kernel: 'linear' }), path('a.liblinear')),
    ).rejects.toThrow('index 0');
  });

  it('writes the serial numbers of a precomputed kernel', async () => {
    const { x, y } = sets.two;
    const values = x.map((u) => x.map((v) => 1 / (1 + sum(u.map((value, j) => (value - v[j]) ** 2)))));
    write('kernel', libsvmText({ x: values.map((row, i) => [i + 1, ...row]), y }, 0));
    const model = await train(await readData(path('kernel'), { precomputed: true }), {
      kernel: 'precomputed',
    });
    await exportModel(model, path('model'), { format: 'libsvm' });
    await expectSame(model, 'svm-predict @kernel', 0, values);
  });

  it.each([
    ['two', {}, 0],
    ['two', { solver: 'block', bias: false }, 0],
    ['many', { scale: 'standard' }, 0],
    ['target', { task: 'svr', scale: 'minmax' }, 1e-9],
    ['two', { calibrate: 'platt', solver: 'block' }, 1e-6],
    ['many', { calibrate: 'platt', scale: 'standard' }, 1e-5],
  ])('liblinear-predict gives the answers of %s with %j', async (set, options, tolerance) => {
    const model = await train(sets[set], { kernel: 'linear', ...options });
    await exportModel(model, path('model'), { format: 'liblinear' });
    await expectSame(model, 'liblinear-predict @unseen', tolerance);
  });

  it("gives LIBSVM's own model back with the same answers", async () => {
    write('many', libsvmText({ x: sets.many.x, y: sets.many.y.map((c) => [5, 2, 9, 1][c]) }));
    theirs('svm-train -b 1 @many @original');
    await exportModel(await load(path('original')), path('model'), { format: 'libsvm' });
    for (const line of ['svm-predict @unseen', 'svm-predict -b 1 @unseen'])
      expect(await predictions(theirs, `${line} @model`)).toBe(
        await predictions(theirs, `${line} @original`),
      );
  });
});

describe('export', () => {
  const named = { x: sets.two.x, y: sets.two.y.map((sign) => (sign > 0 ? 'up' : 'down')) };
  const table = sets.two.x.map(([a], i) => ({ a, side: i % 3 ? 'left' : 'right', y: sets.two.y[i] }));

  it("writes a linear one-class model with LIBLINEAR's rho", async () => {
    const model = await train(sets.two, { task: 'one-class', kernel: 'linear' });
    await exportModel(model, path('one.liblinear'));
    expect(read('one.liblinear')).toMatch(
      /^solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 2\nbias -1\nrho /,
    );
    expect(
      maxDifference(
        (await load(path('one.liblinear'))).decision(unseen).values,
        model.decision(unseen).values,
      ),
    ).toBeLessThan(1e-9);
  });

  it.each([
    ['libsvm', named, {}, /the class "down"/],
    ['libsvm', table, { target: 'y' }, /the column "side" has categories/],
    ['libsvm', sets.two, { scale: 'standard' }, /`rangeFile: FILE`/],
    ['libsvm', sets.two, { calibrate: 'isotonic' }, /isotonic/],
    ['libsvm', sets.many, { calibrate: 'platt', kernel: 'linear' }, /a sigmoid for each class/],
    ['libsvm', sets.two, { solver: 'dcsvm-early', clusters: 2 }, /one of several models/],
    ['onnx', sets.two, { solver: 'fastfood', features: 16 }, /of the kind "mapped"/],
    ['libsvm', sets.two, { threshold: 0.5 }, /it has a threshold/],
    ['libsvm', sets.target, { coverage: 0.9 }, /it has a coverage/],
    ['liblinear', sets.two, { kernel: 'linear', abstain: 0.1 }, /it abstains/],
    ['liblinear', { ...named, y: named.y.map((y) => [y]) }, { kernel: 'linear' }, /several labels/],
    ['libsvm', { ...sets.two, x: sets.two.x.map((row) => row.map(Math.abs)) }, { kernel: 'chi2' }, /chi2/],
    ['onnx', table, { target: 'y', text: ['side'] }, /the column "side" is text/],
    ['liblinear', sets.two, {}, /its kernel is rbf/],
    ['liblinear', sets.many, { kernel: 'linear', solver: 'block' }, /each pair of classes/],
    ['onnx', sets.two, { kernel: customKernel('mine', (u, v) => u[0] * v[0]) }, /"mine" is a function/],
  ])('refuses what %s cannot hold (%#)', async (format, data, options, reason) => {
    const refused = exportModel(await train(data, options), path('refused'), { format });
    await expect(refused).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(reason),
    });
    expect(existsSync(path('refused'))).toBe(false);
  });

  it.each([
    ['libsvm', 'many', { loss: 'logistic' }, /no probabilities/],
    ['libsvm', 'two', { calibrate: 'platt', classWeights: { 1: 5 } }, /labels without -b 1/],
    ['liblinear', 'two', { calibrate: 'platt', classWeights: { 1: 5 } }, /the most probable class/],
  ])('warns that %s answers otherwise for %s with %j', async (format, set, options, warning) => {
    const model = await train(sets[set], { kernel: 'linear', ...options });
    expect((await exportModel(model, path('warned'), { format })).warnings.join()).toMatch(warning);
  });

  it('refuses a kind of model that it does not know, a tensor too large, and a name that tells no format', async () => {
    const plugins = [{ kind: 'mine', head: () => ({ kind: 'regression' }) }];
    await expect(exportModel(createModel({ kind: 'mine' }, { plugins }), path('a.onnx'))).rejects.toThrow(
      'of the kind "mine"',
    );
    write(
      'wide',
      `svm_type one_class\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\nrho 1\nSV\n1 1:1\n1 99999999:1\n`,
    );
    const wide = await load(path('wide'));
    await expect(exportModel(wide, path('a.onnx'))).rejects.toMatchObject({ code: 'too-large' });
    await expect(exportModel(wide, path('a.bin'))).rejects.toThrow("`format: 'onnx'");
  });
});
