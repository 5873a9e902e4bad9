/** One problem of `svm-train`, given to a learner: two classes, a regression or one class, on some rows of the file. */
import { denseRow, rules, selectRows, toMatrix, type Matrix, type Run } from '@svmlab/core';
import { gather, sum } from '@svmlab/core/numerics';
import { libsvmTypes, usableKernel, type LibsvmModel } from '@svmlab/data-io/peer-formats';
import type { ExpansionData, FittedSvmModel } from '@svmlab/model';
import { block, type KernelOptions, type SvcOptions } from '@svmlab/solvers-kernel';
import { autoSolver } from '../../auto-solver.js';
import { zeroOrOne, type Arguments } from './arguments.js';
import type { Draw } from './folds.js';
import { warnAsPeer, type TrainingFile } from './training.js';

/** A flag that the type does not use may have any number, as in LIBSVM. */
export function readProblem(args: Arguments) {
  const s = args.number('s', 0, rules.whole(0, 4));
  args.number('m', 100, rules.positive);
  args.number('h', 1, zeroOrOne);
  return {
    type: libsvmTypes[s],
    C: [0, 3, 4].includes(s) ? args.cost() : 1,
    nu: args.number('n', 0.5, [1, 2, 4].includes(s) ? rules.fraction : undefined),
    epsilon: args.number('p', 0.1, s === 3 ? rules.nonNegative : undefined),
    tolerance: args.number('e', 1e-3, rules.positive),
    weights: args.classWeights(),
    probabilities: args.number('b', 0, zeroOrOne) === 1,
    quiet: args.has('q'),
  };
}

export interface SvmSettings extends ReturnType<typeof readProblem> {
  readonly file: TrainingFile;
  readonly kernel: LibsvmModel['kernel'];
  /** With a precomputed kernel, each row's serial number: the index under which other rows have their value against it. */
  readonly serials?: Int32Array;
  readonly run: Run;
  readonly draw: Draw;
}

/** The most that ν can be for two classes of these sizes. */
export const mostNu = (a: number, b: number) => (2 * Math.min(a, b)) / (a + b);

/** Some rows as a model that was trained on `against` takes them. */
function rowsFor({ file: { x }, serials }: SvmSettings, rows: Int32Array, against: Int32Array): Matrix {
  if (!serials) return selectRows(x, rows);
  const columns = gather(serials, against);
  return toMatrix(Array.from(rows, (i) => gather(denseRow(x, i), columns)));
}

function optionsOf(
  { type, kernel, C, nu, epsilon, tolerance }: SvmSettings,
  factors: readonly number[],
  y: Float64Array,
): KernelOptions {
  const first = y.filter((label) => label === 1).length;
  const forms = {
    c_svc: { C, classWeights: { 1: factors[0], '-1': factors[1] } },
    // A fold can be more lopsided than its file, and then takes the most that it allows.
    nu_svc: { task: 'nu-svc', nu: Math.min(nu, mostNu(first, y.length - first)) },
    one_class: { task: 'one-class', nu },
    epsilon_svr: { task: 'svr', C, epsilon },
    nu_svr: { task: 'nu-svr', C, nu },
  } as const;
  return { ...forms[type], kernel: usableKernel(kernel), tolerance };
}

/** LIBSVM's account of a solve. */
function logOf(
  { type, C, nu }: SvmSettings,
  factors: readonly number[],
  model: FittedSvmModel<ExpansionData>,
  x: Matrix,
  y: Float64Array,
): string[] {
  const { trainingRows, intercepts } = model.data;
  const { values } = model.data.coefficients;
  const share = sum(values.map(Math.abs)) / x.rows;
  const boundOf = (value: number) =>
    type === 'nu_svc' ? share / nu : type === 'one_class' ? 1 : C * factors[Number(value < 0)];
  const free = trainingRows.filter((_, j) => Math.abs(values[j]) < boundOf(values[j]) * (1 - 1e-9));
  // ν-SVR finds its own tube, on whose edge lie the vectors that are not at their bound.
  const edge = free.subarray(0, 32);
  const tube = () =>
    sum(model.decision(selectRows(x, edge)).values.map((score, r) => Math.abs(score - y[edge[r]]))) /
    edge.length;
  const log = [`optimization finished, #iter = ${model.report.steps}`];
  if (type === 'epsilon_svr' || (type === 'c_svc' && factors[0] === factors[1]))
    log.push(`nu = ${(share / boundOf(1)).toFixed(6)}`);
  if (type === 'nu_svc') log.push(`C = ${boundOf(1).toFixed(6)}`);
  if (type === 'nu_svr' && edge.length > 0) log.push(`epsilon = ${tube().toFixed(6)}`);
  log.push(`obj = ${model.report.objective.toFixed(6)}, rho = ${(-intercepts[0]).toFixed(6)}`);
  return [...log, `nSV = ${values.length}, nBSV = ${values.length - free.length}`];
}

/** With `pair`, the rows are of those two classes, and a score above 0 means the first. */
export async function solve(settings: SvmSettings, rows: Int32Array, run: Run, pair?: readonly number[]) {
  const x = rowsFor(settings, rows, rows);
  const y = gather(settings.file.y, rows).map((label) => (!pair ? label : label === pair[0] ? 1 : -1));
  const factors = pair?.map((label) => settings.weights.get(label) ?? 1) ?? [1, 1];
  const options = optionsOf(settings, factors, y);
  const { task = 'svc' } = options;
  const solver = autoSolver({ task, kernel: settings.kernel.name, rows: rows.length, classes: 2 });
  const learner =
    solver === 'dcsvm' ? (await import('@svmlab/dcsvm')).dcsvm(options as SvcOptions) : block(options);
  const model = (await learner.fit({ x, y }, run)) as FittedSvmModel<ExpansionData>;
  // A quiet command still says that a fit fell short.
  if (!settings.quiet || model.report.stop !== 'converged') warnAsPeer(model.report.warnings);
  return {
    rows: gather(rows, model.data.trainingRows),
    coefficients: model.data.coefficients.values,
    rho: 0 - model.data.intercepts[0],
    log: () => logOf(settings, factors, model, x, y),
    scores: async (others: Int32Array) =>
      (await model.decisionBatch(rowsFor(settings, others, rows), run)).values,
  };
}
