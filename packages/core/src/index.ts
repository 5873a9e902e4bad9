export { toClasses, toWeightedClasses, type Classes, type ClassWeights } from './classes.js';
export {
  subset,
  toDataset,
  toTargets,
  type CheckedDataset,
  type Dataset,
  type Features,
  type Label,
} from './dataset.js';
export { SvmlabError, type ErrorCode } from './errors.js';
export type { BuiltInKernel, CustomKernel, Kernel, PrecomputedKernel, ResolvedKernel } from './kernel.js';
export type { LabelSet } from './label-sets.js';
export type {
  FitReport,
  FitRun,
  FittedModel,
  Learner,
  Level,
  Model,
  ModelTask,
  Scores,
  StopReason,
} from './learner.js';
export {
  addRow,
  denseRow,
  dotRow,
  selectRows,
  shareMatrix,
  toDense,
  toSparse,
  type DenseMatrix,
  type Floats,
  type Matrix,
  type SparseMatrix,
} from './matrix.js';
export { toMatrix, type MatrixInput } from './matrix-input.js';
export { checkOptions, rules, type Rule } from './options.js';
export { childSeed, createRandom, type Random } from './random.js';
export {
  outOfTime,
  withJob,
  type EngineChoice,
  type Executor,
  type Job,
  type JobSettings,
  type Progress,
  type Run,
  type Task,
} from './run.js';
export { isTable, type Column, type DataFrame, type Reading, type Table } from './table.js';
export type { AnyModel, PredictionOf } from './prediction.js';
