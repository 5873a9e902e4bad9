// SMO with second-order selection on a block. `work` holds four arrays of `size` values: the gradient, the
// diagonal, and the penalties that stop a variable from rising and from falling.
import { blockDiagonal, blockRow } from './block-rows';
import { Descent } from './generated/call';
import { at, double, largest, madd, pinned, single, splat } from './vector';

const INDEX_MASK = 4095;
const OVERSHOOT = 0.55;

function blocked<T>(): f64 {
  return single<T>() ? -1e30 : -1e300;
}

function words<T>(value: usize): v128 {
  return single<T>() ? i32x4.splat(<i32>value) : i64x2.splat(<i64>value);
}

function laneNumbers<T>(from: usize): v128 {
  return v128.or(words<T>(from), single<T>() ? i32x4(0, 1, 2, 3) : i64x2(0, 1));
}

function tagOf<T>(best: v128): usize {
  return i32x4.extract_lane(largest<T>(best), 0) & INDEX_MASK;
}

function updateAndPick<T>(
  work: usize,
  size: usize,
  from: usize,
  to: usize,
  ki: usize,
  kj: usize,
  step: f64,
  level: f64,
): usize {
  const rise = at<T>(work, 2 * size);
  const steps = pinned(work, splat<T>(step)),
    levels = pinned(work, splat<T>(level)),
    mask = pinned(work, words<T>(INDEX_MASK)),
    stride = pinned(work, words<T>(16 / sizeof<T>()));
  let best = splat<T>(2 * blocked<T>());
  let index = laneNumbers<T>(from);
  for (let p = at<T>(0, from), end = at<T>(0, to); p < end; p += 16, index = i32x4.add(index, stride)) {
    const g = madd<T>(v128.load(work + p), v128.sub<T>(v128.load(ki + p), v128.load(kj + p)), steps);
    v128.store(work + p, g);
    const score = v128.add<T>(v128.sub<T>(levels, g), v128.load(rise + p));
    best = v128.pmax<T>(best, v128.or(v128.andnot(score, mask), index));
  }
  return tagOf<T>(best);
}

/** The best partner for i, or `size` if no pair with i violates the tolerance. */
function pickPartner<T>(
  work: usize,
  size: usize,
  from: usize,
  to: usize,
  i: usize,
  ki: usize,
  floor: f64,
  tolerance: f64,
): usize {
  const diagonal = at<T>(work, size),
    fall = at<T>(work, 3 * size);
  const gi = v128.load_splat<T>(at<T>(work, i)),
    kii = v128.load_splat<T>(at<T>(diagonal, i));
  const floors = pinned(work, splat<T>(floor)),
    zero = pinned(work, splat<T>(0)),
    mask = pinned(work, words<T>(INDEX_MASK)),
    stride = pinned(work, words<T>(16 / sizeof<T>()));
  let best = zero,
    widest = zero;
  let index = laneNumbers<T>(from);
  for (let p = at<T>(0, from), end = at<T>(0, to); p < end; p += 16, index = i32x4.add(index, stride)) {
    const slope = v128.pmax<T>(v128.add<T>(v128.sub<T>(v128.load(work + p), gi), v128.load(fall + p)), zero);
    const k = v128.load(ki + p);
    const eta = v128.pmax<T>(
      v128.sub<T>(v128.add<T>(v128.load(diagonal + p), kii), v128.add<T>(k, k)),
      floors,
    );
    widest = v128.pmax<T>(widest, slope);
    best = v128.pmax<T>(best, v128.or(v128.andnot(v128.div<T>(v128.mul<T>(slope, slope), eta), mask), index));
  }
  return <f64>v128.extract_lane<T>(largest<T>(widest), 0) > tolerance ? tagOf<T>(best) : size;
}

function markBounds<T>(d: Descent, k: usize): void {
  const size = <usize>d.size;
  const beta = double(<usize>d.beta, k);
  store<T>(at<T>(<usize>d.work, 2 * size + k), <T>(beta < double(<usize>d.upper, k) ? 0 : blocked<T>()));
  store<T>(at<T>(<usize>d.work, 3 * size + k), <T>(beta > double(<usize>d.lower, k) ? 0 : blocked<T>()));
}

function read<T>(base: usize, index: usize): f64 {
  return <f64>load<T>(at<T>(base, index));
}

/** Moves the best pair in [from, to) that has i. Gives its j and leaves its length in `d.steps`, or gives `size`. */
function stepPair<T>(d: Descent, from: usize, to: usize, i: usize): usize {
  const size = <usize>d.size,
    work = <usize>d.work,
    beta = <usize>d.beta;
  if (i >= size || read<T>(work, 2 * size + i) != 0) return size;
  const ki = blockRow<T>(d, i);
  const floor = abs(read<T>(work, size + i)) * (single<T>() ? 1e-6 : 1e-14) + (single<T>() ? 1e-20 : 1e-100);
  const j = pickPartner<T>(work, size, from, to, i, ki, floor, d.tolerance);
  if (j >= size || read<T>(work, 3 * size + j) != 0 || !(read<T>(work, j) > read<T>(work, i))) return size;

  const own = read<T>(work, size + i) + read<T>(work, size + j);
  const eta = own - 2 * read<T>(ki, j);
  const stretch = eta > 0 && eta < own ? 1 + OVERSHOOT * (1 - eta / own) : 1;
  const top = double(<usize>d.upper, i),
    bottom = double(<usize>d.lower, j);
  const headroom = top - double(beta, i),
    footroom = double(beta, j) - bottom;
  const step = min(
    min((stretch * (read<T>(work, j) - read<T>(work, i))) / (eta > floor ? eta : floor), headroom),
    footroom,
  );
  const hair = 1e-14 * (abs(double(beta, i)) + abs(double(beta, j)) + step);
  store<f64>(at<f64>(beta, i), headroom - step <= hair ? top : double(beta, i) + step);
  store<f64>(at<f64>(beta, j), footroom - step <= hair ? bottom : double(beta, j) - step);
  markBounds<T>(d, i);
  markBounds<T>(d, j);
  d.steps = step;
  return j;
}

export function descend<T>(d: Descent): void {
  const size = <usize>d.size,
    split = <usize>d.split,
    work = <usize>d.work;
  const diagonal = at<T>(work, size);
  blockDiagonal<T>(d, diagonal);
  for (let k: usize = 0; k < size; k++) {
    store<T>(at<T>(work, k), <T>double(<usize>d.gradient, k));

    markBounds<T>(d, k);
  }
  const groups = split < size ? 2 : 1;
  let first0 = updateAndPick<T>(work, size, 0, split, diagonal, diagonal, 0, 0);
  let first1 = updateAndPick<T>(work, size, split, size, diagonal, diagonal, 0, 0);
  let level0: f64 = 0,
    level1: f64 = 0,
    steps: f64 = 0;
  for (let c = 0, settled = 0; settled < groups && steps < d.mostSteps; c = groups - 1 - c) {
    settled++;
    const i = c ? first1 : first0;
    const j = stepPair<T>(d, c ? split : 0, c ? size : split, i);
    if (j == size) continue;
    if (c) level1 = read<T>(work, i);
    else level0 = read<T>(work, i);
    const ki = blockRow<T>(d, i),
      kj = blockRow<T>(d, j);
    first0 = updateAndPick<T>(work, size, 0, split, ki, kj, d.steps, level0);
    if (groups == 2) first1 = updateAndPick<T>(work, size, split, size, ki, kj, d.steps, level1);
    steps++;
    settled = 0;
  }
  d.steps = steps;
}
