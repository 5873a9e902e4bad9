/**
 * Variables with equal rows and equal linear terms are interchangeable, so they can be one variable with the sum of their
 * bounds. That shrinks the problem, and rids its matrix of the directions in which it is exactly flat.
 */
import type { Matrix } from '@svmlab/core';
import { rowStart } from '@svmlab/core/numerics';
import { groupOf, type DualProblem } from './problem.js';

/** Of a longer row, only so many values are hashed. */
const MOST_HASHED = 64;
/** A key that has met so many others is taken to be new, so that no input can make the search slow. */
const MOST_PROBES = 8;

const cell = new Float64Array(1);
const words = new Int32Array(cell.buffer);

function mix(hash: number, value: number): number {
  cell[0] = value;
  const mixed = Math.imul(hash ^ words[0], 0x9e3779b1) ^ words[1];
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

function hashRow(x: Matrix, row: number): number {
  const start = rowStart(x, row);
  const end = rowStart(x, row + 1);
  const stride = Math.ceil((end - start) / MOST_HASHED);
  let hash = end - start;
  for (let k = start; k < end; k += stride)
    hash = mix(x.kind === 'sparse' ? hash + x.indices[k] : hash, x.values[k]);
  return hash;
}

function sameRows(x: Matrix, a: number, b: number): boolean {
  const end = rowStart(x, a + 1);
  let k = rowStart(x, a);
  let j = rowStart(x, b);
  if (end - k !== rowStart(x, b + 1) - j) return false;
  for (; k < end; k++, j++)
    if (x.values[k] !== x.values[j] || (x.kind === 'sparse' && x.indices[k] !== x.indices[j])) return false;
  return true;
}

/** For each item, the first that is the same. */
function firstEquals(hashes: Int32Array, same: (a: number, b: number) => boolean): Int32Array {
  const bits = 34 - Math.clz32(hashes.length);
  const table = new Int32Array(2 ** bits + MOST_PROBES).fill(-1);
  const firsts = new Int32Array(hashes.length);
  for (let k = 0; k < hashes.length; k++) {
    let slot = hashes[k] >>> (32 - bits);
    const last = slot + MOST_PROBES;
    while (slot < last && table[slot] >= 0 && !(hashes[table[slot]] === hashes[k] && same(table[slot], k)))
      slot++;
    if (slot < last && table[slot] < 0) table[slot] = k;
    firsts[k] = slot < last ? table[slot] : k;
  }
  return firsts;
}

export interface Merged {
  readonly problem: DualProblem;
  /** β of the first problem. Equal variables are filled one after another, so that few become support vectors. */
  split(beta: Float64Array): Float64Array;
}

/** Each variable's number once equal ones are merged, with those of equal rows as neighbours; and how many that leaves. */
function numberMerged(problem: DualProblem): { numbers: Int32Array; leaders: Int32Array; count: number } {
  const { x, rows, linear } = problem;
  const size = rows.length;
  const hashes = new Int32Array(size);
  for (let v = 0; v < size; v++)
    hashes[v] = v > 0 && rows[v] === rows[v - 1] ? hashes[v - 1] : hashRow(x, rows[v]);
  const leaders = firstEquals(hashes, (a, b) => rows[a] === rows[b] || sameRows(x, rows[a], rows[b]));
  for (let v = 0; v < size; v++) hashes[v] = mix(leaders[v], linear[v]);
  const firsts = firstEquals(
    hashes,
    (a, b) =>
      leaders[a] === leaders[b] && linear[a] === linear[b] && groupOf(problem, a) === groupOf(problem, b),
  );
  const next = new Int32Array(size + 1);
  for (let v = 0; v < size; v++) if (firsts[v] === v) next[leaders[v] + 1]++;
  for (let v = 0; v < size; v++) next[v + 1] += next[v];
  const numbers = new Int32Array(size);
  for (let v = 0; v < size; v++) numbers[v] = firsts[v] === v ? next[leaders[v]]++ : numbers[firsts[v]];
  return { numbers, leaders, count: next[size] };
}

/** Gives nothing if no two variables are alike. */
export function mergeRepeats(problem: DualProblem): Merged | undefined {
  const { numbers, leaders, count } = numberMerged(problem);
  const size = numbers.length;
  if (count === size) return undefined;
  const summed = (values: Float64Array) => {
    const sums = new Float64Array(count);
    for (let v = 0; v < size; v++) sums[numbers[v]] += values[v];
    return sums;
  };
  const rows = new Int32Array(count);
  const linear = new Float64Array(count);
  for (let v = 0; v < size; v++) {
    rows[numbers[v]] = problem.rows[leaders[v]];
    linear[numbers[v]] = problem.linear[v];
  }
  const lower = summed(problem.lower);
  const upper = summed(problem.upper);

  function split(merged: Float64Array): Float64Array {
    const beta = new Float64Array(size);
    const within = (v: number, value: number) =>
      Math.min(problem.upper[v], Math.max(problem.lower[v], value));
    for (let v = 0; v < size; v++) beta[v] = within(v, 0);
    const left = summed(beta);
    for (let m = 0; m < count; m++) left[m] = merged[m] - left[m];
    for (let v = 0; v < size; v++) {
      const m = numbers[v];
      const before = beta[v];
      // A sum of bounds has been rounded, so a variable on it is not left to arithmetic.
      if (merged[m] === upper[m]) beta[v] = problem.upper[v];
      else if (merged[m] === lower[m]) beta[v] = problem.lower[v];
      else beta[v] = within(v, before + left[m]);
      left[m] -= beta[v] - before;
    }
    return beta;
  }
  const start = problem.start && summed(problem.start);
  return { problem: { ...problem, rows, linear, lower, upper, start }, split };
}
