/**
 * The rows that coordinate descent is working on, and its sweep over them (Hsieh et al., ICML 2008).
 *
 * Short rows taken at random wait on memory several times as long as they compute. So a large set of them is copied
 * in a shuffled order, and a sweep shuffles blocks of neighbours instead of single rows.
 */
import { gather, range, selectRows, type Random } from '@svmlab/core';
import { bestBeta, lossAt, type Loss, type Problem } from '../problem.js';
import { plainMatrix, push, score } from '../rows.js';

const COPY_FROM_ROWS = 2000;
const COPY_UP_TO_ROW_LENGTH = 100;
/** With fewer blocks than this, the order changes too little between sweeps and convergence slows. */
const LEAST_BLOCKS = 1000;
const MOST_BLOCK_ROWS = 32;

/** Steps go this far past the minimum along their coordinate. Any factor under 2 descends. */
const OVERSHOOT = 1.2;

export interface Sweep {
  /** The sum of each row's share of the duality gap, as it was when the row was visited. */
  readonly gap: number;
  /** The root mean square of the violations that were met. */
  readonly violation: number;
}

/** The slope of the dual as βᵢ moves the better way: above 0 is a violation, and below 0 is slack at a bound. */
export function violationOf(loss: Loss, y: number, cost: number, beta: number, z: number): number {
  if (beta === 0) return loss.regression ? Math.abs(y - z) - loss.epsilon : 1 - y * z;
  const outward = (beta > 0 ? y - z : z - y) - loss.epsilon;
  if (loss.squared) return Math.abs(outward - Math.abs(beta) / (2 * cost));
  return Math.abs(beta) === cost ? -outward : Math.abs(outward);
}

export function subproblem({ x, one, norms, y, cost, loss }: Problem, rows: Int32Array): Problem {
  return {
    x: plainMatrix(selectRows(x, rows)),
    one,
    norms: gather(norms, rows),
    y: gather(y, rows),
    cost: gather(cost, rows),
    loss,
  };
}

function dropMarked(rows: Int32Array): number {
  let kept = 0;
  for (let k = 0; k < rows.length; k++) if (rows[k] >= 0) rows[kept++] = rows[k];
  return kept;
}

export class WorkingSet {
  /** The whole problem, or a copy of some rows. */
  private part: Problem;
  private beta: Float64Array;
  /** In a copy, each row's place in the whole problem. */
  private origins?: Int32Array;
  /** The rows of `part` that are still in the set. */
  private active: Int32Array;
  private readonly blocks: Int32Array;

  constructor(
    whole: Problem,
    private readonly wholeBeta: Float64Array,
    rows: Int32Array,
    private readonly random: Random,
  ) {
    [this.part, this.beta, this.active] = [whole, wholeBeta, rows];
    this.blocks = new Int32Array(rows.length);
    if (rows.length >= COPY_FROM_ROWS && whole.x.values.length <= COPY_UP_TO_ROW_LENGTH * whole.x.rows)
      this.copy(random.shuffle(rows));
  }

  get size(): number {
    return this.active.length;
  }

  /** Brings the whole problem's β up to date. */
  writeBack(): void {
    const { origins, beta, wholeBeta } = this;
    if (origins) for (let i = 0; i < origins.length; i++) wholeBeta[origins[i]] = beta[i];
  }

  private copy(rows: Int32Array): void {
    this.writeBack();
    this.part = subproblem(this.part, rows);
    this.beta = gather(this.beta, rows);
    this.origins = this.origins ? gather(this.origins, rows) : rows;
    this.active = range(rows.length);
  }

  /**
   * Visits each row once and keeps w = Σ βᵢxᵢ. A row with more slack than `dropAbove` leaves the set, and one that
   * violates by less than `skipBelow` is not worth the update.
   */
  sweep(w: Float64Array, dropAbove: number, skipBelow: number): Sweep {
    const { active, beta, blocks } = this;
    const { x, one, norms, y, cost, loss } = this.part;
    const length = this.origins ? Math.min(MOST_BLOCK_ROWS, Math.ceil(active.length / LEAST_BLOCKS)) : 1;
    const count = Math.ceil(active.length / length);
    for (let b = 0; b < count; b++) blocks[b] = b * length;
    this.random.shuffle(blocks, count);

    let gap = 0;
    let squares = 0;
    let violators = 0;
    for (let b = 0; b < count; b++) {
      for (let k = blocks[b], end = Math.min(k + length, active.length); k < end; k++) {
        const i = active[k];
        const z = score(x, one, i, w);
        const old = beta[i];
        const violation = violationOf(loss, y[i], cost[i], old, z);
        if (violation <= 0) {
          if (violation < -dropAbove) active[k] = -1;
          continue;
        }
        gap += cost[i] * lossAt(loss, y[i], z) - old * (y[i] - z) + loss.epsilon * Math.abs(old);
        if (loss.squared) gap += (old * old) / (4 * cost[i]);
        squares += violation * violation;
        violators++;
        if (violation < skipBelow) continue;
        const stiffness = norms[i] / OVERSHOOT;
        beta[i] = bestBeta(loss, y[i], cost[i], y[i] - z + stiffness * old, stiffness);
        push(x, one, i, w, beta[i] - old);
      }
    }
    this.closeRanks();
    return { gap, violation: Math.sqrt(squares / Math.max(1, violators)) };
  }

  private closeRanks(): void {
    const kept = dropMarked(this.active);
    this.active = this.active.subarray(0, kept);
    if (this.origins && kept >= COPY_FROM_ROWS && 3 * kept < this.origins.length) this.copy(this.active);
  }
}
