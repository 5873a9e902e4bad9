import { customKernel, linear, poly, rbf } from '@svmlab/kernels';
import { createModel, deserialize, serialize } from '@svmlab/model';
import { describe, expect, it } from 'vitest';
import { seal, split } from '../../../test/models/container.js';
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

/** A file with its header's text changed, and its checksum made right again. */
function rewritten(data, from, to) {
  const { text, arrays } = split(serialize({ data }));
  return seal(text.replace(from, to), arrays);
}

const ownKind = { kind: 'own', parse: (data) => data, head: () => ({ kind: 'regression' }), decision() {} };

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

  it('keeps every bit of an array, and any key', () => {
    const data = JSON.parse('{"kind":"own","__proto__":{"length":1},"7":null,"model":"","$layout":[true]}');
    data.values = [Float64Array.of(-0, 5e-324, Number.MAX_VALUE), Float32Array.of(-0, 0.1), 5e-324];
    data[3] = Int32Array.of(7, -(2 ** 31)).subarray(1);
    const loaded = deserialize(serialize({ data }), { plugins: [ownKind] });
    expect(Object.entries(loaded.data)).toEqual(Object.entries(data));
    expect(loaded.layout).toBeUndefined();
  });

  it.each([0, 1, 2, 3])('is laid out as documented, with %d bytes more', (more) => {
    const layout = { names: ['x'.repeat(more)] };
    const data = { kind: 'linear', head: { kind: 'regression' }, features: 1 };
    const array = { $array: 'float64', length: 1 };
    const bytes = seal(
      JSON.stringify({ model: { ...data, weights: array, intercepts: array }, layout }),
      Buffer.from('0000000000000040' + '000000000000f03f', 'hex'),
    );
    const model = deserialize(bytes);
    expect(model.predict([[10]])).toEqual([21]);
    expect(Buffer.from(serialize(model))).toEqual(bytes);
  });

  const cycle = { kind: 'own' };
  cycle.self = cycle;
  it.each([
    [{ ...linearData, intercepts: Float64Array.of(NaN) }, /"intercepts".*not finite/],
    [{ ...linearData, features: 4 }, /claims 4 features/],
    [{ ...gaussian, kernel: { ...gaussian.kernel, degree: 3 } }, /unknown field "kernel.degree"/],
    [{ kind: 'own', limit: Infinity }, /"limit" is Infinity/],
    [{ kind: 'own', rule: () => 1 }, /"rule".*Function/],
    [{ kind: 'own', table: new Map([[1, 2]]) }, /"table".*Map/],
    [{ kind: 'own', list: [1, undefined] }, /"list".*Undefined/],
    [{ kind: 'own', bytes: new Uint8Array(1) }, /"bytes".*Uint8Array/],
    [{ kind: 'own', counts: { $array: 'int32', length: 0 } }, /reserved key/],
    [cycle, /nests more than 64/],
    [undefined, /no data with a kind/],
  ])('refuses to save what would not come back, case %#', (data, message) => {
    expect(() => serialize({ data })).toThrow(refusal('invalid-model', message));
  });

  it('refuses to save more than could be read', () => {
    const parts = Array(256).fill(new Int32Array(2 ** 21));
    expect(() => serialize({ data: { kind: 'own', parts } })).toThrow(refusal('too-large', /2,147,483,647/));
  });

  it('refuses a header that could fill the heap, before it is parsed', () => {
    expect(() => deserialize(seal('['.repeat(4e6)))).toThrow(refusal('too-large', /brackets/));
  });

  it('says what is wrong with other files, later formats and bad copies', () => {
    const bytes = Buffer.from(serialize({ data: gaussian }));
    const asText = (from, to) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
    for (const [file, message] of [
      [Buffer.from('svm_type c_svc\nkernel_type rbf\n'), /not an svmlab model/],
      ['model.svm', /not an svmlab model/],
      [bytes.with(8, 2), /format 2.*Upgrade/],
      [bytes.subarray(0, -1), /cut short/],
      [Uint8Array.of(...bytes, 0), /past its end/],
      [bytes.with(-1, 1), /checksum/],
      [asText('\r\n', '\n'), /copied as text/],
      [asText('\n', '\r\n'), /copied as text/],
      [Buffer.from(bytes.toString('utf8')), /damaged/],
      [rewritten(gaussian, '"gamma"', '"shift":1,"gamma"'), /unknown field "kernel.shift".*upgrade/],
      [rewritten(gaussian, '"rows"', '"shift":1,"rows"'), /"vectors".*upgrade/],
      [rewritten(gaussian, '{', '{"notes":1,'), /unknown field "notes".*upgrade/],
      [rewritten(gaussian, 'rbf', 'laplace'), /laplace.*upgrade/],
    ])
      expect(() => deserialize(file)).toThrow(refusal('invalid-model', message));
  });

  it('notices a cut at any byte, and a flipped bit in any byte', () => {
    const bytes = serialize({ data: gaussian });
    bytes.forEach((byte, at) => {
      expect(() => deserialize(bytes.subarray(0, at))).toThrow(refusal('invalid-model'));
      expect(() => deserialize(bytes.with(at, byte ^ (1 << (at % 8))))).toThrow(refusal('invalid-model'));
    });
  });

  it('blames the plugins, not the file, when they are no plugins', () => {
    for (const plugins of [[null], [() => 1], ownKind])
      expect(() => deserialize(serialize({ data: gaussian }), { plugins })).toThrow(
        refusal('invalid-option'),
      );
  });

  it.each([
    ['2e9 features for 3 weights', linearData, '"features":3', '"features":2000000000'],
    ['one feature too many', linearData, '"features":3', '"features":4'],
    ['an array of 2^40 values', linearData, '"length":3', `"length":${2 ** 40}`],
    ['an array of an unknown type', linearData, 'float64', 'constructor'],
    ['a class too many', gaussian, '"c"', '"c","d"'],
    ['one class twice', gaussian, '"c"', '"a"'],
    ['a negative γ', gaussian, '"gamma":', '"gamma":-'],
    ['an infinite γ', gaussian, '"gamma":0.1', '"gamma":1e999'],
    ['a vast degree', polynomial, '"degree":3', '"degree":1e9'],
    ['indices past the columns', gaussian, '"columns":3', '"columns":1'],
    ['a route to no expert', routed, '[0,1]', '[0,2]'],
    ['experts with different classes', routed, '"a"', '"A"'],
    ['nothing', linearData, /.*/, 'null'],
    ['arrays 100,000 deep', linearData, /.*/, '['.repeat(1e5) + ']'.repeat(1e5)],
  ])('refuses a header that claims %s', (_, data, from, to) => {
    expect(() => deserialize(rewritten(data, from, to))).toThrow(refusal('invalid-model'));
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

  it('does not write out vectors of any width that a small file claims, for a custom kernel', () => {
    const kernel = customKernel('first', (u, v) => u[0] * v[0]);
    const data = expansion(kernel, sparse(vectors), randomRows(4, 1));
    const model = deserialize(rewritten(data, '"columns":3', '"columns":1e8'), { plugins: [kernel] });
    expect(() => model.predict(sparse(x))).toThrow(refusal('too-large'));
  });

  it("opens a user's kind of model only with its plugin", async () => {
    const constant = new (class {
      kind = 'constant';
      parse(data) {
        return data;
      }
      head() {
        return { kind: 'regression' };
      }
      decision({ value }, { length }) {
        return { rows: length, columns: 1, values: new Float64Array(length).fill(value[0]) };
      }
    })();
    const bytes = serialize({ data: { kind: 'constant', value: Int32Array.of(4) } });
    expect(await deserialize(bytes, { plugins: [constant] }).predictBatch([[0], [1]])).toEqual([4, 4]);
    expect(() => deserialize(bytes)).toThrow(refusal('invalid-model', /"constant".*plugin/));
  });
});
