import { read } from '@svmlab/data-io';
import { block } from '@svmlab/solvers-kernel';
import { linearOneClass } from '@svmlab/solvers-linear';
import { expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { expectOptimal } from '../../../test/support/optimality.js';
import { dataPath, describeWithData } from '../../../test/support/resources.js';
import { dense, maxDifference, randomRows, sparse, sum, times } from '../../../test/support/samples.js';
import { dot } from './support.js';

const positive = (rows) => rows.map((row) => row.map(Math.abs));
const shapes = [
  ['tall', positive(randomRows(200, 5)), dense],
  ['wide', positive(randomRows(60, 130)), dense],
  ['sparse', positive(randomRows(120, 200, { density: 0.08 })), sparse],
  ['repeated', times(90, (i) => [1 + (i % 3), 3 - (i % 2)]), sparse],
];

describeOnEngines('the linear one-class SVM', (engine) => {
  it.each(shapes)('reaches the optimum on %s rows', async (_, x, toMatrix) => {
    const weights = x.map((_, i) => (i % 4) / 2);
    for (const nu of [0.013, 0.3, 1]) {
      const model = await linearOneClass({ nu, tolerance: 1e-11 }).fit(
        { x: toMatrix(x), weights },
        { engine },
      );
      const options = { task: 'one-class', kernel: { name: 'linear' }, nu, tolerance: 1e-7 };
      const { objective } = expectOptimal(await block(options).fit({ x, weights }), { x, weights }, options);

      // The primal at this model is minus the least value of the dual, only if both are optimal.
      const scores = model.decision(x).values;
      const { weights: w, intercepts } = model.data;
      const slack = sum(weights.map((weight, i) => weight * Math.max(0, -scores[i])));
      expect(-(dot(w, w) / 2 + nu * sum(weights) * intercepts[0] + slack) / objective).toBeCloseTo(1, 7);
      expect(model.report.objective / objective).toBeCloseTo(1, 7);
      expect(model.report.stop).toBe('converged');
      expect(sum(weights.filter((_, i) => scores[i] < 0))).toBeLessThanOrEqual(nu * sum(weights));
    }
  });
});

it('the linear one-class SVM warns of rows that surround the origin', async () => {
  const { report } = await linearOneClass().fit({ x: randomRows(200, 3) });
  expect([report.stop, ...report.warnings]).toEqual([
    'converged',
    expect.stringContaining('surround the origin'),
  ]);
});

describeWithData('the linear one-class SVM', () => {
  it("has the objective and the rho of LIBLINEAR 2.50's -s 21 -n 0.1 -e 1e-9", async () => {
    const { x } = await read(dataPath('heart_scale.libsvm.gz'));
    const { report, data } = await linearOneClass({ nu: 0.1, tolerance: 1e-12 }).fit({ x });
    expect(maxDifference([report.objective, -data.intercepts[0]], [70.884509, 7.609459])).toBeLessThan(1e-5);
  });
});
