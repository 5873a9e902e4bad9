/**
 * The variables that Newton's method works on, in a Cholesky factor of their kernel matrix plus a ridge, H. The factor is
 * kept from step to step: a variable that comes free is added to it, and one that reaches a bound stays in, and is
 * watched. The constraints are each group's sum, and then the watched variables' bounds.
 */
import type { Job } from '@svmlab/core';
import { dotProduct, gather } from '@svmlab/core/numerics';
import {
  openFactor,
  MOST_BLOCK_ROWS,
  TILE,
  type BlockProblem,
  type Factor,
  type Precision,
} from '@svmlab/engine/workspaces';
import { VARIABLE_COST, type Gram } from '../../dual/gram.js';
import { groupOf, type Box } from '../../dual/problem.js';

export const wholeStrips = (count: number): number => TILE * Math.ceil(count / TILE);

/** Whole strips of a block. What is left over is room for the sums. */
const MOST_WATCHED = TILE * Math.floor(MOST_BLOCK_ROWS / TILE);
const mostWatched = (capacity: number) => Math.min(2 * capacity, MOST_WATCHED);
/** In multiply-adds: copying one value of a matrix. */
const COPY_COST = 100;

/** What a face needs of a solve. */
interface Solve {
  readonly problem: Box;
  readonly gram: Gram;
  readonly job: Job;
}

export class Face {
  /** The problem's variable in each of the factor's slots, or −1 for a hole. */
  readonly variables: number[] = [];
  /** 1 for each of the problem's variables that has a slot. */
  readonly includes: Uint8Array;
  /** The slots that are watched, and 1 for each of them. */
  readonly watched: number[] = [];
  readonly isWatched: Uint8Array;
  /** For each sum, 1 in its variables' slots. */
  groups: Float64Array[] = [];
  /** The work that the constraints' own problems have taken. */
  constraintWork = 0;
  /** The factor's number for each of the watched, which counts holes. */
  private readonly numbers: number[] = [];
  private solvedGroups: Float64Array[] = [];
  /** The inverse roots of the constraints' diagonal, while the engine has their matrix. */
  private scales?: Float64Array;
  private kernelWork = 0;

  private constructor(
    private readonly state: Solve,
    private readonly factor: Factor,
    readonly ridge: number,
    private readonly precision: Precision,
    private readonly capacity: number,
  ) {
    this.includes = new Uint8Array(state.problem.lower.length);
    this.isWatched = new Uint8Array(capacity);
  }

  /** `capacity` is in whole strips. */
  static async open(state: Solve, ridge: number, precision: Precision, capacity: number): Promise<Face> {
    const { job, gram } = state;
    const sizes = { mostVariables: capacity, mostWatched: mostWatched(capacity) };
    const factor = await openFactor({ workspace: gram.workspace, ridge, precision, ...sizes }, job);
    return new Face(state, factor, ridge, precision, capacity);
  }

  get work(): number {
    return this.factor.work + this.kernelWork + this.constraintWork;
  }

  get room(): number {
    return this.capacity - this.variables.length;
  }

  private get nextNumber(): number {
    return wholeStrips((this.numbers.at(-1) ?? -1) + 1);
  }

  async extend(added: Int32Array): Promise<void> {
    const { variables, factor } = this;
    const { problem, gram } = this.state;
    await factor.extend(gather(gram.places, added));
    this.kernelWork +=
      added.length * (variables.length + added.length / 2) * (gram.workspace.cost + COPY_COST);
    for (const v of added) this.includes[v] = 1;
    for (let k = 0; k < wholeStrips(added.length); k++) variables.push(k < added.length ? added[k] : -1);
    this.groups = problem.sums
      .map((_, group) => Float64Array.from(variables, (v) => +(v >= 0 && groupOf(problem, v) === group)))
      .filter((members) => members.includes(1));
    this.solvedGroups = this.groups.map((members) => factor.solve(members));
    this.scales = undefined;
  }

  /** False if there is no room. */
  watch(slots: Int32Array): boolean {
    const first = this.nextNumber;
    if (slots.length === 0) return true;
    if (first + slots.length > mostWatched(this.capacity)) return false;
    this.factor.watch(slots);
    slots.forEach((slot, k) => {
      this.watched.push(slot);
      this.numbers.push(first + k);
      this.isWatched[slot] = 1;
    });
    this.scales = undefined;
    return true;
  }

  /** H⁻¹b. */
  solve(b: Float64Array): Float64Array {
    return this.factor.solve(b);
  }

  /** The rows of the lower triangle of aᵀH⁻¹a, for the constraints' vectors a. */
  private constraintMatrix(): Float64Array[] {
    const { groups, solvedGroups, numbers } = this;
    const rows = solvedGroups.map((solved, g) =>
      Float64Array.from(groups.slice(0, g + 1), (members) => dotProduct(members, solved)),
    );
    const inverse = new Float64Array(this.nextNumber);
    this.watched.forEach((slot, w) => {
      const row = new Float64Array(groups.length + w + 1);
      for (let g = 0; g < groups.length; g++) row[g] = solvedGroups[g][slot];
      this.factor.readInverse(numbers[w], inverse);
      for (let k = 0; k <= w; k++) row[groups.length + k] = inverse[numbers[k]];
      rows.push(row);
    });
    return rows;
  }

  /** Minimises ½ δᵀ(aᵀH⁻¹a)δ + missesᵀδ, for a change δ of the multipliers `beta`, by SMO on a unit diagonal. */
  async solveConstraints(
    {
      beta,
      gradient,
      lower,
      upper,
      tolerance,
    }: Pick<BlockProblem, 'beta' | 'gradient' | 'lower' | 'upper' | 'tolerance'>,
    mostWork: number,
  ): Promise<Float64Array> {
    const count = beta.length;
    const matrix = this.scales ? undefined : this.constraintMatrix();
    const scales = (this.scales ??= Float64Array.from(
      matrix!,
      (row) => 1 / Math.sqrt(Math.max(row[row.length - 1], 1e-30)),
    ));
    const scaled = {
      rows: new Int32Array(count),
      beta: beta.map((value, c) => value / scales[c]),
      gradient: gradient.map((value, c) => value * scales[c]),
      lower,
      upper,
      tolerance: tolerance * Math.min(...scales),
    };
    const stepCost = wholeStrips(count + TILE) * VARIABLE_COST;
    const settings = {
      groups: 0,
      mostSteps: Math.ceil(mostWork / stepCost),
      precision: this.precision,
    } as const;
    const solved = await this.factor.solveBlock({ ...scaled, ...settings }, async (padded, block, stride) => {
      if (matrix) writeScaled(matrix, scales, padded.length, block, stride);
    });
    this.constraintWork += solved.steps * stepCost + (matrix ? count * count * COPY_COST : 0);
    return solved.beta.map((value, c) => value * scales[c]);
  }

  dispose(): void {
    this.factor.dispose();
  }
}

function writeScaled(
  matrix: Float64Array[],
  scales: Float64Array,
  size: number,
  block: Float32Array | Float64Array,
  stride: number,
): void {
  block.fill(0, 0, size * stride);
  for (let i = 0; i < matrix.length; i++) {
    const row = matrix[i];
    for (let j = 0; j <= i; j++)
      block[i * stride + j] = block[j * stride + i] = row[j] * scales[i] * scales[j];
  }
}
