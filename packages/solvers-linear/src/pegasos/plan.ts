/** What comes before and after the steps, whether the rows are in memory or in a stream. */
import {
  childSeed,
  shareMatrix,
  SvmlabError,
  toClasses,
  toDataset,
  toTargets,
  type Job,
  type Matrix,
  type SparseMatrix,
} from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { dotProduct, shareArray, sum } from '@svmlab/core/numerics';
import type { StopAt } from '../contracts/specs.js';
import { lossOf, penaltyOf } from '../options.js';
import { moveTo } from '../origin.js';
import { pack, toModel, unpack, type LinearModel, type Outputs } from '../outputs.js';
import { totalLoss } from '../problem.js';
import type { TrainingSet } from '../training-set.js';
import type { ChainState } from './chain.js';
import { shownSettings, type PegasosSettings } from './options.js';
import type { Outcome, Plan } from './trainer.js';
import type { Validation } from './validation.js';

/** The objective's excess falls as R²/(λT). The default draws this many times R²/λ rows, within the bounds below. */
const DRAWS_PER_CONDITION = 2;
const LEAST_DRAWS = 100_000;
const LEAST_STEPS = 1000;
const MOST_PASSES = 100;
const MOST_DRAWS_OF_FEW_ROWS = 2_000_000;

export interface FullPlan extends Plan {
  readonly C: number;
  readonly warnings: readonly string[];
}

/** The rows without the columns that the model has no weight for. */
function within(x: SparseMatrix, columns: number): Matrix {
  if (x.columns <= columns) return x;
  const offsets = new Int32Array(x.rows + 1);
  for (let i = 0, count = 0; i < x.rows; offsets[++i] = count)
    for (let k = x.offsets[i]; k < x.offsets[i + 1] && x.indices[k] < columns; k++) count++;
  const values = x.values.filter((_, k) => x.indices[k] < columns);
  return { ...x, columns, offsets, values, indices: x.indices.filter((j) => j < columns) };
}

function toValidation({ data, error, every }: StopAt, { classes, features, origin }: Outputs): Validation {
  try {
    const { x, y, weights } = toDataset(data);
    if (x.kind === 'dense' && x.columns !== features)
      throw invalidData(
        `The rows have ${x.columns} features but the training rows have ${features}. Give the same columns.`,
      );
    let answers: Float64Array;
    if (classes.length === 0) answers = toTargets({ x, y });
    else {
      const own = toClasses({ x, y });
      const places = own.classes.map((label) => classes.indexOf(label));
      if (places.every((place) => place < 0))
        throw invalidData('No label is a class of the training rows. Write the labels the same way in both.');
      answers = Float64Array.from(own.codes).map((code) => places[code]);
    }
    const rows = moveTo(origin, { x: x.kind === 'dense' ? x : within(x, features), answers });
    return { x: shareMatrix(rows.x), answers: shareArray(rows.answers), weights, error, every };
  } catch (cause) {
    if (!(cause instanceof SvmlabError)) throw cause;
    throw new SvmlabError(cause.code, `stopAt.data: ${cause.message}`, { cause });
  }
}

/** Where a problem's chain begins. `settled` is the step count at which a step no longer throws a good w away. */
function firstState(outputs: Outputs, problem: number, plan: Plan['rule'], settled: number): ChainState {
  const { start, features } = outputs;
  if (!start) {
    const zero = new Float64Array(features + 1);
    return { t: 0, last: zero, w: zero };
  }
  const w = unpack(outputs, problem, start, plan.one);
  const { solver, steps, lambda, weights, intercepts } = start.state ?? {};
  const resumable =
    solver === 'pegasos' &&
    typeof steps === 'number' &&
    typeof lambda === 'number' &&
    weights instanceof Float64Array &&
    weights.length === start.weights.length &&
    intercepts instanceof Float64Array &&
    intercepts.length === start.intercepts.length;
  // The step size is 1/(λt), so under another λ it goes on from where it was if t changes in inverse proportion.
  const t = resumable ? steps * (lambda / plan.lambda) : settled;
  const last = resumable ? unpack(outputs, problem, { weights, intercepts }, plan.one) : w;
  return { t: Math.min(Math.max(1, t), Number.MAX_SAFE_INTEGER), last, w };
}

