/** What the commands say of a model's rule, and of how it fared. */
import { describeModel, type ModelSummary } from '@svmlab/model/forms';
import type { Model } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { counted } from '@svmlab/core/wording';
import type { ClassificationScores, Coverage, RankedScores } from '@svmlab/workflow';
import { figure, percent, section } from './text.js';

export function ruleLines({ task, threshold, abstain, coverage, probabilities }: ModelSummary): string[] {
  const holds = task === 'regression' ? `intervals of ± ${figure(coverage?.cut ?? 0)}` : 'sets of labels';
  return section(
    'Decision',
    threshold &&
      `predicts ${threshold.positive} when its ${probabilities ? 'probability' : 'score'} is ${figure(threshold.at)} or more`,
    abstain &&
      `no answer at a confidence under ${figure(abstain.below)}, for up to about ${percent(abstain.share)} of ordinary rows`,
    coverage && `${holds}, to hold for ${percent(coverage.share)} of new rows`,
  );
}

export const ruleLinesOf = (model: Model) => ruleLines(describeModel(model));

export function outcomeLines(
  { unanswered, answeredAccuracy }: Partial<ClassificationScores>,
  coverage: Coverage | undefined,
  regression: boolean,
): string[] {
  const lines = [
    unanswered !== undefined &&
      `${percent(unanswered)} unanswered, which count as wrong; of the answered, ${percent(answeredAccuracy!)} are right`,
    coverage &&
      `coverage ${percent(coverage.covered)} (${percent(coverage.asked)} was asked), by ${regression ? `intervals ${figure(coverage.size)} wide` : `sets of ${figure(coverage.size, 3)} labels on average`}`,
  ];
  return lines.filter((line) => typeof line === 'string');
}

/** Rows of no class are rightly left unanswered. A second line is about the other rows, if there are any. */
export function scopeLines({ outOfScope, accuracy, unanswered, perClass }: Partial<RankedScores>): string[] {
  if (!outOfScope) return [];
  const { rows, unanswered: refused } = outOfScope;
  const all = sum(perClass!.map(({ support }) => support));
  const within = (weight: number) => percent(Math.max(0, weight) / (all - rows));
  return [
    `out of scope: of ${counted(rows, 'row')}, ${percent(refused)} are rightly unanswered`,
    ...(all > rows
      ? [
          `in scope: ${within(accuracy! * all)} are right, and ${within(unanswered! * all - refused * rows)} unanswered`,
        ]
      : []),
  ];
}
