import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { read, readBatches } from '@svmlab/data-io';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { runs } from './damage.js';
import { file, matrixRows, newFolder, readText, warningsOf } from './support.js';

const clean = '1 1:2 3:-0.5\n-1 2:3\n';
const many = Array.from({ length: 60_000 }, (_, i) => `${i % 3} 1:${i} ${2 + (i % 7)}:0.25`);

describe('LIBSVM text', () => {
  it.each([
    ['plain', clean],
    ['gzipped', gzipSync(clean)],
    ['in two gzip members', Buffer.concat([gzipSync('1 1:2 3:'), gzipSync('-0.5\n-1 2:3\n')])],
    ['with a BOM', `\uFEFF${clean}`],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['with CR alone', clean.replaceAll('\n', '\r')],
    ['with no last line break', clean.trim()],
    ['with comments and blank lines', '# título\n\n1 1:2 3:-0.5 # id:7\n \t\n-1 2:3#x\n\n'],
    ['with tabs and padding', ' +1\t1:2.0  3:-.5 \n-1.0\t2:+3e0\t\n'],
    ['with query IDs', '1 qid:4 1:2 3:-0.5\n-1 qid:4 2:3\n'],
  ])('reads it %s, whatever its name', async (_, contents) => {
    for (const name of ['data', 'data.csv', 'data.json.gz']) {
      const { x, y, source } = await readText(contents, {}, name);
      expect(matrixRows(x)).toEqual([
        [2, 0, -0.5],
        [0, 3, 0],
      ]);
      expect(y).toEqual(Float64Array.of(1, -1));
      expect(source).toMatchObject({ format: 'libsvm', rows: 2, features: 3, task: 'classification' });
    }
  });

  it('suggests regression when a label is fractional', async () => {
    expect((await readText('1 1:1\n2.5 1:2')).source.task).toBe('regression');
  });

  it.each([
    ['1 1:.5 2:. 3:9', /the value "\." of index 2 is not a number/],
    ['1 1:1,5', /"1,5" of index 1 has a comma/],
    ['1 1:nan', /not finite/],
    ['1 1:-inf', /not finite/],
    ['1 1:1e999', /too large/],
    ['1 1:0x10', /not a number/],
    ['1 1:1e', /not a number/],
    ['1 1:1.2.3', /not a number/],
    ['1 1:-', /not a number/],
    ['1 1: 2', /index 1 has no value/],
    ['1 1:2 7', /"7" is not a pair/],
    ['1 -1:2', /whole number, 0 or more/],
    ['1 :2', /whole number, 0 or more/],
    ['1 2:1 1:1', /index 1 comes after 2/],
    ['1 2:1 2:1', /twice/],
    ['1 4294967297:1', /past the limit of 99,999,999/],
    ['1 1:1 qid:3', /straight after the label/],
    ['nan 1:1', /label "nan" is not finite/],
    ['cat 1:1', /label "cat" is not a number/],
    ['1,2 1:1', /several labels/],
    ['1:1 2:1', /no label/],
    ['\uFEFF1 1:1', /stray byte-order mark/],
    ['1\u00A01:1', /U\+00A0/],
  ])('gives the file, line and cause for %j', async (line, cause) => {
    const error = await readText(`1 1:1\r\n\r\n${line}\r\n`, {}, 'bad.txt').catch((error) => error);
    expect(error.name).toBe('SvmlabError');
    expect(error.message).toMatch(/bad\.txt line 3: /);
    expect(error.message).toMatch(cause);
  });

  it('rounds every decimal as Number does', async () => {
    const digits = (most) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));
    const double = fc.double({ noNaN: true, noDefaultInfinity: true, min: -1e300, max: 1e300 });
    const unit = fc.integer({ min: 1, max: 2 ** 31 - 1 }).map((n) => n / 7654321);
    const text = fc.oneof(
      double.map(String),
      fc.tuple(unit, fc.integer({ min: 1, max: 24 })).map(([v, p]) => v.toPrecision(p)),
      fc.tuple(digits(12), digits(14)).map((parts) => `-${parts.join('.')}`),
      fc.tuple(digits(22), fc.integer({ min: -30, max: 30 })).map((parts) => parts.join('e')),
      // Halfway between two doubles, and a hair to each side.
      fc
        .tuple(fc.bigInt(2n ** 52n, 2n ** 53n), fc.constantFrom('5', '50001', '49999'))
        .map((parts) => parts.join('.')),
    );
    const texts = [...fc.sample(text, runs(10_000, 100_000)), '9007199254740993', '5e-324', '1e23', '-0'];
    const { x, y } = await readText(texts.map((t) => `${t} 1:${t}`).join('\n'));
    expect(texts.filter((t, i) => !Object.is(x.values[i], Number(t)) || !Object.is(y[i], Number(t)))).toEqual(
      [],
    );
  });

  it('counts lines across pieces, and stops early when asked', async () => {
    const path = file('long', `${many.join('\r\n')}\r\nbroken`);
    await expect(read(path)).rejects.toThrow(/line 60001:/);
    const { x, y } = await read(path, { rows: 60_000 });
    expect(x.values.buffer).toBeInstanceOf(SharedArrayBuffer);
    expect(matrixRows(x).every((row, i) => row[0] === i && row[1 + (i % 7)] === 0.25 && y[i] === i % 3)).toBe(
      true,
    );
  });

  it('reads a line longer than a piece, after rows that give no hint of it', async () => {
    const wide = Array.from({ length: 200_000 }, (_, j) => `${j + 1}:${j % 9}`).join(' ');
    const { x } = await readText(gzipSync(`${'1 1:5 # padding\n'.repeat(20_000)}2 ${wide}\n3 2:7`));
    expect([x.rows, x.columns, x.values.length]).toEqual([20_002, 200_000, 220_001]);
    expect([x.values[0], x.values[20_008], x.values.at(-1)]).toEqual([5, 8, 7]);
  });

  it('makes no huge kernel matrix for a stray index', () =>
    expect(readText('1 0:1 99999999:1', { precomputed: true })).rejects.toThrow('Check its highest index'));

  it('refuses what it cannot read, by name', async () => {
    await expect(read('/no/such/file')).rejects.toThrow(/\/no\/such\/file: cannot read it: no such file/);
    await expect(read(newFolder())).rejects.toThrow(/is a folder/);
    await expect(readText('# nothing\n')).rejects.toThrow(/no rows/);
    await expect(readText(gzipSync(many.join('\n')).subarray(0, -50))).rejects.toThrow(/cut short/);
    await expect(readText('PK\x03\x04')).rejects.toThrow(/zip data is damaged/);
    await expect(readText(clean, { target: 'y' })).rejects.toThrow(/`target` is for tables/);
    await expect(readText(clean, { rows: 0 })).rejects.toMatchObject({ code: 'invalid-option' });
    await expect(readText(clean, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
  });
});

