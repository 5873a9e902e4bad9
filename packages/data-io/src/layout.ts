/** Finds the layout in a `like` option, and checks it: it may have come from a model file. */
import { SvmlabError, type AnyModel, type Model } from '@svmlab/core';
import { limits } from '@svmlab/core/checks';
import type { Like } from './options.js';
import type { Layout } from './source.js';

async function checkLayout(layout: unknown): Promise<Layout> {
  const [v, { readingSchema: reading }] = await Promise.all([
    import('valibot'),
    import('@svmlab/model/spelling'),
  ]);
  const texts = v.optional(v.array(v.string()));
  const schema = v.strictObject({
    firstIndex: v.optional(v.picklist([0, 1])),
    precomputed: v.optional(v.literal(true)),
    features: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(limits.columns))),
    columns: v.optional(
      v.array(
        v.strictObject({
          name: v.string(),
          type: v.picklist(['numeric', 'date', 'categorical']),
          levels: texts,
          text: v.optional(v.literal(true)),
          reading,
        }),
      ),
    ),
    target: v.optional(
      v.strictObject({
        name: v.string(),
        type: v.picklist(['number', 'date', 'text', 'boolean', 'labels']),
        indicators: texts,
        classes: texts,
        separator: v.optional(v.string()),
        spellings: texts,
        reading,
      }),
    ),
    names: texts,
    decimal: v.optional(v.picklist(['.', ','])),
    dateOrder: v.optional(v.picklist(['dmy', 'mdy'])),
    missing: texts,
  });
  const result = v.safeParse(schema, layout, { abortEarly: true });
  if (result.success) return result.output;
  throw new SvmlabError(
    'invalid-option',
    `The layout of the training data is not valid at ${v.getDotPath(result.issues[0]) ?? 'its root'}. ` +
      'For like, give what read() or load() returned.',
  );
}

/** A layout saved with the model, or else what its pipeline knows. */
export async function layoutOfModel(model: AnyModel & { layout?: unknown }): Promise<Layout> {
  if (model.layout !== undefined) return checkLayout(model.layout);
  const { pipelineOf } = await import('@svmlab/model');
  const { source, columns, target } = pipelineOf(model) ?? {};
  if (source?.layout !== undefined) return checkLayout(source.layout);
  const label = model.classes.length === 0 ? 'number' : typeof model.classes[0];
  const type = label === 'string' ? { type: 'text', classes: model.classes } : { type: label };
  return checkLayout({
    ...(columns && {
      columns: columns.map(({ name, type, reading, ...rest }) => ({
        name,
        ...(type === 'text' ? { type: 'categorical', text: true } : { type }),
        ...('levels' in rest && { levels: rest.levels }),
        ...(reading && { reading }),
      })),
    }),
    ...(target !== undefined && { target: { name: target, ...type } }),
    ...(model.task === 'multilabel' && { target: { name: target ?? 'labels', type: 'labels' } }),
  });
}

/** A model fresh from its file, with the layout checked. */
export async function withLayout<Opened extends Model>(model: Opened): Promise<Opened & { layout: Layout }> {
  const layout = await layoutOfModel(model).catch((cause) => {
    const message = 'The model file has a layout that cannot be read. If a later svmlab saved it, upgrade.';
    throw new SvmlabError('invalid-model', message, { cause });
  });
  return { ...model, layout };
}

export async function layoutOf(like: Like | undefined): Promise<Layout | undefined> {
  if (!like) return undefined;
  if ('predict' in like) return layoutOfModel(like);
  return 'source' in like ? (like.source?.layout ?? checkLayout(null)) : checkLayout(like);
}
