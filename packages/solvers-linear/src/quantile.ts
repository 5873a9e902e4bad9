/** Weighted quantiles, in time that is linear in the number of values. */

/** Sums of weights that differ by less than this share are equal but for rounding. */
const SAME_WEIGHT = 1e-12;
const BUCKETS = 1024;

/** The least value such that those up to it weigh `wanted`, by Hoare's selection. It reorders both arrays. */
function quantile(values: number[], weights: number[], wanted: number): number {
  function swap(a: number, b: number): void {
    const value = values[a];
    const weight = weights[a];
    values[a] = values[b];
    weights[a] = weights[b];
    values[b] = value;
    weights[b] = weight;
  }
  for (let from = 0, to = values.length; ;) {
    const pivot = values[(from + to) >>> 1];
    let less = from;
    let more = to;
    let below = 0;
    let equal = 0;
    for (let k = from; k < more;) {
      if (values[k] < pivot) {
        below += weights[k];
        swap(k++, less++);
      } else if (values[k] > pivot) swap(k, --more);
      else equal += weights[k++];
    }
    if (less > from && wanted <= below) to = less;
    else if (more === to || wanted <= below + equal) return pivot;
    else {
      wanted -= below + equal;
      from = more;
    }
  }
}

/** Each value's place among buckets of equal width. If they have no width, all are in the first. */
function bucketsOf(values: Float64Array): Uint16Array {
  let least = Infinity;
  let most = -Infinity;
  for (let k = 0; k < values.length; k++) {
    if (values[k] < least) least = values[k];
    if (values[k] > most) most = values[k];
  }
  const buckets = new Uint16Array(values.length);
  const scale = (BUCKETS - 1) / (most - least);
  for (let k = 0; k < values.length; k++) buckets[k] = (values[k] - least) * scale;
  return buckets;
}

/**
 * The value such that those up to it weigh `wanted`. Where they weigh exactly that, it is halfway from there to the next.
 * Selection mispredicts every other branch, so a histogram first narrows it to the buckets that can hold the answer.
 */
export function middleQuantile(values: Float64Array, weights: Float64Array, wanted: number): number {
  const low = wanted * (1 - SAME_WEIGHT);
  const high = wanted * (1 + SAME_WEIGHT);
  const buckets = bucketsOf(values);
  const masses = new Float64Array(BUCKETS);
  for (let k = 0; k < values.length; k++) masses[buckets[k]] += weights[k];
  const top = masses.findLastIndex((mass) => mass > 0);
  let first = 0;
  let below = 0;
  while (first < top && below + masses[first] < low) below += masses[first++];
  let last = first;
  for (let upTo = below + masses[first]; last < top && upTo < high;) upTo += masses[++last];

  const near: number[] = [];
  const nearWeights: number[] = [];
  for (let k = 0; k < values.length; k++) {
    if ((buckets[k] - first) >>> 0 > last - first) continue;
    near.push(values[k]);
    nearWeights.push(weights[k]);
  }
  return (quantile(near, nearWeights, low - below) + quantile(near, nearWeights, high - below)) / 2;
}
