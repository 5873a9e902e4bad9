import { fromRows, read } from '@svmlab/data-io';
import { describe, expect, it } from 'vitest';
import { dataPath, describeWithData } from '../../../test/support/resources.js';
import { cellsOf, readText, warningsOf } from './support.js';

const lines = (count, make) => Array.from({ length: count }, (_, i) => `${make(i)}\n`).join('');
const namesOf = (data) => Object.keys(cellsOf(data));

describe("R's write.table", () => {
  it.each([
    '"a" "b" "y"\n"1" 1.5 2 "no"\n"4" 2.5 3 "yes"\n',
    'a b y\n1 1.5 2 no\n4 2.5 3 yes\n',
    '"a"\t"b"\t"y"\n"Mazda RX4"\t1.5\t2\t"no"\n"Fiat 128"\t2.5\t3\t"yes"\n',
    'a\tb\ty\nMazda RX4\t1.5\t2\tno\nFiat 128\t2.5\t3\tyes\n',
    '"a","b","y"\n"1",1.5,2,"no"\n"2",2.5,3,"yes"\n',
    'Results\n"a";"b";"y"\n"1";1,5;2;"no"\n"2";2,5;3;"yes"\n',
  ])('has no name over its row names: %j', async (text) => {
    const data = await readText(text);
    expect([cellsOf(data), data.y, data.target]).toEqual([{ a: [1.5, 2.5], b: [2, 3] }, ['no', 'yes'], 'y']);
    expect(cellsOf(await readText(text, { like: data }))).toEqual(cellsOf(data));
  });

  it('is not seen in a title of the same length', async () => {
    const text = `My data\n${lines(30, (i) => `${i / 4 + 0.1} ${i % 5} ${i % 2}`)}`;
    await expect(readText(text)).rejects.toThrow(/line 2: it has 3 cells.*`skip`/);
  });
});

describe('columns that were lined up by eye', () => {
  it.each([
    ['1.5\t2\ta\n2.5\t\t3\tb\n7.5\t1\t\ta\n', [1.5, 2.5, 7.5], [2, 3, 1]],
    ['1.5   2\t"car one"\n2.5  30\t"car two"\n', [1.5, 2.5], [2, 30]],
    ['1.5\t2\ta b\n2.5\t\t3\tc\n', [1.5, 2.5], [2, 3]],
    ['1.5\t\ta\n2.5\t3\tb\n', [1.5, 2.5], [null, 3]],
    ['12 500\t2\ta\n13 250\t3\tb\n', [12_500, 13_250], [2, 3]],
  ])('reads %j', async (text, column1, column2) =>
    expect(cellsOf(await readText(text))).toEqual({ column1, column2 }),
  );

  it('closes up a doubled tab far down the file', async () => {
    const { column2 } = cellsOf(
      await readText(lines(400, (i) => `${i % 7}\t${i === 350 ? '\t' : ''}${i % 9}\ta`)),
    );
    expect(column2).toEqual(Array.from({ length: 400 }, (_, i) => i % 9));
  });
});

describe('quotes', () => {
  const notes = async (text) =>
    (await readText(text, { target: '1', keep: ['2'], categorical: ['2'] })).kept[2];

  it('are only text where a file with tabs has a stray one', async () => {
    const texts = [
      '"Hi" he said',
      'plain',
      '"never closed',
      'a 5 inch nail',
      'ends in one"',
      '"open at the end',
    ];
    expect(await notes(lines(6, (i) => `${i % 2}\t${texts[i]}`))).toEqual(texts);
  });

  it('still hold tabs and line breaks there', async () => {
    expect(await notes('0\t"a\tb"\n1\t"c\nd"\n0\t"e ""f"""\n1\tg\n0\th\n')).toEqual([
      'a\tb',
      'c\nd',
      'e "f"',
      'g',
      'h',
    ]);
  });

  it('may be single', async () => {
    const data = await readText(
      "'size','town','y'\n'1.5','Paris, TX','-1'\n2,'s-Hertogenbosch,'1'\n'?',Land's End,'1'\n",
    );
    expect(cellsOf(data)).toEqual({
      size: [1.5, 2, null],
      town: ['Paris, TX', "'s-Hertogenbosch", "Land's End"],
    });
    expect([...data.y]).toEqual([-1, 1, 1]);
  });
});

