/** The exact solvers, for a caller that has checked its own options and wants more than the model. */
import type { Dataset, Job } from '@svmlab/core';
import { inlineJob } from '@svmlab/engine/threads';
import { pose, type ExactSettings } from '../exact-learners.js';
import { walkPath, type Path } from '../newton/path.js';

export { fitCrammerSinger } from '../crammer-singer/learner.js';
export { findOrigin, interceptShift, moveTo } from '../origin.js';
export { fitExactly, type ExactSettings } from '../exact-learners.js';
export { fitOneClass } from '../one-class/learner.js';

/** Up to this many values, over all folds and classes, a path is over sooner than threads would pay. */
const INLINE_VALUES = 2e6;

/** The held-out error at each C of the path: the share of wrong classes, or the mean squared error. */
export function errorsAlongC(settings: ExactSettings, data: Dataset, path: Path, outer: Job) {
  const { input } = pose('newton', settings, data);
  const legs = path.folds.length * input.problems.length;
  const job = legs * input.x.values.length <= INLINE_VALUES ? inlineJob(outer) : outer;
  return walkPath({ ...input, ...path, threads: 1 }, job);
}
