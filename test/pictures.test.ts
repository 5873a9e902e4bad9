/** Partial dependence, anomalies and words: against sums made here by hand, and on data whose truth is known. */
import { createRandom, toSparse } from '@svmlab/core';
import * as lab from 'svmlab';
import { describe, expect, it } from 'vitest';
import { birds, toCsv, toLibsvm, without, workspace } from '../packages/svmlab/test/support.js';

const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const span = (values) => Math.max(...values) - Math.min(...values);
const dependenceOf = async (model, data, options) =>
  (await lab.explain(model, data, { dependence: true, ...options })).dependence;
const anomaliesOf = async (model, data, options) =>
  (await lab.explain(model, data, { anomalies: true, ...options })).anomalies;

describe('partial dependence', () => {
  const rows = without(birds(60), 'id');
  const terns = rows.map((row) => ({ ...row, species: row.species === 'tern' ? 'tern' : 'other' }));
  const scores = (model, x) => [...model.decision(x).values];

  it.each([
    ['prediction', rows, { target: 'price' }, [undefined], (model, x) => model.predict(x)],
    ['score', terns, { target: 'species' }, ['tern'], scores],
    ['score', rows, { task: 'one-class' }, [undefined], scores],
    [
      'share',
      rows,
      { target: 'species' },
      ['auk', 'gull', 'tern'],
      (model, x, label) => model.predict(x).map((given) => +(given === label)),
    ],
    [
      'probability',
      rows,
      { target: 'species', calibrate: 'platt' },
      ['auk', 'gull', 'tern'],
      (model, x, label) =>
        [...model.probabilities(x).values].filter((_, k) => model.classes[k % 3] === label),
    ],
  ])(
    'is the mean %s of the rows with one cell changed (%#)',
    async (measure, data, options, labels, read) => {
      const model = await lab.train(data, options);
      const found = await dependenceOf(model, data, { columns: ['island', 'mass'], points: 5 });
      expect([found.measure, found.rows, found.columns.length]).toEqual([measure, 60, 2]);
      for (const { name, values, curves, shares } of found.columns) {
        expect(curves.map(({ label }) => label)).toEqual(labels);
        expect(values.filter((value) => data.some((row) => row[name] === value))).toHaveLength(5);
        expect(mean(shares)).toBeCloseTo(1 / 5);
        for (const { label, means } of curves)
          values.forEach((value, k) => {
            const wanted = mean(
              read(
                model,
                data.map((row) => ({ ...row, [name]: value })),
                label,
              ),
            );
            expect(Math.abs(means[k] - wanted)).toBeLessThan(1e-4 * (1 + Math.abs(wanted)));
          });
      }
    },
  );

  it('turns round for the other class, counts weights, and is the same for sparse rows', async () => {
    const data = lab.circles({ rows: 40, seed: 1 });
    const model = await lab.train(data);
    const curve = async (rows, options) =>
      (await dependenceOf(model, rows, { columns: [1], points: 40, ...options })).columns[0].curves[0].means;
    const near = (values) => values.map((value) => expect.closeTo(value, 4));
    const [first, second] = await Promise.all(model.classes.map((positive) => curve(data, { positive })));
    expect(first).toEqual(near(second.map((value) => -value)));
    expect(await curve({ x: toSparse(data.x) })).toEqual(near(await curve(data)));
    const x = list(40, (i) => [...data.x.values.subarray(2 * i, 2 * i + 2)]);
    expect(await curve({ x, weights: list(40, (i) => (i ? 1 : 3)) })).toEqual(
      near(await curve({ x: [x[0], x[0], ...x] })),
    );
  });

  it('parts a date into its trend, month, weekday and hour', async () => {
    const data = list(900, (i) => {
      const when = new Date(Date.UTC(2020, 0, 1) + i * 31 * 36e5);
      const weekend = when.getUTCDay() % 6 === 0;
      const [year, day] = [i / 282.8, when.getUTCHours() / 24].map((turns) => Math.cos(2 * Math.PI * turns));
      return { when, y: i / 100 + 6 * weekend - 4 * year - 2 * day };
    });
    const { columns } = await dependenceOf(
      await lab.train(data, { target: 'y', solver: 'dual-cd', epsilon: 0 }),
      data,
    );
    const by = Object.fromEntries(
      columns.map(({ by = 'trend', values, curves }) => [by, { values, means: curves[0].means }]),
    );
    const peak = ({ values, means }) => values[means.indexOf(Math.max(...means))];
    expect([peak(by.month), peak(by.hour)]).toEqual([expect.stringMatching(/June|July/), '12:00']);
    expect(by.weekday.means.map((value) => Math.round(value - by.weekday.means[0]) || 0)).toEqual([
      0, 0, 0, 0, 0, 6, 6,
    ]);
    expect(by.trend.values[0]).toMatch(/^2020-01-/);
    // The cycles do not show in it.
    expect(by.trend.means).toEqual(by.trend.means.toSorted((a, b) => a - b));
    expect(span(by.trend.means)).toBeGreaterThan(7);
  });

  it('speaks in the units of the cells, ranks the columns, and passes over text', async () => {
    const data = list(60, (i) => ({
      rate: `${(i % 4) * 2.5}%`,
      price: `$${10_000 * (i % 3)}`,
      length: `${i % 2} mm`,
      start: `${8 + (i % 5)}:30`,
      note: `this is the note that was left on day ${i}`,
      y: 100 * (i % 3) + 10 * (i % 4) + i / 100,
    }));
    const model = await lab.train(data, { target: 'y' });
    const { columns } = await dependenceOf(model, data);
    expect(columns.slice(0, 2).map(({ name }) => name)).toEqual(['price', 'rate']);
    expect(Object.fromEntries(columns.map(({ name, texts }) => [name, texts.at(-1)]))).toEqual({
      rate: '7.5%',
      price: '$20,000',
      length: '1 mm',
      start: '12:30',
    });
    await expect(dependenceOf(model, data, { columns: ['note'] })).rejects.toThrow(/"note" has no numbers/);
  });

  it('refuses what it cannot do, and says what to do', async () => {
    const model = await lab.train(rows, { target: 'price' });
    for (const [data, options, message] of [
      [undefined, { dependence: true }, /needs rows/],
      [rows, { dependence: true, columns: ['wings'] }, /no column "wings"/],
      [rows, { dependence: true, row: 1 }, /`row` means nothing with `dependence`/],
      [rows, { dependence: true, positive: 'auk' }, /no classes/],
      [rows, { dependence: true, signal: AbortSignal.abort() }, /aborted/],
      [rows, { points: 5 }, /`points` means nothing without `dependence`/],
      [rows, { anomalies: true }, /Only a one-class model/],
    ])
      await expect(lab.explain(model, data, options)).rejects.toThrow(message);
  });
});

