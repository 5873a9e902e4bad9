/** A fit on all the rows by the block solver: on one machine, or for a single problem, on several. */
import type { ExpansionData } from '@svmlab/model';
import type { DualProblem } from '../dual/problem.js';
import { fitExactly } from '../pairs/solve.js';
import { solveInParallel } from '../parallel-blocks/solver.js';
import { assemble } from './assemble.js';
import type { Fitted } from './learner.js';
import { problemsOf, type Fit } from './solve-outputs.js';

/** `divide` gives each row its machine. Many classes make enough tasks as they are, and are not divided. */
export async function solveWhole(
  fit: Fit,
  divide?: (problem: DualProblem) => Promise<Int32Array>,
): Promise<Fitted<ExpansionData>> {
  const { head } = fit.training;
  const [only] = divide && !('classes' in head && head.classes.length > 2) ? problemsOf(fit) : [];
  if (!divide || !only) return fitExactly(fit);
  const { problem, read } = only.pose();
  const solved = read(await solveInParallel(problem, await divide(problem), fit.job));
  return { data: assemble(fit.training, [solved.function]), summaries: [solved.summary] };
}
