/**
 * An expansion's scores in the cheapest precision that is good enough. A row is summed in float32, and again in float64
 * if rounding could matter. Where even that of float64 could, the row's scores are NaN: the engine and plain code would
 * round differently, so the caller must score it with the plain code.
 */
import type { Matrix, SparseMatrix } from '@svmlab/core';
import {
  allParameters,
  hasCusp,
  isBuiltIn,
  isGaussian,
  ofChiSquared,
  ofDistance,
} from '@svmlab/core/kernel-traits';
import {
  evenlySpaced,
  largestMagnitude,
  range,
  rowStart,
  squaredNorm,
  sum,
  where,
} from '@svmlab/core/numerics';
import type { Workspace } from '@svmlab/engine/workspaces';
import { edgeTest, type ScoreUse } from './decision-edges.js';
import type { Expansion } from './expansion.js';

/** How near scores must be to those of plain float64. They always decide as those do. */
export interface Demand {
  readonly use: ScoreUse;
  /** The most that a score may differ, as a share of its own size or of 1, whichever is more. */
  readonly tolerance: number;
  /** Σ|coefficient| before any terms cancelled, if the plain code sums the same function in more terms. */
  readonly mass?: number;
}

const EPSILON_32 = 2 ** -24;
const EPSILON_64 = 2 ** -53;
/** Float32 is not tried for a finer tolerance. */
const FINEST_FOR_FLOAT32 = 1e-4;
/** While γ, its inverse, the coefficients and the kernel's values stay under this, float32 cannot overflow. */
const MOST_SIZE = 1e15;
const PROBED_ROWS = 64;
const PROBED_VECTORS = 16;

/** What rounding depends on, apart from the rows. */
export interface Magnitudes {
  /** The largest coefficient. */
  readonly largest: number;
  /** The largest Σ|coefficient| of any output. */
  readonly mass: number;
  /** A bound on how far the engine's float64 and plain code can be apart, given the workspace's `roundoff`. */
  float64Error(roundoff: number): number;
}

function largestRowSum(x: Matrix): number {
  let most = 0;
  for (let i = 0; i < x.rows; i++)
    most = Math.max(most, sum(x.values.subarray(rowStart(x, i), rowStart(x, i + 1))));
  return most;
}

/** Plain code takes distances to sparse vectors from their norms, until γ‖x‖² passes 1,000. With a cusp, only long ones. */
function plainRoundoff({ kernel, vectors }: Expansion): number {
  if (ofChiSquared(kernel)) return kernel.gamma * largestRowSum(vectors);
  if (!ofDistance(kernel) || vectors.kind === 'dense') return 0;
  let norm = 0;
  for (let j = 0; j < vectors.rows; j++) norm = Math.max(norm, squaredNorm(vectors, j));
  return hasCusp(kernel) ? 1 : Math.min(1e3, kernel.gamma * norm);
}

export function magnitudesOf(expansion: Expansion, demand: Demand): Magnitudes {
  const { vectors, coefficients, intercepts } = expansion;
  const { values, indices } = coefficients;
  const masses = new Float64Array(coefficients.columns);
  for (let k = 0; k < values.length; k++) masses[indices[k]] += Math.abs(values[k]);
  const mass = largestMagnitude(masses);
  const others = 8 * plainRoundoff(expansion) * mass;
  // The roundings of a long sum add up as a random walk does.
  const growth = 16 + Math.sqrt(vectors.rows + vectors.values.length / Math.max(1, vectors.rows));
  const intercept = largestMagnitude(intercepts);
  return {
    largest: largestMagnitude(values),
    mass,
    float64Error: (roundoff) =>
      EPSILON_64 * (growth * (roundoff * (demand.mass ?? mass) + intercept) + others),
  };
}

type Scorer = (
  targets: Int32Array,
  precision: 'float32' | 'float64',
  neglect: number,
) => Promise<Float64Array>;

/** `sources` are the vectors' places in the workspace, in the order of `coefficients`. */
export function scorerOn(
  workspace: Workspace,
  sources: Int32Array,
  coefficients: SparseMatrix,
  intercepts: Float64Array,
): Scorer {
  const single = coefficients.columns === 1 && coefficients.values.length === coefficients.rows;
  const terms = single ? Float64Array.from(coefficients.values) : coefficients;
  return async (targets, precision, neglect) => {
    const sums = await workspace.product(targets, sources, terms, { precision, neglect });
    for (let k = 0; k < sums.length;) for (let c = 0; c < intercepts.length; c++) sums[k++] += intercepts[c];
    return sums;
  };
}

