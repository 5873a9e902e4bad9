import type { Label, Scores } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import * as v from 'valibot';
import { classScores } from '../class-scores.js';
import { highest, outputCount, type Head } from '../head.js';
import type { Kinds, ModelKind, Tagged } from '../kind.js';
import { checked, insist, integers, reals } from '../schemas.js';
import { pairCoupler } from './calibrated-coupling.js';

/** A map from one score to a probability. It never falls. */
export type CalibrationCurve =
  /** 1 / (1 + exp(−slope × score − intercept)) */
  | { readonly method: 'platt'; readonly slope: number; readonly intercept: number }
  /** Straight lines between the points, and level beyond them. */
  | { readonly method: 'isotonic'; readonly scores: Float64Array; readonly probabilities: Float64Array };

/**
 * A classifier with probabilities. Its scores are the log-odds of the second class, or with more classes the log of
 * each one's probability, so its label is its most probable class, unless it `keepsLabels`.
 */
export interface CalibratedData {
  readonly kind: 'calibrated';
  /** One for each of the inner model's scores. */
  readonly curves: readonly CalibrationCurve[];
  /** The places of the classes that had any weight, ascending. The others have probability 0. */
  readonly present: Int32Array;
  /** With over two classes: each probability is raised to this, and they are made to sum to 1 again. */
  readonly power?: number;
  /**
   * With over two classes: a row's scores are moved together, until the highest is the inner model's highest class
   * score. Probabilities sum to 1 even for a row that is like no class, so only that level can tell it.
   */
  readonly anchored?: true;
  /** Its scores and labels are the inner model's, which class weights have moved off the most probable class. */
  readonly keepsLabels?: true;
  readonly model: Tagged;
}

export type Curves = Pick<CalibratedData, 'curves' | 'present' | 'power'>;
export type ClassHead = Extract<Head, { classes: unknown }>;

/** No curve is surer than this: a score has to be finite, and coupling needs every class to stay possible. */
const LEAST = 1e-12;
/** A finite number whose exponential is 0. */
const LOG_OF_ZERO = -1000;

const ascends = (values: Float64Array | Int32Array) =>
  values.every((value, k) => !k || value > values[k - 1]);

const schema = v.strictObject({
  kind: v.literal('calibrated'),
  curves: v.array(
    v.variant('method', [
      v.strictObject({
        method: v.literal('platt'),
        slope: v.pipe(v.number(), v.minValue(0)),
        intercept: v.number(),
      }),
      v.pipe(
        v.strictObject({ method: v.literal('isotonic'), scores: reals, probabilities: reals }),
        v.check(
          ({ scores, probabilities }) =>
            scores.length > 0 &&
            scores.length === probabilities.length &&
            ascends(scores) &&
            probabilities.every((p, k) => p >= (k ? probabilities[k - 1] : 0) && p <= 1),
          'Expected a rising curve of probabilities',
        ),
      ),
    ]),
  ),
  present: integers,
  power: v.optional(v.pipe(v.number(), v.gtValue(0))),
  anchored: v.optional(v.literal(true)),
  keepsLabels: v.optional(v.literal(true)),
  model: v.unknown(),
});

const logistic = (z: number) => 1 / (1 + Math.exp(-z));

function interpolate(scores: Float64Array, probabilities: Float64Array, score: number): number {
  let low = 0;
  let high = scores.length - 1;
  if (score <= scores[low]) return probabilities[low];
  if (score >= scores[high]) return probabilities[high];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (scores[middle] <= score) low = middle;
    else high = middle;
  }
  const share = (score - scores[low]) / (scores[high] - scores[low]);
  return probabilities[low] + share * (probabilities[high] - probabilities[low]);
}

function probability(curve: CalibrationCurve, score: number): number {
  const p =
    curve.method === 'platt'
      ? logistic(curve.slope * score + curve.intercept)
      : interpolate(curve.scores, curve.probabilities, score);
  return Math.min(1 - LEAST, Math.max(LEAST, p));
}

function logOdds(curve: CalibrationCurve, score: number): number {
  if (curve.method === 'platt') return curve.slope * score + curve.intercept;
  const p = probability(curve, score);
  return Math.log(p / (1 - p));
}

/** Divides numbers by their sum, in place. */
function toShares(weights: Float64Array): Float64Array {
  const total = sum(weights);
  for (let j = 0; j < weights.length; j++) weights[j] /= total;
  return weights;
}

/** A function from where a row's scores begin to the probabilities of the present classes, until its next call. */
function rowReader({ curves, present }: Curves, head: ClassHead, values: Float64Array) {
  const all = head.classes.length;
  const k = present.length;
  if (head.kind === 'one-vs-rest') {
    const p = new Float64Array(k);
    return (at: number) => {
      for (let j = 0; j < k; j++) p[j] = probability(curves[present[j]], values[at + present[j]]);
      return toShares(p);
    };
  }
  const r = new Float64Array(k * k);
  const couple = pairCoupler(k);
  return (at: number) => {
    for (let i = 0; i < k; i++) {
      const a = present[i];
      const beforeFirstPair = a * all - (a * (a + 1)) / 2 - a - 1;
      for (let j = i + 1; j < k; j++) {
        const pair = beforeFirstPair + present[j];
        r[j * k + i] = probability(curves[pair], values[at + pair]);
        r[i * k + j] = 1 - r[j * k + i];
      }
    }
    return couple(r);
  };
}

