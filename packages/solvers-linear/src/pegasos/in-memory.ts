import { shareMatrix, toDataset, type Dataset, type Features, type Job, type Model } from '@svmlab/core';
import { announce } from '@svmlab/core/checks';
import { worstStop } from '@svmlab/core/jobs';
import { shareArray, slices, sum } from '@svmlab/core/numerics';
import { inlineJob, lossWarnings, runTasks, threadCount } from '@svmlab/engine/threads';
import type { LinearModel } from '../outputs.js';
import { toTrainingSet } from '../training-set.js';
import { deckSize } from './deck.js';
import type { PegasosSettings } from './options.js';
import { toPegasosModel, toPlan, type FullPlan } from './plan.js';
import { pegasosTask } from './trainer.js';

/** Up to this many values' worth of steps, a fit is over sooner than a thread starts. */
const INLINE_WORK = 3e6;

/**
 * The problems of a group step together in one task, which changes no result. A validation error needs every class at
 * the same step, and under a time limit no class may wait for another to finish.
 */
function inGroups({ problems, validation }: FullPlan, job: Job): FullPlan['problems'][] {
  const count = validation ? 1 : job.deadline < Infinity ? threadCount(job) : problems.length;
  return slices(problems, Math.ceil(problems.length / count));
}

export async function fitInMemory(
  settings: PegasosSettings,
  data: Dataset<Features>,
  start: Model | undefined,
  outer: Job,
  began = performance.now(),
): Promise<LinearModel> {
  const set = toTrainingSet(toDataset(data), settings, start);
  const { x, weights } = set;
  const plan = toPlan(settings, set, { rows: deckSize(weights), weight: sum(weights) }, outer);
  announce(plan.warnings, outer);

  const visits = plan.steps * settings.batchSize + x.rows;
  const work = (visits * (x.values.length / x.rows + 10) + set.outputs.features) * plan.problems.length;
  const job = work <= INLINE_WORK && !plan.validation ? inlineJob(outer) : outer;
  const groups = inGroups(plan, job);
  const shared = {
    x: shareMatrix(x),
    norms: set.norms,
    answers: shareArray(set.answers),
    weights: shareArray(weights),
  };
  const toInput = (problems: FullPlan['problems']) => ({ ...shared, plan: { ...plan, problems } });
  const outcomes = await runTasks(pegasosTask, groups, toInput, job, 'training each class');

  const outcome = {
    states: outcomes.flatMap(({ states }) => states),
    steps: sum(outcomes.map(({ steps }) => steps)),
    stop: worstStop(outcomes.map(({ stop }) => stop)),
    loss: sum(outcomes.map(({ loss }) => loss)),
    estimated: outcomes.some(({ estimated }) => estimated),
  };
  const threads = Math.min(threadCount(job), groups.length);
  const warnings = [...plan.warnings, ...lossWarnings('js', job)];
  return toPegasosModel(settings, set.outputs, { ...plan, warnings }, outcome, { threads, began });
}
