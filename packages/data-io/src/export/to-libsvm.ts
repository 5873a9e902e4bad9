import type { Matrix } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { classPairs } from '@svmlab/model';
import { libsvmKernels, libsvmLines, type LibsvmModel } from '../peers/libsvm-model.js';
import { pairPlace } from '@svmlab/model/forms';
import { groupVectors } from '../peers/libsvm-pairs.js';
import { writeRanges, type Interval, type Ranges } from '../peers/ranges.js';
import { inPieces } from '../peers/text.js';
import { writeAlongside } from '../write.js';
import { isLinear, plainParts, rawWeights, type PlainParts } from './for-peers.js';
import type { Parts } from './parts.js';

/** Each of the model's scores, as terms on some vectors. */
interface Terms {
  readonly kernel: LibsvmModel['kernel'];
  readonly vectors: Matrix;
  readonly outputs: readonly { rows: number[]; coefficients: number[]; intercept: number }[];
  readonly ranges?: Ranges;
}

/** svm-scale takes [centre, centre + scale] to [0, 1] and does not clip, which is the pipeline's scaling. */
function rangesOf({ pipeline, layout }: PlainParts): Ranges | undefined {
  const { centres, scales } = pipeline?.scaling ?? {};
  if (!centres || !scales || centres.every((centre, j) => centre === 0 && scales[j] === 1)) return undefined;
  const first = layout.firstIndex ?? 1;
  const features = Array.from(centres, (centre, j): [number, Interval] => [
    j + first,
    [centre, centre + scales[j]],
  ]);
  return { to: [0, 1], features: new Map(features) };
}

function termsOf(parts: PlainParts): Terms {
  const { scorer, pipeline } = parts;
  const ranges = rangesOf(parts);
  if (scorer.kind === 'linear' || (ranges && isLinear(scorer))) {
    const { features, weights, intercepts } = rawWeights(parts);
    return {
      kernel: { name: 'linear' },
      vectors: { kind: 'dense', rows: intercepts.length, columns: features, values: weights },
      outputs: Array.from(intercepts, (intercept, c) => ({ rows: [c], coefficients: [1], intercept })),
    };
  }
  const { centre = 0, scale = 1 } = pipeline?.targetScaling ?? {};
  const { offsets, indices, values } = scorer.coefficients;
  const outputs = Array.from(scorer.intercepts, (b): Terms['outputs'][number] => ({
    rows: [],
    coefficients: [],
    intercept: centre + scale * b,
  }));
  for (let j = 0; j < scorer.vectors.rows; j++) {
    for (let k = offsets[j]; k < offsets[j + 1]; k++) {
      outputs[indices[k]].rows.push(j);
      outputs[indices[k]].coefficients.push(scale * values[k]);
    }
  }
  return { kernel: scorer.kernel as LibsvmModel['kernel'], vectors: scorer.vectors, outputs, ranges };
}

/** For each of the file's scores, the model's scores that add up to it, with their signs. */
function recipes({ head, labels, order }: PlainParts): [output: number, sign: number][][] {
  const k = labels.length;
  if (k === 0) return [[[0, 1]]];
  return classPairs(k).map(([first, second]) => {
    const a = order[first];
    const b = order[second];
    // The class with the highest score wins every vote between differences.
    if (head.kind === 'one-vs-rest' && k > 2)
      return [
        [a, 1],
        [b, -1],
      ];
    return [[pairPlace(Math.min(a, b), Math.max(a, b), k), a > b ? 1 : -1]];
  });
}

function toLibsvm(given: Parts, hasRangeFile: boolean): { model: LibsvmModel; ranges?: Ranges } {
  const parts = plainParts(given);
  const { head, labels, order, logistic, calibration, layout, warnings, refuse } = parts;
  const many = labels.length > 2;
  const sigmoids = logistic && many ? undefined : parts.sigmoids;
  if (logistic && many)
    warnings.push('The file has no probabilities. Export the model to LIBLINEAR or ONNX to keep them.');
  if (sigmoids && many && head.kind === 'one-vs-rest')
    throw refuse(
      'it has a sigmoid for each class, and the format has one for each pair',
      'Export it to LIBLINEAR or ONNX',
    );
  const { kernel, vectors, outputs, ranges } = termsOf(parts);
  if (!libsvmKernels.some((name) => name === kernel.name))
    throw refuse(`its kernel is ${kernel.name}, which LIBSVM does not have`, 'Export it to ONNX');
  if (ranges && layout.firstIndex === 0)
    throw refuse(
      'it scales features that are numbered from 0, and svm-scale does not take index 0 as the others',
    );
  if (ranges && !hasRangeFile)
    throw refuse(
      'it scales its features, and a model file has no place for that',
      'Write a range file for svm-scale beside it (`rangeFile: FILE`), or export it to ONNX',
    );
  if (!ranges && hasRangeFile)
    warnings.push('The exported model takes its rows as they are, so no range file was written.');
  if (ranges)
    warnings.push(
      'Put rows through svm-scale -r with the range file first. It keeps 6 digits of each value.',
    );
  if (calibration?.keepsLabels)
    warnings.push("svm-predict gives this model's labels without -b 1, and with it the most probable class.");
  if (calibration && !calibration.keepsLabels)
    warnings.push('This model predicts from its probabilities, which svm-predict does with -b 1.');
  else if (many && head.kind === 'one-vs-one' && !head.precedence)
    warnings.push(
      'Where votes tie, LIBSVM takes the lowest label, and svmlab the class whose scores sum highest.',
    );

  const plan = recipes(parts);
  const functions = plan.map((terms) => ({
    rows: terms.flatMap(([output]) => outputs[output].rows),
    coefficients: terms.flatMap(([output, sign]) =>
      outputs[output].coefficients.map((value) => sign * value),
    ),
  }));
  const model: LibsvmModel = {
    type: 'classes' in head ? 'c_svc' : head.kind === 'regression' ? 'epsilon_svr' : 'one_class',
    kernel,
    labels: order.map((c) => labels[c]),
    firstIndex: isPrecomputed(kernel) ? 1 : (layout.firstIndex ?? 1),
    rho: plan.map((terms) =>
      terms.reduce((rho, [output, sign]) => rho - sign * outputs[output].intercept, 0),
    ),
    probA: sigmoids && plan.map(([[output]]) => -sigmoids[output].slope),
    probB: sigmoids && plan.map(([[output, sign]]) => -sign * sigmoids[output].intercept),
    ...groupVectors(vectors, labels.length, functions),
  };
  return { model, ranges };
}

/** If either file cannot be written, neither is: an old model would take a new scaling and give wrong answers. */
export function exportLibsvm(parts: Parts, path: string, rangeFile?: string | URL): Promise<void> {
  const { model, ranges } = toLibsvm(parts, rangeFile !== undefined);
  return writeAlongside(
    path,
    inPieces(libsvmLines(model)),
    async () => ranges && writeRanges(rangeFile!, ranges),
  );
}
