/** Lays a block problem out for the `descend` routine, and runs it. */
import { range } from '@svmlab/core/numerics';
import type { Space } from './arena-space.js';
import { Arguments, fieldCount, routineNumber } from './arguments.js';
import { MOST_BLOCK_ROWS, type BlockProblem, type BlockSolution } from './contract.js';
import { roundUp, TILE } from './routines.js';

/** The routine works two of the widest vectors at a time. */
const WIDTH = 32;
/** Rows a power of two apart would share cache sets. */
const strideFor = (size: number) => roundUp(size, TILE) + 16;

const MOST_SIZE = roundUp(MOST_BLOCK_ROWS, WIDTH) + 2 * WIDTH;
export const DESCENT_BYTES = 8 * MOST_SIZE * (strideFor(MOST_SIZE) + 16);

/**
 * Writes K(rows, rows), with its rows `stride` apart. Or stages the rows for the routine to compute those that it
 * needs, and gives the address of the arguments that it did so with.
 */
export type BlockWriter = (
  rows: Int32Array,
  block: Float32Array | Float64Array,
  stride: number,
) => Promise<number | void>;

function clearColumn(block: Float32Array | Float64Array, stride: number, column: number): void {
  for (let k = column; k < block.length; k += stride) block[k] = 0;
}

export async function descend(
  space: Space,
  problem: BlockProblem,
  writeBlock: BlockWriter,
): Promise<BlockSolution> {
  const count = problem.rows.length;
  if (count > MOST_BLOCK_ROWS)
    throw new RangeError(`A block holds at most ${MOST_BLOCK_ROWS} rows, not ${count}.`);
  // The routines read a first vector without asking.
  if (count === 0) return { beta: new Float64Array(0), gradient: new Float64Array(0), steps: 0 };
  const firstCount = problem.groups === 2 ? problem.secondGroup! : count;
  const split = roundUp(problem.groups === 0 ? count + 1 : firstCount, WIDTH);
  const size = split + roundUp(count - firstCount, WIDTH);
  /** Pads each group to whole vectors. A padding variable has both bounds at 0, so it never moves. */
  const spread = <T extends Float64Array | Int32Array>(values: T, into: T, padding: number): T => {
    into.fill(padding).set(values.subarray(0, firstCount));
    into.set(values.subarray(firstCount), split);
    return into;
  };
  const [beta, lower, upper, gradient] = [problem.beta, problem.lower, problem.upper, problem.gradient].map(
    (values) => spread(values, space.take(Float64Array, size), 0),
  );
  const wide = problem.precision === 'float64';
  const stride = strideFor(size);
  const work = space.take(Float64Array, 4 * size + TILE);
  const places = space.take(Int32Array, size);
  const block = wide ? space.take(Float64Array, size * stride) : space.take(Float32Array, size * stride);
  const sweep =
    (await writeBlock(spread(problem.rows, new Int32Array(size), problem.rows[count - 1]), block, stride)) ??
    0;
  if (sweep) places.fill(-1);
  else places.set(range(size));

  const slack = problem.groups === 0 ? count : 0;
  if (slack) {
    // A free sum is a fixed one with one more variable, which is unbounded and costs nothing.
    lower[count] = -Infinity;
    upper[count] = Infinity;
    if (sweep) places[slack] = 0;
    else clearColumn(block, stride, slack);
    block.fill(0, places[slack] * stride, (places[slack] + 1) * stride);
  }
  const args = new Arguments('descend', space.take(Float64Array, fieldCount('descend')));
  args.write({
    block: block.byteOffset,
    stride,
    places: places.byteOffset,
    stored: slack ? 1 : 0,
    sweep,
    slack,
    size,
    split,
    beta: beta.byteOffset,
    lower: lower.byteOffset,
    upper: upper.byteOffset,
    gradient: gradient.byteOffset,
    work: work.byteOffset,
    tolerance: problem.tolerance,
    mostSteps: problem.mostSteps,
  });
  space.arena.call(routineNumber('descend', wide), args.address, 0, 0);

  const unpadded = (values: Float32Array | Float64Array) => {
    const result = new Float64Array(count);
    result.set(values.subarray(0, firstCount));
    result.set(values.subarray(split, split + count - firstCount), firstCount);
    return result;
  };
  // The routine keeps its gradient at the start of its work area.
  const reached = wide ? work : new Float32Array(work.buffer, work.byteOffset, size);
  return { beta: unpadded(beta), gradient: unpadded(reached), steps: args.read('steps') };
}
