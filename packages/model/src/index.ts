export { serialize } from './file/write.js';
export { classPairs, labelsFrom } from './head.js';
export { inputWarnings } from './input-warnings.js';
export { partsOf, pipelineOf, type ModelParts } from './parts.js';
export { createModel, deserialize, type FittedSvmModel, type SvmLearner, type SvmModel } from './model.js';
export type { ModelSummary } from './summary.js';
export type * from './types.js';
