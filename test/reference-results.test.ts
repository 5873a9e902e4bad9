/** Public data sets, against the objectives and accuracies that LIBSVM reaches on them. */
import { read } from '@svmlab/data-io';
import { dcsvm } from '@svmlab/dcsvm';
import { rbf } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import { beforeAll, describe, expect, it } from 'vitest';
import { describeOnEngines } from './support/engines.js';
import { dataPath, describeWithData } from './support/resources.js';
import { agreement } from './support/samples.js';

describeWithData('the exact kernel solvers', () => {
  describe.each([
    { name: 'ijcnn1', C: 32, gamma: 2, objective: -33139.94, accuracy: 98.697 },
    { name: 'a9a', C: 1, gamma: 0.05, objective: -10725.85, accuracy: 85.087 },
    { name: 'covtype', rows: 50_000, C: 32, gamma: 32, objective: -85438.6, accuracy: 90.14 },
  ])('on $name', ({ name, rows, C, gamma, objective, accuracy }) => {
    let seen, unseen;
    beforeAll(async () => {
      seen = await read(dataPath(`${name}.train.libsvm.gz`), { rows });
      unseen = await read(dataPath(`${name}.test.libsvm.gz`), { like: seen });
    });

    describeOnEngines('reach the known optimum', (engine) => {
      it.each([block, dcsvm].map((make) => make({ kernel: rbf({ gamma }), C })))('$name', async (learner) => {
        const model = await learner.fit(seen, { engine });
        expect(model.report.stop).toBe('converged');
        expect(Math.abs(model.report.objective / objective - 1)).toBeLessThan(1e-5);
        const predicted = await model.predictBatch(unseen.x, { engine });
        expect(Math.abs(100 * agreement(predicted, unseen.y) - accuracy)).toBeLessThan(0.03);
      });
    });
  });
});
