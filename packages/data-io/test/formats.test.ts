import { gzipSync } from 'node:zlib';
import { fromRows, read } from '@svmlab/data-io';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { dataPath, describeWithData } from '../../../test/support/resources.js';
import { cellsOf, readText, warningsOf } from './support.js';

const rows = [
  { size: 1.5, town: 'New York', when: '1970-01-03', y: 'a' },
  { size: null, town: "Land's End", when: '1970-01-05', y: 'b' },
];
const names = Object.keys(rows[0]);
const byColumn = (shape) =>
  Object.fromEntries(names.map((name) => [name, shape(rows.map((row) => row[name]))]));
const expected = [{ size: [1.5, null], town: ['New York', "Land's End"], when: [2, 4] }, ['a', 'b']];
const arff = `% A comment
@RELATION towns
@attribute size REAL
@attribute 'town' {'New York', "Land's End"}
@attribute when date "dd/MM/yyyy"
@attribute y {a,b} % the class
@data
1.5, 'New York', 03/01/1970, a
{0 ?, 1 'Land\\'s End', 2 05/01/1970, 3 b}
`;
const parquet = Buffer.from(
  parquetWriteBuffer({
    rowGroupSize: 1,
    columnData: Object.entries({
      ...byColumn((data) => data),
      when: rows.map(({ when }) => new Date(when)),
    }).map(([name, data]) => ({ name, data })),
  }),
);

describe('other table formats', () => {
  it.each([
    ['arff', arff],
    ['jsonl', rows.map((row) => JSON.stringify(row)).join('\r\n\r\n')],
    ['json', JSON.stringify(rows)],
    ['json', `\uFEFF${JSON.stringify({ count: 2, items: rows }, null, 2)}`],
    ['json', JSON.stringify(byColumn((data) => data))],
    ['json', JSON.stringify(byColumn((data) => ({ ...data })))],
    ['json', JSON.stringify({ columns: names, data: rows.map(Object.values) })],
    ['json', JSON.stringify([names, ...rows.map(Object.values)])],
    ['parquet', parquet],
  ])('tells %s by its contents (%#)', async (format, contents) => {
    for (const bytes of [contents, gzipSync(contents)]) {
      const data = await readText(bytes);
      expect([data.source.format, cellsOf(data), data.y]).toEqual([format, ...expected]);
      expect((await readText(bytes, { rows: 1 })).y).toEqual(['a']);
    }
  });

  it.each([
    [arff.replace('a\n{', 'c\n{'), /line 8: "c" is not a declared value of "y"/],
    [arff.replace('1.5, ', ''), /line 8: it has 3 values for 4 attributes/],
    [arff.replace('1.5', 'big'), /line 8, column "size": "big" is not a number/],
    [arff.replace('a\n{', 'a, {2}\n{'), /weight/],
    [arff.replace('3 b', '9 b'), /rising indices from 0 to 3/],
    [arff.replace('REAL', 'relational'), /line 3: the type of "size"/],
    ['{"a":1,"y":2}\n{"a":1,}', /line 2: it is not valid JSON/],
    ['[\n{"a":1,"y":2},\n{"a" 1}]', /line 3: it is not valid JSON/],
    ['[{"a":1,"y":2}, 7]', /row 2: it is 7/],
    ['{"a":[1,2],"y":[1]}', /do not have the same rows/],
    ['{"train":[{"a":1}],"test":[{"a":2}]}', /exactly one table/],
    ['{"columns":[{"toString":1}],"data":[[1]]}', /named by an object/],
    [parquet.subarray(0, -9), /cannot be read as Parquet/],
  ])('refuses a faulty file with the cause (%#)', async (contents, cause) => {
    await expect(readText(contents)).rejects.toThrow(cause);
  });

  it('keeps the order of JSON columns that are named by numbers', async () => {
    expect((await readText('{"columns":["size","2024"],"data":[[1,2]]}')).target).toBe('2024');
  });

  it('fills in what a sparse ARFF row leaves out', async () => {
    const data = await readText(
      '@relation r\n@attribute x numeric\n@attribute y {NA,b}\n@data\n{}\n{0 2,1 b}',
    );
    expect([cellsOf(data), data.y]).toEqual([{ x: [0, 2] }, ['NA', 'b']]);
  });
});

