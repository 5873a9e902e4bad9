/** For svmlab's other packages alone. Any release may change it. */
export { registerKernel } from './kernelspec.js';
export { openLab, type LabOptions } from './lab.js';
