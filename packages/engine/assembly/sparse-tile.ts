// Sparse tiles: TILE target rows, indexed by the columns that they use, against sources left as CSR rows. A column that
// several targets share is spread out over all the lanes. One that only one or two have lists them: two lanes, two values.
// The scratch area holds each column's slot, the targets' norms, a source's two lists, the rare columns, and the panel.
import { CHI_SQUARED, Sweep, TILE } from './generated/call';
import { boxLength } from './dense-tile';
import { at, clear, double, int, madd, splat, storeFour } from './vector';

/** A source's values are sorted this many at a time, into entries of an address and a value. */
const BATCH: usize = 64;
const ENTRY_BYTES: usize = 16;
const RARE_BYTES: usize = 24;

export function normsOf(s: Sweep, slots: usize): usize {
  return at<u32>(slots, boxLength(s));
}

/** Gives how many values the rows have. */
export function loadNorms<T>(s: Sweep, rows: usize, count: usize, norms: usize): usize {
  let entries: usize = 0;
  clear(norms, at<T>(norms, TILE));
  for (let lane: usize = 0; lane < count; lane++) {
    const row = int(rows, lane);
    entries += int(<usize>s.offsets, row + 1) - int(<usize>s.offsets, row);
    store<T>(at<T>(norms, lane), <T>double(<usize>s.norms, row));
  }
  return entries;
}

/** A slot is the column's address, with 1 added if it is rare. */
export function loadSparse<T>(s: Sweep, rows: usize, count: usize, slots: usize): void {
  const indices = <usize>s.indices;
  const values = <usize>s.values;
  const columns = min(loadNorms<T>(s, rows, count, normsOf(s, slots)), <usize>s.columns);
  let rare = at<T>(normsOf(s, slots), TILE) + 2 * BATCH * ENTRY_BYTES;
  let panel = rare + ((columns + 7) & ~7) * RARE_BYTES;
  for (let lane: usize = 0; lane < count; lane++) {
    const row = int(rows, lane);
    for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++) {
      const place = at<u32>(slots, int(indices, k));
      const slot = int(place, 0);
      const value = <T>double(values, k);
      const listed = slot - 1;
      if (slot == 0) {
        store<u32>(place, <u32>rare + 1);
        store<u32>(rare, <u32>lane);
        store<u32>(rare, (<u32>lane) ^ 1, 4);
        store<T>(rare, value, 8);
        store<T>(rare, 0, 16);
        rare += RARE_BYTES;
      } else if (!(slot & 1)) {
        store<T>(at<T>(slot, lane), value);
      } else if (load<T>(listed, 16) == 0) {
        store<u32>(listed, <u32>lane, 4);
        store<T>(listed, value, 16);
      } else {
        clear(panel, at<T>(panel, TILE));
        store<T>(at<T>(panel, int(listed, 0)), load<T>(listed, 8));
        store<T>(at<T>(panel, int(listed, 1)), load<T>(listed, 16));
        store<T>(at<T>(panel, lane), value);
        store<u32>(place, <u32>panel);
        panel = at<T>(panel, TILE);
      }
    }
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

/** With more sums than four, V8 runs out of registers: it makes all of a step's loads first. */
function addShared<T>(first: usize, end: usize, out: usize): void {
  for (let lane: usize = 0; lane < TILE << alignof<T>(); lane += 64) {
    let s0 = v128.load(out + lane),
      s1 = v128.load(out + lane, 16),
      s2 = v128.load(out + lane, 32),
      s3 = v128.load(out + lane, 48);
    for (let entry = first; entry != end; entry += ENTRY_BYTES) {
      const u = int(entry, 0) + lane;
      const z = v128.load_splat<T>(entry, 8);
      s0 = madd<T>(s0, v128.load(u), z);
      s1 = madd<T>(s1, v128.load(u, 16), z);
      s2 = madd<T>(s2, v128.load(u, 32), z);
      s3 = madd<T>(s3, v128.load(u, 48), z);
    }
    storeFour(out + lane, s0, s1, s2, s3);
  }
}

/** For χ², where uv/(u + v) takes the place of a product. */
function addSharedRatios<T>(first: usize, end: usize, out: usize): void {
  for (let lane: usize = 0; lane < TILE << alignof<T>(); lane += 16) {
    let sum = v128.load(out + lane);
    for (let entry = first; entry != end; entry += ENTRY_BYTES) {
      const u = v128.load(int(entry, 0) + lane);
      const z = v128.load_splat<T>(entry, 8);
      sum = madd<T>(sum, u, v128.div<T>(z, v128.add<T>(u, z)));
    }
    v128.store(out + lane, sum);
  }
}

function addListed<T>(first: usize, end: usize, ratios: bool, out: usize): void {
  for (let entry = first; entry != end; entry += ENTRY_BYTES) {
    const column = int(entry, 0) - 1;
    const z = load<T>(entry, 8);
    const one = at<T>(out, int(column, 0));
    const other = at<T>(out, int(column, 1));
    const u = load<T>(column, 8);
    const v = load<T>(column, 16);
    store<T>(one, load<T>(one) + u * (ratios ? z / (u + z) : z));
    store<T>(other, load<T>(other) + v * (ratios ? z / (v + z) : z));
  }
}

export function sparseGroup<T>(s: Sweep, slots: usize, rows: usize, count: usize, out: usize): void {
  const indices = <usize>s.indices;
  const values = <usize>s.values;
  const offsets = <usize>s.offsets;
  const halfNorms = <usize>s.norms;
  const norms = normsOf(s, slots);
  const ratios = s.distances == CHI_SQUARED;
  const shared = at<T>(norms, TILE);
  const listed = shared + BATCH * ENTRY_BYTES;
  for (let j: usize = 0; j < count; j++, out = at<T>(out, TILE)) {
    const row = int(rows, j);
    const own = splat<T>(-double(halfNorms, row));
    for (let p: usize = 0; p < TILE << alignof<T>(); p += 16)
      v128.store(out + p, v128.sub<T>(own, v128.load(norms + p)));
    for (let k = int(offsets, row), end = int(offsets, row + 1); k < end;) {
      let nextShared = shared;
      let nextListed = listed;
      for (const stop = min(k + BATCH, end); k < stop; k++) {
        const slot = <u32>int(slots, int(indices, k));
        const value = <T>double(values, k);
        store<u32>(nextShared, slot);
        store<T>(nextShared, value, 8);
        store<u32>(nextListed, slot);
        store<T>(nextListed, value, 8);
        nextShared += <usize>((<u32>(slot != 0)) & ~slot) * ENTRY_BYTES;
        nextListed += <usize>(slot & 1) * ENTRY_BYTES;
      }
      if (ratios) addSharedRatios<T>(shared, nextShared, out);
      else addShared<T>(shared, nextShared, out);
      addListed<T>(listed, nextListed, ratios, out);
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
