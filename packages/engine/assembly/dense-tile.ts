// Dense tiles: TILE target rows, column by column, against groups of GROUP staged source rows.
import { CHI_SQUARED, GROUP, Sweep, TILE } from './generated/call';
import { LAPLACIAN } from './kernel';
import { at, double, int, largest, madd, single, smallest, splat, storeFour, total } from './vector';

export function boxLength(s: Sweep): usize {
  return (<usize>s.columns + 15) & ~15;
}

function transpose<T>(
  s: Sweep,
  rows: usize,
  count: usize,
  width: usize,
  panel: usize,
  low: usize,
  high: usize,
): void {
  const columns = <usize>s.columns;
  const values = <usize>s.values;
  const indices = <usize>s.indices;
  const origin = <usize>s.origin;
  const scale = s.scale;
  const columnBytes = width << alignof<T>();
  for (let c: usize = 0; indices && c < columns; c++) {
    const zero = splat<T>(-double(origin, c) * scale);
    for (let p: usize = 0; p < columnBytes; p += 16) v128.store(panel + c * columnBytes + p, zero);
  }
  for (let lane: usize = 0; lane < width; lane++) {
    const row = int(rows, min(lane, count - 1));
    let to = at<T>(panel, lane);
    if (indices) {
      for (let k = int(<usize>s.offsets, row), end = int(<usize>s.offsets, row + 1); k < end; k++) {
        const c = int(indices, k);
        store<T>(to + c * columnBytes, <T>((double(values, k) - double(origin, c)) * scale));
      }
    } else {
      for (
        let p = at<f64>(values, row * columns), end = at<f64>(p, columns);
        p < end;
        p += 8, to += columnBytes
      )
        store<T>(to, <T>load<f64>(p));
    }
  }
  for (let c: usize = 0; c < boxLength(s); c++) {
    const column = panel + c * columnBytes;
    let least = c < columns ? v128.load(column) : splat<T>(0);
    let most = least;
    for (let p: usize = 16; c < columns && p < columnBytes; p += 16) {
      least = v128.pmin<T>(least, v128.load(column + p));
      most = v128.pmax<T>(most, v128.load(column + p));
    }
    store<T>(at<T>(low, c), v128.extract_lane<T>(smallest<T>(least), 0));
    store<T>(at<T>(high, c), v128.extract_lane<T>(largest<T>(most), 0));
  }
}

export function stageDense<T>(s: Sweep, first: usize): void {
  const box = boxLength(s);
  const low = at<T>(<usize>s.boxes, (first / GROUP) * 2 * box);
  const panel = at<T>(<usize>s.staged, first * <usize>s.columns);
  transpose<T>(
    s,
    at<i32>(<usize>s.sources, first),
    <usize>s.sourceCount - first,
    GROUP,
    panel,
    low,
    at<T>(low, box),
  );
}

/** Where a tile's parts are. It sits at the start of the scratch area, with them after it. */
@unmanaged
export class DenseTile {
  columns: usize;
  varying: usize;
  box: usize;
  distances: bool;
  /** Distances as 2u·v − ‖u‖² − ‖v‖², and not from differences. */
  expanded: bool;
  /** The distance is χ². */
  ratios: bool;
  norms: usize;
  start: usize;
  panel: usize;
  moved: usize;
  low: usize;
  high: usize;
  centre: usize;
  order: usize;
}

const WIDEST_EXPANDED: f64 = 24;

function squaredRadius<T>(t: DenseTile): f64 {
  const columnBytes = TILE << alignof<T>();
  let most = splat<T>(0);
  for (let p: usize = 0; p < columnBytes; p += 16) {
    let sum = splat<T>(0);
    for (let c: usize = 0; c < t.columns; c++) {
      const u = v128.sub<T>(
        v128.load(t.panel + c * columnBytes + p),
        splat<T>((<f64>load<T>(at<T>(t.low, c)) + <f64>load<T>(at<T>(t.high, c))) / 2),
      );
      sum = madd<T>(sum, u, u);
    }
    most = v128.pmax<T>(most, sum);
  }
  return <f64>v128.extract_lane<T>(largest<T>(most), 0);
}

