export { serialize } from './file/write.js';
export { classPairs, labelsFrom } from './head.js';
export { headOf } from './kinds/index.js';
export { encodeRows, featureCount } from './kinds/pipeline-encoding.js';
export { inputWarnings, pipelineOf } from './kinds/pipeline.js';
export { createModel, deserialize, type FittedSvmModel, type SvmModel } from './model.js';
export type * from './types.js';
