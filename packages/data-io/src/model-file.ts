import { checkOptions, rules, SvmlabError, type AnyModel, type Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import type { ModelData, Plugin, SvmModel } from '@svmlab/model';
import { atPlace } from './errors.js';
import { layoutOf, withLayout } from './layout.js';
import { loadRules, toPath, type Like } from './options.js';
import { modelFormat } from './peers/detect.js';
import { readBytes } from './peers/text.js';
import type { Layout } from './source.js';
import { writeFile } from './write.js';

export interface LoadedModel<Answer = Label> extends SvmModel<ModelData, Answer> {
  /** How the training file was read. It is empty if the model was saved without knowing. */
  readonly layout: Layout;
}

/** Writes a model file atomically. Give the training data as `like`, and the file records how to read later data. */
export async function save(
  model: AnyModel,
  file: string | URL,
  options: { like?: Like } = {},
): Promise<void> {
  if (!rules.object[0](model?.data))
    throw new SvmlabError(
      'invalid-option',
      `save: the model is ${showValue(model)}. Call save(model, path).`,
    );
  const layout = await layoutOf(checkOptions('save', options, { like: rules.object }).like);
  const { serialize } = await import('@svmlab/model');
  await writeFile(file, serialize(layout ? { data: model.data, layout } : model));
}

/**
 * Opens a model from a file or from its bytes: svmlab's own, LIBSVM's or LIBLINEAR's. Nothing in it is run: your own
 * kernels and kinds come in `plugins`. `Answer` is your word for what it predicts, and is not checked.
 */
export function load<Answer = Label>(
  from: string | URL | Uint8Array,
  options?: { plugins?: readonly Plugin[] },
): Promise<LoadedModel<NoInfer<Answer>>>;
export async function load(
  from: string | URL | Uint8Array,
  options: { plugins?: readonly Plugin[] } = {},
): Promise<LoadedModel<unknown>> {
  const given = checkOptions('load', options, loadRules);
  const { createModel, deserialize } = await import('@svmlab/model');
  const path = from instanceof Uint8Array ? undefined : toPath(from);
  const bytes = path === undefined ? (from as Uint8Array) : await readBytes(path);
  const format = modelFormat(bytes);
  if (format === 'libsvm' || format === 'liblinear') {
    const { data, layout } = (await import('./peers/import.js')).importModel(
      path ?? 'The model',
      bytes,
      format,
    );
    return { ...createModel(data), layout };
  }
  try {
    return await withLayout(deserialize(bytes, given));
  } catch (error) {
    throw path === undefined ? error : atPlace(path, error);
  }
}
