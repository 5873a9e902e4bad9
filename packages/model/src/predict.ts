/** Prediction alone, for a page: no engine, no WebAssembly and no threads. */
import type { Label } from '@svmlab/core';
import { parseFile, type DeserializeOptions } from './file/read.js';
import { kindsWith } from './kinds/index.js';
import type { ModelData } from './parts.js';
import { createPredictor, type Predictor } from './predictor.js';

export { SvmlabError } from '@svmlab/core';
export { inputColumns, type InputColumn } from './input-columns.js';
export { inputWarnings } from './input-warnings.js';
export type { Predictor } from './predictor.js';
export type * from './types.js';

/** Opens a model file. Nothing in it is run: a user's kernel or kind of model has to be given in `plugins`. */
export function deserialize<Answer = Label>(
  bytes: Uint8Array | ArrayBuffer,
  options: DeserializeOptions = {},
): Predictor<ModelData, NoInfer<Answer>> {
  const { data, plugins } = parseFile(bytes, options);
  return createPredictor(data, kindsWith(plugins)) as Predictor<ModelData, Answer>;
}
