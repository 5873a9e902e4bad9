import { customKernel, linear, poly, rbf } from '@svmlab/kernels';
import { createModel, deserialize, serialize } from '@svmlab/model';
import { describe, expect, it } from 'vitest';
import { refusal } from '../../../test/support/refusal.js';
import { dense, randomRows, sparse } from '../../../test/support/samples.js';
import { expansion, linearData, threeClasses } from './models.js';

const vectors = randomRows(4, 3, { density: 0.6 });
const x = randomRows(8, 3, { seed: 2 });
const gaussian = expansion(rbf({ gamma: 0.1 }), sparse(vectors), randomRows(4, 3), threeClasses);
const polynomial = expansion(
  poly({ gamma: 1 / 3 }),
  dense(vectors, Float32Array),
  randomRows(4, 3),
  threeClasses,
);
const routed = {
  kind: 'routed',
  router: expansion(linear(), dense([[1, 0, 0]]), [[1]], { kind: 'one-vs-rest', classes: [0, 1] }),
  experts: [gaussian, polynomial],
};

/** A file with its header's text changed. */
function rewritten(data, from, to) {
  const bytes = Buffer.from(serialize({ data }));
  const end = 16 + bytes.readUInt32LE(12);
  const header = Buffer.from(bytes.toString('utf8', 16, end).replace(from, to));
  bytes.writeUInt32LE(header.length, 12);
  return Buffer.concat([bytes.subarray(0, 16), header, bytes.subarray(end)]);
}

describe('the model file', () => {
  it.each([linearData, gaussian, polynomial, routed])(
    'gives back a model of the kind $kind, from any offset',
    (data) => {
      const bytes = serialize(createModel(data));
      const loaded = deserialize(Uint8Array.of(0, ...bytes).subarray(1));
      expect(loaded.data).toEqual(data);
      expect(loaded.decision(x)).toEqual(createModel(structuredClone(data)).decision(x));
      expect(serialize(loaded)).toEqual(bytes);
    },
  );

  it.each([
    [[false, true]],
    [[1.2, 1.7]],
    [['1', '2']],
    [['$array', '__proto__']],
    [['naïve\n"', '\ud800🐧']],
  ])('keeps the labels %j', (classes) => {
    const data = { ...linearData, head: { kind: 'one-vs-one', classes } };
    expect(deserialize(serialize({ data })).classes).toEqual(classes);
  });

  it('still opens format 1, as laid out by hand', () => {
    const array = '{"$array":"float64","length":1}';
    const header = `{"kind":"linear","head":{"kind":"regression"},"features":1,"weights":${array},"intercepts":${array}}`;
    const numbers = Buffer.from('0000000000000040' + '000000000000f03f', 'hex');
    const bytes = Buffer.concat([
      Buffer.from('svmlab\r\n'),
      Buffer.of(1, 0, 0, 0, header.length, 0, 0, 0),
      Buffer.from(header),
      numbers,
    ]);
    expect(deserialize(bytes).predict([[10]])).toEqual([21]);
  });

  it('refuses to save what it could not load', () => {
    expect(() => serialize({ data: { ...linearData, intercepts: Float64Array.of(NaN) } })).toThrow(
      refusal('invalid-model', /intercepts/),
    );
  });

  it('refuses other files, later formats, and a file cut anywhere or run on', () => {
    const bytes = serialize({ data: gaussian });
    expect(() => deserialize(Buffer.from('svm_type c_svc\nkernel_type rbf\n'))).toThrow(
      refusal('invalid-model', /not an svmlab model/),
    );
    expect(() => deserialize(bytes.with(8, 2))).toThrow(refusal('invalid-model', /format 2.*Upgrade/));
    expect(() => deserialize(Uint8Array.of(...bytes, 0))).toThrow(refusal('invalid-model', /past its end/));
    for (let end = 0; end < bytes.length; end++)
      expect(() => deserialize(bytes.subarray(0, end))).toThrow(refusal('invalid-model'));
  });

  it.each([
    ['2e9 features for 3 weights', linearData, '"features":3', '"features":2000000000'],
    ['one feature too many', linearData, '"features":3', '"features":4'],
    ['an array of 2^40 values', linearData, '"length":3', `"length":${2 ** 40}`],
    ['an array of an unknown type', linearData, 'float64', 'constructor'],
    ['a class too many', gaussian, '"c"', '"c","d"'],
    ['one class twice', gaussian, '"c"', '"a"'],
    ['a negative γ', gaussian, '"gamma":', '"gamma":-'],
    ['a vast degree', polynomial, '"degree":3', '"degree":1e9'],
    ['indices past the columns', gaussian, '"columns":3', '"columns":1'],
    ['a route to no expert', routed, '[0,1]', '[0,2]'],
    ['experts with different classes', routed, '"a"', '"A"'],
    ['nothing', linearData, /.*/, 'null'],
    ['arrays a million deep', linearData, /.*/, '['.repeat(1e6) + ']'.repeat(1e6)],
  ])('refuses a header that claims %s', (_, data, from, to) => {
    expect(() => deserialize(rewritten(data, from, to))).toThrow(refusal('invalid-model'));
  });

  it('gives a working model or a refusal, whichever byte is changed', () => {
    const bytes = serialize({ data: routed });
    let refused = 0;
    for (let at = 0; at < bytes.length; at++) {
      let model;
      try {
        model = deserialize(bytes.with(at, bytes[at] ^ (1 << (at % 8))));
      } catch (error) {
        expect(error).toEqual(refusal('invalid-model'));
        refused++;
        continue;
      }
      expect(model.classes).toEqual(expect.arrayContaining(model.predict(sparse(x))));
    }
    expect(refused).toBeGreaterThan(bytes.length / 2);
  });

  it('names a custom kernel, and holds none of its code', () => {
    const kernel = customKernel('first', (u, v) => Math.min(u[0], v[0]));
    const model = createModel(expansion(kernel, dense(vectors), randomRows(4, 1)));
    const bytes = serialize(model);
    expect(Buffer.from(bytes).includes('Math')).toBe(false);
    expect(() => deserialize(bytes, { plugins: [{ ...kernel, id: 'other' }] })).toThrow(
      refusal('invalid-model', /"first".*plugins/),
    );
    expect(deserialize(bytes, { plugins: [kernel] }).decision(x)).toEqual(model.decision(x));
  });

  it("opens a user's kind of model only with its plugin", async () => {
    const constant = {
      kind: 'constant',
      parse: (data) => data,
      head: () => ({ kind: 'regression' }),
      decision: ({ value }, rows) => ({
        rows: rows.length,
        columns: 1,
        values: Float64Array.from(rows, () => value[0]),
      }),
    };
    const bytes = serialize({ data: { kind: 'constant', value: Int32Array.of(4) } });
    expect(await deserialize(bytes, { plugins: [constant] }).predictBatch([[0], [1]])).toEqual([4, 4]);
    expect(() => deserialize(bytes)).toThrow(refusal('invalid-model', /"constant".*plugin/));
  });
});