/** `sample` is the training rows, or a fair sample of them. In all they weigh `weight`, and a pass has `rows` draws. */
export function toPlan(
  settings: PegasosSettings,
  sample: TrainingSet,
  whole: { rows: number; weight: number },
  job: Job,
): FullPlan {
  const { one, outputs, weights } = sample;
  const { batchSize, project, average, stopAt } = settings;
  const { C, lambda } = penaltyOf(settings, whole.weight);
  const loss = lossOf(settings);
  const rule = { loss, lambda, one, batchSize, project, average };

  const mass = sum(weights);
  const lossAtZero = loss.regression
    ? totalLoss({ y: sample.answers, cost: weights, loss }, new Float64Array(weights.length)) / mass
    : 1;
  const condition = lossAtZero > 0 ? dotProduct(sample.norms, weights) / mass / (lambda * lossAtZero) : 0;
  const wanted = Math.max(DRAWS_PER_CONDITION * condition, whole.rows, LEAST_DRAWS, LEAST_STEPS * batchSize);
  const allowed = Math.max(MOST_PASSES * whole.rows, MOST_DRAWS_OF_FEW_ROWS);
  const steps = settings.steps ?? Math.ceil(Math.min(wanted, allowed) / batchSize);
  const warnings = [...sample.warnings];
  if (settings.steps === undefined && wanted > allowed) {
    warnings.push(
      `At this lambda Pegasos needs about ${(wanted / batchSize).toPrecision(2)} steps, and the default stops at ${steps}. Standardise the columns, raise lambda, set steps, or use dual-cd.`,
    );
  }
  // Weak duality gives λ‖w‖² ≤ the mean loss of w = 0 at the optimum: for the hinge loss, the paper's radius of 1/√λ.
  const radius = Math.sqrt(lossAtZero / lambda);
  const problems = outputs.positives.map((positive, problem) => ({
    positive,
    radius,
    state: firstState(outputs, problem, rule, 10 * condition),
  }));
  // A run that goes on from a model must not deal the same rows again.
  const seed = childSeed(job.seed, problems[0].state.t % 2 ** 31);
  return { rule, steps, seed, problems, validation: stopAt && toValidation(stopAt, outputs), C, warnings };
}

export function toPegasosModel(
  settings: PegasosSettings,
  outputs: Outputs,
  plan: FullPlan,
  { states, steps, stop, loss, estimated }: Outcome,
  run: { threads: number; began: number },
): LinearModel {
  const { C, rule, validation } = plan;
  const warnings = [...plan.warnings];
  if (stop === 'time-limit')
    warnings.push(
      `The time limit ended the fit after ${steps} of ${plan.steps * states.length} steps. Allow more time.`,
    );
  if (estimated) warnings.push('Time ran out, so the objective is an estimate from a sample of the rows.');
  if (stop === 'budget' && validation)
    warnings.push(
      `The error did not fall to ${validation.error}. Try more steps, more rows or another lambda.`,
    );
  const ws = states.map(({ w }) => w);
  const report = {
    solver: 'pegasos',
    threads: run.threads,
    options: { ...shownSettings(settings), C, lambda: rule.lambda, steps: plan.steps },
    objective: sum(ws.map((w) => dotProduct(w, w) / 2)) + C * loss,
    gap: null,
    stop,
    steps,
    seconds: (performance.now() - run.began) / 1000,
    warnings,
    engine: 'js',
  };
  const lasts = states.map(({ last }) => last);
  const t = Math.min(...states.map((state) => state.t));
  return toModel(outputs, ws, report, {
    solver: 'pegasos',
    steps: t,
    lambda: rule.lambda,
    ...pack(outputs, lasts),
  });
}
