/** Fitting a chain of cells, which differ only in C, on some folds. This way suits any learner. */
import {
  childSeed,
  SvmlabError,
  type FittedModel,
  type Job,
  type Learner,
  type Run,
  type StopReason,
} from '@svmlab/core';
import { takesKernelValues } from '../data.js';
import { outputsOf, type Outputs } from '../judge/outputs.js';
import { secondsLeft } from '../lanes.js';
import type { AnyParameters } from './grid.js';
import type { Sides } from './sides.js';
import type { Trial } from './trial.js';

export interface Candidate {
  readonly parameters: AnyParameters;
  readonly learner: Learner;
}

/** One cell on one fold. */
export interface Attempt {
  readonly candidate: Candidate;
  readonly fold: number;
  readonly sides: Sides;
  readonly seconds: number;
  readonly stop: StopReason;
  /** For the test rows, unless the fit was refused. */
  readonly outputs: Outputs | SvmlabError;
}

/** Takes a step. It has a `next` one unless the chain has ended, or the search is out of time. */
export type Walk = (lane: Run) => Promise<{ readonly attempts: readonly Attempt[]; readonly next?: Walk }>;

export interface Course {
  readonly trial: Trial;
  readonly job: Job;
  readonly cellTimeLimit?: number;
  sidesOf(fold: number): Sides;
}

export type Walker = (chain: readonly Candidate[], folds: readonly number[], course: Course) => Walk[];

/** Gives the error if it is the cell's own, and throws any other. */
export function refusalIn(error: unknown): SvmlabError {
  if (error instanceof SvmlabError && error.code !== 'aborted' && error.code !== 'unavailable') return error;
  throw error;
}

function walkFrom(
  chain: readonly Candidate[],
  step: number,
  fold: number,
  course: Course,
  start?: FittedModel,
): Walk {
  const { trial, job, cellTimeLimit = Infinity } = course;
  return async (lane) => {
    const candidate = chain[step];
    const sides = course.sidesOf(fold);
    const [train, test] = sides.data(takesKernelValues(candidate.learner));
    const left = secondsLeft(job) ?? Infinity;
    const own = cellTimeLimit / trial.plan.count;
    const timeLimit = Math.min(left, own) < Infinity ? Math.min(left, own) : undefined;
    const began = performance.now();
    const ending = (stop: StopReason, outputs: Attempt['outputs'], from?: FittedModel) => ({
      attempts: [{ candidate, fold, sides, seconds: (performance.now() - began) / 1000, stop, outputs }],
      next: step + 1 < chain.length ? walkFrom(chain, step + 1, fold, course, from) : undefined,
    });
    let model: FittedModel | undefined;
    try {
      const seed = childSeed(job.seed, fold);
      model = await candidate.learner.fit(train, { ...lane, seed, timeLimit, ...(start && { start }) });
      const { stop } = model.report;
      if (stop === 'time-limit' && left < own) return { attempts: [] };
      const outputs = await outputsOf(model, test.x, trial.judge.metric.needs, lane);
      // A learner that stops at a budget would end somewhere else for having had a start, and the refit has none.
      return ending(stop, outputs, stop === 'converged' ? model : undefined);
    } catch (error) {
      const refusal = refusalIn(error);
      // A metric that does not suit the model would fail in every cell.
      if (model && refusal.code === 'invalid-option') throw refusal;
      return ending('stalled', refusal, start);
    }
  };
}

/** Each fit goes on from the model of the one before. */
export const byFits: Walker = (chain, folds, course) => folds.map((fold) => walkFrom(chain, 0, fold, course));
