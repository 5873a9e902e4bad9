// Wide tiles: a matrix product in which four sources at a time meet a strip of the targets, two vectors across. Such a
// bundle of sources is staged with only the columns that it uses: each is its offset in a strip, and then four values.
// The scratch area holds the targets' norms, four spare rows, and the strips.
import { boxLength, lessSquare } from './dense-tile';
import { GROUP, Sweep, TILE } from './generated/call';
import { LAPLACIAN } from './kernel';
import { at, double, int, madd, single, splat, total } from './vector';

export const BUNDLE: usize = 4;
export const STRIP_BYTES: usize = 32;
const SMALL_NORMS: f64 = 32;

export function bundleAt<T>(s: Sweep, first: usize): usize {
  return at<T>(<usize>s.staged, (first / BUNDLE) * (BUNDLE + 1) * boxLength(s));
}

export function valueAt(s: Sweep, k: usize): f64 {
  return s.single ? <f64>load<f32>(at<f32>(<usize>s.values, k)) : double(<usize>s.values, k);
}

function spread<T>(s: Sweep, row: usize, to: usize): void {
  const columns = <usize>s.columns;
  const origin = <usize>s.origin;
  const indices = <usize>s.indices;
  const scale = splat<f64>(s.scale);
  const singles = s.single != 0;
  const from = <usize>s.values + row * columns * (singles ? 4 : 8);
  let c: usize = 0;
  for (; c + 2 <= columns; c += 2) {
    let pair = splat<f64>(0);
    if (!indices)
      pair = singles
        ? f64x2.promote_low_f32x4(v128.load64_zero(at<f32>(from, c)))
        : v128.load(at<f64>(from, c));
    pair = f64x2.mul(f64x2.sub(pair, v128.load(at<f64>(origin, c))), scale);
    if (single<T>()) v128.store64_lane(at<T>(to, c), f32x4.demote_f64x2_zero(pair), 0);
    else v128.store(at<T>(to, c), pair);
  }
  for (const end = boxLength(s); c < end; c++) {
    const value = c >= columns ? 0 : (indices ? 0 : valueAt(s, row * columns + c)) - double(origin, c);
    store<T>(at<T>(to, c), <T>(value * s.scale));
  }
  if (!indices) return;
  for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++)
    store<T>(at<T>(to, int(indices, k)), <T>((valueAt(s, k) - double(origin, int(indices, k))) * s.scale));
}

export function wideNorms<T>(s: Sweep, scratch: usize): void {
  const end = at<T>(scratch, boxLength(s));
  for (let row: usize = 0; row < <usize>s.sourceCount; row++) {
    spread<T>(s, row, scratch);
    let sum = splat<T>(0);
    for (let p = scratch; p < end; p += 16) sum = madd<T>(sum, v128.load(p), v128.load(p));
    store<f64>(at<f64>(<usize>s.norms, row), total<T>(sum));
  }
}

export function stageWide<T>(s: Sweep, group: usize, spare: usize): void {
  const length = boxLength(s);
  const rowBytes = length << alignof<T>();
  const factor = <T>(s.distances ? 2 : 1);
  for (let first = group; first < min(group + GROUP, <usize>s.sourceCount); first += BUNDLE) {
    for (let r: usize = 0; r < BUNDLE; r++)
      spread<T>(s, int(<usize>s.sources, min(first + r, <usize>s.sourceCount - 1)), spare + r * rowBytes);
    let entry = bundleAt<T>(s, first);
    for (let c: usize = 0, p = spare; c < length; c++, p += sizeof<T>()) {
      const a = load<T>(p),
        b = load<T>(p + rowBytes),
        e = load<T>(p + 2 * rowBytes),
        f = load<T>(p + 3 * rowBytes);
      store<u32>(entry, <u32>(c * STRIP_BYTES));
      store<T>(entry, a * factor, sizeof<T>());
      store<T>(entry, b * factor, 2 * sizeof<T>());
      store<T>(entry, e * factor, 3 * sizeof<T>());
      store<T>(entry, f * factor, 4 * sizeof<T>());
      entry += <usize>(abs(a) + abs(b) + abs(e) + abs(f) != 0) * (BUNDLE + 1) * sizeof<T>();
    }
    // `boxes` holds where each bundle ends.
    store<u32>(at<u32>(<usize>s.boxes, first / BUNDLE), <u32>entry);
  }
}

