import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom } from '@svmlab/core';
import { serialize } from '@svmlab/model';
import { deserialize } from '@svmlab/model/predict';
import {
  block,
  compare,
  crossValidate,
  dualCd,
  evaluate,
  explain,
  fromRows,
  inspect,
  mistakes,
  multilabel,
  plotLabels,
  read,
  smo,
  split,
  train,
  tune,
} from 'svmlab';
import { afterAll, describe, expect, it } from 'vitest';
import { viewOf } from '../packages/notebook/dist/views/index.js';
import { commandLine } from '../packages/svmlab/test/in-process.js';
import { dataPath, describeWithData } from './support/resources.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-labels-'));
afterAll(() => rmSync(folder, { recursive: true }));
const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
const { run, json } = commandLine(folder);

/** Each label follows one column, with noise. `c` is rare, and some rows have none. */
function tagged(rows, seed = 1, columns = 3) {
  const random = createRandom(seed);
  const x = Array.from({ length: rows }, () => Array.from({ length: columns }, () => random.normal()));
  const y = x.map((row) =>
    ['a', 'b', 'c'].filter((_, j) => row[j] + 0.4 * random.normal() > [0, 0.5, 1.5][j]),
  );
  return { x, y };
}

const data = tagged(150);
const unseen = tagged(400, 2);
const objects = data.x.map(([u, v, w], i) => ({ u, v, w, tags: data.y[i] }));
const column = ({ rows, columns, values }, c) =>
  Array.from({ length: rows }, (_, i) => values[i * columns + c]);
const spread = (values) => Math.max(...values) - Math.min(...values);

