export { fastfood, type FastfoodOptions } from './fastfood.js';
export type { MappedOptions } from './learner.js';
export { llsvm, ltpu, type LandmarkOptions } from './on-centres.js';
export { spsvm, type SpsvmOptions } from './spsvm.js';
