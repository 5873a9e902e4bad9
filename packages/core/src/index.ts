export { NEVER_PREDICTED, toClasses, toWeightedClasses, type Classes, type ClassWeights } from './classes.js';
export {
  subset,
  toDataset,
  toTargets,
  type CheckedDataset,
  type Dataset,
  type Features,
  type Label,
} from './dataset.js';
export { showValue, SvmlabError, type ErrorCode } from './errors.js';
export type { BuiltInKernel, CustomKernel, Kernel, PrecomputedKernel, ResolvedKernel } from './kernel.js';
export {
  worstStop,
  type FitReport,
  type FitRun,
  type FittedModel,
  type Learner,
  type Level,
  type Model,
  type ModelTask,
  type Scores,
  type StopReason,
} from './learner.js';
export {
  addRow,
  denseRow,
  dotRow,
  rowStart,
  selectRows,
  shareMatrix,
  squaredNorm,
  stackRows,
  toDense,
  toSparse,
  type DenseMatrix,
  type Floats,
  type Matrix,
  type SparseMatrix,
} from './matrix.js';
export { toMatrix, type MatrixInput } from './matrix-input.js';
export { addScaled, evenlySpaced, gather, range, sum, where } from './arrays.js';
export { checkSize, limits } from './limits.js';
export { allocate, shareArray } from './memory.js';
export { checkOptions, rules, type Rule } from './options.js';
export { childSeed, createRandom, type Random } from './random.js';
export {
  mayHaveHurried,
  outOfTime,
  throwIfAborted,
  withJob,
  type EngineChoice,
  type Executor,
  type Job,
  type JobSettings,
  type Progress,
  type Run,
  type Task,
} from './run.js';
export { areRowObjects, isTable, type Column, type Table } from './table.js';
export { announce, largestCell, scaleWarnings } from './scale-warnings.js';
export { noteOrigin, originOf } from './origin.js';
export { dot, dotProduct } from './dot.js';
export { kernelRows } from './kernel-rows.js';
