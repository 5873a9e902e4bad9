/** Fits a rising map from a score to the probability of the positive side. */
import { range, sum } from '@svmlab/core/numerics';
import type { CalibrationCurve } from '@svmlab/model';

/** Held-out scores. Each side has some weight, and no row has none. */
export interface Evidence {
  readonly scores: Float64Array;
  readonly positive: Uint8Array;
  readonly weights: Float64Array;
}

/** The slope of a sigmoid that would have fallen, in standard deviations: flat to the eye, yet keeping the order. */
const LEAST_SLOPE = 1e-6;

const softplus = (z: number) => Math.max(z, 0) + Math.log1p(Math.exp(-Math.abs(z)));

/**
 * Platt's sigmoid, by Newton's method with backtracking.
 *
 *   minimise Σ wᵢ (ln(1 + exp zᵢ) − tᵢ zᵢ),   zᵢ = a sᵢ + b
 *
 * The targets t are (N₊ + 1)/(N₊ + 2) and 1/(N₋ + 2), which keeps a finite when the sides do not overlap. The scores
 * s are standardised, so that their size cannot upset the steps.
 */
export function fitPlatt({ scores, positive, weights }: Evidence): CalibrationCurve {
  const total = sum(weights);
  function average(term: (i: number) => number): number {
    let all = 0;
    for (let i = 0; i < weights.length; i++) all += weights[i] * term(i);
    return all / total;
  }
  const positives = total * average((i) => positive[i]);
  const targets = [1 / (total - positives + 2), (positives + 1) / (positives + 2)];
  const centre = average((i) => scores[i]);
  const size = Math.sqrt(average((i) => (scores[i] - centre) ** 2));
  const s = scores.map((score) => (score - centre) / size);
  const share = average((i) => targets[positive[i]]);
  let a = 0;
  let b = Math.log(share / (1 - share));
  // The loss is convex, so the best slope is positive exactly when the loss falls as the slope leaves 0.
  const varies = size > 1e-12 * Math.abs(centre);
  if (!varies || !(average((i) => s[i] * (targets[positive[i]] - share)) > 0)) {
    const slope = varies ? LEAST_SLOPE / size : LEAST_SLOPE;
    return { method: 'platt', slope, intercept: b - slope * centre };
  }
  function lossAt(a: number, b: number): number {
    let all = 0;
    for (let i = 0; i < s.length; i++) {
      const z = a * s[i] + b;
      all += weights[i] * (softplus(z) - targets[positive[i]] * z);
    }
    return all / total;
  }
  for (let step = 0, loss = lossAt(a, b); step < 100; step++) {
    let ga = 0;
    let gb = 0;
    let haa = 1e-12;
    let hab = 0;
    let hbb = 1e-12;
    for (let i = 0; i < s.length; i++) {
      const p = 1 / (1 + Math.exp(-a * s[i] - b));
      const slope = (weights[i] / total) * (p - targets[positive[i]]);
      const curvature = (weights[i] / total) * p * (1 - p);
      ga += slope * s[i];
      gb += slope;
      haa += curvature * s[i] * s[i];
      hab += curvature * s[i];
      hbb += curvature;
    }
    const determinant = haa * hbb - hab * hab;
    const da = (hab * gb - hbb * ga) / determinant;
    const db = (hab * ga - haa * gb) / determinant;
    const descent = ga * da + gb * db;
    if (!(descent < -1e-15)) break;
    let length = 1;
    let next = loss;
    for (; length > 1e-10; length /= 2) {
      next = lossAt(a + length * da, b + length * db);
      if (next <= loss + 1e-4 * length * descent) break;
    }
    if (length <= 1e-10) break;
    a += length * da;
    b += length * db;
    loss = next;
  }
  const slope = Math.max(a, LEAST_SLOPE) / size;
  return { method: 'platt', slope, intercept: b - slope * centre };
}

/** Scores that differ by less than this share of their usual size count as tied. */
const RESOLUTION = 2 ** -14;

/**
 * Rows on a margin have scores that differ only by rounding. A step between two of those would be noise, and the side of
 * it that a row fell on would depend on the engine.
 */
function coarsened(scores: Float64Array): Float64Array {
  const usual = scores.map(Math.abs).sort()[Math.floor(0.9 * scores.length)];
  const step = RESOLUTION * 2 ** Math.floor(Math.log2(usual));
  return step > 0 ? scores.map((score) => step * Math.round(score / step)) : scores;
}

/** The rising function nearest to the labels in weighted least squares, by pooling adjacent violators. */
export function fitIsotonic({ scores, positive, weights }: Evidence): CalibrationCurve {
  const coarse = coarsened(scores);
  const order = range(scores.length).sort((i, j) => scores[i] - scores[j]);
  const blocks: { low: number; high: number; hits: number; weight: number }[] = [];
  for (let r = 0; r < order.length;) {
    const block = { low: scores[order[r]], high: scores[order[r]], hits: 0, weight: 0 };
    do {
      block.high = scores[order[r]];
      block.hits += weights[order[r]] * positive[order[r]];
      block.weight += weights[order[r]];
    } while (++r < order.length && coarse[order[r]] === coarse[order[r - 1]]);
    for (
      let last;
      (last = blocks.at(-1)) && last.hits / last.weight >= block.hits / block.weight;
      blocks.pop()
    ) {
      block.low = last.low;
      block.hits += last.hits;
      block.weight += last.weight;
    }
    blocks.push(block);
  }
  const points = blocks.flatMap(({ low, high, hits, weight }) =>
    (low === high ? [low] : [low, high]).map((score) => [score, hits / weight]),
  );
  return {
    method: 'isotonic',
    scores: Float64Array.from(points, ([score]) => score),
    probabilities: Float64Array.from(points, ([, probability]) => probability),
  };
}

/** Whether the curve gives next to the same probability for all these scores. */
export function isFlat(curve: CalibrationCurve, { scores }: Evidence): boolean {
  if (curve.method === 'isotonic') return curve.probabilities[0] === curve.probabilities.at(-1);
  const [low, high] = [Math.min, Math.max].map((pick) => scores.reduce((a, b) => pick(a, b)));
  return curve.slope * (high - low) < 1e-3;
}
