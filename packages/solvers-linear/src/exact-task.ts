/** One problem of an exact solver, as a thread runs it. Nothing here imports the model package, so threads start sooner. */
import { defineTask } from '@svmlab/engine';
import { Bracket } from './bracket.js';
import { solveByCuttingPlanes } from './cutting-plane/solve.js';
import { solveByDualCd } from './dual-cd/solve.js';
import { solveByNewton } from './newton/solve.js';
import { answersFor, primalAt, type Problem, type Solution } from './problem.js';
import { plainMatrix, scoreAll } from './rows.js';

const solvers = { 'dual-cd': solveByDualCd, newton: solveByNewton, 'cutting-plane': solveByCuttingPlanes };

export type ExactSolver = keyof typeof solvers;

interface Input extends Omit<Problem, 'y'> {
  readonly solver: ExactSolver;
  readonly answers: Float64Array;
  readonly positive: number | null;
  readonly tolerance: number;
  readonly start?: Float64Array;
}

export const exactTask = defineTask(import.meta.url, 'exactTask', (input: Input, job): Solution => {
  const { one, norms, cost, loss, start } = input;
  const x = plainMatrix(input.x);
  const problem = { x, one, norms, y: answersFor(input.answers, input.positive), cost, loss };
  const bracket = new Bracket(problem, input.tolerance, job);
  if (start) bracket.offerPrimal(start, primalAt(problem, start, scoreAll(x, one, start)));
  return bracket.solution(bracket.poll() ?? solvers[input.solver](problem, bracket));
});
