/** What the commands say of a model's rule, and of how it fared. */
import { describeModel, type ModelSummary } from '@svmlab/model/forms';
import type { Model } from '@svmlab/core';
import type { ClassificationScores, Coverage } from '@svmlab/workflow';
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
