import { read } from '@svmlab/data-io';
import { rbf } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import { crossValidateLearner, evaluateModel, libsvmGrid, pipeline, sample, search } from '@svmlab/workflow';
import { expect, it } from 'vitest';
import { dataPath, describeWithData } from '../../../test/support/resources.js';

describeWithData('with defaults, on real data', () => {
  // scikit-learn 1.9: impute, one-hot, standardise, Gaussian kernel, C = 1, five shuffled folds.
  it.each([
    ['penguins.csv', 'species', 'accuracy', 0.991],
    ['titanic.csv', 'Survived', 'accuracy', 0.824],
    ['winequality-red.csv', 'quality', 'rmse', 0.629],
    ['housing.csv.gz', 'median_house_value', 'r2', 0.73],
  ])('scores %s within a standard error of scikit-learn, or better', async (file, target, metric, theirs) => {
    const data = sample(await read(dataPath('tables', file), { target }), { rows: 3000 });
    const learner = pipeline(block({ task: metric === 'accuracy' ? 'svc' : 'svr' }));
    const { score, spread, warnings } = await crossValidateLearner(learner, data, { metric });
    expect((metric === 'rmse' ? -1 : 1) * (theirs - score)).toBeLessThan(
      Math.min(0.01, spread / Math.sqrt(4)),
    );
    expect(warnings).toEqual([]);
  });

  it('tunes svmguide1 past 96.5%', async () => {
    const train = await read(dataPath('svmguide1.train.libsvm.gz'));
    const create = ({ C, gamma }) => pipeline(block({ C, kernel: rbf({ gamma }) }));
    const { model } = await search(create, train, { grid: libsvmGrid, method: 'halving' });
    const test = await read(dataPath('svmguide1.test.libsvm.gz'), { like: train });
    expect((await evaluateModel(model, test)).accuracy).toBeGreaterThan(0.965);
  });
});
