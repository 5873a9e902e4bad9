/** From scores to probabilities, by the model's own rules. */
import type { CalibratedData, CalibrationCurve } from '@svmlab/model';
import type { ClassHead } from '@svmlab/model/forms';
import { classScores, diagonal, highest, most, square } from './onnx-classes.js';
import type { Graph } from './onnx-graph.js';

/** These two are the calibrated model's. */
const LEAST_PROBABILITY = 1e-12;
const LOG_OF_ZERO = -1000;
/** A narrower stretch would round to no width. */
const LEAST_WIDTH = { float32: 1e-37, float64: 0 };

export const logistic = (g: Graph, z: string) =>
  g.op('Div', [1, g.op('Add', [g.op('Exp', [g.op('Neg', [z])]), 1])]);
const bothSides = (g: Graph, odds: string) => logistic(g, g.op('Mul', [odds, g.reals([2], [-1, 1])]));
const clamp = (g: Graph, value: string, low: string | number, high: string | number) =>
  g.op('Min', [g.op('Max', [value, low]), high]);

/** Platt's argument for each score; 0 where the curve is isotonic. */
function plattLine(g: Graph, curves: readonly CalibrationCurve[], scores: string): string {
  const part = (name: 'slope' | 'intercept') =>
    g.reals(
      [curves.length],
      curves.map((curve) => (curve.method === 'platt' ? curve[name] : 0)),
    );
  return g.op('Add', [g.op('Mul', [scores, part('slope')]), part('intercept')]);
}

/** The probability of a curve's event, 1, or of its opposite, −1. In float32, 1 − p would lose all of a small one. */
type Side = 1 | -1;

/** An isotonic curve is its value at the lower end, plus each rise by the share of its stretch that the score has passed. */
function isotonic(g: Graph, curves: readonly CalibrationCurve[], scores: string, side: Side): string {
  const stretches = curves.map((curve) => {
    if (curve.method === 'platt') return [];
    const { scores: at, probabilities: p } = curve;
    const all = Array.from(at.subarray(1), (to, m) => ({
      from: side > 0 ? at[m] : to,
      width: side * Math.max(to - at[m], LEAST_WIDTH[g.precision]),
      rise: p[m + 1] - p[m],
    }));
    return all.filter(({ rise }) => rise > 0);
  });
  const longest = stretches.reduce((count, own) => Math.max(count, own.length), 1);
  const table = (name: 'from' | 'width' | 'rise', spare: number) =>
    g.reals(
      [curves.length, longest],
      stretches.flatMap((own) => Array.from({ length: longest }, (_, m) => own[m]?.[name] ?? spare)),
    );
  const passed = g.op('Div', [g.op('Sub', [g.unsqueeze(scores, 2), table('from', 0)]), table('width', 1)]);
  const lowest = curves.map((curve) =>
    curve.method === 'platt' ? 0 : side > 0 ? curve.probabilities[0] : 1 - curve.probabilities.at(-1)!,
  );
  return g.op('Add', [
    g.sum(g.op('Mul', [clamp(g, passed, 0, 1), table('rise', 0)]), 2),
    g.reals([lowest.length], lowest),
  ]);
}

function curveValues(g: Graph, curves: readonly CalibrationCurve[], scores: string, side: Side): string {
  const isPlatt = Uint8Array.from(curves, ({ method }) => Number(method === 'platt'));
  let p = logistic(g, g.op('Mul', [plattLine(g, curves, scores), side]));
  if (isPlatt.includes(0))
    p = g.op('Where', [g.constant('bool', [curves.length], isPlatt), p, isotonic(g, curves, scores, side)]);
  const surest = 1 - LEAST_PROBABILITY;
  return clamp(g, p, side > 0 ? LEAST_PROBABILITY : 1 - surest, surest);
}

/** The solutions of k equations, [rows, k, k + 2], for both right sides, by Gauss-Jordan elimination with no exchanges. */
function solved(g: Graph, equations: string, k: number): string[] {
  let system = equations;
  for (let p = 0; p < k; p++) {
    const at = g.integers([p]);
    const [row, column] = [1, 2].map((axis) => g.op('Gather', [system, at], { axis }));
    const scaled = g.op('Div', [row, g.op('Gather', [row, at], { axis: 2 })]);
    const unit = g.reals([k, 1], (values) => (values[p] = 1));
    system = g.op('Sub', [system, g.op('Mul', [g.op('Sub', [column, unit]), scaled])]);
  }
  return [k, k + 1].map((at) => g.op('Gather', [system, g.integers([at], [])], { axis: 2 }));
}

