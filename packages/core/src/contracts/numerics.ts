/** Loops over arrays and matrix rows, and the memory that they take. */
export { Cholesky } from '../cholesky.js';
export { selectFeatures } from '../dataset.js';
export { fromSparseRows, oneInEachRow, rowStart, squaredNorm, stackRows, type SparseRow } from '../matrix.js';
export { leanest } from '../leanest.js';
export { leftOutOf } from '../table.js';
export * from '../arrays.js';
export { allocate, shareArray, sharedWord } from '../memory.js';
export { dotProduct, dotRuns } from '../dot.js';
