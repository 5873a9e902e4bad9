/** Lays a matrix out for the `linear` routine: one copy of the rows, and a seat for each thread that works on them. */
import type { Matrix } from '@svmlab/core';
import { gather, range } from '@svmlab/core/numerics';
import { openSpace } from './arena-space.js';
import type { Arena, ArenaHandle } from './arena.js';
import { Arguments, fieldCount, routineNumber, type Fields } from './arguments.js';
import { attachArena, type Backend } from './backends.js';
import {
  MOST_OUTER_COLUMNS,
  type LinearDual,
  type LinearRows,
  type RowProducts,
  type SelectedRows,
} from './linear-contract.js';
import { JOINT_CLASSES, linearOperations as operations } from './routines.js';

/** A row's answer, cost and stiffness lie together, and within one cache line. */
const RECORD = 4;

/** The room that one thread needs, in float64s. */
function roomFor(rows: number, side: number, joint: boolean) {
  const ints = Math.ceil(rows / 2);
  const line = joint ? JOINT_CLASSES / 2 : 0;
  return {
    args: fieldCount('linear'),
    vector: side,
    numbers: rows,
    list: ints,
    w: side,
    beta: rows,
    active: ints,
    records: RECORD * rows,
    square: side <= MOST_OUTER_COLUMNS ? side * side : 0,
    positives: line,
    jointWeights: line * side,
    shares: line * rows,
  };
}

/** One thread's place at the rows. It can be sent to a task. */
export interface Seat {
  readonly arena: ArenaHandle;
  readonly routine: number;
  readonly rows: number;
  readonly joint: boolean;
  readonly matrix: Fields<'linear'> & { readonly columns: number };
  readonly addresses: Record<keyof ReturnType<typeof roomFor>, number>;
}

export interface HeldRows {
  readonly seats: readonly Seat[];
  /** The first seat, taken by this thread. */
  readonly rows: LinearRows;
  /** For when no thread is at work in any seat. */
  dispose(): void;
}

/** With `joint`, the seats have room for a `jointDescent`. */
export function holdRows(
  backend: Backend,
  x: Matrix,
  one: 0 | 1,
  seatCount: number,
  joint = false,
): HeldRows {
  const room = Object.entries(roomFor(x.rows, x.columns + 1, joint));
  const seatBytes = room.reduce((bytes, [, length]) => bytes + 8 * length + 64, 0);
  const indexBytes = x.kind === 'sparse' ? x.indices.byteLength + x.offsets.byteLength : 0;
  const space = openSpace(backend, x.values.byteLength + indexBytes + seatCount * seatBytes + 512);
  const wide = x.values instanceof Float64Array;
  const values = wide ? space.take(Float64Array, x.values.length) : space.take(Float32Array, x.values.length);
  values.set(x.values);
  const matrix = {
    values: values.byteOffset,
    ...(x.kind === 'sparse' && { indices: space.put(x.indices), offsets: space.put(x.offsets) }),
    columns: x.columns,
    one,
  };
  const seats = Array.from({ length: seatCount }, () => ({
    arena: space.arena.handle,
    routine: routineNumber('linear', wide),
    rows: x.rows,
    joint,
    matrix,
    addresses: Object.fromEntries(
      room.map(([name, length]) => [name, space.take(Float64Array, length).byteOffset]),
    ) as Seat['addresses'],
  }));
  return { seats, rows: rowsAt(space.arena, seats[0]), dispose: space.release };
}

/** The rows that another thread holds, for use on this one. */
export async function takeSeat(seat: Seat): Promise<LinearRows> {
  return rowsAt(await attachArena(seat.arena), seat);
}

