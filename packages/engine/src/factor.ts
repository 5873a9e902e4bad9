/**
 * A Cholesky factor H = LLᵀ of a kernel matrix with a ridge, which can grow. It also keeps H⁻¹ among some watched
 * variables, as the inner products of their columns of L⁻¹. Both kinds are added in strips of TILE, and a strip that is
 * not full ends in holes, which take up numbers but are coupled to nothing.
 */
import type { Job } from '@svmlab/core';
import { openSpace } from './arena-space.js';
import { Arguments, fieldCount, routineNumber, type Fields } from './arguments.js';
import type { Backend } from './backends.js';
import type { BlockProblem, BlockSolution, Precision, Workspace } from './contract.js';
import { descend, DESCENT_BYTES, type BlockWriter } from './descent.js';
import { eliminations, TILE } from './routines.js';
import { giveWay, threadCount } from './threads/tasks.js';
import { createTeam } from './threads/team.js';

export interface FactorRequest {
  readonly workspace: Pick<Workspace, 'block'>;
  /** It is added to the diagonal. A variable whose pivot is under half of it is held at 0. */
  readonly ridge: number;
  /** Holes included, and so a multiple of TILE, as is the next. */
  readonly mostVariables: number;
  readonly mostWatched: number;
  readonly precision: Precision;
}

export interface Factor {
  /** Adds a variable for each of these rows of the workspace. */
  extend(rows: Int32Array): Promise<void>;
  /** The later the variables of a strip, the less it costs to watch them. */
  watch(variables: Int32Array): void;
  /** Writes H⁻¹ between watched variable number `watched`, and each one up to the end of its strip. */
  readInverse(watched: number, into: Float64Array): void;
  /** H⁻¹b. */
  solve(b: Float64Array): Float64Array;
  /** As a workspace's, on any matrix. What `write` wrote is still there when the next problem has the same size. */
  solveBlock(problem: BlockProblem, write: BlockWriter): Promise<BlockSolution>;
  /** The multiply-adds of all but `solveBlock` and the kernel values so far, with one in float64 counted as two. */
  readonly work: number;
  dispose(): void;
}

const SQUARE = TILE * TILE;
/** In products of two tiles: less is done before a helper could arrive. */
const WORTH_SHARING = 16;
/** `solve` waits for memory, so each value costs as much as this many multiply-adds. */
const READ_COST = 12;

const triangle = (side: number) => (side * (side + 1)) / 2;

