/**
 * Which ways of reading a time show in the target. A least-squares fit of the target to the other columns, a trend and
 * some cycles is made with and without each part, and the loss in its residue is put to a likelihood-ratio test.
 * So is its product with each other column.
 */
import { createRandom, toClasses, toTargets, type Table } from '@svmlab/core';
import { rarestLabels } from '@svmlab/core/label-sets';
import { addScaled, dotProduct, gather, range, sum, where } from '@svmlab/core/numerics';
import { labelCounts } from '@svmlab/core/tallies';
import type { TrainingTable } from './encoder.js';

export interface CandidateCycle {
  /** How many times the rows go round it. */
  readonly turns: number;
  readonly features: readonly ((time: number) => number)[];
}

export interface TimeEvidence {
  /** The emphasis that the trend deserves, up to 1. It is 0 if no trend shows. */
  readonly trend: number;
  /** For each cycle. */
  readonly shown: readonly boolean[];
}

const MOST = { rows: 3000, otherColumns: 32, levels: 16, classes: 8 };
/** In standard normal deviates: chance passes it once in 400 times. */
const SIGNIFICANT = 2.8;
/** The same for the best of the products with other columns. */
const SIGNIFICANT_PRODUCT = 3.7;

type Vector = Float64Array;

/** What is left of the vector beside some orthonormal ones. */
function remainder(vector: Vector, basis: readonly Vector[]): Vector {
  const left = vector.slice();
  for (const unit of basis) addScaled(left, unit, -dotProduct(left, unit));
  return left;
}

/** Gram and Schmidt's process. A vector that adds nothing is passed over. */
function extended(basis: readonly Vector[], vectors: readonly Vector[]): Vector[] {
  const wider = [...basis];
  for (const vector of vectors) {
    const left = remainder(vector, wider);
    const size = dotProduct(left, left);
    if (size > 1e-10 * dotProduct(vector, vector)) wider.push(left.map((value) => value / Math.sqrt(size)));
  }
  return wider;
}

/** On a scale of 1 about its mean, where a missing value is put. */
function centred(values: Vector): Vector {
  const known = values.filter((value) => !Number.isNaN(value));
  const mean = known.reduce((sum, value) => sum + value / known.length, 0);
  const size = known.reduce((most, value) => Math.max(most, Math.abs(value - mean)), 0);
  return values.map((value) => (value - mean) / size || 0);
}

/** A flag for each of the `most` commonest codes, but for the very commonest, which the others imply. */
function commonFlags(codes: Int32Array, most: number): Vector[] {
  const counts = labelCounts(codes) as Map<number, number>;
  const commonest = [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(1, most);
  return commonest.map(([common]) => Float64Array.from(codes, (code) => Number(code === common)));
}

function targetsOf({ x, y, task }: TrainingTable, rows: Int32Array): Vector[] {
  if (!y || task === 'one-class') return [];
  if (task === 'regression') return [gather(toTargets({ x, y }), rows)];
  if (task === 'multilabel') return commonFlags(gather(rarestLabels(y), rows), MOST.classes);
  return commonFlags(gather(toClasses({ x, y }).codes, rows), MOST.classes);
}

/** The other columns of numbers, and then a flag for each of the commonest categories. */
function otherColumns({ columns }: Table, times: Float64Array, rows: Int32Array): Vector[] {
  const numbers = columns.flatMap((column) =>
    column.type === 'numeric' && column.values !== times ? [column.values] : [],
  );
  const flags = columns
    .filter((column) => column.type === 'categorical')
    .slice(0, MOST.otherColumns)
    .flatMap(({ codes }) => commonFlags(gather(codes, rows), MOST.levels));
  return [...numbers.slice(0, MOST.otherColumns).map((values) => gather(values, rows)), ...flags].map(
    centred,
  );
}

/** Wilson and Hilferty's normal approximation to χ². */
function deviates(statistic: number, degrees: number): number {
  const variance = 2 / (9 * degrees);
  return (Math.cbrt(statistic / degrees) - 1 + variance) / Math.sqrt(variance);
}

export function timeEvidence(
  times: Float64Array,
  cycles: readonly CandidateCycle[],
  training: TrainingTable,
): TimeEvidence {
  const { x, weights } = training;
  const usable = where(range(x.rows), (i) => !Number.isNaN(times[i]) && weights?.[i] !== 0);
  const rows =
    usable.length > MOST.rows ? gather(usable, createRandom(0).sample(usable.length, MOST.rows)) : usable;
  const targets = targetsOf(training, rows)
    .map(centred)
    .filter((target) => target.some(Boolean));
  const when = gather(times, rows);
  const others = otherColumns(x, times, rows).slice(0, Math.min(MOST.otherColumns, rows.length / 5));
  const base = extended([], [new Float64Array(rows.length).fill(1), ...others]);

  const line = centred(when);
  // A bend over a single turn of a cycle could not be told from the cycle.
  const trend = cycles.every(({ turns }) => turns >= 2) ? [line, line.map((t) => t * t)] : [line];
  const parts = [trend, ...cycles.map(({ features }) => features.map((feature) => when.map(feature)))];

  const totals = targets.map((target) => dotProduct(target, target));

  /** The share of the variance that the orthonormal `added` explain of what is `left`, or 0 if chance could have. */
  function gain(left: readonly Vector[], added: readonly Vector[], used: number, threshold: number): number {
    const spare = rows.length - used - added.length;
    if (added.length === 0 || spare < 2) return 0;
    let statistic = 0;
    let share = 0;
    left.forEach((target, t) => {
      const explained = sum(added.map((unit) => dotProduct(target, unit) ** 2));
      const before = dotProduct(target, target) + 1e-9 * totals[t];
      statistic += (spare + added.length / 2 - 1) * Math.log(before / (before - explained));
      share = Math.max(share, explained / totals[t]);
    });
    return deviates(statistic, added.length * left.length) > threshold ? share : 0;
  }

  /** What this part explains that the others do not: by itself, or through a column whose effect changes with it. */
  function shareOf(part: readonly Vector[], rivals: readonly Vector[]): number {
    const without = extended(base, rivals);
    const added = extended(without, part).slice(without.length);
    const left = targets.map((target) => remainder(target, without));
    const own = gain(left, added, without.length, SIGNIFICANT);
    const rest = left.map((target) => remainder(target, added));
    const joint = others.map((other) => {
      const products = added.map((unit) => unit.map((value, r) => value * other[r]));
      return gain(rest, extended([], products), without.length + added.length, SIGNIFICANT_PRODUCT);
    });
    return own + Math.max(0, ...joint);
  }

  const [share, ...rest] = parts.map((part) => shareOf(part, parts.filter((other) => other !== part).flat()));
  // A feature's size is the size of effect that a kernel expects of it. A quarter of the variance is as much as any has.
  return { trend: Math.min(1, 2 * Math.sqrt(share)), shown: rest.map(Boolean) };
}
