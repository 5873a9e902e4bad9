// A Cholesky factor, and solves with it, on strips of TILE rows that lie column by column.
import { Elimination, FACTOR, FORWARD, INNER_PRODUCTS, TILE } from './generated/call';
import { at, int, madd, single, splat, total } from './vector';

const SQUARE: usize = TILE * TILE;

function subtractAt<T>(to: usize, a: v128, b: v128): void {
  v128.store(to, v128.sub<T>(v128.load(to), a));
  v128.store(to, v128.sub<T>(v128.load(to, 16), b), 16);
}

/** Four columns of two vectors each. */
function subtractPatch<T>(out: usize, a: usize, b: usize): void {
  const column = at<T>(0, TILE);
  let s0 = splat<T>(0),
    s1 = s0,
    s2 = s0,
    s3 = s0,
    s4 = s0,
    s5 = s0,
    s6 = s0,
    s7 = s0;
  for (const end = at<T>(a, SQUARE); a < end; a += column, b += column) {
    const u = v128.load(a),
      v = v128.load(a, 16);
    let z = v128.load_splat<T>(b);
    s0 = madd<T>(s0, u, z);
    s1 = madd<T>(s1, v, z);
    z = v128.load_splat<T>(b, sizeof<T>());
    s2 = madd<T>(s2, u, z);
    s3 = madd<T>(s3, v, z);
    z = v128.load_splat<T>(b, 2 * sizeof<T>());
    s4 = madd<T>(s4, u, z);
    s5 = madd<T>(s5, v, z);
    z = v128.load_splat<T>(b, 3 * sizeof<T>());
    s6 = madd<T>(s6, u, z);
    s7 = madd<T>(s7, v, z);
  }
  subtractAt<T>(out, s0, s1);
  subtractAt<T>(out + column, s2, s3);
  subtractAt<T>(out + 2 * column, s4, s5);
  subtractAt<T>(out + 3 * column, s6, s7);
}

function subtractProducts<T>(out: usize, a: usize, b: usize, tiles: usize): void {
  for (; tiles > 0; tiles--, a = at<T>(a, SQUARE), b = at<T>(b, SQUARE)) {
    for (let r: usize = 0; r < TILE; r += 4) {
      for (let p: usize = 0; p < at<T>(0, TILE); p += 32)
        subtractPatch<T>(at<T>(out, r * TILE) + p, a + p, at<T>(b, r));
    }
  }
}

function divideTile<T>(x: usize, diagonal: usize, floor: f64): void {
  const flush = splat<T>(single<T>() ? 9.5367431640625e-7 : 7.888609052210118e-31);
  for (let c: usize = 0; c < TILE; c++) {
    const column = at<T>(x, c * TILE);
    for (let p: usize = 0; p < at<T>(0, TILE); p += 32) {
      let s0 = splat<T>(0),
        s1 = s0;
      for (let k: usize = 0; k < c; k++) {
        const z = v128.load_splat<T>(at<T>(diagonal, k * TILE + c));
        s0 = madd<T>(s0, v128.load(at<T>(x, k * TILE) + p), z);
        s1 = madd<T>(s1, v128.load(at<T>(x, k * TILE) + p, 16), z);
      }
      subtractAt<T>(column + p, s0, s1);
    }
    let root = <f64>load<T>(at<T>(diagonal, c * TILE + c));
    if (x == diagonal) {
      root = root >= floor ? sqrt(root) : single<T>() ? 1e15 : 1e100;
      for (let lane: usize = 0; lane < c; lane++) store<T>(at<T>(column, lane), <T>0);
    }
    const inverse = splat<T>(1 / root);
    for (let p = column; p < at<T>(column, TILE); p += 16)
      v128.store(p, v128.sub<T>(madd<T>(flush, v128.load(p), inverse), flush));
    if (x == diagonal) store<T>(at<T>(column, c), <T>root);
  }
}

function factorStrip<T>(e: Elimination, i: usize): usize {
  return at<T>(<usize>e.factor, ((i * (i + 1)) / 2) * SQUARE);
}

function sideStrip<T>(e: Elimination, s: usize): usize {
  return at<T>(<usize>e.sides, s * <usize>e.sideTiles * SQUARE);
}