it.each([
  ['region,area,2022,2023\nnorth,12,24,36\nsouth,31,63,94\n', true],
  ['region,2022,2023\nnorth,1900,36\nsouth,2400,94\n', true],
  ['area,2010,2015,2020\n12,24,36,5\n31,63,94,7\n', true],
  ['shop,2024-01,2024-02\nA,1,2\nB,3,4\n', true],
  ['400,402,404,406,408,410,fat\n1,5,2,4,3,9,7\n2,1,7,4,4,1,8\n', true],
  ['north,2022,2023\nsouth,2019,2021\neast,2020,2020\n', false],
  ['north,1950,36\nsouth,1700,94\neast,2400,5\n', false],
  ['09:05,3 kg,a\n10:30,4 kg,b\n', false],
])('finds whether %j has a header', async (text, header) =>
  expect((await readText(text)).source.header).toBe(header),
);

describe('with no header', () => {
  const withFirst = (first) => readText(lines(40, (i) => `${first(i)},${(i * 7) % 5},${i % 3},${i % 2}`));

  it.each([
    ['counts from any start', (i) => 501 + i],
    ['counts with gaps, in any order', (i) => (i * 17) % 47],
    ['holds long codes, a few repeated', (i) => 1_000_025 + 2917 * Math.max(1, i)],
  ])('a column that %s is no feature', async (_, first) => {
    expect(namesOf(await withFirst(first))).toEqual(['column2', 'column3']);
  });

  it.each([
    ['years', (i) => 1980 + i],
    ['prices', (i) => 250_000 + 1500 * i],
    ['incomes', (i) => 31_007 + 913 * i],
    ['ages', (i) => 20 + ((i * 7) % 25)],
  ])('%s are a feature', async (_, first) => expect(namesOf(await withFirst(first))).toContain('column1'));

  it('a counter is found in any place', async () => {
    expect(namesOf(await readText(lines(40, (i) => `${i % 5},${i + 1},${i % 3},${i % 2}`)))).toEqual([
      'column1',
      'column3',
    ]);
  });
});

it("leaves out what is left of pandas' index after a filter", async () => {
  expect(warningsOf(await readText(',a,y\n3,1,p\n8,2,q\n20,1,p\n'))).toMatch(/"column1" is left out/);
});

it.each([
  '{"area":1,"2023":5,"2022":2}\n{"area":2,"2023":6,"2022":3}',
  '[{"area":1,"2023":5,"2022":2}]',
  '{"area":[1],"2023":[5],"2022":[2]}',
])('takes the order of columns from the text of %j', async (text) => {
  const data = await readText(text);
  expect([data.x.columns.map(({ name }) => name), data.target]).toEqual([['area', '2023'], '2022']);
});

it('keeps the parts of a nested value together, even if the first row lacks it', async () => {
  const data = await fromRows([
    { box: null, y: 1 },
    { box: { a: 1, b: 2 }, y: 2 },
  ]);
  expect([namesOf(data), data.target]).toEqual([['box.a', 'box.b'], 'y']);
});

it('keeps the target last when the first row lacks a key', async () => {
  expect((await readText('{"a":1,"y":2}\n{"a":1,"b":5,"y":3}')).target).toBe('y');
});

describeWithData('real layouts', () => {
  it('reads text messages with stray quotes', async () => {
    const { source } = await read(dataPath('text/sms.tsv'));
    expect([source.rows, source.header, source.columns[0].distinct]).toEqual([5574, false, 2]);
  });
});
