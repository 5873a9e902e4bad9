import { fromRows, read } from '@svmlab/data-io';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { runs } from './damage.js';
import { cellsOf, file, readText, warningsOf } from './support.js';

describe('columns of plain numbers and dates', () => {
  const outcome = (reading) =>
    reading.then(
      (data) => [cellsOf(data), data.source.columns, data.source.layout],
      (error) => error.message.replace(/.*?(, column|: )/, ''),
    );

  it('read from their bytes as they do from strings', async () => {
    const pools = [
      '1|-0|0|+7|007|850|1.5|1.50|-1.234|0.125|12.500|2e3|1e999|5.|.5|.|-||NA| 3|3 |1,5|1,250|x|1234567890.5|4294967297|0.30000000000000004',
      '2024-02-29|2023-02-29|1900-01-01|2024-13-01|2024-03-25 10:30:59|2024-03-25T24:00:00|1969-12-31T23:59:59|2024-03-25x10:30:00||7',
    ].map((pool) => fc.constantFrom(...pool.split('|')));
    const rows = fc.oneof(
      ...pools.map((cell) => fc.array(fc.tuple(cell, pools[0]), { minLength: 1, maxLength: 5 })),
    );
    await fc.assert(
      fc.asyncProperty(rows, async (cells) => {
        const objects = cells.map(([a, b], i) => ({ a, b, y: 'pq'[i % 2] }));
        const text = `a|b|y\n${objects.map((row) => `${Object.values(row).join('|')}\n`).join('')}`;
        // The first rows of a file are strings at first, and the rest never are.
        const padding = Array.from({ length: 101 }, () => ({ a: '', b: '', y: 'p' }));
        const options = { target: 'y', separator: '|', header: true };
        const quick = await outcome(
          read(file('data.csv', text.replace('\n', `\n${'||p\n'.repeat(101)}`)), options),
        );
        expect(quick).toEqual(await outcome(fromRows([...padding, ...objects], { target: 'y' })));
      }),
      runs(100),
    );
  });

  it('keep every digit, and are counted exactly', async () => {
    const values = Array.from(
      { length: 3000 },
      (_, i) => Math.sin(i % 1777) * 10 ** (((i % 1777) % 40) - 20),
    );
    const data = await readText(`a,y\n${values.map((value, i) => `${value},${i % 2}\n`).join('')}`);
    expect([cellsOf(data).a, data.source.columns[0].distinct]).toEqual([values, 1777]);
  });

  it('are read and counted across many blocks, to a last bad cell', async () => {
    const values = Array.from({ length: 20_000 }, (_, i) => (i % 100 === 0 ? null : ((i * 7) % 5003) / 8));
    const text = `a,y\n${values.map((value, i) => `${value ?? 'NA'},${i % 2}\n`).join('')}`;
    const data = await readText(text);
    expect(cellsOf(data).a).toEqual(values);
    expect(data.source.columns[0]).toMatchObject({ missing: 200, distinct: new Set(values).size - 1 });
    await expect(readText(`${text}4 kg,1\n`)).rejects.toThrow('line 20002, column "a"');
  });
});

describe('rows with no filled cell', () => {
  it('are left out of training, and counted in a warning', async () => {
    const data = await readText('a,b,y\n,,\n1,"2\n",p\n\n3,4,q\n,,\n\n');
    expect(cellsOf(data).a).toEqual([1, 3]);
    expect(warningsOf(data)).toMatch(/Skipped 2 empty rows \(the first is line 2\)/);
  });

  it.each([
    ['a,b,y\n1,2,p\n3,4,q\n', 'a,b\n,\n1,2\n\n,\n3,4\n,\n\n'],
    ['a,y\n1,p\n3,q\n', 'a\n""\n1\n\n3\n\n'],
  ])('keep their place among rows to predict: %j', async (training, text) => {
    const { x } = await readText(text, { like: await readText(training), target: false });
    expect([...x.columns[0].values]).toEqual([NaN, 1, NaN, 3]);
  });

  it('pass in silence before and after the table', async () => {
    expect(warningsOf(await readText('\n,,\na,b,y\n1,2,p\n3,4,q\n,,\n\n', { target: 'y' }))).toBe('');
  });
});
