export { crammerSinger, type CrammerSingerOptions } from './crammer-singer/learner.js';
export {
  cuttingPlane,
  dualCd,
  newton,
  type CuttingPlaneOptions,
  type DualCdOptions,
  type ExactOptions,
  type NewtonOptions,
} from './exact-learners.js';
export { linearOneClass, type LinearOneClassOptions } from './one-class/learner.js';
export type { LinearOptions, LossOptions } from './options.js';
export type { LinearLearner, LinearModel } from './outputs.js';
export type { Batches, BatchSource } from './pegasos/batches.js';
export { pegasos, type PegasosLearner } from './pegasos/learner.js';
export type { StopAt } from './contracts/specs.js';
export type { PegasosOptions } from './pegasos/options.js';
export type { LossName } from './problem.js';

// So that this package is enough to save and load a model, and to type the code.
export {
  SvmlabError,
  type Dataset,
  type Features,
  type FitReport,
  type FitRun,
  type Label,
  type Learner,
  type Model,
  type Run,
  type SparseMatrix,
} from '@svmlab/core';
export { deserialize, serialize, type FittedSvmModel, type LinearData, type SvmModel } from '@svmlab/model';
