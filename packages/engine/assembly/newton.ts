// A whole truncated Newton solve. Its work area holds five vectors of weights, and then six numbers for each row.
import { Linear, MOST_NEWTON_STEPS } from './generated/call';
import { add, dot, increase } from './linear';
import { at, double, int } from './vector';

const RESIDUAL: usize = 0,
  STEP: usize = 1,
  SCALES: usize = 2,
  ALONG: usize = 3,
  BENT: usize = 4;
const Y: usize = 0,
  COST: usize = 1,
  Z: usize = 2,
  DZ: usize = 3,
  BETA: usize = 4,
  H: usize = 5;

function vector(s: Linear, which: usize): usize {
  return at<f64>(<usize>s.numbers, which * (<usize>s.columns + 1));
}

function byRow(s: Linear, which: usize): usize {
  return at<f64>(vector(s, 5), which * <usize>s.count);
}

function put(base: usize, index: usize, value: f64): void {
  store<f64>(at<f64>(base, index), value);
}

function inner(a: usize, b: usize, length: usize): f64 {
  return dot<f64>(a, 0, length, b, false);
}

/** e^−a for a ≥ 0. */
function decay(a: f64): f64 {
  const t = min<f64>(a, 50) / -256;
  let power: f64 = 1 / 39916800.0;
  power =
    ((((power * t + 1 / 3628800.0) * t + 1 / 362880.0) * t + 1 / 40320.0) * t + 1 / 5040.0) * t + 1 / 720.0;
  power = (((((power * t + 1 / 120.0) * t + 1 / 24.0) * t + 1 / 6.0) * t + 0.5) * t + 1) * t + 1;
  for (let k = 0; k < 8; k++) power *= power;
  return power;
}

function respond(s: Linear, t: f64): void {
  const ys = byRow(s, Y),
    costs = byRow(s, COST),
    z = byRow(s, Z),
    dz = byRow(s, DZ),
    beta = byRow(s, BETA),
    h = byRow(s, H);
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    const y = double(ys, k);
    const cost = double(costs, k);
    const score = double(z, k) + t * double(dz, k);
    if (s.squaredLoss) {
      const sign = copysign<f64>(1, s.regression ? y - score : y);
      const excess = sign * (y - score) - s.epsilon;
      put(h, k, cost * (1 + copysign<f64>(1, excess)));
      put(beta, k, double(h, k) * sign * excess);
    } else {
      const odds = decay(abs(score));
      const likelier = 1 / (1 + odds);
      put(beta, k, cost * y * likelier * (y * score > 0 ? odds : 1));
      put(h, k, cost * odds * likelier * likelier);
    }
  }
}

/** With no `factors`, writes the scores of `through` to `out`. Otherwise out += Σ factor · xᵢ, each times any such score. */
function pass<T>(s: Linear, factors: usize, through: usize, out: usize, squares: bool): void {
  const indices = <usize>s.indices,
    offsets = <usize>s.offsets,
    columns = <usize>s.columns;
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    let factor: f64 = factors ? double(factors, k) : 1;
    if (factor == 0) continue;
    const i = int(<usize>s.list, k);
    const start = indices ? int(offsets, i) : i * columns;
    const length = indices ? int(offsets, i + 1) - start : columns;
    const row = at<T>(<usize>s.values, start);
    const places = indices ? at<u32>(indices, start) : 0;
    if (through) factor *= s.one * double(through, columns) + dot<T>(row, places, length, through, false);
    if (!factors) {
      put(out, k, factor);
      continue;
    }
    add<T>(row, places, length, out, factor, squares);
    increase(out, columns, s.one * factor);
  }
}

function findStep<T>(s: Linear, enough: f64): void {
  const side = <usize>s.columns + 1;
  const r = vector(s, RESIDUAL),
    step = vector(s, STEP),
    m = vector(s, SCALES),
    along = vector(s, ALONG),
    bent = vector(s, BENT);
  for (let j: usize = 0; j < 2 * side; j++) put(step, j, 0);
  pass<T>(s, byRow(s, H), 0, m, true);
  for (let j: usize = 0; j < side; j++) {
    put(m, j, 1 / (1 + 0.01 * double(m, j)));
    put(along, j, double(m, j) * double(r, j));
  }
  for (let iteration = 0, size = inner(along, r, side); iteration < 500; iteration++) {
    for (let j: usize = 0; j < side; j++) put(bent, j, double(along, j));
    put(bent, side - 1, double(along, side - 1) * (1 - s.free + 1e-9));
    pass<T>(s, byRow(s, H), along, bent, false);
    const length = size / inner(along, bent, side);
    add<f64>(along, 0, side, step, length, false);
    add<f64>(bent, 0, side, r, -length, false);
    if (!(inner(r, r, side) > enough)) return;
    for (let j: usize = 0; j < side; j++) put(bent, j, double(m, j) * double(r, j));
    const next = inner(bent, r, side);
    const ratio = next / size;
    for (let j: usize = 0; j < side; j++) put(along, j, double(bent, j) + ratio * double(along, j));
    size = next;
  }
}

function searchLine(s: Linear): f64 {
  const count = <usize>s.count;
  const penalised = <usize>(s.columns + 1 - s.free);
  const dz = byRow(s, DZ);
  const h = byRow(s, H);
  const ws = inner(<usize>s.w, vector(s, STEP), penalised);
  const ss = inner(vector(s, STEP), vector(s, STEP), penalised);
  const first = ws - inner(byRow(s, BETA), dz, count);
  let t: f64 = first < 0 ? 1 : 0;
  for (let trial = 0, low: f64 = 0, high: f64 = 4; t > 0; trial++) {
    respond(s, t);
    const slope = ws + t * ss - inner(byRow(s, BETA), dz, count);
    if (slope < 0) low = t;
    else high = t;
    if (!(abs(slope) > -0.1 * first) || low > 3.6 || trial == 60) break;
    let curvature = ss;
    for (let k: usize = 0; k < count; k++) curvature += double(h, k) * double(dz, k) * double(dz, k);
    t -= slope / curvature;
    if (!(t > low && t < high)) t = (low + high) / 2;
  }
  return t;
}

export function newton<T>(s: Linear): void {
  const count = <usize>s.count;
  const side = <usize>s.columns + 1;
  const w = <usize>s.w;
  const r = vector(s, RESIDUAL);
  for (let k: usize = 0; k < count; k++) {
    const record = at<f64>(<usize>s.records, 4 * int(<usize>s.list, k));
    const positive = double(record, 0) == s.positive;
    put(byRow(s, Y), k, s.regression ? double(record, 0) : positive ? 1 : -1);
    put(byRow(s, COST), k, double(record, 1) * (positive ? s.positiveFactor : s.factor));
    put(byRow(s, DZ), k, 0);
  }
  pass<T>(s, 0, w, byRow(s, Z), false);
  respond(s, 0);
  for (const enough = s.tolerance * s.tolerance; ; s.visits++) {
    for (let j: usize = 0; j < side; j++) put(r, j, -double(w, j));
    if (s.free) put(r, side - 1, 0);
    pass<T>(s, byRow(s, BETA), 0, r, false);
    s.gap = inner(r, r, side);
    if (!(s.gap > enough) || s.visits == <f64>MOST_NEWTON_STEPS) return;
    findStep<T>(s, max(s.gap / 100, enough / 2));
    pass<T>(s, 0, vector(s, STEP), byRow(s, DZ), false);
    const t = searchLine(s);
    if (t == 0) return;
    add<f64>(vector(s, STEP), 0, side, w, t, false);
    add<f64>(byRow(s, DZ), 0, count, byRow(s, Z), t, false);
  }
}
