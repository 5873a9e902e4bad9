// Coordinate descent on least squares with an L1 penalty.
import { GATHER_COLUMNS, Linear } from './generated/call';
import { add, dot, shuffle } from './linear';
import { at, double, int } from './vector';

@unmanaged
class Term {
  weight: f64;
  slope: f64;
  curvature: f64;
  price: f64;
  column: f64;
  start: f64;
}

function termAt(s: Linear, place: usize): Term {
  return changetype<Term>(<usize>s.records + place * offsetof<Term>());
}

function isFull(s: Linear, term: Term): bool {
  return s.indices == 0 || term.column == s.columns;
}

function lengthOf(s: Linear, term: Term): usize {
  return isFull(s, term)
    ? <usize>s.cellRowCount
    : int(<usize>s.cursors, <usize>term.column) - <usize>term.start;
}

function gatherColumns<T>(s: Linear): void {
  const values = <usize>s.values,
    indices = <usize>s.indices,
    offsets = <usize>s.offsets,
    columns = <usize>s.columns;
  const cursors = <usize>s.cursors,
    cells = <usize>s.cells,
    cellRows = <usize>s.cellRows,
    chosen = <usize>s.revisited;
  const rows = <usize>s.cellRowCount;
  const last = <usize>s.count - 1;
  for (let k: usize = 0; k < rows; k++) {
    const i = int(<usize>s.list, k);
    const root = double(<usize>s.numbers, k);
    store<T>(at<T>(cells, <usize>termAt(s, last).start + k), <T>(root * s.one));
    if (!indices) {
      for (let p: usize = 0; p < last; p++)
        store<T>(
          at<T>(cells, p * rows + k),
          <T>(root * <f64>load<T>(at<T>(values, i * columns + int(chosen, p)))),
        );
      continue;
    }
    for (let j = int(offsets, i), end = int(offsets, i + 1); j < end; j++) {
      const cursor = at<i32>(cursors, int(indices, j));
      const place = load<i32>(cursor);
      if (place < 0) continue;
      store<i32>(cursor, place + 1);
      store<T>(at<T>(cells, <usize>place), <T>(root * <f64>load<T>(at<T>(values, j))));
      store<u32>(at<u32>(cellRows, <usize>place), <u32>k);
    }
  }
  for (let p: usize = 0; p <= last; p++) {
    const term = termAt(s, p);
    let sum: f64 = 0;
    for (let k = <usize>term.start, end = k + lengthOf(s, term); k < end; k++) {
      const value = <f64>load<T>(at<T>(cells, k));
      sum += value * value;
    }
    term.curvature += sum;
  }
}

function sweepTerms<T>(s: Linear): void {
  const list = <usize>s.list;
  const residual = <usize>s.w;
  let kept: usize = 0;
  shuffle(list, <usize>s.count, <u64>s.seed);
  for (let k: usize = 0, count = <usize>s.count; k < count; k++) {
    const term = termAt(s, int(list, k));
    store<u32>(at<u32>(list, kept++), <u32>int(list, k));
    const cells = at<T>(<usize>s.cells, <usize>term.start);
    const rows: usize = isFull(s, term) ? 0 : at<u32>(<usize>s.cellRows, <usize>term.start);
    const length = lengthOf(s, term);
    const old = term.weight;
    const price = term.price;
    const slope = term.slope + dot<T>(cells, rows, length, residual, false);
    const violation = old == 0 ? abs(slope) - price : abs(slope + (old > 0 ? price : -price));
    s.visits += <f64>length;
    if (violation < -s.dropAbove) kept--;
    if (!(violation > 0)) continue;
    s.gap += violation;
    const pull = term.curvature * old - slope;
    term.weight = abs(pull) > price ? old - (slope + (pull > 0 ? price : -price)) / term.curvature : 0;
    add<T>(cells, rows, length, residual, term.weight - old, false);
  }
  s.count = <f64>kept;
}

export function lasso<T>(s: Linear, operation: usize): void {
  if (operation == GATHER_COLUMNS) gatherColumns<T>(s);
  else sweepTerms<T>(s);
}
