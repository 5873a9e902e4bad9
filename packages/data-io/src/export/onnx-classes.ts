/** From scores to classes and probabilities, by the model's own rules. */
import { classPairs, type CalibratedData, type CalibrationCurve, type Head } from '@svmlab/model';
import { pairPlace } from '@svmlab/model/forms';
import type { Graph } from './onnx-graph.js';
import { elementTypes } from './onnx-proto.js';

type ClassHead = Extract<Head, { classes: unknown }>;

/** These two are the calibrated model's. */
const LEAST_PROBABILITY = 1e-12;
const LOG_OF_ZERO = -1000;

/**
 * [rows, k, k] from values for each pair: cell (i, j) is `later`'s where i is the pair's later class, `earlier`'s where
 * it is the earlier, and 0 where i is j.
 */
function square(g: Graph, later: string, earlier: string, members: readonly number[], all: number): string {
  const pairs = (all * (all - 1)) / 2;
  const places = members.flatMap((i) =>
    members.map((j) => (i === j ? 0 : i > j ? pairPlace(j, i, all) : pairs + pairPlace(i, j, all))),
  );
  const shape = [members.length, members.length];
  const cells = g.op('Gather', [g.op('Concat', [later, earlier], { axis: 1 }), g.integers(places, shape)], {
    axis: 1,
  });
  return g.op('Mul', [
    cells,
    g.reals(
      shape,
      members.flatMap((i) => members.map((j) => Number(i !== j))),
    ),
  ]);
}

/** 1 where a pair's later class has the vote. */
function laterWins(g: Graph, { classes, precedence }: ClassHead, scores: string): string {
  const above = g.op('Greater', [scores, 0]);
  if (!precedence) return g.toReal(above);
  const takesZero = classPairs(classes.length).map(([a, b]) =>
    Number(precedence.indexOf(a) < precedence.indexOf(b)),
  );
  const atZero = g.op('And', [
    g.op('Equal', [scores, 0]),
    g.constant('bool', [takesZero.length], Uint8Array.from(takesZero)),
  ]);
  return g.toReal(g.op('Or', [above, atZero]));
}

function highest(g: Graph, merits: string, precedence?: readonly number[]): string {
  if (!precedence) return g.op('ArgMax', [merits], { axis: 1, keepdims: 0 });
  const order = g.integers(precedence);
  return g.op('Gather', [order, highest(g, g.op('Gather', [merits, order], { axis: 1 }))]);
}

/** Each row's place among the classes, [rows]. One-class has outlier, then inlier. */
export function classPlace(g: Graph, head: Head, scores: string): string {
  const toPlace = (value: string) => g.op('Cast', [g.sum(value, 1)], { to: elementTypes.int64 });
  if (!('classes' in head)) return toPlace(g.toReal(g.op('Not', [g.op('Less', [scores, 0])])));
  const k = head.classes.length;
  if (k === 2) return toPlace(laterWins(g, head, scores));
  if (head.kind === 'one-vs-rest') return highest(g, scores, head.precedence);
  const total = (later: string, earlier: string) =>
    g.sum(square(g, later, earlier, [...head.classes.keys()], k), 2);
  const wins = laterWins(g, head, scores);
  const votes = total(wins, g.op('Sub', [1, wins]));
  if (head.precedence) return highest(g, votes, head.precedence);
  const sums = total(scores, g.op('Neg', [scores]));
  const beaten = g.op('Less', [votes, g.op('ReduceMax', [votes], { axes: [1] })]);
  return highest(g, g.op('Where', [beaten, -1e38, sums]));
}

const logistic = (g: Graph, z: string) => g.op('Div', [1, g.op('Add', [g.op('Exp', [g.op('Neg', [z])]), 1])]);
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

