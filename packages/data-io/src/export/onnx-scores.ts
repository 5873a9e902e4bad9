/**
 * A scorer in ONNX's general operators. Its own SVMClassifier and SVMRegressor are float32 throughout, and have
 * LIBSVM's ties and probabilities, so they would give other answers than the model.
 */
import { addRow, denseRow, type Matrix } from '@svmlab/core';
import { rowStart, sum } from '@svmlab/core/internal';
import type { ExpansionData, LinearData, RoutedData } from '@svmlab/model';
import { classPlace } from './onnx-classes.js';
import type { Graph } from './onnx-graph.js';
import type { GraphProto } from './onnx-proto.js';
import { summed, type Scorer } from './parts.js';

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

/** ‖x − v‖² for every vector, a row at a time, so that memory does not grow as rows × vectors × features. */
function distancesByDifference(g: Graph, x: string, vectors: Matrix): string {
  const stored = dense(g, vectors);
  const [row, difference, distances] = ['row', 'difference', 'distances'].map((name) => `${stored}_${name}`);
  const body: GraphProto = {
    name: 'distances',
    constants: [],
    inputs: [{ name: row, type: g.precision, shape: [vectors.columns] }],
    nodes: [
      { operator: 'Sub', inputs: [stored, row], output: difference, attributes: {} },
      {
        operator: 'ReduceSumSquare',
        inputs: [difference],
        output: distances,
        attributes: { axes: [1], keepdims: 0 },
      },
    ],
    outputs: [{ name: distances, type: g.precision, shape: [vectors.rows] }],
  };
  return g.op('Scan', [x], { body, num_scan_inputs: 1 });
}

function gaussian(g: Graph, x: string, vectors: Matrix, gamma: number): string {
  g.checkRoom([vectors.rows, vectors.columns]);
  const centre = new Float64Array(vectors.columns);
  for (let j = 0; j < vectors.rows; j++) addRow(centre, vectors, j, 1 / vectors.rows);
  const moved = (j: number) => sum(denseRow(vectors, j).map((value, c) => (value - centre[c]) ** 2));
  const norms = Float64Array.from({ length: vectors.rows }, (_, j) => gamma * moved(j));
  if (norms.some((norm) => norm > CANCELS[g.precision]))
    return g.op('Exp', [g.op('Mul', [distancesByDifference(g, x, vectors), -gamma])]);
  const u = g.op('Sub', [x, g.reals([centre.length], centre)]);
  const products = g.op('MatMul', [u, transposed(g, vectors, 2 * gamma, centre)]);
  const own = g.op('Mul', [g.op('ReduceSumSquare', [u], { axes: [1] }), gamma]);
  return g.op('Exp', [g.op('Sub', [g.op('Sub', [products, own]), g.reals([norms.length], norms)])]);
}

function kernelValues(g: Graph, x: string, { kernel, vectors }: ExpansionData): string {
  if (kernel.name === 'rbf') return gaussian(g, x, vectors, kernel.gamma);
  if (kernel.name === 'precomputed' && vectors.kind === 'sparse') {
    const columns = Array.from({ length: vectors.rows }, (_, j) => vectors.indices[rowStart(vectors, j)]);
    return g.op('Gather', [x, g.integers(columns)], { axis: 1 });
  }
  const products = g.op('MatMul', [x, transposed(g, vectors, 'gamma' in kernel ? kernel.gamma : 1)]);
  if (kernel.name !== 'poly' && kernel.name !== 'sigmoid') return products;
  const shifted = g.op('Add', [products, kernel.coef0]);
  return kernel.name === 'poly' ? g.op('Pow', [shifted, kernel.degree]) : g.op('Tanh', [shifted]);
}

const affine = (g: Graph, x: string, weights: string, intercepts: Float64Array) =>
  g.op('Add', [g.op('MatMul', [x, weights]), g.reals([intercepts.length], intercepts)]);

function linearScores(g: Graph, x: string, { features, weights, intercepts }: LinearData): string {
  const byOutput = { kind: 'dense', rows: intercepts.length, columns: features, values: weights } as const;
  return affine(g, x, transposed(g, byOutput, 1), intercepts);
}

function expansionScores(g: Graph, x: string, data: ExpansionData): string {
  if (data.kernel.name === 'linear' || data.vectors.rows === 0) return linearScores(g, x, summed(data));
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
