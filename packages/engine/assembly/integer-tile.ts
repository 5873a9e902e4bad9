// Wide tiles of rows that are whole multiples of one step, as pixels and counts are. A lane holds two int16 columns, so
// an instruction does twice the work, and distances are exact. The layouts are those of wide tiles in float32.
import { boxLength } from './dense-tile';
import { GROUP, Sweep, TILE } from './generated/call';
import { at, clear, int } from './vector';
import { BUNDLE, bundleAt, STRIP_BYTES, storeTwo, valueAt } from './wide-tile';

const ENTRY_BYTES: usize = 4 * (BUNDLE + 1);

function integerRow(s: Sweep, row: usize): usize {
  return at<i16>(<usize>s.integers, row * boxLength(s));
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars -- Every routine is called with a precision.
export function packIntegers<T>(s: Sweep): void {
  const columns = <usize>s.columns;
  const indices = <usize>s.indices;
  const inverse = 1 / s.step;
  for (let row: usize = 0; row < <usize>s.sourceCount; row++) {
    const to = integerRow(s, row);
    const start = indices ? int(<usize>s.offsets, row) : row * columns;
    const end = indices ? int(<usize>s.offsets, row + 1) : start + columns;
    clear(to, integerRow(s, row + 1));
    let norm: f64 = 0;
    for (let k = start; k < end; k++) {
      const steps = valueAt(s, k) * inverse;
      const whole = nearest(steps);
      norm += whole * whole;
      if (!(abs(steps - whole) <= 1.2e-7 * abs(steps) && norm < 536870912)) {
        s.integers = 0;
        return;
      }
      store<i16>(at<i16>(to, indices ? int(indices, k) : k - start), <i32>whole);
    }
    store<i32>(at<i32>(<usize>s.integerNorms, row), s.distances ? <i32>norm : 0);
  }
}

function sourceRow(s: Sweep, j: usize): usize {
  return integerRow(s, int(<usize>s.sources, min(j, <usize>s.sourceCount - 1)));
}

export function stageIntegers(s: Sweep, group: usize): void {
  const rowBytes: usize = 2 * boxLength(s);
  for (let first = group; first < min(group + GROUP, <usize>s.sourceCount); first += BUNDLE) {
    const a = sourceRow(s, first),
      b = sourceRow(s, first + 1),
      c = sourceRow(s, first + 2),
      d = sourceRow(s, first + 3);
    let entry = bundleAt<f32>(s, first);
    for (let p: usize = 0; p < rowBytes; p += 4) {
      const four = i32x4(load<i32>(a + p), load<i32>(b + p), load<i32>(c + p), load<i32>(d + p));
      store<u32>(entry, <u32>(p * (STRIP_BYTES / 4)));
      v128.store(entry, four, 4);
      entry += <usize>v128.any_true(four) * ENTRY_BYTES;
    }
    store<u32>(at<u32>(<usize>s.boxes, first / BUNDLE), <u32>entry);
  }
}

/** The scratch area holds the targets' norms, and then the strips. */
export function loadIntegers(s: Sweep, rows: usize, count: usize, norms: usize): void {
  const pairs = boxLength(s) / 2;
  const width = STRIP_BYTES / 4;
  for (let lane: usize = 0; lane < TILE; lane++) {
    const row = int(rows, min(lane, count - 1));
    store<u32>(at<u32>(norms, lane), <u32>int(<usize>s.integerNorms, row));
    let to = at<u32>(norms, TILE + (lane / width) * width * pairs + (lane % width));
    for (let p = integerRow(s, row), end = at<u32>(p, pairs); p < end; p += 8, to += 2 * STRIP_BYTES) {
      store<u32>(to, load<u32>(p));
      store<u32>(to, load<u32>(p, 4), STRIP_BYTES);
    }
  }
}

function addPairs(sum: v128, a: v128, b: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(a, b));
}

function multiplyBundle(strip: usize, entry: usize, end: usize, out: usize): void {
  let a0 = i32x4.splat(0),
    a1 = a0,
    b0 = a0,
    b1 = a0,
    c0 = a0,
    c1 = a0,
    d0 = a0,
    d1 = a0;
  for (; entry != end; entry += ENTRY_BYTES) {
    const u = strip + load<u32>(entry);
    const left = v128.load(u);
    const right = v128.load(u, 16);
    let z = v128.load32_splat(entry, 4);
    a0 = addPairs(a0, left, z);
    a1 = addPairs(a1, right, z);
    z = v128.load32_splat(entry, 8);
    b0 = addPairs(b0, left, z);
    b1 = addPairs(b1, right, z);
    z = v128.load32_splat(entry, 12);
    c0 = addPairs(c0, left, z);
    c1 = addPairs(c1, right, z);
    z = v128.load32_splat(entry, 16);
    d0 = addPairs(d0, left, z);
    d1 = addPairs(d1, right, z);
  }
  storeTwo(out, a0, a1);
  storeTwo(at<i32>(out, TILE), b0, b1);
  storeTwo(at<i32>(out, 2 * TILE), c0, c1);
  storeTwo(at<i32>(out, 3 * TILE), d0, d1);
}

export function integerGroup(s: Sweep, norms: usize, first: usize, count: usize, values: usize): void {
  const pairs = boxLength(s) / 2;
  for (let from: usize = 0; from < count; from += BUNDLE) {
    const entries = bundleAt<f32>(s, first + from);
    const end = int(<usize>s.boxes, (first + from) / BUNDLE);
    for (let lane: usize = 0; lane < 4 * TILE; lane += STRIP_BYTES)
      multiplyBundle(at<u32>(norms, TILE) + lane * pairs, entries, end, at<i32>(values + lane, from * TILE));
  }
  const unit = f32x4.splat(<f32>(s.step * s.scale * s.step * s.scale));
  const doubling = s.distances ? 1 : 0;
  for (let j: usize = 0; j < count; j++, values += 4 * TILE) {
    const own = v128.load32_splat(at<i32>(<usize>s.integerNorms, int(<usize>s.sources, first + j)));
    for (let p: usize = 0; p < 4 * TILE; p += 16) {
      const exact = i32x4.sub(
        i32x4.shl(v128.load(values + p), doubling),
        i32x4.add(v128.load(norms + p), own),
      );
      v128.store(values + p, f32x4.mul(f32x4.convert_i32x4_s(exact), unit));
    }
  }
}