/** The largest error in some of the rows' scores, and at some vectors, which stand for any odd row that is near them. */
async function sampledError(
  score: Scorer,
  scores: Float64Array,
  count: number,
  { vectors }: Expansion,
  neglect: number,
) {
  const outputs = scores.length / count;
  const rows = evenlySpaced(count, PROBED_ROWS - PROBED_VECTORS);
  const atVectors = evenlySpaced(vectors.rows, PROBED_VECTORS).map((j) => count + j);
  const exact = await score(Int32Array.of(...rows, ...atVectors), 'float64', neglect / 100);
  const rounded = new Float64Array(exact.length);
  rows.forEach((t, r) => rounded.set(scores.subarray(t * outputs, (t + 1) * outputs), r * outputs));
  rounded.set(await score(atVectors, 'float32', neglect), rows.length * outputs);
  return largestMagnitude(rounded.map((value, k) => value - exact[k]));
}

function largestSum(scores: Float64Array, at: number, intercepts: Float64Array): number {
  let most = 0;
  for (let c = 0; c < intercepts.length; c++) most = Math.max(most, scores[at + c] - intercepts[c]);
  return most;
}

interface Work {
  readonly score: Scorer;
  readonly count: number;
  readonly roundoff: number;
  readonly expansion: Expansion;
  readonly magnitudes: Magnitudes;
}

function suitsFloat32(
  { count, roundoff, expansion: { kernel }, magnitudes }: Work,
  { tolerance }: Demand,
): boolean {
  if (!isBuiltIn(kernel) || count <= 4 * PROBED_ROWS || tolerance < FINEST_FOR_FLOAT32) return false;
  // Rows are scaled by γ before their distances are taken.
  const gamma = ofDistance(kernel) ? 1 : allParameters(kernel).gamma;
  return Math.max(gamma, 1 / gamma, roundoff, magnitudes.largest) < MOST_SIZE;
}

export async function checkedScores(work: Work, demand: Demand): Promise<Float64Array> {
  const { score, count, roundoff, expansion, magnitudes } = work;
  const { tolerance } = demand;
  const outputs = expansion.intercepts.length;
  const isClear = edgeTest(demand.use, outputs);
  const all = range(count);
  // The roundoff also bounds the kernel's values. A model whose every score is small is held to its own scale.
  const unit = Math.min(1, magnitudes.mass * roundoff);
  const allowed = tolerance * unit;
  const least = magnitudes.float64Error(roundoff);

  async function inFloat64(targets: Int32Array): Promise<Float64Array> {
    const scores = await score(targets, 'float64', 0);
    for (let at = 0; at < scores.length; at += outputs) {
      let near = true;
      for (let k = at; k < at + outputs; k++)
        near &&= Number.isFinite(scores[k]) && (least <= allowed || least <= tolerance * Math.abs(scores[k]));
      if (!near || !isClear(scores, at, least)) scores.fill(NaN, at, at + outputs);
    }
    return scores;
  }

  // A sample cannot find the one odd row, so whatever could be bad anywhere is left to float64.
  const safe = EPSILON_32 * roundoff * magnitudes.largest <= allowed / 8 && least <= allowed / 8;
  if (!safe || !suitsFloat32(work, demand)) return inFloat64(all);
  const neglect = 1e-7 * unit;
  const scores = await score(all, 'float32', neglect);
  const sampled = await sampledError(score, scores, count, expansion, neglect);
  if (!(sampled <= allowed / 4)) return inFloat64(all);

  // A tile of distances may expand them about its centre, which adds a rounding of its own.
  const epsilons =
    ofDistance(expansion.kernel) || ofChiSquared(expansion.kernel) ? 64 + 4 * roundoff : 16 * roundoff;
  const errorOf = (mass: number) => epsilons * EPSILON_32 * mass + neglect + least;
  const error = Math.max(10 * sampled, Math.min(errorOf(magnitudes.mass), allowed));
  // Where no terms cancel, as in a router, a Gaussian's small sums have errors as small.
  const positive = isGaussian(expansion.kernel) && !expansion.coefficients.values.some((value) => value < 0);
  const ownError = (at: number) => errorOf(8 * largestSum(scores, at, expansion.intercepts));
  const doubtful = where(all, (t) => {
    const at = t * outputs;
    return !isClear(scores, at, error) && !(positive && isClear(scores, at, ownError(at)));
  });
  const redone = await inFloat64(doubtful);
  doubtful.forEach((t, r) => scores.set(redone.subarray(r * outputs, (r + 1) * outputs), t * outputs));
  return scores;
}
