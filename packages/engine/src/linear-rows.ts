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
import type { Desk, HeldShape } from './linear-desk.js';
import { lassoRoom, openLasso } from './linear-lasso.js';
import { newtonRoom, openNewton } from './linear-newton.js';
import { openRivals, rivalRoom } from './linear-rivals.js';
import { JOINT_CLASSES, linearOperations as operations } from './routines.js';

/** A row's answer, cost and stiffness lie together, and within one cache line. */
const RECORD = 4;

/** What the seats must have room for, beyond products and a `descent`. */
export interface Needs {
  readonly joint?: boolean;
  readonly lasso?: boolean;
  readonly newton?: boolean;
  /** How many classes a `rivalDescent` has. */
  readonly rivals?: number;
}

const NOTHING: HeldShape = { rows: 0, side: 0, values: 0, valueBytes: 0, sparse: false };

/** The room that one thread needs, in float64s. */
function roomFor(shape: HeldShape, { joint, lasso, newton, rivals = 0 }: Needs) {
  const { rows, side } = shape;
  const line = joint ? JOINT_CLASSES / 2 : 0;
  return {
    args: fieldCount('linear'),
    vector: side,
    numbers: rows,
    list: rows / 2,
    w: side,
    beta: rows,
    active: rows / 2,
    records: RECORD * rows,
    square: side <= MOST_OUTER_COLUMNS ? side * side : 0,
    positives: line,
    jointWeights: line * side,
    shares: line * rows,
    ...lassoRoom(lasso ? shape : NOTHING),
    ...newtonRoom(newton ? shape : NOTHING),
    ...rivalRoom(shape, rivals),
  };
}

type Room = ReturnType<typeof roomFor>;
type SeatDesk = Desk<keyof Room>;

/** One thread's place at the rows. It can be sent to a task. */
export interface Seat {
  readonly arena: ArenaHandle;
  readonly shape: HeldShape;
  readonly needs: Needs;
  readonly matrix: Fields<'linear'>;
  readonly addresses: Room;
}

export interface HeldRows {
  readonly seats: readonly Seat[];
  /** The first seat, taken by this thread. */
  readonly rows: LinearRows;
  /** For when no thread is at work in any seat. */
  dispose(): void;
}

export function holdRows(
  backend: Backend,
  x: Matrix,
  one: 0 | 1,
  seatCount: number,
  needs: Needs = {},
): HeldRows {
  const shape = {
    rows: x.rows,
    side: x.columns + 1,
    values: x.values.length,
    valueBytes: x.values.BYTES_PER_ELEMENT,
    sparse: x.kind === 'sparse',
  };
  const room = Object.entries(roomFor(shape, needs));
  const seatBytes = room.reduce((bytes, [, length]) => bytes + 8 * Math.ceil(length) + 64, 0);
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
    shape,
    needs,
    matrix,
    addresses: Object.fromEntries(
      room.map(([name, length]) => [name, space.take(Float64Array, Math.ceil(length)).byteOffset]),
    ) as Room,
  }));
  return { seats, rows: rowsAt(space.arena, seats[0]), dispose: space.release };
}

/** The rows that another thread holds, for use on this one. */
export async function takeSeat(seat: Seat): Promise<LinearRows> {
  return rowsAt(await attachArena(seat.arena), seat);
}

function deskAt(arena: Arena, { shape, needs, matrix, addresses }: Seat): SeatDesk {
  const room = roomFor(shape, needs);
  const view: SeatDesk['view'] = (Type, name) =>
    new Type(arena.buffer, addresses[name], (8 * room[name]) / Type.BYTES_PER_ELEMENT);
  const args = new Arguments('linear', view(Float64Array, 'args'));
  const read: ReturnType<SeatDesk['call']> = (field) => args.read(field);
  return {
    shape,
    addresses,
    view,
    call(routine, operation, ...fields) {
      args.write(matrix, ...fields);
      arena.call(routineNumber(routine, shape.valueBytes === 8), args.address, operation, 0);
      return read;
    },
  };
}

/** How many values each column of sparse rows has. */
function columnCounts({ buffer }: Arena, { shape, matrix }: Seat): Int32Array | undefined {
  if (!shape.sparse) return undefined;
  const indices = new Int32Array(buffer, matrix.indices, shape.values);
  const counts = new Int32Array(shape.side);
  for (let k = 0; k < indices.length; k++) counts[indices[k]]++;
  return counts;
}

function rowsAt(arena: Arena, seat: Seat): LinearRows {
  const { matrix, addresses } = seat;
  const rowCount = seat.shape.rows;
  const desk = deskAt(arena, seat);
  const view = (name: keyof Room) => desk.view(Float64Array, name);
  const call = (operation: number, ...fields: Fields<'linear'>[]) =>
    desk.call('linear', operation, ...fields);
  const vector = view('vector');
  const numbers = view('numbers');
  const square = view('square');
  const list = desk.view(Int32Array, 'list');
  let counts: Int32Array | undefined;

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

  const active = desk.view(Int32Array, 'active');
  const singles = (name: keyof Room) => desk.view(Float32Array, name);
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
          const read = call(operations.sweepCoordinates, fields, plan);
          const violation = Math.sqrt(read('meanSquare'));
          return { visits: read('visits'), count: read('count'), gap: read('gap'), violation };
        },
        exchange(takers, givers, seed) {
          if (takers.length === 0 || givers.length === 0) return;
          active.set(takers);
          list.set(givers);
          desk.call('exchange', 0, fields, { count: takers.length, giverCount: givers.length, seed });
        },
      };
    },
    lasso: (problem) => openLasso(desk, problem, (counts ??= columnCounts(arena, seat))),
    minimiser: (dual, rows, free) => openNewton(desk, { ...pose(dual, 1), free: Number(free) }, rows),
    rivalDescent(dual, overshoot) {
      pose(dual, overshoot);
      return openRivals(desk, seat.needs.rivals!);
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
        sweep: (seed) => void call(operations.sweepClasses, fields, { seed }),
      };
    },
  };
}
