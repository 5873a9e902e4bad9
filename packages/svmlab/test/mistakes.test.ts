import { createRandom, subset } from '@svmlab/core';
import * as aq from 'arquero';
import {
  fromRows,
  inspect,
  makeFolds,
  mistakes,
  plotBoundary,
  sample,
  serialize,
  split,
  toRows,
  train,
} from 'svmlab';
import { describe, expect, it } from 'vitest';

const random = createRandom(1);
const rows = Array.from({ length: 60 }, (_, i) => ({
  name: `bird number ${i}`,
  seen: new Date(864e5 * (i % 4)),
  mass: i === 9 ? null : 10 * (i % 3) + random.normal(),
  kind: ['auk', 'gull', 'tern'][i % 3],
}));

it('gives a data set back as the rows that it was made from', async () => {
  const data = await fromRows(rows, { target: 'kind', keep: ['name'] });
  expect(toRows(data)).toEqual(rows);
  expect(toRows({ x: [[1, 2]], y: ['a'] })).toEqual([{ x0: 1, x1: 2, y: 'a' }]);
});

it('keeps kept text with its rows when they are reordered or cut', async () => {
  const data = await fromRows(rows, { target: 'kind', keep: ['name'] });
  expect(toRows(subset(data, [...rows.keys()].reverse()))).toEqual(rows.toReversed());
  expect(toRows(subset(data, [7, 2]))).toEqual([rows[7], rows[2]]);
});

it('divides and plots row objects and tables as it does their data set', async () => {
  const target = 'kind';
  const data = await fromRows(rows, { target });
  const model = await train(data);
  const figure = await plotBoundary(model, data);
  for (const given of [rows, aq.from(rows)]) {
    expect(split(given, { target, seed: 3 })).toEqual(split(data, { seed: 3 }));
    expect(sample(given, { target, rows: 9 })).toEqual(sample(data, { rows: 9 }));
    expect(makeFolds(given, { target })).toEqual(makeFolds(data));
    expect(await plotBoundary(model, given)).toEqual(figure);
  }
  expect(() => split(data, { target: 'other' })).toThrow('give target to read()');
  expect(() => makeFolds([{ ...rows[0], kind: null }, ...rows], { target })).toThrow('Filter those rows out');
});

it("gives the shape of a table's columns", async () => {
  const { distributions } = await inspect(
    [1, 2, 2, 4, null].map((a, i) => ({ a, b: 'uvuuv'[i], y: i % 2 })),
    { target: 'y' },
  );
  expect(distributions).toEqual([
    { name: 'a', missing: 1, least: 1, median: 2, greatest: 4, counts: [1, 2, 0, 1] },
    { name: 'b', missing: 0, levels: ['u', 'v'], counts: [3, 2] },
  ]);
});

describe('mistakes', () => {
  const test = [
    { name: 'unanswered', seen: null, mass: 0, kind: null },
    { name: 'near', seen: null, mass: 9, kind: 'auk' },
    { name: 'right', seen: null, mass: 20, kind: 'tern' },
    { name: 'far', seen: null, mass: 11, kind: 'auk' },
  ];

  it.each([{}, { solver: 'dual-cd', C: 100 }, { calibrate: 'platt' }])(
    'are worst first, with their own columns and places, for %j',
    async (options) => {
      const model = await train(rows, { target: 'kind', ...options });
      for (const data of [test, aq.from(test)]) {
        const found = await mistakes(model, data);
        expect(found).toMatchObject(
          [3, 1].map((row) => ({ row, actual: 'auk', predicted: 'gull', ...test[row] })),
        );
        expect(found[1].by).toBeGreaterThan(0);
      }
    },
  );

  it('have the columns that the reader left out, which reach no model', async () => {
    const noisy = rows.map(({ name, kind }, i) => ({
      name,
      id: 100 + i,
      note: `n${i % 2}`,
      mass: random.normal(),
      kind: i === 4 ? null : kind,
    }));
    const data = await fromRows(noisy, { target: 'kind', drop: ['note'] });
    const [seen, unseen] = split(data);
    const model = await train(seen);
    for (const part of [unseen, sample(unseen, { rows: 9 }), await fromRows(noisy, { like: model })]) {
      const found = await mistakes(model, part);
      expect(found.length).toBeGreaterThan(2);
      for (const row of found) expect(row).toMatchObject(noisy.find(({ mass }) => mass === row.mass));
    }
    expect(JSON.stringify([serialize(model), seen, toRows(seen)])).not.toContain('bird number');
  });

  it('of a regression are the largest in size, and hide no column', async () => {
    const line = Array.from({ length: 40 }, (_, i) => ({ by: i / 7, y: i / 7 }));
    const model = await train(line, { target: 'y', kernel: 'linear', C: 100 });
    const found = await mistakes(
      model,
      [
        { by: 1, y: 0 },
        { by: 2, y: 7 },
        { by: 3, y: 3 },
      ],
      { top: 2 },
    );
    expect(found.map(({ by, by_ }) => [by, Math.round(by_)])).toEqual([
      [2, -5],
      [1, 1],
    ]);
    await expect(mistakes(model, [{ by: 1 }])).rejects.toThrow(/\by\b/);
  });
});
