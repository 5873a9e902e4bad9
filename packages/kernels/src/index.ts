export { kernelMatrix } from './kernel-matrix.js';
export { kernelProduct, type Expansion, type ScoreUse } from './kernel-product.js';
export {
  customKernel,
  kernelRule,
  linear,
  poly,
  precomputed,
  rbf,
  resolveKernel,
  sigmoid,
} from './kernels.js';
export {
  fastfoodMap,
  nystrom,
  type FastfoodMapOptions,
  type FeatureMap,
  type FittedMap,
  type MapData,
  type NystromOptions,
} from './maps/feature-map.js';
export type { FastfoodData } from './maps/fastfood-rows.js';
export type { NystromData } from './maps/nystrom.js';
export { kmeans, type KmeansOptions } from './maps/kmeans.js';