export function loadDense<T>(s: Sweep, rows: usize, count: usize, t: DenseTile): void {
  t.columns = <usize>s.columns;
  t.box = boxLength(s);
  t.distances = s.distances != 0;
  t.ratios = s.distances == CHI_SQUARED;
  t.norms = changetype<usize>(t) + 64;
  t.start = at<T>(t.norms, TILE);
  t.panel = at<T>(t.start, GROUP);
  t.moved = at<T>(t.panel, t.box * TILE);
  t.low = at<T>(t.moved, t.box * GROUP);
  t.high = at<T>(t.low, t.box);
  t.centre = at<T>(t.high, t.box);
  t.order = at<T>(t.centre, t.box);
  transpose<T>(s, rows, count, TILE, t.panel, t.low, t.high);

  const mayExpand = t.distances && !t.ratios && single<T>() && s.kernel != LAPLACIAN;
  t.expanded = mayExpand && squaredRadius<T>(t) <= WIDEST_EXPANDED;
  const columnBytes = TILE << alignof<T>();
  let varying: usize = 0;
  let constant = t.columns;
  for (let p: usize = 0; p < columnBytes; p += 16) v128.store(t.norms + p, splat<T>(0));
  for (let c: usize = 0; c < t.columns; c++) {
    const low = <f64>load<T>(at<T>(t.low, c));
    const high = <f64>load<T>(at<T>(t.high, c));
    const place = low == high ? --constant : varying++;
    const centre = low == high ? low : t.expanded ? (low + high) / 2 : 0;
    store<u32>(at<u32>(t.order, place), <u32>c);
    store<T>(at<T>(t.centre, place), <T>centre);
    for (let p: usize = 0; low != high && p < columnBytes; p += 16) {
      const u = v128.sub<T>(v128.load(t.panel + c * columnBytes + p), splat<T>(centre));
      v128.store(t.panel + place * columnBytes + p, u);
      if (t.expanded) v128.store(t.norms + p, madd<T>(v128.load(t.norms + p), u, u));
    }
  }
  t.varying = varying;
}

export function boxDistance<T>(t: DenseTile, low: usize): f64 {
  const bytes = t.box << alignof<T>();
  let sum = splat<T>(0);
  for (let p: usize = 0; p < bytes; p += 16) {
    const above = v128.sub<T>(v128.load(low + p), v128.load(t.high + p));
    const below = v128.sub<T>(v128.load(t.low + p), v128.load(low + bytes + p));
    const apart = v128.pmax<T>(v128.pmax<T>(above, below), splat<T>(0));
    sum = madd<T>(sum, apart, apart);
  }
  return total<T>(sum);
}

/** Two sources by four vectors of targets: eight sums, which leaves registers for the loads. */
function multiply<T>(t: DenseTile, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  for (let lane: usize = 0; lane < columnBytes; lane += 64) {
    const norms = t.norms + lane;
    const end = t.panel + lane + t.varying * columnBytes;
    for (let j: usize = 0; j < count; j += 2) {
      const a = v128.load_splat<T>(at<T>(t.start, j));
      const b = v128.load_splat<T>(at<T>(t.start, j + 1));
      let a0 = v128.sub<T>(a, v128.load(norms)),
        a1 = v128.sub<T>(a, v128.load(norms, 16)),
        a2 = v128.sub<T>(a, v128.load(norms, 32)),
        a3 = v128.sub<T>(a, v128.load(norms, 48));
      let b0 = v128.sub<T>(b, v128.load(norms)),
        b1 = v128.sub<T>(b, v128.load(norms, 16)),
        b2 = v128.sub<T>(b, v128.load(norms, 32)),
        b3 = v128.sub<T>(b, v128.load(norms, 48));
      for (
        let u = t.panel + lane, z = at<T>(t.moved, j);
        u != end;
        u += columnBytes, z += GROUP << alignof<T>()
      ) {
        const za = v128.load_splat<T>(z);
        const zb = v128.load_splat<T>(z, sizeof<T>());
        let v = v128.load(u);
        a0 = madd<T>(a0, v, za);
        b0 = madd<T>(b0, v, zb);
        v = v128.load(u, 16);
        a1 = madd<T>(a1, v, za);
        b1 = madd<T>(b1, v, zb);
        v = v128.load(u, 32);
        a2 = madd<T>(a2, v, za);
        b2 = madd<T>(b2, v, zb);
        v = v128.load(u, 48);
        a3 = madd<T>(a3, v, za);
        b3 = madd<T>(b3, v, zb);
      }
      storeFour(out + j * columnBytes + lane, a0, a1, a2, a3);
      storeFour(out + (j + 1) * columnBytes + lane, b0, b1, b2, b3);
    }
  }
}

