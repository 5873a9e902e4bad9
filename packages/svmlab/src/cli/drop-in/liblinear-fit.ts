/** The flags of `liblinear-train` as a call of the linear solvers, and their model as LIBLINEAR's. */
import { rules, selectRows, withJob, type Job, type Run } from '@svmlab/core';
import { inlineJob } from '@svmlab/engine/threads';
import {
  isRegression,
  liblinearSolvers,
  scoreCount,
  type LiblinearModel,
} from '@svmlab/data-io/peer-formats';
import {
  fitCrammerSinger,
  fitExactly,
  fitOneClass,
  type ExactSettings,
} from '@svmlab/solvers-linear/fitting';
import type { Arguments } from './arguments.js';
import { groupClasses, warnAsPeer, type TrainingFile } from './training.js';

/** The solver and loss for each `-s`, and LIBLINEAR's default `-e`. `dual` ones print the dual's objective. */
const linearForms = {
  0: { solver: 'newton', loss: 'logistic', e: 0.01, dual: false },
  1: { solver: 'dual-cd', loss: 'squared-hinge', e: 0.1, dual: true },
  2: { solver: 'newton', loss: 'squared-hinge', e: 0.01, dual: false },
  3: { solver: 'dual-cd', loss: 'hinge', e: 0.1, dual: true },
  4: { solver: 'crammer-singer', loss: 'crammer-singer', e: 0.1, dual: true },
  5: { solver: 'newton', loss: 'squared-hinge', e: 0.01, dual: false },
  6: { solver: 'newton', loss: 'logistic', e: 0.01, dual: false },
  7: { solver: 'newton', loss: 'logistic', e: 0.1, dual: true },
  11: { solver: 'newton', loss: 'squared-epsilon-insensitive', e: 0.0001, dual: false },
  12: { solver: 'dual-cd', loss: 'squared-epsilon-insensitive', e: 0.1, dual: true },
  13: { solver: 'dual-cd', loss: 'epsilon-insensitive', e: 0.1, dual: true },
  21: { solver: 'linear-one-class', loss: 'hinge', e: 0.01, dual: false },
} as const;

/** The values of `-s` that each of these flags is for. */
const ONLY_FOR = { C: [0, 2, 11], R: [0, 2, 5, 6, 11] };

function readSolver(args: Arguments): keyof typeof linearForms {
  const known = Object.keys(linearForms).map(Number);
  const s = args.number('s', args.has('C') ? 2 : 1, [
    (value) => known.includes(value as number),
    `one of ${known.join(', ')}`,
  ]);
  for (const [flag, able] of Object.entries(ONLY_FOR))
    if (args.has(flag) && !able.includes(s))
      throw args.refuse(
        `-${flag} is only for -s ${able.slice(0, -1).join(', ')} and ${able.at(-1)}. Choose one of those.`,
      );
  return s as keyof typeof linearForms;
}

export function readProblem(args: Arguments) {
  const s = readSolver(args);
  const bias = args.number('B', -1);
  if (args.has('R') && bias !== 1)
    throw args.refuse('-R lifts the penalty on the intercept of -B 1. Give that too.');
  if (s === 21 && bias >= 0) throw args.refuse('-s 21 has an offset of its own. Leave -B out.');
  const e = args.number('e', linearForms[s].e, rules.positive);
  return {
    s,
    e,
    C: args.cost(),
    nu: args.number('n', 0.5, s === 21 ? rules.fraction : undefined),
    epsilon: args.number('p', 0.1, isRegression(liblinearSolvers[s]) ? rules.nonNegative : undefined),
    // `-e` bounds a gradient or a violation, and the gap goes about as its square. The solvers' own default is tighter.
    tolerance: e < linearForms[s].e ? Math.min(1e-3, Math.max(1e-12, e * e)) : undefined,
    bias,
    freeIntercept: args.has('R'),
    weights: args.classWeights(),
  };
}

export type LinearSettings = ReturnType<typeof readProblem> & { file: TrainingFile; run: Run };

/** In a class's problem against the rest, only its own weight counts. Of two classes, and in one joint problem, all do. */
function weighing(s: number, factors: readonly number[]): Partial<ExactSettings> {
  if (factors.every((factor) => factor === 1)) return {};
  if (s === 4) return { classWeights: Object.fromEntries(factors.entries()) };
  return { ownWeights: factors, ...(factors.length === 2 && { classWeights: { 0: factors[0] } }) };
}

