/** The files of LIBSVM and LIBLINEAR, as those programs hold and use them. */
export {
  isLogistic,
  isRegression,
  liblinearSolvers,
  predictLiblinear,
  readLiblinearModel,
  writeLiblinearModel,
  type LiblinearModel,
  type LiblinearSolver,
} from './liblinear-model.js';
export {
  classifies,
  libsvmTypes,
  readLibsvmModel,
  writeLibsvmModel,
  type LibsvmModel,
} from './libsvm-model.js';
export { groupVectors, type PairFunction } from './libsvm-pairs.js';
export { hasProbabilities, predictLibsvm, type PeerPredictions } from './libsvm-predict.js';
export { formatG } from './printf.js';
export { featureIntervals, readRanges, rescale, writeRanges, type Interval, type Ranges } from './ranges.js';
export { inPieces } from './text.js';
export { modelFormat, type ModelFormat } from './detect.js';
