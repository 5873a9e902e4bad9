/** Running tasks on the pool, or on the caller's thread. */
export { lossWarnings } from '#platform';
export { readMeter } from '../threads/meter.js';
export { allOf, giveWay as pause, inlineJob, runTasks, startThreads, threadCount } from '../threads/tasks.js';
