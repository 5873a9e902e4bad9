/** A peer's model as one of svmlab's. Its classes may be put in any order, and the head keeps the file's order for ties. */
import { SvmlabError } from '@svmlab/core';
import { leanest } from '@svmlab/core/numerics';
import {
  classPairs,
  type CalibrationCurve,
  type ExpansionData,
  type Head,
  type LinearData,
  type ModelData,
} from '@svmlab/model';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import type { Layout } from '../source.js';
import {
  isLogistic,
  isRegression,
  parseLiblinearModel,
  scoreCount,
  type LiblinearModel,
} from './liblinear-model.js';
import {
  classifies,
  hasProbabilities,
  parseLibsvmModel,
  usableKernel,
  type LibsvmModel,
} from './libsvm-model.js';
import { pairPlace } from '@svmlab/model/forms';
import { pairCoefficients } from './libsvm-pairs.js';

interface Imported {
  readonly data: ModelData;
  readonly layout: Layout;
}

const unavailable = (path: string, reason: string, command: string) =>
  new SvmlabError('unavailable', `${path}: ${reason}. Predict from it with svmlab ${command}.`);

/** An order has the file's place of each class. */
const sortedOrder = (labels: readonly number[]) => [...labels.keys()].sort((a, b) => labels[a] - labels[b]);

const classesIn = (order: readonly number[], labels: readonly number[]) => ({
  classes: order.map((c) => labels[c]),
  precedence: sortedOrder(order),
});

/** The file's place of each pair. Its score there speaks for the class that it lists first. */
const pairsIn = (order: readonly number[]) =>
  classPairs(order.length).map(([a, b]) => ({
    place: pairPlace(Math.min(order[a], order[b]), Math.max(order[a], order[b]), order.length),
    sign: order[b] < order[a] ? 1 : -1,
  }));

const sigmoid = (slope: number, intercept: number): CalibrationCurve => ({
  method: 'platt',
  slope,
  intercept,
});

function calibrate(
  model: ExpansionData | LinearData,
  classes: number,
  curves: CalibrationCurve[],
): ModelData {
  return { kind: 'calibrated', curves, present: Int32Array.from({ length: classes }, (_, c) => c), model };
}

export function toExpansion(model: LibsvmModel, order = [...model.labels.keys()]): ExpansionData {
  const { type, kernel, labels, vectors, rho } = model;
  const head: Head = classifies(type)
    ? { kind: 'one-vs-one', ...classesIn(order, labels) }
    : { kind: type === 'one_class' ? 'one-class' : 'regression' };
  return {
    kind: 'expansion',
    head,
    kernel: usableKernel(kernel),
    vectors: leanest(vectors),
    coefficients: pairCoefficients(model, order),
    intercepts: Float64Array.from(
      classifies(type) ? pairsIn(order).map(({ place, sign }) => -sign * rho[place]) : [-rho[0]],
    ),
    trainingRows: new Int32Array(vectors.rows).fill(-1),
  };
}

export function toLinear(model: LiblinearModel, order = [...model.labels.keys()]): LinearData {
  const { solver, labels, features, bias, rho = 0 } = model;
  const head: Head =
    labels.length > 0
      ? { kind: 'one-vs-rest', ...classesIn(order, labels) }
      : { kind: isRegression(solver) ? 'regression' : 'one-class' };
  const width = scoreCount(model);
  const columns = labels.length > 2 ? order : [0];
  const sign = labels.length === 2 && order[0] === 0 ? -1 : 1;
  const weight = (j: number, column: number) => sign * model.weights[j * width + column];
  const weights = new Float64Array(columns.length * features);
  columns.forEach((column, c) => {
    for (let j = 0; j < features; j++) weights[c * features + j] = weight(j, column);
  });
  const interceptOf = (column: number) => (bias >= 0 ? bias * weight(features, column) : 0) - rho;
  return { kind: 'linear', head, features, weights, intercepts: Float64Array.from(columns, interceptOf) };
}

function fromLibsvm(model: LibsvmModel): ModelData {
  const { type, labels, probA, probB } = model;
  const order = sortedOrder(labels);
  const data = toExpansion(model, order);
  // A sigmoid that falls would turn the model's answers round.
  if (!classifies(type) || !hasProbabilities(model) || probA!.some((a) => a > 0)) return data;
  const curves = pairsIn(order).map(({ place, sign }) => sigmoid(-probA![place], -sign * probB![place]));
  return calibrate(data, labels.length, curves);
}

function fromLiblinear(model: LiblinearModel): ModelData {
  const data = toLinear(model, sortedOrder(model.labels));
  const curves = Array.from(data.intercepts, () => sigmoid(1, 0));
  return isLogistic(model.solver) ? calibrate(data, model.labels.length, curves) : data;
}

export function importModel(path: string, bytes: Uint8Array, format: 'libsvm' | 'liblinear'): Imported {
  if (format === 'liblinear') {
    const model = parseLiblinearModel(path, bytes);
    if (model.labels.length === 1) throw unavailable(path, 'it has only one class', 'liblinear-predict');
    return { data: fromLiblinear(model), layout: { firstIndex: 1, features: model.features } };
  }
  const model = parseLibsvmModel(path, bytes);
  if (model.labels.length === 1) throw unavailable(path, 'it has only one class', 'svm-predict');
  if (isPrecomputed(model.kernel))
    throw unavailable(
      path,
      'its kernel is precomputed, and it does not say from how many rows',
      'svm-predict',
    );
  return {
    data: fromLibsvm(model),
    layout: { firstIndex: model.firstIndex, features: model.vectors.columns },
  };
}
