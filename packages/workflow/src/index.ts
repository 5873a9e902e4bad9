export type { Coverage } from './decide/coverage.js';
export { calibrated, decided, type CalibrationOptions, type DecisionOptions } from './decide/decided.js';
export type { ThresholdGoal } from './decide/threshold.js';
export { crossValidateLearner, type CrossValidation } from './choose/cross-validate.js';
export type { DependenceOptions, Division, Fold } from './choose/dependence.js';
export { makeFolds, type FoldOptions } from './choose/folds.js';
export { libsvmGrid, type AnyParameters, type Grid } from './choose/grid.js';
export type { Cell } from './choose/round.js';
export { sample, split, type DrawOptions, type Part, type SplitOptions } from './choose/sampling.js';
export { search, type Search, type SearchOptions } from './choose/search.js';
export { tunableKernel, type TunableKernel } from './choose/tunable-kernel.js';
export { rankAnomalies, type Anomalies, type AnomalyOptions } from './explain/anomalies.js';
export { columnWeights, type ColumnWeight } from './explain/column-weights.js';
export {
  partialDependence,
  type PartialDependence,
  type PartialDependenceOptions,
} from './explain/dependence.js';
export type { OutputName } from './explain/layers.js';
export { topWords, type TopWords } from './explain/words.js';
export { keptFeatures, linearWeights, type LinearWeights } from './explain/linear-weights.js';
export {
  permutationImportance,
  type ImportanceOptions,
  type Importances,
} from './explain/permutation-importance.js';
export { explainPrediction, type PredictionExplanation } from './explain/prediction.js';
export { evaluateModel, type Evaluation, type OneClassScores, type RankedScores } from './judge/evaluate.js';
export {
  classificationScores,
  regressionScores,
  type ClassificationScores,
  type ClassScores,
  type Lacking,
  type RegressionScores,
  type ScoreOptions,
} from './judge/label-scores.js';
export type { LabelSetScores } from './judge/label-set-scores.js';
export {
  metricNames,
  type Metric,
  type MetricInput,
  type MetricName,
  type MetricOptions,
} from './judge/metric.js';
export {
  logLoss,
  prCurve,
  rocCurve,
  type Curve,
  type PrCurve,
  type RocCurve,
} from './judge/ranking-scores.js';
export { multilabel, type MultilabelOptions } from './multilabel/learner.js';
export { defaultScale, type Scale } from './prepare/encoding.js';
export { mapped } from './prepare/mapped.js';
export { pipeline, type PipelineOptions } from './prepare/pipeline.js';
export type { Outputs } from './judge/outputs.js';
