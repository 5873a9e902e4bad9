/** What every backend must compute for the linear solvers. */
import { describe, expect, it, onTestFinished } from 'vitest';
import { dense, maxDifference, randomRows, sparse, sum, times } from '../../../test/support/samples.js';
import { engineOn } from '../dist/engines.js';

const ROWS = 40;
const COLUMNS = 23;
const CLASSES = 19;
/** Rows of every length from none to all, whose values float32 holds exactly. */
const values = randomRows(ROWS, COLUMNS).map((row, i) =>
  row.map((value, c) => ((7 * c + i) % COLUMNS < i % (COLUMNS + 1) ? Math.fround(value) : 0)),
);
const narrow = (x) => ({ ...x, values: Float32Array.from(x.values) });
const layouts = [
  ['dense rows', dense(values), 1],
  ['dense float32 rows', narrow(dense(values)), 0],
  ['sparse rows', sparse(values), 0],
  ['sparse float32 rows', narrow(sparse(values)), 1],
];

const normals = (count, seed) => Float64Array.from(randomRows(1, count, { seed })[0]);
const dot = (a, b) => a.reduce((total, value, k) => total + value * b[k], 0);
const combination = (rows, factors) =>
  times(COLUMNS + 1, (c) =>
    dot(
      rows.map((row) => row[c]),
      factors,
    ),
  );
const expectClose = (found, expected) => expect(maxDifference(found, expected)).toBeLessThan(1e-11);
const listed = Int32Array.from(times(25, (k) => (11 * k) % 24));

