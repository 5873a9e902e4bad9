export type { PlotInputs } from './checks.js';
export type { ClustersPlotInput } from './clusterings.js';
export type { Figure, PlotOptions } from './figure.js';
export { saveFigure, toHtml, toSvg, type PageOptions } from './output.js';
export type { AnyRows } from './looking/columns.js';
export type { ColumnPlotOptions } from './looking/fields.js';
export type { PlanePlotOptions } from './plane/plane.js';
export { plotAnomalies, type AnomaliesPlotInput, type AnomaliesPlotOptions } from './plots/anomalies.js';
export { plotBoundary, type BoundaryPlotOptions } from './plots/boundary.js';
export { plotClusters, type ClustersPlotOptions } from './plots/clusters.js';
export { plotComparison, type ComparisonPlotInput, type ComparisonPlotOptions } from './plots/comparison.js';
export { plotConfusion, type ConfusionPlotInput } from './plots/confusion.js';
export { plotBars, plotHistogram, type BarsPlotOptions, type HistogramPlotOptions } from './plots/counts.js';
export { plotDependence, type DependencePlotInput, type DependencePlotOptions } from './plots/dependence.js';
export { plotErrorDecomposition, type ErrorDecompositionPlotInput } from './plots/error-decomposition.js';
export { plotImportance, type ImportancePlotInput, type ImportancePlotOptions } from './plots/importance.js';
export { plotKernelMatrix, type KernelMatrixPlotOptions } from './plots/kernel-matrix.js';
export { plotLabels, type LabelsPlotInput, type LabelsPlotOptions } from './plots/labels.js';
export { plotLevels } from './plots/levels.js';
export { plotLines, type LinesPlotOptions, type Series } from './plots/lines.js';
export { plotPrecisionRecall, plotRoc, type CurvePlotInput } from './plots/ranking.js';
export {
  plotReliability,
  type ReliabilityPlotInput,
  type ReliabilityPlotOptions,
} from './plots/reliability.js';
export { plotResiduals, type ResidualsPlotInput } from './plots/residuals.js';
export { plotPairs, plotScatter, type PairsPlotOptions } from './plots/scatter.js';
export { plotSearch, type SearchPlotInput, type SearchPlotOptions } from './plots/search.js';
export { plotTimeSeries } from './plots/time-series.js';
export { plotWords, type WordsPlotInput, type WordsPlotOptions } from './plots/words.js';
export { plotWork, type WorkPlotInput, type WorkPlotOptions } from './plots/work.js';
