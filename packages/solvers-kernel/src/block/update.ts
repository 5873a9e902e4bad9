/** Keeps the gradient in step with β: a change Δ adds KΔ to it. Nearly all the solver's time goes here. */
import { gather, range, scatter } from '@svmlab/core/numerics';
import type { Precision } from '@svmlab/engine/workspaces';
import type { State } from './state.js';

/** New values for some of the active variables. */
export interface Move {
  readonly variables: Int32Array;
  readonly beta: Float64Array;
  /** Their gradient after the move, if it is known and they are all the active variables. */
  readonly gradient?: Float64Array;
}

/** Makes a move, and updates the active variables' gradient and the objective. Gives how many variables changed. */
export async function update(state: State, active: Int32Array, move: Move): Promise<number> {
  const { beta, gradient } = state;
  const { variables, beta: next } = move;
  const before = gather(beta, variables);
  const slopes = gather(gradient, variables);
  scatter(beta, variables, next);
  let moved: number;
  if (move.gradient) {
    scatter(gradient, variables, move.gradient);
    moved = changes(beta, variables, before)[0].length;
  } else moved = await catchUp(state, active, variables, before);
  state.objective += objectiveChange(before, next, slopes, gather(gradient, variables));
  return moved;
}

function objectiveChange(
  from: Float64Array,
  to: Float64Array,
  slopes: Float64Array,
  endSlopes: Float64Array,
): number {
  let change = 0;
  for (let k = 0; k < from.length; k++) change += ((to[k] - from[k]) * (slopes[k] + endSlopes[k])) / 2;
  return change;
}

/** Makes a move only if it lowers the objective, and tells whether it did. */
export async function tryMove(state: State, active: Int32Array, move: Move): Promise<boolean> {
  const { objective } = state;
  const beta = gather(state.beta, move.variables);
  const gradient = gather(state.gradient, active);
  await update(state, active, move);
  if (state.objective < objective) return true;
  state.objective = objective;
  scatter(state.beta, move.variables, beta);
  scatter(state.gradient, active, gradient);
  return false;
}

/** The variables whose β differs from `before`, and by how much. */
function changes(
  beta: Float64Array,
  variables: Int32Array,
  before: Float64Array,
): [Int32Array, Float64Array] {
  const moved = new Int32Array(variables.length);
  const amounts = new Float64Array(variables.length);
  let count = 0;
  for (let k = 0; k < variables.length; k++) {
    if (beta[variables[k]] === before[k]) continue;
    moved[count] = variables[k];
    amounts[count++] = beta[variables[k]] - before[k];
  }
  return [moved.subarray(0, count), amounts.subarray(0, count)];
}

/** Brings the gradient of `targets` up to date with what `variables` have done since `before`. Gives how many moved. */
export async function catchUp(
  state: State,
  targets: Int32Array,
  variables: Int32Array,
  before: Float64Array,
): Promise<number> {
  const [moved, amounts] = changes(state.beta, variables, before);
  state.work += await state.gram.add(state.gradient, targets, moved, amounts, state.accuracy);
  return moved.length;
}

/** Computes the gradient of `targets` afresh, and gives the most that any of them was out. */
export async function refresh(
  state: State,
  targets: Int32Array,
  precision: Precision = 'float64',
): Promise<number> {
  const { problem, beta, gradient } = state;
  const stale = gather(gradient, targets);
  scatter(gradient, targets, gather(problem.linear, targets));
  const support = changes(beta, range(beta.length), new Float64Array(beta.length));
  state.work +=
    (precision === 'float64' ? 2.5 : 1) *
    (await state.gram.add(gradient, targets, ...support, { ...state.accuracy, precision }));
  return stale.reduce((worst, value, k) => Math.max(worst, Math.abs(value - gradient[targets[k]])), 0);
}