/** The solvers' constant feature is 1. One of B is that on the rows divided by B, where C and the objective are B² times as much, or with the L1 penalty B times. */
export function translate(given: LinearSettings, rows: Int32Array) {
  const { file, s, C, epsilon, tolerance, bias, weights } = given;
  const unit = bias > 0 ? bias : 1;
  const l1 = liblinearSolvers[s].startsWith('L1R');
  const gain = l1 ? unit : unit ** 2;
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
    C: C * gain,
    ...(l1 && { penalty: 'l1' }),
    tolerance,
    bias: bias > 0,
    intercept: given.freeIntercept ? 'free' : 'penalised',
    ...(regression && { epsilon }),
    ...weighing(s, factors),
  };
  return { settings, data: { x, y }, labels, unit, gain };
}

/** Up to this many values, over all classes, a fit is over about as soon as a thread starts. One class takes fewer passes. */
const BRIEF_VALUES = { classes: 2e6, oneClass: 2e7 };

/** A command has nothing else to do on its thread, so a brief fit stays there. */
const fitOn = <T>(run: Run, brief: boolean, fit: (job: Job) => Promise<T>) =>
  withJob(run, (job) => fit(brief ? inlineJob(job) : job));

const logOf = (steps: number, objective: number) => [
  `optimization finished, #iter = ${steps}`,
  `Objective value = ${objective.toFixed(6)}`,
];

type Trained = { model: LiblinearModel; log: string[] };

async function trainOneClass(
  { file, nu, tolerance, bias, run }: LinearSettings,
  rows: Int32Array,
): Promise<Trained> {
  const x = rows.length === file.x.rows ? file.x : selectRows(file.x, rows);
  const { data, report } = await fitOn(run, x.values.length <= BRIEF_VALUES.oneClass, (job) =>
    fitOneClass({ nu, tolerance }, { x }, job),
  );
  if (report.stop !== 'converged') warnAsPeer(report.warnings.slice(-1));
  const { features, weights } = data;
  const rho = -data.intercepts[0];
  return {
    model: { solver: liblinearSolvers[21], labels: [], features, bias, rho, weights },
    log: [...logOf(report.steps, report.objective), `rho = ${rho.toFixed(6)}`],
  };
}

export async function trainLinear(given: LinearSettings, rows: Int32Array): Promise<Trained> {
  const { s, bias, run } = given;
  const { solver, dual } = linearForms[s];
  if (solver === 'linear-one-class') return trainOneClass(given, rows);
  const { settings, data, labels, unit, gain } = translate(given, rows);
  const features = data.x.columns;
  const solve = (job: Job) =>
    solver === 'crammer-singer'
      ? fitCrammerSinger(settings, data, job)
      : fitExactly(solver, settings, data, job);
  const width = scoreCount({ solver: liblinearSolvers[s], labels });
  const brief = data.x.values.length * width <= BRIEF_VALUES.classes;
  const fit = labels.length === 1 ? undefined : await fitOn(run, brief, solve);
  const weights = new Float64Array((features + Number(bias >= 0)) * width);
  const model: LiblinearModel = { solver: liblinearSolvers[s], labels, features, bias, weights };
  if (!fit) return { model, log: [] };
  if (fit.model.report.stop !== 'converged') warnAsPeer(fit.model.report.warnings.slice(-1));

  const { weights: found, intercepts } = fit.model.data;
  for (let c = 0; c < width; c++) {
    // Crammer and Singer's two classes have half of the one score each.
    const [output, share] = width === 2 ? [0, 0.5 - c] : [c, 1];
    for (let j = 0; j < features; j++) weights[j * width + c] = (share * found[output * features + j]) / unit;
    if (bias > 0) weights[features * width + c] = (share * intercepts[output]) / unit;
  }
  const log = fit.endings.flatMap(({ steps, objective }, c) => {
    const lines = logOf(steps, (dual ? -objective : objective) / gain);
    if (settings.penalty !== 'l1') return lines;
    let kept = 0;
    for (let k = c; k < weights.length; k += width) kept += Number(weights[k] !== 0);
    return [...lines, `#nonzeros/#features = ${kept}/${weights.length / width}`];
  });
  return { model, log };
}
