/** The rows that column weights are learned on, and the search for neighbours among them. */
import { selectRows, toClasses, type CheckedDataset, type Matrix, type Random } from '@svmlab/core';
import { range, rowStart, sum } from '@svmlab/core/numerics';
import { asColumn, survey } from '@svmlab/model/encoding';
import { draw, rowsByKey } from '../choose/sampling.js';
import { eachCellOf, weightedRows } from '../data.js';

/** Wide rows make a smaller pool, down to the least. */
const SIZE = { mostRows: 6000, cells: 150_000, leastRows: 500, perClass: 50 };

export interface Pool {
  /** In random order. */
  readonly x: Matrix;
  /** The rows of each class, or all the rows. */
  readonly strata: readonly number[][];
  /** The standardised target, or ±1 for each class that these rows have. Two classes make one output. */
  outputsOf(rows: Int32Array): Float64Array[];
  /** The mean row's weight over each row's. */
  readonly lightness: Float64Array;
}

export function drawPool(data: CheckedDataset, classifies: boolean, random: Random): Pool {
  const { x, y, weights } = data;
  const codes = classifies ? toClasses(data).codes : new Int32Array(x.rows);
  const fitting = Math.max(SIZE.leastRows, Math.floor((SIZE.cells * x.rows) / x.values.length));
  const drawn = draw(weightedRows(data), codes, Math.min(SIZE.mostRows, fitting), random, SIZE.perClass);
  random.shuffle(drawn);
  const own = Float64Array.from(drawn, (i) => weights?.[i] ?? 1);
  const mean = sum(own) / own.length;
  const answers = Float64Array.from(drawn, (i) => (classifies ? codes[i] : (y![i] as number)));
  const strata = rowsByKey(range(drawn.length), classifies ? answers : new Int32Array(drawn.length));
  const { means, deviations } = survey(asColumn(answers));
  return {
    x: selectRows(x, drawn),
    strata,
    lightness: own.map((weight) => mean / weight),
    outputsOf(rows) {
      const some = Float64Array.from(rows, (i) => answers[i]);
      if (!classifies) return [some.map((value) => (value - means[0]) / (deviations[0] || 1))];
      const present = strata.length === 2 ? [some[0]] : [...new Set(some)];
      return present.map((code) => some.map((value) => (value === code ? 1 : -1)));
    },
  };
}

/** The `count` rows nearest to row `centre`, `among` so many from it on. `squares` are the features' squared weights. */
export function nearest(
  x: Matrix,
  centre: number,
  squares: Float64Array,
  count: number,
  among: number,
): Int32Array {
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  const twice = new Float64Array(x.columns);
  for (let start = rowStart(x, centre), k = start; k < rowStart(x, centre + 1); k++)
    twice[indices ? indices[k] : k - start] = 2 * values[k];
  const rows = new Int32Array(count);
  const distances = new Float64Array(count).fill(Infinity);
  for (let r = 0, i = centre; r < among; r++, i = i + 1 < x.rows ? i + 1 : 0) {
    // Less the centre's own squared length, which is the same for all.
    let distance = 0;
    const start = rowStart(x, i);
    const end = rowStart(x, i + 1);
    if (indices)
      for (let k = start; k < end; k++)
        distance += squares[indices[k]] * values[k] * (values[k] - twice[indices[k]]);
    else
      for (let j = 0, k = start; k < end; j++, k++)
        distance += squares[j] * values[k] * (values[k] - twice[j]);
    let place = count - 1;
    if (!(distance < distances[place])) continue;
    for (; place > 0 && distance < distances[place - 1]; place--) {
      distances[place] = distances[place - 1];
      rows[place] = rows[place - 1];
    }
    distances[place] = distance;
    rows[place] = i;
  }
  return rows;
}

/** The rows' weighted values, in only the features that any of them has. */
export function gatherRows(x: Matrix, rows: Int32Array, squares: Float64Array) {
  const places = new Int32Array(x.columns).fill(-1);
  const used: number[] = [];
  eachCellOf(x, rows, (_, j) => places[j] < 0 && (places[j] = used.push(j) - 1));
  const z = new Float64Array(used.length * rows.length);
  eachCellOf(x, rows, (r, j, value) => (z[places[j] * rows.length + r] = Math.sqrt(squares[j]) * value));
  return { z, used };
}
