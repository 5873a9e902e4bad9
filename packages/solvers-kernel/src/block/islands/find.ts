/**
 * Islands are sets of rows with a provably negligible Gaussian kernel between them. One-hot columns and a large γ make
 * them: rows that differ in a two-valued column are at least its two values apart.
 */
import { isGaussian } from '@svmlab/core/kernel-traits';
import { concatenate, groupBy, range, rowStart } from '@svmlab/core/numerics';
import type { DualProblem } from '../../dual/problem.js';

/** Smaller islands are packed together up to this size, and a problem of under four times it is not worth splitting. */
const LEAST_VARIABLES = 2000;
/** The share of the tolerance by which the kernel between islands may move the gap. */
export const BETWEEN_ISLANDS = 0.02;
const MOST_COLUMNS = 512;
const MOST_PATTERNS = 2048;

/** For each column whose values are 0 or one other, γ times that value squared; otherwise 0. */
function separations({ x, rows }: DualProblem, gamma: number): Float64Array {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  const other = new Float64Array(x.columns);
  for (let v = 0, open = x.columns; v < rows.length && open > 0; v++) {
    for (let start = rowStart(x, rows[v]), k = start, end = rowStart(x, rows[v] + 1); k < end; k++) {
      const c = indices ? indices[k] : k - start;
      if (values[k] === 0 || values[k] === other[c] || Number.isNaN(other[c])) continue;
      if (other[c] !== 0) open--;
      other[c] = other[c] === 0 ? values[k] : NaN;
    }
  }
  return other.map((value) => gamma * value * value || 0);
}

/** Numbers the rows' patterns of non-zeros in the telling columns, by walking a trie. Undefined if there are too many. */
function patternsOf(
  { x, rows }: DualProblem,
  telling: Float64Array,
): { of: Int32Array; columns: number[][] } | undefined {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  const children = new Int16Array(MOST_PATTERNS * x.columns);
  const columns: number[][] = [[]];
  const of = new Int32Array(rows.length);
  for (let v = 0; v < rows.length; v++) {
    let node = 0;
    for (let start = rowStart(x, rows[v]), k = start, end = rowStart(x, rows[v] + 1); k < end; k++) {
      const c = indices ? indices[k] : k - start;
      if (telling[c] === 0 || values[k] === 0) continue;
      node = children[node * x.columns + c] ||= columns.push([...columns[node], c]) - 1;
      if (node === MOST_PATTERNS) return undefined;
    }
    of[v] = node;
  }
  return { of, columns };
}

/** Joins the patterns that are not far enough apart, and gives each one's component. */
function components(
  present: number[],
  columns: number[][],
  telling: Float64Array,
  enough: number,
): Int32Array {
  const only = (a: number[], b: number[]) =>
    a.reduce((sum, c) => (b.includes(c) ? sum : sum + telling[c]), 0);
  const component = new Int32Array(columns.length).fill(-1);
  for (const root of present) {
    if (component[root] >= 0) continue;
    component[root] = root;
    for (const open = [root]; open.length > 0;) {
      const a = columns[open.pop()!];
      for (const p of present) {
        if (component[p] >= 0 || only(a, columns[p]) + only(columns[p], a) >= enough) continue;
        component[p] = root;
        open.push(p);
      }
    }
  }
  return component;
}

/** The variables of each island, the largest first; or nothing, if the problem does not fall apart. */
export function findIslands(problem: DualProblem, least = LEAST_VARIABLES): Int32Array[] | undefined {
  const { kernel, x, rows, lower, upper, tolerance } = problem;
  if (!isGaussian(kernel) || problem.sums.length > 1 || rows.length < 4 * least || x.columns > MOST_COLUMNS)
    return undefined;
  let mass = 0;
  for (let v = 0; v < rows.length; v++) mass += Math.max(0, upper[v]) - Math.min(0, lower[v]);
  const enough = Math.log((2 * mass) / (BETWEEN_ISLANDS * tolerance));
  const telling = separations(problem, kernel.gamma).map((exponent) =>
    exponent >= enough / 4 ? exponent : 0,
  );
  const patterns = telling.some((exponent) => exponent > 0) && patternsOf(problem, telling);
  if (!patterns) return undefined;
  const component = components([...new Set(patterns.of)], patterns.columns, telling, enough);

  const members = groupBy(range(rows.length), (v) => component[patterns.of[v]]);
  const islands: Int32Array[] = [];
  for (const island of members.sort((a, b) => b.length - a.length)) {
    const last = islands.length - 1;
    if (last >= 0 && islands[last].length < least)
      islands[last] = concatenate(Int32Array, [islands[last], island]);
    else islands.push(island);
  }
  return islands.length > 1 && islands[0].length < 0.9 * rows.length ? islands : undefined;
}
