/**
 * Solves many small pairs of classes inside the engine. Narrow rows give their kernel values as SMO asks for them, and a
 * pair that float32 cannot prove optimal goes on in float64. Other rows have each value computed once. Only those within
 * a group of classes are kept, which is at most 8 KiB a row.
 */
import { outOfTime, type BuiltInKernel, type Job, type Matrix } from '@svmlab/core';
import { concatenate, evenlySpaced, gather, range, sum } from '@svmlab/core/numerics';
import { openSpace, type Space } from '../arena-space.js';
import { Arguments, fieldCount, routineNumber, type Fields } from '../arguments.js';
import type { Backend } from '../backends.js';
import { MOST_BYTES, strideOf } from '../kernel-store.js';
import type { PackedRows } from '../packed-rows.js';
import { planPacking } from '../packing.js';
import { finding, roundUp, TILE } from '../routines.js';
import { checkRows } from '../row-checks.js';
import {
  createSweeper,
  passSizes,
  suitsDemand,
  sweeperBytes,
  takeScratch,
  type Sweeper,
} from '../sweeper.js';
import { giveWay, threadCount } from '../threads/tasks.js';
import { createTeam } from '../threads/team.js';
import { groupsOf, mostVariables, passesOf, type Pass } from './meetings.js';

/** Two such classes make one block, of which `descend` can number 4,096 variables. */
export const MOST_CLASS_ROWS = 2040;

/** A C-SVC for each pair of some classes, in which the later class is the positive one. */
export interface ClassPairs {
  readonly kernel: BuiltInKernel;
  readonly x: Matrix;
  /** Class by class. Every class has from 1 to `MOST_CLASS_ROWS`. */
  readonly rows: Int32Array;
  /** Where each class begins among `rows`, and where the last ends. */
  readonly starts: Int32Array;
  /** The C of each of `rows`. */
  readonly bounds: Float64Array;
  readonly bias: boolean;
  readonly tolerance: number;
  /** Which part of the pairs to solve, out of so many. No solution depends on that. */
  readonly share: number;
  readonly shares: number;
}

/** Some of the pairs, each with a `finding`. One that is not `proven` has only a point to go on from. */
export interface PairSolutions {
  /** Two classes for each. */
  readonly pairs: Int32Array;
  readonly findings: Record<(typeof finding.fields)[number], Float64Array>;
  /** Their support vectors, as rows of x, and their β. Pair p's are from offsets[p] to offsets[p + 1]. */
  readonly vectors: Int32Array;
  readonly beta: Float64Array;
  readonly offsets: Int32Array;
}

const EPSILON = { float32: 2 ** -24, float64: 2 ** -53 };
const SAMPLED_GROUPS = 2;
const SAMPLED_ROWS = 8;
const SAMPLED_COLUMNS = 56;

/** The workspace's roundoff, and the kernel function's. */
const usualError = ({ roundoff }: PackedRows, precision: keyof typeof EPSILON) =>
  (roundoff + 2) * EPSILON[precision];

/** The worst error that float64 finds in a sample of a square. It has some of the diagonal, where norms cancel most. */
function sampledError(sweeper: Sweeper, square: Float32Array, rows: Int32Array): number {
  const down = evenlySpaced(rows.length, SAMPLED_ROWS, 0.5);
  const across = concatenate(Int32Array, [down, evenlySpaced(rows.length, SAMPLED_COLUMNS)]);
  const exact = sweeper.block(gather(rows, down), gather(rows, across), 'float64');
  const stride = strideOf(rows.length);
  let worst = 0;
  for (let t = 0, at = 0; t < down.length; t++)
    for (let s = 0; s < across.length; s++)
      worst = Math.max(worst, Math.abs(exact[at++] - square[down[t] * stride + across[s]]));
  return worst;
}

/** Computes the kernel within each group, unless time runs out. */
async function writeSquares(
  space: Space,
  kernel: BuiltInKernel,
  packed: PackedRows,
  members: readonly Int32Array[],
  job: Job,
): Promise<Fields<'solvePairs'>> {
  const squares = members.map(({ length }) => space.take(Float32Array, length * strideOf(length)));
  const addresses = space.put(Float64Array.from(squares, ({ byteOffset }) => byteOffset));
  const sampled = evenlySpaced(members.length, SAMPLED_GROUPS, 0.5);
  const top = space.top;
  const sweeper = createSweeper(space, kernel, packed, threadCount(job), job);
  let error = usualError(packed, 'float32');
  try {
    for (let g = 0; g < members.length; g++) {
      const stored = { address: squares[g].byteOffset, stride: strideOf(members[g].length) };
      if (!(await sweeper.storeSquare(members[g], stored))) break;
      if (sampled.includes(g)) error = Math.max(error, 2 * sampledError(sweeper, squares[g], members[g]));
    }
  } finally {
    sweeper.close();
    space.freeFrom(top);
  }
  return { squares: addresses, error };
}

