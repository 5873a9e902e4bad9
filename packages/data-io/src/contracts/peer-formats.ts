/** The files of LIBSVM and LIBLINEAR, as those programs hold and use them. */
export {
  isLogistic,
  isRegression,
  liblinearSolvers,
  readLiblinearModel,
  scoreCount,
  writeLiblinearModel,
  type LiblinearModel,
} from '../peers/liblinear-model.js';
export {
  classifies,
  hasProbabilities,
  libsvmKernel,
  libsvmTypes,
  readLibsvmModel,
  usableKernel,
  writeLibsvmModel,
  type LibsvmModel,
} from '../peers/libsvm-model.js';
export { groupVectors, type PairFunction } from '../peers/libsvm-pairs.js';
export { toExpansion, toLinear } from '../peers/import.js';
export { formatG } from '../peers/printf.js';
export {
  featureIntervals,
  readRanges,
  rescale,
  writeRanges,
  type Interval,
  type Ranges,
} from '../peers/ranges.js';
export { inPieces } from '../peers/text.js';
export { modelFormat } from '../peers/detect.js';
