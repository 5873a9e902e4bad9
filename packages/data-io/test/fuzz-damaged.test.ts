import { gzipSync } from 'node:zlib';
import { toDataset } from '@svmlab/core';
import { fromRows, load, publicData, read, readBatches } from '@svmlab/data-io';
import { readLiblinearModel, readLibsvmModel, readRanges } from '@svmlab/data-io/peer-formats';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { stress } from '../../../test/support/stress.js';
import { damaged, resultOf, runs, stretched } from './damage.js';
import { file, newFolder, peerFiles, readText } from './support.js';

const LONG = stress(undefined, 3_600_000);
const folder = newFolder();
const saved = (bytes, name = 'data') => file(name, bytes, folder);
const check = (inputs, settings, test) => fc.assert(fc.asyncProperty(inputs, test), settings);

const libsvm =
  '# rows\n+1 qid:3 1:0.5 3:-2e-3 10:7\n-1 2:.25 3:1234.5678901234567 # note\r\n\n2.5\n0 1:1\t4:5.\n';
const rows = [
  { size: 1.5, town: 'New York', when: '2024-03-25', box: { v: [1, 2] }, y: 'a' },
  { size: null, town: "Land's End", when: '2024-03-26T10:00Z', box: { v: [3, 4] }, y: 'b' },
];
const tables = {
  csv: 'Towns\n# note\nsize,town,when,y\n1.5,"Paris, ""TX""",2024-03-25,a\n"2,000.25",Köln,25-Mar-24,b\nNA,"x\ny",,a\nTotal,,,\n',
  semicolons: '1,5;7%;25.03.2024;1\r\n2.000,25;(8%);01.02.2024 10:30;0\r\n-;9 %;02.02.2024;1\r\n',
  arff: `@relation r\n@attribute a real\n@attribute 'b c' {x, 'y\\'s'}\n@attribute d date "dd/MM/yyyy"\n@attribute y {p,q}\n@data\n1.5,x,03/01/1970,p % note\n{0 ?, 1 'y\\'s', 3 q}\n`,
  json: JSON.stringify(rows, null, 1),
  lists: '[["a","b","y"],[1,"x",true],[2.5,"z",false]]',
  split: '{"columns":["a","y"],"data":[[1,0],[2,1]]}',
  columns: '{"a":{"0":1,"1":2},"y":[0,1]}',
  jsonl: rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
};

function expectSound({ x, y, source }) {
  expect([source.rows, y?.length ?? x.rows]).toEqual([x.rows, x.rows]);
  if (x.kind !== 'table') return x.columns > 0 && toDataset({ x, y });
  for (const { values, codes, levels } of x.columns) {
    expect((values ?? codes).length).toBe(x.rows);
    expect(
      values
        ? values.some((value) => Math.abs(value) === Infinity)
        : codes.some((code) => code >= levels.length),
    ).toBe(false);
  }
}

async function readSoundly(bytes, options) {
  const data = await resultOf(() => read(saved(bytes), options), bytes.length);
  if (data) expectSound(data);
  return data;
}

/** The format's grammar, word by word: each row as [label, index, value, …], or nothing if the text breaks a rule. */
function plainReading(text) {
  const decimal = (word) => (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(word) ? Number(word) : NaN);
  const found = [];
  for (const line of text.replace(/^\uFEFF/, '').split(/[\r\n]/)) {
    const [label, ...words] = line.split('#')[0].split(/[ \t]/).filter(Boolean);
    if (label === undefined) continue;
    if (/^qid:\d+$/.test(words[0])) words.shift();
    const pairs = words.map((word) => /^(\d+):(.*)$/.exec(word)?.slice(1).map(decimal) ?? [NaN, NaN]);
    if (pairs.some(([index], k) => index >= 1e8 || index <= pairs[k - 1]?.[0])) return undefined;
    found.push([decimal(label), ...pairs.flat()]);
  }
  return found.length > 0 && found.flat().every(Number.isFinite) ? found : undefined;
}

const asWritten = ({ x, y }, { layout }) =>
  Array.from(y, (label, i) => {
    const row = [label];
    for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++)
      row.push(x.indices[k] + layout.firstIndex, x.values[k]);
    return row;
  });

