/** Every automatic choice, made once for a data set and a set of options. */
import { isTable, type Kernel, type Learner } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { decays, isPrecomputed, isUserCode } from '@svmlab/core/kernel-traits';
import { labelCounts } from '@svmlab/core/tallies';
import { hasText, isTextColumn } from '@svmlab/model/encoding';
import { isEmbedding, leakWarnings, looksLikeText, weightUnit } from '@svmlab/workflow/advice';
import { cores } from '#machine';
import { forBagOfWords } from './bag-of-words.js';
import { chooseSolver } from './choose-solver.js';
import { toRows, type Rows } from './data.js';
import { decides, type Decisions } from './decision-options.js';
import { memoryWarnings } from './memory.js';
import { bounded, isLopsided, isOpenMatrix } from './open-matrix.js';
import {
  badOption,
  pick,
  reshapeOptions,
  type CellOptions,
  solverOptions,
  type SolverName,
  type SolverOptions,
  type TaskName,
  type TrainingData,
  type TrainOptions,
} from './options.js';
import { hasOpenGamma } from './solvers.js';
import { chooseTargetScale } from './target-scale.js';
import { chooseTask, doubts, goalOf, MOST_COUNTED, targetKeys, type TaskChoice } from './task.js';

export interface Plan extends TaskChoice {
  readonly data: Rows;
  /** How many there are, or 0 unless each row is of one class. */
  readonly classes: number;
  /** Absent for a user's learner. */
  readonly solver?: SolverName;
  /** Absent for a learner that has none. */
  readonly kernel?: Kernel;
  /** The solver keeps a weight for each feature. */
  readonly linear: boolean;
  readonly scale: NonNullable<TrainOptions['scale']>;
  readonly scaleTarget: boolean;
  /** The C that stands for 1, given the unit of the rows' weights. */
  readonly unitC: number;
  /** Known before any fit. */
  readonly warnings: readonly string[];
  /** The whole learner, with some of the solver's options changed. */
  learner(changes?: CellOptions, decisions?: Decisions): Learner;
}

/** The share of a table's rows that an analyst would expect to be flagged. LIBSVM's 0.5 calls half of them outliers. */
const TABLE_NU = 0.05;

/** Defaults that depend on the data. A user's learner has its own. */
function dataDefaults({ x, weights }: Rows, task: TaskName, options: TrainOptions, C = 1): SolverOptions {
  if (typeof options.solver === 'object') return {};
  if (task === 'one-class') return isTable(x) && options.nu === undefined ? { nu: TABLE_NU } : {};
  if (task === 'nu-svc' || options.C !== undefined || options.lambda !== undefined) return {};
  // The price of an error is C × weight, so weights that sum to 1 would otherwise act as a tiny C.
  const unit = weightUnit(weights);
  return unit === C ? {} : { C: C / unit };
}

/** What a user may not expect of the choices, or could do better. */
function hintsFor(
  { x }: Rows,
  options: TrainOptions,
  { task, kernel, linear }: Pick<Plan, 'task' | 'kernel' | 'linear'>,
  { lopsided, manyFits }: { lopsided: boolean; manyFits: boolean },
): string[] {
  const chosen =
    linear || options.kernel || options.gamma || options.map || (options.solver ?? 'auto') !== 'auto';
  const hints: string[] = [];
  if (lopsided)
    hints.push(
      `The data looks unscaled: its columns differ so much in size that some would be drowned. It was standardised, which ${named('scale', 'none')} prevents.`,
    );
  if (!chosen && looksLikeText(x) && (task === 'svc' || task === 'svr'))
    hints.push(
      `The rows look like words of a text, where a linear kernel is usually as good and far quicker. Use ${named('kernel', 'linear')}, or ${named('kernel', 'rbf')} to silence this.`,
    );
  if (manyFits && options.checkpoint !== undefined && isUserCode(kernel) && !options.executor?.workers)
    hints.push(
      'Folds with your own kernel run on this thread and not as tasks, so the checkpoint folder keeps none of them.',
    );
  return hints;
}

