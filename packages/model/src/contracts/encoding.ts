/** Learning and applying the way from a user's rows to a model's features. */
export { findRanges, fitBounds, type Ranges } from '../steps/bounds.js';
export { encodeRows, featureNames, stepsOf } from '../steps/encoding.js';
export { fitScaling, scalingStep } from '../steps/scaling.js';
export { compress, expand, tailsStep, type Tail, type Tails } from '../steps/tails.js';
export { weightsStep } from '../steps/weights.js';
export { asColumn, survey, varies, type Survey } from '../steps/survey.js';
export {
  encodeTable,
  featureCount,
  featureOwners,
  fitColumn,
  fitColumns,
  hasText,
  inFeatureOrder,
  isTextColumn,
  textFeatures,
} from '../columns/encode-table.js';
export type { Treatment } from '../columns/encoder.js';
export { encoderTools } from '../columns/encoders.js';
export { lexiconOf, wordsIn, type TextColumn } from '../columns/text.js';
export { rowTimeOf } from '../columns/row-time.js';
