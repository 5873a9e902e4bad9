// Descent on Crammer and Singer's dual, a row at a time. Weights lie class by class for dense rows, and column by
// column, `stride` apart, for sparse ones.
import { Linear, MEASURE_RIVALS, SWEEP_RIVALS } from './generated/call';
import { add, dot, increase, shuffle, value } from './linear';
import { at, double, int, madd, storeFour } from './vector';

function rival(list: usize, r: usize): usize {
  return load<u16>(at<u16>(list, r));
}

function scoreAll<T>(row: usize, places: usize, length: usize, w: usize, stride: usize, out: usize): void {
  for (let first: usize = 0; first < stride; first += 8) {
    let a = f64x2.splat(0),
      b = a,
      c = a,
      d = a;
    for (let k: usize = 0; k < length; k++) {
      const weights = at<f64>(w, int(places, k) * stride + first);
      const v = f64x2.splat(value<T>(row, k, false));
      a = madd<f64>(a, v, v128.load(weights));
      b = madd<f64>(b, v, v128.load(weights, 16));
      c = madd<f64>(c, v, v128.load(weights, 32));
      d = madd<f64>(d, v, v128.load(weights, 48));
    }
    storeFour(at<f64>(out, first), a, b, c, d);
  }
}

/** Turns the rivals' scores in `v` into the changes of their α. `record` is the row's. */
function project(list: usize, count: usize, alpha: usize, record: usize, top: f64, v: usize): void {
  const cost = double(record, 1);
  for (let r: usize = 0; r < count; r++)
    store<f64>(at<f64>(v, r), double(alpha, rival(list, r)) + (top - double(v, r)) / double(record, 2));
  let shift: f64 = -Infinity;
  for (let before = count + 1; ;) {
    let loose = <usize>(double(v, 0) + shift < cost);
    let sum = loose ? double(v, 0) : cost;
    for (let r: usize = 1; r < count; r++) {
      if (!(double(v, r) + shift < 0)) continue;
      sum += double(v, r);
      loose++;
    }
    if (loose == 0 || loose >= before) break;
    before = loose;
    shift = -sum / <f64>loose;
  }
  let own: f64 = 0;
  for (let r = count; r-- > 0;) {
    const free = double(v, r) + shift;
    const next: f64 = r > 0 ? (free < 0 ? free : 0) : free < cost ? own : cost;
    own -= next;
    store<f64>(at<f64>(v, r), next - double(alpha, rival(list, r)));
    store<f64>(at<f64>(alpha, rival(list, r)), next);
  }
}

export function rivals<T>(s: Linear, operation: usize): void {
  const indices = <usize>s.indices,
    offsets = <usize>s.offsets,
    columns = <usize>s.columns,
    classes = <usize>s.classes;
  const stride = (classes + 7) & ~7;
  const rows = <usize>s.list,
    w = <usize>s.w,
    v = <usize>s.numbers;
  const intercepts = at<f64>(w, columns * stride);
  const all = at<f64>(v, stride);
  let kept: usize = 0;
  let violators: f64 = 0;
  if (operation != MEASURE_RIVALS) shuffle(rows, <usize>s.count, <u64>s.seed);
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    const i = int(rows, k);
    const start = indices ? int(offsets, i) : i * columns;
    const length = indices ? int(offsets, i + 1) - start : columns;
    const row = at<T>(<usize>s.values, start);
    const places = at<u32>(indices, start);
    const record = at<f64>(<usize>s.records, 4 * i);
    const alpha = at<f64>(<usize>s.beta, i * classes);
    const list = at<u16>(<usize>s.revisited, i * classes);
    const cost = double(record, 1);
    const listed = operation == SWEEP_RIVALS ? <usize>double(record, 3) : classes;
    if (operation != SWEEP_RIVALS) {
      for (let r: usize = 0; r < classes; r++) store<u16>(at<u16>(list, r), <u16>r);
      store<u16>(at<u16>(list, <usize>double(record, 0)), 0);
      store<u16>(list, <u16>double(record, 0));
    }

    const together = indices != 0 && listed * 3 >= stride;
    if (together) scoreAll<T>(row, places, length, w, stride, all);
    let top: f64 = -Infinity,
      level: f64 = Infinity,
      share: f64 = 0;
    for (let r: usize = 0; r < listed; r++) {
      const c = rival(list, r);
      let score: f64 = 0;
      if (together) score = double(all, c);
      else if (!indices) score = dot<T>(row, 0, length, at<f64>(w, c * columns), false);
      else
        for (let j: usize = 0; j < length; j++)
          score += value<T>(row, j, false) * double(w, int(places, j) * stride + c);
      score += double(intercepts, c) + <f64>(r > 0);
      store<f64>(at<f64>(v, r), score);
      if (score > top) top = score;
      if (double(alpha, c) < (r ? 0 : cost) && score < level) level = score;
      share += double(alpha, c) * (score - double(v, 0));
    }
    s.visits += <f64>listed;
    s.loss += cost * (top - double(v, 0));
    s.gap += cost * (top - double(v, 0)) + share;

    const least = level - s.dropAbove;
    let left: usize = 1;
    for (let r: usize = 1; r < listed; r++) {
      if (double(v, r) < least) continue;
      store<u16>(at<u16>(list, left), <u16>rival(list, r));
      store<f64>(at<f64>(v, left++), double(v, r));
    }
    store<f64>(record, <f64>left, 24);
    if (left > <usize>(double(v, 0) < least ? 2 : 1)) store<u32>(at<u32>(rows, kept++), <u32>i);
    if (!(top > level)) continue;
    s.meanSquare += (top - level) * (top - level);
    violators++;
    if (operation == MEASURE_RIVALS || top - level < s.skipBelow) continue;

    project(list, left, alpha, record, top, v);
    for (let r: usize = 0; r < left; r++) {
      const c = rival(list, r);
      const step = double(v, r);
      if (step == 0) continue;
      increase(intercepts, c, s.one * step);
      if (!indices) add<T>(row, 0, length, at<f64>(w, c * columns), step, false);
      else
        for (let j: usize = 0; j < length; j++)
          increase(w, int(places, j) * stride + c, step * value<T>(row, j, false));
    }
  }
  s.count = <f64>kept;
  if (violators > 0) s.meanSquare /= violators;
}
