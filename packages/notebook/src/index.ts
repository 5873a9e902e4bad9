export { writeKernelspec } from './kernelspec.js';
export type { Notebook } from './notebook-file.js';
export { runNotebook, type NotebookOptions } from './run.js';
