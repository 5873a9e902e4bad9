/** The way from a user's rows to the features that a model was trained on: a table's columns, then a list of steps. */
import { SvmlabError, type Features, type Matrix } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { rowsFor, type Plugin } from '../kind.js';
import { encodeTable, inFeatureOrder } from '../columns/encode-table.js';
import { encoderTools, type PipelineColumn } from '../columns/encoders.js';
import { boundsStep, type Bounds } from './bounds.js';
import { builtInSteps } from './index.js';
import { scalingStep, type Scaling } from './scaling.js';
import type { StepKind } from './step.js';

export interface SavedStep {
  readonly step: string;
  /** How many features it gives. */
  readonly features: number;
  readonly saved: unknown;
}

/** What a pipeline learnt from its training rows, in the order of its use. */
export interface Encoding {
  /** Absent when it was trained on a matrix. */
  readonly columns?: readonly PipelineColumn[];
  /** Of that matrix, or of the encoded columns. */
  readonly features: number;
  /** These two cover the features that are not of text. */
  readonly bounds?: Bounds;
  readonly scaling?: Scaling;
  readonly steps?: readonly SavedStep[];
}

export function findStep(name: string, plugins: readonly Plugin[]): StepKind {
  const kind = [...builtInSteps, ...plugins].find((each) => (each as StepKind).step === name);
  if (kind) return kind as StepKind;
  throw new SvmlabError(
    'invalid-model',
    `This model has the step ${showValue(name)}. Pass it in { plugins }, or upgrade svmlab.`,
  );
}

/** Every step after the table's encoding, with its behaviour. */
export function stepsOf(
  { bounds, scaling, steps = [] }: Encoding,
  plugins: readonly Plugin[] = [],
): { kind: StepKind; saved: unknown }[] {
  return [
    ...(bounds ? [{ kind: boundsStep, saved: bounds }] : []),
    ...(scaling ? [{ kind: scalingStep, saved: scaling }] : []),
    ...steps.map(({ step, saved }) => ({ kind: findStep(step, plugins), saved })),
  ];
}

/** The rows as the model behind the encoding sees them. */
export function encodeRows(encoding: Encoding, x: Features, plugins?: readonly Plugin[]): Matrix {
  const { columns, features, bounds, scaling, steps } = encoding;
  const through = (some: Encoding, matrix: Matrix) =>
    stepsOf(some, plugins).reduce((rows, { kind, saved }) => kind.apply(saved, rows), matrix);
  if (!columns) return through(encoding, rowsFor(features, x));
  const { matrix } = encodeTable(columns, x, (plain) => through({ features, bounds, scaling }, plain));
  return through({ features, steps }, matrix);
}

/** A name for each of those features, such as `mass` or `island=Dream`. A matrix's columns are numbered from 0. */
export function featureNames(encoding: Encoding, plugins?: readonly Plugin[]): readonly string[] {
  const { columns, features } = encoding;
  const inputs: readonly string[] =
    (columns && inFeatureOrder(columns).flatMap((column) => encoderTools[column.type].names(column))) ??
    Array.from({ length: features }, (_, j) => String(j));
  return stepsOf(encoding, plugins).reduce(
    (names, { kind, saved }) => kind.names?.(saved, names) ?? names,
    inputs,
  );
}
