/** `@svmlab/solvers-kernel/toolkit`: the dual problem and the fitting around it, for writing a kernel learner. */
export { findIslands } from './block/islands.js';
export { blockTask, solveDual } from './block/solver.js';
export { restrict, solveEach, type DualProblem, type DualSolution } from './dual.js';

export { assemble, vectorsOf } from './tasks/assemble.js';
export { fitWith, kernelLearner, solveOutputs, type Fit, type Fitted } from './tasks/fit.js';
export { toSettings } from './tasks/options.js';
export { outputsOf } from './tasks/training.js';
