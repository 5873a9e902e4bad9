import { showValue, SvmlabError } from '@svmlab/core';
import { labelsFrom } from '../head.js';
import type { Kinds, ModelKind, Plugin, Tagged } from '../kind.js';
import { expansionKind, type ExpansionData } from './expansion.js';
import { linearKind, type LinearData } from './linear.js';
import { routedKind, type RoutedData } from './routed.js';

/** The shapes that a model can have without plugins. */
export type ModelData = LinearData | ExpansionData | RoutedData;

const builtIn: readonly ModelKind<Tagged>[] = [linearKind, expansionKind, routedKind];

export function kindsWith(plugins: readonly Plugin[]): Kinds {
  const known = [...builtIn, ...plugins.filter((plugin) => 'kind' in plugin)];
  const kinds: Kinds = {
    plugins,
    of(data) {
      const kind = known.find((candidate) => candidate.kind === data?.kind);
      if (!kind) {
        throw new SvmlabError(
          'invalid-model',
          `This model is of the kind ${showValue(data?.kind)}. Pass its plugin in { plugins }, or upgrade svmlab.`,
        );
      }
      return {
        decisionBatch: async (model, x) => kind.decision(model, x, kinds),
        labels: (model, scores) => labelsFrom(kind.head(model, kinds), scores),
        ...kind,
      };
    },
    parse: (data) => kinds.of(data as Tagged).parse(data, kinds),
  };
  return kinds;
}
