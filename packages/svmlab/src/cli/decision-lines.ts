/** What the commands say of a model's rule, and of how it fared. */
import { describeModel, type ModelSummary } from '@svmlab/model/forms';
import type { Model } from '@svmlab/core';
import { counted } from '@svmlab/core/wording';
import type { Coverage, RankedScores } from '@svmlab/workflow';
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
  { unanswered, answeredAccuracy, outOfScope }: Partial<RankedScores>,
  coverage: Coverage | undefined,
  regression: boolean,
): string[] {
  const lines = [
    unanswered !== undefined &&
      `${percent(unanswered)} unanswered, which count as wrong; of the answered, ${percent(answeredAccuracy!)} are right`,
    outOfScope &&
      `${percent(outOfScope.unanswered)} rightly unanswered, of ${counted(outOfScope.rows, 'row')} with a label that the model never saw`,
    coverage &&
      `coverage ${percent(coverage.covered)} (${percent(coverage.asked)} was asked), by ${regression ? `intervals ${figure(coverage.size)} wide` : `sets of ${figure(coverage.size, 3)} labels on average`}`,
  ];
  return lines.filter((line) => typeof line === 'string');
}