describe('a fit of several labels', () => {
  const tolerance = 1e-7;
  // Wide enough for a store of kernel values, and with enough rows for threads.
  const wide = { ...tagged(540, 3, 60), weights: Array.from({ length: 540 }, (_, i) => i % 3) };

  it.each([
    ['block', () => block({ tolerance }), wide],
    ['block with balanced weights', () => block({ tolerance, classWeights: 'balanced' }), data],
    ['smo', () => smo({ tolerance }), data],
    ['dual-cd', () => dualCd({ tolerance, C: 0.1 }), wide],
    ['dual-cd with balanced weights', () => dualCd({ tolerance, classWeights: 'balanced' }), data],
  ])('by %s gives each label its own optimum, moved by a threshold', async (_, make, rows) => {
    const model = await multilabel(make()).fit(rows);
    let objective = 0;
    for (const [c, label] of model.classes.entries()) {
      const alone = await make().fit({ ...rows, y: rows.y.map((set) => set.includes(label)) });
      const own = alone.decision(rows.x).values;
      expect(spread(column(model.decision(rows.x), c).map((score, i) => score - own[i]))).toBeLessThan(5e-3);
      objective += alone.report.objective;
    }
    expect(model.report.objective / objective).toBeCloseTo(1, 5);
    if (model.data.kind === 'expansion')
      expect(new Set(model.data.trainingRows).size).toBe(model.data.vectors.rows);
  });

  it.each([[block], [dualCd]])(
    'gives one model on any threads, and as tasks for workers: %o',
    async (make) => {
      const sizes = [];
      const submit = async (task, input, job) => {
        sizes.push((input.places ?? input.problems)?.length);
        return task.run(structuredClone(input), { ...job, executor: undefined });
      };
      const runs = [{ threads: 1 }, { threads: 2 }, { executor: { workers: 2, submit } }];
      const files = [];
      for (const how of runs) files.push(Buffer.from(serialize(await multilabel(make()).fit(wide, how))));
      expect(files[1].equals(files[0]) && files[2].equals(files[0])).toBe(true);
      // Three labels, in the whole fit and in five folds.
      expect(sizes.filter((size) => size === 1)).toHaveLength(18);
    },
  );

  it.each([
    {},
    { kernel: 'linear' },
    { loss: 'logistic', kernel: 'linear' },
    { map: 'nystrom', landmarks: 30 },
    { solver: 'pegasos' },
  ])('predicts alike in a batch, from its file and by its scores, with %j', async (options) => {
    const model = await train(data, options);
    const predicted = model.predict(unseen.x);
    expect((await evaluate(model, unseen)).microF1).toBeGreaterThan(0.75);
    expect(await model.predictBatch(unseen.x)).toEqual(predicted);
    expect(deserialize(serialize(model)).predict(unseen.x)).toEqual(predicted);
    expect(column(model.decision(unseen.x), 2).map((score) => score > 0)).toEqual(
      predicted.map((set) => set.includes('c')),
    );
    expect(predicted).toContainEqual([]);
    const chances = column(model.probabilities(unseen.x), 1);
    const share = unseen.y.filter((set) => set.includes('b')).length / 400;
    expect(Math.abs(chances.reduce((a, b) => a + b) / 400 - share)).toBeLessThan(0.06);
  });

  it('fits a table of flags from its medians, to the same scores', async () => {
    const random = createRandom(5);
    const x = Array.from({ length: 120 }, () =>
      Array.from({ length: 120 }, () => Number(random.normal() < 1.3)),
    );
    const flags = { x, y: x.map((row) => [0, 1].filter((j) => !row[j] || !row[j + 2])) };
    const options = { tolerance: 1e-9, loss: 'squared-hinge' };
    const moved = await train(flags, { ...options, kernel: 'linear' });
    const plain = await multilabel(dualCd({ ...options, intercept: 'free' })).fit(flags);
    const own = plain.decision(x).values;
    expect(Math.max(...moved.decision(x).values.map((score, k) => Math.abs(score - own[k])))).toBeLessThan(
      0.01,
    );
  });

  it('takes a column for each word as a linear problem, whatever the size of its values', async () => {
    const words = (size) =>
      data.y.map((set, i) =>
        [...set.map((label) => 'abc'.indexOf(label)), 3 + i, 1200].map((j) => `${j + 1}:${size}`).join(' '),
      );
    const fit = async (size) => {
      const { x } = await read(
        file(
          'words.txt',
          words(size)
            .map((line) => `1 ${line}`)
            .join('\n'),
        ),
      );
      return train({ x, y: data.y });
    };
    const plain = await fit(1);
    const large = await fit(10);
    expect(plain.data.kind).toBe('linear');
    expect(plain.report.options.C / large.report.options.C).toBeCloseTo(100, 8);
  });

  it('finds a rare label that a threshold of 0 would never give', async () => {
    const plain = await train({ x: data.x, y: data.y.map((set) => set.includes('c')) }, { C: 0.1 });
    expect(plain.predict(unseen.x)).not.toContain(true);
    const { perLabel } = await evaluate(await train(data, { C: 0.1 }), unseen);
    expect(perLabel[2].f1).toBeGreaterThan(0.4);
  });

  it('takes one probability as the threshold, and ranks labels by theirs', async () => {
    const model = await train(data, { threshold: 0.8 });
    const { values } = model.probabilities(unseen.x);
    const answers = model.answers(unseen.x, { top: 2 });
    answers.forEach(({ prediction, top }, i) => {
      const row = [...values.subarray(3 * i, 3 * i + 3)];
      expect(prediction).toEqual(model.classes.filter((_, c) => row[c] > 0.8));
      expect(top.map(({ probability }) => probability)).toEqual(row.sort((a, b) => b - a).slice(0, 2));
    });
  });

  it.each([{}, { kernel: 'linear' }, { solver: 'smo' }])(
    'bears labels that every row, one row or no weighted row has, with %j',
    async (options) => {
      const y = data.y.map((set, i) => [
        ...set,
        '__proto__',
        ...(i === 3 ? ['once'] : i === 4 ? ['weightless'] : []),
      ]);
      const rows = { x: data.x, y, weights: y.map((_, i) => Number(i !== 4)) };
      const model = await train(rows, options);
      const predicted = model.predict(unseen.x);
      expect(predicted.every((set) => set.includes('__proto__') && !set.includes('weightless'))).toBe(true);
      expect(predicted.filter((set) => set.includes('once')).length).toBeLessThan(40);
      expect(model.report.warnings.join()).toMatch(
        /Every row has "__proto__".*Fewer than 5 rows have each of "once", "weightless"/,
      );
      expect((await crossValidate(rows, { ...options, folds: 2 })).score).toBeGreaterThan(0.8);
    },
  );

  it('learns from two rows, and from groups', async () => {
    const tiny = await train({ x: [[0], [1]], y: [['a'], []] }, { C: 10 });
    expect(tiny.predict([[0], [1]])).toEqual([['a'], []]);
    const groups = data.y.map((_, i) => i % 4);
    const { division, score } = await crossValidate({ ...data, groups }, { folds: 2 });
    expect([division.grouped, score > 0.7]).toEqual([true, true]);
  });

  it('reads sets, and rows of 0 and 1 as marks', async () => {
    const marks = data.y.map((set) => ['a', 'b', 'c'].map((label) => Number(set.includes(label))));
    const bySets = await train({ x: data.x, y: data.y.map((set) => new Set(set)) });
    const byMarks = await train({ x: data.x, y: marks });
    expect(byMarks.predict(unseen.x).map((set) => set.map((c) => 'abc'[c]))).toEqual(
      bySets.predict(unseen.x),
    );
  });

  it('learns from text', async () => {
    const phrases = {
      late: 'my parcel is very late',
      broken: 'the lid came broken',
      refund: 'please refund my money',
    };
    const rows = Array.from({ length: 64 }, (_, i) => {
      const tags = Object.keys(phrases).filter((_, k) => (i >> k) & 1);
      return {
        message: `hello there, about order ${i}: ${tags.map((tag) => phrases[tag]).join(' and ')}`,
        tags,
      };
    });
    const model = await train(rows, { target: 'tags' });
    expect(
      model.predict([{ message: 'hello there, the lid came broken so please refund my money' }]),
    ).toEqual([['broken', 'refund']]);
    expect((await explain(model)).words).toHaveLength(3);
  });

  it.each([
    [{ abstain: 0.1 }, /abstain/],
    [{ coverage: 0.9 }, /coverage/],
    [{ calibrate: 'isotonic' }, /Platt/],
    [{ threshold: 2 }, /between 0 and 1/],
    [{ chooseThreshold: 'accuracy' }, /micro-f1/],
    [{ classWeights: { a: 2 } }, /own threshold/],
    [{ task: 'svr' }, /list of labels/],
    [{ weighColumns: true }, /one answer a row/],
    [{ solver: 'fastfood' }, /cannot be joined/],
  ])('refuses %j', (options, message) => expect(train(data, options)).rejects.toThrow(message));

  it.each([
    [[[], []], /No row has a label/],
    [[['a'], ['a']], /same labels/],
    [[['a'], 'b'], /y\[1\] is "b"/],
    [['a', ['b']], /y\[1\] is a list/],
    [[['a'], [1]], /one type/],
    [[[0.5], [1.5]], /several quantities/],
  ])('refuses the answers %j', (y, message) => expect(train({ x: [[0], [1]], y })).rejects.toThrow(message));
});

