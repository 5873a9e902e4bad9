import { SvmlabError, type Job, type ResolvedKernel } from '@svmlab/core';
import { gather } from '@svmlab/core/numerics';
import { settle, type OptionsOf } from '@svmlab/core/specs';
import { defineTask } from '@svmlab/engine';
import { spatialOrder, withWorkspace } from '@svmlab/engine/workspaces';
import { distinctRows } from '@svmlab/kernels/maps';
import { MOST_LANDMARKS } from '@svmlab/kernels/specs';
import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { MOST_CANDIDATES, specs } from '../contracts/specs.js';
import { assemble } from '../fit/assemble.js';
import { growBasis, type BasisSolution } from './basis.js';
import { mappedLearner } from './learner.js';
import { inTurns, type Lane } from './one-vs-rest.js';

interface Input extends Lane {
  readonly kernel: ResolvedKernel;
  readonly size: number;
  readonly draws: number;
}

/** Each result's basis is in rows of x. @task */
export const spsvmTask = defineTask(import.meta.url, 'spsvmTask', async (lane: Input, job: Job) => {
  const { x, kernel, size, draws } = lane;
  const rows = spatialOrder(kernel, x, lane.rows);
  const places = new Int32Array(x.rows);
  rows.forEach((row, place) => (places[row] = place));
  const pool = gather(
    places,
    distinctRows(x, lane.weights, Math.min(MOST_CANDIDATES, size * draws), job.seed).rows,
  );
  const growth = { size, candidates: draws, pool };
  return withWorkspace({ kernel, sets: [{ x, rows }] }, job, async (workspace) => {
    const results = await inTurns<BasisSolution>(lane, rows, job, (terms, earlier, until, own) =>
      growBasis({ workspace, kernel, count: rows.length }, terms, growth, earlier, until, own),
    );
    return results.map((result) => result && { ...result, basis: gather(rows, result.basis) });
  });
});

/** @interface */
export type SpsvmOptions = OptionsOf<typeof specs.spsvm.options>;

const defaultShare = (rows: number) => Math.min(1000, Math.max(50, Math.ceil(Math.sqrt(rows))));

function shareOf(budget: number, problems: number): number {
  const share = Math.floor(budget / problems);
  if (share >= 1 && share <= MOST_LANDMARKS) return share;
  const shared = problems > 1 ? `, and ${problems} classes share it` : '';
  throw new SvmlabError(
    'invalid-option',
    `spsvm: budget is ${budget}${shared}. It must be from ${problems} to ${problems * MOST_LANDMARKS}.`,
  );
}

/** The sparse SVM (Keerthi, Chapelle and DeCoste, JMLR 2006): the squared hinge on a few rows, chosen greedily. */
export function spsvm(options: SpsvmOptions = {}): SvmLearner<ExpansionData> {
  const settings = settle(specs.spsvm, options);
  return mappedLearner('spsvm', settings, async (fit) => {
    const { budget = fit.problems * defaultShare(fit.rows.length) } = settings;
    const outputs = await fit.solve(spsvmTask, {
      kernel: fit.kernel,
      size: shareOf(budget, fit.problems),
      draws: settings.candidates,
    });
    const data = assemble(
      fit,
      outputs.map(({ result, intercept }) => ({
        rows: [...(result?.basis ?? [])],
        coefficients: [...(result?.w.subarray(0, -1) ?? [])],
        intercept,
      })),
    );
    return { data, resolved: { budget } };
  });
}
