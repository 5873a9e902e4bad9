export { aesvm, type AesvmOptions } from './aesvm/learner.js';
export { budgeted, type BudgetedOptions } from './budgeted/learner.js';
export { cascade, type CascadeOptions } from './cascade.js';
export { lasvm, type LasvmOptions } from './lasvm/learner.js';
export { onlineSvm, type OnlineSvm, type OnlineSvmOptions } from './lasvm/online.js';
export type { ApproximateLearner, ApproximateOptions } from './learner.js';
export { subsample, type SubsampleOptions } from './subsample.js';
