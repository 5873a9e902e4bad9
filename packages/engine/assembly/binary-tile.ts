// Sparse tiles of rows whose values are all the same. A dot product is then a count, which takes a byte a lane.
// A slot is the column's distance from the panel's start, where there are zeros.
import { Sweep, TILE } from './generated/call';
import { loadNorms, normsOf } from './sparse-tile';
import { at, clear, double, int, single, splat } from './vector';

export function loadBinary<T>(s: Sweep, rows: usize, count: usize, slots: usize): void {
  const indices = <usize>s.indices;
  const panel = at<T>(normsOf(s, slots), TILE);
  loadNorms<T>(s, rows, count, normsOf(s, slots));
  clear(panel, panel + TILE);
  for (let lane: usize = 0, used: usize = 0; lane < count; lane++) {
    const row = int(rows, lane);
    for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++) {
      const place = at<u32>(slots, int(indices, k));
      if (int(place, 0) == 0) {
        used += TILE;
        store<u32>(place, <u32>used);
        clear(panel + used, panel + used + TILE);
      }
      store<u8>(panel + int(place, 0) + lane, 1);
    }
  }
}

function storeMeasure<T>(out: usize, norms: usize, counts: v128, unit: v128, own: v128): void {
  v128.store(out, v128.sub<T>(v128.mul<T>(counts, unit), v128.add<T>(v128.load(norms), own)));
}

/** For four lanes, whose counts are 32 bits wide. */
function storeQuad<T>(out: usize, norms: usize, counts: v128, unit: v128, own: v128): void {
  if (single<T>()) return storeMeasure<T>(out, norms, f32x4.convert_i32x4_s(counts), unit, own);
  const high = v128.shuffle<f64>(counts, counts, 1, 0);
  storeMeasure<T>(out, norms, f64x2.convert_low_i32x4_s(counts), unit, own);
  storeMeasure<T>(out + 16, norms + 16, f64x2.convert_low_i32x4_s(high), unit, own);
}

/** For sixteen lanes from `lane` on. */
function storeCounts<T>(out: usize, norms: usize, lane: usize, counts: v128, unit: v128, own: v128): void {
  const low = i16x8.extend_low_i8x16_u(counts);
  const high = i16x8.extend_high_i8x16_u(counts);
  storeQuad<T>(at<T>(out, lane), at<T>(norms, lane), i32x4.extend_low_i16x8_u(low), unit, own);
  storeQuad<T>(at<T>(out, lane + 4), at<T>(norms, lane + 4), i32x4.extend_high_i16x8_u(low), unit, own);
  storeQuad<T>(at<T>(out, lane + 8), at<T>(norms, lane + 8), i32x4.extend_low_i16x8_u(high), unit, own);
  storeQuad<T>(at<T>(out, lane + 12), at<T>(norms, lane + 12), i32x4.extend_high_i16x8_u(high), unit, own);
}

export function binaryGroup<T>(s: Sweep, slots: usize, rows: usize, count: usize, out: usize): void {
  const indices = <usize>s.indices;
  const offsets = <usize>s.offsets;
  const halfNorms = <usize>s.norms;
  const norms = normsOf(s, slots);
  const panel = at<T>(norms, TILE);
  const unit = splat<T>(s.unit);
  for (let j: usize = 0; j < count; j++, out = at<T>(out, TILE)) {
    const row = int(rows, j);
    let c0 = i32x4.splat(0),
      c1 = c0,
      c2 = c0,
      c3 = c0;
    for (let k = int(offsets, row), end = int(offsets, row + 1); k < end; k++) {
      const u = panel + int(slots, int(indices, k));
      c0 = i8x16.add(c0, v128.load(u));
      c1 = i8x16.add(c1, v128.load(u, 16));
      c2 = i8x16.add(c2, v128.load(u, 32));
      c3 = i8x16.add(c3, v128.load(u, 48));
    }
    const own = splat<T>(double(halfNorms, row));
    storeCounts<T>(out, norms, 0, c0, unit, own);
    storeCounts<T>(out, norms, 16, c1, unit, own);
    storeCounts<T>(out, norms, 32, c2, unit, own);
    storeCounts<T>(out, norms, 48, c3, unit, own);
  }
}
