/** The kernel between a problem's variables, on an engine. */
import { addRow, dotRow, type Job } from '@svmlab/core';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import { gather, range } from '@svmlab/core/numerics';
import { spatialOrder, withWorkspace, type Accuracy, type Workspace } from '@svmlab/engine/workspaces';
import type { DualProblem } from './problem.js';

export interface Gram {
  readonly workspace: Workspace;
  /** Each variable's row in the workspace. */
  readonly places: Int32Array;
  /** into[targets] += K(targets, sources) · amounts. Gives the work done, in multiply-adds. */
  add(
    into: Float64Array,
    targets: Int32Array,
    sources: Int32Array,
    amounts: Float64Array,
    accuracy: Accuracy,
  ): Promise<number>;
}

/** The values at some places with repeats left out, and for each place, where its value went. */
function runs(values: Int32Array, at: Int32Array): { distinct: Int32Array; runOf: Int32Array } {
  const distinct = new Int32Array(at.length);
  const runOf = new Int32Array(at.length);
  let count = 0;
  for (let k = 0; k < at.length; k++) {
    if (count === 0 || distinct[count - 1] !== values[at[k]]) distinct[count++] = values[at[k]];
    runOf[k] = count - 1;
  }
  return { distinct: distinct.subarray(0, count), runOf };
}

/** The variables in the order that the engines work fastest in. */
export function engineOrder({ kernel, x, rows }: DualProblem): Int32Array {
  const order = range(rows.length);
  const { distinct } = runs(rows, order);
  const ordered = spatialOrder(kernel, x, distinct);
  if (ordered === distinct) return order;
  const firstOf = new Int32Array(x.rows);
  for (let v = rows.length - 1; v >= 0; v--) firstOf[rows[v]] = v;
  for (let r = 0, k = 0; r < ordered.length; r++) {
    for (let v = firstOf[ordered[r]]; v < rows.length && rows[v] === ordered[r]; v++) order[k++] = v;
  }
  return order;
}

function addAt(
  into: Float64Array,
  targets: Int32Array,
  sums: Float64Array,
  runOf: Int32Array | undefined,
): void {
  for (let t = 0; t < targets.length; t++) into[targets[t]] += sums[runOf ? runOf[t] : t];
}

/** Has the engine update its own copy of the values. Variables that share a row follow the first of them. */
async function addThrough(
  advance: (sums: Float64Array) => Promise<Float64Array>,
  into: Float64Array,
  targets: Int32Array,
  rows: number,
  runOf: Int32Array | undefined,
): Promise<void> {
  const before = new Float64Array(rows);
  for (let t = targets.length - 1; t >= 0; t--) before[runOf ? runOf[t] : t] = into[targets[t]];
  const after = await advance(before);
  for (let t = 0; t < targets.length; t++) {
    const row = runOf ? runOf[t] : t;
    into[targets[t]] = after[row] + (into[targets[t]] - before[row]);
  }
}

/** In multiply-adds: one variable's part of an SMO step, or of storing a kernel row. */
export const VARIABLE_COST = 18;
/** Making a target ready costs as much as this many of its kernel values. */
const TILE_LOAD = 64;
/** One row through w, in plain code, costs as much as this many kernel values in an engine. */
const THROUGH_WEIGHTS = 24;

function gramOn(workspace: Workspace, { kernel, x, rows }: DualProblem, places: Int32Array): Gram {
  const oneEach = places[rows.length - 1] === rows.length - 1;
  let w: Float64Array | undefined;

  /** With a linear kernel the sources sum to one vector. */
  function addLinear(
    into: Float64Array,
    targets: Int32Array,
    sources: Int32Array,
    amounts: Float64Array,
  ): number {
    w = w ? w.fill(0) : new Float64Array(x.columns);
    for (let s = 0; s < sources.length; s++) addRow(w, x, rows[sources[s]], amounts[s]);
    for (let t = 0; t < targets.length; t++) into[targets[t]] += dotRow(x, rows[targets[t]], w);
    return THROUGH_WEIGHTS * (targets.length + sources.length) * workspace.cost;
  }

  return {
    workspace,
    places,
    async add(into, targets, sources, amounts, accuracy) {
      if (targets.length === 0 || sources.length === 0) return 0;
      const values = targets.length * sources.length;
      if (isLinearKernel(kernel) && x.columns < values) return addLinear(into, targets, sources, amounts);
      const { distinct, runOf } = oneEach ? { distinct: targets, runOf: undefined } : runs(places, targets);
      const request = [distinct, gather(places, sources), amounts, accuracy] as const;
      const { advance, productWork } = workspace;
      const before = productWork?.() ?? 0;
      if (advance && accuracy.precision === 'float32')
        await addThrough((sums) => advance(sums, ...request), into, targets, distinct.length, runOf);
      else addAt(into, targets, await workspace.product(...request), runOf);
      if (productWork) return productWork() - before;
      return distinct.length * (sources.length + TILE_LOAD) * workspace.cost;
    },
  };
}

/** Gives `work` the problem's kernel, and frees its memory afterwards. */
export function withGram<T>(problem: DualProblem, job: Job, work: (gram: Gram) => Promise<T>): Promise<T> {
  const { kernel, x, rows } = problem;
  const { distinct, runOf } = runs(rows, range(rows.length));
  const sets = [{ x, rows: distinct }];
  return withWorkspace({ kernel, sets, store: problem.store }, job, (workspace) =>
    work(gramOn(workspace, problem, runOf)),
  );
}
