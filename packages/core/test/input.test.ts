import {
  checkOptions,
  rules,
  selectRows,
  subset,
  toClasses,
  toDataset,
  toDense,
  toMatrix,
  toSparse,
  toTargets,
  toWeightedClasses,
} from '@svmlab/core';
import { describe, expect, it } from 'vitest';
import { refusal } from '../../../test/support/refusal.js';
import { dense, fromEntries, pick, randomRows, sparse, times } from '../../../test/support/samples.js';

const rows = randomRows(9, 5, { density: 0.3 });
const csr = fromEntries(
  [
    [[0, 1]],
    [
      [0, 2],
      [2, 3],
    ],
  ],
  3,
);

describe('matrices', () => {
  it('come from rows, typed rows and objects with `get`, and are not copied again', () => {
    const cells = { rows: 9, columns: 5, get: (i, j) => rows[i][j] };
    for (const given of [rows, rows.map((row) => Float64Array.from(row)), cells])
      expect(toMatrix(given)).toEqual(dense(rows));
    expect(toMatrix(csr)).toBe(csr);
  });

  it('convert and select alike, dense or sparse', () => {
    expect(toSparse(dense(rows))).toEqual(sparse(rows));
    expect(toDense(sparse(rows))).toEqual(dense(rows));
    for (const held of [dense, sparse])
      expect(selectRows(held(rows), [8, 0, 8])).toEqual(held(pick(rows, [8, 0, 8])));
  });

  it.each([
    [
      [
        [1, 2],
        [3, null],
      ],
      /x\[1\]\[1\] is null/,
    ],
    [
      [
        [1, 2],
        [NaN, 1],
      ],
      /x\[1\]\[0\] is NaN/,
    ],
    [[[1, 2], [4]], /x\[1\] has 1 values but x\[0\] has 2/],
    [[['1,5', '2']], /x\[0\]\[0\] is "1,5".*read\(\)/],
    [[1, 2], /x\[0\] is 1, not a row/],
    [[null], /x\[0\] is null, not a row/],
    ['data.csv', /x is "data.csv"/],
    [Object.create(null), /Pass an array of rows/],
    [
      dense([
        [1, 2],
        [3, -Infinity],
      ]),
      /x\[1\]\[1\] is -Infinity/,
    ],
    [{ ...dense(rows), rows: 10 }, /needs 50 values, not 45/],
    [{ ...dense(rows), values: rows.flat() }, /Float64Array/],
    [{ ...csr, values: Float64Array.of(1, 2, NaN) }, /x\[1\]\[2\] is NaN/],
    [{ ...csr, indices: Int32Array.of(0, 2, 2) }, /x\[1\] has index 2.*ascend/],
    [{ ...csr, indices: Int32Array.of(-1, 0, 2) }, /x\[0\] has index -1/],
    [{ ...csr, columns: 2 }, /index 2.*0 to 1/],
    [{ ...csr, offsets: Int32Array.of(0, 4, 3) }, /offsets/],
    [{ ...csr, offsets: [0, 1, 3] }, /Int32Array/],
  ])('refuse bad input %# by its place', (x, message) => {
    expect(() => toMatrix(x)).toThrow(refusal('invalid-data', message));
  });

  it('refuse sizes past the limits before allocating', () => {
    expect(() => toMatrix({ ...csr, columns: 2 ** 32 + 1 })).toThrow(
      refusal('too-large', /4,294,967,297 columns/),
    );
    expect(() => toMatrix({ rows: 2 ** 16, columns: 2 ** 16, get: () => 0 })).toThrow(refusal('too-large'));
    expect(() =>
      toDense(
        fromEntries(
          times(100, () => []),
          1e8,
        ),
      ),
    ).toThrow(refusal('too-large'));
  });
});

describe('data sets', () => {
  const x = [[0], [1], [2]];

  it.each([
    [undefined, /no x/],
    [{ x: [] }, /no rows/],
    [{ x: [[], []] }, /no features/],
    [{ x, y: [1, 2] }, /y has 2 entries but x has 3/],
    [{ x, weights: [1] }, /weights has 1 entries/],
    [{ x, weights: [1, -1, 1] }, /weights\[1\] is -1/],
    [{ x, weights: [1, 1, '2'] }, /weights\[2\] is "2"/],
    [{ x, weights: [0, 0, 0] }, /Every weight is 0/],
  ])('refuse %j', (data, message) => expect(() => toDataset(data)).toThrow(refusal('invalid-data', message)));

  it.each([3, -1, 0.5])('have no row %d to put in a subset', (row) => {
    expect(() => subset({ x: dense(x) }, [0, row])).toThrow(`There is no row ${row}.`);
  });

  it('keep answers, weights and other fields in a subset', () => {
    const data = { x: dense(x), y: ['a', 'b', 'c'], weights: Float64Array.of(1, 2, 3), note: 'kept' };
    expect(subset(data, [2, 0])).toEqual({
      x: dense([[2], [0]]),
      y: ['c', 'a'],
      weights: Float64Array.of(3, 1),
      note: 'kept',
    });
  });

  it.each([
    [
      [10, 9, -1, 9],
      [-1, 9, 10],
    ],
    [
      ['b', 'B', '10', '9'],
      ['10', '9', 'B', 'b'],
    ],
    [
      [true, false],
      [false, true],
    ],
  ])('sort the classes of %j', (y, sorted) => {
    const { classes, codes } = toClasses({ y });
    expect([classes, pick(classes, codes)]).toEqual([sorted, y]);
  });

  it('refuse missing labels, mixed labels, and a quantity as classes', () => {
    for (const label of [NaN, null, undefined, '1'])
      expect(() => toClasses({ y: [1, 2, label] })).toThrow(refusal('invalid-data', /y\[2\]/));
    expect(() => toClasses({ y: times(1001, (i) => i / 7) })).toThrow(refusal('too-large', /regression/));
    expect(() => toTargets({ y: [1, '2'] })).toThrow(refusal('invalid-data', /y\[1\] is "2"/));
  });

  it('multiply row weights by class weights', () => {
    const data = toDataset({ x, y: [1, 1, -1], weights: [1, 5, 2] });
    expect([...toWeightedClasses(data, { '+1': 2 }).weights]).toEqual([2, 10, 2]);
    expect([...toWeightedClasses(data, 'balanced').weights]).toEqual(
      [4 / 6, 20 / 6, 4].map((w) => expect.closeTo(w, 12)),
    );
    expect(() => toWeightedClasses(data, { 2: 1 })).toThrow(refusal('invalid-option', /"2".*-1, 1/));
    expect(() => toWeightedClasses(data, { 1: 0 })).toThrow(refusal('invalid-data', /only the class -1/));
  });
});

describe('options', () => {
  const schema = { C: rules.positive, folds: rules.whole(2), classWeights: rules.classWeights };

  it('drop those that are undefined', () => {
    expect(checkOptions('fit', { C: 2, folds: undefined }, schema)).toStrictEqual({ C: 2 });
  });

  it.each([
    [{ c: 1 }, /^fit: there is no option "c".*C, folds/],
    [{ toString: 1 }, /no option "toString"/],
    [{ C: '1' }, /C is "1".*positive/],
    [{ C: Infinity }, /C is Infinity/],
    [{ folds: 2.5 }, /whole number, 2 or more/],
    [{ classWeights: { a: -1 } }, /classWeights/],
    [{ classWeights: new Map([['a', 5]]) }, /classWeights/],
    [null, /Pass an object/],
  ])('refuse %o', (options, message) => {
    expect(() => checkOptions('fit', options, schema)).toThrow(refusal('invalid-option', message));
  });
});
