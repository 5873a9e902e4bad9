/** The parts of a trial: dividing the rows, running many fits, and reading held-out scores. */
export { holdOut } from '../choose/sampling.js';
export { isImbalanced } from '../judge/imbalance.js';
export { metricsFor } from '../judge/metric.js';
export { fitPlatt } from '../decide/curves.js';
export { runEach, runWithin } from '../lanes.js';

// A search whose caller knows the parameters, and may fit the cells by itself.
export { keyMaker, combinations } from '../choose/grid.js';
export type { Guide } from '../choose/guide.js';
export { guidedSearch } from '../choose/search.js';
export type { Sides } from '../choose/sides.js';
export {
  refusalIn,
  type Attempt,
  type Candidate,
  type Course,
  type Walk,
  type Walker,
} from '../choose/walk.js';
export { halvesOf } from '../prepare/pipeline.js';
export { glance, type Glance } from '../prepare/glance.js';
