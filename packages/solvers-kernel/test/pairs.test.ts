/** Small pairs of classes are solved inside the engine, and each must be the optimum of its own problem. */
import { laplacian, linear, rbf } from '@svmlab/kernels';
import { classPairs } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { solveClassPairs } from '@svmlab/engine/workspaces';
import { expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { judge } from '../../../test/support/optimality.js';
import {
  dense,
  pick,
  randomRows,
  shuffledPlaces,
  sparse,
  sum,
  times,
} from '../../../test/support/samples.js';

/** Overlapping classes of these sizes, shuffled, with unequal weights. */
function classes(sizes, columns, density = 1) {
  const labels = sizes.flatMap((size, c) => times(size, () => c));
  const y = pick(labels, shuffledPlaces(labels.length, 1));
  const x = randomRows(y.length, columns, { density }).map((row, i) =>
    row.map((value, c) => value + +(c === y[i] % columns)),
  );
  return { x, y, weights: y.map((_, i) => (i % 50 === 49 ? 0 : 1 + (i % 3) / 2)) };
}

function expectEveryPair(model, { x, y, weights }, options) {
  const objectives = classPairs(Math.max(...y) + 1).map(([a, b], output) => {
    const own = times(y.length, (i) => i).filter((i) => y[i] === a || y[i] === b);
    const trainingRows = model.data.trainingRows.map((row) => own.indexOf(row));
    const sample = { x: pick(x, own), y: own.map((i) => (y[i] === b ? 1 : -1)), weights: pick(weights, own) };
    const verdict = judge({ ...model.data, trainingRows }, sample, options, output);
    expect(verdict.infeasibility).toBeLessThan(1e-9);
    expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThanOrEqual(options.tolerance ?? 1e-3);
    return verdict.objective;
  });
  expect(model.report.stop).toBe('converged');
  expect(model.report.objective / sum(objectives)).toBeCloseTo(1, 4);
}

const sizes = [300, 1, 32, 290, 64, 33];

describeOnEngines('many classes', (engine) => {
  it.each([
    ['narrow rows', 3, 1, dense, { kernel: rbf({ gamma: 0.5 }), C: 3 }],
    ['narrow rows without bias', 3, 1, dense, { kernel: laplacian({ gamma: 0.5 }), bias: false }],
    ['narrow rows that need float64', 3, 1, dense, { kernel: rbf({ gamma: 1 }), tolerance: 1e-7 }],
    ['narrow rows on which SMO zigzags', 2, 1, dense, { kernel: linear(), C: 300 }],
    ['middling rows without bias', 70, 1, dense, { kernel: rbf({ gamma: 0.01 }), bias: false }],
    ['wide rows', 130, 1, dense, { kernel: rbf({ gamma: 0.005 }), C: 10 }],
    ['wide rows whose rounding must be measured', 130, 1, dense, { kernel: rbf({ gamma: 0.0005 }), C: 30 }],
    ['sparse rows', 100, 0.05, sparse, { kernel: rbf({ gamma: 0.05 }) }],
    ['sparse rows that need float64', 100, 0.05, sparse, { kernel: rbf({ gamma: 0.05 }), tolerance: 1e-7 }],
  ])('reach every optimum on %s', async (_, columns, density, toMatrix, options) => {
    const data = classes(sizes, columns, density);
    const model = await block(options).fit({ ...data, x: toMatrix(data.x) }, { engine, threads: 1 });
    expectEveryPair(model, data, options);
  });

  it('leave a large class to the block solver', async () => {
    const data = classes([20, 1600, 5, 9], 2);
    const options = { kernel: rbf({ gamma: 0.5 }) };
    expectEveryPair(await block(options).fit(data, { engine }), data, options);
  });

  it('are proven by the engine, once each and alike, however they are shared out', async () => {
    const x = dense(randomRows(1400, 130));
    const problems = {
      kernel: rbf({ gamma: 0.005 }),
      x,
      rows: Int32Array.from(shuffledPlaces(1400, 1)),
      starts: Int32Array.from(times(8, (c) => 200 * c)),
      bounds: new Float64Array(1400).fill(1),
      bias: true,
      // Too fine for the bound on rounding, so that it must be measured.
      tolerance: 2e-4,
    };
    const job = { threads: 1, engine, deadline: Infinity, abortFlag: new Int32Array(1) };
    const inShares = async (shares) => {
      const solved = await Promise.all(
        times(shares, (share) => solveClassPairs({ ...problems, share, shares }, job)),
      );
      const lines = ({ pairs, findings }) =>
        Array.from(
          findings.proven,
          (proven, p) => `${proven} ${pairs.slice(2 * p, 2 * p + 2)} ${findings.objective[p]}`,
        );
      return solved.flat().flatMap(lines).sort();
    };
    const whole = await inShares(1);
    expect(whole.map((line) => line.split(' ', 2).join(' '))).toEqual(
      classPairs(7).map((pair) => `1 ${pair}`),
    );
    expect(await inShares(4)).toEqual(whole);
  });
});
