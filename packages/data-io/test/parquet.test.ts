import { readFileSync } from 'node:fs';
import { createRandom } from '@svmlab/core';
import { read } from '@svmlab/data-io';
import { expect, it } from 'vitest';
import { describeWithPeers } from '../../../test/support/resources.js';
import { stress } from '../../../test/support/stress.js';
import { writtenBy } from './python.js';
import { cellsOf, matrixRows, readText, warningsOf } from './support.js';

const packings = ['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4', 'second', 'checked'];

describeWithPeers('Parquet from pandas and Arrow', () => {
  const at = writtenBy(`
import datetime as dt, decimal, os, pandas as pd, pyarrow as pa, pyarrow.parquet as pq
df = pd.DataFrame({'x': [-1., 2, 3, 4], 'y': list('abab')})
df[df.x > 0].iloc[[0, 2, 1]].to_parquet('filtered')
df.assign(key=[9, 5, 7, 1], n=[1, 1, 2, 2]).set_index(['key', 'n']).to_parquet('keyed')
pd.DataFrame({'region': ['n', 's'], 'area': [1, 2], '2022': [3, 4], '2023': [5, 6]}).to_parquet('years')
pd.DataFrame({
    'zip': ['02139', '10001', None], 'land': ['NA', 'DE', 'NA'], 'grade': pd.Categorical([3, 1, 3]),
    'cost': [decimal.Decimal('1.250'), None, decimal.Decimal('2')], 'day': ['1970-01-03'] * 3,
    'wait': pd.to_timedelta(['90min', None, '2d']), 'at': [dt.time(9, 30)] * 3, 'y': pd.Categorical([7, 9, 7]),
}).to_parquet('typed')
vector = pa.struct([('type', pa.int8()), ('size', pa.int32()), ('indices', pa.list_(pa.int32())), ('values', pa.list_(pa.float64()))])
os.mkdir('spark')
open('spark/_SUCCESS', 'w'); open('spark/.part-2.parquet.crc', 'w')
for part, row in {2: (0, 4, [1, 3], [2., 5.]), 10: (1, None, None, [1., 0, 3, 0])}.items():
    pq.write_table(pa.table({'label': [float(part)], 'features': pa.array([row], vector), 'raw': [1]}), f'spark/part-{part}.parquet')
df.assign(town=['a b', 'c', 'a b', 'c']).to_parquet('towns', partition_cols=['town'])
df.assign(zip=['02139', '10001'] * 2).to_parquet('zips', partition_cols=['zip'])
os.mkdir('mixed'); df.to_parquet('mixed/a.parquet'); df[['x']].to_parquet('mixed/b.parquet')
n = range(300)
wide = pa.table({'a': [i / 8 for i in n], 'b': [i % 5 for i in n], 'c': [[None, 'p', 'q'][i % 3] for i in n], 'f': [i % 7 < 2 for i in n], 'l': [[1, i % 4] for i in n], 'y': [i % 2 for i in n]})
write = lambda name, **options: pq.write_table(wide, name, store_schema=False, row_group_size=200, **options)
for name in ${JSON.stringify(packings.slice(0, -2))}: write(name, compression=name)
write('second', compression='none', data_page_version='2.0', use_dictionary=False, column_encoding={'a': 'BYTE_STREAM_SPLIT', 'b': 'DELTA_BINARY_PACKED', 'c': 'DELTA_BYTE_ARRAY'})
write('checked', write_page_checksum=True)
`);

  it.each(['filtered', 'keyed'])('takes no stored index for data: %s', async (name) => {
    const data = await read(at(name));
    expect([Object.keys(cellsOf(data)), data.target]).toEqual([['x'], 'y']);
  });

  it("keeps the zeros of a code in a folder's name", async () =>
    expect(cellsOf(await read(at('zips'))).zip).toEqual(['02139', '02139', '10001', '10001']));

  it("takes the columns in the schema's order", async () => {
    const { x, target } = await read(at('years'));
    expect([x.columns.map(({ name }) => name), target]).toEqual([['region', 'area', '2022'], '2023']);
  });

  it('keeps the types that are declared', async () => {
    const like = await read(at('typed'));
    expect(cellsOf(like)).toEqual({
      zip: ['02139', '10001', null],
      land: ['NA', 'DE', 'NA'],
      grade: ['3', '1', '3'],
      cost: [1.25, null, 2],
      day: [2, 2, 2],
      wait: [1.5, null, 48],
      at: [9.5, 9.5, 9.5],
    });
    expect([[...like.y], like.source.task]).toEqual([[7, 9, 7], 'classification']);
    const later = await readText('zip,land,grade,cost,day,wait,at\n2139,NA,3.0,1,,0:45,', { like });
    expect(cellsOf(later)).toMatchObject({ zip: ['02139'], land: ['NA'], grade: ['3'], wait: [0.75] });
  });

  it("reads a folder of Spark's vectors as sparse rows", async () => {
    const like = await read(at('spark'));
    expect([like.x.kind, matrixRows(like.x), [...like.y]]).toEqual([
      'sparse',
      [
        [0, 2, 0, 5],
        [1, 0, 3, 0],
      ],
      [2, 10],
    ]);
    expect(warningsOf(like)).toMatch(/"raw" play no part/);
    expect([...(await read(at('spark/part-10.parquet'), { like })).y]).toEqual([10]);
    expect(cellsOf(await read(at('spark'), { drop: ['features'], target: 'label' }))).toEqual({
      raw: [1, 1],
    });
    await expect(
      readText('{"features":{"type":0,"size":4,"indices":[4],"values":[1]}}', { like, format: 'jsonl' }),
    ).rejects.toThrow(/line 1: the vector/);
  });

  it('takes columns from the names of folders, and refuses parts of two tables', async () => {
    const data = await read(at('towns'));
    expect([cellsOf(data), data.target]).toEqual([{ town: ['a b', 'a b', 'c', 'c'], x: [-1, 3, 2, 4] }, 'y']);
    await expect(read(at('mixed'))).rejects.toThrow(/only one of it and .* has the column "y"/);
  });

  it.each(packings)(
    'reads pages that are %s, and soon refuses or reads them when damaged',
    async (name) => {
      const whole = readFileSync(at(name));
      const { a, c, 'l.1': last } = cellsOf(await readText(whole, { rows: 250 }));
      expect([a.length, a[249], c.slice(0, 3), last[249]]).toEqual([250, 249 / 8, [null, 'p', 'q'], 1]);
      const random = createRandom(1);
      const outcomes = new Set();
      for (let trial = 0; trial < stress(25, 3000); trial++) {
        const start = random.below(whole.length - 4);
        // The largest count that a varint can give, or any bytes.
        const bytes = Buffer.from(whole);
        bytes.set(trial % 2 ? [0xfe, 0xff, 0xff, 0xff, 0x07] : [random.below(256)], start);
        outcomes.add(
          await readText(bytes, { format: 'parquet' }).then(
            () => 'read',
            ({ code }) => code,
          ),
        );
      }
      expect(['read', 'invalid-file', 'too-large']).toEqual(expect.arrayContaining([...outcomes]));
      expect(outcomes).toContain('invalid-file');
    },
    stress(undefined, 3_600_000),
  );
});
