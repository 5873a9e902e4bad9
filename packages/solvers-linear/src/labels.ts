/** A problem for each label, on rows that are checked once and put in the engine once. */
import { toDataset, type Dataset, type Job } from '@svmlab/core';
import { onlySign, sharesOf, signsOf, toMemberships } from '@svmlab/core/label-sets';
import { gather, range, where } from '@svmlab/core/numerics';
import { runTasks, threadCount } from '@svmlab/engine/threads';
import { createModel, type LinearData } from '@svmlab/model';
import { exactTask, type Input } from './exact-task.js';
import { checkWeightCount, pack, toModel } from './outputs.js';

export type PosedLabels = ReturnType<typeof poseLabels>;

/** Some label has to have rows on both sides. The others keep a constant score. */
export function poseLabels(given: Dataset) {
  const data = toDataset(given);
  const { rows, columns: features } = data.x;
  const { labels, members } = toMemberships(data.y);
  checkWeightCount(labels.length * features);
  const intercepts = Float64Array.from(members, (own) => onlySign(signsOf(own, rows), data.weights));
  const open = [...labels.keys()].filter((c) => intercepts[c] === 0);
  // A solver's input lacks the rows of weight 0.
  const kept = where(range(rows), (i) => data.weights?.[i] !== 0);
  const problems = open.map((c) => {
    const signs = gather(signsOf(members[c], rows), kept);
    return { positive: 1, members: where(range(kept.length), (k) => signs[k] > 0) };
  });

  async function solve(input: Input, job: Job) {
    const { shares, inOrder } = sharesOf(problems, job);
    const toInput = (own: Input['problems']) => ({
      ...input,
      problems: own,
      threads: Math.min(threadCount(job), own.length),
    });
    const solved = await runTasks(exactTask, shares, toInput, job, 'solving');
    return { engine: solved[0].engine, solutions: inOrder(solved.map(({ solutions }) => solutions)) };
  }

  const toLabelModel: typeof toModel = (outputs, ws, report) => {
    const weights = new Float64Array(labels.length * features);
    open.forEach((c, k) => {
      const own = pack(outputs, [ws[k]]);
      weights.set(own.weights, c * features);
      intercepts[c] = own.intercepts[0];
    });
    const model: LinearData = {
      kind: 'linear',
      head: { kind: 'multilabel', labels },
      features,
      weights,
      intercepts,
    };
    return createModel(model, toModel(outputs, ws.slice(0, 1), report));
  };
  /** `first` is one label as two classes, which has the rows and the costs of all. */
  return { first: { ...data, y: signsOf(members[open[0]], rows) }, problems, solve, toModel: toLabelModel };
}
