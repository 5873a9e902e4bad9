// Sparse tiles: TILE target rows, spread over just the columns that they use, against sources left as CSR rows.
// The scratch area holds each column's slot, then the targets' norms, then the panel, whose slot 0 is all zeros.
import { Sweep, TILE } from './generated/call';
import { boxLength } from './dense-tile';
import { at, double, int, madd, splat, storeFour } from './vector';

function clear(from: usize, bytes: usize): void {
  for (let p = from; p < from + bytes; p += 16) v128.store(p, i32x4.splat(0));
}

export function loadSparse<T>(s: Sweep, rows: usize, count: usize, slots: usize): void {
  const columnBytes = TILE << alignof<T>();
  const norms = at<u32>(slots, boxLength(s));
  const panel = norms + columnBytes;
  const indices = <usize>s.indices;
  const values = <usize>s.values;
  clear(norms, 2 * columnBytes);
  for (let lane: usize = 0, used: usize = 1; lane < count; lane++) {
    const row = int(rows, lane);
    for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++) {
      let slot = int(slots, int(indices, k));
      if (slot == 0) {
        slot = used++;
        store<u32>(at<u32>(slots, int(indices, k)), <u32>slot);
        clear(panel + slot * columnBytes, columnBytes);
      }
      store<T>(at<T>(panel + slot * columnBytes, lane), <T>double(values, k));
    }
    store<T>(at<T>(norms, lane), <T>double(<usize>s.norms, row));
  }
}

export function unloadSparse(s: Sweep, rows: usize, count: usize, slots: usize): void {
  const indices = <usize>s.indices;
  for (let lane: usize = 0; lane < count; lane++) {
    const row = int(rows, lane);
    for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++)
      store<u32>(at<u32>(slots, int(indices, k)), 0);
  }
}

export function sparseGroup<T>(s: Sweep, slots: usize, rows: usize, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  const indices = <usize>s.indices;
  const values = <usize>s.values;
  const offsets = <usize>s.offsets;
  const halfNorms = <usize>s.norms;
  for (let lane: usize = 0; lane < columnBytes; lane += 128) {
    const norms = at<u32>(slots, boxLength(s)) + lane;
    const panel = norms + columnBytes;
    for (let j: usize = 0; j < count; j++) {
      const row = int(rows, j);
      const own = splat<T>(-double(halfNorms, row));
      let s0 = v128.sub<T>(own, v128.load(norms)),
        s1 = v128.sub<T>(own, v128.load(norms, 16)),
        s2 = v128.sub<T>(own, v128.load(norms, 32)),
        s3 = v128.sub<T>(own, v128.load(norms, 48));
      let s4 = v128.sub<T>(own, v128.load(norms, 64)),
        s5 = v128.sub<T>(own, v128.load(norms, 80)),
        s6 = v128.sub<T>(own, v128.load(norms, 96)),
        s7 = v128.sub<T>(own, v128.load(norms, 112));
      for (let k = int(offsets, row), end = int(offsets, row + 1); k < end; k++) {
        const u = panel + int(slots, int(indices, k)) * columnBytes;
        const z = splat<T>(double(values, k));
        s0 = madd<T>(s0, v128.load(u), z);
        s1 = madd<T>(s1, v128.load(u, 16), z);
        s2 = madd<T>(s2, v128.load(u, 32), z);
        s3 = madd<T>(s3, v128.load(u, 48), z);
        s4 = madd<T>(s4, v128.load(u, 64), z);
        s5 = madd<T>(s5, v128.load(u, 80), z);
        s6 = madd<T>(s6, v128.load(u, 96), z);
        s7 = madd<T>(s7, v128.load(u, 112), z);
      }
      storeFour(out + j * columnBytes + lane, s0, s1, s2, s3);
      storeFour(out + j * columnBytes + lane + 64, s4, s5, s6, s7);
    }
  }
}

/** −‖u − v‖² from differences. The rows' columns must ascend. */
function mergedDistance(s: Sweep, u: usize, v: usize): f64 {
  const indices = <usize>s.indices;
  const values = <usize>s.values;
  const offsets = <usize>s.offsets;
  const endOfU = int(offsets, u + 1);
  const endOfV = int(offsets, v + 1);
  let sum: f64 = 0;
  for (let a = int(offsets, u), b = int(offsets, v); a < endOfU || b < endOfV;) {
    const left = a < endOfU ? int(indices, a) : usize.MAX_VALUE;
    const right = b < endOfV ? int(indices, b) : usize.MAX_VALUE;
    const difference = (left <= right ? double(values, a++) : 0) - (right <= left ? double(values, b++) : 0);
    sum += difference * difference;
  }
  return -sum / 2;
}

export function mendShortDistances<T>(
  s: Sweep,
  targets: usize,
  rows: usize,
  sources: usize,
  count: usize,
  out: usize,
): void {
  const norms = <usize>s.norms;
  for (let j: usize = 0; j < count; j++) {
    for (let lane: usize = 0; lane < rows; lane++) {
      const place = at<T>(out, j * TILE + lane);
      const u = int(sources, j);
      const v = int(targets, lane);
      if (<f64>load<T>(place) * -16 > double(norms, u) + double(norms, v)) continue;
      store<T>(place, <T>mergedDistance(s, u, v));
    }
  }
}
