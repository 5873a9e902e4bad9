/** Lays a block problem out for the `descend` routine, and runs it. */
import type { Space } from './arena-space.js';
import { routines } from './arena.js';
import { descentFields, roundUp, TILE } from './arguments.js';
import { MOST_BLOCK_ROWS, type BlockProblem } from './contract.js';

/** The routine works two of the widest vectors at a time. */
const WIDTH = 32;
/** Rows a power of two apart would share cache sets. */
const strideFor = (size: number) => roundUp(size, TILE) + 16;

const MOST_SIZE = MOST_BLOCK_ROWS + 2 * WIDTH;
export const DESCENT_BYTES = 8 * MOST_SIZE * (strideFor(MOST_SIZE) + 16);

/** Writes K(rows, rows), with its rows `stride` apart. */
export type BlockWriter = (
  rows: Int32Array,
  block: Float32Array | Float64Array,
  stride: number,
) => void | Promise<void>;

export async function descend(
  space: Space,
  problem: BlockProblem,
  writeBlock: BlockWriter,
): Promise<{ beta: Float64Array; steps: number }> {
  const count = problem.rows.length;
  if (count > MOST_BLOCK_ROWS)
    throw new RangeError(`A block holds at most ${MOST_BLOCK_ROWS} rows, not ${count}.`);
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
  const work = space.take(Float64Array, 4 * size);
  const block = wide ? space.take(Float64Array, size * stride) : space.take(Float32Array, size * stride);
  await writeBlock(spread(problem.rows, new Int32Array(size), problem.rows[count - 1]), block, stride);

  if (problem.groups === 0) {
    // A free sum is a fixed one with one more variable, which is unbounded and costs nothing.
    [lower[count], upper[count]] = [-Infinity, Infinity];
    block.fill(0, count * stride, (count + 1) * stride);
    for (let k = 0; k < size; k++) block[k * stride + count] = 0;
  }
  const arrays = { block, beta, lower, upper, gradient, work };
  const numbers = {
    stride,
    size,
    split,
    tolerance: problem.tolerance,
    mostSteps: problem.mostSteps,
    steps: 0,
  };
  const args = space.take(Float64Array, descentFields.length);
  descentFields.forEach((field, k) => {
    args[k] =
      field in arrays
        ? arrays[field as keyof typeof arrays].byteOffset
        : numbers[field as keyof typeof numbers];
  });
  space.arena.call(routines.descend + Number(wide), args.byteOffset, 0, 0);

  const solution = new Float64Array(count);
  solution.set(beta.subarray(0, firstCount));
  solution.set(beta.subarray(split, split + count - firstCount), firstCount);
  return { beta: solution, steps: args[descentFields.indexOf('steps')] };
}
