export { serialize } from './file/write.js';
export { classPairs, labelsFrom } from './head.js';
export { inputWarnings, pipelineOf } from './kinds/pipeline.js';
export { createModel, deserialize, type FittedSvmModel, type SvmModel } from './model.js';
export type * from './types.js';