const innerHead = ({ model }: CalibratedData, kinds: Kinds) => kinds.head(model) as ClassHead;

/** Probabilities, from logarithms of numbers in proportion to them, in place. */
function normalise(logs: Float64Array): void {
  let most = -Infinity;
  for (let j = 0; j < logs.length; j++) most = Math.max(most, logs[j]);
  for (let j = 0; j < logs.length; j++) logs[j] = Math.exp(logs[j] - most);
  toShares(logs);
}

/** The log-odds of the second class, or with more classes the log of each one's probability. */
export function calibratedScores(data: Curves, head: ClassHead, inner: Scores): Scores {
  const { rows } = inner;
  const columns = head.classes.length;
  if (columns === 2) return { ...inner, values: inner.values.map((score) => logOdds(data.curves[0], score)) };
  const values = new Float64Array(rows * columns).fill(LOG_OF_ZERO);
  const { power, present } = data;
  const read = rowReader(data, head, inner.values);
  for (let i = 0; i < rows; i++) {
    const p = read(i * inner.columns);
    if (power) {
      for (let j = 0; j < p.length; j++) p[j] = power * Math.log(Math.max(LEAST, p[j]));
      normalise(p);
    }
    for (let j = 0; j < p.length; j++) values[i * columns + present[j]] = Math.log(Math.max(LEAST, p[j]));
  }
  return { rows, columns, values };
}

/** Moves each row of `logs`, in place, until its highest is that of the classes' scores in `inner`. */
export function anchor(logs: Scores, head: ClassHead, inner: Scores): Scores {
  const { rows, columns, values } = logs;
  const levels = classScores(head, inner);
  for (let i = 0, at = 0; i < rows; i++) {
    const shift = levels.values[at + highest(levels, i)] - values[at + highest(logs, i)];
    for (const end = at + columns; at < end; at++) values[at] += shift;
  }
  return logs;
}

function ownScores(data: CalibratedData, kinds: Kinds, inner: Scores): Scores {
  if (data.keepsLabels) return inner;
  const head = innerHead(data, kinds);
  const logs = calibratedScores(data, head, inner);
  return data.anchored ? anchor(logs, head, inner) : logs;
}

export function toProbabilities({ rows, columns, values }: Scores): Scores {
  if (columns > 1) return { rows, columns, values: values.map(Math.exp) };
  const both = new Float64Array(2 * rows);
  values.forEach((z, i) => ([both[2 * i], both[2 * i + 1]] = [logistic(-z), logistic(z)]));
  return { rows, columns: 2, values: both };
}

/** Each row's exponentials, over their sum. */
function softmax({ rows, columns, values: logs }: Scores): Scores {
  const values = logs.slice();
  for (let at = 0; at < logs.length; at += columns) normalise(values.subarray(at, at + columns));
  return { rows, columns, values };
}

const ownProbabilities = ({ anchored }: CalibratedData, scores: Scores) =>
  (anchored ? softmax : toProbabilities)(scores);

/** A logistic model's probabilities. With many classes, those of each against the rest are made to sum to 1. */
export function fromLogOdds(scores: Scores): Scores {
  if (scores.columns === 1) return toProbabilities(scores);
  const logLogistic = (z: number) => Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z)));
  return softmax({ ...scores, values: scores.values.map(logLogistic) });
}

export const calibratedKind: ModelKind<CalibratedData> = {
  kind: 'calibrated',
  parse(raw, kinds) {
    const data = checked(schema, raw);
    const { curves, present } = data;
    const model = kinds.parse(data.model);
    const head = kinds.head(model);
    insist('classes' in head, 'it calibrates a model that has no classes');
    insist(
      curves.length === outputCount(head),
      `it has ${curves.length} curves for ${outputCount(head)} scores`,
    );
    const count = (head as ClassHead).classes.length;
    insist(
      present.length >= 2 && ascends(present) && present[0] >= 0 && present.at(-1)! < count,
      'it lists classes that its model lacks',
    );
    insist(!data.anchored || (count > 2 && !data.keepsLabels), 'it has no scores of its own to anchor');
    return { ...data, model };
  },
  head(data, kinds) {
    const head = innerHead(data, kinds);
    return data.keepsLabels ? head : { kind: 'one-vs-rest', classes: head.classes };
  },
  decision: (data, x, kinds) => ownScores(data, kinds, kinds.decision(data.model, x)),
  decisionBatch: async (data, x, job, kinds) =>
    ownScores(data, kinds, await kinds.decisionBatch(data.model, x, job)),
  labels(data, scores, kinds) {
    if (data.keepsLabels) return kinds.labels(data.model, scores);
    const { classes } = innerHead(data, kinds);
    const probabilities = ownProbabilities(data, scores);
    return Array.from({ length: scores.rows }, (_, i): Label => classes[highest(probabilities, i)]);
  },
  probabilities: (data, scores, kinds) =>
    ownProbabilities(
      data,
      data.keepsLabels ? calibratedScores(data, innerHead(data, kinds), scores) : scores,
    ),
};
