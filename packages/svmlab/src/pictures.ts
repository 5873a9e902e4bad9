/** The parts of `explain` that are asked for by name: partial dependence, and the oddest rows. */
import type { AnyModel, Label, Run } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { runRules } from '@svmlab/core/jobs';
import {
  partialDependence,
  rankAnomalies,
  type Anomalies,
  type AnomalyOptions,
  type PartialDependence,
  type PartialDependenceOptions,
} from '@svmlab/workflow';
import { toTestRows } from './data.js';
import { badOption, pick, type TrainingData } from './options.js';
import { warnedOf } from './verdict.js';

export interface PictureOptions {
  /** Gives each column's partial dependence, in place of its importance. It takes `columns`, `points`, and `positive` or `label`. */
  readonly dependence?: boolean;
  /** With `dependence`: the most values to try in a column. Default 20. */
  readonly points?: number;
  /** For a one-class model: gives the `top` oddest rows, with the reason for each. */
  readonly anomalies?: boolean;
  /** With `anomalies`: rows that show what is usual, such as the training rows. Default: those that are ranked. */
  readonly usual?: TrainingData;
}

export interface Pictures {
  /** Given `dependence`: how the answer moves with each column. */
  readonly dependence?: PartialDependence;
  /** Given `anomalies`: the oddest rows, and why. */
  readonly anomalies?: Anomalies;
}

const takes = {
  dependence: { columns: 1, positive: 1, label: 1, points: 1 },
  anomalies: { top: 1, usual: 1 },
};

export async function explainInPictures(
  model: AnyModel,
  data: TrainingData | undefined,
  given: PictureOptions & PartialDependenceOptions & Pick<AnomalyOptions, 'top'> & Run & { label?: Label },
): Promise<Pictures> {
  const { dependence, anomalies, usual, columns, points, positive = given.label } = given;
  const asked = named(dependence ? 'dependence' : 'anomalies');
  const allowed = {
    ...takes,
    ...runRules,
    ...(dependence && takes.dependence),
    ...(anomalies && takes.anomalies),
  };
  const stray = Object.keys(given).find((name) => !(name in allowed));
  if (stray) {
    const owner = { points: 'dependence', usual: 'anomalies' }[stray];
    const when = owner ? `without ${named(owner)}` : dependence || anomalies ? `with ${asked}` : undefined;
    if (when) throw badOption(`The option ${named(stray)} means nothing ${when}. Leave it out.`);
  }
  if (!data) throw badOption(`The option ${asked} needs rows. Give some; they need no answers.`);
  const run = pick(given, runRules);
  // A row with no answer would be dropped, and those after it renumbered.
  const rowsOf = (each: TrainingData) => toTestRows(each, { like: model, target: false });
  const { rows, warnings } = await rowsOf(data);
  const ofAnomalies = { top: given.top, usual: usual && (await rowsOf(usual)).rows };
  return {
    ...(dependence && {
      dependence: warnedOf(
        warnings,
        await partialDependence(model, rows, { columns, points, positive }, run),
      ),
    }),
    ...(anomalies && { anomalies: warnedOf(warnings, await rankAnomalies(model, rows, ofAnomalies, run)) }),
  };
}
