/**
 * Kernel k-means on a small sample, by Lloyd's algorithm. A centre is the mean of its members in kernel space, so
 *
 *   ‖φ(x) − centre c‖² = K(x, x) − (2/|c|) Σ_{s∈c} K(x, s) + (1/|c|²) Σ_{s,t∈c} K(s, t)
 *
 * and the nearest centre is the one with the highest closeness: the last two terms, negated.
 */
import type { Random } from '@svmlab/core';

const MOST_PASSES = 20;

export interface Centres {
  /** Each sampled row's cluster. No cluster is empty. */
  readonly members: Int32Array;
  readonly sizes: number[];
  /** ‖centre‖². */
  readonly norms: Float64Array;
}

/** k-means++: seeds are drawn in proportion to their squared distance from the seeds so far. */
function seedClusters(K: Float64Array, m: number, count: number, random: Random): Int32Array {
  const members = new Int32Array(m);
  const distances = new Float64Array(m).fill(Infinity);
  for (let c = 0, seed = random.below(m); c < count; c++) {
    let total = 0;
    for (let i = 0; i < m; i++) {
      const distance = Math.max(0, K[i * m + i] + K[seed * m + seed] - 2 * K[seed * m + i]);
      if (distance < distances[i]) [distances[i], members[i]] = [distance, c];
      total += distances[i];
    }
    if (!(total > 0)) break;
    let left = random.next() * total;
    for (seed = 0; seed < m - 1 && (left -= distances[seed]) >= 0;) seed++;
  }
  return members;
}

/** Renumbers the clusters that have members, and gives Σ_{s∈c} K(i, s) for every row and cluster with the centres. */
function describe(K: Float64Array, labels: Int32Array): Centres & { sums: Float64Array } {
  const m = labels.length;
  const numbers = new Map([...new Set(labels)].map((label, c) => [label, c]));
  const members = labels.map((label) => numbers.get(label)!);
  const sizes = new Array<number>(numbers.size).fill(0);
  const sums = new Float64Array(m * sizes.length);
  const norms = new Float64Array(sizes.length);
  for (let i = 0; i < m; i++) {
    for (let s = 0, row = i * sizes.length; s < m; s++) sums[row + members[s]] += K[i * m + s];
    sizes[members[i]]++;
    norms[members[i]] += sums[i * sizes.length + members[i]];
  }
  return { members, sizes, sums, norms: norms.map((sum, c) => sum / sizes[c] ** 2) };
}

/** Up to `count` centres for the m rows whose kernel matrix is K. */
export function findCentres(K: Float64Array, m: number, count: number, random: Random): Centres {
  let centres = describe(K, seedClusters(K, m, count, random));
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const { members, sizes, sums, norms } = centres;
    const nearest = members.map((own, i) => {
      const closeness = (c: number) => (2 * sums[i * sizes.length + c]) / sizes[c] - norms[c];
      let best = own;
      for (let c = 0, most = closeness(own); c < sizes.length; c++)
        if (closeness(c) > most) [best, most] = [c, closeness(c)];
      return best;
    });
    if (nearest.every((c, i) => c === members[i])) break;
    centres = describe(K, nearest);
  }
  return centres;
}
