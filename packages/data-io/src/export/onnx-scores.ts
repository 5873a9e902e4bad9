/**
 * A scorer in ONNX's general operators. Its own SVMClassifier and SVMRegressor are float32 throughout, and have
 * LIBSVM's ties and probabilities, so they would give other answers than the model.
 */
import { addRow, denseRow, type BuiltInKernel, type Matrix } from '@svmlab/core';
import {
  allParameters,
  hasCusp,
  isBuiltIn,
  isLinearKernel,
  ofChiSquared,
  ofDistance,
  type KernelParameter,
} from '@svmlab/core/kernel-traits';
import { rowStart, sum } from '@svmlab/core/numerics';
import type { ExpansionData, LinearData, RoutedData } from '@svmlab/model';
import { classPlace } from './onnx-classes.js';
import type { Graph } from './onnx-graph.js';
import type { GraphProto } from './onnx-proto.js';
import { summed } from '@svmlab/model/forms';
import type { Scorer } from './parts.js';

/** Past this γ‖v‖², rounding in ‖x‖² + ‖v‖² − 2x·v shows in a kernel value, and differences are taken instead. */
const CANCELS = { float64: 1e5, float32: 100 };

const dense = (g: Graph, x: Matrix) =>
  g.reals([x.rows, x.columns], (values) => {
    for (let i = 0; i < x.rows; i++) addRow(values, x, i, 1, i * x.columns);
  });

/** factor × (x − centre), transposed. A factor goes in here, since onnxruntime rounds one beside a MatMul to float32. */
const transposed = (g: Graph, x: Matrix, factor: number, centre?: Float64Array) =>
  g.reals([x.columns, x.rows], (values) => {
    for (let i = 0; i < x.rows; i++)
      denseRow(x, i).forEach((value, j) => (values[j * x.rows + i] = factor * (value - (centre?.[j] ?? 0))));
  });

/** ‖x − v‖², or χ², for every vector, a row at a time, so that memory does not grow as rows × vectors × features. */
function distancesByDifference(g: Graph, x: string, vectors: Matrix, chiSquared = false): string {
  const stored = dense(g, vectors);
  const [row, difference, distances] = ['row', 'difference', 'distances'].map((name) => `${stored}_${name}`);
  const node = (operator: string, inputs: string[], name: string) => ({
    operator,
    inputs,
    output: `${stored}_${name}`,
    attributes: {},
  });
  // χ² is the squared norm of (x − v)/√(x + v). Where both are 0, the least sum keeps that at 0.
  const weighing = chiSquared
    ? [
        node('Add', [stored, row], 'sum'),
        node('Max', [`${stored}_sum`, g.reals([], Float64Array.of(1e-37))], 'divisor'),
        node('Sqrt', [`${stored}_divisor`], 'root'),
        node('Div', [difference, `${stored}_root`], 'ratio'),
      ]
    : [];
  const body: GraphProto = {
    name: 'distances',
    constants: [],
    inputs: [{ name: row, type: g.precision, shape: [vectors.columns] }],
    nodes: [
      node('Sub', [stored, row], 'difference'),
      ...weighing,
      {
        operator: 'ReduceSumSquare',
        inputs: [weighing.at(-1)?.output ?? difference],
        output: distances,
        attributes: { axes: [1], keepdims: 0 },
      },
    ],
    outputs: [{ name: distances, type: g.precision, shape: [vectors.rows] }],
  };
  // onnxruntime cannot scan no rows, so there is always a spare one.
  const all = g.op('Scan', [g.op('Pad', [x, g.integers([0, 0, 1, 0])])], { body, num_scan_inputs: 1 });
  return g.op('Slice', [all, g.integers([0]), g.integers([-1]), g.integers([0])]);
}

/** −γ‖x − v‖² for every vector. */
function scaledDistances(g: Graph, x: string, vectors: Matrix, gamma: number): string {
  g.checkRoom([vectors.rows, vectors.columns]);
  const centre = new Float64Array(vectors.columns);
  for (let j = 0; j < vectors.rows; j++) addRow(centre, vectors, j, 1 / vectors.rows);
  const moved = (j: number) => sum(denseRow(vectors, j).map((value, c) => (value - centre[c]) ** 2));
  const norms = Float64Array.from({ length: vectors.rows }, (_, j) => gamma * moved(j));
  if (norms.some((norm) => norm > CANCELS[g.precision]))
    return g.op('Mul', [distancesByDifference(g, x, vectors), -gamma]);
  const u = g.op('Sub', [x, g.reals([centre.length], centre)]);
  const products = g.op('MatMul', [u, transposed(g, vectors, 2 * gamma, centre)]);
  const own = g.op('Mul', [g.op('ReduceSumSquare', [u], { axes: [1] }), gamma]);
  return g.op('Sub', [g.op('Sub', [products, own]), g.reals([norms.length], norms)]);
}

