/** A table becomes its columns, or a matrix if one column holds whole rows of features. */
import { named, showValue } from '@svmlab/core/checks';
import { some } from '@svmlab/core/wording';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import type { LoadedData } from '../source.js';
import { buildData } from './build.js';
import type { RawTable } from './cells.js';
import { findLabelColumns, withLabelSets } from './label-sets.js';

function withOneAnswer(raw: RawTable, settings: Settings): LoadedData {
  const { names, source, vectors = new Map() } = raw;
  const { like, drop = [] } = settings;
  const usable = like?.columns ? [] : [...vectors.keys()].filter((name) => !drop.includes(name));
  if (usable.length === 0 && like?.features === undefined) return buildData(raw, settings);
  if (usable.length === 0)
    throw badFile(
      source.name,
      'it is a table, but the training data had numbered features. Give a file in the same format.',
    );
  // Spark's own names come first.
  const chosen = usable.length === 1 ? usable[0] : usable.find((name) => name === 'features');
  if (chosen === undefined)
    throw badFile(
      source.name,
      `${some(usable.map(showValue))} each hold a vector. Leave all but one out with ${named('drop')}.`,
    );
  const x = vectors.get(chosen)!();
  if (like?.features !== undefined && like.features !== x.columns)
    throw badFile(
      source.name,
      `its vectors have the size ${x.columns}, and the training data had ${like.features} features. Make them alike.`,
    );
  const plain = names.filter(
    (name, j) => !vectors.has(name) && !drop.includes(name) && !raw.index?.includes(j),
  );
  const usual =
    plain.find((name) => name === (like?.target?.name ?? 'label')) ?? (like ? undefined : plain.at(-1));
  const { target = usual ?? false } = settings;
  const others = like ? [] : plain.filter((name) => name !== target);
  const warnings = [...raw.warnings];
  if (settings.target === undefined && !like && target && target !== 'label')
    warnings.push(`${showValue(target)} is taken as the target. Name another with ${named('target')}.`);
  if (others.length > 0)
    warnings.push(
      `The features are the vectors in ${showValue(chosen)}, so ${some(others.map(showValue))} play no part. To use the other columns instead, give ${named('drop', usable)}.`,
    );
  return buildData({ ...raw, warnings }, { ...settings, target }, x);
}

export function toData(raw: RawTable, settings: Settings): LoadedData {
  const columns = findLabelColumns(raw, settings);
  return columns
    ? withLabelSets(columns, settings, (own) => withOneAnswer(raw, own))
    : withOneAnswer(raw, settings);
}
