/**
 * How the rows answer a w. At its score zᵢ, row i pulls with βᵢ = −Cᵢ loss′(zᵢ) and has the curvature hᵢ = Cᵢ loss″(zᵢ).
 *
 * The hinge and ε-insensitive losses have corners. For them the dual gets the term −μ(βᵢ − centreᵢ)²/2Cᵢ, which rounds
 * each corner over a width μ. Most rows lie on a straight piece of their loss, and a step that leaves them there costs
 * them nothing but their score.
 */
import { dotProduct, range } from '@svmlab/core/numerics';
import { positivePart, type Problem } from '../problem.js';

export class Pulls {
  readonly z: Float64Array;
  readonly beta: Float64Array;
  readonly h: Float64Array;
  /** Σ βᵢxᵢ. */
  readonly u: Float64Array;
  /** The rows whose β the present step can change. Every row with curvature is among them. */
  live: Int32Array;
  /** The scores of the present step. */
  private readonly dz: Float64Array;
  /** The slope, along the present step, of the loss of the rows that are not live. */
  private restSlope = NaN;
  /** How far each score can move and leave β as it is. */
  private readonly room: Float64Array;
  private readonly centre: Float64Array;
  /** The β that `u` holds. */
  private readonly summed: Float64Array;
  private readonly changes: Float64Array;
  private readonly list: Int32Array;

  /** `width` is μ, and 0 for a smooth loss. */
  constructor(
    private readonly problem: Problem,
    w: Float64Array,
    public width: number,
  ) {
    const { x, products } = problem;
    const zeros = () => new Float64Array(x.rows);
    this.beta = zeros();
    this.h = zeros();
    this.dz = zeros();
    this.room = zeros();
    this.summed = zeros();
    this.z = products.score(w, zeros());
    this.changes = zeros();
    this.u = problem.settled?.u.slice() ?? new Float64Array(w.length);
    this.centre = halfway(problem, this.z);
    this.live = this.list = range(x.rows);
    this.respond(0);
    this.sum();
  }

  /** Moves the centre to β, with a new width. */
  recentre(width: number): void {
    this.centre.set(this.beta);
    this.width = width;
    this.respondAll();
  }

  /** Replaces the scores, which gather rounding as they follow the steps, with those of w. */
  rescore(w: Float64Array): Float64Array {
    this.problem.products.score(w, this.z);
    this.respondAll();
    return this.z;
  }

  /** Prepares for steps of up to `longest` times s. */
  aim(s: Float64Array, longest: number): void {
    this.problem.products.score(s, this.dz);
    const { list, dz, room, beta } = this;
    const { settled } = this.problem;
    this.live = list.subarray(0, listLive(list, dz, room, longest));
    this.restSlope =
      sumOver(this.live, beta, dz) - dotProduct(beta, dz) - (settled ? dotProduct(settled.u, s) : 0);
  }

  /** Sets β and h for the step t·s. Gives the total loss's first and second derivatives in t. */
  tryStep(t: number): { slope: number; curvature: number } {
    this.respond(t);
    const { live, beta, h, dz } = this;
    return { slope: this.restSlope - sumOver(live, beta, dz), curvature: sumOfSquaresOver(live, h, dz) };
  }

  /** Takes the step that was last tried. */
  takeStep(t: number): void {
    moveScores(this.z, this.room, this.dz, t);
    this.sum();
  }

  private respondAll(): void {
    this.live = this.list.subarray(0, listLive(this.list, this.dz, this.room.fill(0), 0));
    this.respond(0);
    this.sum();
  }

  private respond(t: number): void {
    const { live, z, dz, beta, h, room, centre, width } = this;
    const { y, cost } = this.problem;
    const { logistic, regression, squared, epsilon } = this.problem.loss;
    for (let k = 0; k < live.length; k++) {
      const i = live[k];
      const at = z[i] + t * dz[i];
      if (logistic) {
        const p = 1 / (1 + Math.exp(y[i] * at));
        beta[i] = cost[i] * y[i] * p;
        h[i] = cost[i] * p * (1 - p);
        continue;
      }
      // The feasible β that maximises the dual's terms in this row. No branch depends on the row, as none is predictable.
      const pull = y[i] - at + (width * centre[i]) / cost[i];
      const sign = regression ? 1 - 2 * Number(pull < 0) : y[i];
      const excess = sign * pull - epsilon;
      const straight = squared ? -excess : Math.abs(excess - width / 2) - width / 2;
      const share = squared ? 2 * excess : excess / width;
      const full = Number(!squared && share >= 1);
      beta[i] = sign * cost[i] * (full + (1 - full) * positivePart(share));
      h[i] = Number(straight <= 0) * cost[i] * (squared ? 2 : 1 / width);
      // As from the start of the step, since taking it uses up every row's room.
      room[i] = straight + t * Math.abs(dz[i]);
    }
  }

  private sum(): void {
    const { live, beta, summed, changes, u } = this;
    // Under a smooth loss every β moves, so starting afresh costs no more and leaves no old rounding behind.
    if (this.width === 0) for (const values of [u, summed]) values.fill(0);
    for (let k = 0; k < live.length; k++) {
      const i = live[k];
      changes[k] = beta[i] - summed[i];
      summed[i] = beta[i];
    }
    this.problem.products.add(u, changes.subarray(0, live.length), live);
  }
}

/** The first centre. It spreads the rounding evenly on both sides of the nearest corner. */
function halfway({ y, cost, loss }: Problem, z: Float64Array): Float64Array {
  const centre = new Float64Array(z.length);
  for (let i = 0; i < z.length; i++)
    centre[i] = (cost[i] * (loss.regression ? Math.sign(y[i] - z[i]) : y[i])) / 2;
  return centre;
}

// Each loop has a function to itself: V8 compiles a long one while it runs, and starts afresh at code it has not seen.

function listLive(list: Int32Array, dz: Float64Array, room: Float64Array, longest: number): number {
  let count = 0;
  for (let i = 0; i < dz.length; i++) {
    list[count] = i;
    count += Number(!(longest * Math.abs(dz[i]) < room[i]));
  }
  return count;
}

function moveScores(z: Float64Array, room: Float64Array, dz: Float64Array, t: number): void {
  for (let i = 0; i < z.length; i++) {
    z[i] += t * dz[i];
    room[i] -= t * Math.abs(dz[i]);
  }
}

function sumOver(rows: Int32Array, factors: Float64Array, values: Float64Array): number {
  let sum = 0;
  for (let k = 0; k < rows.length; k++) sum += factors[rows[k]] * values[rows[k]];
  return sum;
}

function sumOfSquaresOver(rows: Int32Array, factors: Float64Array, values: Float64Array): number {
  let sum = 0;
  for (let k = 0; k < rows.length; k++) sum += factors[rows[k]] * values[rows[k]] * values[rows[k]];
  return sum;
}