describe('anomalies', async () => {
  const random = createRandom(2);
  const usual = list(400, (i) => {
    const height = Math.round(170 + 10 * random.normal());
    return {
      id: `person-${i}`,
      height,
      weight: `${Math.round(height - 100 + 2 * random.normal())} kg`,
      pulse: Math.round(70 + 5 * random.normal()),
      city: ['Oslo', 'Rome'][i % 2],
    };
  });
  const model = await lab.train(usual, { task: 'one-class', nu: 0.05, gamma: 1 });
  const plain = { id: 'new', height: 170, weight: '70 kg', pulse: 70, city: 'Oslo' };
  const odd = [
    plain,
    { pulse: 300 },
    { pulse: 900 },
    { height: 182, weight: '58 kg' },
    { city: 'Atlantis' },
  ].map((cells, i) => ({ ...plain, ...cells, id: `new-${i}` }));

  it('are ranked by score, and by distance where the kernel cannot tell', async () => {
    const { rows, scores, outliers } = await anomaliesOf(model, [...odd, ...usual], { top: 30 });
    expect(rows.slice(0, 2).map(({ row, key }) => [row, key.value])).toEqual([
      [2, 'new-2'],
      [1, 'new-1'],
    ]);
    const sorted = model.decision([...odd, ...usual]).values.toSorted();
    rows.forEach(({ score }, k) => expect(score).toBeCloseTo(sorted[k], 3));
    expect(outliers).toBe(scores.filter((score) => score < 0).length);
  });

  it('name the cell, and what is usual: overall, or beside the row’s other cells', async () => {
    const { rows } = await anomaliesOf(model, odd, { usual });
    const why = Object.fromEntries(rows.map(({ row, reasons }) => [row, reasons]));
    const pulses = usual.filter((_, i, all) => model.predict([all[i]])[0] === 1).map(({ pulse }) => pulse);
    const [{ usual: range, ...reason }, ...others] = why[2];
    expect([reason, others]).toMatchObject([
      { name: 'pulse', value: 900, among: 'all', share: expect.closeTo(1) },
      [],
    ]);
    expect(reason.text).toBe(`is 900 (usually ${range.low} to ${range.high})`);
    expect(mean(pulses.map((pulse) => +(pulse >= range.low && pulse <= range.high)))).toBeCloseTo(0.92, 1);
    expect(why[3].map(({ name, among }) => [name, among]).sort()).toEqual([
      ['height', 'similar'],
      ['weight', 'similar'],
    ]);
    expect(why[3].find(({ name }) => name === 'weight').text).toMatch(
      /^is 58 kg \(in similar rows 7\d kg to 8\d kg\)$/,
    );
    expect(why[4][0].usual.levels.toSorted()).toEqual(['Oslo', 'Rome']);
    expect(why[0]).toEqual([]);
  });

  it('have no reasons where too few rows show what is usual', async () => {
    const { rows, warnings } = await anomaliesOf(model, odd);
    expect(rows.flatMap(({ reasons }) => reasons)).toEqual([]);
    expect(warnings.join()).toMatch(/too few to show what is usual.*`usual`/);
  });

  it('of text alone are the texts with strange words', async () => {
    const data = await lab.read(new URL('../notebooks/data/messages.csv', import.meta.url), {
      target: 'team',
    });
    const messages = lab.toRows(data).map(({ message }) => ({ message }));
    const fitted = await lab.train(messages, { task: 'one-class' });
    const { rows } = await anomaliesOf(fitted, [...messages, { message: 'Klaatu barada nikto' }], { top: 1 });
    expect(rows).toMatchObject([{ row: 350, reasons: [{ text: expect.stringContaining('"klaatu"') }] }]);
  });

  it('find the number beside a text, and name the strange words in one', async () => {
    const notes = list(80, (i) => ({
      note: `the pump in hall ${i % 9} was checked on day ${i % 23}`,
      heat: 60 + (i % 7),
    }));
    const fitted = await lab.train(notes, { task: 'one-class', nu: 0.1 });
    const strange = [
      { ...notes[3], heat: 500 },
      { ...notes[3], note: 'smoke from the pump' },
    ];
    const { rows } = await anomaliesOf(fitted, strange, { usual: notes });
    expect(
      rows.toSorted((a, b) => a.row - b.row).map(({ reasons: [{ name, text }] }) => `${name} ${text}`),
    ).toEqual([
      expect.stringMatching(/^heat is 500 /),
      'note has "smoke", "from" (not in the accepted rows)',
    ]);
  });
});

