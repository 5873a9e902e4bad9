import { createModel, deserialize, serialize } from '@svmlab/model';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pack } from '../../../test/models/container.js';
import { refusal } from '../../../test/support/refusal.js';
import { pairCoupler } from '../dist/kinds/calibrated-coupling.js';

const linear = {
  kind: 'linear',
  head: { kind: 'one-vs-one', classes: ['a', 'b'] },
  features: 3,
  weights: Float64Array.of(1, -1, 1),
  intercepts: Float64Array.of(0),
};
const size = { type: 'numeric', name: 'size', fill: 10 };
const colour = { type: 'categorical', name: 'colour', levels: ['blue', 'red'], fill: 1 };
const scaling = { centres: Float64Array.of(10, 0, 0), scales: Float64Array.of(2, 1, 1) };
const pipeline = { kind: 'pipeline', columns: [size, colour], features: 3, scaling, model: linear };
const platt = { method: 'platt', slope: 2, intercept: 1 };
const isotonic = (scores, probabilities) => ({
  method: 'isotonic',
  scores: Float64Array.from(scores),
  probabilities: Float64Array.from(probabilities),
});
const calibrated = { kind: 'calibrated', curves: [platt], present: Int32Array.of(0, 1), model: pipeline };
const reopen = (data) => deserialize(serialize({ data }));
const nest = (depth, wrap, core) => (depth ? wrap(nest(depth - 1, wrap, core)) : core);

describe('the files of pipelines and calibrated models', () => {
  it('open to the same function', () => {
    const rows = [
      { size: 16, colour: 'blue' },
      { size: null, colour: null },
    ];
    expect([...reopen(pipeline).decision(rows).values]).toEqual([2, 1]);
    expect(reopen(calibrated).probabilities(rows).values[1]).toBeCloseTo(1 / (1 + Math.exp(-5)), 12);
    const stepped = reopen({ ...calibrated, curves: [isotonic([0, 1.5], [0, 0.6])] });
    expect([...stepped.probabilities(rows).values]).toEqual(
      [0.4, 0.6, 0.6, 0.4].map((p) => expect.closeTo(p)),
    );
    expect(stepped.predict(rows)).toEqual(['b', 'a']);
  });

  it.each([
    [{ ...pipeline, columns: [size] }, /do not make 3 features/],
    [{ ...pipeline, columns: [] }, /at "columns"/],
    [{ ...pipeline, columns: [size, { ...colour, fill: 3 }] }, /fill to be a level/],
    [{ ...pipeline, scaling: { ...scaling, centres: Float64Array.of(0) } }, /scaling is not for 3/],
    [{ ...pipeline, scaling: { ...scaling, scales: Float64Array.of(1, 0, 1) } }, /not positive/],
    [{ kind: 'pipeline', features: 90_000_000, model: linear }, /inner model is not for 90000000/],
    [{ ...pipeline, targetScaling: { centre: 0, scale: 1 } }, /not a quantity/],
    [{ ...pipeline, source: { layout: nest(70, (inner) => ({ inner }), 1) } }, /nests more/],
    [{ ...pipeline, model: null }, /kind/],
    [nest(40, (model) => ({ kind: 'pipeline', features: 3, model }), linear), /nest more than 16/],
    [{ ...calibrated, curves: [] }, /0 curves for 1/],
    [{ ...calibrated, curves: [{ ...platt, slope: -1 }] }, /slope/],
    [{ ...calibrated, curves: [isotonic([], [])] }, /rising curve/],
    [{ ...calibrated, curves: [isotonic([1, 1], [0, 1])] }, /rising curve/],
    [{ ...calibrated, curves: [isotonic([0, 1], [0, 2])] }, /rising curve/],
    [{ ...calibrated, present: Int32Array.of(0, 2) }, /classes that its model lacks/],
    [{ ...calibrated, model: { ...linear, head: { kind: 'regression' } } }, /no classes/],
  ])('are refused when their parts disagree, case %#', (data, message) => {
    expect(() => deserialize(pack({ model: data }))).toThrow(refusal('invalid-model', message));
    expect(() => serialize({ data })).toThrow(refusal('invalid-model', message));
  });

  it("match a table's categories as they do those of row objects", () => {
    const levels = [' blue ', '', 'green'];
    const columns = [
      { type: 'numeric', name: 'size', values: new Float64Array(3).fill(10) },
      { type: 'categorical', name: 'colour', levels, codes: Int32Array.of(0, 1, 2) },
    ];
    for (const x of [{ kind: 'table', rows: 3, columns }, levels.map((colour) => ({ size: 10, colour }))])
      expect([...reopen(pipeline).decision(x).values]).toEqual([-1, 1, 0]);
  });

  it('treat rows alike when there are too many to score at once', async () => {
    // 1,000 classes are scored 17 rows at a time.
    const head = { kind: 'one-vs-one', classes: [...Array(1000).keys()] };
    const inner = { kind: 'linear', head, features: 1, weights: new Float64Array(499_500).fill(1) };
    const model = createModel({
      kind: 'pipeline',
      columns: [{ ...colour, name: 'length', levels: ['red'], fill: 0 }],
      features: 1,
      model: { ...inner, intercepts: new Float64Array(499_500) },
    });
    const expected = [...Array(17).fill(0), 999];
    expect(model.predict([...Array(17).fill(['blue']), ['red']])).toEqual(expected);
    expect(await model.predictBatch([...Array(17).fill({ length: 'blue' }), {}])).toEqual(expected);
    expect(() => model.predict([...Array(17).fill(['red']), []])).toThrow(/x\[17\]/);
  });

  it('give no probabilities without calibration', () => {
    expect(() => createModel(pipeline).probabilities([[1, 'red']])).toThrow(/no probabilities/);
  });
});

describe('pairwise coupling', () => {
  const matrix = (k, entry) => new Float64Array(k * k).map((_, at) => entry(Math.floor(at / k), at % k));

  it('recovers the probabilities that all the pairs agree on', () => {
    const holds = fc.property(
      fc.array(fc.integer({ min: -12, max: 0 }), { minLength: 2, maxLength: 30 }),
      (logs) => {
        const parts = logs.map(Math.exp);
        const total = parts.reduce((a, b) => a + b);
        const found = pairCoupler(logs.length)(
          matrix(logs.length, (i, j) => parts[i] / (parts[i] + parts[j])),
        );
        parts.forEach((part, c) => expect(found[c]).toBeCloseTo(part / total, 9));
      },
    );
    fc.assert(holds, { seed: 1 });
  });

  it('meets the optimality conditions when they disagree', () => {
    const draws = fc.array(fc.constantFrom(1e-12, 0.01, 0.3, 0.5, 0.9, 1 - 1e-12), {
      minLength: 36,
      maxLength: 36,
    });
    const holds = fc.property(draws, (drawn) => {
      const r = (i, j) => (i < j ? drawn[6 * i + j] : 1 - drawn[6 * j + i]);
      const p = pairCoupler(6)(matrix(6, r));
      const gradient = p.map((_, i) =>
        p.reduce((sum, _, j) => (j === i ? sum : sum + r(j, i) * (r(j, i) * p[i] - r(i, j) * p[j])), 0),
      );
      expect(Math.max(...gradient) - Math.min(...gradient)).toBeLessThan(1e-9);
      expect(Math.min(...p)).toBeGreaterThan(-1e-9);
    });
    fc.assert(holds, { seed: 1 });
  });
});
