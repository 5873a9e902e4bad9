/** `@svmlab/solvers-linear/analysis`: how the work to reach an error depends on the data, as plain data to plot. */
export { advise, type Advice, type AdviceOptions } from './advice.js';
export { dataLadenBounds, errorBound, pegasosRuntime, runtimeBounds, type Runtimes } from './bounds.js';
export {
  workByDifficulty,
  type Difficulty,
  type DifficultyOptions,
  type WorkByDifficulty,
} from './by-difficulty.js';
export { workBySize, type SizeOptions, type WorkBySize } from './by-size.js';
export type { Attempt, Contender, SampleShape } from './contender.js';
export { contenders, type KernelSolver } from './contenders.js';
export {
  decomposeError,
  type Decomposition,
  type DecompositionOptions,
  type ErrorParts,
} from './decomposition.js';
export { marginData, type MarginDataOptions } from './margin-data.js';
export type { StudyStop } from './study.js';
export type { WorkPoint } from './work.js';
export { fitWorkCurve, type WorkCurve } from './work-curve.js';
