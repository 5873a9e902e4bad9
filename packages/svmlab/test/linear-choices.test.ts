/** The options that call for the L1 penalty, Crammer and Singer's machine or the linear one-class SVM. */
import { keptFeatures, train, tune } from 'svmlab';
import { expect, it } from 'vitest';
import { randomRows, ring } from '../../../test/support/samples.js';

const rows = randomRows(150, 12).map((row) => ({
  ...Object.fromEntries(row.map((value, j) => [`c${j}`, value + 5])),
  y: 2 * row[3] - row[7] > 0 ? 'yes' : 'no',
}));

it.each([
  [{ penalty: 'l1' }, 'newton', { loss: 'squared-hinge', intercept: 'free' }],
  [{ penalty: 'l1', loss: 'logistic', bias: false }, 'newton', { loss: 'logistic' }],
  [{ penalty: 'l1', task: 'svr' }, 'newton', { loss: 'squared-epsilon-insensitive' }],
  [{ penalty: 'l1', map: 'nystrom', landmarks: 10 }, 'newton', { penalty: 'l1' }],
  [{ loss: 'crammer-singer' }, 'crammer-singer', { intercept: 'centred' }],
  [{ task: 'one-class', kernel: 'linear' }, 'linear-one-class', { nu: 0.5 }],
])('auto, given %j, takes %s', async (given, solver, options) => {
  const { report } = await train(ring(60, 3), given);
  expect(report.solver).toContain(solver);
  expect(report.options).toMatchObject(options);
});

it.each([
  [{ penalty: 'l1', kernel: 'rbf' }, /only the linear kernel/],
  [{ penalty: 'l1', loss: 'hinge' }, /squared-hinge/],
  [{ penalty: 'l1', solver: 'dual-cd' }, /newton/],
  [{ penalty: 'l1', loss: 'crammer-singer' }, /no option.*penalty/],
])('%j is refused', (given, message) => expect(train(ring(60, 3), given)).rejects.toThrow(message));

it('the L1 penalty keeps the columns that matter', async () => {
  const model = await train(rows, { target: 'y', penalty: 'l1', C: 0.02 });
  expect(keptFeatures(model)).toEqual({ kept: ['c3', 'c7'], features: 12 });
});

it.each([{ penalty: 'l1' }, { loss: 'crammer-singer' }])('tune searches C for %j', async (given) => {
  const { best, cells, model } = await tune(rows, { target: 'y', ...given });
  expect(best.score).toBeGreaterThan(0.9);
  expect(cells.filter(({ score }) => Number.isNaN(score))).toEqual([]);
  expect(model.report.options).toMatchObject(given);
});

it('a linear one-class model of a table does not centre it, and flags a row that is low', async () => {
  const plain = rows.map(({ c0, c1 }) => ({ c0, c1 }));
  const model = await train(plain, { task: 'one-class', kernel: 'linear' });
  expect(model.report.warnings).toEqual([]);
  expect(
    model.predict([
      { c0: 5, c1: 5 },
      { c0: 2, c1: 2 },
    ]),
  ).toEqual([1, -1]);
});
