/** A cell means the same in the training file, in a later file, and in a row object given to either predictor. */
import { fromRows } from '@svmlab/data-io';
import { deserialize, serialize } from '@svmlab/model';
import { encodeTable, fitColumns } from '@svmlab/model/encoding';
import { deserialize as deserializeInPage } from '@svmlab/model/predict';
import { describe, expect, it } from 'vitest';
import { cellsOf, readText, warningsOf } from './support.js';

const table = (cells) => `x\ty\n${cells.map((cell, i) => `${cell}\t${'ab'[i % 2]}\n`).join('')}`;
const labelled = (labels) => `x,y\n${labels.map((label, i) => `${i % 3},${label}\n`).join('')}`;
const column = async (cells, options) => cellsOf(await readText(table(cells), options)).x;
const day = (iso) => Date.parse(iso) / 86_400_000;

/** A saved model whose score is its one number, or the place of its category counted from 1. */
function echo({ x, source: { layout } }) {
  const { columns } = fitColumns({ x, task: 'regression', calendar: false });
  const features = encodeTable(columns, x).matrix.columns;
  const weights = Float64Array.from({ length: features }, (_, j) => j + 1);
  const model = {
    kind: 'linear',
    head: { kind: 'regression' },
    features,
    weights,
    intercepts: Float64Array.of(0),
  };
  return serialize({ data: { kind: 'pipeline', columns, features, source: { layout }, model } });
}

/** What each road makes of one cell: a number, or the message that refuses it. */
async function roads(trained, cell, options) {
  const bytes = echo(await readText(table(trained), options));
  const like = deserialize(bytes);
  const attempts = [
    async () => like.predict((await fromRows([{ x: cell }], { like })).x),
    async () => like.predict([{ x: cell }]),
    async () => deserializeInPage(bytes).predict([{ x: cell }]),
    ...(typeof cell === 'string'
      ? [async () => like.predict((await readText(table([cell]), { like })).x)]
      : []),
  ];
  return Promise.all(attempts.map((attempt) => attempt().then(([value]) => value, String)));
}

describe('on every road', () => {
  it.each([
    [['1', 'NA', '3'], 'NA', 2],
    [['1', '?', '3'], ' ? ', 2],
    [['1', '3'], 'none', 2],
    [['$950', '$1,250.50'], '$1,200', 1200],
    [['$950', '$1,250.50'], '1200', 1200],
    [['950', '12.5'], '$1,200', 1200],
    [['0,5', '2,25'], '1,5', 1.5],
    [['0,5', '2,25'], '1,250', 1.25],
    [['850,5', '1.100'], '2.400', 2400],
    [['7/25/2022', '8/1/2022'], '7/5/2022', day('2022-07-05')],
    [['25/7/2022', '1/8/2022'], '7/5/2022', day('2022-05-07')],
    [['5%', '26%'], '6 %', 0.06],
    [['5%', '26%'], 0.06, 0.06],
    [['36.7 mm', '52.2 mm'], '39.1mm', 39.1],
    [['36.7 mm', '52.2 mm'], 40, 40],
    [['1 year', '3 years'], '2 years', 2],
    [['36 months', '60 months'], '60 Months', 60],
    [['70 KG', '80 kg', '75 Kg'], '72 kG', 72],
    [['900 sq ft', '1200 sq ft', '750 sq ft'], '800 sq ft', 800],
    [['9 AM', '10 AM', '3 PM'], '6pm', 18],
    [['10:00:00Z', '11:30:00Z'], '12:15', 12.25],
    [['-1 days +23:00:00', '0 days 02:00:00'], '-1 day, 22:30:00', -1.5],
    [['1.1', 'a', 'b', 'c'], '1.10', 0],
    [['2.50', 'a', 'b', 'c'], '2.5', 1],
    [['01', '1', 'a', 'b', 'c'], 1, 2],
    [['01:10', '22:50'], '9:30 PM', 21.5],
    [['59:30', '1:02:10'], '45:15', 45.25],
    [["'1.5'", "'2'"], "'-1'", -1],
    [['Biscoe', 'Dream'], 'dream', 2],
    [['Biscoe', 'Dream'], "'DREAM'", 2],
    [['Dream', 'dream'], 'dream', 2],
    [['Dream', 'dream'], 'DREAM', 0],
    [['Biscoe', 'Dream', 'NA'], '?', 3],
    [['True', 'False'], true, 2],
    [['1.0', 'a', 'b', 'c'], '1', 1],
  ])('after %j, %j is %d', async (trained, cell, value) => {
    for (const found of await roads(trained, cell)) expect(found).toBeCloseTo(value, 9);
  });

  it.each(['-200', '-200.0', '-200,0', -200])('%j is missing if training was told of -200', async (cell) => {
    for (const found of await roads(['1', '-200.0', '3'], cell, { missing: ['-200'] })) expect(found).toBe(2);
  });

  it.each([
    [['5%', '26%'], '6', /% sign/],
    [['5%', '26%'], 6, /% sign/],
    [['6', '22'], '5%', /"5%" is not .*no unit/],
    [['$5', '$9'], '€7', /in \$/],
    [['36.7 mm', '52.2 mm'], '4.1 cm', /in mm/],
    [['3 m', '5 m'], '4 mm', /in m/],
    [['01:10', '22:50'], 930, /a time/],
    [['5', '9'], '1,200', /"1,200".* 1200 or 1.2/],
    [['850,5', '920'], '1.100', /"1.100".* 1.1 or 1100/],
    [['3 MW', '5 MW'], '4 mW', /in MW/],
    [['3 MB', '5 MB'], '4 Mb', /in MB/],
  ])('after %j, %j is refused', async (trained, cell, cause) => {
    for (const found of await roads(trained, cell)) expect(found).toMatch(cause);
  });
});

