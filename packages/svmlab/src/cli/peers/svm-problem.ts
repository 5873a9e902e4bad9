/** One problem of `svm-train`: two classes, a regression or one class, on some rows of the file. */
import { selectRows, SvmlabError, type Matrix, type Run } from '@svmlab/core';
import { allocate, checkSize, gather, sum } from '@svmlab/core/internal';
import type { LibsvmModel, PairFunction } from '@svmlab/data-io/internal/peers';
import type { ExpansionData, FittedSvmModel } from '@svmlab/model';
import { block, type KernelOptions, type SvcOptions } from '@svmlab/solvers-kernel';
import { autoSolver } from '../../auto-solver.js';
import { reportWarnings, type TrainingFile } from './training.js';

export interface SvmSettings {
  readonly type: LibsvmModel['type'];
  readonly kernel: LibsvmModel['kernel'];
  readonly C: number;
  readonly nu: number;
  readonly epsilon: number;
  readonly tolerance: number;
  readonly weights: ReadonlyMap<number, number>;
  readonly quiet: boolean;
}

export interface SvmFile extends TrainingFile {
  /** With a precomputed kernel, each row's serial number: the index under which other rows have their value against it. */
  readonly serials?: Int32Array;
}

export interface Solved extends PairFunction {
  readonly rho: number;
  /** LIBSVM's account of the solve. */
  log(): string[];
  /** The scores of other rows of the file. */
  scores(rows: Int32Array): Promise<Float64Array>;
}

export function serialsOf({ path, x, firstIndex }: TrainingFile): Int32Array {
  return new Int32Array(x.rows).map((_, i) => {
    const at = x.offsets[i];
    const serial = firstIndex === 0 && at < x.offsets[i + 1] && x.indices[at] === 0 ? x.values[at] : NaN;
    if (Number.isInteger(serial) && serial >= 1 && serial < x.columns) return serial;
    throw new SvmlabError(
      'invalid-file',
      `${path}: with -t 4, row ${i + 1} must begin with 0:N, where N, from 1, is the index of its own kernel value. Add that, or choose another -t.`,
    );
  });
}

/** Some rows as a model that was trained on `against` takes them. */
function rowsFor({ x, serials }: SvmFile, rows: Int32Array, against: Int32Array): Matrix {
  if (!serials) return selectRows(x, rows);
  checkSize('values', rows.length * against.length);
  const [values, columns] = [allocate(Float64Array, rows.length * against.length), gather(serials, against)];
  const row = new Float64Array(x.columns);
  rows.forEach((i, r) => {
    row.fill(0);
    for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++) row[x.indices[k]] = x.values[k];
    values.set(gather(row, columns), r * columns.length);
  });
  return { kind: 'dense', rows: rows.length, columns: against.length, values };
}

function optionsOf(
  { type, kernel, C, nu, epsilon, tolerance }: SvmSettings,
  factors: readonly number[],
): KernelOptions {
  const forms = {
    c_svc: { C, classWeights: { 1: factors[0], '-1': factors[1] } },
    nu_svc: { task: 'nu-svc', nu },
    one_class: { task: 'one-class', nu },
    epsilon_svr: { task: 'svr', C, epsilon },
    nu_svr: { task: 'nu-svr', C, nu },
  } as const;
  return { ...forms[type], kernel, tolerance };
}

/** ν-SVR finds its own tube, on whose edge lie the vectors that are not at their bound. */
function tubeWidth(
  model: FittedSvmModel<ExpansionData>,
  x: Matrix,
  y: Float64Array,
  free: number[],
): number | undefined {
  if (free.length === 0) return undefined;
  const rows = free.slice(0, 32).map((j) => model.data.trainingRows[j]);
  return (
    sum(model.decision(selectRows(x, rows)).values.map((score, r) => Math.abs(score - y[rows[r]]))) /
    rows.length
  );
}

function logOf(
  settings: SvmSettings,
  factors: readonly number[],
  model: FittedSvmModel<ExpansionData>,
  x: Matrix,
  y: Float64Array,
): string[] {
  const { type, C, nu } = settings;
  const coefficients = Array.from(model.data.coefficients.values);
  const share = sum(coefficients.map(Math.abs)) / x.rows;
  const boundOf = (coefficient: number) =>
    type === 'nu_svc' ? share / nu : type === 'one_class' ? 1 : C * factors[Number(coefficient < 0)];
  const free = [...coefficients.keys()].filter(
    (j) => Math.abs(coefficients[j]) < boundOf(coefficients[j]) * (1 - 1e-9),
  );
  const equivalents: Record<typeof type, () => Record<string, number | undefined>> = {
    c_svc: () => ({ nu: factors[0] === factors[1] ? share / boundOf(1) : undefined }),
    nu_svc: () => ({ C: share / nu }),
    one_class: () => ({}),
    epsilon_svr: () => ({ nu: share / C }),
    nu_svr: () => ({ epsilon: tubeWidth(model, x, y, free) }),
  };
  return [
    `optimization finished, #iter = ${model.report.steps}`,
    ...Object.entries(equivalents[type]()).flatMap(([name, value]) =>
      value === undefined ? [] : `${name} = ${value.toFixed(6)}`,
    ),
    `obj = ${model.report.objective.toFixed(6)}, rho = ${(-model.data.intercepts[0]).toFixed(6)}`,
    `nSV = ${coefficients.length}, nBSV = ${coefficients.length - free.length}`,
  ];
}

/** With `pair`, the rows are of those two classes, and a score above 0 means the first. */
export async function solve(
  file: SvmFile,
  settings: SvmSettings,
  rows: Int32Array,
  run: Run,
  pair?: readonly number[],
): Promise<Solved> {
  const x = rowsFor(file, rows, rows);
  const y = gather(file.y, rows).map((label) => (!pair ? label : label === pair[0] ? 1 : -1));
  const factors = pair?.map((label) => settings.weights.get(label) ?? 1) ?? [1, 1];
  const options = optionsOf(settings, factors);
  const solver = autoSolver({
    task: options.task ?? 'svc',
    kernel: settings.kernel.name,
    rows: rows.length,
    classes: 2,
  });
  const learner =
    solver === 'dcsvm' ? (await import('@svmlab/dcsvm')).dcsvm(options as SvcOptions) : block(options);
  const model = (await learner.fit({ x, y }, run)) as FittedSvmModel<ExpansionData>;
  reportWarnings(model.report, settings.quiet);
  const { trainingRows, coefficients, intercepts } = model.data;
  return {
    rows: gather(rows, trainingRows),
    coefficients: coefficients.values,
    rho: 0 - intercepts[0],
    log: () => logOf(settings, factors, model, x, y),
    scores: async (others) => (await model.decisionBatch(rowsFor(file, others, rows), run)).values,
  };
}
