/** A plugin that kills its worker as it takes its second order, which it then holds the lock of. */
import { Worker } from 'bullmq';

export { echo } from './plugin.js';

const { processJob } = Worker.prototype;
let taken = 0;
Worker.prototype.processJob = function (...given) {
  if (++taken === 2) process.kill(process.pid, 'SIGKILL');
  return processJob.apply(this, given);
};