export function linearConformance(getBackend) {
  describe.each(layouts)('linear routines on %s', (_, x, one) => {
    const rows = values.map((row) => [...row, one]);
    async function hold() {
      const held = engineOn(await getBackend()).hold(x, one, 1, {
        joint: true,
        lasso: true,
        newton: true,
        rivals: CLASSES,
      });
      onTestFinished(held.dispose);
      return held.rows;
    }

    const all = Int32Array.from(rows.keys());
    const ones = Float64Array.from(all, () => 1);
    const dualOf = (y, loss = {}) => ({
      y: Float64Array.from(all, y),
      cost: ones.map((_, i) => 0.05 * (1 + (i % 3))),
      norms: Float64Array.from(rows, (row) => dot(row, row) + 1e-20),
      loss: { regression: false, squared: false, epsilon: 0, ...loss },
    });

    it('solve a lasso on some rows and columns', async () => {
      const some = all.subarray(3);
      const columns = Int32Array.of(0, 1, 2, 5, 8, 13, 21, COLUMNS);
      const roots = normals(some.length, 3).map((value) => 0.5 + Math.abs(value));
      const w = normals(COLUMNS + 1, 4);
      const gradient = normals(COLUMNS + 1, 5).map((value) => 9 * value);
      gradient[COLUMNS] *= one;
      const lasso = (await hold()).lasso({ rows: some, roots, columns, w, gradient, free: false });
      for (let seed = 0; seed < 60; seed++) lasso.sweep({ seed, dropAbove: Infinity });
      const v = w.slice();
      lasso.read(v);
      const change = v.map((value, j) => value - w[j]);
      const pulls = Array.from(some, (i, k) => roots[k] ** 2 * dot(rows[i], change));
      const slopes = combination(rows.slice(3), pulls).map((value, j) => value + gradient[j]);
      for (const j of columns)
        expect(v[j] === 0 ? Math.abs(slopes[j]) - 1 : Math.abs(slopes[j] + Math.sign(v[j]))).toBeLessThan(
          1e-4,
        );
    });

    it("close the gap of Crammer and Singer's dual", async () => {
      const dual = dualOf((i) => i % CLASSES);
      const descent = (await hold()).rivalDescent(dual, 1);
      const sweep = (operation, seed) => descent.sweep(operation, { seed, dropAbove: 0.05, skipBelow: 0 });
      for (let seed = 0; seed < 100; seed++) sweep(seed % 3 ? 'sweepRivals' : 'sweepAll', seed);
      const { loss, gap } = sweep('measureRivals', 0);
      const ws = descent.weights();
      const lossOf = (row, i) =>
        Math.max(...ws.map((w, c) => dot(row, w) + Number(c !== dual.y[i]))) - dot(row, ws[dual.y[i]]);
      expectClose([loss], [dot(rows.map(lossOf), dual.cost)]);
      expect(Math.abs(gap)).toBeLessThan(1e-4 * loss);
    });

    it('exchange β between two rows until their scores are equal', async () => {
      const held = await hold();
      const { w, beta, exchange } = held.descent({ ...dualOf(() => 1), cost: ones.map(() => 99) }, 1);
      beta[20] = 50;
      beta[21] = 1;
      held.add(w, beta);
      w[COLUMNS] = 0;
      const before = sum(beta);
      exchange(Int32Array.of(17), Int32Array.of(20), 0);
      expectClose([sum(beta), ...w.subarray(0, -1)], [before, ...combination(rows, beta).slice(0, -1)]);
      expect(beta[17]).toBeGreaterThan(0);
      expectClose([dot(rows[17], w)], [dot(rows[20], w)]);
    });

    it.each([{}, { squared: true }, { squared: true, regression: true, epsilon: 0.2 }])(
      "take Newton's method to a gradient of 0, with the loss %j",
      async (loss) => {
        const dual = dualOf((i) => i % 3, loss);
        const w = new Float64Array(COLUMNS + 1);
        const positive = loss.regression ? NaN : 1;
        (await hold()).minimiser(
          dual,
          all,
          !!one,
        )(w, { positive, factor: 2, positiveFactor: 5, tolerance: 1e-9 });
        const pulls = rows.map((row, i) => {
          const z = dot(row, w);
          const y = loss.regression ? dual.y[i] : dual.y[i] === 1 ? 1 : -1;
          const cost = dual.cost[i] * (dual.y[i] === positive ? 5 : 2);
          if (loss.regression) return 2 * cost * Math.sign(y - z) * Math.max(0, Math.abs(y - z) - 0.2);
          return cost * y * (loss.squared ? 2 * Math.max(0, 1 - y * z) : 1 / (1 + Math.exp(y * z)));
        });
        expect(maxDifference(combination(rows, pulls), w.with(-1, 0))).toBeLessThan(1e-8);
      },
    );

    it('score and add all rows, listed rows, selected rows and their squares', async () => {
      const held = await hold();
      const chosen = Array.from(listed, (i) => rows[i]);
      const cases = [
        [held, undefined, rows],
        [held, listed, chosen],
        [held.select(listed), undefined, chosen],
        [held.select(listed), Int32Array.of(4, 2), [chosen[4], chosen[2]]],
        [held.squares, listed, chosen.map((row) => row.map((value) => value * value))],
      ];
      for (const [products, list, expected] of cases) {
        const w = normals(COLUMNS + 1, 1);
        const factors = normals(expected.length, 2);
        const scores = products.score(w, new Float64Array(expected.length), list);
        expectClose(
          scores,
          expected.map((row) => dot(row, w)),
        );
        const sums = combination(expected, factors).map((sum, c) => sum + w[c]);
        products.add(w, factors, list);
        expectClose(w, sums);
      }
    });

    it('sum outer products into a lower triangle', async () => {
      const factors = normals(listed.length, 3);
      const side = COLUMNS + 1;
      const cell = (a, b) =>
        b > a
          ? 0
          : dot(
              Array.from(listed, (i) => rows[i][a] * rows[i][b]),
              factors,
            );
      const expected = times(side * side, (k) => cell(Math.floor(k / side), k % side));
      expectClose((await hold()).outerProducts(factors, listed), expected);
    });

    it.each([
      { regression: false, squared: false, epsilon: 0 },
      { regression: false, squared: true, epsilon: 0 },
      { regression: true, squared: false, epsilon: 0.2 },
      { regression: true, squared: true, epsilon: 0.2 },
    ])('close the duality gap of %o, and then drop the rows with slack', async (loss) => {
      const y = normals(ROWS, 4).map((value) => (loss.regression ? value : Math.sign(value)));
      const cost = y.map((_, i) => 0.05 * (1 + (i % 3)));
      const norms = y.map((_, i) => dot(rows[i], rows[i]));
      const descent = (await hold()).descent({ y, cost, norms, loss }, 1.2);
      const { w, beta } = descent;
      const excess = (i) =>
        loss.regression ? Math.abs(y[i] - dot(rows[i], w)) - loss.epsilon : 1 - y[i] * dot(rows[i], w);
      const primal = () =>
        dot(w, w) / 2 +
        dot(
          cost,
          times(ROWS, (i) => Math.max(0, excess(i)) ** (loss.squared ? 2 : 1)),
        );
      const dual = () =>
        beta.reduce(
          (sum, b, i) =>
            sum + y[i] * b - loss.epsilon * Math.abs(b) - (loss.squared ? (b * b) / (4 * cost[i]) : 0),
          -dot(w, w) / 2,
        );
      const sweep = (plan) =>
        descent.sweep({
          count: ROWS,
          seed: 0,
          dropAbove: Infinity,
          skipBelow: 0,
          revisitAbove: Infinity,
          ...plan,
        });

      descent.rows.set(times(ROWS, (i) => i));
      expect(sweep({}).visits).toBe(ROWS);
      expect(sweep({ revisitAbove: 0 }).visits).toBeGreaterThan(ROWS);
      // A sweep that takes no step measures the gap exactly.
      expectClose([sweep({ skipBelow: Infinity }).gap], [primal() - dual()]);
      for (let seed = 0; seed < 2000 && sweep({ seed }).violation > 1e-10; seed++);
      expectClose(w, combination(rows, beta));
      expect(
        beta.every((b, i) => (loss.squared || Math.abs(b) <= cost[i]) && (loss.regression || b * y[i] >= 0)),
      ).toBe(true);
      expect(primal() - dual()).toBeLessThan(1e-8);

      const { count } = sweep({ dropAbove: 1e-6 });
      const stays = (i) => excess(i) > -1e-6 && (loss.squared || excess(i) < 1e-6);
      expect([...descent.rows.slice(0, count).sort()]).toEqual(times(ROWS, (i) => i).filter(stays));
    });

    it.each(x.kind === 'sparse' ? [false, true] : [])(
      'sweep several classes at once to the β of each alone (squared: %s)',
      async (squared) => {
        const held = await hold();
        const classes = Float64Array.from(times(ROWS, (i) => i % 17));
        const cost = classes.map((_, i) => 0.05 * (1 + (i % 3)));
        const norms = classes.map((_, i) => dot(rows[i], rows[i]));
        const dual = { y: classes, cost, norms, loss: { regression: false, squared, epsilon: 0 } };
        const sharesOf = (positives) => {
          const { shares, sweep } = held.jointDescent(dual, 1.2, positives);
          for (let seed = 0; seed < 300; seed++) sweep(seed);
          return positives.map((_, c) => times(ROWS, (i) => shares[16 * i + c]));
        };
        const together = sharesOf(times(16, (c) => c + 1));
        expect(sharesOf([14, 3])).toEqual([together[13], together[2]]);
        together.forEach((shares, c) => {
          const alone = held.descent({ ...dual, y: classes.map((label) => (label === c + 1 ? 1 : -1)) }, 1.2);
          alone.rows.set(times(ROWS, (i) => i));
          for (let seed = 0; seed < 300; seed++)
            alone.sweep({ count: ROWS, seed, dropAbove: Infinity, skipBelow: 0, revisitAbove: Infinity });
          const sizes = shares.map((share, i) => cost[i] * Math.max(0, squared ? share : Math.min(1, share)));
          expect(maxDifference(sizes, alone.beta.map(Math.abs))).toBeLessThan(1e-4);
        });
      },
    );
  });
}
