/** A data set as the kernel solvers see it, and the problems that it makes. */
import {
  shareMatrix,
  toDataset,
  toTargets,
  toWeightedClasses,
  type Dataset,
  type Features,
  type Matrix,
  type ResolvedKernel,
} from '@svmlab/core';
import { onlySign, signsOf, toMemberships } from '@svmlab/core/label-sets';
import { gather, leanest, merged, range } from '@svmlab/core/numerics';
import { resolveKernel } from '@svmlab/kernels/products';
import { classPairs, type Head } from '@svmlab/model';
import { learns, type KernelSettings } from './options.js';
import type { Sample } from '../dual/set-up.js';

export interface Training {
  readonly x: Matrix;
  readonly kernel: ResolvedKernel;
  readonly head: Head;
  /** Each row's place among the classes, or its number to fit. */
  readonly answers: Int32Array | Float64Array;
  readonly weights: Float64Array;
  /** The rows' own, without their classes'. */
  readonly ownWeights?: Float64Array;
  /** With several labels, in place of `answers`: the rows that have each, and whether its two sides weigh the same. */
  readonly labelled?: { readonly members: readonly Int32Array[]; readonly balanced: boolean };
}

export function toTraining(
  given: Dataset<Features>,
  settings: KernelSettings,
  task = learns(settings),
): Training {
  const data = toDataset(given);
  const x = shareMatrix(leanest(data.x));
  const common = { x, kernel: resolveKernel(settings.kernel, x, data.weights), ownWeights: data.weights };
  if (task === 'classification') {
    const { classes, codes, weights } = toWeightedClasses(data, settings.classWeights);
    return { ...common, head: { kind: 'one-vs-one', classes }, answers: codes, weights };
  }
  const ones = new Float64Array(x.rows).fill(1);
  if (task === 'multilabel') {
    const { labels, members } = toMemberships(data.y);
    const labelled = {
      members: members.map((rows) => Int32Array.from(rows)),
      balanced: settings.classWeights === 'balanced',
    };
    return {
      ...common,
      head: { kind: task, labels },
      answers: ones,
      weights: data.weights ?? ones,
      labelled,
    };
  }
  return {
    ...common,
    head: { kind: task },
    answers: task === 'regression' ? toTargets(data) : ones,
    weights: data.weights ?? ones,
  };
}

/** One output of a model: a sample to solve, or a constant where a class of the pair has no rows. */
export type Output = { readonly size: number; sample(): Sample } | { readonly constant: number };

/** Each class's rows among some (default: all). A row of weight 0 is left out. */
export function membersOf(
  { head, answers, weights }: Training,
  among: Int32Array = range(answers.length),
): number[][] {
  const count = 'classes' in head ? head.classes.length : 1;
  const members = Array.from({ length: count }, (): number[] => []);
  for (let k = 0; k < among.length; k++)
    if (weights[among[k]] > 0) members[count > 1 ? answers[among[k]] : 0].push(among[k]);
  return members;
}

/** One label against the rest, on rows that all have weight. */
function labelOutput({ x, weights, labelled }: Training, own: Int32Array, rows: Int32Array): Output {
  const constant = onlySign(signsOf(own, x.rows), weights);
  if (constant) return { constant };
  return {
    size: rows.length,
    sample() {
      const y = signsOf(own, x.rows);
      const all = labelled!.balanced ? toWeightedClasses({ x, y, weights }, 'balanced').weights : weights;
      return { rows, targets: gather(y, rows), weights: gather(all, rows) };
    },
  };
}

/** The model's outputs on those rows. */
export function outputsOf(training: Training, among?: Int32Array): Output[] {
  const { answers, weights } = training;
  const members = membersOf(training, among);
  if (training.labelled) {
    const rows = Int32Array.from(members[0]);
    return training.labelled.members.map((own) => labelOutput(training, own, rows));
  }
  const count = members.length;
  const output = (a: number[], b: number[], positive?: number): Output => ({
    size: a.length + b.length,
    sample() {
      // Merging keeps the rows ascending, so that they are read from memory in order.
      const rows = merged(a, b);
      const targets = new Float64Array(gather(answers, rows));
      if (positive !== undefined)
        for (let k = 0; k < rows.length; k++) targets[k] = targets[k] === positive ? 1 : -1;
      return { rows, targets, weights: gather(weights, rows) };
    },
  });
  if (count === 1) return [output(members[0], [])];
  return classPairs(count).map(([a, b]) =>
    members[a].length > 0 && members[b].length > 0
      ? output(members[a], members[b], b)
      : { constant: Math.sign(members[b].length - members[a].length) },
  );
}
