/**
 * Cross-validation along doubling values of C. The engine holds a fold's rows once, and each class goes on from its last
 * w, which takes Newton's method a step or two.
 */
import type { Job } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { concatenate, dotProduct, gather, sum } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { runTasks } from '@svmlab/engine/threads';
import { loadEngine } from '@svmlab/engine/workspaces';
import type { Input } from '../exact-task.js';

/** The path ends once this many doublings running have each moved every w by less than this share. */
const SETTLED = { doublings: 3, share: 0.01 };

export interface Path {
  /** The rows that each fold holds out. No row is in two. */
  readonly folds: readonly Int32Array[];
  /** The first factor on C, and the most that it can be. */
  readonly from: number;
  readonly to: number;
  /** As LIBLINEAR's `-e`: a fit ends when its gradient is this share of that at w = 0, times the rarer side's share of the rows. */
  readonly share: number;
}

/** How far a fold has come. */
interface Walk {
  /** At each C, over the held-out rows: the sum of the squared errors, or the number of wrong classes. */
  readonly errors: number[];
  readonly ws: Float64Array[];
  calm: number;
}

function hasSettled(w: Float64Array, before: Float64Array): boolean {
  const size = dotProduct(w, w);
  return size - 2 * dotProduct(w, before) + dotProduct(before, before) <= SETTLED.share ** 2 * size;
}

function rarity(answers: Float64Array, positive: number | null): number {
  if (positive === null) return 1;
  let count = 0;
  for (let i = 0; i < answers.length; i++) count += Number(answers[i] === positive);
  return Math.max(1, Math.min(count, answers.length - count)) / answers.length;
}

function errorOf(answers: Float64Array, scores: Float64Array[], regression: boolean): number {
  let error = 0;
  for (let r = 0; r < answers.length; r++) {
    let best = Number(scores.length === 1 && scores[0][r] > 0);
    for (let c = 1; c < scores.length; c++) if (scores[c][r] > scores[best][r]) best = c;
    error += regression ? (scores[0][r] - answers[r]) ** 2 : Number(best !== answers[r]);
  }
  return error;
}

/** Goes on until the fold has settled, with at least `least` values of C. @task */
export const walkTask = defineTask(
  import.meta.url,
  'walkTask',
  async (
    { input, fold, walk, least }: { input: Input & Path; fold: number; walk: Walk; least: number },
    job,
  ) => {
    const { folds, problems, from, to } = input;
    const { errors, ws } = walk;
    const { rows, dispose } = (await loadEngine(job.engine)).hold(input.x, input.one ? 1 : 0, 1, {
      newton: true,
    });
    try {
      const train = concatenate(Int32Array, folds.toSpliced(fold, 1)).sort();
      const minimise = rows.minimiser({ ...input, y: input.answers }, train, input.free);
      const planAt = (positive: number | null, C: number, tolerance: number) => ({
        positive: positive ?? NaN,
        factor: C,
        positiveFactor: C * (input.ownWeights?.[positive!] ?? 1),
        tolerance,
      });
      const zeros = () => new Float64Array(input.x.columns + 1);
      const trained = gather(input.answers, train);
      // At w = 0 the gradient is in proportion to C.
      const goals = problems.map(
        ({ positive }) =>
          input.share * rarity(trained, positive) * minimise(zeros(), planAt(positive, 1, Infinity)).gradient,
      );
      const answers = gather(input.answers, folds[fold]);
      const scores = problems.map(() => new Float64Array(answers.length));
      const before = zeros();
      for (
        let C;
        (C = from * 2 ** errors.length) <= to && (walk.calm < SETTLED.doublings || errors.length < least);
      ) {
        throwIfAborted(job);
        walk.calm++;
        for (let c = 0; c < problems.length; c++) {
          const w = (ws[c] ??= zeros());
          before.set(w);
          minimise(w, planAt(problems[c].positive, C, C * goals[c]));
          if (!hasSettled(w, before)) walk.calm = 0;
          rows.score(w, scores[c], folds[fold]);
        }
        errors.push(errorOf(answers, scores, input.loss.regression));
      }
      return walk;
    } finally {
      dispose();
    }
  },
);

/** The folds walk side by side, and those that settled sooner then catch up. */
export async function walkPath(input: Input & Path, job: Job): Promise<{ C: number; error: number }[]> {
  let walks = input.folds.map((): Walk => ({ errors: [], ws: [], calm: 0 }));
  let least = 1;
  while (walks.some(({ errors }) => errors.length < least)) {
    walks = await runTasks(walkTask, walks, (walk, fold) => ({ input, fold, walk, least }), job, 'searching');
    least = walks.reduce((most, { errors }) => Math.max(most, errors.length), 0);
  }
  const errorAt = (k: number) => sum(walks.map(({ errors }) => errors[k])) / input.x.rows;
  return walks[0].errors.map((_, k) => ({ C: input.from * 2 ** k, error: errorAt(k) }));
}
