export { block } from './block/learner.js';
export type { KernelOptions, SvcOptions } from './tasks/options.js';