describe('plotWords', async () => {
  const data = await lab.read(new URL('../notebooks/data/messages.csv', import.meta.url), { target: 'team' });
  const explained = await lab.explain(await lab.train(data));

  it('draws the classes that are asked for', () => {
    const { data: bars, layout } = lab.plotWords(explained, { classes: ['refund', 'cancel'], top: 3 });
    expect(layout.annotations.map(({ text }) => text)).toEqual(['refund', 'cancel']);
    expect([layout.yaxis2.ticktext[0], bars[1].x.length]).toEqual(['cancel', 3]);
    expect(() => lab.plotWords(explained, { classes: ['pizza'] })).toThrow(/no class "pizza".*"account"/);
    expect(() => lab.plotImportance(explained)).toThrow(/Use plotWords/);
  });

  it('gives each of two classes its own words', async () => {
    const model = await lab.train({
      x: data.x,
      y: data.y.map((team) => (team === 'cancel' ? team : 'other')),
    });
    const { annotations, yaxis, yaxis2 } = lab.plotWords(await lab.explain(model)).layout;
    expect(annotations.map(({ text }) => text)).toEqual(['other', 'cancel']);
    expect([yaxis, yaxis2].map(({ ticktext }) => ticktext.includes('cancel'))).toEqual([false, true]);
  });
});

describe('svmlab explain', () => {
  const { write, run, json } = workspace();

  it('counts rows from 1, and gives a LIBSVM file’s own indices', async () => {
    const data = lab.blobs({ rows: 60, classes: 2 });
    write('usual.libsvm', toLibsvm(data));
    write('new.libsvm', toLibsvm(data).replace(/2:\S+\n$/, '2:500\n'));
    await json('train usual.libsvm --task one-class -o odd.svm');
    const { anomalies, dependence } = await json(
      'explain odd.svm new.libsvm --anomalies --top 1 --usual usual.libsvm --dependence --columns 2',
    );
    expect(anomalies.rows).toMatchObject([{ row: 60, reasons: [{ name: '2', value: 500 }] }]);
    expect(dependence.columns.map(({ name }) => name)).toEqual(['2']);
  });

  it('prints a curve, for rows that have no answers', async () => {
    write('birds.csv', toCsv(without(birds(60), 'id')));
    write('more.csv', toCsv(without(birds(60), 'id', 'price')));
    await json('train birds.csv --target price -o price.svm');
    const { stdout } = await run('explain price.svm more.csv --dependence --top 1 --points 3');
    expect(stdout).toMatch(/mass +rows +prediction\n( +\d+ +\d+% +\d+ +#+\n){3} +and 3 weaker ones/);
  });
});
