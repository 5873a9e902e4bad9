/**
 * Learns a weight for each column in a kernel's distances, by how well rows are predicted from their neighbours. Each
 * step draws a row, finds its neighbours under the weights so far, and moves the weights down the slope of their loss
 * (Adam: Kingma and Ba 2015). Near rows show fine detail that a fitted model's gradients cannot, and no step needs a
 * whole kernel matrix, so the cost is the same at any number of rows.
 */
import { createRandom, type CheckedDataset, type Job } from '@svmlab/core';
import { addScaled, concatenate, range, sum } from '@svmlab/core/numerics';
import { pause } from '@svmlab/engine/threads';
import { survey } from '@svmlab/model/encoding';
import { summarise } from '../judge/metric.js';
import { slopeFinder } from './neighbourhood.js';
import { drawPool, gatherRows, nearest, type Pool } from './pool.js';
import { filledColumns } from './tails.js';

const NEIGHBOURS = 48;
/** The weights have no price until `free`, so that none is lost before the others have shown, and are averaged from `settled`. */
const STEPS = { all: 400, free: 120, settled: 280 };
const RATE = 0.08;
/** Of a column's weight, in the loss of all the rows. It takes an idle column's towards 0. */
const PRICE = { each: 6, most: 2 };
/** A weight stays above the `least`, from where it can recover. One that ends as `negligible` becomes 0. */
const WEIGHT = { least: 0.003, negligible: 0.006 };
const NOISE = { first: 0.4, least: 1e-4 };
/** A column whose fine detail passes so many standard errors starts with so many times the weight. */
const DETAIL = { errors: 3.5, boost: 12 };

/**
 * Whether rows that are next to each other in one column have answers more alike than rows a little apart, as places on
 * a map do. Slopes alone would not find that: it shows only once the weight is large.
 */
function hasFineDetail(values: Float64Array, outputs: readonly Float64Array[]): boolean {
  const order = range(values.length).sort((a, b) => values[a] - values[b]);
  const apart = Math.ceil(values.length / 25);
  const gains = Array.from({ length: values.length - apart - 2 }, (_, k) => {
    let gain = 0;
    for (const y of outputs) {
      const own = y[order[k]];
      for (let next = k + 1; next <= k + 2; next++)
        gain += (own - y[order[next + apart]]) ** 2 - (own - y[order[next]]) ** 2;
    }
    return gain;
  });
  const { score, spread } = summarise(gains);
  return score * Math.sqrt(gains.length) > DETAIL.errors * spread;
}

function firstWeights({ x, outputsOf }: Pool, owners: Int32Array, columns: number): Float64Array {
  const weights = new Float64Array(columns).fill(1 / Math.sqrt(columns));
  const outputs = outputsOf(range(x.rows));
  for (const [j, values] of filledColumns(x, range(x.rows), 0.5)) {
    const isAlone = owners[j - 1] !== owners[j] && owners[j + 1] !== owners[j];
    if (isAlone && hasFineDetail(values, outputs)) weights[owners[j]] *= DETAIL.boost;
  }
  return weights;
}

/** Gives a function that takes one step on the logarithms of `point`. */
function adam(point: Float64Array): (slopes: Float64Array, rate: number) => void {
  const means = new Float64Array(point.length);
  const squares = new Float64Array(point.length);
  let steps = 0;
  return (slopes, rate) => {
    const filled = 1 - 0.98 ** ++steps;
    for (let p = 0; p < point.length; p++) {
      means[p] += 0.1 * (slopes[p] - means[p]);
      squares[p] += 0.02 * (slopes[p] ** 2 - squares[p]);
      point[p] *= Math.exp((-rate * means[p]) / (Math.sqrt(squares[p] / filled) + 1e-4));
    }
  };
}

/** A weight for each feature, in a unit that suits the usual γ. `owners` gives each its column, whose weight it shares. */
export async function learnColumnWeights(
  data: CheckedDataset,
  { owners, classifies }: { owners: Int32Array; classifies: boolean },
  job: Job,
): Promise<Float64Array> {
  const random = createRandom(0);
  const pool = drawPool(data, classifies, random);
  const { x, strata, lightness } = pool;
  const columns = owners.at(-1)! + 1;
  const variances = new Float64Array(columns);
  survey(x).deviations.forEach((deviation, j) => (variances[owners[j]] += deviation ** 2));
  const spread = sum(variances);
  if (!(spread > 0 && spread < Infinity)) return new Float64Array(x.columns).fill(1);

  const sizes = variances.map((variance) => Math.sqrt(Math.max(1, variance)));
  // The columns' weights in units of their sizes, and then the noise.
  const point = concatenate(Float64Array, [firstWeights(pool, owners, columns), [NOISE.first]]);
  const step = adam(point);
  const size = Math.min(NEIGHBOURS, x.rows);
  const slopesOf = slopeFinder(size);
  const totals = new Float64Array(columns);
  for (let s = 0; s < STEPS.all; s++) {
    // Every other centre gives each class an equal chance, or a rare one would seldom be met.
    const stratum = strata[random.below(strata.length)];
    const centre = s % 2 ? stratum[random.below(stratum.length)] : random.below(x.rows);
    // Neighbours among fewer rows lie further off, and show what matters at a distance.
    const among = Math.floor(size + (x.rows - size) * Math.sqrt(random.next()));
    const squares = Float64Array.from(owners, (c) => (point[c] / sizes[c]) ** 2);
    const rows = nearest(x, centre, squares, size, among);
    const { z, used } = gatherRows(x, rows, squares);
    const noise = Float64Array.from(rows, (i) => point[columns] * Math.max(0.01, lightness[i]));
    const found = slopesOf({ size, z, features: used.length, outputs: pool.outputsOf(rows), noise });

    const share = s < STEPS.free ? 0 : size / x.rows;
    const slopes = point.map((weight) => share * Math.min(PRICE.most, PRICE.each * weight));
    used.forEach((j, f) => (slopes[owners[j]] += found.features[f]));
    slopes[columns] = found.noise;
    step(slopes, RATE * Math.min(1, 2.2 - (2 * s) / STEPS.all));
    for (let c = 0; c <= columns; c++)
      point[c] = Math.max(point[c], c < columns ? WEIGHT.least : NOISE.least);
    if (s >= STEPS.settled) addScaled(totals, point.subarray(0, columns), 1 / (STEPS.all - STEPS.settled));
    await pause(job);
  }
  const least = WEIGHT.negligible * Math.min(1, totals.reduce((a, b) => Math.max(a, b)) * 10);
  return Float64Array.from(owners, (c) =>
    totals[c] > least && variances[c] > 0 ? (Math.sqrt(spread) * totals[c]) / sizes[c] : 0,
  );
}
