/** The steps of a kernel fit, for a learner that divides the rows and arranges the steps itself, as DC-SVM does. */

// From options and data to a fit in progress, and from its result to a model.
export { kernelLearner, type Fitted } from '../fit/learner.js';
export { toSettings } from '../fit/options.js';
export { toTraining } from '../fit/training.js';
export { vectorsOf } from '../fit/assemble.js';
export { joinExperts } from '../fit/join-experts.js';

// Solving it, whole or in parts.
export { block } from '../block/learner.js';
export { solveParts, type Parts } from '../fit/parts.js';
export { solveWhole } from '../fit/whole.js';

// Its dual problems, one by one.
export { problemsOf, type Fit } from '../fit/solve-outputs.js';
export { restrict } from '../dual/problem.js';
export { mergeRepeats } from '../dual/repeats.js';
export { findIslands } from '../block/islands/find.js';
export { solveAll } from '../block/task.js';

// The fits of a search, along C.
export { runPath, type HeldOut, type PathInput } from '../path/task.js';
