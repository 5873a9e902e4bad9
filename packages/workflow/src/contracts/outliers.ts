/** One-class learners that flag the wildest of their own training rows, and about ν of the new texts. */
export { withHeldOutBoundary } from '../decide/held-out-boundary.js';
export { withoutIsolated } from '../prepare/isolated.js';
