// Steps on pairs of rows, which keep Σβ.
import { Linear } from './generated/call';
import { add, dot, increase, shuffle, value } from './linear';
import { at, double, int } from './vector';

function startOf(s: Linear, i: usize): usize {
  return s.indices ? int(<usize>s.offsets, i) : i * <usize>s.columns;
}

function placesOf(s: Linear, start: usize): usize {
  return s.indices ? at<u32>(<usize>s.indices, start) : 0;
}

/** Between the rows whose values are those from a to `endOfA`, and from b to `endOfB`. */
function squaredDistance<T>(s: Linear, a: usize, endOfA: usize, b: usize, endOfB: usize): f64 {
  const values = <usize>s.values;
  const indices = <usize>s.indices;
  let sum: f64 = 0;
  while (a < endOfA || b < endOfB) {
    const left = a == endOfA ? usize.MAX_VALUE : indices ? int(indices, a) : 0;
    const right = b == endOfB ? usize.MAX_VALUE : indices ? int(indices, b) : 0;
    const difference =
      (left <= right ? value<T>(values, a++, false) : 0) - (right <= left ? value<T>(values, b++, false) : 0);
    sum += difference * difference;
  }
  return sum;
}

export function exchange<T>(s: Linear): void {
  const takers = <usize>s.list,
    givers = <usize>s.revisited,
    takerCount = <usize>s.count,
    giverCount = <usize>s.giverCount;
  const values = <usize>s.values,
    records = <usize>s.records,
    beta = <usize>s.beta,
    w = <usize>s.w;
  shuffle(takers, takerCount, <u64>s.seed);
  shuffle(givers, giverCount, <u64>s.seed + 1);
  for (let k: usize = 0; k < takerCount || k < giverCount; k++) {
    const i = int(takers, k % takerCount);
    const j = int(givers, k % giverCount);
    const cost = double(records, 4 * i + 1);
    const room = cost - double(beta, i);
    const most = min(room, double(beta, j));
    if (!(most > 0)) continue;
    const a = startOf(s, i),
      endOfA = startOf(s, i + 1),
      b = startOf(s, j),
      endOfB = startOf(s, j + 1);
    const slope =
      dot<T>(at<T>(values, b), placesOf(s, b), endOfB - b, w, false) -
      dot<T>(at<T>(values, a), placesOf(s, a), endOfA - a, w, false);
    if (!(slope > 0)) continue;
    const long = slope >= 2 * most * (double(records, 4 * i + 2) + double(records, 4 * j + 2));
    const step = long ? most : min(most, slope / squaredDistance<T>(s, a, endOfA, b, endOfB));
    store<f64>(at<f64>(beta, i), step == room ? cost : double(beta, i) + step);
    increase(beta, j, -step);
    add<T>(at<T>(values, a), placesOf(s, a), endOfA - a, w, step, false);
    add<T>(at<T>(values, b), placesOf(s, b), endOfB - b, w, -step, false);
  }
}
