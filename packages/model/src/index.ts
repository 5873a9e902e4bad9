export { deserialize, serialize } from './file.js';
export { classPairs, labelsFrom, type Head } from './head.js';
export type { Kinds, ModelKind, Plugin } from './kind.js';
export type { ExpansionData } from './kinds/expansion.js';
export type { ModelData } from './kinds/index.js';
export type { LinearData } from './kinds/linear.js';
export type { RoutedData } from './kinds/routed.js';
export { createModel, type FittedSvmModel, type Probabilities, type SvmModel } from './model.js';