type Formula = (g: Graph, measure: string, parameters: Record<KernelParameter, number>) => string;

/** Each kernel from γ x·v, from −γ‖x − v‖², with a cusp from ‖x − v‖², or from χ². */
const formulas: Record<BuiltInKernel['name'], Formula> = {
  linear: (_, products) => products,
  rbf: (g, distances) => g.op('Exp', [distances]),
  laplacian: (g, distances, { gamma }) => g.op('Exp', [g.op('Mul', [g.op('Sqrt', [distances]), -gamma])]),
  chi2: (g, distances, { gamma }) => g.op('Exp', [g.op('Mul', [distances, -gamma])]),
  poly: (g, products, { coef0, degree }) => g.op('Pow', [g.op('Add', [products, coef0]), degree]),
  sigmoid: (g, products, { coef0 }) => g.op('Tanh', [g.op('Add', [products, coef0])]),
};

function givenValues(g: Graph, x: string, vectors: Matrix): string {
  if (vectors.kind === 'dense') return g.op('MatMul', [x, transposed(g, vectors, 1)]);
  const columns = Array.from({ length: vectors.rows }, (_, j) => vectors.indices[rowStart(vectors, j)]);
  return g.op('Gather', [x, g.integers(columns)], { axis: 1 });
}

function kernelValues(g: Graph, x: string, { kernel, vectors }: ExpansionData): string {
  if (!isBuiltIn(kernel)) return givenValues(g, x, vectors);
  const parameters = allParameters(kernel);
  if (ofChiSquared(kernel)) {
    // The root of a negative value is NaN.
    const roots = g.finite(g.op('Sqrt', [x]), 'A row has a negative value');
    return formulas[kernel.name](
      g,
      distancesByDifference(g, g.op('Mul', [roots, roots]), vectors, true),
      parameters,
    );
  }
  if (hasCusp(kernel)) return formulas[kernel.name](g, distancesByDifference(g, x, vectors), parameters);
  const measure = ofDistance(kernel)
    ? scaledDistances(g, x, vectors, parameters.gamma)
    : g.op('MatMul', [x, transposed(g, vectors, parameters.gamma)]);
  return formulas[kernel.name](g, measure, parameters);
}

const affine = (g: Graph, x: string, weights: string, intercepts: Float64Array) =>
  g.op('Add', [g.op('MatMul', [x, weights]), g.reals([intercepts.length], intercepts)]);

function linearScores(g: Graph, x: string, { features, weights, intercepts }: LinearData): string {
  const byOutput = { kind: 'dense', rows: intercepts.length, columns: features, values: weights } as const;
  return affine(g, x, transposed(g, byOutput, 1), intercepts);
}

function expansionScores(g: Graph, x: string, data: ExpansionData): string {
  if (isLinearKernel(data.kernel) || data.vectors.rows === 0) return linearScores(g, x, summed(data));
  return affine(g, kernelValues(g, x, data), dense(g, data.coefficients), data.intercepts);
}

/** A graph has no cheap way to send rows apart, so every expert scores every row. */
function routedScores(g: Graph, x: string, { router, experts }: RoutedData): string {
  const route = g.unsqueeze(classPlace(g, router.head, expansionScores(g, x, router)), 1);
  return experts
    .map((expert) => expansionScores(g, x, expert))
    .reduce((others, own, e) => g.op('Where', [g.op('Equal', [route, g.integers([e])]), own, others]));
}

/** From features, [rows, features], to scores, [rows, outputs]. */
export function scoresOf(g: Graph, x: string, scorer: Scorer): string {
  if (scorer.kind === 'linear') return linearScores(g, x, scorer);
  return scorer.kind === 'routed' ? routedScores(g, x, scorer) : expansionScores(g, x, scorer);
}
