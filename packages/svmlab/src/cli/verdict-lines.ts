/** The opening of a report on a model that is of no use, with the command to try next. */
import { pick } from '../options.js';
import { verdictIn } from '../verdict.js';
import type { FitFlags } from './flags.js';
import { spelled } from './in-flags.js';
import { readOptionsOf } from './inputs.js';
import { section, shellWord } from './text.js';

const dataFlags = {
  task: 1,
  weights: 1,
  weightsFile: 1,
  group: 1,
  ordered: 1,
  sample: 1,
  test: 1,
  testLabels: 1,
  holdout: 1,
  positive: 1,
};

export function verdictLines(
  warnings: readonly string[],
  command: string,
  file: string,
  flags: FitFlags,
): string[] {
  const verdict = verdictIn(warnings);
  if (!verdict) return [];
  const weigh = verdict.remedy === 'weigh' && flags.classWeights === undefined;
  const next = weigh ? command : command === 'train' ? 'tune' : 'inspect';
  const kept = {
    ...readOptionsOf(flags),
    ...(next !== 'inspect' && pick(flags, dataFlags)),
    ...(next !== 'inspect' && (weigh || flags.classWeights) && { classWeights: 'balanced' }),
  };
  const words = [
    'svmlab',
    next,
    shellWord(file.replace(/^-/, './-')),
    ...Object.entries(kept).map(([name, value]) => spelled(name, value)),
  ];
  const lead =
    next === 'inspect' ? 'The columns may not tell the target. See how they were read with' : 'Try';
  return section('Warning', verdict.fault, `${lead}: ${words.join(' ')}`);
}
