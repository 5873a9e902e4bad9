/** Finds a target that is only arithmetic on other columns: a total of its parts, or a price times a quantity. */
import type { Table } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { addScaled, dotProduct, gather, range, sum, where } from '@svmlab/core/numerics';

const MOST = { rows: 200, columns: 50, missing: 0.1 };
const LEAST_ROWS = 20;
/** The share of the target's variance that rounding may leave over. */
const ROUNDING = 1e-4;

function centred(values: Float64Array): Float64Array {
  const mean = sum(values) / values.length;
  return values.map((value) => value - mean);
}

/** Least squares, by Gram and Schmidt's process. A column that earlier ones imply gets 0. */
function coefficients(columns: readonly Float64Array[], y: Float64Array): Float64Array {
  const basis: { cells: Float64Array; recipe: Float64Array; size: number }[] = [];
  const found = new Float64Array(columns.length);
  columns.forEach((column, j) => {
    const cells = column.slice();
    const recipe = found.map((_, k) => Number(k === j));
    for (const earlier of basis) {
      const share = dotProduct(cells, earlier.cells) / earlier.size;
      addScaled(cells, earlier.cells, -share);
      addScaled(recipe, earlier.recipe, -share);
    }
    const size = dotProduct(cells, cells);
    if (!(size > ROUNDING * dotProduct(column, column))) return;
    basis.push({ cells, recipe, size });
    addScaled(found, recipe, dotProduct(y, cells) / size);
  });
  return found;
}

/** A sign for each column, or 0, such that they add up to the target but for a constant. */
function signsOf(given: readonly Float64Array[], target: Float64Array): Float64Array | undefined {
  const columns = given.map(centred);
  const left = centred(target);
  const slack = ROUNDING * dotProduct(left, left);
  const signs = coefficients(columns, left).map((value, j) =>
    dotProduct(columns[j], columns[j]) > slack && Math.abs(Math.round(value)) === 1 ? Math.round(value) : 0,
  );
  columns.forEach((column, j) => addScaled(left, column, -signs[j]));
  return dotProduct(left, left) < slack ? signs : undefined;
}

/** A product is a sum of logarithms. */
const OPERATIONS = [
  { of: (value: number) => value, up: '+', down: '−' },
  { of: Math.log, up: '×', down: '÷' },
];

/** Such as `"casual" + "registered"`. `y` has the targets of `rows`, which are shuffled. */
export function formulaOf(x: Table, rows: Int32Array, y: Float64Array): string | undefined {
  const few = rows.subarray(0, MOST.rows);
  const numeric = x.columns.filter((column) => column.type === 'numeric').slice(0, MOST.columns);
  for (const { of, up, down } of OPERATIONS) {
    const target = y.slice(0, few.length).map(of);
    const columns = numeric
      .map(({ name, values }) => ({ name, cells: gather(values, few).map(of) }))
      .filter(({ cells }) => cells.filter(Number.isFinite).length >= (1 - MOST.missing) * few.length);
    const whole = where(
      range(few.length),
      (r) => Number.isFinite(target[r]) && columns.every(({ cells }) => Number.isFinite(cells[r])),
    );
    if (whole.length < LEAST_ROWS) continue;
    const signs = signsOf(
      columns.map(({ cells }) => gather(cells, whole)),
      gather(target, whole),
    );
    const [ups, downs] = [1, -1].map((sign) =>
      columns.filter((_, j) => signs?.[j] === sign).map(({ name }) => showValue(name)),
    );
    if (ups.length > 0 && ups.length + downs.length > 1)
      return [ups.join(` ${up} `), ...downs].join(` ${down} `);
  }
  return undefined;
}
