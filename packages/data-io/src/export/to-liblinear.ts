import { writeLiblinearModel, type LiblinearModel } from '../peers/liblinear-model.js';
import { isLinear, plainParts, rawWeights, type PlainParts } from './for-peers.js';
import type { Parts } from './parts.js';

const TO_LIBSVM = 'Export it to LIBSVM or ONNX';

/** The name tells LIBLINEAR's predictor only what kind of answer to give, so any solver of that kind will do. */
function solverFor({ head, sigmoids }: PlainParts): LiblinearModel['solver'] {
  if (head.kind === 'regression') return 'L2R_L1LOSS_SVR_DUAL';
  if (head.kind === 'one-class') return 'ONECLASS_SVM';
  return sigmoids ? 'L2R_LR' : 'L2R_L1LOSS_SVC_DUAL';
}

function toLiblinear(given: Parts): LiblinearModel {
  const parts = plainParts(given);
  const { scorer, head, labels, order, sigmoids, layout, refuse } = parts;
  if (scorer.kind === 'expansion' && !isLinear(scorer))
    throw refuse(`its kernel is ${scorer.kernel.name}, and the format has only weights`, TO_LIBSVM);
  if (head.kind === 'one-vs-one' && labels.length > 2)
    throw refuse('it has a score for each pair of classes, and the format has one for each class', TO_LIBSVM);
  if (layout.firstIndex === 0)
    throw refuse('its features are numbered from 0, and LIBLINEAR takes no index 0', TO_LIBSVM);

  const { features, weights: raw, intercepts } = rawWeights(parts);
  const outputs = labels.length > 2 ? order : [0];
  const sign = labels.length === 2 && order[0] === 0 ? -1 : 1;
  const oneClass = head.kind === 'one-class';
  const biased = !oneClass && (!!sigmoids || intercepts.some((b) => b !== 0));
  const weights = new Float64Array((features + Number(biased)) * outputs.length);
  outputs.forEach((c, column) => {
    // A logistic model's probability is the sigmoid of its score, so the curve goes into the weights.
    const { slope = 1, intercept = 0 } = sigmoids?.[c] ?? {};
    for (let j = 0; j < features; j++)
      weights[j * outputs.length + column] = sign * slope * raw[c * features + j];
    if (biased) weights[features * outputs.length + column] = sign * (slope * intercepts[c] + intercept);
  });
  if (parts.calibration?.keepsLabels)
    parts.warnings.push(
      'LIBLINEAR will give the most probable class, which is not always the label of this model.',
    );
  if (oneClass) parts.warnings.push('LIBLINEAR reads one-class models from its version 2.40 on.');
  return {
    solver: solverFor(parts),
    labels: order.map((c) => labels[c]),
    features,
    bias: biased ? 1 : -1,
    ...(oneClass && { rho: -intercepts[0] }),
    weights,
  };
}

export const exportLiblinear = (parts: Parts, path: string) => writeLiblinearModel(path, toLiblinear(parts));
