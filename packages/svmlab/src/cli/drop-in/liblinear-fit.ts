/** The flags of `liblinear-train` as a call of the linear solvers, and their model as LIBLINEAR's. */
import { rules, selectRows, withJob, type Run } from '@svmlab/core';
import { isRegression, liblinearSolvers, type LiblinearModel } from '@svmlab/data-io/peer-formats';
import { fitExactly, type ExactSettings } from '@svmlab/solvers-linear/fitting';
import type { Arguments } from './arguments.js';
import { groupClasses, warnAsPeer, type TrainingFile } from './training.js';

/** The solver and loss for each `-s`, and LIBLINEAR's default `-e`. `dual` ones print the dual's objective. */
const linearForms = {
  0: { solver: 'newton', loss: 'logistic', e: 0.01, dual: false },
  1: { solver: 'dual-cd', loss: 'squared-hinge', e: 0.1, dual: true },
  2: { solver: 'newton', loss: 'squared-hinge', e: 0.01, dual: false },
  3: { solver: 'dual-cd', loss: 'hinge', e: 0.1, dual: true },
  7: { solver: 'newton', loss: 'logistic', e: 0.1, dual: true },
  11: { solver: 'newton', loss: 'squared-epsilon-insensitive', e: 0.0001, dual: false },
  12: { solver: 'dual-cd', loss: 'squared-epsilon-insensitive', e: 0.1, dual: true },
  13: { solver: 'dual-cd', loss: 'epsilon-insensitive', e: 0.1, dual: true },
} as const;

const alternatives: Readonly<Record<number, string>> = {
  4: "Crammer and Singer's method. Use -s 3, which fits each class against the rest, or svmlab svm-train -t 0, which fits each pair",
  5: 'an L1 penalty. Use -s 2, which has the same loss with an L2 penalty, and so gives dense weights',
  6: 'an L1 penalty. Use -s 0, which has the same loss with an L2 penalty, and so gives dense weights',
  21: 'a linear one-class SVM. Use svmlab svm-train -s 2 -t 0, which solves the same problem',
};

const PRIMAL = [0, 2, 11];

function readSolver(args: Arguments): keyof typeof linearForms {
  const known = Object.keys(liblinearSolvers).map(Number);
  const s = args.number('s', args.has('C') ? 2 : 1, [
    (value) => known.includes(value as number),
    `one of ${known.join(', ')}`,
  ]);
  if (s in alternatives)
    throw args.refuse(
      `-s ${s} is not here: it is ${alternatives[s]}. svmlab liblinear-predict does read LIBLINEAR's models of it.`,
    );
  const needy = ['C', 'R'].find(args.has);
  if (needy && !PRIMAL.includes(s))
    throw args.refuse(`-${needy} is only for -s 0, 2 and 11. Choose one of those.`);
  return s as keyof typeof linearForms;
}

export function readProblem(args: Arguments) {
  const s = readSolver(args);
  const bias = args.number('B', -1);
  if (args.has('R') && bias !== 1)
    throw args.refuse('-R lifts the penalty on the intercept of -B 1. Give that too.');
  args.number('n', 0.5);
  const e = args.number('e', Infinity, rules.positive);
  return {
    s,
    C: args.cost(),
    epsilon: args.number('p', 0.1, s > 10 ? rules.nonNegative : undefined),
    // `-e` bounds a gradient or a violation, and the gap goes about as its square. The solvers' own default is tighter.
    tolerance: e < linearForms[s].e ? Math.min(1e-3, Math.max(1e-12, e * e)) : undefined,
    bias,
    freeIntercept: args.has('R'),
    weights: args.classWeights(),
  };
}

export type LinearSettings = ReturnType<typeof readProblem> & { file: TrainingFile; run: Run };

/** The solvers' constant feature is 1. One of B is that on the rows divided by B, where C and the objective are B² times as much. */
export function translate(given: LinearSettings, rows: Int32Array) {
  const { file, s, C, epsilon, tolerance, bias, weights } = given;
  const unit = bias > 0 ? bias : 1;
  const chosen = rows.length === file.x.rows ? file.x : selectRows(file.x, rows);
  const x = unit === 1 ? chosen : { ...chosen, values: chosen.values.map((value) => value / unit) };
  const regression = isRegression(liblinearSolvers[s]);
  const labels = regression ? [] : [...groupClasses(file.y, rows).keys()];
  // Of two classes, a score above 0 means the first there and the second here, and both weights count.
  const classes = labels.length === 2 ? labels.toReversed() : labels;
  const factors = classes.map((label) => weights.get(label) ?? 1);
  const y = Float64Array.from(rows, (i) => (regression ? file.y[i] : classes.indexOf(file.y[i])));
  const settings: ExactSettings = {
    loss: linearForms[s].loss,
    C: C * unit ** 2,
    tolerance,
    bias: bias > 0,
    intercept: given.freeIntercept ? 'free' : 'penalised',
    ...(regression && { epsilon }),
    ...(labels.length === 2 && { classWeights: { 0: factors[0] } }),
    ...(factors.some((factor) => factor !== 1) && { ownWeights: factors }),
  };
  return { settings, data: { x, y }, labels, unit };
}

export async function trainLinear(given: LinearSettings, rows: Int32Array) {
  const { s, bias, run } = given;
  const { solver, dual } = linearForms[s];
  const { settings, data, labels, unit } = translate(given, rows);
  const features = data.x.columns;
  const fit =
    labels.length === 1 ? undefined : await withJob(run, (job) => fitExactly(solver, settings, data, job));
  if (fit && fit.model.report.stop !== 'converged') warnAsPeer(fit.model.report.warnings.slice(-1));

  const width = fit?.endings.length ?? 1;
  const weights = new Float64Array((features + Number(bias >= 0)) * width);
  const log = fit?.endings.flatMap(({ steps, objective }, c) => {
    const { weights: found, intercepts } = fit.model.data;
    for (let j = 0; j < features; j++) weights[j * width + c] = found[c * features + j] / unit;
    if (bias > 0) weights[features * width + c] = intercepts[c] / unit;
    const shown = ((dual ? -objective : objective) / unit ** 2).toFixed(6);
    return [`optimization finished, #iter = ${steps}`, `Objective value = ${shown}`];
  });
  const model: LiblinearModel = { solver: liblinearSolvers[s], labels, features, bias, weights };
  return { model, log };
}
