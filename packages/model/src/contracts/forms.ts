/** A model seen another way: as a head, as weights, as one expansion, or as a summary. */
export { classScores, HAIR, ONE_CLASS_LABELS } from '../class-scores.js';
export { foldMap } from '../folded-map.js';
export { roughCoupler } from '../kinds/calibrated-coupling.js';
export { highest, outputCount, pairPlace, type Head } from '../head.js';
export { headOf, kindsWith } from '../kinds/index.js';
export {
  anchor,
  calibratedScores,
  toProbabilities,
  type ClassHead,
  type Curves,
} from '../kinds/calibrated.js';
export { choose, isBlank, meritOf, type Grounds, type Rule } from '../kinds/rule.js';
export { alwaysAnswering } from '../model.js';
export { decides } from '../parts.js';
export { stacked } from '../slices.js';
export { inTargetUnits, trendAt, untransformed } from '../kinds/pipeline.js';
export { summed, unscaledWeights } from '../linear-form.js';
export { describeModel, type ModelSummary } from '../summary.js';
