import { resolve } from 'node:path';
import { checkOptions, rules, SvmlabError, type AnyModel } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { exportOptions } from '../contracts/specs.js';
import { layoutOf, layoutOfModel } from '../layout.js';
import { toPath, type Like } from '../options.js';
import { writeFile } from '../write.js';

export interface ExportOptions {
  /** Default: the file's extension, if it is one of these. */
  readonly format?: 'onnx' | 'libsvm' | 'liblinear';
  /** ONNX: the type of the graph's inputs, arithmetic and scores. Default `float64`, which is the model's. */
  readonly precision?: 'float64' | 'float32';
  /** LIBSVM: where to write the scaling, as a range file for `svm-scale -r`. */
  readonly rangeFile?: string | URL;
  /** The training data, for a model that does not know whether its file counted features from 0. */
  readonly like?: Like;
}

const formatNames = { onnx: 'ONNX', libsvm: 'A LIBSVM file', liblinear: 'A LIBLINEAR file' };

const badOption = (message: string) => new SvmlabError('invalid-option', `export: ${message}`);

/**
 * Writes a model for another program to predict from. What the format cannot hold is refused with the reason, and the
 * warnings say where that program will not do just as the model does.
 */
export async function exportModel(
  model: AnyModel,
  file: string | URL,
  options: ExportOptions = {},
): Promise<{ readonly warnings: readonly string[] }> {
  if (!rules.object[0](model?.data))
    throw badOption(`the model is ${showValue(model)}. Call exportModel(model, path).`);
  const path = toPath(file);
  const byName = /\.(onnx|libsvm|liblinear)$/.exec(path.toLowerCase())?.[1] as ExportOptions['format'];
  const { format = byName, precision, rangeFile, like } = checkOptions('export', options, exportOptions);
  if (!format)
    throw badOption(
      `the name ${showValue(path)} does not tell the format. Give it: ${named('format', 'onnx', 'libsvm', 'liblinear')}.`,
    );
  if (precision && format !== 'onnx') throw badOption('precision is only for ONNX. Leave it out.');
  if (rangeFile !== undefined && format !== 'libsvm')
    throw badOption('only a LIBSVM model needs a range file. Leave it out.');
  if (rangeFile !== undefined && resolve(toPath(rangeFile)) === resolve(path))
    throw badOption('the model and the range file have the same path. Give each its own.');

  const layout = (await layoutOf(like)) ?? (await layoutOfModel(model));
  const parts = (await import('./parts.js')).takeApart(model, layout, formatNames[format]);
  if (format === 'onnx')
    await writeFile(path, (await import('./to-onnx.js')).toOnnx(parts, precision ?? 'float64'));
  else if (format === 'libsvm') await (await import('./to-libsvm.js')).exportLibsvm(parts, path, rangeFile);
  else await (await import('./to-liblinear.js')).exportLiblinear(parts, path);
  return { warnings: parts.warnings };
}
