/** What runs under the sanitisers. A fault ends the process, so most of the proof is in reaching the end. */
import { block } from '@svmlab/solvers-kernel';
import { cuttingPlane, dualCd, newton } from '@svmlab/solvers-linear';
import { train } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { nativeBackends } from '../../packages/engine/dist/backends.js';
import { engineOn } from '../../packages/engine/dist/engines.js';
import { conformance } from '../../packages/engine/test/conformance.js';
import { solverNames } from '../../packages/svmlab/dist/options.js';
import { dense, maxDifference, randomRows, ring, sparse, times, wavy } from '../support/samples.js';
import { stress } from '../support/stress.js';

const job = { threads: 1, abortFlag: new Int32Array(1) };
const places = (count) => Int32Array.from(times(count, (i) => i));
const backends = await nativeBackends();
const run = { engine: 'native', threads: stress(2, 3) };

it('has the sanitised addon', () => {
  expect(backends.map(({ instructionSet }) => instructionSet)).toEqual(['avx2', 'wide']);
});

async function expectBatch(model, x) {
  const batch = await model.decisionBatch(x, run);
  const plain = model.decision(x);
  expect(maxDifference(batch.values, plain.values)).toBeLessThan(2e-3);
}

const layouts = [
  ['float64', 1, dense],
  ['float32', 1, (rows) => dense(rows, Float32Array)],
  ['sparse rows, many of them empty', 0.04, sparse],
  ['sparse rows with no values', 0, sparse],
];
const kernels = [
  { name: 'rbf', gamma: 0.2 },
  { name: 'poly', gamma: 0.1, degree: 3, coef0: 1 },
  { name: 'sigmoid', gamma: 0.01, coef0: 0 },
  { name: 'linear' },
];

describe.each(layouts)('fits on %s', (_, density, toMatrix) => {
  it.each([1, 2, 63, 64, 65])('of %d rows', async (rows) => {
    for (const [k, columns] of [1, 3, 17, 33, 131].entries()) {
      const x = toMatrix(randomRows(rows, columns, { density, seed: rows }));
      const y = times(rows, (i) => i % 3);
      const kernel = kernels[(k + rows) % kernels.length];
      const learners = [block({ kernel, task: 'svr' }), dualCd({ loss: 'epsilon-insensitive' })];
      if (rows > 1) learners.push(block({ kernel }), dualCd(), newton(), cuttingPlane());
      for (const learner of learners) await expectBatch(await learner.fit({ x, y }, run), x);
    }
  });
});

describe.each(backends)('$instructionSet', (backend) => {
  conformance(() => backend, { slow: stress(true, false) });

  it('takes rows of no columns', async () => {
    const x = { kind: 'dense', rows: 65, columns: 0, values: new Float64Array(0) };
    const { block, dispose } = engineOn(backend).open(kernels[0], [{ x }], job);
    expect(new Set(await block(places(65), places(65), 'float32').finally(dispose))).toEqual(new Set([1]));
  });

  it('stores and reads kernel rows in its cache', async () => {
    const rows = 2561;
    const columns = 117;
    const x = {
      kind: 'dense',
      rows,
      columns,
      values: new Float64Array(rows * columns).map((_, k) => Math.sin(k * k) / 9),
    };
    const { product, dispose } = engineOn(backend).open(kernels[0], [{ x }], job);
    const sums = (precision) =>
      product(places(rows), places(17), new Float64Array(17).fill(1), { precision, neglect: 0 });
    expect(maxDifference(await sums('float32'), await sums('float64'))).toBeLessThan(1e-4);
    dispose();
  });
});

describe('on threads', () => {
  it.each([
    ['narrow rows', wavy(577, { columns: 5 }), dense],
    ['sparse rows', wavy(513, { columns: 301, density: 0.02 }), sparse],
  ])('fits %s with a team', async (_, { x, y }, toMatrix) => {
    const model = await block({ C: 0.1, tolerance: 0.1 }).fit({ x: toMatrix(x), y }, run);
    expect(model.report).toMatchObject({ engine: 'native', stop: 'converged' });
    const { values } = await model.decisionBatch(toMatrix(x), run);
    expect(maxDifference(values.slice(0, 9), model.decision(x.slice(0, 9)).values)).toBeLessThan(2e-3);
  });

  it.each([dualCd, newton, cuttingPlane])('shares held rows among seats', async (learner) => {
    const { x, y } = ring(641, 5);
    await expectBatch(await learner().fit({ x, y }, run), x.slice(0, 65));
  });

  // The others use the same routines through the same calls.
  it.each(stress(['dcsvm', 'llsvm'], solverNames))('fits by %s', async (solver) => {
    const { x, y } = ring(stress(65, 449), 3);
    await expectBatch(await train({ x, y }, { solver, ...run }), x);
  });
});
