/** A batch for a model with a rule. The engines guard only the head's edges, so a row near the rule's is scored more finely. */
import type { Scores } from '@svmlab/core';
import { gather, range, where } from '@svmlab/core/numerics';
import type { Batch, Batches, Kinds } from './kind.js';
import { kindsWith } from './kinds/index.js';
import { choose, groundsOf, type RuleData } from './kinds/rule.js';
import { partsOf } from './parts.js';
import { putRows, settle } from './settle.js';
import { selectable } from './slices.js';

/** How many times a curve may magnify the rounding of a score. A steeper one's rows are settled by its own batch. */
const CURVE_GAIN = 25;

function nearAnEdge(data: RuleData, scores: Scores, tolerance: number, kinds: Kinds): Int32Array {
  const { threshold, abstain } = data;
  const edges = [threshold && 0, abstain?.below, abstain?.blank].filter((edge) => edge !== undefined);
  const gain = partsOf({ data }).calibration ? CURVE_GAIN : 2;
  const slack = gain * tolerance * Math.max(1, Math.abs(threshold?.at ?? 0));
  const grounds = groundsOf(data, scores, kinds);
  return where(range(scores.rows), (i) => {
    const [, confidence] = choose(data, grounds, i);
    return edges.some((edge) => Math.abs(confidence - edge) <= slack * Math.max(1, Math.abs(edge)));
  });
}

/** `tolerance` is that of the usual batches. */
export const ruleBatch =
  (tolerance: number, fine: { tolerance: number; batches: Batches }): Batch<RuleData> =>
  async (given, features, job, kinds) => {
    const { scorer, map } = partsOf({ data: given });
    const rounds = map || scorer.kind === 'expansion' || scorer.kind === 'routed';
    if (!rounds || !(given.threshold || given.abstain))
      return kinds.decisionBatch(given.model, features, job);
    const whole = selectable({ data: given, x: features }, kinds);
    const data = whole.data as RuleData;
    const scores = await kinds.decisionBatch(data.model, whole.x, job);
    const doubtful = nearAnEdge(data, scores, tolerance, kinds);
    if (doubtful.length === 0) return scores;

    const quiet = { ...job, progress: undefined };
    const finely = kindsWith(kinds.plugins, fine.batches);
    const finer = await finely.decisionBatch(data.model, whole.select(doubtful), quiet);
    putRows(scores, doubtful, finer);
    for (const i of gather(doubtful, nearAnEdge(data, finer, fine.tolerance, kinds)))
      scores.values[i * scores.columns] = NaN;
    return settle(scores, (rows) => kinds.decision(data, whole.select(rows)), job);
  };
