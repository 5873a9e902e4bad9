/** What a user should know about predictions for some rows. */
import type { Features, Model } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { decays, squaredReach } from '@svmlab/core/kernel-traits';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { rowsFor } from './kind.js';
import type { ExpansionData } from './kinds/expansion.js';
import { partsOf } from './parts.js';
import { farCells } from './steps/bounds.js';
import { encodeTable, featureOwners } from './columns/encode-table.js';

interface Finding {
  readonly count: number;
  readonly place: string;
  readonly examples: string;
}

function warning(findings: readonly Finding[], fault: string, outcome: string): string[] {
  const cells = sum(findings.map(({ count }) => count));
  const places = findings.map(
    ({ count, place, examples }) => `${whole(count)} in ${place}${examples && ` (${examples})`}`,
  );
  const list = places.slice(0, 5).join('; ') + (places.length > 5 ? '; ...' : '');
  return cells
    ? [
        `${cells === 1 ? '1 cell has' : `${whole(cells)} cells have`} ${fault}: ${list}. ${outcome}, or train with such rows.`,
      ]
    : [];
}

/** Past this exponent, a kernel that decays is under 0.001. */
const OUT_OF_REACH = 7;

/** For a kernel model that takes its rows as they are: the values at which one feature puts a row beyond every vector. */
function reachOf({ kernel, vectors, head }: ExpansionData) {
  if (!decays(kernel) || head.kind === 'one-class' || vectors.columns > vectors.values.length)
    return undefined;
  const lows = new Float64Array(vectors.columns).fill(vectors.kind === 'dense' ? Infinity : 0);
  const highs = lows.map((low) => -low);
  vectors.values.forEach((value, k) => {
    const j = vectors.kind === 'dense' ? k % vectors.columns : vectors.indices[k];
    lows[j] = Math.min(lows[j], value);
    highs[j] = Math.max(highs[j], value);
  });
  const room = Math.sqrt(squaredReach(kernel, OUT_OF_REACH));
  return { below: { far: lows.map((low) => low - room) }, above: { far: highs.map((high) => high + room) } };
}

/** Names the columns in which these rows have categories or words new to the model, or values far outside its training range. */
export function inputWarnings(model: Pick<Model, 'data'>, x: Features): string[] {
  const { encoding, expansions, scorer, map } = partsOf(model);
  const { columns, features = expansions[0]?.vectors.columns ?? 0 } = encoding ?? {};
  const reach = !encoding && !map && scorer.kind === 'expansion' ? reachOf(scorer) : undefined;
  const bounds = encoding?.bounds ?? reach;
  if (!columns && !bounds) return [];
  const { matrix, encoded } = columns
    ? encodeTable(columns, x)
    : { matrix: rowsFor(features, x), encoded: [] };
  const strangers = encoded.flatMap(({ unseen }, c) => {
    if (!unseen?.size) return [];
    const examples =
      [...unseen.keys()].slice(0, 3).map(showValue).join(', ') + (unseen.size > 3 ? ', ...' : '');
    return { count: sum([...unseen.values()]), place: showValue(columns![c].name), examples };
  });
  const owners = columns && featureOwners(columns);
  const firstIndex = (model as { layout?: { firstIndex?: number } }).layout?.firstIndex;
  const far = Array.from(bounds ? farCells(bounds, matrix) : [], ([j, { count, example }]) => ({
    count,
    place: owners
      ? showValue(owners[j].name)
      : firstIndex === undefined
        ? `column ${j}`
        : `feature ${j + firstIndex}`,
    examples: owners?.[j].type === 'date' ? '' : `such as ${example}`,
  }));
  const outcome = reach
    ? 'The model cannot see the rest of those rows'
    : encoding?.bounds?.extrapolates
      ? 'The line is carried on to it'
      : 'Each counts as the nearest usual value';
  const wordless = encoded.flatMap(({ unknown }, c) =>
    unknown ? { count: unknown, place: showValue(columns![c].name), examples: '' } : [],
  );
  return [
    ...warning(
      wordless,
      'text with no word that the model knows',
      'Such text says little. Check the language',
    ),
    ...warning(
      strangers,
      'a category that training never saw',
      'Each counts as none of the known categories. Check the spelling',
    ),
    ...warning(far, 'a value far outside the training range', `${outcome}. Check the unit`),
  ];
}
