/** For svmlab's other packages alone. Any release may change it. */
export {
  MOST_BLOCK_ROWS,
  type Accuracy,
  type BlockProblem,
  type BlockSolution,
  type Engine,
  type Precision,
  type RowSet,
  type Workspace,
} from './contract.js';
export { reportEngine } from './engine-notes.js';
export { loadEngine } from './engines.js';
export {
  MOST_OUTER_COLUMNS,
  type LinearDescent,
  type LinearDual,
  type LinearRows,
  type RowProducts,
} from './linear-contract.js';
export { takeSeat, type HeldRows, type Seat } from './linear-rows.js';
export { spatialOrder } from './spatial-order.js';
export { inlineJob, runTasks, startThreads, threadCount } from './threads/tasks.js';
