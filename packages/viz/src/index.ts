export { plotBoundary, type BoundaryOptions } from './boundary.js';
export type { Figure } from './figure.js';
export { show, toSvg } from './output.js';
