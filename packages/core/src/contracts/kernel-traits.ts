/** The questions that may be asked of a kernel, and its values in plain float64. */
export { refuseNegatives } from '../kernel-chi-squared.js';
export { kernelRows } from '../kernel-rows.js';
export * from '../kernel.js';
export { kernelParameters, type KernelParameter } from '../kernel-table.js';