/** −‖u − v‖², from differences, which do not cancel. */
function subtractSquares<T>(t: DenseTile, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  for (let lane: usize = 0; lane < columnBytes; lane += 64) {
    const end = t.panel + lane + t.varying * columnBytes;
    for (let j: usize = 0; j < count; j++) {
      let s0 = v128.load_splat<T>(at<T>(t.start, j)),
        s1 = s0,
        s2 = s0,
        s3 = s0;
      for (
        let u = t.panel + lane, z = at<T>(t.moved, j);
        u != end;
        u += columnBytes, z += GROUP << alignof<T>()
      ) {
        const v = v128.load_splat<T>(z);
        s0 = lessSquare<T>(s0, v128.sub<T>(v128.load(u), v));
        s1 = lessSquare<T>(s1, v128.sub<T>(v128.load(u, 16), v));
        s2 = lessSquare<T>(s2, v128.sub<T>(v128.load(u, 32), v));
        s3 = lessSquare<T>(s3, v128.sub<T>(v128.load(u, 48), v));
      }
      storeFour(out + j * columnBytes + lane, s0, s1, s2, s3);
    }
  }
}

/** −χ². The divisions set its pace, so one sum at a time will do. */
function subtractRatios<T>(t: DenseTile, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  for (let lane: usize = 0; lane < columnBytes; lane += 16) {
    const end = t.panel + lane + t.varying * columnBytes;
    for (let j: usize = 0; j < count; j++) {
      let sum = v128.load_splat<T>(at<T>(t.start, j));
      for (
        let u = t.panel + lane, z = at<T>(t.moved, j);
        u != end;
        u += columnBytes, z += GROUP << alignof<T>()
      )
        sum = lessRatio<T>(sum, v128.load(u), v128.load_splat<T>(z));
      v128.store(out + j * columnBytes + lane, sum);
    }
  }
}

/** sum − (u − v)²/(u + v), or the sum if both are 0. */
export function lessRatio<T>(sum: v128, u: v128, v: v128): v128 {
  const difference = v128.sub<T>(u, v);
  const both = v128.add<T>(v128.add<T>(u, v), splat<T>(single<T>() ? 1e-37 : 1e-307));
  return v128.sub<T>(sum, v128.mul<T>(difference, v128.div<T>(difference, both)));
}

export function lessSquare<T>(sum: v128, v: v128): v128 {
  return v128.sub<T>(sum, v128.mul<T>(v, v));
}

export function denseGroup<T>(t: DenseTile, group: usize, count: usize, out: usize): void {
  const columnBytes = GROUP << alignof<T>();
  const expanded = t.expanded;
  for (let lane: usize = 0; lane < columnBytes; lane += 16) {
    let sum = splat<T>(0);
    for (let c: usize = 0, columns = t.columns, varying = t.varying; c < columns; c++) {
      const v = v128.load(group + int(t.order, c) * columnBytes + lane);
      const centre = v128.load_splat<T>(at<T>(t.centre, c));
      const z = v128.sub<T>(v, centre);
      if (c < varying) v128.store(t.moved + c * columnBytes + lane, expanded ? v128.add<T>(z, z) : z);
      if (t.ratios && c >= varying) sum = lessRatio<T>(sum, v, centre);
      else if (expanded || (t.distances && c >= varying)) sum = v128.sub<T>(sum, v128.mul<T>(z, z));
      else if (c >= varying) sum = madd<T>(sum, v, centre);
    }
    v128.store(t.start + lane, sum);
  }
  if (t.ratios) subtractRatios<T>(t, count, out);
  else if (t.distances && !expanded) subtractSquares<T>(t, count, out);
  else multiply<T>(t, count, out);
}
