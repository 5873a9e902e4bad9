import {
  checkOptions,
  rules,
  SvmlabError,
  toMatrix,
  toTargets,
  withJob,
  type Dataset,
  type Features,
  type Job,
  type Kernel,
  type Learner,
  type ModelTask,
  type Run,
} from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { isLinearKernel, ofChiSquared, refuseNegatives } from '@svmlab/core/kernel-traits';
import { giveWay } from '@svmlab/engine';
import { createModel, type FittedSvmModel, type PipelineData, type SvmLearner } from '@svmlab/model';
import { compress, encodeRows, featureNames, fitBounds, weightsStep } from '@svmlab/model/encoding';
import { builtInSteps, type Step } from '@svmlab/model/steps';
import { takesKernelValues, learnerRule, toRows } from '../data.js';
import { embed, isSvmModel } from '../inner-model.js';
import { rarerOf } from '../judge/positive.js';
import { secondsLeft } from '../lanes.js';
import { defaultScale, learnEncodingInTurns, type LearnedEncoding, type Scale } from './encoding.js';
import { leakWarnings } from './leaks.js';
import { withColumnWeights, withShortTails, withStep, type Reshaped } from './reshape.js';
import { withRoundedText } from './rounded.js';
import { targetTail } from './tails.js';
import { prepareTarget, strongTrend } from './target.js';
import { looksLikeText } from './text.js';
import { carryStart, innerModels, type Preparation } from './warm-start.js';

export interface PipelineOptions {
  /** Default: `defaultScale(x)`, or `none` for a precomputed kernel. */
  readonly scale?: Scale;
  /** Whether a regression learns a standardised target, so that C and ε mean the same at any scale. Default true. */
  readonly scaleTarget?: boolean;
  /** Whether a date becomes the times of the year, week and day that it spans. If not, it counts days. Default true. */
  readonly calendar?: boolean;
  /** Takes values far outside the training range as they are. Default false. */
  readonly extrapolate?: boolean;
  /** Draws in the long tails of the columns that have them, by a logarithm. Default false. */
  readonly compressTails?: boolean;
  /** Does the same to a regression's standardised target, and undoes it in each prediction. Default false. */
  readonly compressTarget?: boolean;
  /** Learns a weight for each column, for a kernel of distance. Default false. */
  readonly weighColumns?: boolean;
  /** More to learn and do to the rows, after scaling. */
  readonly steps?: readonly Step[];
}

/** What a reader adds to a data set, and a model file keeps. */
interface Described extends Dataset<Features> {
  readonly target?: unknown;
  readonly source?: { readonly layout?: unknown };
}

interface Prepared extends Reshaped, Pick<LearnedEncoding, 'ranges' | 'treatments'> {
  readonly scale: Scale;
  readonly warnings: readonly string[];
}

/** Only for data sets that this package made and never changes. A user may edit theirs between two fits. */
const kept = new WeakMap<object, Map<string, Promise<Prepared>>>();

/** Lets every pipeline that is fitted to this data set share one preparation of it. */
export function prepareOnce<Data extends object>(data: Data): Data {
  kept.set(data, new Map());
  return data;
}