describe('damaged LIBSVM text', () => {
  it(
    'is read or refused as its grammar says, whole and in batches',
    () =>
      check(damaged(libsvm), runs(80), async (bytes) => {
        const expected = plainReading(bytes.toString());
        const data = await readSoundly(bytes, { format: 'libsvm' });
        expect(data && asWritten(data, data.source)).toEqual(expected);
        const batches = await resultOf(() => readBatches(saved(bytes)));
        if (!batches) return;
        const streamed = [];
        for await (const batch of batches) streamed.push(...asWritten(batch, batches.source));
        expect(streamed).toEqual(expected);
      }),
    LONG,
  );

  it(
    'is sound as a later file, and as kernel values',
    async () => {
      const kernel = '1 0:1 1:4 2:6\n-1 0:2 1:6 2:18\n';
      const later = [
        { precomputed: true },
        { like: await readText(kernel, { precomputed: true }) },
        { like: await readText(libsvm) },
      ];
      await check(
        fc.tuple(damaged(kernel), fc.constantFrom(...later)),
        runs(32),
        async ([bytes, options]) => void (await readSoundly(bytes, options)),
      );
    },
    LONG,
  );
});

describe('a damaged table', () => {
  it.each(Object.keys(tables))(
    'is sound or refused: %s',
    async (name) => {
      const options = fc.constantFrom(
        {},
        { rows: 2 },
        { target: false, keep: ['1'] },
        { like: await readText(tables[name]) },
      );
      await check(
        fc.tuple(damaged(tables[name]), options),
        runs(16),
        async ([bytes, given]) => void (await readSoundly(bytes, given)),
      );
    },
    LONG,
  );

  it(
    'is refused: Parquet that is cut short',
    () => {
      const columnData = ['size', 'town', 'y'].map((name) => ({ name, data: rows.map((row) => row[name]) }));
      const whole = Buffer.from(parquetWriteBuffer({ columnData }));
      return check(fc.nat(whole.length - 1), runs(4), async (end) => {
        expect(await readSoundly(whole.subarray(0, end), { format: 'parquet' })).toBeUndefined();
      });
    },
    LONG,
  );

  it(
    'is sound or refused: any JSON',
    () => {
      const value = fc.jsonValue({ maxDepth: 2 });
      const key = fc.constantFrom('columns', 'data', 'toString', '__proto__', '', '0');
      const list = fc.array(fc.oneof(value, fc.array(value, { maxLength: 2 }), fc.dictionary(key, value)), {
        maxLength: 2,
      });
      const document = fc.oneof(list, fc.dictionary(key, list), fc.record({ columns: list, data: list }));
      return check(
        document,
        runs(24),
        async (json) => void (await readSoundly(JSON.stringify(json), { format: 'json' })),
      );
    },
    LONG,
  );

  it(
    'is sound or refused: any objects',
    () => {
      const kinds = [
        'BigInt',
        'BoxedValues',
        'Date',
        'Map',
        'Set',
        'NullPrototype',
        'SparseArray',
        'TypedArray',
      ];
      const value = fc.anything({
        maxDepth: 2,
        maxKeys: 3,
        ...Object.fromEntries(kinds.map((kind) => [`with${kind}`, true])),
      });
      return check(
        fc.array(fc.oneof(value, fc.record({ a: value, b: value, y: value })), { maxLength: 3 }),
        runs(40),
        async (objects) => {
          const data = await resultOf(() => fromRows(objects));
          if (data) expectSound(data);
        },
      );
    },
    LONG,
  );
});

