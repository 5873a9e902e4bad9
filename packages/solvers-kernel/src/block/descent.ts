/**
 * The block solver on one workspace. A step solves a block of violators on the engine, and updates the gradient for the
 * variables that moved. Shrinking is recursive: the variables near the margin are solved as a problem of their own, and
 * the others catch up in one product afterwards. So the outermost call ends only when every variable is optimal.
 */
import { gather, outOfTime, range, type Job, type StopReason } from '@svmlab/core';
import { MOST_BLOCK_ROWS, type Accuracy, type Precision } from '@svmlab/engine';
import { feasibleStart } from '../feasible.js';
import {
  groupOf,
  measure,
  objectiveOf,
  type DualProblem,
  type DualSolution,
  type Optimality,
} from '../dual.js';
import { openGram, type Gram } from './gram.js';
import { newtonStep } from './newton.js';
import { createChooser, splitByMargin, type Chooser } from './working-set.js';

/** A solution with its gradient, from which a solve of a nearby problem can go on. */
export interface Descent extends DualSolution {
  readonly gradient: Float64Array;
  readonly precision: Precision;
}

export interface DescentOptions {
  /** The gradient at the problem's start, which is then within the bounds. */
  readonly gradient?: Float64Array;
  readonly precision?: Precision;
  /** The tolerance that the gradient must be good for in the end, if a tighter solve is to follow. */
  readonly finalTolerance?: number;
}

interface State {
  readonly box: DualProblem;
  readonly beta: Float64Array;
  readonly gradient: Float64Array;
  readonly gram: Gram;
  readonly chooser: Chooser;
  readonly job: Job;
  accuracy: Accuracy;
  objective: number;
  steps: number;
  /** In multiply-adds. Decisions go by this and never by the clock, so that they repeat. */
  work: number;
  /** The work at which rounding error is next measured. */
  nextAudit: number;
  /** Why every level must return. `rounding` asks for float64. */
  halt?: StopReason | 'rounding';
  readonly report: (gap: number) => void;
}

const E = (name: string, value: number) => Number(process.env[name] ?? value);
const EPSILON = { float32: 2 ** -24, float64: 2 ** -53 };
/** One variable's part of an SMO step, in multiply-adds. */
const STEP_COST = 14;
const AUDITED_ROWS = 64;
const [MARGIN, SHRINK, REDUCE, BUDGET, INNER, QF, QMIN, QMAX] = [
  E('MARGIN', 0.1),
  E('SHRINK', 0.5),
  E('REDUCE', 0.03),
  E('BUDGET', 3),
  E('INNER', 0.1),
  E('QF', 1),
  E('QMIN', 256),
  E('QMAX', 1024),
];

/** Blocks grow with the number of free variables: those are what must be solved together. */
function blockSize(free: number): number {
  return Math.min(QMAX, Math.max(QMIN, 64 * Math.ceil((QF * free) / 64)));
}

/** The variables whose β differs from `before`, and by how much. */
function changes(
  beta: Float64Array,
  variables: Int32Array,
  before: Float64Array,
): [Int32Array, Float64Array] {
  const [moved, amounts] = [new Int32Array(variables.length), new Float64Array(variables.length)];
  let count = 0;
  for (let k = 0; k < variables.length; k++) {
    if (beta[variables[k]] === before[k]) continue;
    moved[count] = variables[k];
    amounts[count++] = beta[variables[k]] - before[k];
  }
  return [moved.subarray(0, count), amounts.subarray(0, count)];
}

/** Brings the gradient of `targets` up to date with what `variables` have done since `before`. Gives how many moved. */
async function catchUp(
  state: State,
  targets: Int32Array,
  variables: Int32Array,
  before: Float64Array,
): Promise<number> {
  const [moved, amounts] = changes(state.beta, variables, before);
  state.work += await state.gram.add(state.gradient, targets, moved, amounts, state.accuracy);
  return moved.length;
}

/** Moves some of the active variables to `next`. */
async function move(
  state: State,
  active: Int32Array,
  variables: Int32Array,
  next: Float64Array,
): Promise<number> {
  const { beta, gradient } = state;
  const [before, slopes] = [gather(beta, variables), gather(gradient, variables)];
  for (let k = 0; k < variables.length; k++) beta[variables[k]] = next[k];
  const moved = await catchUp(state, active, variables, before);
  for (let k = 0; k < variables.length; k++)
    state.objective += ((next[k] - before[k]) * (slopes[k] + gradient[variables[k]])) / 2;
  return moved;
}

