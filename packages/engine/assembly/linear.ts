// Rows against a weight vector, for the linear solvers. T is only how the rows' values are stored: all arithmetic is
// float64. A row is given by the addresses of its values and of its columns (0 if it is dense), and its length.
import {
  ADD_OUTER_PRODUCTS,
  ADD_SQUARES,
  JOINT_CLASSES,
  Linear,
  MOST_REVISITS,
  SCORE_SQUARES,
  SWEEP_COORDINATES,
} from './generated/call';
import { at, double, int, madd, single, splat, storeFour, total } from './vector';

export function value<T>(values: usize, k: usize, squares: bool): f64 {
  const v = <f64>load<T>(at<T>(values, k));
  return squares ? v * v : v;
}

function pair<T>(values: usize, k: usize): v128 {
  return single<T>()
    ? f64x2.promote_low_f32x4(v128.load64_zero(at<T>(values, k)))
    : v128.load(at<T>(values, k));
}

export function increase(base: usize, index: usize, amount: f64): void {
  store<f64>(at<f64>(base, index), double(base, index) + amount);
}

export function dot<T>(values: usize, indices: usize, length: usize, w: usize, squares: bool): f64 {
  let k: usize = 0;
  let sum: f64 = 0;
  if (!squares && indices) {
    for (; k + 4 <= length; k += 4) {
      const p = at<u32>(indices, k);
      const v = at<T>(values, k);
      sum +=
        <f64>load<T>(v) * double(w, load<u32>(p)) +
        <f64>load<T>(v, sizeof<T>()) * double(w, load<u32>(p, 4)) +
        (<f64>load<T>(v, 2 * sizeof<T>()) * double(w, load<u32>(p, 8)) +
          <f64>load<T>(v, 3 * sizeof<T>()) * double(w, load<u32>(p, 12)));
    }
  } else if (!squares) {
    let a = f64x2.splat(0);
    let b = a;
    for (; k + 4 <= length; k += 4) {
      a = madd<f64>(a, pair<T>(values, k), v128.load(at<f64>(w, k)));
      b = madd<f64>(b, pair<T>(values, k + 2), v128.load(at<f64>(w, k), 16));
    }
    sum = total<f64>(f64x2.add(a, b));
  }
  for (; k < length; k++) sum += value<T>(values, k, squares) * double(w, indices ? int(indices, k) : k);
  return sum;
}

export function add<T>(
  values: usize,
  indices: usize,
  length: usize,
  w: usize,
  factor: f64,
  squares: bool,
): void {
  let k: usize = 0;
  if (!squares && indices) {
    for (; k + 4 <= length; k += 4) {
      const p = at<u32>(indices, k);
      const v = at<T>(values, k);
      const p0 = at<f64>(w, load<u32>(p)),
        p1 = at<f64>(w, load<u32>(p, 4)),
        p2 = at<f64>(w, load<u32>(p, 8)),
        p3 = at<f64>(w, load<u32>(p, 12));
      const s0 = load<f64>(p0) + factor * <f64>load<T>(v),
        s1 = load<f64>(p1) + factor * <f64>load<T>(v, sizeof<T>()),
        s2 = load<f64>(p2) + factor * <f64>load<T>(v, 2 * sizeof<T>()),
        s3 = load<f64>(p3) + factor * <f64>load<T>(v, 3 * sizeof<T>());
      store<f64>(p0, s0);
      store<f64>(p1, s1);
      store<f64>(p2, s2);
      store<f64>(p3, s3);
    }
  } else if (!squares) {
    for (const factors = f64x2.splat(factor); k + 2 <= length; k += 2)
      v128.store(at<f64>(w, k), madd<f64>(v128.load(at<f64>(w, k)), factors, pair<T>(values, k)));
  }
  for (; k < length; k++) increase(w, indices ? int(indices, k) : k, factor * value<T>(values, k, squares));
}

function addOuterProduct<T>(s: Linear, values: usize, indices: usize, length: usize, factor: f64): void {
  const out = <usize>s.w;
  const side = <usize>s.columns + 1;
  for (let j: usize = 0; j < length; j++) {
    const v = value<T>(values, j, false);
    if (v != 0)
      add<T>(values, indices, j + 1, at<f64>(out, (indices ? int(indices, j) : j) * side), factor * v, false);
  }
  if (s.one == 0) return;
  add<T>(values, indices, length, at<f64>(out, (side - 1) * side), factor, false);
  increase(out, side * side - 1, factor);
}