async function prepare(
  given: Described,
  task: ModelTask,
  options: PipelineOptions & { keepSigns: boolean; noNegatives: boolean },
  detrend: boolean,
  job: Job,
): Promise<Prepared> {
  const rows = toRows(given);
  const { scale = defaultScale(rows.x), scaleTarget, keepSigns, noNegatives } = options;
  // The times of the year, week and day are sines and cosines.
  const { calendar = !noNegatives || scale === 'minmax' } = options;
  const { target, source, weights } = rows;
  const { encoding, x, ranges, treatments } = await learnEncodingInTurns(
    rows,
    { scale, task, calendar, keepSigns },
    job,
  );
  if (noNegatives && encoding.columns)
    refuseNegatives(x, (j) => `column ${showValue(featureNames(encoding)[j])}`);
  const rarer = task === 'classification' && rows.y ? rarerOf(rows.y, weights) : undefined;
  const tail = options.compressTarget ? targetTail({ x, y: toTargets(rows), weights }) : undefined;
  const targets = () =>
    toTargets(rows).map((value) => (tail ? compress(value, tail.centre, tail.scale) : value));
  const { y, ...ofTarget } = scaleTarget
    ? prepareTarget({ x, y: targets(), weights }, detrend ? strongTrend(treatments) : -1)
    : { y: rows.y };
  const preparation: Preparation = {
    kind: 'pipeline',
    ...encoding,
    ...(typeof target === 'string' && { target }),
    ...(rarer !== undefined && { rarer }),
    // The rest of a source, such as the file's path, is no business of whoever receives the model.
    ...(source?.layout !== undefined && { source: { layout: source.layout } }),
    ...ofTarget,
    ...(tail && { targetTail: tail }),
  };
  const data = { x, y, weights, ...(rows.groups && { groups: rows.groups }) };
  const warnings = rows.x.kind === 'table' ? leakWarnings(rows, task) : [];
  if (scale !== 'none' && looksLikeText(rows.x))
    warnings.push(
      `The rows are wide and very sparse, as text is, so scaling gives the rarest columns the most weight. Try ${named('scale', 'none')}.`,
    );
  const plain: Prepared = { preparation, data, scale, warnings, ranges, treatments };
  const short = options.compressTails ? withShortTails(plain, treatments) : plain;
  return options.weighColumns ? withColumnWeights(short, task, job) : short;
}

async function throughSteps(prepared: Prepared, steps: readonly Step[]): Promise<Prepared> {
  for (const step of steps) {
    const saved = await step.fit(prepared.data);
    prepared = withStep(prepared, step, saved, toMatrix(step.apply(saved, prepared.data.x)));
  }
  return prepared;
}

const isStep = (step: Partial<Step> | null) =>
  typeof step?.step === 'string' && [step.fit, step.apply, step.parse].every(rules.function[0]);

/** In the order of a model's file, so that one which is loaded saves to the same bytes. */
function inFileOrder({ kind, columns, features, bounds, scaling, steps, ...rest }: Preparation): Preparation {
  const fields = Object.entries({ kind, columns, features, bounds, scaling, steps, ...rest });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined)) as Preparation;
}

function checkReshaping(learner: Learner, options: PipelineOptions): void {
  const refuse = (name: keyof PipelineOptions, fault: string) => {
    if (options[name]) throw new SvmlabError('invalid-option', `${named(name)} ${fault}. Leave it out.`);
  };
  if (learner.task === 'regression' && learner.options?.coverage && options.scaleTarget !== false)
    throw new SvmlabError(
      'invalid-option',
      "An interval must be in the target's units. Put decided() around the pipeline.",
    );
  if (learner.task !== 'regression') refuse('compressTarget', 'is for a regression');
  if (options.scaleTarget === false) refuse('compressTarget', 'needs the target to be standardised');
  if (learner.task === 'one-class') refuse('weighColumns', 'needs answers to learn from');
  if (learner.task === 'multilabel') refuse('weighColumns', 'needs one answer a row');
  if (ofChiSquared(learner.options?.kernel as Kernel))
    refuse('compressTails', 'makes negative values, which the χ² kernel refuses');
  if (!takesKernelValues(learner)) return;
  refuse('compressTails', 'cannot change kernel values');
  refuse('weighColumns', 'cannot change kernel values');
}

/** A pipeline in its two halves, for a search that fits the inner learner by itself. */
export interface Halves {
  readonly inner: Learner;
  prepare(data: Dataset<Features>, job: Job): Promise<Prepared>;
  /** With the bounds that suit a model of these options. */
  complete(prepared: Prepared, options: Learner['options']): Preparation;
  readonly plugins: readonly Step[];
}

export const halvesOf = new WeakMap<Learner, Halves>();

