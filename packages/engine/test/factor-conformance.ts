/** What every backend's Cholesky factor must compute. */
import { describe, expect, it } from 'vitest';
import { kernelValue } from '../../../test/support/optimality.js';
import { maxDifference, randomRows, times } from '../../../test/support/samples.js';
import { openFactorOn } from '../dist/factor.js';

const job = { seed: 0, threads: 1, engine: 'auto', deadline: Infinity, abortFlag: new Int32Array(1) };
const rows = randomRows(170, 3);
const ridge = 0.05;
const places = (from, to) => Int32Array.from(times(to - from, (k) => from + k));

async function open(getBackend, precision, value) {
  const block = async (targets, sources) =>
    Float64Array.from([...targets].flatMap((t) => [...sources].map((s) => value(t, s))));
  const request = { workspace: { block }, ridge, precision, mostVariables: 256, mostWatched: 192 };
  return openFactorOn(await getBackend(), request, job);
}

export function factorConformance(getBackend) {
  describe.each([
    ['float32', 2e-3],
    ['float64', 1e-10],
  ])('a factor in %s', (precision, error) => {
    it('solves, and keeps its inverse, as it grows past holes', async () => {
      const value = (a, b) => kernelValue({ name: 'rbf', gamma: 0.5 }, rows[a], rows[b]);
      const factor = await open(getBackend, precision, value);
      await factor.extend(places(0, 100));
      factor.watch(places(30, 100));
      await factor.extend(places(100, 170));
      factor.watch(Int32Array.of(3, 130, 197));
      // 28 holes follow the first 100 variables, and 58 the first 70 that are watched.
      const slots = [...places(0, 100), ...places(128, 198)];
      const watched = new Map([...times(70, (k) => [k, 30 + k]), [128, 3], [129, 130], [130, 197]]);

      for (const number of [0, 69, 128, 130]) {
        const b = new Float64Array(256);
        b[watched.get(number)] = 1;
        const solved = factor.solve(b);
        const product = slots.map((slot, i) =>
          slots.reduce((total, other, j) => total + value(i, j) * solved[other], ridge * solved[slot]),
        );
        expect(
          maxDifference(
            product,
            slots.map((slot) => b[slot]),
          ),
        ).toBeLessThan(error);

        const inverse = new Float64Array(192);
        factor.readInverse(number, inverse);
        for (const [other, slot] of watched)
          if (other <= number) expect(Math.abs(inverse[other] - solved[slot])).toBeLessThan(error);
      }
      factor.dispose();
    });

    it('holds a variable still where the matrix is not definite', async () => {
      const factor = await open(getBackend, precision, (a, b) => (a !== b ? 0 : a === 1 ? -1 : 2 - ridge));
      await factor.extend(places(0, 3));
      const solved = factor.solve(new Float64Array(64).fill(1, 0, 3));
      expect(maxDifference(solved.subarray(0, 3), [0.5, 0, 0.5])).toBeLessThan(error);
      factor.dispose();
    });
  });
}