describe('the verbs', () => {
  it('score as worked out by hand, and count a label that training never saw', async () => {
    const model = await train(data);
    const fixed = { ...model, predictBatch: async () => [['a'], ['a', 'b'], [], []] };
    const test = { x: data.x.slice(0, 4), y: [['a', 'new'], ['b'], ['a'], []], weights: [1, 2, 1, 1] };
    const scores = await evaluate(fixed, test);
    expect(scores).toMatchObject({ microF1: 0.6, microPrecision: 0.6, microRecall: 0.6, exactMatch: 0.2 });
    expect(scores.macroF1).toBeCloseTo((0.4 + 1 + 0) / 3, 12);
    expect(scores.warnings.join()).toMatch(/1 of 4 rows have a label that the model never saw: "new"/);
    await expect(evaluate(model, { x: test.x, y: [['A'], [], [], []] })).rejects.toThrow(/letter case/);
    await expect(evaluate(model, { x: test.x, y: ['a', 'b', 'a', 'b'] })).rejects.toThrow(/list of labels/);
  });

  it('tune, compare, explain, split and show row objects', async () => {
    const options = { target: 'tags' };
    const { metric, best, baseline, model } = await tune(objects.slice(0, 80), {
      ...options,
      folds: 2,
      grid: { C: [1, 4] },
    });
    expect([metric, best.score > baseline]).toEqual(['micro-f1', true]);
    const compared = await compare(objects, { ...options, points: 1 });
    expect([compared.metric, compared.skipped]).toEqual(['micro-f1', []]);
    const { prediction } = await explain(model, objects, { row: 0, label: 'b' });
    expect([prediction.label, prediction.features[0].name]).toEqual(['b', 'v']);
    expect((await explain(model, objects, { repeats: 1 })).importance.columns[0].name).toBe('u');
    const [worst] = await mistakes(model, objects);
    expect(worst.actual).not.toEqual(worst.predicted);
    expect((await inspect(objects, options)).classes.map(({ label }) => label)).toEqual(['a', 'b', 'c']);
    const [seen, held] = split(objects, { ...options, holdout: 0.5 });
    const rare = [seen, held].map(({ y }) => y.filter((set) => set.includes('c')).length);
    expect(Math.abs(rare[0] - rare[1])).toBeLessThanOrEqual(1);
    const scores = await evaluate(model, objects);
    expect(JSON.stringify(plotLabels(scores))).toContain('Micro F1');
    expect(JSON.stringify(viewOf(scores))).toContain('macro F1');
    expect(JSON.stringify(viewOf(seen))).toContain('tags has 3 values');
  });

  it('work from the command line', async () => {
    const lines = objects.map(({ u, v, w, tags }) => `${u},${v},${w},${tags.join('|')}\n`);
    file('tags.csv', `u,v,w,tags\n${lines.join('')}`);
    file('new.csv', 'u,v,w\n1.5,1.5,-1\n-1.5,-1,-1\n');
    const trained = await run(
      'train tags.csv --target tags --label-separator | --kernel linear -o m.svm --report r.html',
    );
    expect(trained.stdout).toMatch(/several labels a row[^]*micro-f1 \d[^]*commonest labels[^]*macro F1/);
    expect(readFileSync(join(folder, 'r.html'), 'utf8')).toContain('Recall and precision of each label');
    expect((await run('predict m.svm new.csv')).stdout).toBe('a|b\n\n');
    expect((await run('predict m.svm new.csv --top 1 --scores')).stdout).toMatch(
      /^prediction,top1,top1_probability,score_a,score_b,score_c\na\|b,/,
    );
    const { microF1, macroF1 } = (await json('evaluate m.svm tags.csv')).test;
    expect(Math.min(microF1, macroF1)).toBeGreaterThan(0.7);
    expect((await run('inspect m.svm')).stdout).toMatch(/Labels +a, b, c/);
    expect((await run('explain m.svm new.csv --row 2 --label c')).stdout).toMatch(
      /predicted no label[^]*score for c/,
    );
    expect((await run('export m.svm -o m.liblinear')).stderr).toMatch(/several labels/);
  });
});