it('finds nested cells and lists of words in a row object', async () => {
  const rows = [{ x: { side: [4] } }, { x: { side: [8] } }, { x: null }];
  expect(deserializeInPage(echo(await fromRows(rows, { target: false }))).predict(rows)).toEqual([4, 8, 6]);
  const tagged = [{ x: ['a', 'b'] }, { x: ['c'] }];
  expect(deserializeInPage(echo(await fromRows(tagged, { target: false }))).predict(tagged)).toEqual([1, 2]);
});

it('refuses a table that was read apart, in another unit', async () => {
  const model = deserialize(echo(await readText(table(['5%', '26%']))));
  const { x } = await readText(table(['6', '22']));
  expect(() => model.predict(x)).toThrow(/has no unit, and had % in training/);
});

it('holds a later target to the unit of the first', async () => {
  const like = await readText(labelled(['5%', '7.5%']));
  await expect(readText(labelled(['6']), { like })).rejects.toThrow(/% sign/);
});

it("takes pandas' index for no data, in whatever it comes", async () => {
  const data = await fromRows([4, 9, 2].map((key, i) => ({ x: i / 2, y: 'aba'[i], __index_level_0__: key })));
  expect([Object.keys(cellsOf(data)), data.target]).toEqual([['x'], 'y']);
});