/** `manyFits` is for the verbs that fit folds side by side. `scaleFor` stands in for a `scale` that is not set. */
export async function planFit(
  given: TrainingData,
  asked: TrainOptions,
  manyFits = false,
  scaleFor?: (data: Rows, task: TaskName) => Plan['scale'],
): Promise<Plan> {
  let options = asked;
  if (options.checkpointSeconds !== undefined && options.checkpoint === undefined)
    throw badOption(
      `${named('checkpointSeconds')} means nothing without a folder. Give one with ${named('checkpoint')}.`,
    );
  const { rows: data, warnings: reading } = await toRows(given, targetKeys(options), options.text);
  const choice = chooseTask(data, options);
  const words = choice.multilabel && choice.task === 'svc' ? forBagOfWords(data.x, options) : undefined;
  options = words?.options ?? { ...options, scale: options.scale ?? scaleFor?.(data, choice.task) };
  const { x, y } = data;
  const goal = goalOf(choice);
  const classes = y && goal === 'classification' ? labelCounts(y, MOST_COUNTED).size : 0;
  // Strange words give small features, which a Gaussian one-class model takes for the most usual. A line from the origin
  // flags them, but cannot fence in a column of numbers.
  const text = hasText(x) && (choice.task !== 'one-class' || (isTable(x) && x.columns.every(isTextColumn)));
  const { solver, kernel, linear, create } = await chooseSolver(
    options,
    choice.task,
    // Each label stands against the rest, as one of many classes does.
    { rows: x.rows, classes: choice.multilabel ? Infinity : classes, text },
    choice.multilabel && (await import('./multilabel.js')).forLabelSets(options),
  );

  const precomputed = isPrecomputed(kernel);
  if (precomputed && x.kind === 'sparse' && data.source?.layout.firstIndex === 0)
    throw badOption(
      `${data.source.name} has serial numbers at index 0, which are not kernel values. Read it with { precomputed: true }.`,
    );
  const open = isOpenMatrix(data, options);
  const lopsided = open && isLopsided(data, options);
  const {
    scale = (isTable(x) && !precomputed && !isEmbedding(x)) || lopsided ? 'standard' : 'none',
    calendar,
    extrapolate,
  } = options;
  const regression = goal === 'regression';
  if (!regression && options.scaleTarget !== undefined)
    throw badOption(
      `Only a regression has a target to scale, and the task is ${choice.task}. Leave ${named('scaleTarget')} out, or use ${named('task', 'svr')}.`,
    );
  const { scaleTarget, warnings: scaling } = regression
    ? chooseTargetScale(data, options, {
        prepared: isTable(x) || scale !== 'none' || !!options.compressTarget,
        linear,
      })
    : { scaleTarget: false, warnings: [] };
  const reshapes = (cell: CellOptions) => Object.values(pick(cell, reshapeOptions)).some(Boolean);
  const prepared = isTable(x) || scale !== 'none' || scaleTarget || reshapes(options);
  const copies = manyFits || decides(options) ? Math.min(5, options.threads ?? cores()) : 0;
  const memory = classes < MOST_COUNTED ? memoryWarnings({ x, classes, linear, prepared, copies }) : [];

  // A pipeline checks a table itself.
  const leaks = isTable(x) || precomputed ? [] : leakWarnings(data, goal);

  const hints = hintsFor(data, options, { ...choice, kernel, linear }, { lopsided, manyFits });

  const defaults = dataDefaults(data, choice.task, options, words?.unitC);
  const findsOutliers = choice.task === 'one-class' && (options.solver ?? 'auto') === 'auto' && !options.map;
  const setsAside = findsOutliers && decays(kernel) && (isTable(x) || hasOpenGamma(kernel));
  const wrappers =
    prepared || manyFits || setsAside || decides(options) ? await import('./wrappers.js') : undefined;
  return {
    ...choice,
    data,
    classes,
    solver,
    kernel,
    linear,
    scale,
    scaleTarget,
    unitC: defaults.C ?? 1,
    warnings: [...reading, ...doubts(choice, y), ...scaling, ...memory, ...leaks, ...hints],
    learner(cell = {}, decisions = options) {
      const changes = pick(cell, solverOptions);
      const reshaping = { ...pick(options, reshapeOptions), ...pick(cell, reshapeOptions) };
      const whole = (nu?: number) => {
        const own = (more?: SolverOptions) =>
          create({ ...(changes.lambda === undefined && defaults), ...changes, ...(nu && { nu }), ...more });
        if (prepared || reshapes(cell))
          return wrappers!.prepared(
            own,
            { scale, scaleTarget, calendar, extrapolate, ...reshaping },
            options.stopAt,
          );
        return open && !extrapolate ? bounded(own()) : own();
      };
      if (findsOutliers && text && linear && !decides(decisions))
        return wrappers!.withHeldOutBoundary(whole());
      const learner = setsAside ? wrappers!.withoutIsolated(whole, { scale, calendar }) : whole();
      return decides(decisions) && !choice.multilabel
        ? wrappers!.deciding(learner, decisions, data)
        : learner;
    },
  };
}

/** Tells a listener now what the report will say at the end. */
export function announce({ warnings }: Plan, { onProgress }: TrainOptions): void {
  for (const warning of warnings) onProgress?.({ phase: 'checking', fraction: 0, seconds: 0, warning });
}
