/** The one flat set of options that every fitting verb takes. */
import {
  rules,
  SvmlabError,
  type DataFrame,
  type Dataset,
  type Features,
  type FitRun,
  type Kernel,
  type Label,
  type LabelSet,
  type Learner,
  type Rule,
} from '@svmlab/core';
import { runRules } from '@svmlab/core/jobs';
import { kernelNames, type KernelName } from '@svmlab/core/kernel-traits';
import { option, taskNames, type Option, type OptionsOf, type Written } from '@svmlab/core/specs';
import { columnOptions } from '@svmlab/data-io/specs';
import { decisionContext, decisionNames, decisionOptions, type Decisions } from './decision-options.js';
import { forms, formsTaking, namesOf, type DeclaredOptions, type SolverName } from './solver-table.js';

export type { TaskName } from '@svmlab/core/specs';
export type { SolverName };

export const solverNames = namesOf(forms);

/** Rows with their answers, or objects with a key for each column, one of which is the `target`. */
export type TrainingData = Dataset<Features, Label | LabelSet> | readonly object[] | DataFrame;

/** For an option whose value is checked by the code that it is handed to. */
const handedOn: Rule = [() => true, 'anything'];

/** The same, for one that has a flag. */
const handedOnAs = <Value>(written: Written): Rule<Value> => [handedOn[0], handedOn[1], written];

/** One of some names, or else an object that passes the test. */
const nameOr = <Value>(names: readonly string[], test: Rule): Rule<Value> => [
  (value) => names.includes(value as string) || test[0](value),
  `one of ${names.join(', ')}, or ${test[1]}`,
  names,
];

export const kernelOptions = {
  /** Default: `rbf`, or `linear` for the linear solvers. */
  kernel: option(
    nameOr<Kernel | KernelName>(kernelNames, [
      (value) => rules.text[0]((value as Kernel | null)?.name),
      'a kernel such as rbf()',
    ]),
    'the kernel (default: rbf, or linear for the linear solvers)',
    { poses: true },
  ),
  /** The kernel's scale. Default: 1/(features × variance). */
  gamma: option(rules.positive, "the kernel's scale (default: 1/(features × variance))", { poses: true }),
  degree: option(rules.whole(1, 100), 'of the poly kernel (default: 3)', { poses: true }),
  coef0: option(rules.number, 'of the poly and sigmoid kernels (default: 0)', { poses: true }),
};

/** Of the learners' options, those that `train` works out. */
const derived = ['kernel', 'task', 'intercept'] as const;

/** What goes to the solver. Each solver refuses those that mean nothing to it. */
export interface SolverOptions
  extends OptionsOf<typeof kernelOptions>, Omit<DeclaredOptions, (typeof derived)[number]> {}

/** An option as all the solvers that have it take it. A number's range is for the one that is chosen to check. */
function gathered(name: string): Option {
  const declared = formsTaking(name).map(({ options }) => options[name]);
  const [first] = declared;
  const [, , written] = first.rule;
  if (!written) return first;
  if (typeof written === 'string') return { ...first, rule: handedOnAs(written) };
  return { ...first, rule: rules.oneOf(...new Set(declared.flatMap(({ rule }) => rule[2]!))) };
}

const declaredNames = [...new Set(forms.flatMap(({ options }) => Object.keys(options)))].filter(
  (name) => !derived.includes(name as never),
);

export const solverOptions = {
  ...kernelOptions,
  ...Object.fromEntries(declaredNames.map((name) => [name, gathered(name)])),
} as Record<keyof SolverOptions, Option>;

export const choiceOptions = {
  /** Default: `svc` or `svr`, by the look of the target. */
  task: option(rules.oneOf(...taskNames), '<task> what to learn (default: svc or svr, by the target)'),
  /** Default `auto`, which is always exact. A learner brings its own options and task. */
  solver: option(
    nameOr<'auto' | SolverName | Learner>(['auto', ...solverNames], rules.having('fit', 'a learner')),
    'how to fit it (default: auto, which is exact)',
  ),
};

/** What a pipeline may learn beyond its scaling. Unless they are set, `tune` lets the folds decide them for a table. */
export const reshapeOptions = {
  /** Draws in the long tails of the columns that have them, by a logarithm. */
  compressTails: option(
    rules.boolean,
    "draw in columns' long tails by a logarithm (tune tries it on a table)",
    {
      off: 'do not',
    },
  ),
  /** Does the same to a regression's target. Predictions are still in its own units. */
  compressTarget: option(rules.boolean, 'the same for a skewed target', { off: 'do not' }),
  /** Learns a weight for each column in the kernel. */
  weighColumns: option(rules.boolean, 'learn a weight for each column (tune tries it on a table)', {
    off: 'do not',
  }),
};

/** What may differ between the cells of a search. */
export const cellOptions = { ...solverOptions, ...reshapeOptions };
export interface CellOptions extends SolverOptions, OptionsOf<typeof reshapeOptions> {}

/** Where row objects have their answers. */
export const targetOptions = {
  /** For row objects: the key to predict. */
  target: option(rules.text),
  /** For row objects with several labels each: the keys that mark them, or what stands between them in `target`. */
  targets: option(columnOptions.targets.rule),
  labelSeparator: option(columnOptions.labelSeparator.rule),
};