describe('damaged binary files', () => {
  const images = Buffer.from([0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 3, 0, 51, 255, 1, 2, 3]);
  const labels = Buffer.from([0, 0, 8, 1, 0, 0, 0, 2, 7, 9]);

  it(
    'IDX gives exactly the bytes that its header promises, or is refused',
    () =>
      check(
        fc.oneof(
          fc.tuple(damaged(images), fc.constant(labels)),
          fc.tuple(fc.constant(images), damaged(labels)),
        ),
        runs(32),
        async ([pixels, classes]) => {
          saved(classes, 'labels-idx1');
          const data = await resultOf(() => read(saved(pixels, 'images-idx3'), { format: 'idx' }));
          if (!data) return;
          expectSound(data);
          expect([data.x.rows, classes.readUInt32BE(4)]).toEqual([pixels.readUInt32BE(4), data.x.rows]);
          expect(Array.from(data.x.values, (value) => Math.round(255 * value))).toEqual([
            ...pixels.subarray(4 + 4 * pixels[3]),
          ]);
          expect([...data.y]).toEqual([...classes.subarray(8)]);
        },
      ),
    LONG,
  );

  it.each([libsvm, tables.csv])(
    'gzip gives the same data, or is refused (%#)',
    async (text) => {
      const clean = await readText(text);
      await check(damaged(gzipSync(text)), runs(16), async (bytes) => {
        const data = await readSoundly(bytes);
        if (data && bytes.readUInt16BE() === 0x1f8b) expect([data.x, data.y]).toEqual([clean.x, clean.y]);
      });
    },
    LONG,
  );

  it(
    'bzip2 gives the same data, or is refused',
    () => {
      const packed = Buffer.from(
        'QlpoMTFBWSZTWYDGx00AAATYAAAQQAN6ECAAIgaGIQAw7pQLiyRUIp+LuSKcKEhAY2OmgA==',
        'base64',
      );
      return check(damaged(packed), runs(8), async (bytes) => {
        saved(bytes, 'heart_scale.bz2');
        const found = await resultOf(() => publicData('heart', { folder, cache: newFolder() }));
        if (found)
          expect(asWritten(found.train, found.train.source)).toEqual([
            [1, 1, 0.5, 3, 2],
            [-1, 2, 1],
          ]);
      });
    },
    LONG,
  );
});

describe("a damaged file of a peer's", () => {
  const probable = peerFiles.libsvm.replace('nr_sv', 'probA -1 -2 -3\nprobB 0 0.5 1\nnr_sv');
  const regression =
    'svm_type nu_svr\nkernel_type polynomial\ndegree 2\ngamma 1\ncoef0 0\nnr_class 2\ntotal_sv 2\nrho 1\nSV\n1 0:3\n-1 2:1\n';

  it.each([
    [readLibsvmModel, probable],
    [readLibsvmModel, regression],
    [readLiblinearModel, peerFiles.liblinear],
  ])(
    'is refused, or is a model that predicts (%#)',
    (readModel, text) =>
      check(damaged(text), runs(40), async (bytes) => {
        const own = await resultOf(() => readModel(saved(bytes)));
        const model = await resultOf(() => load(bytes));
        if (!model) return;
        expect(model.classes).toEqual(own.labels.toSorted((a, b) => a - b));
        const row = {
          kind: 'sparse',
          rows: 1,
          columns: 1,
          values: Float64Array.of(1),
          indices: Int32Array.of(0),
          offsets: Int32Array.of(0, 1),
        };
        if (model.layout.features < 1e6)
          expect((await resultOf(async () => model.predict(row))) ?? [0]).toHaveLength(1);
      }),
    LONG,
  );

  it(
    'is refused, or is ranges that hold the numbers written',
    () =>
      check(damaged(peerFiles.ranges), runs(40), async (bytes) => {
        const ranges = await resultOf(() => readRanges(saved(bytes)));
        if (!ranges) return;
        const lines = bytes
          .toString()
          .trim()
          .split(/\s*[\r\n]\s*/)
          .map((line) => line.split(/\s+/).map(Number));
        expect([...ranges.features].map((feature) => feature.flat())).toEqual(
          lines.filter(([index, low, high]) => index >= 0 && low < high),
        );
      }),
    LONG,
  );
});

describe('a very long run of any piece', () => {
  const readers = [
    ...[libsvm, ...Object.values(tables)].map((text) => [text, read]),
    [peerFiles.libsvm, load],
    [peerFiles.liblinear, load],
    [peerFiles.ranges, readRanges],
  ];
  it.each(readers)(
    'is read or refused in good time (%#)',
    (text, reader) =>
      check(
        stretched(text, stress(100_000, 1_000_000)),
        { ...runs(1, 20), endOnFailure: true },
        async (bytes) => {
          await resultOf(() => reader(saved(bytes)), bytes.length);
        },
      ),
    LONG,
  );
});

it.each([
  ['labels', `1 1:1\n1${',1'.repeat(5e6)} 1:1\n`],
  ['escapes', `@relation r\n@attribute a real\n@data\n'${'\\n'.repeat(6e6)}\n`],
  ['lists', `[{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}]`],
])('overflows no stack on a run of %s', (_, text) =>
  expect(readText(text)).rejects.toMatchObject({ code: 'invalid-file' }),
);

it('reads a run of accents in good time', async () => {
  expect((await readText(`a,y\na${'\u0301\u0323'.repeat(4e5)},1\nb,2\n`)).x.rows).toBe(2);
});
