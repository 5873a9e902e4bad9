import { withKernelStore, withWorkspace } from '@svmlab/engine/workspaces';
import { expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { dense, maxDifference, randomRows, shuffledPlaces, sparse } from '../../../test/support/samples.js';

const kernel = { name: 'rbf', gamma: 0.01 };
const some = (count, among, seed) => Int32Array.from(shuffledPlaces(among, seed).slice(0, count));

describeOnEngines('a store of kernel values', (engine) => {
  const job = { seed: 0, threads: 1, engine, deadline: Infinity, abortFlag: new Int32Array(1) };

  async function answers(workspace, precision) {
    const targets = some(70, 150, 3);
    const sources = some(21, 150, 4);
    const amounts = Float64Array.from(sources, Math.sin);
    const each = (value) => Float64Array.from(targets, (_, k) => value(k % 2 ? 1 : -1));
    const { gradient } = await workspace.solveBlock({
      rows: targets,
      beta: each(() => 0),
      gradient: each((sign) => -sign),
      lower: each((sign) => Math.min(0, sign)),
      upper: each((sign) => Math.max(0, sign)),
      groups: 0,
      tolerance: precision === 'float32' ? 2e-6 : 1e-13,
      mostSteps: 1e5,
      precision,
    });
    const sums = await workspace.product(targets, sources, amounts, { precision, neglect: 0 });
    return [...gradient, ...sums, ...(await workspace.block(targets, sources, precision))];
  }

  it.each([
    ['dense', dense(randomRows(1300, 50))],
    ['sparse', sparse(randomRows(1300, 400, { density: 0.1 }))],
  ])('answers for any of its %s rows as the rows themselves do, to two users at once', (_, x) => {
    const rows = some(1200, 1300, 1);
    const sets = [{ x, rows: some(150, 1200, 2).map((place) => rows[place]) }];
    return withKernelStore({ kernel, x, rows }, job, async (store) => {
      expect(store).toBeDefined();
      const ask = (precision, store) =>
        withWorkspace({ kernel, sets, store }, job, (workspace) => answers(workspace, precision));
      const [single, wide] = await Promise.all([ask('float32', store), ask('float64', store)]);
      const exact = await ask('float64');
      expect(maxDifference(single, exact)).toBeLessThan(2e-5);
      expect(maxDifference(wide, exact)).toBeLessThan(1e-11);
      await expect(withWorkspace({ kernel, sets: [{ x }], store }, job)).rejects.toThrow(/no row/);
    });
  });

  it('is not made for rows that are quicker to compute', async () => {
    const x = dense(randomRows(100, 4));
    expect(await withKernelStore({ kernel, x }, job, async (store) => store)).toBeUndefined();
  });
});
