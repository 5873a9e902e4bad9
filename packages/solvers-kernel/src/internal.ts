/** For svmlab's other packages alone. Any release may change it. */

export { createCholesky } from './block/cholesky.js';
export { findIslands } from './block/islands.js';
export { blockTask } from './block/solver.js';
export { restrict, type DualProblem } from './dual.js';
export { solveByBlocks } from './parallel-blocks/solver.js';
export { assemble, coefficientsOf, vectorsOf, type OutputFunction } from './tasks/assemble.js';
export {
  fitWith,
  kernelLearner,
  poseOutput,
  solveOutputs,
  type Fit,
  type Fitted,
  type Summary,
} from './tasks/fit.js';
export { toSettings } from './tasks/options.js';
export { outputsOf, toTraining } from './tasks/training.js';
export { startFrom } from './tasks/warm-start.js';
export { joinExperts } from './tasks/join-experts.js';
