export { partitionBound, type PartitionBound, type PartitionBoundOptions } from './bound.js';
export type { DcsvmData } from './early.js';
export { kernelKmeans, type Clusters, type KernelKmeansOptions } from './kernel-kmeans.js';
export { dcsvm, dcsvmEarly, type DcsvmEarlyOptions, type DcsvmOptions } from './learners.js';
