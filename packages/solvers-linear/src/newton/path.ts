/**
 * Cross-validation along doubling values of C. The engine holds a fold's rows once, and each class goes on from its last
 * w, which takes Newton's method a step or two.
 */
import type { Job } from '@svmlab/core';
import { concatenate, dotProduct, gather, sum } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { runTasks } from '@svmlab/engine/threads';
import { loadEngine } from '@svmlab/engine/workspaces';
import { Bracket } from '../bracket.js';
import { problemOf, type Input } from '../exact-task.js';
import { ofClass, subproblem } from '../problem.js';
import { solveByNewton } from './solve.js';

/** The path ends once this many doublings running have each moved every w by less than this share. */
const SETTLED = { doublings: 3, share: 0.01 };

export interface Path {
  /** The rows that each fold holds out. No row is in two. */
  readonly folds: readonly Int32Array[];
  /** The first factor on C, and the most that it can be. */
  readonly from: number;
  readonly to: number;
}

/** How far a fold has come. */
interface Walk {
  /** At each C, over the held-out rows: the sum of the squared errors, or the number of wrong classes. */
  readonly errors: number[];
  readonly ws: Float64Array[];
  calm: number;
}

function hasSettled(w: Float64Array, before?: Float64Array): boolean {
  const size = dotProduct(w, w);
  return (
    !!before && size - 2 * dotProduct(w, before) + dotProduct(before, before) <= SETTLED.share ** 2 * size
  );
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
    const { rows, dispose } = (await loadEngine(job.engine)).hold(input.x, input.one ? 1 : 0, 1);
    try {
      const train = subproblem(problemOf(input, rows), concatenate(Int32Array, folds.toSpliced(fold, 1)));
      const answers = gather(input.answers, folds[fold]);
      const scores = problems.map(() => new Float64Array(answers.length));
      for (
        let C;
        (C = from * 2 ** errors.length) <= to && (walk.calm < SETTLED.doublings || errors.length < least);
      ) {
        walk.calm++;
        for (const [c, { positive }] of problems.entries()) {
          const problem = ofClass(train, positive, input.ownWeights, C);
          const bracket = new Bracket(problem, input.tolerance, job);
          solveByNewton(problem, bracket, { guess: ws[c], onPath: true });
          if (!hasSettled(bracket.w, ws[c])) walk.calm = 0;
          rows.score((ws[c] = bracket.w), scores[c], folds[fold]);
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