export function openFactorOn(backend: Backend, request: FactorRequest, job: Job): Factor {
  const { workspace, ridge, mostVariables, mostWatched, precision } = request;
  const wide = precision === 'float64';
  const sideLength = mostVariables * TILE;
  const lengths = [
    triangle(mostVariables / TILE) * SQUARE,
    mostWatched * mostVariables,
    triangle(mostWatched / TILE) * SQUARE,
    mostVariables,
  ];
  const bytes = lengths.reduce((total, length) => total + (wide ? 8 : 4) * length, DESCENT_BYTES + 2 ** 16);
  const space = openSpace(backend, bytes);
  const args = new Arguments('eliminate', space.take(Float64Array, fieldCount('eliminate')));
  const starts = space.take(Int32Array, mostWatched / TILE);
  const [factor, sides, inverse, vector] = lengths.map((length) =>
    wide ? space.take(Float64Array, length) : space.take(Float32Array, length),
  );
  const bottom = space.top;
  const seats = threadCount(job);
  const team = createTeam(space.arena, { args: args.address, scratch: 0, scratchStride: 0, seats }, job);
  const layout: Fields<'eliminate'> = {
    factor: factor.byteOffset,
    floor: ridge / 2,
    sides: sides.byteOffset,
    sideTiles: mostVariables / TILE,
    starts: starts.byteOffset,
    out: inverse.byteOffset,
  };
  /** Each variable's row. A hole has that of the variable before it. */
  const rows = new Int32Array(mostVariables);
  /** How many variables each strip has. */
  const widths: number[] = [];
  let watchedStrips = 0;
  let work = 0;

  function run(
    name: keyof typeof eliminations,
    call: Fields<'eliminate'>,
    chunks: number,
    products: number,
  ): void {
    args.write(layout, { operation: eliminations[name], tiles: widths.length }, call);
    team.run(routineNumber('eliminate', wide), chunks, seats > 1 && products > WORTH_SHARING);
    work += products * SQUARE * TILE * (wide ? 2 : 1);
  }

  async function loadStrip(own: Int32Array): Promise<void> {
    const strip = widths.push(own.length) - 1;
    const from = strip * TILE;
    const to = from + TILE;
    rows.fill(own[own.length - 1], from, to).set(own, from);
    const into = factor.subarray(triangle(strip) * SQUARE, triangle(strip + 1) * SQUARE);
    // Values that were computed in float32 could be out by more than the ridge.
    into.set(await workspace.block(rows.subarray(0, to), rows.subarray(from, to), 'float64'));
    widths.forEach((width, s) => into.fill(0, (s * TILE + width) * TILE, (s + 1) * SQUARE));
    for (let c = 0; c < to && own.length < TILE; c++) into.fill(0, c * TILE + own.length, (c + 1) * TILE);
    for (let lane = 0; lane < TILE; lane++) into[(from + lane) * TILE + lane] += ridge;
  }

  /** Takes the strips of sides from `first` on through the factor's strips from `done` on. */
  function advanceSides(first: number, done: number): void {
    const tiles = widths.length;
    const begin = (strip: number) => Math.max(starts[strip], done);
    let products = 0;
    for (let s = first; s < watchedStrips; s++)
      products += triangle(tiles - starts[s]) - triangle(begin(s) - starts[s]);
    run('forward', { done, to: watchedStrips }, watchedStrips - first, products);
    for (let from = first; from < watchedStrips; from++) {
      products = 0;
      for (let other = 0; other <= from; other++) products += tiles - Math.max(begin(from), starts[other]);
      run('innerProducts', { done, from }, from + 1, products);
    }
  }

  return {
    async extend(added) {
      const done = widths.length;
      for (let k = 0; k < added.length; k += TILE) await loadStrip(added.subarray(k, k + TILE));
      const to = widths.length;
      for (let from = done; from < to; from++) {
        const each = from === done ? triangle(from) : from;
        run('factor', { done, from, to }, to - from, (to - from) * each + from + 1);
        await giveWay(job);
      }
      for (let s = 0; s < watchedStrips; s++)
        sides.fill(0, s * sideLength + done * SQUARE, s * sideLength + to * SQUARE);
      advanceSides(0, done);
    },
    watch(variables) {
      const first = watchedStrips;
      for (let k = 0; k < variables.length; k += TILE) {
        const own = variables.subarray(k, k + TILE);
        const strip = watchedStrips++;
        starts[strip] = Math.floor(Math.min(...own) / TILE);
        const into = sides
          .subarray(strip * sideLength)
          .fill(0, starts[strip] * SQUARE, widths.length * SQUARE);
        own.forEach((variable, lane) => (into[variable * TILE + lane] = 1));
      }
      inverse.fill(0, triangle(first) * SQUARE, triangle(watchedStrips) * SQUARE);
      advanceSides(first, 0);
    },
    readInverse(watched, into) {
      const strip = Math.floor(watched / TILE);
      const at = triangle(strip) * SQUARE + (watched % TILE);
      for (let k = 0; k < (strip + 1) * TILE; k++) into[k] = -inverse[at + k * TILE];
    },
    solve(b) {
      vector.set(b);
      run('solve', { out: vector.byteOffset }, 1, (2 * triangle(widths.length) * READ_COST) / TILE);
      return new Float64Array(vector.subarray(0, b.length));
    },
    solveBlock(problem, write) {
      space.freeFrom(bottom);
      return descend(space, problem, write);
    },
    get work() {
      return work;
    },
    dispose() {
      team.close();
      space.release();
    },
  };
}