/** What goes around the solver. */
export const wrapperOptions = {
  /** Default: `standard` for a table, and `none` for a matrix. */
  scale: option(
    rules.oneOf('none', 'standard', 'minmax'),
    '<how> of the columns (default: standard for tables and for tune, otherwise none)',
  ),
  /** Whether a regression learns a standardised target, which puts C and ε in its standard deviations. */
  scaleTarget: option(
    rules.boolean,
    "standardise a regression's target (default when the columns are scaled)",
    { off: 'keep its units' },
  ),
  /** Whether a table's dates become the times of the year, week and day that they span. If not, they count days. */
  calendar: option(rules.boolean, 'make dates into times of the year, week and day (default)', {
    off: 'make a date a count of days',
  }),
  /** Takes values far outside the training range as they are, though one can erase the rest of its row. */
  extrapolate: option(rules.boolean, 'take values far outside the training range as they are'),
  ...reshapeOptions,
  /** Maps the rows to features that approximate the kernel, for a linear solver. Its size is `landmarks` or `features`. */
  map: option(
    rules.oneOf('nystrom', 'fastfood'),
    'approximate the kernel by this feature map, for a linear solver',
  ),
  ...targetOptions,
  /** For row objects: the keys to read as text, whatever they look like. Sentences are text without it. */
  text: option(columnOptions.text.rule),
};

export const checkpointOptions = {
  /** A folder for the work so far. The same call, made again after a crash, goes on from it. */
  checkpoint: option(rules.text, '<folder> keep the work so far there; the same command goes on from it'),
  /** Seconds between the checkpoints of one exact fit. Default 60. */
  checkpointSeconds: option(rules.positive, '<seconds> how often, for one exact fit', { default: 60 }),
};

export const runOptions = {
  ...runRules,
  timeLimit: option(runRules.timeLimit, '<seconds> stop then, with the best model so far'),
  engine: option(runRules.engine, 'where the arithmetic runs (default: auto)'),
  threads: option(runRules.threads, 'how many threads (default: every core)'),
  seed: option(runRules.seed, '<n> for every random choice (default: 0)'),
  start: rules.having('predict', 'a model'),
};

export interface TrainOptions
  extends
    SolverOptions,
    FitRun,
    Decisions,
    OptionsOf<typeof choiceOptions & typeof wrapperOptions & typeof checkpointOptions> {}

export const trainOptions = {
  ...choiceOptions,
  ...solverOptions,
  ...wrapperOptions,
  ...decisionOptions,
  ...decisionContext,
  ...checkpointOptions,
  ...runOptions,
};

export const metricOptions = {
  metric: option(
    handedOnAs('text'),
    '<name> accuracy (default, but tune takes f1 for imbalanced classes), balanced-accuracy, precision, recall, f1, roc-auc, pr-auc or log-loss; for a regression rmse (default), mae or r2; for several labels micro-f1 (default), macro-f1, accuracy, precision or recall',
  ),
  positive: option(
    handedOnAs('text'),
    '<class> the class that precision, recall and the areas are about (default: 1, true or yes, or else the rarer of two)',
  ),
};

export const dependenceOptions = {
  groups: option(handedOn),
  ordered: option(
    handedOnAs('boolean'),
    'the rows are in time order: train on the past, score on what follows',
    {
      off: 'shuffle the rows for a score, though a date orders them',
    },
  ),
};

export const trialOptions = {
  folds: option(handedOnAs('count'), 'cross-validate in this many folds (default: 5)'),
  ...dependenceOptions,
  ...metricOptions,
};

export const importanceOptions = {
  ...metricOptions,
  repeats: option(handedOnAs('count'), 'shuffles of each column (default: 5)'),
  columns: option(
    handedOnAs('texts'),
    '<columns> shuffle or vary only these columns, or features by their index',
  ),
};

export const predictionOptions = {
  row: option(rules.whole(0)),
  label: option(
    handedOnAs<Label>('text'),
    '<label> of several labels a row, the one to explain (default: the surest)',
  ),
  top: option(handedOnAs<number>('count'), 'how many entries to list', { default: 10 }),
};

export const pictureOptions = {
  dependence: option(rules.boolean, 'show how the answer moves with each column'),
  points: option(handedOnAs<number>('count'), 'the most values to try in a column (default: 20)'),
  anomalies: option(rules.boolean, 'for a one-class model: list the oddest rows, with the reason for each'),
  usual: option(handedOn),
};

export const searchOptions = {
  /** Default: `adaptive`. With a `grid`, it is `grid` up to 5,000 rows, and `halving` above. */
  method: option(
    rules.oneOf('grid', 'halving', 'adaptive'),
    'how to search (default: adaptive; for a given grid, grid up to 5,000 rows, then halving)',
  ),
  /** In seconds, for all the folds of a cell. By default a cell is limited by counted work, so that any machine finds the same winner. */
  cellTimeLimit: option(
    rules.positive,
    '<seconds> give up on a cell after this long (default: after an amount of counted work)',
  ),
};

export const comparisonOptions = {
  /** For each solver. Default: 60 seconds. */
  timeLimit: option(runRules.timeLimit, '<seconds> for each solver', { default: 60 }),
  /** The most points in a trace. Each after the first is a fit with half the time of the last. Default 5. */
  points: option(rules.whole(1, 20), 'in each trace against time; 1 fits each solver just once', {
    default: 5,
  }),
};

/** The options of `train` that `compare` does not have. */
export const notCompared = [
  'solver',
  'start',
  'stopAt',
  ...decisionNames,
  'map',
  'checkpoint',
  'checkpointSeconds',
] as const;

/** The options that are named in `names`, and set. */
export function pick<Options extends object, Name extends string>(
  options: Options,
  names: Readonly<Record<Name, unknown>>,
): Pick<Options, Name & keyof Options> {
  const entries = Object.entries(options).filter(([name, value]) => name in names && value !== undefined);
  return Object.fromEntries(entries) as Pick<Options, Name & keyof Options>;
}

export const badOption = (message: string) => new SvmlabError('invalid-option', message);
