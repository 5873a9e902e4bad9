/** Which variables can be set aside for a while. */
import { groupOf } from '../dual.js';
import type { Point } from './working-set.js';

const SAMPLES = 100;

/** How far a variable's gradient must move before it wants to leave its bound: 0 or less if it is free or violating. */
export function slackOf({ box, beta, gradient }: Point, levels: readonly number[], v: number): number {
  const above = gradient[v] - levels[groupOf(box, v)];
  return above * (+(beta[v] === box.lower[v]) - +(beta[v] === box.upper[v]));
}

/** Splits variables into those whose slack is at most `margin`, and the rest. */
export function splitBySlack(
  point: Point,
  levels: readonly number[],
  variables: Int32Array,
  margin: number,
): [near: Int32Array, far: Int32Array] {
  const near = new Int32Array(variables.length);
  const far = new Int32Array(variables.length);
  let count = 0;
  for (let k = 0; k < variables.length; k++) {
    if (slackOf(point, levels, variables[k]) <= margin) near[count++] = variables[k];
    else far[k - count] = variables[k];
  }
  return [near.subarray(0, count), far.subarray(0, variables.length - count)];
}

/** The slacks of an even sample of the variables, ascending. */
export function sampleSlacks(point: Point, levels: readonly number[], variables: Int32Array): Float64Array {
  const slacks = new Float64Array(Math.min(SAMPLES, variables.length));
  // The golden ratio spreads the sample without falling into step with any pattern in the rows.
  for (let s = 0; s < slacks.length; s++) {
    const turns = s * 0.6180339887;
    slacks[s] = slackOf(point, levels, variables[Math.floor((turns - Math.floor(turns)) * variables.length)]);
  }
  return slacks.sort();
}
