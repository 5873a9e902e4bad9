/**
 * Curves are fitted to one score each, and with many classes their small doubts add up: a class that is right nine times
 * in ten gets less than half the probability. One power for all puts that right, and changes no class's rank
 * (temperature scaling: Guo et al., ICML 2017).
 *
 *   minimise Σ wᵢ (ln Σₖ exp(β lᵢₖ) − β tᵢ),   lᵢₖ = ln pᵢₖ
 *
 * tᵢ is l of the true class. As in Platt's targets, a share 1/(N + 2) of it goes to the best other class, which keeps β
 * finite when every row is right.
 */
import type { Scores } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';

const POWERS = { least: 1 / 4, most: 32 };
/** In log-likelihood. Chance alone gives this much about one time in twenty. */
export const LEAST_GAIN = 2;

/** ln Σ exp(β l) for row i, and the mean of l under those powers, which is its derivative. */
function spread({ columns, values }: Scores, i: number, power: number): [log: number, mean: number] {
  let total = 0;
  let mean = 0;
  for (let k = i * columns; k < (i + 1) * columns; k++) {
    const each = Math.exp(power * values[k]);
    total += each;
    mean += each * values[k];
  }
  return [Math.log(total), mean / total];
}

/** From log-probabilities, each row's class and its count. There is no power if 1 does as well. */
export function fitPower(
  logs: Scores,
  codes: Int32Array,
  counts: Float64Array,
): { power?: number; loss: number } {
  const { columns, values } = logs;
  const doubt = 1 / (sum(counts) + 2);
  const targets = Float64Array.from(codes, (own, i) => {
    const row = values.subarray(i * columns, (i + 1) * columns);
    return (1 - doubt) * row[own] + doubt * Math.max(...row.filter((_, c) => c !== own));
  });
  const slope = (power: number) => sum(counts.map((w, i) => w * (spread(logs, i, power)[1] - targets[i])));
  const loss = (power: number) =>
    sum(counts.map((w, i) => w * (spread(logs, i, power)[0] - power * targets[i])));
  let { least, most } = POWERS;
  while (most > 1.002 * least) {
    const middle = Math.sqrt(least * most);
    if (slope(middle) > 0) most = middle;
    else least = middle;
  }
  const [plain, raised] = [1, least].map(loss);
  return plain - raised > LEAST_GAIN ? { power: least, loss: raised } : { loss: plain };
}

/** The log-probabilities under a power. */
export function raise(logs: Scores, power = 1): Scores {
  const totals = new Float64Array(logs.rows).map((_, i) => spread(logs, i, power)[0]);
  return { ...logs, values: logs.values.map((l, k) => power * l - totals[Math.floor(k / logs.columns)]) };
}