/** An isotonic curve is its first probability, plus each rise by the share of its stretch that the score has passed. */
function isotonic(g: Graph, curves: readonly CalibrationCurve[], scores: string): string {
  const stretches = curves.map((curve) => {
    if (curve.method === 'platt') return [];
    const { scores: at, probabilities: p } = curve;
    const all = Array.from(at.subarray(1), (to, m) => ({
      from: at[m],
      width: to - at[m],
      rise: p[m + 1] - p[m],
    }));
    return all.filter(({ rise }) => rise > 0);
  });
  const most = stretches.reduce((count, own) => Math.max(count, own.length), 1);
  const table = (name: 'from' | 'width' | 'rise', spare: number) =>
    g.reals(
      [curves.length, most],
      stretches.flatMap((own) => Array.from({ length: most }, (_, m) => own[m]?.[name] ?? spare)),
    );
  const passed = g.op('Div', [g.op('Sub', [g.unsqueeze(scores, 2), table('from', 0)]), table('width', 1)]);
  const first = curves.map((curve) => (curve.method === 'platt' ? 0 : curve.probabilities[0]));
  return g.op('Add', [
    g.sum(g.op('Mul', [clamp(g, passed, 0, 1), table('rise', 0)]), 2),
    g.reals([first.length], first),
  ]);
}

function curveValues(g: Graph, curves: readonly CalibrationCurve[], scores: string): string {
  const isPlatt = Uint8Array.from(curves, ({ method }) => Number(method === 'platt'));
  let p = logistic(g, plattLine(g, curves, scores));
  if (isPlatt.includes(0))
    p = g.op('Where', [g.constant('bool', [curves.length], isPlatt), p, isotonic(g, curves, scores)]);
  return clamp(
    g,
    p,
    LEAST_PROBABILITY,
    1 - Math.max(LEAST_PROBABILITY, g.precision === 'float32' ? 2 ** -24 : 0),
  );
}

/** Unnormalised class probabilities from r[i, j] = P(i | i or j): (Q + eeᵀ)⁻¹e, by Gauss-Jordan elimination. */
function coupled(g: Graph, r: string, k: number): string {
  const unit = (length: number, at: number) => Array.from({ length }, (_, j) => Number(j === at));
  const identity = g.reals([k, k], Array.from({ length: k }, (_, i) => unit(k, i)).flat());
  const offDiagonal = g.op('Sub', [1, g.op('Mul', [r, g.op('Transpose', [r], { perm: [0, 2, 1] })])]);
  const matrix = g.op('Add', [
    offDiagonal,
    g.op('Mul', [g.op('ReduceSumSquare', [r], { axes: [1] }), identity]),
  ]);
  let system = g.op('Pad', [matrix, g.integers([0, 0, 0, 0, 0, 1]), 1]);
  // The matrix is positive definite, so no pivot is small enough to need an exchange.
  for (let p = 0; p < k; p++) {
    const at = g.integers([p]);
    const [row, column] = [1, 2].map((axis) => g.op('Gather', [system, at], { axis }));
    const scaled = g.op('Div', [row, g.op('Gather', [row, at], { axis: 2 })]);
    system = g.op('Sub', [system, g.op('Mul', [g.op('Sub', [column, g.reals([k, 1], unit(k, p))]), scaled])]);
  }
  return g.op('Gather', [system, g.integers([k], [])], { axis: 2 });
}

/** A calibrated model's scores, probabilities and places among the classes. */
export function calibratedOutputs(
  g: Graph,
  { curves, present }: CalibratedData,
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
  if (all === 2) {
    const p = curves[0].method === 'platt' ? undefined : curveValues(g, curves, inner);
    const odds = p ? g.op('Log', [g.op('Div', [p, g.op('Sub', [1, p])])]) : plattLine(g, curves, inner);
    return withPlaces(odds, logistic(g, g.op('Mul', [odds, g.reals([2], [-1, 1])])));
  }
  const p = curveValues(g, curves, inner);
  const weights =
    head.kind === 'one-vs-rest'
      ? g.op('Gather', [p, g.integers(members)], { axis: 1 })
      : coupled(g, square(g, p, g.op('Sub', [1, p]), members, all), members.length);
  let scores = g.op('Log', [
    g.op('Max', [g.op('Div', [weights, g.sum(weights, 1, true)]), LEAST_PROBABILITY]),
  ]);
  if (members.length < all) {
    const places = head.classes.map((_, c) => (members.includes(c) ? members.indexOf(c) : members.length));
    scores = g.op(
      'Gather',
      [g.op('Pad', [scores, g.integers([0, 0, 0, 1]), LOG_OF_ZERO]), g.integers(places)],
      { axis: 1 },
    );
  }
  return withPlaces(scores, g.op('Exp', [scores]));
}