describe('a later LIBSVM file', () => {
  it('keeps the columns of a training file that used index 0', async () => {
    const like = await readText('1 0:1 1:2\n-1 1:3');
    expect(matrixRows(like.x)).toEqual([
      [1, 2],
      [0, 3],
    ]);
    expect(warningsOf(like)).toMatch(/from 0/);
    expect(matrixRows((await readText('1 1:7', { like })).x)).toEqual([[0, 7]]);
  });

  it('puts index 0 past the columns of a training file that did not', async () => {
    const data = await readText('1 0:9 1:7\n1\n1 2:1', { like: await readText(clean) });
    expect(matrixRows(data.x)).toEqual([
      [7, 0, 0, 9],
      [0, 0, 0, 0],
      [0, 1, 0, 0],
    ]);
    expect([...data.x.indices]).toEqual([0, 3, 1]);
    expect(warningsOf(data)).toMatch(/index 0, outside/);
  });

  it('is padded when narrow, and warned of when wide', async () => {
    const like = await readText('1 5:1\n-1 1:1');
    expect((await readText('1 2:1', { like })).x.columns).toBe(5);
    expect(warningsOf(await readText('1 5:1 9:1', { like }))).toMatch(
      /index 9, outside the training file's 1 to 5/,
    );
  });

  it('needs no labels', async () => {
    const like = await readText(clean);
    const data = await readText('1:4 2:5\n3:6', { like });
    expect([matrixRows(data.x), data.y]).toEqual([
      [
        [4, 5, 0],
        [0, 0, 6],
      ],
      undefined,
    ]);
    await expect(readText('1:4\n1 3:6', { like })).rejects.toThrow(/line 2/);
  });
});