function readPass(
  { rows, starts }: ClassPairs,
  { pairs }: Pass,
  all: Float64Array,
  records: Float64Array,
): PairSolutions {
  const count = pairs.length / 2;
  const vectors = new Int32Array(all.length);
  const beta = new Float64Array(all.length);
  const offsets = new Int32Array(count + 1);
  for (let side = 0, v = 0, kept = 0; side < pairs.length; side++) {
    for (let k = starts[pairs[side]], end = starts[pairs[side] + 1]; k < end; k++, v++) {
      vectors[kept] = rows[k];
      beta[kept] = all[v];
      kept += +(all[v] !== 0);
    }
    offsets[(side >> 1) + 1] = kept;
  }
  const { fields } = finding;
  const columns = fields.map((field, f) => [
    field,
    new Float64Array(count).map((_, p) => records[p * fields.length + f]),
  ]);
  const kept = offsets[count];
  return {
    pairs,
    findings: Object.fromEntries(columns),
    vectors: vectors.slice(0, kept),
    beta: beta.slice(0, kept),
    offsets,
  };
}

/** The routine trusts these numbers as addresses. */
function checkClasses({ x, rows, starts, bounds, share, shares }: ClassPairs): void {
  checkRows(x.rows, rows);
  const sized = starts.every((start, c) =>
    c === 0 ? start === 0 : start > starts[c - 1] && start - starts[c - 1] <= MOST_CLASS_ROWS,
  );
  const whole = starts.at(-1) === rows.length && bounds.length === rows.length;
  if (!sized || !whole || !range(shares).includes(share))
    throw new RangeError('These are not classes of the rows.');
}

/** Pairs are left out if time runs out, and all of them if the rows would take too much memory. */
export async function solvePairsOn(backend: Backend, given: ClassPairs, job: Job): Promise<PairSolutions[]> {
  checkClasses(given);
  const { kernel, x, rows, starts, tolerance } = given;
  const packing = planPacking(kernel, [{ x, rows }]);
  const narrow = suitsDemand(packing);
  const groups = groupsOf(starts);
  if (given.share + 1 >= groups.length) return [];
  const all = range(rows.length);
  const members = Array.from(groups.subarray(1), (end, g) => all.subarray(starts[groups[g]], starts[end]));
  const largest = members.reduce((most, { length }) => Math.max(most, length), 0);

  const sweepBytes = roundUp(packing.scratchBytes, 4096);
  const stagingBytes = passSizes(packing).sourceBytes * (2 * largest + 2 * TILE);
  // Narrow rows have a block in float64. Others have one in float32, and the kernel between two groups.
  const blockBytes = (narrow ? 8 : 5) * strideOf(2 * largest + 1) ** 2;
  const scratchBytes = sweepBytes + stagingBytes + blockBytes + 2 ** 19;
  const squareBytes = narrow ? 0 : sum(members.map(({ length }) => 4 * length * strideOf(length) + 64));
  const heldBytes = packing.bytes + squareBytes + 32 * rows.length + 2 ** 16;
  if (heldBytes + scratchBytes > MOST_BYTES) return [];
  const seats = Math.min(threadCount(job), Math.floor((MOST_BYTES - heldBytes) / scratchBytes));
  const workBytes = Math.max(
    sweeperBytes(packing, threadCount(job), 1),
    seats * scratchBytes + 40 * mostVariables(seats),
  );
  const space = openSpace(backend, heldBytes + workBytes);
  let team;
  try {
    const packed = packing.write(space);
    const sweep = new Arguments('sweep', space.take(Float64Array, fieldCount('sweep')));
    sweep.write(packed.layout, { sources: space.put(all) });
    const common = {
      sweep: sweep.address,
      starts: space.put(starts),
      groups: space.put(groups),
      bounds: space.put(given.bounds),
      bias: Number(given.bias),
      tolerance,
      sweepBytes,
    };
    const single = narrow
      ? { error: usualError(packed, 'float32') }
      : await writeSquares(space, kernel, packed, members, job);
    const inEachPrecision = [single, { ...single, error: usualError(packed, 'float64') }];
    const args = new Arguments('solvePairs', space.take(Float64Array, fieldCount('solvePairs')));
    team = createTeam(
      space.arena,
      { args: args.address, ...takeScratch(space, packed, seats, scratchBytes) },
      job,
    );

    const bottom = space.top;
    const total = ((starts.length - 1) * (starts.length - 2)) / 2;
    const solutions: PairSolutions[] = [];
    let done = 0;
    for (const pass of passesOf(starts, groups, seats, given.share, given.shares)) {
      if (outOfTime(job)) break;
      const beta = space.take(Float64Array, pass.variables).fill(0);
      const findings = space.take(Float64Array, (pass.pairs.length / 2) * finding.fields.length).fill(0);
      const own = {
        meetings: space.put(pass.meetings),
        beta: beta.byteOffset,
        gradients: space.take(Float64Array, pass.variables).byteOffset,
        findings: findings.byteOffset,
      };
      for (const [wide, values] of inEachPrecision.entries()) {
        args.write(common, values, own);
        team.run(routineNumber('solvePairs', wide > 0), pass.meetings.length / 4, seats > 1);
      }
      solutions.push(readPass(given, pass, beta, findings));
      space.freeFrom(bottom);
      done += pass.pairs.length / 2;
      job.progress?.({ phase: 'solving', fraction: done / total });
      await giveWay(job);
    }
    return solutions;
  } finally {
    team?.close();
    space.release();
  }
}