/** A learner that imputes, encodes and scales from its training rows, and gives a model that does so to any rows. */
export function pipeline(learner: Learner, options: PipelineOptions = {}): SvmLearner<PipelineData> {
  checkOptions('pipeline', { learner: learner ?? null }, { learner: learnerRule });
  const { task, name } = learner;
  const precomputed = takesKernelValues(learner);
  const given = checkOptions('pipeline', options, {
    scale: rules.oneOf('none', 'standard', 'minmax'),
    scaleTarget: rules.boolean,
    calendar: rules.boolean,
    extrapolate: rules.boolean,
    compressTails: rules.boolean,
    compressTarget: rules.boolean,
    weighColumns: rules.boolean,
    steps: [(value) => Array.isArray(value) && value.every(isStep), 'a list of { step, fit, apply, parse }'],
  });
  const { scale = precomputed ? 'none' : undefined, scaleTarget = true, steps = [], ...switches } = given;
  if (precomputed && scale !== 'none')
    throw new SvmlabError('invalid-option', 'pipeline: kernel values cannot be scaled. Use scale: "none".');
  checkReshaping(learner, given);
  const own = { scale, ...(task === 'regression' && { scaleTarget }), ...switches };
  const ownSteps = steps.filter(({ step }) => !builtInSteps.some((each) => each.step === step));

  // A linear model carries a trend by itself, and a step may not leave the feature in its place.
  const kernel = learner.options?.kernel as Kernel | undefined;
  const detrend = !!kernel && !isLinearKernel(kernel) && steps.length === 0;

  async function preparedFor(data: Dataset<Features>, job: Job): Promise<Prepared> {
    const noNegatives = ofChiSquared(kernel);
    // No plane parts centred rows from the origin.
    const keepSigns =
      noNegatives || (task === 'one-class' && (kernel ? isLinearKernel(kernel) : !!learner.options?.nu));
    const key = JSON.stringify([task, detrend, own, keepSigns, noNegatives]);
    const prepared =
      kept.get(data)?.get(key) ?? prepare(data, task, { ...own, keepSigns, noNegatives }, detrend, job);
    kept.get(data)?.set(key, prepared);
    return throughSteps(await prepared, steps);
  }

  function complete({ preparation, ranges, treatments }: Prepared, options: Learner['options']): Preparation {
    const weights = preparation.steps?.find(({ step }) => step === weightsStep.step)?.saved as Float64Array;
    const bounds =
      ranges && !precomputed && !own.extrapolate
        ? fitBounds(ranges, { task, report: { options } }, { ...preparation.scaling, weights, treatments })
        : undefined;
    return inFileOrder({ ...preparation, bounds });
  }

  const outer: Learner<FittedSvmModel<PipelineData>> = {
    name,
    task,
    options: { ...learner.options, ...own },
    fit: (rows, { start, ...run } = {}) =>
      withJob(run, async (job) => {
        const began = performance.now();
        const prepared = await preparedFor(rows, job);
        const { preparation, data, scale, warnings } = prepared;
        for (const warning of warnings) job.progress?.({ phase: 'checking', fraction: 0, warning });
        await giveWay(job);
        const carried = start && carryStart(start, preparation, data.x);
        const inner = await learner.fit(data, {
          ...run,
          timeLimit: secondsLeft(job),
          ...(carried && { start: carried }),
        });
        const report = {
          ...inner.report,
          options: { ...inner.report.options, ...own, scale },
          seconds: (performance.now() - began) / 1000,
          warnings: [...warnings, ...inner.report.warnings],
        };
        const whole = complete(prepared, inner.report.options);
        const { data: model, plugins } = embed(inner, data.x);
        const fitted = createModel<PipelineData>(
          { ...whole, model: withRoundedText(model, whole) },
          { report, plugins: [...plugins, ...ownSteps] },
        );
        innerModels.set(fitted.data, inner);
        if (isSvmModel(inner) || task === 'regression') return fitted;
        // A hand-made model may have a rule of its own for turning scores into labels.
        return {
          ...fitted,
          predict: (x: Features) => inner.predict(encodeRows(whole, x, ownSteps)),
          predictBatch: async (x: Features, how?: Run) =>
            inner.predictBatch(encodeRows(whole, x, ownSteps), how),
        };
      }),
  };
  halvesOf.set(outer, { inner: learner, prepare: preparedFor, complete, plugins: ownSteps });
  return outer as SvmLearner<PipelineData>;
}
