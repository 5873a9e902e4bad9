export { display } from './display.js';
export type { Notebook, NotebookOutput } from './notebook-file.js';
export { runNotebook, type RunNotebookOptions } from './run.js';