function products<T>(s: Linear, operation: usize): void {
  const values = <usize>s.values,
    indices = <usize>s.indices,
    offsets = <usize>s.offsets,
    columns = <usize>s.columns;
  const list = <usize>s.list,
    numbers = <usize>s.numbers,
    w = <usize>s.w;
  const intercept = s.one * double(w, columns);
  let sum: f64 = 0;
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    const i = list ? int(list, k) : k;
    const start = indices ? int(offsets, i) : i * columns;
    const length = indices ? int(offsets, i + 1) - start : columns;
    const row = at<T>(values, start);
    const places = indices ? at<u32>(indices, start) : 0;
    if (operation <= SCORE_SQUARES) {
      store<f64>(at<f64>(numbers, k), intercept + dot<T>(row, places, length, w, operation == SCORE_SQUARES));
      continue;
    }
    const factor = double(numbers, k);
    if (factor == 0) continue;
    if (operation == ADD_OUTER_PRODUCTS) {
      addOuterProduct<T>(s, row, places, length, factor);
    } else {
      add<T>(row, places, length, w, factor, operation == ADD_SQUARES);
      sum += factor;
    }
  }
  increase(w, columns, s.one * sum);
}

export function shuffle(list: usize, count: usize, state: u64): void {
  for (let k = count; k > 1; k--) {
    // In halves, because JavaScript's tools would round a literal of 64 bits.
    state = state * (((<u64>0x5851f42d) << 32) | 0x4c957f2d) + (((<u64>0x14057b7e) << 32) | 0xf767814f);
    const other = <usize>(((state >> 32) * <u64>k) >> 32);
    const row = int(list, other);
    store<u32>(at<u32>(list, other), <u32>int(list, k - 1));
    store<u32>(at<u32>(list, k - 1), <u32>row);
  }
}

/** Steps once on each listed row. Lists in `revisited`, which may be `list`, those that moved far, and counts them. */
function visit<T>(s: Linear, list: usize, count: usize, first: bool): usize {
  const values = <usize>s.values,
    indices = <usize>s.indices,
    offsets = <usize>s.offsets,
    columns = <usize>s.columns;
  const revisited = <usize>s.revisited,
    records = <usize>s.records,
    beta = <usize>s.beta,
    w = <usize>s.w;
  const regression = s.regression != 0,
    squared = s.squaredLoss != 0,
    epsilon = s.epsilon;
  let gap: f64 = 0,
    squares: f64 = 0,
    violators: f64 = 0;
  let kept: usize = 0;
  let moved: usize = 0;
  shuffle(list, count, <u64>(s.seed + s.visits));
  for (let k: usize = 0; k < count; k++) {
    const i = int(list, k);
    store<u32>(at<u32>(list, kept++), <u32>i);
    const start = indices ? int(offsets, i) : i * columns;
    const length = indices ? int(offsets, i + 1) - start : columns;
    const row = at<T>(values, start);
    const places = indices ? at<u32>(indices, start) : 0;
    const y = double(records, 4 * i),
      cost = double(records, 4 * i + 1),
      stiffness = double(records, 4 * i + 2);
    const old = double(beta, i);
    const size = abs(old);
    const error = y - (s.one * double(w, columns) + dot<T>(row, places, length, w, false));
    const excess = (regression ? abs(error) : y * error) - epsilon;
    const outward = (old > 0 ? error : -error) - epsilon;
    let violation = excess;
    if (old != 0)
      violation = squared ? abs(outward - size / (2 * cost)) : size == cost ? -outward : abs(outward);
    if (violation <= 0) {
      if (first && violation < -s.dropAbove) kept--;
      continue;
    }
    const loss: f64 = excess > 0 ? excess : 0;
    gap +=
      (squared ? cost * loss * loss + (old * old) / (4 * cost) : cost * loss) - old * error + epsilon * size;
    squares += violation * violation;
    violators++;
    if (violation < s.skipBelow) continue;

    const pull = error + stiffness * old;
    const sign: f64 = regression ? (pull < 0 ? -1 : 1) : y;
    const reach = sign * pull - epsilon;
    const step: f64 = reach > 0 ? reach / (squared ? stiffness + 0.5 / cost : stiffness) : 0;
    const next = sign * (squared || step < cost ? step : cost);
    store<f64>(at<f64>(beta, i), next);
    add<T>(row, places, length, w, next - old, false);
    increase(w, columns, s.interceptRate * (next - old));
    if (abs(next - old) * stiffness > s.revisitAbove) store<u32>(at<u32>(revisited, moved++), <u32>i);
  }
  s.visits += <f64>count;
  if (!first) return moved;
  s.count = <f64>kept;
  s.gap = gap;
  s.meanSquare = violators > 0 ? squares / violators : 0;
  return moved;
}

