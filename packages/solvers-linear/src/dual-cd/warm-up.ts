/**
 * Where coordinate descent begins.
 *
 * From β = 0 it needs dozens of sweeps over all rows just to carry the rows inside the margin to their bounds. On tall
 * data with few columns there is a shorter way: guess w from a sample, and take a few Newton steps from there. Each
 * costs about one such sweep, and they put nearly every β in its place.
 */
import type { Random } from '@svmlab/core';
import { range } from '@svmlab/core/numerics';
import { Bracket } from '../bracket.js';
import { solveByNewton } from '../newton/solve.js';
import { subproblem, type WholeProblem } from '../problem.js';

const MOST_COLUMNS = 200;
const LEAST_ROWS = 10_000;
const LEAST_ROWS_PER_COLUMN = 200;
/** The sample has this share of the rows, and about this many more for each column. */
const SAMPLE_SHARE = 1 / 64;
const SAMPLE_ROWS_PER_COLUMN = 100;
/** Column sums are estimated from about this many rows. A column that they miss counts as very rare, which it is. */
const SURVEYED_ROWS = 30_000;
const SAMPLE_GAP = 0.05;
const MOST_STEPS = 100;

const HANDOVER_GAP = 3e-4;

export const isTall = ({ rows, columns }: { rows: number; columns: number }): boolean =>
  columns <= MOST_COLUMNS && rows >= Math.max(LEAST_ROWS, LEAST_ROWS_PER_COLUMN * columns);

/** For each row, its shares of the columns’ sums of squares, added up: at least 1/m if it has a category of m rows. */
function leverages({ x, products }: WholeProblem): Float64Array {
  const stride = Math.ceil(x.rows / SURVEYED_ROWS);
  const surveyed = range(Math.ceil(x.rows / stride)).map((k) => k * stride);
  const sums = new Float64Array(x.columns + 1);
  products.squares.add(sums, new Float64Array(surveyed.length).fill(stride), surveyed);
  const inverse = sums.map((sum) => 1 / (sum + 1));
  return products.squares.score(inverse, new Float64Array(x.rows));
}

function draw(chances: Float64Array, random: Random, out: Int32Array): number {
  let count = 0;
  for (let i = 0, reach = random.next(); i < chances.length; i++) {
    reach += chances[i];
    if (reach < 1) continue;
    out[count++] = i;
    reach--;
  }
  return count;
}

/** Rows of rare columns are drawn more often and weigh less, or the guess would know nothing of those columns. */
function guessFromSample(problem: WholeProblem, bracket: Bracket, random: Random): Float64Array {
  const chances = leverages(problem);
  for (let i = 0; i < chances.length; i++)
    chances[i] = Math.min(1, SAMPLE_SHARE + SAMPLE_ROWS_PER_COLUMN * chances[i]);
  const list = new Int32Array(chances.length);
  const rows = list.subarray(0, draw(chances, random, list));
  const sample = subproblem(problem, rows);
  for (let k = 0; k < rows.length; k++) sample.cost[k] /= chances[rows[k]];
  const rough = new Bracket(sample, SAMPLE_GAP, { ...bracket.job, progress: undefined });
  solveByNewton(sample, rough, { mostSteps: MOST_STEPS });
  return rough.w;
}

/** Leaves a β in the bracket, if one better than 0 can be had cheaply. */
export function warmUp(problem: WholeProblem, bracket: Bracket, random: Random): void {
  const { x, loss } = problem;
  const given = bracket.improved;
  if (given ? x.columns <= MOST_COLUMNS : isTall(x)) {
    const guess = given ? undefined : guessFromSample(problem, bracket, random);
    // Under a squared loss few rows ever leave the sweeps, so Newton's method may as well finish.
    solveByNewton(problem, bracket, {
      guess,
      enough: loss.squared ? 0 : HANDOVER_GAP,
      mostSteps: MOST_STEPS,
    });
  } else if (given && loss.squared) {
    // Here w alone implies a β, and no step is needed to find it.
    solveByNewton(problem, bracket, { mostSteps: 0 });
  }
}
