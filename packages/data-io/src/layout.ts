/** Finds the layout in a `like` option, and checks it: it may have come from a model file. */
import { SvmlabError, limits, type Model } from '@svmlab/core';
import type { Like } from './options.js';
import type { Layout } from './source.js';

export async function checkLayout(layout: unknown): Promise<Layout> {
  const v = await import('valibot');
  const texts = v.optional(v.array(v.string()));
  const schema = v.strictObject({
    firstIndex: v.optional(v.picklist([0, 1])),
    precomputed: v.optional(v.literal(true)),
    features: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(limits.columns))),
    columns: v.optional(
      v.array(
        v.object({ name: v.string(), type: v.picklist(['numeric', 'date', 'categorical']), levels: texts }),
      ),
    ),
    target: v.optional(
      v.object({ name: v.string(), type: v.picklist(['number', 'date', 'text', 'boolean']), classes: texts }),
    ),
    names: texts,
    decimal: v.optional(v.picklist(['.', ','])),
    dateOrder: v.optional(v.picklist(['dmy', 'mdy'])),
    missing: texts,
  });
  const result = v.safeParse(schema, layout);
  if (result.success) return result.output;
  throw new SvmlabError(
    'invalid-option',
    `The layout of the training data is not valid at ${v.getDotPath(result.issues[0]) ?? 'its root'}. ` +
      'For like, give what read() or load() returned.',
  );
}

/** A layout saved with the model, or else what its pipeline knows. */
export async function layoutOfModel(model: Model & { layout?: unknown }): Promise<Layout> {
  if (model.layout !== undefined) return checkLayout(model.layout);
  const { pipelineOf } = await import('@svmlab/model');
  const { source, columns, target } = pipelineOf(model) ?? {};
  if (source?.layout !== undefined) return checkLayout(source.layout);
  const label = model.classes.length === 0 ? 'number' : typeof model.classes[0];
  const type = label === 'string' ? { type: 'text', classes: model.classes } : { type: label };
  return checkLayout({
    ...(columns && { columns }),
    ...(target !== undefined && { target: { name: target, ...type } }),
  });
}

export async function layoutOf(like: Like | undefined): Promise<Layout | undefined> {
  if (!like) return undefined;
  if ('predict' in like) return layoutOfModel(like);
  return 'source' in like ? like.source.layout : checkLayout(like);
}
