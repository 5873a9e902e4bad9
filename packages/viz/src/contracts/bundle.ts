/** Figures as a notebook's output. */
export { isFigure, toBundle } from '../bundle.js';
