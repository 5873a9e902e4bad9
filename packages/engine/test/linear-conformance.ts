/** What every backend must compute for the linear solvers. */
import { describe, expect, it, onTestFinished } from 'vitest';
import { dense, maxDifference, randomRows, sparse, times } from '../../../test/support/samples.js';
import { engineOn } from '../dist/engines.js';

const ROWS = 40;
const COLUMNS = 23;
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
      const held = engineOn(await getBackend()).hold(x, one, 1, { joint: true });
      onTestFinished(held.dispose);
      return held.rows;
    }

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
