/** The exact fit of every output. The engine solves small pairs of classes in batches, and the block solver the rest. */
import type { Job } from '@svmlab/core';
import { isBuiltIn } from '@svmlab/core/kernel-traits';
import { concatenate, gather, range } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { inlineJob, runTasks, startThreads, threadCount } from '@svmlab/engine/threads';
import {
  loadEngine,
  MOST_CLASS_ROWS,
  solveClassPairs,
  type ClassPairs,
  type PairSolutions,
} from '@svmlab/engine/workspaces';
import type { ExpansionData } from '@svmlab/model';
import { pairPlace } from '@svmlab/model/forms';
import { blockTask } from '../block/task.js';
import { assemble, type OutputFunction } from '../fit/assemble.js';
import { fitWith, type Fitted } from '../fit/learner.js';
import { solveOutputs, type Fit, type Summary } from '../fit/solve-outputs.js';
import { membersOf, outputsOf } from '../fit/training.js';

/** @task */
export const pairsTask = defineTask(import.meta.url, 'pairsTask', solveClassPairs);

/** In multiply-adds: what is done sooner than a thread starts, and what one task takes on at most, which is some seconds. */
const BRIEF_WORK = 1.5e9;
const SHARE_WORK = 1e12;
/** What a kernel value costs beside its rows' values, with its share of SMO. */
const VALUE_COST = 60;

/** Nothing unless this is a C-SVC from 0 with three or more small classes. */
export function smallPairs({ training, settings, job, start, restate }: Fit) {
  const { x, kernel, head, weights } = training;
  const many = 'classes' in head && head.classes.length > 2;
  if (!many || settings.task !== 'svc' || !isBuiltIn(kernel) || start || restate || job.engine === 'webgpu')
    return undefined;
  const { C, bias, tolerance } = settings;
  const members = membersOf(training);
  const classes = [...members.keys()].filter(
    (c) => members[c].length > 0 && members[c].length <= MOST_CLASS_ROWS,
  );
  if (classes.length < 3) return undefined;
  const rows = concatenate(
    Int32Array,
    classes.map((c) => members[c]),
  );
  const starts = new Int32Array(classes.length + 1);
  classes.forEach((c, k) => (starts[k + 1] = starts[k] + members[c].length));
  const bounds = gather(weights, rows).map((weight) => C * weight);
  const work = (rows.length ** 2 / 2) * (x.values.length / x.rows + VALUE_COST);
  return {
    classes,
    count: members.length,
    work,
    problems: { kernel, x, rows, starts, bounds, bias, tolerance },
  };
}

/** One task's team has all of a machine's threads, so the work is split only for other machines and for checkpoints. */
async function solveInShares(
  problems: Omit<ClassPairs, 'share' | 'shares'>,
  work: number,
  job: Job,
): Promise<PairSolutions[]> {
  // WebAssembly would hold the caller's thread, which may be a page's, several times as long.
  const brief = work < BRIEF_WORK && !job.executor && (await loadEngine(job.engine)).name === 'native';
  if (!brief && !job.executor) startThreads(threadCount(job));
  const shares = Math.max(Math.ceil(work / SHARE_WORK), job.executor?.workers || 1);
  const toInput = (share: number) => ({ ...problems, share, shares });
  return (
    await runTasks(pairsTask, [...range(shares)], toInput, brief ? inlineJob(job) : job, 'solving')
  ).flat();
}

export function functionOf({ vectors, beta, offsets, findings }: PairSolutions, p: number): OutputFunction {
  return {
    rows: vectors.subarray(offsets[p], offsets[p + 1]),
    coefficients: beta.subarray(offsets[p], offsets[p + 1]),
    intercept: 0 - findings.multiplier[p],
  };
}

/** β for a problem on `rows`, from what the engine reached. */
function startFrom(rows: Int32Array, reached?: OutputFunction): Float64Array | undefined {
  if (!reached) return undefined;
  const byRow = new Map(Array.from(reached.rows, (row, k) => [row, reached.coefficients[k]]));
  return Float64Array.from(rows, (row) => byRow.get(row) ?? 0);
}

export async function fitExactly(fit: Fit): Promise<Fitted<ExpansionData>> {
  const small = smallPairs(fit);
  if (!small) return fitWith(blockTask)(fit);
  const { classes, count, work, problems } = small;
  const solved = await solveInShares(problems, work, fit.job);

  const outputs = outputsOf(fit.training);
  const functions = new Array<OutputFunction>(outputs.length);
  const proven = new Uint8Array(outputs.length);
  const summaries: Summary[] = [];
  let earlierSteps = 0;
  for (const found of solved) {
    const { objective, gap, steps } = found.findings;
    for (let p = 0; p < gap.length; p++) {
      const o = pairPlace(classes[found.pairs[2 * p]], classes[found.pairs[2 * p + 1]], count);
      proven[o] = found.findings.proven[p];
      earlierSteps += steps[p];
      if (Number.isFinite(gap[p])) functions[o] = functionOf(found, p);
      if (proven[o]) summaries.push({ objective: objective[p], gap: gap[p], stop: 'converged', steps: 0 });
    }
  }

  const left = [...outputs.keys()].filter((o) => !proven[o]);
  const rest = await solveOutputs(
    { ...fit, restate: (problem, k) => ({ ...problem, start: startFrom(problem.rows, functions[left[k]]) }) },
    left.map((o) => outputs[o]),
    blockTask,
  );
  left.forEach((o, k) => (functions[o] = rest.functions[k]));
  return {
    data: assemble(fit.training, functions),
    summaries: [...summaries, ...rest.summaries],
    earlierSteps,
  };
}
