/** The plots of a model on some rows, for every form of data that `evaluate` takes. */
import type { AnyModel, Dataset, Features, Model, Run } from '@svmlab/core';
import * as viz from '@svmlab/viz';
import type { Figure } from '@svmlab/viz';
import { hasNamedCells, toTestRows } from './data.js';
import type { TrainingData } from './options.js';

/** Row objects and tables are read as the model's were. Anything else is for the plot to check. */
async function rowsFor(source: unknown, data: TrainingData): Promise<Dataset<Features>> {
  const model = [source, ...Object.values(Object(source))].find((each) => Object(each).predictBatch);
  if (!model || !hasNamedCells(data)) return data as Dataset<Features>;
  return (await toTestRows(data, { like: model as Model })).rows;
}

/** A classifier's regions and margins, with the rows on them. */
export async function plotBoundary(
  model: AnyModel,
  data: TrainingData,
  options?: viz.BoundaryPlotOptions,
  run?: Run,
): Promise<Figure> {
  return viz.plotBoundary(model, await rowsFor(model, data), options, run);
}

/** A regression's errors against its predictions, and their histogram. A bend or a fan shows what the model misses. */
export async function plotResiduals(
  source: viz.ResidualsPlotInput,
  data: TrainingData,
  options?: viz.PlotOptions,
  run?: Run,
): Promise<Figure> {
  return viz.plotResiduals(source, await rowsFor(source, data), options, run);
}

/** Whether probabilities mean what they say: how often rows that were given each one turned out so. */
export async function plotReliability(
  models: viz.PlotInputs<viz.ReliabilityPlotInput>,
  data: TrainingData,
  options?: viz.ReliabilityPlotOptions,
  run?: Run,
): Promise<Figure> {
  return viz.plotReliability(models, await rowsFor(models, data), options, run);
}
