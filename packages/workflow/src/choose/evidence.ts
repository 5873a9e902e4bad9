/** What the held-out rows can and cannot tell about the cells of one round. */
import { createRandom } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { summarise } from '../judge/metric.js';
import type { AnyParameters } from './grid.js';
import type { Standing } from './round.js';
import type { Trial } from './trial.js';

/** Means of the same fold scores in another order can differ by this share. */
const TIE = 1e-12;
/** Of one cell's own standard error. */
const LEAST_PAIRED = 0.25;
/** In standard errors. */
const FAR_AHEAD = 4;
const RESAMPLES = 400;
/** Each fold trains on the others' test rows, so some luck is common to them all. Resampling found two thirds of it on simulated rows. */
const SHARED_LUCK = 1.5;

export const isTie = (a: number, b: number) => a === b || Math.abs(a - b) < TIE * Math.abs(a);

/** Below 0 if `a` is the simpler. */
export type Simpler = (a: AnyParameters, b: AnyParameters) => number;

const signOf = ({ judge }: Trial) => (judge.metric.better === 'higher' ? 1 : -1);

/** How much better `a` scores than `b`. */
export const leadOf = (trial: Trial, a: Standing, b: Standing) =>
  isTie(a.score, b.score) ? 0 : signOf(trial) * (a.score - b.score);

/** The standard error of a mean. Of one value it is unknown. */
export const errorOf = (values: readonly number[]) =>
  values.length > 1 ? summarise(values).spread / Math.sqrt(values.length - 1) : Infinity;

/**
 * The standard error of the difference between two cells. Hard rows are hard for both, so it is often small. It has a
 * floor, because other training rows would move the two scores too.
 */
function pairedError(a: Standing, b: Standing): number {
  if (a.parts.length !== b.parts.length) return errorOf(a.parts);
  return Math.max(errorOf(a.parts.map((part, p) => part - b.parts[p])), LEAST_PAIRED * errorOf(a.parts));
}

/** Whether `a` is ahead of `b` by more than so many standard errors. */
export const isAhead = (trial: Trial, a: Standing, b: Standing, errors: number) =>
  leadOf(trial, a, b) > errors * pairedError(a, b);

const isLate = ({ stop }: Standing) => Number(stop === 'time-limit');

/**
 * The cells with a score, best first. One that was cut short comes after all others, unless its counted work ran out and
 * it is far ahead even so: a hard cell may be the right one.
 */
export function rank(trial: Trial, cells: readonly Standing[], inTie: Simpler): Standing[] {
  const ranked = cells
    .filter(({ score }) => !Number.isNaN(score))
    .sort((a, b) => isLate(a) - isLate(b) || leadOf(trial, b, a) || inTie(a.parameters, b.parameters));
  const [top] = ranked;
  const ahead = ranked.filter((cell) => cell.overworked && isAhead(trial, cell, top, FAR_AHEAD));
  return ahead.length > 0 ? [...new Set([...ahead, ...ranked])] : ranked;
}

/** The simplest of the cells that are within a standard error of the first (Breiman et al. 1984). */
export function simplestNear(trial: Trial, ranked: readonly Standing[], simpler: Simpler): Standing {
  const [top] = ranked;
  const error = errorOf(top.parts);
  if (!Number.isFinite(error)) return top;
  const near = (cell: Standing) =>
    isLate(cell) === isLate(top) && leadOf(trial, top, cell) <= Math.min(error, pairedError(top, cell));
  return [top, ...ranked.filter(near)].sort((a, b) => simpler(a.parameters, b.parameters))[0];
}

/**
 * The winner's score without the luck of having won. The parts are drawn with replacement, a winner is chosen on those,
 * and it is scored on the parts that were not drawn (Tsamardinos, Greasidou and Borboudakis 2018).
 */
export function expectedScore(trial: Trial, ranked: readonly Standing[], winner: Standing): number {
  const sign = signOf(trial);
  const count = winner.parts.length;
  const rivals = ranked.filter((cell) => cell.parts.length === count && isLate(cell) === isLate(winner));
  const random = createRandom(0);
  const losses: number[] = [];
  for (let r = 0; r < RESAMPLES && rivals.length > 1 && count > 1; r++) {
    const drawn = new Int32Array(count);
    for (let k = 0; k < count; k++) drawn[random.below(count)]++;
    const merits = rivals.map(({ parts }) => sign * parts.reduce((all, part, p) => all + drawn[p] * part, 0));
    const chosen = rivals[merits.reduce((best, merit, c) => (merit > merits[best] ? c : best), 0)];
    const left = winner.parts.flatMap((part, p) => (drawn[p] ? [] : sign * (part - chosen.parts[p])));
    if (left.length > 0) losses.push(sum(left) / left.length);
  }
  const luck = (SHARED_LUCK * sum(losses)) / losses.length;
  return luck > 0 ? winner.score - sign * luck : winner.score;
}