describe('reading several labels', () => {
  const marks = 'n,A,B,C,D,m\n1,1,TRUE,yes,x,5\n2,0,false,No,,3\n4,1.0,false,no,X,4\n';
  const sets = [['A', 'B', 'C', 'D'], [], ['A', 'D']];

  it('takes columns of marks, by name or range, and a later file alike', async () => {
    const training = await read(file('marks.csv', marks), { targets: ['A..C', 'D'] });
    expect([training.y, training.x.columns.map(({ name }) => name)]).toEqual([sets, ['n', 'm']]);
    const later = (text) => read(file('later.csv', text), { like: training });
    expect((await later('d,c,b,a,m,n\n,1,0,0,1,2\n')).y).toEqual([['C']]);
    expect((await later('m,n\n1,2\n')).y).toBeUndefined();
    await expect(later('A,m,n\n1,1,2\n')).rejects.toThrow(/lacks "B", "C", "D"/);
  });

  it('warns of a column with no mark, and of gaps among explicit noes', async () => {
    const { source } = await read(file('gaps.csv', 'n,A,B\n1,0,1\n2,0,\n5,0,0\n'), { targets: ['A', 'B'] });
    expect(source.warnings.join()).toMatch(/No row is marked in "A".*cells of "B" are empty/);
  });

  it.each([
    [{ targets: ['A..m'] }, /line 2, column "m": "5" does not say/],
    [{ targets: ['C..A'] }, /comes after/],
    [{ targets: ['A', 'E'] }, /"E", which is not a column/],
    [{ targets: ['A'], target: 'B' }, /Choose one/],
  ])('refuses %j', (options, message) =>
    expect(read(file('marks.csv', marks), options)).rejects.toThrow(message),
  );

  it('splits a column of tags', async () => {
    const text = `n,tags\n1,"a, b\u00a0c,a"\n2,\n4,"1,10"\n3,"['x, y', ""it's""]"\n7,[]\n`;
    const { y } = await read(file('split.csv', text), { target: 'tags', labelSeparator: ',' });
    expect(y).toEqual([['a', 'b c'], [], ['1', '10'], ['x, y', "it's"], []]);
  });

  it('leaves out a row with no label and no value', async () => {
    const { y, x, source } = await read(file('dashes.csv', 'size,tags\n-,-\n1,a|b\n2,\n3,b\n'), {
      target: 'tags',
      labelSeparator: '|',
    });
    expect([y, [...x.columns[0].values], source.droppedRows]).toEqual([
      [['a', 'b'], [], ['b']],
      [1, 2, 3],
      1,
    ]);
  });

  it('points out tags that were not split', async () => {
    const { source } = await read(file('whole.csv', 'n,tags\n1,a\n2,a|b\n5,b\n'), { target: 'tags' });
    expect(source.warnings.join()).toMatch(/looks like lists of tags/);
  });

  it('takes lines of tags, or a matrix of marks, from a file of their own', async () => {
    const npy = (name, shape, values) => {
      const header = `{'descr': '|u1', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(117) + '\n';
      return file(
        name,
        Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'), Buffer.from(values)]),
      );
    };
    const x = npy('x.npy', [3, 2], [1, 2, 3, 4, 5, 6]);
    const training = await read(x, { labels: file('y.txt', 'a; b\r\nb\r\n\r\n'), labelSeparator: ';' });
    expect(training.y).toEqual([['a', 'b'], ['b'], []]);
    await expect(read(x, { labels: file('y.txt', 'a;b\nb\n'), like: training })).rejects.toThrow(
      /2 labels for the 3 rows/,
    );
    expect((await read(x, { labels: npy('y.npy', [3, 2], [1, 1, 0, 0, 0, 1]) })).y).toEqual([
      [0, 1],
      [],
      [1],
    ]);
  });

  it('keeps lists in objects and JSON whole', async () => {
    const lists = [[], ['a, b', 'c'], ['c']];
    const text = lists.map((tags, n) => JSON.stringify({ tags, n: n * n + 0.5 })).join('\n');
    expect((await read(file('lists.jsonl', text), { target: 'tags' })).y).toEqual(lists);
    const numbered = await fromRows(
      [[7, 2], [], [2]].map((tags, n) => ({ n: n * n + 0.5, tags })),
      { target: 'tags' },
    );
    expect([numbered.y, numbered.x.columns.length]).toEqual([[[7, 2], [], [2]], 1]);
  });

  it("takes SVMlight's lists, unless they could be decimal commas", async () => {
    const training = await read(file('a.txt', ' 1:1\n1,0 1:2 2:1\n2 2:3\n'));
    expect([training.y, [...training.x.values]]).toEqual([
      [[], [1, 0], [2]],
      [1, 2, 1, 3],
    ]);
    const doubtful = file('b.txt', '1,5 1:2\n2 2:3\n');
    await expect(read(doubtful)).rejects.toThrow(/line 1: .*decimal comma/);
    for (const options of [{ labelSeparator: ',' }, { like: training }])
      expect((await read(doubtful, options)).y).toEqual([[1, 5], [2]]);
    expect((await read(file('c.txt', '1:1\n2:1\n'), { like: training })).y).toBeUndefined();
  });
});

describeWithData('several labels on public data', () => {
  it("reads scikit-learn's SVMlight sample", async () => {
    expect((await read(dataPath('formats/svmlight_multilabel.txt'))).y).toEqual([[1, 0], [2], [], [1, 2]]);
  });

  it("beats scikit-learn's one against the rest on yeast", async () => {
    const training = await read(dataPath('multilabel/yeast.train.arff.gz'), { targets: ['Class1..Class14'] });
    const test = await read(dataPath('multilabel/yeast.test.arff.gz'), { like: training });
    const { microF1, macroF1 } = await evaluate(await train(training), test);
    expect(microF1).toBeGreaterThan(0.654);
    expect(macroF1).toBeGreaterThan(0.374);
  });
});
