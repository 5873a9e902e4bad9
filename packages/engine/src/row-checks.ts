/** The routines trust what they are given, so a wrong row number is stopped here, before it becomes an address. */
import type { SparseMatrix } from '@svmlab/core';
import type { RowSet, Workspace } from './contract.js';

export function checkRows(count: number, ...lists: Int32Array[]): void {
  for (const list of lists) {
    for (let k = 0; k < list.length; k++)
      if (!(list[k] >= 0 && list[k] < count))
        throw new RangeError(`There is no row ${list[k]} among ${count}.`);
  }
}

function checkLength(what: string, length: number, rows: Int32Array): void {
  if (length !== rows.length) throw new RangeError(`There are ${length} ${what} for ${rows.length} rows.`);
}

export function openChecked(sets: readonly RowSet[], open: () => Workspace): Workspace {
  for (const { x, rows } of sets) if (rows) checkRows(x.rows, rows);
  const count = sets.reduce((total, { x, rows }) => total + (rows?.length ?? x.rows), 0);
  const { cost, productWork, roundoff, product, advance, block, solveBlock, dispose } = open();
  let disposed = false;

  function checkRequest(...lists: Int32Array[]): void {
    // Its arena may be another workspace's by now.
    if (disposed) throw new Error('This workspace has been disposed of.');
    checkRows(count, ...lists);
  }

  function checkProduct(targets: Int32Array, sources: Int32Array, coefficients: Float64Array | SparseMatrix) {
    checkRequest(targets, sources);
    checkLength(
      'coefficients',
      coefficients instanceof Float64Array ? coefficients.length : coefficients.rows,
      sources,
    );
  }

  return {
    cost,
    productWork,
    roundoff,
    dispose() {
      disposed = true;
      dispose();
    },
    async product(targets, sources, coefficients, accuracy) {
      checkProduct(targets, sources, coefficients);
      return product(targets, sources, coefficients, accuracy);
    },
    advance:
      advance &&
      (async (sums, targets, sources, coefficients, accuracy) => {
        checkProduct(targets, sources, coefficients);
        checkLength('sums', sums.length, targets);
        return advance(sums, targets, sources, coefficients, accuracy);
      }),
    async block(targets, sources, precision) {
      checkRequest(targets, sources);
      return block(targets, sources, precision);
    },
    async solveBlock(problem) {
      checkRequest(problem.rows);
      return solveBlock(problem);
    },
  };
}
