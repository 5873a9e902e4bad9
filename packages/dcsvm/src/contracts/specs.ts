/** DC-SVM's two solvers and their options. The command line loads this to start, so it imports no solver. */
import { rules, type Rule } from '@svmlab/core';
import { option, type SolverSpecs } from '@svmlab/core/specs';
import { svc } from '@svmlab/solvers-kernel/specs';

export const clusterCount = rules.whole(1, 1024);

const clusterCounts: Rule<readonly number[]> = [
  (value) => Array.isArray(value) && value.length <= 16 && value.every(clusterCount[0]),
  'a list of cluster counts from 1 to 1024, such as [64, 16]',
  'counts',
];

export const classifier = {
  task: option<'svc'>([(value) => value === 'svc', 'svc. For another, use the solver block']),
  ...svc,
};

const levelled = {
  ...classifier,
  /** How many clusters each level has, from the lowest up. The paper's are [256, 64, 16, 4]. Default: one, if it pays. */
  levels: option(clusterCounts, 'the clusters of each level, from the lowest up, such as 64,16'),
  /** The tolerance of a level that is only a start for the next. Default 0.6, where a margin is 2 wide. */
  levelTolerance: option(rules.positive, 'of a level that is only a start for the next', { default: 0.6 }),
};

export const specs = {
  dcsvm: { name: 'dcsvm', start: 'resumes', solvesDual: true, options: levelled },
  dcsvmEarly: {
    name: 'dcsvm-early',
    solvesDual: true,
    options: {
      ...levelled,
      /** Short for `levels: [clusters]`. Default: 64, or one for each 1,000 rows if that is fewer. */
      clusters: option(clusterCount, 'how many clusters (default: up to 64)'),
      /** `nearest` (default) asks one cluster's SVM. `naive` adds up the vectors of all. */
      prediction: option(
        rules.oneOf('nearest', 'naive'),
        "<how> by the nearest cluster (default), or by all clusters' vectors",
      ),
    },
  },
} satisfies SolverSpecs;
