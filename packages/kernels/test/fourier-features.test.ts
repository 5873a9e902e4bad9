import { createRandom, denseRow, dotRow, toMatrix, toSparse } from '@svmlab/core';
import { fourierFeatures } from '@svmlab/kernels';
import { expect, it } from 'vitest';

const random = createRandom(1);
const x = Array.from({ length: 30 }, () =>
  Array.from({ length: 5 }, (_, j) => (j === 2 ? 0 : random.normal())),
);

function kernelError(features) {
  const mapped = fourierFeatures({ gamma: 0.2, features })(x);
  const errors = x.flatMap((u, i) =>
    x.map((v, j) => {
      const exact = Math.exp(-0.2 * u.reduce((sum, value, c) => sum + (value - v[c]) ** 2, 0));
      return (dotRow(mapped, i, denseRow(mapped, j)) - exact) ** 2;
    }),
  );
  return Math.sqrt(errors.reduce((a, b) => a + b) / errors.length);
}

it.each([64, 1024, 16384])('has a kernel error near 1/√features, with %i', (features) => {
  expect(kernelError(features) * Math.sqrt(features)).toBeGreaterThan(0.5);
  expect(kernelError(features) * Math.sqrt(features)).toBeLessThan(1.3);
});

it('maps dense rows and sparse rows of another width alike, by its seed', () => {
  const map = (rows, seed) => fourierFeatures({ gamma: 1, features: 8, seed })(rows).values;
  expect(map({ ...toSparse(toMatrix(x)), columns: 1e6 }, 3)).toEqual(map(x, 3));
  expect(map(x, 4)).not.toEqual(map(x, 3));
});

it('refuses an odd count and a missing gamma', () => {
  expect(() => fourierFeatures({ gamma: 1, features: 7 })).toThrow(/even/);
  expect(() => fourierFeatures({})).toThrow(/gamma is missing/);
});
