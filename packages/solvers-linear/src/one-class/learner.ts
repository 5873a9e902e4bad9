import { shareMatrix, toDataset, withJob, type Dataset, type Features, type Job } from '@svmlab/core';
import { announce, named } from '@svmlab/core/checks';
import { dotProduct, largestMagnitude } from '@svmlab/core/numerics';
import { settle, type OptionsOf } from '@svmlab/core/specs';
import { runTask } from '@svmlab/engine';
import { createModel } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { endingWarnings, jobFor } from '../exact-learners.js';
import { withoutStart } from '../options.js';
import type { LinearLearner, LinearModel } from '../outputs.js';
import { toUnlabelledSet } from '../training-set.js';
import { usedColumns } from '../used-columns.js';
import { oneClassTask } from './solve.js';

/** @interface */
export type LinearOneClassOptions = OptionsOf<typeof specs.linearOneClass.options>;

const solver = specs.linearOneClass.name;
const TOLERANCE = 1e-8;
/** Rows on the boundary are inliers however their scores are rounded, as it is moved by this share of the largest. */
const LENIENCE = 1e-12;

const surrounded = () =>
  `The rows surround the origin, so no plane parts them from it, and the model means nothing. Use ${named('scale', 'minmax')}, or ${named('kernel', 'rbf')}.`;

export async function fitOneClass(
  { nu, tolerance = TOLERANCE }: LinearOneClassOptions & { readonly nu: number },
  data: Dataset<Features>,
  outer: Job,
): Promise<LinearModel> {
  const began = performance.now();
  const { x, norms, weights: cost, warnings } = toUnlabelledSet(toDataset(data));
  announce(warnings, outer);
  const columns = usedColumns(x, x.columns);
  const job = jobFor(x, 1, outer);
  const input = { x: shareMatrix(columns.x), norms, cost, nu, tolerance };
  const { engine, w, rho, vanished, ...ending } = await runTask(oneClassTask, input, job);
  if (vanished) warnings.push(surrounded());
  const report = {
    solver,
    engine,
    threads: 1,
    options: { nu, tolerance },
    ...ending,
    supportVectors: null,
    seconds: (performance.now() - began) / 1000,
    warnings: [...warnings, ...endingWarnings({ solver, engine, tolerance, ...ending }, job)],
  };
  const weights = columns.widen(w).slice(0, -1);
  const reach = Math.sqrt(dotProduct(w, w)) * Math.sqrt(largestMagnitude(norms));
  const intercepts = Float64Array.of(LENIENCE * reach - rho);
  const head = { kind: 'one-class' } as const;
  return createModel({ kind: 'linear', head, features: x.columns, weights, intercepts }, { report });
}

/** The plane that parts all but a share `nu` of the rows from the origin, by the widest margin. It ignores `run.start`. */
export function linearOneClass(options: LinearOneClassOptions = {}): LinearLearner {
  const settings = settle(specs.linearOneClass, options);
  return {
    name: solver,
    task: 'one-class',
    options: { ...settings },
    fit: async (data, run) => withJob(withoutStart(run), async (job) => fitOneClass(settings, data, job)),
  } as LinearLearner;
}