function sweepCoordinates<T>(s: Linear): void {
  const mostVisits = 2 * s.count;
  let count = visit<T>(s, <usize>s.list, <usize>s.count, true);
  for (let turn: usize = 0; turn < MOST_REVISITS && count > 1 && s.visits < mostVisits; turn++)
    count = visit<T>(s, <usize>s.revisited, count, false);
}

/** The step in β of the four joint classes whose scores are z, and whose shares and positives are at these addresses. */
function stepFour(s: Linear, record: usize, z: v128, shares: usize, positives: usize): v128 {
  const zero = splat<f32>(0);
  const one = splat<f32>(1);
  const most = splat<f32>(s.squaredLoss != 0 ? Infinity : 1);
  const stiffness = splat<f32>(double(record, 1) * double(record, 2));
  const y = v128.bitselect(
    one,
    f32x4.neg(one),
    f32x4.eq(v128.load(positives), splat<f32>(double(record, 0))),
  );
  const old = f32x4.pmin(most, f32x4.pmax(zero, v128.load(shares)));
  const pull = madd<f32>(f32x4.sub(one, f32x4.mul(y, z)), stiffness, old);
  const share = f32x4.div(pull, f32x4.add(stiffness, splat<f32>(s.squaredLoss / 2)));
  v128.store(shares, share);
  const next = f32x4.pmin(most, f32x4.pmax(zero, share));
  return f32x4.mul(f32x4.mul(y, splat<f32>(double(record, 1))), f32x4.sub(next, old));
}

function addJoint(to: usize, factor: v128, a: v128, b: v128, c: v128, d: v128): void {
  storeFour(
    to,
    madd<f32>(v128.load(to), factor, a),
    madd<f32>(v128.load(to, 16), factor, b),
    madd<f32>(v128.load(to, 32), factor, c),
    madd<f32>(v128.load(to, 48), factor, d),
  );
}

function sweepClasses<T>(s: Linear): void {
  const values = <usize>s.values,
    indices = <usize>s.indices,
    offsets = <usize>s.offsets;
  const list = <usize>s.list,
    positives = <usize>s.positives,
    w = <usize>s.w;
  const intercepts = at<f32>(w, <usize>s.columns * JOINT_CLASSES);
  shuffle(list, <usize>s.count, <u64>s.seed);
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    const i = int(list, k);
    const end = int(offsets, i + 1);
    let a = v128.load(intercepts),
      b = v128.load(intercepts, 16),
      c = v128.load(intercepts, 32),
      d = v128.load(intercepts, 48);
    for (let j = int(offsets, i); j < end; j++) {
      const weights = at<f32>(w, int(indices, j) * JOINT_CLASSES);
      const v = splat<f32>(value<T>(values, j, false));
      a = madd<f32>(a, v, v128.load(weights));
      b = madd<f32>(b, v, v128.load(weights, 16));
      c = madd<f32>(c, v, v128.load(weights, 32));
      d = madd<f32>(d, v, v128.load(weights, 48));
    }
    const record = at<f64>(<usize>s.records, 4 * i);
    const shares = at<f32>(<usize>s.beta, i * JOINT_CLASSES);
    a = stepFour(s, record, a, shares, positives);
    b = stepFour(s, record, b, shares + 16, positives + 16);
    c = stepFour(s, record, c, shares + 32, positives + 32);
    d = stepFour(s, record, d, shares + 48, positives + 48);
    if (!v128.any_true(f32x4.abs(v128.or(v128.or(a, b), v128.or(c, d))))) continue;
    for (let j = int(offsets, i); j < end; j++)
      addJoint(
        at<f32>(w, int(indices, j) * JOINT_CLASSES),
        splat<f32>(value<T>(values, j, false)),
        a,
        b,
        c,
        d,
      );
    addJoint(intercepts, splat<f32>(s.interceptRate), a, b, c, d);
  }
}

export function linear<T>(s: Linear, operation: usize): void {
  if (operation <= ADD_OUTER_PRODUCTS) products<T>(s, operation);
  else if (operation == SWEEP_COORDINATES) sweepCoordinates<T>(s);
  else sweepClasses<T>(s);
}