export function loadWide<T>(s: Sweep, rows: usize, count: usize, norms: usize): void {
  const length = boxLength(s);
  const spare = at<T>(norms, TILE);
  const panel = at<T>(spare, BUNDLE * length);
  const width = STRIP_BYTES / sizeof<T>();
  for (let lane: usize = 0; lane < TILE; lane++) {
    const row = int(rows, min(lane, count - 1));
    spread<T>(s, row, spare);
    store<T>(at<T>(norms, lane), <T>double(<usize>s.norms, row));
    let to = at<T>(panel + (lane / width) * length * STRIP_BYTES, lane % width);
    for (let p = spare, end = at<T>(spare, length); p < end; p += 2 * sizeof<T>(), to += 2 * STRIP_BYTES) {
      store<T>(to, load<T>(p));
      store<T>(to, load<T>(p, sizeof<T>()), STRIP_BYTES);
    }
  }
}

export function storeTwo(to: usize, a: v128, b: v128): void {
  v128.store(to, a);
  v128.store(to, b, 16);
}

function multiplyBundle<T>(strip: usize, entry: usize, end: usize, out: usize): void {
  let a0 = splat<T>(0),
    a1 = a0,
    b0 = a0,
    b1 = a0,
    c0 = a0,
    c1 = a0,
    d0 = a0,
    d1 = a0;
  for (; entry != end; entry += (BUNDLE + 1) * sizeof<T>()) {
    const u = strip + load<u32>(entry);
    const left = v128.load(u);
    const right = v128.load(u, 16);
    let z = v128.load_splat<T>(entry, sizeof<T>());
    a0 = madd<T>(a0, left, z);
    a1 = madd<T>(a1, right, z);
    z = v128.load_splat<T>(entry, 2 * sizeof<T>());
    b0 = madd<T>(b0, left, z);
    b1 = madd<T>(b1, right, z);
    z = v128.load_splat<T>(entry, 3 * sizeof<T>());
    c0 = madd<T>(c0, left, z);
    c1 = madd<T>(c1, right, z);
    z = v128.load_splat<T>(entry, 4 * sizeof<T>());
    d0 = madd<T>(d0, left, z);
    d1 = madd<T>(d1, right, z);
  }
  storeTwo(out, a0, a1);
  storeTwo(at<T>(out, TILE), b0, b1);
  storeTwo(at<T>(out, 2 * TILE), c0, c1);
  storeTwo(at<T>(out, 3 * TILE), d0, d1);
}

/** Takes both norms from a vector of dot products, and says whether that has spoiled any distance. */
function subtractNorms<T>(out: usize, targetNorms: usize, sourceNorm: v128, smallNorms: v128): bool {
  const norms = v128.add<T>(v128.load(targetNorms), sourceNorm);
  const value = v128.sub<T>(v128.load(out), norms);
  v128.store(out, value);
  return v128.any_true(
    v128.andnot(v128.gt<T>(norms, smallNorms), v128.gt<T>(v128.mul<T>(value, splat<T>(-16)), norms)),
  );
}

/** −‖u − v‖² from differences, for source `r` of a bundle. */
function subtractSource<T>(
  strip: usize,
  length: usize,
  entry: usize,
  end: usize,
  r: usize,
  out: usize,
): void {
  let left = splat<T>(0);
  let right = left;
  for (let p: usize = 0; p < length * STRIP_BYTES; p += STRIP_BYTES) {
    const used = entry != end && int(entry, 0) == p;
    const z = splat<T>(used ? <f64>load<T>(at<T>(entry, r + 1)) / 2 : 0);
    if (used) entry += (BUNDLE + 1) * sizeof<T>();
    left = lessSquare<T>(left, v128.sub<T>(v128.load(strip + p), z));
    right = lessSquare<T>(right, v128.sub<T>(v128.load(strip + p, 16), z));
  }
  storeTwo(out, left, right);
}

export function wideGroup<T>(s: Sweep, norms: usize, first: usize, count: usize, values: usize): void {
  const length = boxLength(s);
  const panel = at<T>(norms, TILE + BUNDLE * length);
  const smallNorms = splat<T>(s.kernel == LAPLACIAN ? 0 : SMALL_NORMS);
  for (let lane: usize = 0; lane < TILE << alignof<T>(); lane += STRIP_BYTES) {
    const strip = panel + lane * length;
    for (let from: usize = 0; from < count; from += BUNDLE) {
      const entries = bundleAt<T>(s, first + from);
      const end = int(<usize>s.boxes, (first + from) / BUNDLE);
      multiplyBundle<T>(strip, entries, end, at<T>(values + lane, from * TILE));
      for (let j = from; j < min(from + BUNDLE, count); j++) {
        const out = at<T>(values + lane, j * TILE);
        const norm = splat<T>(double(<usize>s.norms, int(<usize>s.sources, first + j)));
        const left = subtractNorms<T>(out, norms + lane, norm, smallNorms);
        const right = subtractNorms<T>(out + 16, norms + lane + 16, norm, smallNorms);
        if (left || right) subtractSource<T>(strip, length, entries, end, j - from, out);
      }
    }
  }
}
