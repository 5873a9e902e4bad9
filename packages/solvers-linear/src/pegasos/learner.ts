import { withJob, type FitRun } from '@svmlab/core';
import { taskOf } from '../options.js';
import type { LinearLearner, LinearModel } from '../outputs.js';
import type { BatchSource } from './batches.js';
import { fitInMemory } from './in-memory.js';
import { shownSettings, toPegasosSettings, type PegasosOptions } from './options.js';
import { fitStream } from './stream.js';

export interface PegasosLearner extends LinearLearner {
  /** Learns from batches of rows, in memory that does not grow with their number. */
  fitStream(source: BatchSource, run?: FitRun): Promise<LinearModel>;
}

/** Stochastic subgradient descent. Its work depends on λ and on the accuracy wanted, and not on the number of rows. */
export function pegasos(options: PegasosOptions = {}): PegasosLearner {
  const settings = toPegasosSettings(options);
  return {
    name: 'pegasos',
    task: taskOf(settings),
    options: shownSettings(settings),
    fit: async (data, { start, ...run } = {}) =>
      withJob(run, (job) => fitInMemory(settings, data, start, job)),
    fitStream: async (source, { start, ...run } = {}) =>
      withJob(run, (job) => fitStream(settings, source, start, job)),
  } as PegasosLearner;
}
