/**
 * Where coordinate descent begins.
 *
 * From β = 0 it needs dozens of sweeps over all rows just to carry the rows inside the margin to their bounds. On tall
 * data with few columns there is a shorter way: guess w from a sample, and take a few Newton steps from there. Each
 * costs about one such sweep, and they put nearly every β in its place.
 */
import type { Random } from '@svmlab/core';
import { dotProduct, range } from '@svmlab/core/numerics';
import { Bracket } from '../bracket.js';
import { solveByNewton } from '../newton/solve.js';
import { subproblem, type Problem, type WholeProblem } from '../problem.js';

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

/** A guess's score is off by less than this times the root of its row's chance, nearly always. */
const DOUBT = 2.5;
/** With more of the rows near the margin, setting the others aside saves too little. */
const MOST_NEAR_SHARE = 0.4;
/** With fewer, the chances are so high that most rows would be near. */
const NEAR_ROWS_PER_COLUMN = 3000;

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
function chancesOf(problem: WholeProblem): Float64Array {
  const chances = leverages(problem);
  for (let i = 0; i < chances.length; i++)
    chances[i] = Math.min(1, SAMPLE_SHARE + SAMPLE_ROWS_PER_COLUMN * chances[i]);
  return chances;
}

const quietBracket = (problem: Problem, gap: number, { job }: Bracket) =>
  new Bracket(problem, gap, { ...job, progress: undefined });

function guessFromSample(problem: WholeProblem, chances: Float64Array, bracket: Bracket, random: Random) {
  const list = new Int32Array(chances.length);
  const rows = list.subarray(0, draw(chances, random, list));
  const sample = subproblem(problem, rows);
  for (let k = 0; k < rows.length; k++) sample.cost[k] /= chances[rows[k]];
  const rough = quietBracket(sample, SAMPLE_GAP, bracket);
  solveByNewton(sample, rough, { mostSteps: MOST_STEPS });
  return rough.w;
}

/** Lists and counts the rows whose scores are near the margin. Puts β in place of the scores, with 0 for those rows. */
function listNear(
  y: Float64Array,
  cost: Float64Array,
  chances: Float64Array,
  z: Float64Array,
  list: Int32Array,
) {
  let count = 0;
  for (let i = 0; i < y.length; i++) {
    const shortfall = 1 - y[i] * z[i];
    const near = Number(shortfall * shortfall < DOUBT * DOUBT * chances[i]);
    z[i] = (1 - near) * Number(shortfall > 0) * y[i] * cost[i];
    list[count] = i;
    count += near;
  }
  return count;
}

/**
 * Under the hinge loss, takes the Newton steps on only the rows that the guess leaves near the margin, if those are few.
 * The others keep their β. The bracket judges the outcome on all the rows.
 */
function solveNearMargin(
  problem: WholeProblem,
  guess: Float64Array,
  chances: Float64Array,
  bracket: Bracket,
): void {
  const { y, cost, products } = problem;
  const beta = products.score(guess, new Float64Array(y.length));
  const list = new Int32Array(y.length);
  const count = listNear(y, cost, chances, beta, list);
  if (count === 0 || count > MOST_NEAR_SHARE * y.length) return;
  const rows = list.subarray(0, count);
  const u = new Float64Array(guess.length);
  products.add(u, beta);
  const near = subproblem(problem, rows, { u, sum: dotProduct(y, beta) });
  const found = quietBracket(near, HANDOVER_GAP, bracket);
  solveByNewton(near, found, { guess, mostSteps: MOST_STEPS });
  bracket.steps += found.steps;
  if (!found.beta) return;
  products.add(u, found.beta, rows);
  for (let k = 0; k < count; k++) beta[rows[k]] = found.beta[k];
  bracket.offerStart(found.w);
  bracket.offerDual(beta, u);
}

/** Leaves a β in the bracket, if one better than 0 can be had cheaply. */
export function warmUp(problem: WholeProblem, bracket: Bracket, random: Random): void {
  const { x, loss } = problem;
  // Under a squared loss few rows ever leave the sweeps, so Newton's method may as well finish.
  const course = { enough: loss.squared ? 0 : HANDOVER_GAP, mostSteps: MOST_STEPS };
  if (bracket.improved) {
    // Under a squared loss w alone implies a β, and no step is needed to find it.
    if (x.columns <= MOST_COLUMNS) solveByNewton(problem, bracket, course);
    else if (loss.squared) solveByNewton(problem, bracket, { mostSteps: 0 });
  } else if (isTall(x)) {
    const chances = chancesOf(problem);
    const guess = guessFromSample(problem, chances, bracket, random);
    if (!loss.squared && !loss.regression && x.rows >= NEAR_ROWS_PER_COLUMN * x.columns)
      solveNearMargin(problem, guess, chances, bracket);
    // A few rows that were set aside wrongly are left to the sweeps.
    if (bracket.gap <= 2 * HANDOVER_GAP) return;
    solveByNewton(problem, bracket, { ...course, guess: bracket.gap < SAMPLE_GAP ? bracket.w : guess });
  }
}
