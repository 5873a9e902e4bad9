/** Other libraries' tables and tensors, as those libraries make them. */
import { DuckDBInstance } from '@duckdb/node-api';
import { toMatrix } from '@svmlab/core';
import { fromRows } from '@svmlab/data-io';
import * as arrow from 'apache-arrow';
import * as aq from 'arquero';
import pl from 'nodejs-polars';
import { Tensor } from 'onnxruntime-web';
import { evaluate, train } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { cellsOf, matrixRows } from '../packages/data-io/test/support.js';

const duck = await (await DuckDBInstance.create()).connect();
const query = `select * from (values
  (1.250::decimal(6, 3), '02139', date '1970-01-03', interval 90 minute, [1.5, 2], 5::bigint, 'a'),
  (null, 'NA', date '1970-01-05', null, [3, 4], 6, 'b')) as t(cost, zip, day, wait, v, "2023", y)`;
const days = [new Date('1970-01-03'), new Date('1970-01-05')];
const expected = {
  cost: [1.25, null],
  zip: ['02139', 'NA'],
  day: [2, 4],
  wait: [1.5, null],
  'v.0': [1.5, 3],
  'v.1': [2, 4],
  2023: [5, 6],
};

function arrowTable() {
  const vector = arrow.vectorFromArray;
  const table = new arrow.Table({
    cost: vector([Uint32Array.of(1250, 0, 0, 0), null], new arrow.Decimal(3, 6, 128)),
    zip: vector(['02139', 'NA']),
    day: vector(days, new arrow.DateDay()),
    wait: vector([5_400_000n, null], new arrow.DurationMillisecond()),
    v: vector(
      [
        [1.5, 2],
        [3, 4],
      ],
      new arrow.FixedSizeList(2, new arrow.Field('item', new arrow.Float32())),
    ),
    2023: vector([5n, 6n]),
    y: vector(['a', 'b']),
  });
  return arrow.tableFromIPC(arrow.tableToIPC(table.select(['cost', 'zip', 'day', 'wait', 'v', '2023', 'y'])));
}

const polarsFrame = () =>
  pl.DataFrame([
    pl.Series('cost', [1.25, null]).cast(pl.Decimal(6, 3)),
    pl.Series('zip', ['02139', 'NA']),
    pl.Series('day', days),
    pl.Series('wait', [5_400_000, null]).cast(pl.Int64).cast(pl.Duration('ms')),
    pl.Series('v', [
      [1.5, 2],
      [3, 4],
    ]),
    pl.Series('2023', [5, 6]),
    pl.Series('y', ['a', 'b']),
  ]);

describe.each([
  ['an Arrow table', arrowTable],
  ['a Polars frame', polarsFrame],
  ["DuckDB's reader", () => duck.runAndReadAll(query)],
  ["DuckDB's result", () => duck.run(query)],
])('%s', (_, make) => {
  it('keeps its order and types', async () => {
    const data = await fromRows(await make());
    expect([cellsOf(data), data.y]).toEqual([expected, ['a', 'b']]);
    expect(data.source.layout.names.slice(-2)).toEqual(['2023', 'y']);
  });

  it('is trained on, predicted and scored', async () => {
    const frame = await make();
    const model = await train(frame, { target: 'y', threads: 1 });
    expect(model.decision(frame)).toEqual(model.decision((await fromRows(frame, { like: model })).x));
    expect(await model.predictBatch(frame)).toEqual(['a', 'b']);
    expect((await evaluate(model, frame)).accuracy).toBe(1);
  });
});

it("takes DuckDB's row objects, in which a decimal is one number", async () => {
  const rows = (await duck.runAndReadAll(query)).getRowObjects();
  const data = await fromRows(rows, { target: 'y', drop: ['zip'] });
  expect(cellsOf(data)).toEqual({ ...expected, zip: undefined });
  const model = await train(data, { threads: 1 });
  expect(model.decision(rows)).toEqual(model.decision(data.x));
});

it('refuses a DuckDB result that is not all there', async () => {
  await expect(fromRows(await duck.stream(query))).rejects.toThrow(/runAndReadAll/);
});

it("takes Arrow's row objects, unless one has a decimal, which cannot be read without its table", async () => {
  expect(cellsOf(await fromRows(arrow.tableFromJSON([{ a: 1.5, y: 'p' }]).toArray()))).toEqual({ a: [1.5] });
  await expect(fromRows(arrowTable().toArray())).rejects.toThrow(
    /column "cost".*Pass the Arrow table itself/,
  );
});

it('takes an Arquero table as it is filtered and ordered', async () => {
  const table = aq
    .table({ x: [1, 2, 3, 4], 2023: ['a', 'b', 'a', 'b'] }, ['x', '2023'])
    .filter(aq.escape(({ x }) => x > 1))
    .orderby(aq.desc('x'));
  const data = await fromRows(table);
  expect([cellsOf(data), data.y]).toEqual([{ x: [4, 3, 2] }, ['b', 'a', 'b']]);
  expect((await train(table, { C: 100, threads: 1 })).predict(table)).toEqual(data.y);
});

describe('a tensor', () => {
  const x = new Tensor('float32', [0, 1, 0, 2, 5, 1, 6, 2], [4, 2]);

  it('is rows, and answers', async () => {
    for (const y of [
      new Tensor('int64', [7, 7, 9, 9], [4]),
      arrow.vectorFromArray([7n, 7n, 9n, 9n]),
      pl.Series([7, 7, 9, 9]),
    ])
      expect((await train({ x, y }, { threads: 1 })).predict(x)).toEqual([7, 7, 9, 9]);
    expect(matrixRows(toMatrix(new Tensor('int64', [3, 4], [2])))).toEqual([[3, 4]]);
  });

  it('is refused if it has a vector for each token, or only the bits of its numbers', () => {
    expect(() => toMatrix(x.reshape([2, 2, 2]))).toThrow(/\[2,2,2\]. Pool/);
    expect(() => toMatrix({ type: 'float16', data: Uint16Array.of(15_360), dims: [1, 1] })).toThrow(
      /float16/,
    );
  });
});
