/** Running tasks on the pool, or on the caller's thread. */
export { readMeter } from '../threads/meter.js';
export { allOf, inlineJob, pause, runTasks, startThreads, threadCount } from '../threads/tasks.js';
