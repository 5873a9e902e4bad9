/**
 * The problems of an exact solver, as threads run them. One thread puts the rows in the engine, and each takes the next
 * unsolved problem until none is left. Nothing here imports the model package, so threads start sooner.
 */
import { outOfTime, type Job, type Matrix } from '@svmlab/core';
import { signsOf } from '@svmlab/core/label-sets';
import { defineTask, runTask } from '@svmlab/engine';
import { allOf } from '@svmlab/engine/threads';
import { JOINT_CLASSES, loadEngine, takeSeat, type LinearRows, type Seat } from '@svmlab/engine/workspaces';
import { Bracket } from './bracket.js';
import { solveByCuttingPlanes } from './cutting-plane/solve.js';
import { openJointly, opensJointly } from './dual-cd/opening.js';
import { solveByDualCd, type Opening } from './dual-cd/solve.js';
import { solveWithL1 } from './l1/solve.js';
import { solveByNewton } from './newton/solve.js';
import { ofClass, shapeOf, type Problem, type Solution, type WholeProblem } from './problem.js';

export type ExactSolver = 'dual-cd' | 'newton' | 'cutting-plane';

const solvers: Record<ExactSolver, typeof solveByDualCd> = {
  'dual-cd': solveByDualCd,
  newton: (problem, bracket) => (problem.l1 ? solveWithL1 : solveByNewton)(problem, bracket),
  'cutting-plane': solveByCuttingPlanes,
};

export interface Input extends Pick<Problem, 'norms' | 'cost' | 'loss' | 'free' | 'l1'> {
  readonly x: Matrix;
  readonly one: number;
  readonly solver: ExactSolver;
  readonly answers: Float64Array;
  readonly tolerance: number;
  readonly problems: readonly {
    readonly positive: number | null;
    readonly start?: Float64Array;
    /** Of a label: the rows whose answer is 1, in place of `answers`. */
    readonly members?: Int32Array;
  }[];
  /** See `ExactSettings`. */
  readonly ownWeights?: readonly number[];
  readonly threads: number;
}

/** Places in the tally that the threads share. */
const TAKEN = 0;
const SOLVED = 1;

const isJoint = ({ solver, x, problems, ownWeights }: Input) =>
  solver === 'dual-cd' &&
  !ownWeights &&
  !problems[0].start &&
  !problems[0].members &&
  opensJointly(x, problems.length);

/** Its y holds the answers. */
function problemOf({ x, answers, norms, cost, loss, free, l1 }: Input, products: LinearRows): WholeProblem {
  return { x: shapeOf(x), products, norms, y: answers, cost, loss, free, l1, settled: undefined };
}

/** `earlier` is what a turn that was cut short left. */
function solve(
  input: Input,
  index: number,
  products: LinearRows,
  job: Job,
  earlier?: Solution,
  opening?: Opening,
): Solution {
  const { loss, free } = input;
  const { positive, start, members } = input.problems[index];
  const answers = members ? signsOf(members, input.x.rows) : input.answers;
  const problem = ofClass(problemOf({ ...input, answers }, products), positive, input.ownWeights);
  const bracket = new Bracket(problem, input.tolerance, job);
  if (earlier) bracket.offerPrimal(earlier.w, earlier.objective);
  else if (start) bracket.offerStart(start);
  // Targets within ε of a constant have an optimum of 0, which steps would only approach.
  else if (free && loss.regression) bracket.settleIntercept();
  const stop = bracket.poll() ?? solvers[input.solver](problem, bracket, opening);
  if (free && !loss.logistic) bracket.settleIntercept();
  const found = bracket.solution(bracket.gap <= input.tolerance ? 'converged' : stop);
  return {
    ...found,
    bound: Math.max(found.bound, earlier?.bound ?? 0),
    steps: found.steps + (earlier?.steps ?? 0),
  };
}

/**
 * One problem reports its own progress; several report how many are solved. Under a time limit each has an even share
 * of what is left, as one unsolved class would spoil the model, and those that it cut short then have further turns.
 */
function solveInTurn(input: Input, products: LinearRows, tally: Int32Array, job: Job): [number, Solution][] {
  const count = input.problems.length;
  if (count === 1) return [[0, solve(input, 0, products, job)]];
  const solved = new Map<number, Solution>();
  const turn = (index: number, waiting: number, opening?: Opening) => {
    const own = { ...job, deadline: Date.now() + (job.deadline - Date.now()) / waiting, progress: undefined };
    return solve(input, index, products, own, solved.get(index), opening);
  };
  // w = 0 has the same objective for every class.
  let atZero: Solution | undefined;
  const joint = isJoint(input);
  const size = joint
    ? Math.ceil(count / input.threads / Math.ceil(count / input.threads / JOINT_CLASSES))
    : 1;
  for (let from; (from = Atomics.add(tally, TAKEN, size)) < count;) {
    const taken = input.problems.slice(from, from + size);
    const positives = taken.map(({ positive }) => positive!);
    const openings = joint && !outOfTime(job) ? openJointly(problemOf(input, products), positives, job) : [];
    const share = size * Math.ceil((count - from) / size / input.threads);
    taken.forEach(({ start }, k) => {
      const index = from + k;
      const unreached = outOfTime(job) && !start;
      solved.set(index, unreached ? (atZero ??= turn(index, 1)) : turn(index, share - k, openings[k]));
      job.progress?.({ phase: 'solving each class', fraction: (Atomics.add(tally, SOLVED, 1) + 1) / count });
    });
  }
  const cutShort = () => [...solved.keys()].filter((index) => solved.get(index)!.stop === 'time-limit');
  for (let late = cutShort(); late.length > 0 && !outOfTime(job); late = cutShort())
    for (const [k, index] of late.entries())
      if (!outOfTime(job)) solved.set(index, turn(index, late.length - k));
  return [...solved];
}

/** @task */
export const seatTask = defineTask(
  import.meta.url,
  'seatTask',
  async ({ input, seat, tally }: { input: Input; seat: Seat; tally: Int32Array }, job) =>
    solveInTurn(input, await takeSeat(seat), tally, job),
);

async function solveTogether(input: Input, seats: readonly Seat[], job: Job): Promise<[number, Solution][]> {
  const tally = new Int32Array(new SharedArrayBuffer(8));
  return (await allOf(seats.map((seat) => runTask(seatTask, { input, seat, tally }, job)))).flat();
}

export const exactTask = defineTask(import.meta.url, 'exactTask', async (input: Input, job) => {
  const engine = await loadEngine(job.engine);
  const needs = { joint: isJoint(input), lasso: input.l1 };
  const { rows, seats, dispose } = engine.hold(input.x, input.one ? 1 : 0, input.threads, needs);
  try {
    const solved =
      seats.length > 1
        ? await solveTogether(input, seats, job)
        : solveInTurn(input, rows, new Int32Array(2), job);
    return {
      engine: (engine.host ?? engine).name,
      solutions: solved.sort(([a], [b]) => a - b).map(([, solution]) => solution),
    };
  } finally {
    dispose();
  }
});