function rowsAt(arena: Arena, { routine, rows: rowCount, joint, matrix, addresses }: Seat): LinearRows {
  const side = matrix.columns + 1;
  const room = roomFor(rowCount, side, joint);
  const view = (name: keyof typeof room) => new Float64Array(arena.buffer, addresses[name], room[name]);
  const args = new Arguments('linear', view('args'));
  const vector = view('vector');
  const numbers = view('numbers');
  const square = view('square');
  const list = new Int32Array(arena.buffer, addresses.list, rowCount);

  function call(operation: number, ...fields: Fields<'linear'>[]): void {
    args.write(matrix, ...fields);
    arena.call(routine, args.address, operation, 0);
  }

  /** Gives how many rows it took. */
  function callOn(operation: number, target: Float64Array, rows?: Int32Array): number {
    if (rows) list.set(rows);
    const count = rows?.length ?? rowCount;
    call(operation, {
      w: target.byteOffset,
      numbers: addresses.numbers,
      list: rows && addresses.list,
      count,
    });
    return count;
  }

  function selection(chosen?: Int32Array): SelectedRows {
    const placed = (rows?: Int32Array) => (chosen && rows ? gather(chosen, rows) : (rows ?? chosen));
    const products = (score: number, add: number): RowProducts => ({
      score(weights, out, rows) {
        vector.set(weights);
        out.set(numbers.subarray(0, callOn(score, vector, placed(rows))));
        return out;
      },
      add(weights, factors, rows) {
        vector.set(weights);
        numbers.set(factors);
        callOn(add, vector, placed(rows));
        weights.set(vector);
      },
    });
    return {
      ...products(operations.score, operations.add),
      squares: products(operations.scoreSquares, operations.addSquares),
      outerProducts(factors, rows) {
        if (square.length === 0)
          throw new RangeError(`Outer products have at most ${MOST_OUTER_COLUMNS} columns.`);
        numbers.set(factors);
        callOn(operations.addOuterProducts, square.fill(0), placed(rows));
        return square.slice();
      },
    };
  }

  /** Writes the rows' records, and gives the fields that every sweep of this dual has. */
  function pose({ y, cost, norms, loss, interceptRate = matrix.one }: LinearDual, overshoot: number) {
    const records = view('records');
    for (let i = 0; i < rowCount; i++) {
      records[RECORD * i] = y[i];
      records[RECORD * i + 1] = cost[i];
      records[RECORD * i + 2] = norms[i] / overshoot;
    }
    return {
      list: addresses.active,
      records: addresses.records,
      regression: Number(loss.regression),
      squaredLoss: Number(loss.squared),
      epsilon: loss.epsilon,
      interceptRate,
    };
  }

  const active = new Int32Array(arena.buffer, addresses.active, rowCount);
  const singles = (name: keyof typeof room) =>
    new Float32Array(arena.buffer, addresses[name], 2 * room[name]);
  return {
    ...selection(),
    select: selection,
    descent(dual, overshoot) {
      const fields = {
        ...pose(dual, overshoot),
        w: addresses.w,
        beta: addresses.beta,
        revisited: addresses.list,
      };
      return {
        w: view('w').fill(0),
        beta: view('beta').fill(0),
        rows: active,
        sweep(plan) {
          call(operations.sweepCoordinates, fields, plan);
          return {
            visits: args.read('visits'),
            count: args.read('count'),
            gap: args.read('gap'),
            violation: Math.sqrt(args.read('meanSquare')),
          };
        },
      };
    },
    jointDescent(dual, overshoot, positives) {
      // A spare place repeats a class, and so moves no row that would have stayed.
      singles('positives').fill(positives[0]).set(positives);
      active.set(range(rowCount));
      const fields = {
        ...pose(dual, overshoot),
        w: addresses.jointWeights,
        beta: addresses.shares,
        positives: addresses.positives,
        count: rowCount,
      };
      return {
        shares: singles('shares').fill(0),
        intercepts: singles('jointWeights').fill(0).subarray(-JOINT_CLASSES),
        sweep: (seed) => call(operations.sweepClasses, fields, { seed }),
      };
    },
  };
}