/**
 * Unnormalised class probabilities from r[i, j] = P(i | i or j): the p for which Qp = λe, as in the model's coupling.
 *
 * Hold a likely class t at 1. Then p = v + λu, where Qv = 0 and Qu = e on the other rows, and λ = vᵀQv / Σv. Off its
 * diagonal Q is negative, so all these are sums of terms of one sign, and a tiny probability keeps its digits in float32.
 */
function coupled(g: Graph, r: string, k: number): string {
  const flipped = (matrix: string) => g.op('Transpose', [matrix], { perm: [0, 2, 1] });
  const identity = diagonal(g, k, 1);
  const squares = g.op('Mul', [g.op('ReduceSumSquare', [r], { axes: [1] }), identity]);
  const q = g.op('Sub', [squares, g.op('Mul', [r, flipped(r)])]);
  const held = g.unsqueeze(g.op('Gather', [identity, highest(g, g.sum(r, 2))]), 2);
  const free = g.op('Sub', [1, held]);
  const matrix = g.op('Add', [g.op('Mul', [q, free]), g.op('Mul', [identity, held])]);
  const [v, u] = solved(g, g.op('Concat', [matrix, held, free], { axis: 2 }), k);
  const terms = g.op('Mul', [r, g.unsqueeze(v, 1)]);
  const twice = g.sum(
    g.op('ReduceSumSquare', [g.op('Sub', [terms, flipped(terms)])], { axes: [2], keepdims: 0 }),
    1,
    true,
  );
  const lambda = g.op('Div', [twice, g.op('Mul', [g.sum(v, 1, true), 2])]);
  return g.op('Add', [v, g.op('Mul', [lambda, u])]);
}

/** A calibrated model's scores, probabilities and places among the classes. */
export function calibratedOutputs(
  g: Graph,
  { curves, present, power, anchored }: CalibratedData,
  head: ClassHead,
  inner: string,
) {
  const all = head.classes.length;
  const members = Array.from(present);
  const withPlaces = (scores: string, probabilities: string) => ({
    scores,
    probabilities,
    place: highest(g, probabilities),
  });
  const p = (side: Side) => curveValues(g, curves, inner, side);
  if (all === 2) {
    const odds =
      curves[0].method === 'platt' ? plattLine(g, curves, inner) : g.op('Log', [g.op('Div', [p(1), p(-1)])]);
    return withPlaces(odds, bothSides(g, odds));
  }
  const weights =
    head.kind === 'one-vs-rest'
      ? g.op('Gather', [p(1), g.integers(members)], { axis: 1 })
      : coupled(g, square(g, p(1), p(-1), members, all), members.length);
  let scores = g.op('Log', [
    g.op('Max', [g.op('Div', [weights, g.sum(weights, 1, true)]), LEAST_PROBABILITY]),
  ]);
  if (power) {
    const raised = g.op('LogSoftmax', [g.op('Mul', [scores, power])], { axis: 1 });
    scores = g.op('Max', [raised, Math.log(LEAST_PROBABILITY)]);
  }
  if (members.length < all) {
    const places = head.classes.map((_, c) => (members.includes(c) ? members.indexOf(c) : members.length));
    scores = g.op(
      'Gather',
      [g.op('Pad', [scores, g.integers([0, 0, 0, 1]), LOG_OF_ZERO]), g.integers(places)],
      { axis: 1 },
    );
  }
  const probabilities = g.op('Exp', [scores]);
  if (!anchored) return withPlaces(scores, probabilities);
  const shift = g.op('Sub', [most(g, classScores(g, head, inner).values), most(g, scores)]);
  return withPlaces(g.op('Add', [scores, shift]), probabilities);
}

/** A logistic model's own probabilities. */
export function fromLogOdds(g: Graph, { classes }: ClassHead, scores: string): string {
  if (classes.length === 2) return bothSides(g, scores);
  const rest = g.op('Log', [g.op('Add', [g.op('Exp', [g.op('Neg', [g.op('Abs', [scores])])]), 1])]);
  return g.op('Softmax', [g.op('Sub', [g.op('Min', [scores, 0]), rest])], { axis: 1 });
}
