/** An engine, and the rows that it holds for a kernel solver or a linear one. */
export {
  MOST_BLOCK_ROWS,
  usualPrecision,
  type Accuracy,
  type BlockProblem,
  type Precision,
  type RowSet,
  type Workspace,
} from '../contract.js';
export type { Factor } from '../factor.js';
export { reportEngine } from '../engine-notes.js';
export { loadEngine, openFactor, solveClassPairs, withKernelStore, withWorkspace } from '../engines.js';
export { MOST_CLASS_ROWS, type ClassPairs, type PairSolutions } from '../pairs/class-pairs.js';
export type { KernelStore } from '../kernel-store.js';
export {
  MOST_OUTER_COLUMNS,
  type LinearDescent,
  type LinearDual,
  type LinearRows,
  type SelectedRows,
} from '../linear-contract.js';
export { takeSeat, type Seat } from '../linear-rows.js';
export { JOINT_CLASSES, TILE } from '../routines.js';
export { spatialOrder } from '../spatial-order.js';