describe('readBatches', () => {
  it('gives the rows of read on every pass, though index 0 comes last', async () => {
    const path = file('long.gz', gzipSync(`${many.join('\n')}\n1 0:4`));
    const whole = await read(path);
    const batches = await readBatches(path);
    expect(batches.source).toEqual(whole.source);
    for (let pass = 0; pass < 2; pass++) {
      const parts = [];
      for await (const batch of batches) parts.push(batch);
      expect(parts.length).toBeGreaterThan(2);
      expect(parts.some(({ x }) => x.values.buffer instanceof SharedArrayBuffer)).toBe(false);
      expect(parts.flatMap(({ x }) => matrixRows(x)).join(';')).toBe(matrixRows(whole.x).join(';'));
      expect(parts.flatMap(({ y }) => [...y]).join()).toBe(whole.y.join());
    }
  });

  it('refuses a table, and a file that changes between passes', async () => {
    await expect(readBatches(file('t.csv', 'a,b\n1,2'))).rejects.toThrow(/only LIBSVM text/);
    const path = file('data', clean);
    const batches = await readBatches(path);
    writeFileSync(path, '1 9:1');
    await expect(batches[Symbol.asyncIterator]().next()).rejects.toThrow(/changed/);
  });
});

describe('IDX', () => {
  function idx(shape, bytes) {
    const header = Buffer.alloc(4 + 4 * shape.length);
    header.writeUInt32BE(0x800 + shape.length);
    shape.forEach((size, d) => header.writeUInt32BE(size, 4 + 4 * d));
    return Buffer.concat([header, Buffer.from(bytes)]);
  }
  const images = idx([2, 1, 2], [0, 255, 51, 102]);

  it('scales pixels and finds the labels, zipped or not', async () => {
    const folder = newFolder();
    file('t-labels-idx1-ubyte.gz', gzipSync(idx([2], [7, 3])), folder);
    for (const path of [
      file('t-images-idx3-ubyte', images, folder),
      file('t-images-idx3-ubyte.gz', gzipSync(images), folder),
    ]) {
      expect(await read(path)).toMatchObject({
        x: { rows: 2, columns: 2, values: Float32Array.of(0, 1, 0.2, 0.4) },
        y: Float64Array.of(7, 3),
      });
      expect(await read(path, { rows: 1 })).toMatchObject({
        x: { values: Float32Array.of(0, 1) },
        y: Float64Array.of(7),
      });
    }
  });

  it('trusts no header', async () => {
    await expect(readText(idx([2e6, 28, 28], [1]))).rejects.toThrow(/ends after 1 byte/);
    await expect(readText(idx([4e9, 28, 28], [1]))).rejects.toMatchObject({ code: 'too-large' });
    await expect(readText(idx([1, 1, 1], [1, 2]))).rejects.toThrow(/more data/);
    await expect(readText(idx([2], [1, 2]))).rejects.toThrow(/labels alone/);
    const folder = newFolder();
    expect(warningsOf(await read(file('images', images, folder)))).toMatch(/no label file/);
    file('labels', idx([3], [1, 2, 3]), folder);
    await expect(read(file('images', images, folder))).rejects.toThrow(/3 labels for 2 images/);
  });
});

it('reads every length of index, whole part and fraction as Number does', async () => {
  const digits = (count) => '9876543219876'.slice(0, count);
  const lengths = Array.from({ length: 12 }, (_, k) => k);
  const values = lengths.flatMap((a) =>
    lengths.map((b) => `${b % 2 ? '-' : ''}${digits(a + 1)}.${digits(b)}`),
  );
  const indices = values.map((_, i) => Number(digits(1 + (i % 8))));
  const { x } = await readText(values.map((value, i) => `1 ${indices[i]}:${value}`).join('\n'));
  expect([...x.values]).toEqual(values.map(Number));
  expect([...x.indices]).toEqual(indices.map((index) => index - 1));
});
