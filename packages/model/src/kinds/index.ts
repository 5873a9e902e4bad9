import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { labelsFrom, type Head } from '../head.js';
import type { Batches, Kinds, ModelKind, Plugin, Tagged } from '../kind.js';
import { labelProbabilities } from '../label-sets.js';
import { layersOf, partsOf } from '../parts.js';
import { insist } from '../schemas.js';
import { builtInSteps } from '../steps/index.js';
import { calibratedKind } from './calibrated.js';
import { expansionKind } from './expansion.js';
import { linearKind } from './linear.js';
import { mappedKind } from './mapped.js';
import { pipelineKind } from './pipeline.js';
import { routedKind } from './routed.js';
import { ruleKind } from './rule.js';

const builtIn: readonly ModelKind<Tagged>[] = [
  linearKind,
  expansionKind,
  routedKind,
  mappedKind,
  pipelineKind,
  calibratedKind,
  ruleKind,
];

/** How many models a file may put one inside another. */
const DEEPEST = 16;

/** Whether a model has a kind or a step of a user's in it. */
export function needsPlugins(data: unknown): boolean {
  return layersOf(data).some((layer) =>
    layer.kind === 'pipeline'
      ? layer.steps?.some(({ step }) => !builtInSteps.some((each) => each.step === step))
      : typeof layer.kind === 'string' && !builtIn.some(({ kind }) => kind === layer.kind),
  );
}

function insistOnWidth(data: Tagged, features: number): void {
  const { pipeline, features: own = features } = partsOf({ data });
  const takes = pipeline ? (pipeline.columns?.length ?? pipeline.features) : own;
  insist(takes === features, `its inner model is not for ${features} features`);
}

/** `batches` are the engine parts of the built-in kinds. A kind without one scores a batch as it does any rows. */
export function kindsWith(plugins: readonly Plugin[], batches: Batches = new Map()): Kinds {
  const known = [...builtIn, ...plugins.filter((plugin) => 'kind' in plugin)];
  function of(data: Tagged): ModelKind<Tagged> {
    const kind = known.find((candidate) => candidate.kind === data.kind);
    if (kind) return kind;
    throw new SvmlabError(
      'invalid-model',
      `This model is of the kind ${showValue(data.kind)}. Pass its plugin in { plugins }, or upgrade svmlab.`,
    );
  }
  let depth = 0;
  const kinds: Kinds = {
    plugins,
    head: (data) => of(data).head(data, kinds),
    decision: (data, x) => of(data).decision(data, x, kinds),
    decisionBatch: async (data, x, job) =>
      batches.get(data.kind)?.(data, x, job, kinds) ??
      of(data).decisionBatch?.(data, x, job, kinds) ??
      kinds.decision(data, x),
    labels: (data, scores) => of(data).labels?.(data, scores, kinds) ?? labelsFrom(kinds.head(data), scores),
    probabilities(data, scores) {
      const head = kinds.head(data);
      return 'labels' in head
        ? labelProbabilities(head, scores)
        : of(data).probabilities?.(data, scores, kinds);
    },
    parse(data) {
      try {
        insist(++depth <= DEEPEST, `its models nest more than ${DEEPEST} deep`);
        insist(typeof Object(data).kind === 'string', 'a model has no kind');
        const kind = of(data as Tagged);
        const parsed = kind.parse(data, kinds);
        if (kind.innerFeatures) insistOnWidth(Object(parsed).model, kind.innerFeatures(parsed));
        return parsed;
      } finally {
        depth--;
      }
    },
  };
  return kinds;
}

/** What a model's scores mean. */
export function headOf({ data, plugins }: { data: Tagged; plugins: readonly Plugin[] }): Head {
  return kindsWith(plugins).head(data);
}
