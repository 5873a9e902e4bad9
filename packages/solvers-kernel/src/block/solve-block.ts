/** Solves for one block with all the other variables held still, by the engine's SMO (Fan, Chen and Lin 2005). */
import { concatenate, gather, where } from '@svmlab/core/numerics';
import { VARIABLE_COST } from '../dual/gram.js';
import type { Optimality } from '../dual/optimality.js';
import { groupOf, type Box } from '../dual/problem.js';
import { triesWhole } from './choose-block.js';
import type { State } from './state.js';
import type { Move } from './update.js';

/** A block is solved until its own gap is this share of the active variables'. */
const INNER_SHARE = 0.1;
/** If under this share of a block is likely to move, its kernel rows are best computed on demand. */
const FEW_SHARE = 0.6;
const TRIAL_STEPS = 1500;
/** What any block costs. */
const BLOCK_COST = 2e6;

/** SMO zigzags on an ill-conditioned block. After so many steps for each variable, other methods may have a turn. */
const STEPS_EACH = 10;

/** The engine wants one group after the other. */
function byGroup(problem: Box, chosen: Int32Array): { block: Int32Array; secondGroup: number } {
  if (problem.sums.length < 2) return { block: chosen, secondGroup: chosen.length };
  const groups = [0, 1].map((group) => where(chosen, (v) => groupOf(problem, v) === group));
  return { block: concatenate(Int32Array, groups), secondGroup: groups[0].length };
}

function addMultipliers(
  gradient: Float64Array,
  secondGroup: number,
  multipliers: number[],
  sign: number,
): void {
  for (let k = 0; k < gradient.length; k++) gradient[k] += sign * multipliers[k < secondGroup ? 0 : 1];
}

export async function solveBlock(
  state: State,
  chosen: Int32Array,
  active: Int32Array,
  now: Optimality,
  target: number,
): Promise<Move> {
  const { problem, beta } = state;
  const { places, workspace } = state.gram;
  const trial = triesWhole(state);
  const size = chosen.length;
  const { block, secondGroup } = byGroup(problem, chosen);
  // Less its multiplier, the gradient keeps more of its digits in float32.
  const gradient = gather(state.gradient, block);
  addMultipliers(gradient, secondGroup, now.multipliers, -1);
  const mostSteps = trial ? TRIAL_STEPS : 100 + STEPS_EACH * size;
  const solved = await workspace.solveBlock({
    rows: gather(places, block),
    beta: gather(beta, block),
    gradient,
    lower: gather(problem.lower, block),
    upper: gather(problem.upper, block),
    groups: problem.sums.length as 0 | 1 | 2,
    secondGroup,
    tolerance: Math.max(0.9 * target, size === active.length ? 0 : INNER_SHARE * now.gap),
    mostSteps,
    fewMove: trial || state.lastMoved < FEW_SHARE * size,
    precision: state.accuracy.precision,
  });
  state.steps += solved.steps;
  state.lastBlock = block;
  state.zigzagged = solved.steps === mostSteps && !trial;
  state.work +=
    BLOCK_COST +
    size *
      (Math.min(size, 2 * solved.steps) * (workspace.cost + VARIABLE_COST) + solved.steps * VARIABLE_COST);
  addMultipliers(solved.gradient, secondGroup, now.multipliers, 1);
  // The engine's own gradient will do, unless the block was so hard that its many roundings might add up.
  const known = size === active.length && solved.steps < 10 * size;
  return {
    variables: block,
    beta: solved.beta,
    gradient: known ? solved.gradient : undefined,
  };
}
