/** What is to be learned from a target, when nobody says. */
import { isTable, SvmlabError, type Dataset, type Features, type Label, type ModelTask } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { areLabelSets } from '@svmlab/core/label-sets';
import { areFewClasses, labelCounts, MOST_NUMBERED_CLASSES } from '@svmlab/core/tallies';
import type { Source } from '@svmlab/data-io';
import type { TargetKeys } from './data.js';
import { badOption, type TaskName, type TrainOptions } from './options.js';
import { forms } from './solver-table.js';
import { isRegressionLoss } from './solvers.js';

export interface TaskChoice {
  readonly task: TaskName;
  /** Why, if the data decided. */
  readonly reason?: string;
  /** Each row has a list of labels, and `task` is that of each label. */
  readonly multilabel?: true;
}

export const learns: Record<TaskName, ModelTask> = {
  svc: 'classification',
  'nu-svc': 'classification',
  svr: 'regression',
  'nu-svr': 'regression',
  'one-class': 'one-class',
};

/** What the whole model learns. */
export const goalOf = ({ task, multilabel }: TaskChoice): ModelTask =>
  multilabel ? 'multilabel' : learns[task];

const usualTask = {
  classification: 'svc',
  multilabel: 'svc',
  regression: 'svr',
  'one-class': 'one-class',
} as const;

/** One more class than any classifier takes. */
export const MOST_COUNTED = 1001;

/** The task that the options settle, whatever the data. */
export function taskFromOptions({ task, solver, loss }: TrainOptions): TaskName | undefined {
  if (typeof solver === 'object') {
    const own = (solver.options?.task as TaskName | undefined) ?? usualTask[solver.task];
    if (!task || task === own) return own;
    throw badOption(
      `The learner ${solver.name} is for the task ${own}, not ${task}. Leave ${named('task')} out.`,
    );
  }
  const offered = forms.flatMap(({ name, tasks }) => (name === solver ? tasks : []));
  if (offered.join() === 'one-class') return task ?? 'one-class';
  return task ?? (loss && (isRegressionLoss(loss) ? 'svr' : 'svc'));
}

/** Where row objects have their answers. A one-class fit takes none unless one is named. */
export const targetKeys = ({ target, targets, labelSeparator, ...rest }: TrainOptions): TargetKeys => ({
  target: target ?? (taskFromOptions(rest) === 'one-class' ? false : undefined),
  targets,
  labelSeparator,
});

export function taskFromSource({ task, taskReason }: Source): TaskChoice | undefined {
  return task && { task: usualTask[task], reason: taskReason };
}

function taskFromLabels(y: ArrayLike<Label>, table: boolean): TaskChoice {
  if (typeof y[0] !== 'number') return { task: 'svc', reason: 'the labels are not numbers' };
  for (let i = 0; i < y.length; i++)
    if (Number.isFinite(y[i]) && !Number.isInteger(y[i]))
      return { task: 'svr', reason: 'a label is fractional' };
  return table && !areFewClasses(labelCounts(y, MOST_COUNTED).size, y.length)
    ? { task: 'svr', reason: 'the target holds many different numbers' }
    : { task: 'svc', reason: 'every label is a whole number' };
}

export function chooseTask(data: Dataset<Features> & { source?: Source }, options: TrainOptions): TaskChoice {
  const given = taskFromOptions(options);
  if (areLabelSets(data.y)) {
    if (!given || learns[given] === 'classification')
      return { task: given ?? 'svc', multilabel: true, reason: data.source?.taskReason ?? 'y holds lists' };
    throw badOption(
      `Each row has a list of labels, which the task ${given} cannot learn. Leave ${named('task')} out.`,
    );
  }
  if (given) return { task: given };
  if (!data.y) {
    throw new SvmlabError(
      'invalid-data',
      `The data has no labels. Give each row one, or look for outliers with ${named('task', 'one-class')}.`,
    );
  }
  const own = taskFromLabels(data.y, isTable(data.x));
  // A reader's word stands for a sample of its rows, but not for labels that a caller has put in their place.
  const read = data.source && taskFromSource(data.source);
  const sampled =
    data.source?.rows !== data.y.length && typeof data.y[0] === 'number' && read?.task === 'svr';
  return read && (read.task === own.task || (sampled && labelCounts(data.y, 3).size > 2)) ? read : own;
}

/** Whole numbers are classes unless the user says otherwise. Many of them, some met only once, are rather a count. */
export function doubts({ task, reason }: TaskChoice, y: ArrayLike<Label> = []): string[] {
  if (task !== 'svc' || !reason || typeof y[0] !== 'number') return [];
  const counts = labelCounts(y, MOST_COUNTED);
  const distinct = counts.size;
  if (distinct <= MOST_NUMBERED_CLASSES || distinct === MOST_COUNTED) return [];
  if (![...counts.values()].includes(1)) return [];
  return [
    `The labels are taken as ${distinct} classes, some with only one row. If they are a quantity, use ${named('task', 'svr')}; if not, ${named('task', 'svc')} silences this.`,
  ];
}
