/** How well a model's sets or intervals hold on rows with known answers. */
import type { AnyModel, Dataset, Features, Run } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { partsOf, type SvmModel } from '@svmlab/model';

export interface Coverage {
  /** The share that the model was fitted for. */
  readonly asked: number;
  /** The share of these rows whose set or interval has their answer. */
  readonly covered: number;
  /** The mean number of labels in a set, or the width of an interval. */
  readonly size: number;
  /** The rows, or their weight. */
  readonly rows: number;
}

/** Of several lots of rows together. Undefined if the model has no coverage. */
export function pooledCoverage(parts: readonly (Coverage | undefined)[]): Coverage | undefined {
  const known = parts.filter((part) => part !== undefined);
  const rows = sum(known.map((part) => part.rows));
  const mean = (key: 'covered' | 'size') => sum(known.map((part) => part[key] * part.rows)) / rows;
  return known[0] && { asked: known[0].asked, covered: mean('covered'), size: mean('size'), rows };
}

export async function coverageOn(
  model: AnyModel,
  { x, y, weights }: Dataset<Features>,
  run: Run,
): Promise<Coverage | undefined> {
  const asked = partsOf(model).rule?.coverage?.share;
  if (!asked) return undefined;
  const answers = await (model as SvmModel).answersBatch(x, run);
  let rows = 0;
  let covered = 0;
  let size = 0;
  answers.forEach(({ set, interval: [low, high] = [0, 0] }, i) => {
    const weight = weights?.[i] ?? 1;
    rows += weight;
    if (set ? set.includes(y![i]) : low <= Number(y![i]) && Number(y![i]) <= high) covered += weight;
    size += weight * (set ? set.length : high - low);
  });
  return answers.length > 0 ? { asked, covered: covered / rows, size: size / rows, rows } : undefined;
}
