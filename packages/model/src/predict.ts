/** Prediction alone, for a page: no engine, no WebAssembly and no threads. */
import { parseFile, type DeserializeOptions } from './file/read.js';
import { kindsWith } from './kinds/index.js';
import { createPredictor, type Predictor } from './predictor.js';

export { SvmlabError } from '@svmlab/core';
export type { DeserializeOptions } from './file/read.js';
export type { Plugin } from './kind.js';
export type { ModelData } from './kinds/index.js';
export { inputWarnings } from './kinds/pipeline.js';
export type { Predictor, Probabilities } from './predictor.js';

/** Opens a model file. Nothing in it is run: a user's kernel or kind of model has to be given in `plugins`. */
export function deserialize(bytes: Uint8Array | ArrayBuffer, options: DeserializeOptions = {}): Predictor {
  const { data, plugins } = parseFile(bytes, options);
  return createPredictor(data, kindsWith(plugins));
}
