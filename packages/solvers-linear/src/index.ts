export {
  cuttingPlane,
  dualCd,
  newton,
  type CuttingPlaneOptions,
  type DualCdOptions,
  type ExactOptions,
  type NewtonOptions,
} from './exact-learners.js';
export type { LinearOptions, LossOptions } from './options.js';
export type { LinearLearner, LinearModel } from './outputs.js';
export type { Batches, BatchSource } from './pegasos/batches.js';
export { pegasos, type PegasosLearner } from './pegasos/learner.js';
export type { PegasosOptions, StopAt } from './pegasos/options.js';
export type { LossName } from './problem.js';
