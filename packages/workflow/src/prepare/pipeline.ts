import {
  checkOptions,
  rules,
  SvmlabError,
  toTargets,
  withJob,
  type Dataset,
  type Features,
  type Learner,
  type ModelTask,
  type Run,
} from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/internal';
import { createModel, type FittedSvmModel, type PipelineData } from '@svmlab/model';
import { encodeRows } from '@svmlab/model/internal';
import { isPrecomputed, learnerRule, toRows } from '../data.js';
import { embed, isSvmModel } from '../inner-model.js';
import { secondsLeft } from '../lanes.js';
import { defaultScale, learnEncoding, type Scale } from './encoding.js';
import { leakWarnings } from './leaks.js';
import { asColumn, survey } from './survey.js';
import { looksLikeText } from './text.js';
import { carryStart, innerModels, type Preparation } from './warm-start.js';

export interface PipelineOptions {
  /** Default: `defaultScale(x)`, or `none` for a precomputed kernel. */
  readonly scale?: Scale;
  /** Whether a regression learns a standardised target, so that C and ε mean the same at any scale. Default true. */
  readonly scaleTarget?: boolean;
}

/** What a reader adds to a data set, and a model file keeps. */
interface Described extends Dataset<Features> {
  readonly target?: unknown;
  readonly source?: { readonly layout?: unknown };
}

interface Prepared {
  readonly preparation: Preparation;
  readonly data: Dataset;
  readonly scale: Scale;
  readonly warnings: readonly string[];
}

/** Only for data sets that this package made and never changes. A user may edit theirs between two fits. */
const kept = new WeakMap<object, Map<string, Prepared>>();

/** Lets every pipeline that is fitted to this data set share one preparation of it. */
export function prepareOnce<Data extends object>(data: Data): Data {
  kept.set(data, new Map());
  return data;
}

function prepare(
  given: Described,
  task: ModelTask,
  chosen: Scale | undefined,
  scaleTarget: boolean,
): Prepared {
  const rows = toRows(given);
  const scale = chosen ?? defaultScale(rows.x);
  const { target, source, weights } = rows;
  const encoding = learnEncoding(rows, scale);
  let { y } = rows;
  let targetScaling: Preparation['targetScaling'];
  if (scaleTarget) {
    const targets = toTargets(rows);
    const { means, deviations } = survey(asColumn(targets), weights);
    const [centre, size] = [means[0], deviations[0] || 1];
    targetScaling = { centre, scale: size };
    y = targets.map((value) => (value - centre) / size);
  }
  const preparation: Preparation = {
    kind: 'pipeline',
    ...encoding,
    ...(typeof target === 'string' && { target }),
    // The rest of a source, such as the file's path, is no business of whoever receives the model.
    ...(source?.layout !== undefined && { source: { layout: source.layout } }),
    ...(targetScaling && { targetScaling }),
  };
  const data = { x: encodeRows(encoding, rows.x), y, weights };
  const warnings = rows.x.kind === 'table' ? leakWarnings(rows, task) : [];
  if (scale !== 'none' && looksLikeText(rows.x))
    warnings.push(
      'The rows are wide and very sparse, as text is, so scaling gives the rarest columns the most weight. Try --scale none.',
    );
  return { preparation, data, scale, warnings };
}

/** A learner that imputes, encodes and scales from its training rows, and gives a model that does so to any rows. */
export function pipeline(
  learner: Learner,
  options: PipelineOptions = {},
): Learner<FittedSvmModel<PipelineData>> {
  checkOptions('pipeline', { learner: learner ?? null }, { learner: learnerRule });
  const { task, name } = learner;
  const precomputed = isPrecomputed(learner);
  const { scale = precomputed ? 'none' : undefined, scaleTarget = true } = checkOptions('pipeline', options, {
    scale: rules.oneOf('none', 'standard', 'minmax'),
    scaleTarget: rules.boolean,
  });
  if (precomputed && scale !== 'none')
    throw new SvmlabError('invalid-option', 'pipeline: kernel values cannot be scaled. Use scale: "none".');
  const own = { scale, ...(task === 'regression' && { scaleTarget }) };

  function preparedFor(data: Dataset<Features>): Prepared {
    const key = JSON.stringify([task, own]);
    const prepared = kept.get(data)?.get(key) ?? prepare(data, task, scale, !!own.scaleTarget);
    kept.get(data)?.set(key, prepared);
    return prepared;
  }

  return {
    name,
    task,
    options: { ...learner.options, ...own },
    fit: (given, { start, ...run } = {}) =>
      withJob(run, async (job) => {
        const began = performance.now();
        const { preparation, data, scale, warnings } = preparedFor(given);
        for (const warning of warnings) job.progress?.({ phase: 'checking', fraction: 0, warning });
        throwIfAborted(job);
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
        const { data: model, plugins } = embed(inner, data.x);
        const fitted = createModel<PipelineData>({ ...preparation, model }, { report, plugins });
        innerModels.set(fitted.data, inner);
        if (isSvmModel(inner) || task === 'regression') return fitted;
        // A hand-made model may have a rule of its own for turning scores into labels.
        return {
          ...fitted,
          predict: (x: Features) => inner.predict(encodeRows(preparation, x)),
          predictBatch: async (x: Features, how?: Run) => inner.predictBatch(encodeRows(preparation, x), how),
        };
      }),
  };
}
