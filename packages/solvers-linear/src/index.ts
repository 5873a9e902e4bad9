export {
  cuttingPlane,
  dualCd,
  newton,
  type CuttingPlaneOptions,
  type DualCdOptions,
  type NewtonOptions,
} from './exact-learners.js';
export type { LinearLearner, LinearModel } from './outputs.js';
export type { BatchSource } from './pegasos/batches.js';
export { pegasos, type PegasosLearner } from './pegasos/learner.js';
export type { PegasosOptions, PegasosTarget } from './pegasos/options.js';