describe('a column', () => {
  it.each([
    [
      ['01:30', '9:15:36', '12:45 AM', '12:00 p.m.'],
      [1.5, 9.26, 0.75, 12],
    ],
    [
      ['1h 30m', '45 min', 'PT2H', '1 days 06:00:00', '-00:30:00', '1 day, 0:00:00'],
      [1.5, 0.75, 2, 30, -0.5, 24],
    ],
    [
      ['1:30.6', '2:15.0'],
      [1.51, 2.25],
    ],
    [
      ['90 min', '45 min'],
      [90, 45],
    ],
    [
      ['21.5°C', '-3 °C', 'NA'],
      [21.5, -3, null],
    ],
    [
      ['1,5 km/h', '12 km/h'],
      [1.5, 12],
    ],
    [
      ['3 rooms', '4 rooms', '1 room'],
      [3, 4, 1],
    ],
    [
      ['1st', '2nd', '3rd'],
      ['1st', '2nd', '3rd'],
    ],
    [
      ['20s', '30s', '40s'],
      ['20s', '30s', '40s'],
    ],
    [
      ['20s', '30s', '45s'],
      [20, 30, 45],
    ],
    [
      ['2D', '3D', '4D'],
      ['2D', '3D', '4D'],
    ],
    [
      ['12 Main', '5 High', '7 Mill'],
      ['12 Main', '5 High', '7 Mill'],
    ],
    [
      ['0.125', '1.100', '850'],
      [0.125, 1.1, 850],
    ],
    [
      ['1.100', '2.400'],
      [1.1, 2.4],
    ],
    [
      ['1.125', '2', '0'],
      [1.125, 2, 0],
    ],
  ])('of %j is %j', async (cells, values) => expect(await column(cells)).toEqual(values));

  it.each([
    [['36.7 mm', '38 mm', '4.1 cm'], /line 4.*"4.1 cm".*different units/],
    [['70 kg', '150 lb', '80 kg', '160 lbs'], /different units/],
    [
      Array.from({ length: 12 }, (_, i) => ['5 kg', '300 g'][i % 2]),
      /different units. Write them all in one unit, or read/,
    ],
    [['850', '920', '1.100', '12.500'], /line 4.*could be 1.1 or 1100/],
    [['€1.125', '€2.400'], /could be 1.125 or 1125/],
  ])('of %j is refused', (cells, cause) => expect(column(cells)).rejects.toThrow(cause));

  it('of a few repeated capacities stays categories', async () => {
    const cells = Array.from({ length: 12 }, (_, i) => ['256 GB', '512 GB', '1 TB'][i % 3]);
    expect(await column(cells)).toEqual(cells);
  });
});

describe('labels', () => {
  it.each([
    [['007', '1e3', '12']],
    [['1e3', '2e3']],
    [['1 star', '2 stars', '1 star', '2 stars', '1 star', '2 stars']],
    [['EU', 'NA', 'APAC']],
  ])('%j come back as typed', async (labels) => {
    const like = await readText(labelled(labels));
    expect(like.y).toEqual(labels);
    expect((await readText(labelled([labels[1]]), { like })).y).toEqual([labels[1]]);
  });

  it('that are one number written in two ways are named, with the option', async () => {
    const labels = ['1.1', '1.10', '2', '2.0'];
    expect(warningsOf(await readText(labelled(labels)))).toMatch(/1.1 and 1.10 count as one.*categorical/);
    expect((await readText(labelled(labels), { categorical: ['y'] })).y).toEqual(labels);
  });

  it('that are taken for missing are named, with the option', async () => {
    const text = labelled(['YES', 'NA', 'NO']);
    expect(warningsOf(await readText(text))).toMatch(
      /Left out 1 row.*"NA" counts as missing.*`missing: \[''\]`/,
    );
    expect((await readText(text, { missing: [''] })).y).toEqual(['YES', 'NA', 'NO']);
  });
});

describe('a number that stands for no value', () => {
  const among = async (odd, usual, rows = 60) =>
    warningsOf(
      await readText(
        table(Array.from({ length: rows }, (_, i) => (i === 1 ? 'NA' : i % 6 ? usual(i % 60) : odd))),
      ),
    );

  it.each([
    [-200, (i) => 20 * i + 2],
    [-999, (i) => i - 30],
    [9999, (i) => i / 4],
  ])('%d is named, with the option', async (odd, usual) => {
    const expected = `${odd} is far from all the others in "x" (17% of rows). If it stands for a missing value, say so with \`missing: ['${odd}', 'NA']\``;
    expect(await among(odd, usual)).toContain(expected);
    expect(await among(odd, usual, 24_000)).toContain(expected);
  });

  it.each([
    [0, (i) => 500 + i],
    [100, (i) => 30 + i],
    [-20, (i) => i - 18],
  ])('%d is not', async (odd, usual) => expect(await among(odd, usual)).not.toMatch(/far from/));
});
