export { display } from './display.js';
export { registerKernel } from './kernelspec.js';
export { openLab, type LabOptions } from './lab.js';
export type { Notebook, NotebookOutput } from './notebook-file.js';
export { runNotebook, type RunNotebookOptions } from './run.js';
