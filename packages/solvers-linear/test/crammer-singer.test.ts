import { crammerSinger } from '@svmlab/solvers-linear';
import { expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { dense, maxDifference, sparse, sum, times } from '../../../test/support/samples.js';
import { dot, linearData } from './support.js';

/** For each class, 1 if it is wrong, plus its score. */
const merits = (ws, row, own) => ws.map((w, c) => Number(c !== own) + dot(w, row));

/** A value of the dual, and so a bound. Each row spreads its cost over the classes, and steps move it between two. */
function lowerBound(rows, y, costs, classes) {
  const ws = times(classes, () => rows[0].map(() => 0));
  const shares = rows.map((_, i) => times(classes, (c) => (c === y[i] ? costs[i] : 0)));
  for (let step = 0; step < 600 * rows.length; step++) {
    const i = step % rows.length;
    const v = merits(ws, rows[i], y[i]);
    const to = v.indexOf(Math.max(...v));
    const from = v.indexOf(Math.min(...v.filter((_, c) => shares[i][c] > 0)));
    if (v[to] === v[from]) continue;
    const amount = Math.min(shares[i][from], (v[to] - v[from]) / (2 * dot(rows[i], rows[i])));
    shares[i][to] += amount;
    shares[i][from] -= amount;
    rows[i].forEach((value, j) => ((ws[to][j] -= amount * value), (ws[from][j] += amount * value)));
  }
  return sum(costs.map((cost, i) => cost - shares[i][y[i]])) - sum(ws.map((w) => dot(w, w))) / 2;
}

function primalOf({ data: { weights, intercepts, features } }, rows, y, costs) {
  const outputs = Array.from(intercepts, (b, c) => [
    ...weights.subarray(c * features, (c + 1) * features),
    b,
  ]);
  const ws =
    outputs.length > 1 ? outputs : [-0.5, 0.5].map((half) => outputs[0].map((value) => half * value));
  const lossOf = (row, i) => costs[i] * (Math.max(...merits(ws, row, y[i])) - dot(ws[y[i]], row));
  return sum(ws.map((w) => dot(w, w))) / 2 + sum(rows.map(lossOf));
}

const cases = [2, 3, 19].flatMap((classes) =>
  [true, false].map((bias) => {
    const x = linearData({ rows: 57, columns: 20, zeros: 0.5 }).x.with(7, Array(20).fill(0));
    const y = times(57, (i) => (i + Number(x[i][0] > 1)) % classes);
    const weights = times(57, (i) => 1 + (i % 4));
    const rows = x.map((row) => [...row, Number(bias)]);
    const costs = weights.map((weight) => 0.05 * weight);
    return { classes, bias, x, y, weights, rows, costs, least: lowerBound(rows, y, costs, classes) };
  }),
);

describeOnEngines('Crammer and Singer', (engine) => {
  it.each(cases)('reaches the optimum of $classes classes, with bias $bias', async (given) => {
    const { bias, x, y, weights, rows, costs, least } = given;
    for (const toMatrix of [dense, sparse]) {
      const fit = (tolerance) =>
        crammerSinger({ C: 0.05, bias, tolerance }).fit({ x: toMatrix(x), y, weights }, { engine });
      const exact = await fit(1e-9);
      const rough = await fit(0.1);
      expect(exact.report.stop).toBe('converged');
      expect(primalOf(exact, rows, y, costs) / least).toBeCloseTo(1, 5);
      expect(primalOf(rough, rows, y, costs) / rough.report.objective).toBeCloseTo(1, 12);
      expect(rough.report.objective * (1 - rough.report.gap)).toBeLessThanOrEqual(least * (1 + 1e-5));
    }
  });
});

it('Crammer and Singer, centred, does not depend on the origin', async () => {
  const { x, y } = linearData({ classes: 4, zeros: 0 });
  const moved = x.map((row) => row.map((value) => value + 1e4));
  const learner = crammerSinger({ intercept: 'centred', tolerance: 1e-9 });
  const scoresOf = async (rows) => (await learner.fit({ x: rows, y })).decision(rows).values;
  expect(maxDifference(await scoresOf(x), await scoresOf(moved))).toBeLessThan(1e-3);
});

it('Crammer and Singer says so when unscaled columns stall it', async () => {
  const { x, y } = linearData({ classes: 3, rows: 100, columns: 3 });
  const { report } = await crammerSinger().fit({
    x: x.map((row) => row.map((value) => 1e6 * (value + 5))),
    y,
  });
  expect([report.stop, report.warnings.at(-1)]).toEqual(['stalled', expect.stringContaining('Standardise')]);
});
