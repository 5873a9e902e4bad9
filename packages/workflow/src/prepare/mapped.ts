import { checkOptions, rules, toDataset, withJob, type Learner, type Progress, type Run } from '@svmlab/core';
import type { FeatureMap } from '@svmlab/kernels';
import { createModel, type MappedData, type SvmLearner } from '@svmlab/model';
import { learnerRule } from '../data.js';
import { embed } from '../inner-model.js';
import { secondsLeft } from '../lanes.js';

/** A learner that fits a feature map to its training rows and learns on the features. Its model maps any rows alike. */
export function mapped(map: FeatureMap, learner: Learner): SvmLearner<MappedData> {
  const [isFittable] = rules.having('fit', '');
  checkOptions(
    'mapped',
    { map: map ?? null, learner: learner ?? null },
    {
      map: [
        (value) => isFittable(value) && !('task' in (value as object)),
        'a feature map, such as nystrom() or fastfoodMap()',
      ],
      learner: learnerRule,
    },
  );
  return {
    name: learner.name,
    task: learner.task,
    options: { ...learner.options, map: map.name, ...map.options },
    // A search hands on its last model as `start`. It was on other features, and is passed over.
    fit: (given, run = {}) =>
      withJob({ ...run, start: undefined } as Run, async (job) => {
        const began = performance.now();
        const onProgress = job.progress && ((progress: Progress) => job.progress!(progress));
        const rest = () => ({ ...run, start: undefined, onProgress, timeLimit: secondsLeft(job) });
        const { x, y, weights } = toDataset(given);
        const fitted = await map.fit({ x, weights }, rest());
        const features = await fitted.transform(x, rest());
        const inner = await learner.fit({ x: features, y, weights, groups: given.groups }, rest());
        const cutShort = fitted.stop === 'time-limit' && inner.report.stop !== 'time-limit';
        const report = {
          ...inner.report,
          ...(cutShort && {
            stop: 'time-limit' as const,
            warnings: [
              ...inner.report.warnings,
              'The time limit cut the search for landmarks short. Allow more time.',
            ],
          }),
          options: { ...inner.report.options, map: map.name, ...fitted.options },
          seconds: (performance.now() - began) / 1000,
        };
        const { data: model, plugins } = embed(inner, features);
        return createModel<MappedData>({ kind: 'mapped', map: fitted.data, model }, { report, plugins });
      }),
  } as SvmLearner<MappedData>;
}
