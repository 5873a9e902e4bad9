/** A fit on disjoint parts of the rows, each solved by itself. */
import { concatenate, sum } from '@svmlab/core/numerics';
import type { ExpansionData } from '@svmlab/model';
import { blockTask } from '../block/task.js';
import { assemble, coefficientsOf, type OutputFunction } from './assemble.js';
import { solveOutputs, type Fit, type Summary } from './solve-outputs.js';
import { outputsOf } from './training.js';
import { startFrom, type WarmStart } from './warm-start.js';

export interface Parts {
  readonly summaries: readonly Summary[];
  /** The rows that any of them uses. */
  readonly supportVectors: Int32Array;
  /** Where a solve of any other parts begins. */
  readonly start: WarmStart;
  /** A model for each part. */
  models(): ExpansionData[];
  /** One model with the vectors of all. */
  joined(): ExpansionData;
}

/** For each output, the sum of the parts' functions. The intercept is their mean, weighted by their vectors. */
function joinFunctions(functions: readonly OutputFunction[][]): OutputFunction[] {
  return functions[0].map((_, output) => {
    const parts = functions.map((part) => part[output]);
    const rows = concatenate(
      Int32Array,
      parts.map((part) => part.rows),
    );
    return {
      rows,
      coefficients: concatenate(
        Float64Array,
        parts.map((part) => part.coefficients),
      ),
      intercept: sum(parts.map((part) => (part.intercept * part.rows.length) / (rows.length || 1))),
    };
  });
}

export async function solveParts(fit: Fit, parts: readonly Int32Array[], phase: string): Promise<Parts> {
  const outputs = parts.map((part) => outputsOf(fit.training, part));
  const each = outputs[0].length;
  const start: Fit['start'] = fit.start && ((o, terms) => fit.start!(o % each, terms));
  const solved = await solveOutputs({ ...fit, start }, outputs.flat(), blockTask, undefined, phase);
  const functions = parts.map((_, p) => solved.functions.slice(p * each, (p + 1) * each));
  const joined = coefficientsOf(fit.training.x.rows, joinFunctions(functions));
  return {
    summaries: solved.summaries,
    supportVectors: joined.trainingRows,
    start: startFrom(fit.training.x.rows, joined),
    models: () => functions.map((part) => assemble(fit.training, part)),
    joined: () => assemble(fit.training, joinFunctions(functions)),
  };
}
