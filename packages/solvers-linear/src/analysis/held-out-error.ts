import type { CheckedDataset, Model, Run } from '@svmlab/core';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import { createModel, type ModelData } from '@svmlab/model';
import { summed } from '@svmlab/model/forms';

/** A linear kernel's vectors sum to one w for each output, which scores a row thousands of times sooner. */
function quickest(model: Model): Model {
  const data = model.data as ModelData | undefined;
  if (data?.kind !== 'expansion' || !isLinearKernel(data.kernel)) return model;
  return createModel(summed(data));
}

/** The weighted share of wrong classes, or in regression the root mean square error. */
export async function heldOutError(
  model: Model,
  { x, y, weights }: CheckedDataset,
  run: Run,
): Promise<number> {
  const predicted = await quickest(model).predictBatch(x, run);
  const regression = model.task === 'regression';
  let wrong = 0;
  let all = 0;
  for (let i = 0; i < predicted.length; i++) {
    const weight = weights ? weights[i] : 1;
    wrong += weight * (regression ? (Number(predicted[i]) - Number(y![i])) ** 2 : +(predicted[i] !== y![i]));
    all += weight;
  }
  return regression ? Math.sqrt(wrong / all) : wrong / all;
}
