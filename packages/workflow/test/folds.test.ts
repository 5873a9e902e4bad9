import { makeFolds, sample, split } from '@svmlab/workflow';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { animals, refusal, times } from './fixtures.js';

const numbered = (y) => ({ x: times(y.length, (i) => [i]), y });
const numbersOf = ({ x }) => [...x.values];
const count = (labels, label) => [...labels].filter((each) => each === label).length;
const uneven = numbered(times(100, (i) => (i < 80 ? 'common' : i < 98 ? 'some' : 'rare')));

describe('makeFolds', () => {
  it('tests each row once, with folds and classes even to within a row', () => {
    const labels = fc.array(fc.integer({ min: 0, max: 3 }), { minLength: 8, maxLength: 60 });
    const holds = fc.property(labels, fc.integer({ min: 2, max: 8 }), fc.nat(), (y, folds, seed) => {
      const made = makeFolds(numbered(y), { folds, seed, stratify: true });
      const all = [...y.keys()];
      expect(made.flatMap(({ test }) => [...test]).sort((a, b) => a - b)).toEqual(all);
      for (const { train, test } of made) expect([...train]).toEqual(all.filter((i) => !test.includes(i)));
      for (const label of [0, 1, 2, 3, undefined]) {
        const sizes = made.map(({ test }) => test.filter((i) => y[i] === (label ?? y[i])).length);
        expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
      }
    });
    fc.assert(holds, { seed: 1 });
  });

  it('depends on the seed and on nothing else', () => {
    expect(makeFolds(uneven, { seed: 3 })).toEqual(makeFolds(uneven, { seed: 3 }));
    expect(makeFolds(uneven, { seed: 3 })).not.toEqual(makeFolds(uneven, { seed: 4 }));
  });

  it('keeps each group on one side, and spreads the classes', () => {
    const groups = times(120, (i) => `patient ${Math.floor(i / 4)}`);
    const y = times(120, (i) => i < 20);
    for (const { train, test } of makeFolds(numbered(y), { groups })) {
      const tested = new Set(Array.from(test, (i) => groups[i]));
      expect(train.some((i) => tested.has(groups[i]))).toBe(false);
      expect([test.length, test.filter((i) => y[i]).length]).toEqual([24, 4]);
    }
  });

  it('trains only on the past when rows are in time order', () => {
    const made = makeFolds(numbered(times(11, (i) => i)), { ordered: true, folds: 3 });
    expect(made.map(({ train, test }) => [train.length, ...test])).toEqual([
      [5, 5, 6],
      [7, 7, 8],
      [9, 9, 10],
    ]);
  });

  it('folds the other rows as if one of weight 0 were not there', () => {
    const y = times(21, (i) => i % 2);
    const weighted = makeFolds({ ...numbered(y), weights: times(21, (i) => Number(i < 20)) });
    expect(weighted.map(({ test }) => test)).toEqual(
      makeFolds(numbered(y.slice(0, 20))).map(({ test }) => test),
    );
  });

  it.each([
    [{ folds: 101 }, 'invalid-data', /100 rows cannot make 101 folds/],
    [{ folds: 1 }, 'invalid-option', /folds is 1/],
    [{ groups: uneven.y }, 'invalid-data', /3 groups cannot make 5 folds/],
    [{ groups: [1] }, 'invalid-data', /groups has 1 entries/],
    [{ groups: times(100, () => NaN) }, 'invalid-data', /groups\[0\] is NaN/],
    [{ groups: uneven.y, ordered: true }, 'invalid-option', /only one/],
  ])('refuses bad options, case %#', (options, code, message) => {
    expect(() => makeFolds(uneven, options)).toThrow(refusal(code, message));
  });
});

describe('sample', () => {
  it("draws exactly so many rows, in order, with each class's share and at least one of each", () => {
    const drawn = sample(uneven, { rows: 10, seed: 5 });
    expect(['common', 'some', 'rare'].map((label) => count(drawn.y, label))).toEqual([8, 1, 1]);
    expect(numbersOf(drawn)).toEqual([...new Set(numbersOf(drawn))].sort((a, b) => a - b));
    expect(drawn.y).toEqual(numbersOf(drawn).map((i) => uneven.y[i]));
    expect(numbersOf(sample(uneven, { rows: 10, seed: 6 }))).not.toEqual(numbersOf(drawn));
  });

  it('gives any count of rows for any labels, and all if more are asked for', () => {
    const labels = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 1, maxLength: 40 });
    const holds = fc.property(labels, fc.integer({ min: 1, max: 50 }), fc.boolean(), (y, rows, stratify) => {
      expect(new Set(numbersOf(sample(numbered(y), { rows, stratify }))).size).toBe(Math.min(rows, y.length));
    });
    fc.assert(holds, { seed: 1 });
  });

  it('takes quantities and tables, and keeps the other fields', () => {
    const { x, score } = animals(3000);
    expect(sample({ x, y: score, target: 'score' }, { rows: 7 })).toMatchObject({
      x: { kind: 'table', rows: 7 },
      target: 'score',
    });
    expect(() => sample(uneven, {})).toThrow(refusal('invalid-option', /rows/));
  });
});

describe('split', () => {
  it('divides the rows by class', () => {
    const [seen, unseen] = split(uneven, { holdout: 0.5 });
    expect([...numbersOf(seen), ...numbersOf(unseen)].sort((a, b) => a - b)).toEqual(times(100, (i) => i));
    expect(['common', 'some', 'rare'].map((label) => count(unseen.y, label))).toEqual([40, 9, 1]);
  });

  it('trains on a class that has one row', () => {
    const data = numbered(times(20, (i) => (i ? 'a' : 'b')));
    for (let seed = 0; seed < 10; seed++) expect(split(data, { holdout: 0.8, seed })[0].y).toContain('b');
  });

  it('holds out the last rows, or whole groups', () => {
    expect(numbersOf(split(uneven, { holdout: 0.03, ordered: true })[1])).toEqual([97, 98, 99]);
    const groups = times(100, (i) => i % 20);
    const [seen, unseen] = split(uneven, { groups }).map(
      (part) => new Set(numbersOf(part).map((i) => groups[i])),
    );
    expect([seen.size, unseen.size]).toEqual([15, 5]);
  });

  it('leaves a row on each side, or refuses', () => {
    for (const holdout of [0.001, 0.999])
      expect(split(numbered([0, 1]), { holdout }).map(({ x }) => x.rows)).toEqual([1, 1]);
    expect(() => split(uneven, { holdout: 25 })).toThrow(refusal('invalid-option', /between 0 and 1/));
    expect(() => split(numbered([0]))).toThrow(refusal('invalid-data', /One row/));
  });
});
