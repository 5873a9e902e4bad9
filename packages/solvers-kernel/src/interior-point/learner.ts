import { SvmlabError } from '@svmlab/core';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { toSettings, type ByTask } from '../fit/options.js';
import { fitWith, kernelLearner } from '../fit/learner.js';
import { outputsOf, type Training } from '../fit/training.js';

export type InteriorPointOptions = ByTask<typeof specs.interiorPoint.options>;

/** The side of the matrix that each step factors. With its factor, this one takes 400 MB. */
const MOST_SIDE = 5000;

function checkSide(training: Training): void {
  const rows = outputsOf(training).reduce(
    (most, output) => Math.max(most, 'size' in output ? output.size : 0),
    0,
  );
  const columns = isLinearKernel(training.kernel) ? training.x.columns : Infinity;
  if (Math.min(rows, columns) <= MOST_SIDE) return;
  const count = (n: number) => n.toLocaleString('en');
  const size = `${count(rows)} rows${columns < Infinity ? ` and ${count(columns)} features` : ''}`;
  throw new SvmlabError(
    'too-large',
    `interior-point cannot hold a problem of ${size}: the limit is ${count(MOST_SIDE)} rows, or with a linear kernel any number of rows of up to ${count(MOST_SIDE)} features. Use the solver block, or fewer rows.`,
  );
}

/**
 * The exact kernel SVM by a primal-dual interior-point method, all in float64. It takes a few dozen steps whatever the
 * tolerance, each O(n³), or O(nd²) with a linear kernel. It begins at the centre of the box, and ignores `run.start`.
 */
export function interiorPoint(options: InteriorPointOptions = {}): SvmLearner<ExpansionData> {
  const settings = toSettings(specs.interiorPoint, options);
  return kernelLearner('interior-point', settings, async (fit) => {
    checkSide(fit.training);
    const { interiorPointTask } = await import('./solver.js');
    return fitWith(interiorPointTask, settings.steps)({ ...fit, start: undefined });
  });
}