async function step(
  state: State,
  active: Int32Array,
  { gap, levels, free }: Optimality,
  tolerance: number,
): Promise<void> {
  const { box, beta, gram } = state;
  let block = state.chooser.choose(active, blockSize(free));
  const whole = block.length === active.length;
  let secondGroup = block.length;
  if (box.sums.length === 2) {
    const [first, second] = [0, 1].map((group) => block.filter((v) => groupOf(box, v) === group));
    [block, secondGroup] = [Int32Array.of(...first, ...second), first.length];
  }
  const gradient = gather(state.gradient, block);
  for (let k = 0; k < block.length; k++) gradient[k] -= levels[k < secondGroup ? 0 : 1];
  const mostSteps = E('STEPS', 10) * block.length + 100;
  const solved = await gram.workspace.solveBlock({
    rows: gather(gram.places, block),
    beta: gather(beta, block),
    gradient,
    lower: gather(box.lower, block),
    upper: gather(box.upper, block),
    groups: box.sums.length as 0 | 1 | 2,
    secondGroup,
    tolerance: Math.max(0.9 * tolerance, whole ? 0 : INNER * gap),
    mostSteps,
    precision: state.accuracy.precision,
  });
  state.steps += solved.steps;
  state.work += block.length * (block.length * gram.workspace.cost + solved.steps * STEP_COST);
  let moved = await move(state, active, block, solved.beta);
  if (process.env.TRACE)
    console.log(
      'step',
      active.length,
      'free',
      free,
      'q',
      block.length,
      'gap',
      gap.toPrecision(3),
      'smo',
      solved.steps,
      'moved',
      moved,
      state.accuracy.precision,
      state.objective.toFixed(3),
    );
  if (solved.steps === mostSteps || moved === 0) {
    // SMO zigzags on an ill-conditioned block.
    const newton = await newtonStep(state, block);
    if (newton) moved += await move(state, active, newton.variables, newton.beta);
  }
  if (moved === 0) state.halt = state.accuracy.precision === 'float32' ? 'rounding' : 'stalled';
}

/** The gradient of some variables, computed afresh and added to `into`. */
async function addKernelPart(
  state: State,
  into: Float64Array,
  targets: Int32Array,
  accuracy: Accuracy,
): Promise<void> {
  const all = range(state.beta.length);
  state.work += await state.gram.add(
    into,
    targets,
    ...changes(state.beta, all, new Float64Array(all.length)),
    accuracy,
  );
}

/** How far rounding may have moved the gap, from a sample of the gradient computed afresh in float64. */
async function audit(state: State, active: Int32Array): Promise<number> {
  const { box, beta, gradient, accuracy } = state;
  const support = active.filter((v) => beta[v] !== 0);
  const pool = support.length >= AUDITED_ROWS ? support : active;
  const count = Math.min(AUDITED_ROWS, pool.length);
  const sample = range(count).map((k) => pool[Math.floor(((k + 0.5) * pool.length) / count)]);
  const fresh = box.linear.slice();
  await addKernelPart(state, fresh, sample, { ...accuracy, precision: 'float64' });
  const worst = sample.reduce((most, v) => Math.max(most, Math.abs(fresh[v] - gradient[v])), 0);
  // A gap has two ends, and the worst of all rows is worse than the worst of a sample.
  return worst * (count === active.length ? 2 : 4);
}