function finishTile<T>(e: Elimination, strip: usize, start: usize, j: usize): void {
  const pivots = factorStrip<T>(e, j),
    tile = at<T>(strip, j * SQUARE);
  subtractProducts<T>(tile, at<T>(strip, start * SQUARE), at<T>(pivots, start * SQUARE), j - start);
  divideTile<T>(tile, at<T>(pivots, j * SQUARE), e.floor);
}

function dotLanes<T>(a: usize, b: usize): f64 {
  let s0 = splat<T>(0),
    s1 = s0;
  for (let p: usize = 0; p < at<T>(0, TILE); p += 32) {
    s0 = madd<T>(s0, v128.load(a + p), v128.load(b + p));
    s1 = madd<T>(s1, v128.load(a + p, 16), v128.load(b + p, 16));
  }
  return total<T>(v128.add<T>(s0, s1));
}

function addTo<T>(address: usize, value: f64): void {
  store<T>(address, load<T>(address) + <T>value);
}

/** to −= amount × a column of a strip. */
function subtractColumn<T>(to: usize, column: usize, amount: f64): void {
  const z = splat<T>(amount);
  for (let p: usize = 0; p < at<T>(0, TILE); p += 32)
    subtractAt<T>(to + p, v128.mul<T>(v128.load(column + p), z), v128.mul<T>(v128.load(column + p, 16), z));
}

function substituteForward<T>(e: Elimination, z: usize): void {
  for (let i: usize = 0; i < <usize>e.tiles; i++) {
    const strip = factorStrip<T>(e, i);
    for (let c: usize = 0; c < (i + 1) * TILE; c++) {
      let solved = load<T>(at<T>(z, c));
      if (c >= i * TILE) solved /= load<T>(at<T>(strip, c * TILE + (c % TILE)));
      subtractColumn<T>(at<T>(z, i * TILE), at<T>(strip, c * TILE), <f64>solved);
      store<T>(at<T>(z, c), solved);
    }
  }
}

function substituteBack<T>(e: Elimination, z: usize): void {
  for (let i = <usize>e.tiles; i-- > 0;) {
    const strip = factorStrip<T>(e, i),
      solved = at<T>(z, i * TILE);
    for (let lane = TILE; lane-- > 0;) {
      // The lanes not yet solved meet the zeros above the diagonal.
      const column = at<T>(strip, (i * TILE + lane) * TILE);
      const given = <f64>load<T>(at<T>(solved, lane));
      store<T>(at<T>(solved, lane), <T>0);
      const left = given - dotLanes<T>(column, solved);
      store<T>(at<T>(solved, lane), <T>(left / <f64>load<T>(at<T>(column, lane))));
    }
    for (let c: usize = 0; c < i * TILE; c++)
      addTo<T>(at<T>(z, c), -dotLanes<T>(at<T>(strip, c * TILE), solved));
  }
}

export function eliminate<T>(e: Elimination, chunk: usize): void {
  const operation = <usize>e.operation,
    from = <usize>e.from,
    tiles = <usize>e.tiles,
    done = <usize>e.done,
    starts = <usize>e.starts,
    i = <usize>e.to - 1 - chunk;
  if (operation == FACTOR) {
    for (let j: usize = from == done ? 0 : from - 1; j < from; j++)
      finishTile<T>(e, factorStrip<T>(e, i), 0, j);
    if (i == from) finishTile<T>(e, factorStrip<T>(e, i), 0, i);
  } else if (operation == FORWARD) {
    for (let j = max(int(starts, i), done); j < tiles; j++)
      finishTile<T>(e, sideStrip<T>(e, i), int(starts, i), j);
  } else if (operation == INNER_PRODUCTS) {
    const start = max(max(int(starts, from), int(starts, chunk)), done),
      out = at<T>(<usize>e.out, ((from * (from + 1)) / 2 + chunk) * SQUARE);
    subtractProducts<T>(
      out,
      at<T>(sideStrip<T>(e, from), start * SQUARE),
      at<T>(sideStrip<T>(e, chunk), start * SQUARE),
      tiles - start,
    );
  } else {
    substituteForward<T>(e, <usize>e.out);
    substituteBack<T>(e, <usize>e.out);
  }
}
