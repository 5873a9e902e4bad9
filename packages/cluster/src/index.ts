export { connectCluster, type Cluster, type ClusterOptions } from './coordinator.js';
export { defineLearner } from './learner.js';
export type { TaskReport } from './results.js';
export { startWorker, type ClusterWorker, type ClusterWorkerOptions } from './worker.js';
