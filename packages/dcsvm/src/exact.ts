/**
 * DC-SVM (Hsieh, Si and Dhillon, ICML 2014). After the levels of clusters, their support vectors are solved together,
 * and last of all the whole problem. Everything before that is only a start, and cannot change the optimum.
 */
import { childSeed, outOfTime, type Level } from '@svmlab/core';
import { sum, where } from '@svmlab/core/numerics';
import type { ExpansionData } from '@svmlab/model';
import { solveParts, solveWhole, type Fit, type Fitted } from '@svmlab/solvers-kernel/fitting';
import { findClusters } from './clustering.js';
import { defaultLevels } from './default-levels.js';
import { earlyModel, stepsOf, type DcsvmData } from './early.js';
import { loosely, solveLevel, type SolvedLevel } from './levels.js';

/** Rounds over the network are not worth having for a block of fewer rows. */
const LEAST_BLOCK_ROWS = 500;

/** With workers elsewhere, the whole problem is divided among them by one more clustering. */
function solveTop(fit: Fit): Promise<Fitted<ExpansionData>> {
  const { training, job } = fit;
  const count = Math.min(job.executor?.workers ?? 1, Math.floor(training.x.rows / LEAST_BLOCK_ROWS), 256);
  if (count <= 1 || !fit.start) return solveWhole(fit);
  return solveWhole(fit, async ({ rows, start }) => {
    const supportVectors = where(rows, (_, v) => start![v] !== 0);
    const wanted = { rows, supportVectors, count, seed: childSeed(job.seed, count) };
    return (await findClusters(training, wanted, job)).clusterOf;
  });
}

/** The last level: the whole problem, as one cluster. */
function topLevel({ training }: Fit, { data, summaries }: Fitted<ExpansionData>, began: number): Level {
  return {
    clusters: 1,
    clusterOf: Int32Array.from(training.weights).map((_, row) => (training.weights[row] > 0 ? 0 : -1)),
    objective: sum(summaries.map(({ objective }) => objective)),
    supportVectors: data.trainingRows,
    seconds: (performance.now() - began) / 1000,
  };
}

/** If time runs out before the whole problem is begun, the model is the early one of the last level reached. */
export async function fitExact(
  fit: Fit,
  given: readonly number[] | undefined,
  levelTolerance: number,
): Promise<Fitted<DcsvmData>> {
  const loose = loosely(fit, levelTolerance);
  const levels: SolvedLevel[] = [];
  // A warm start is already what the levels would be for.
  for (const count of fit.start ? [] : (given ?? (await defaultLevels(fit)))) {
    levels.push(await solveLevel(loose, count, levels));
    if (outOfTime(fit.job)) return earlyModel(fit, levels, 'time-limit');
  }
  const began = performance.now();
  const last = levels.at(-1);
  const refined =
    last && (await solveParts({ ...loose, start: last.start }, [last.supportVectors], 'refining'));
  if (refined && outOfTime(fit.job)) return earlyModel(fit, levels, 'time-limit');

  const whole = await solveTop({ ...fit, start: refined?.start ?? fit.start });
  return {
    ...whole,
    earlierSteps: stepsOf(refined ? [...levels, refined] : []),
    levels: [...levels.map(({ report }) => report), topLevel(fit, whole, began)],
  };
}