async function solveOn(
  state: State,
  active: Int32Array,
  tolerance: number,
  workLimit: number,
): Promise<Optimality> {
  const { box, beta, gradient, job } = state;
  for (let first = true; ; first = false) {
    const now = measure(box, beta, gradient, active);
    const single = state.accuracy.precision === 'float32';
    if (Number.isNaN(now.gap)) state.halt ??= single ? 'rounding' : 'stalled';
    if (state.halt || now.gap <= tolerance || (state.work > workLimit && !first)) return now;
    if (outOfTime(job) && state.steps > 0) state.halt = 'time-limit';
    else if (state.steps > 2e7 + 1000 * beta.length) state.halt = 'stalled';
    else if (state.work > state.nextAudit) {
      state.nextAudit = 3 * state.work;
      if (!((await audit(state, active)) < now.gap)) state.halt = single ? 'rounding' : 'stalled';
    }
    if (state.halt) return now;
    state.report(now.gap);

    const [near, far] =
      active.length > blockSize(now.free)
        ? splitByMargin(state, active, now.levels, MARGIN * now.gap)
        : [active, active];
    if (near.length > SHRINK * active.length) {
      await step(state, active, now, tolerance);
      continue;
    }
    // Work on the near variables for a few times as long as the far ones will need to catch up.
    const before = gather(beta, near);
    const budget = BUDGET * far.length * Math.max(now.free, QMIN) * state.gram.workspace.cost;
    const inner = await solveOn(
      state,
      near,
      Math.max(tolerance, REDUCE * now.gap),
      Math.min(workLimit, state.work + budget),
    );
    if (state.halt === 'time-limit' || state.halt === 'rounding') return inner;
    const m = await catchUp(state, far, near, before);
    if (process.env.TRACE) console.log('catch', far.length, 'x', m);
  }
}

function progressReporter(job: Job, tolerance: number, objective: () => number): (gap: number) => void {
  let [widest, fraction, last] = [0, 0, 0];
  return (gap) => {
    if (!job.progress || Date.now() - last < 50) return;
    [widest, last] = [Math.max(widest, gap), Date.now()];
    fraction = Math.max(fraction, Math.log(widest / gap) / Math.log(widest / tolerance));
    job.progress({ phase: 'solving', fraction, objective: objective(), gap });
  };
}

/** Solves a problem whose variables are in `engineOrder`. */
export async function descend(
  problem: DualProblem,
  job: Job,
  options: DescentOptions = {},
): Promise<Descent> {
  const { tolerance, linear, lower, upper } = problem;
  const gram = await openGram(problem, job);
  try {
    const beta = feasibleStart(problem);
    const gradient = (options.gradient ?? linear).slice();
    const all = range(beta.length);
    let widest = 0;
    for (let v = 0; v < beta.length; v++) widest = Math.max(widest, upper[v] - lower[v]);
    const finalTolerance = options.finalTolerance ?? tolerance;
    // If one rounding can be as large as the tolerance, float32 would only have to be done again.
    const precision =
      options.precision ??
      (widest * gram.workspace.roundoff * EPSILON.float32 < finalTolerance / 4 ? 'float32' : 'float64');
    const point = { box: problem, beta, gradient };
    const state: State = {
      ...point,
      gram,
      job,
      chooser: createChooser(point, MOST_BLOCK_ROWS),
      accuracy: { precision, neglect: finalTolerance * 1e-3 },
      objective: 0,
      steps: 0,
      work: 0,
      nextAudit: 1e9,
      report: progressReporter(job, tolerance, () => state.objective),
    };
    await catchUp(state, all, all, options.gradient ? problem.start! : new Float64Array(beta.length));
    state.objective = objectiveOf(problem, beta, gradient);

    let target = 0.9 * tolerance;
    for (let refreshes = 0; ;) {
      const { gap, levels } = await solveOn(state, all, target, Infinity);
      const noise = state.halt ? Infinity : await audit(state, all);
      if (process.env.TRACE) console.log('audit', gap, noise, state.halt);
      const final = state.halt === 'time-limit' || state.halt === 'stalled';
      if (gap + noise <= tolerance || final || refreshes === 3) {
        const stop =
          state.halt === 'time-limit' ? 'time-limit' : gap + noise <= tolerance ? 'converged' : 'stalled';
        const objective = stop === 'time-limit' ? state.objective : objectiveOf(problem, beta, gradient);
        return {
          beta,
          gradient,
          levels,
          gap,
          objective,
          stop,
          steps: state.steps,
          precision: state.accuracy.precision,
        };
      }
      if (noise < tolerance / 2) {
        target = 0.95 * Math.min(target, tolerance - noise);
        continue;
      }
      refreshes++;
      state.halt = undefined;
      state.accuracy = { precision: 'float64', neglect: state.accuracy.neglect / 100 };
      if (!beta.every(Number.isFinite)) beta.set(feasibleStart(problem));
      gradient.set(linear);
      await addKernelPart(state, gradient, all, state.accuracy);
      state.objective = objectiveOf(problem, beta, gradient);
    }
  } finally {
    gram.workspace.dispose();
  }
}
