// It gives the threads their program, whichever exports a bundler keeps.
import '#machine';

export {
  evaluate,
  explain,
  type EvaluateOptions,
  type ModelExplanation,
  type ExplainOptions,
} from './assess.js';
export { compare, type CompareOptions, type Comparison } from './compare/compare.js';
export type { Entrant } from './compare/entrants.js';
export type { SolverResult, TracePoint } from './compare/trial.js';
export type { Distribution } from './distributions.js';
export { inspect, type DataSummary } from './inspect.js';
export { mistakes, toRows, type MistakesOptions, type RowObject } from './mistakes.js';
export { plotBoundary, plotReliability, plotResiduals } from './model-plots.js';
export { makeFolds, sample, split } from './parts.js';
export type {
  CellOptions,
  SolverName,
  SolverOptions,
  TaskName,
  TrainingData,
  TrainOptions,
} from './options.js';
export { calibrate, crossValidate, train, type CrossValidateOptions, type TrainedModel } from './train.js';
export { tune, type TuneOptions, type Tuning } from './tune.js';

export {
  SvmlabError,
  type AnyModel,
  type ClassWeights,
  type Column,
  type CustomKernel,
  type Dataset,
  type DenseMatrix,
  type EngineChoice,
  type ErrorCode,
  type Executor,
  type Features,
  type FitReport,
  type FitRun,
  type FittedModel,
  type Kernel,
  type Label,
  type LabelSet,
  type Learner,
  type Level,
  type Matrix,
  type MatrixInput,
  type Model,
  type ModelTask,
  type Progress,
  type Run,
  type Scores,
  type SparseMatrix,
  type StopReason,
  type Table,
} from '@svmlab/core';
export {
  blobs,
  circles,
  exportModel,
  fromRows,
  load,
  publicData,
  publicDatasets,
  read,
  readBatches,
  save,
  sine,
  type Batches,
  type ColumnSummary,
  type ExportOptions,
  type GeneratedData,
  type Layout,
  type LoadedData,
  type LoadedModel,
  type PublicData,
  type PublicDataOptions,
  type ReadOptions,
  type Source,
  type TableOptions,
} from '@svmlab/data-io';
export * from '@svmlab/dcsvm';
export * from '@svmlab/kernels';
export type {
  CalibratedData,
  ClassColumns,
  ExpansionData,
  FittedSvmModel,
  LinearData,
  MappedData,
  ModelData,
  ModelSummary,
  PipelineData,
  Plugin,
  Probabilities,
  RankedAnswer,
  RankedClass,
  RoutedData,
  RowAnswer,
  RuleData,
  SvmLearner,
  SvmModel,
} from '@svmlab/model';
export * from '@svmlab/solvers-kernel';
export * from '@svmlab/solvers-linear';
export * from '@svmlab/solvers-linear/analysis';
export * from '@svmlab/viz';
export {
  calibrated,
  classificationScores,
  decided,
  keptFeatures,
  libsvmGrid,
  logLoss,
  mapped,
  multilabel,
  pipeline,
  prCurve,
  regressionScores,
  rocCurve,
  search,
  type Anomalies,
  type CalibrationOptions,
  type Cell,
  type ClassificationScores,
  type ClassScores,
  type Coverage,
  type CrossValidation,
  type DecisionOptions,
  type DependenceOptions,
  type Division,
  type DrawOptions,
  type Evaluation,
  type PredictionExplanation,
  type Fold,
  type FoldOptions,
  type Grid,
  type ImportanceOptions,
  type Importances,
  type LabelSetScores,
  type LinearWeights,
  type Metric,
  type MetricInput,
  type MetricName,
  type MetricOptions,
  type MultilabelOptions,
  type OneClassScores,
  type OutputName,
  type Part,
  type PartialDependence,
  type PipelineOptions,
  type PrCurve,
  type RankedScores,
  type RegressionScores,
  type RocCurve,
  type Scale,
  type ScoreOptions,
  type Search,
  type SearchOptions,
  type ThresholdGoal,
  type SplitOptions,
  type ColumnWeight,
  type TunableKernel,
  tunableKernel,
} from '@svmlab/workflow';
export { deserialize, inputWarnings, serialize } from '@svmlab/model';
export * from '@svmlab/model/steps';
export { connectCluster } from './cluster.js';
