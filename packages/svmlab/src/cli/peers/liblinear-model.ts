/** A model of `liblinear-train`: one problem for a target or two classes, and otherwise one for each class. */
import { selectRows, shareMatrix, type Model, type Run, type SparseMatrix } from '@svmlab/core';
import { allocate, checkSize, gather } from '@svmlab/core/internal';
import { isRegression, liblinearSolvers, type LiblinearModel } from '@svmlab/data-io/internal/peers';
import { dualCd, newton, type LinearModel } from '@svmlab/solvers-linear';
import { warnAsPeer, groupClasses, inLanes, type TrainingFile } from './training.js';

/** The solver and loss for each `-s`, and LIBLINEAR's default `-e`. `dual` ones print the dual's objective. */
export const linearForms = {
  0: { create: newton, loss: 'logistic', e: 0.01, dual: false },
  1: { create: dualCd, loss: 'squared-hinge', e: 0.1, dual: true },
  2: { create: newton, loss: 'squared-hinge', e: 0.01, dual: false },
  3: { create: dualCd, loss: 'hinge', e: 0.1, dual: true },
  7: { create: newton, loss: 'logistic', e: 0.1, dual: true },
  11: { create: newton, loss: 'squared-epsilon-insensitive', e: 0.0001, dual: false },
  12: { create: dualCd, loss: 'squared-epsilon-insensitive', e: 0.1, dual: true },
  13: { create: dualCd, loss: 'epsilon-insensitive', e: 0.1, dual: true },
} as const;

export interface LinearSettings {
  readonly s: keyof typeof linearForms;
  readonly C: number;
  readonly epsilon: number;
  readonly tolerance?: number;
  /** `-B` */
  readonly bias: number;
  /** `-R` */
  readonly freeIntercept: boolean;
  readonly weights: ReadonlyMap<number, number>;
}

export interface LinearFit {
  readonly model: LiblinearModel;
  /** One for each problem. A later fit on the same rows can go on from them. */
  readonly solved: readonly LinearModel[];
}

/**
 * A constant feature of B costs b²/2B² for an intercept b, which moves b by about 1/(B²Cn) of itself. `-R` takes a B at
 * which that is 10⁻⁸ or less.
 */
const freeConstant = (C: number, rows: number) => 1e4 / Math.min(1e2, Math.sqrt(C * rows));

function withConstant(x: SparseMatrix, constant: number): SparseMatrix {
  const count = x.values.length + x.rows;
  checkSize('values', count);
  const [values, indices] = [
    allocate(Float64Array, count).fill(constant),
    allocate(Int32Array, count).fill(x.columns),
  ];
  for (let i = 0; i < x.rows; i++) {
    values.set(x.values.subarray(x.offsets[i], x.offsets[i + 1]), x.offsets[i] + i);
    indices.set(x.indices.subarray(x.offsets[i], x.offsets[i + 1]), x.offsets[i] + i);
  }
  return { ...x, columns: x.columns + 1, values, indices, offsets: x.offsets.map((offset, i) => offset + i) };
}

/** A class's weight counts where it is the positive one. Of two classes, the other has its own too. */
function problemOf(
  labels: readonly number[],
  y: Float64Array,
  positive: number | undefined,
  { weights, epsilon }: LinearSettings,
) {
  if (positive === undefined) return { y, own: { epsilon } };
  const rest = labels.length === 2 ? (weights.get(labels[1]) ?? 1) : 1;
  return {
    y: y.map((label) => (label === positive ? 1 : -1)),
    own: { classWeights: { 1: weights.get(positive) ?? 1, '-1': rest } },
  };
}

export async function trainLinear(
  file: TrainingFile,
  settings: LinearSettings,
  rows: Int32Array,
  run: Run,
  starts: readonly Model[] = [],
): Promise<LinearFit> {
  const { s, C, tolerance, bias, freeIntercept } = settings;
  const [solver, { create, loss }, features] = [liblinearSolvers[s], linearForms[s], file.x.columns];
  const labels = isRegression(solver) ? [] : [...groupClasses(file.y, rows).keys()];
  const constant = freeIntercept ? freeConstant(C, rows.length) : bias;
  // The solvers have a constant feature of 1 of their own.
  const appended = constant > 0 && constant !== 1;
  const chosen = (rows.length === file.x.rows ? file.x : selectRows(file.x, rows)) as SparseMatrix;
  const [x, answers] = [
    shareMatrix(appended ? withConstant(chosen, constant) : chosen),
    gather(file.y, rows),
  ];

  const positives = labels.length > 2 ? labels : labels.length === 1 ? [] : [labels.at(0)];
  const solved = await inLanes([...positives.keys()], run, async (problem, lane) => {
    const { y, own } = problemOf(labels, answers, positives[problem], settings);
    const model = await create({ loss, C, tolerance, bias: constant === 1, ...own } as never).fit(
      { x, y },
      { ...lane, start: starts[problem] },
    );
    if (model.report.stop !== 'converged') warnAsPeer(model.report.warnings.slice(-1));
    return model;
  });

  const width = Math.max(1, solved.length);
  checkSize('values', (features + 1) * width);
  const weights = new Float64Array((features + Number(bias >= 0)) * width);
  solved.forEach(({ data }, c) => {
    for (let j = 0; j < features; j++) weights[j * width + c] = data.weights[j];
    if (bias > 0)
      weights[features * width + c] = appended
        ? (data.weights[features] * constant) / bias
        : data.intercepts[0];
  });
  return { model: { solver, labels, features, bias, weights }, solved };
}