describe('fromRows', () => {
  it('takes dates, big integers, nested objects and keys that come late', async () => {
    const data = await fromRows(
      [
        { at: new Date(86_400_000), n: 3n, box: { side: 2, v: [1, 2] }, y: 1 },
        { at: undefined, n: NaN, y: 0, late: true },
      ],
      { target: 'y' },
    );
    expect(cellsOf(data)).toEqual({
      at: [1, null],
      n: [3, null],
      'box.side': [2, null],
      'box.v.0': [1, null],
      'box.v.1': [2, null],
      late: [null, 'true'],
    });
  });

  it.each([[[true, false]], [['1', '2']], [[7, 9]], [['x', 'y']]])(
    'gives back the labels %j as they went in',
    async (labels) => {
      const objects = labels.map((y, x) => ({ x, y }));
      const like = await fromRows(objects);
      expect(Array.from(like.y)).toEqual(labels);
      expect(Array.from((await readText(`x,y\n0,${labels[0]}`, { like })).y)).toEqual([labels[0]]);
    },
  );

  it('loses nothing of lists in lists, and refuses a cell that has no value to give', async () => {
    const data = await fromRows([{ m: [[1, 2], [3]], items: [{ price: 4 }], tags: ['a', 'b'], y: 1 }]);
    expect(cellsOf(data)).toEqual({
      'm.0.0': [1],
      'm.0.1': [2],
      'm.1.0': [3],
      'items.0.price': [4],
      tags: ['a, b'],
    });
    await expect(fromRows([{ a: Promise.resolve(1), y: 1 }])).rejects.toThrow('"a" is [object Promise]');
  });

  it('refuses what is not rows', async () => {
    const loop = { y: 1 };
    loop.self = loop;
    await expect(fromRows([loop])).rejects.toThrow(/nested more than 8 deep/);
    await expect(fromRows([[1, 2]])).rejects.toThrow(/row 1: it is a list/);
    await expect(fromRows(null)).rejects.toThrow(/array of objects/);
    await expect(fromRows([{ x: Infinity, y: 1 }])).rejects.toThrow(/not a finite number/);
  });
});

describeWithData('real files', () => {
  it.each([
    ['covtype.test.libsvm.gz', undefined, 116_202, 54, 'classification'],
    ['formats/agaricus.zero-based.test', undefined, 1611, 126, 'classification'],
    ['formats/letor-qid.txt', undefined, 20, 46, 'classification'],
    ['formats/svmlight_classification.txt', undefined, 6, 21, 'classification'],
    ['tables/penguins.csv', 'species', 344, 6, 'classification'],
    ['tables/titanic.csv', 'Survived', 891, 7, 'classification'],
    ['tables/winequality-red.csv', 'quality', 1599, 11, 'classification'],
    ['tables/housing.csv.gz', 'median_house_value', 20_640, 9, 'regression'],
    ['tables/labor.arff', undefined, 57, 16, 'classification'],
    ['tables/weather.numeric.arff', undefined, 14, 4, 'classification'],
  ])('reads %s', async (name, target, rows, features, task) => {
    expect((await read(dataPath(name), { target })).source).toMatchObject({ rows, features, task });
  });

  it.each([
    ['svmlight_invalid.txt', /line 1: the label "python"/],
    ['svmlight_invalid_order.txt', /line 1: index 2 comes after 5/],
  ])('refuses %s', async (name, cause) => {
    await expect(read(dataPath('formats', name))).rejects.toThrow(cause);
  });

  it("reads adult's test file as its training file", async () => {
    const like = await read(dataPath('tables/adult.data.gz'));
    const data = await read(dataPath('tables/adult.test.gz'), { like });
    expect([like.x.rows, data.x.rows, data.x.columns.length]).toEqual([32_561, 16_281, 14]);
    expect(like.source.columns[1]).toMatchObject({ type: 'categorical', missing: 1836 });
    expect(data.y.filter((label) => label === '>50K')).toHaveLength(3846);
    expect(warningsOf(data)).toMatch(/end in a dot/);
  });
});
