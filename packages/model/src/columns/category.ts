/** A column of categories is a 0/1 feature for each level. One that training never saw lights none. */
import type { Column, Reading } from '@svmlab/core';
import * as v from 'valibot';
import { reading, width } from '../schemas.js';
import { present } from './cells.js';
import type { Encoder, EncoderTools } from './encoder.js';
import { isMissing, speller, unquoted } from './reading.js';
import { PLAIN } from './spelling.js';

export interface CategoryColumn {
  readonly type: 'categorical';
  readonly name: string;
  readonly levels: readonly string[];
  /** The feature that a missing cell lights: one past the levels, if it has its own. */
  readonly fill: number;
  /** Without it, text finds only the level that it equals. */
  readonly reading?: Reading;
}

const featureCount = ({ levels, fill }: CategoryColumn) => Math.max(levels.length, fill + 1);

/** A cell's feature, or −1. Levels are text, so a number or a boolean finds the level that spells it: 1 finds "1.0". */
function featureFinder({ levels, fill, reading }: CategoryColumn): (cell: unknown) => number {
  const places = new Map<unknown, number>(levels.map((level, place) => [level, place]));
  levels.forEach((level, place) => {
    const truth = /^(true|false)$/i.test(level) ? level.length === 4 : undefined;
    const value = PLAIN.test(level) ? Number(level) : truth;
    if (value !== undefined && (!places.has(value) || (reading && level === String(value))))
      places.set(value, place);
  });
  let spell: (word: string) => string;
  function find(cell: unknown): number {
    const text = Array.isArray(cell) ? cell.join(', ') : String(cell);
    const exact = cell === undefined ? fill : (places.get(cell) ?? places.get(text));
    if (exact !== undefined || !reading) return exact ?? -1;
    return isMissing(unquoted(text), reading) ? fill : (places.get((spell ??= speller(levels))(text)) ?? -1);
  }
  return (given) => places.get(given) ?? find(present(given));
}

export const categoryEncoder: Encoder<CategoryColumn> = {
  schema: v.pipe(
    v.strictObject({
      type: v.literal('categorical'),
      name: v.string(),
      levels: v.array(v.string()),
      fill: width,
      reading,
    }),
    v.check(({ levels, fill }) => fill <= levels.length, 'Expected fill to be a level'),
  ),
  width: featureCount,
  encode(column, { rows, at }) {
    const find = featureFinder(column);
    const unseen = new Map<string, number>();
    const places = new Int32Array(rows).map((_, i) => {
      const place = find(at(i));
      const level = place < 0 && String(present(at(i)));
      if (level) unseen.set(level, (unseen.get(level) ?? 0) + 1);
      return place;
    });
    return { stored: rows, unseen, write: (i, put) => places[i] >= 0 && put(places[i], 1) };
  },
};

export const categoryTools: EncoderTools<CategoryColumn> = {
  fit(given, { weights }) {
    const { name, codes, levels: all, reading = {} } = given as Column & { type: 'categorical' };
    const totals = new Float64Array(all.length + 1);
    codes.forEach((code, i) => (totals[code + 1] += weights ? weights[i] : 1));
    const seen = new Map<string, number>();
    all.forEach((level, code) => {
      if (totals[code + 1] > 0) seen.set(level, (seen.get(level) ?? 0) + totals[code + 1]);
    });
    // Sorted, so that the order of the rows does not matter.
    const levels = [...seen.keys()].sort();
    const commonest = levels.reduce(
      (best, level, place) => (seen.get(level)! > seen.get(levels[best])! ? place : best),
      0,
    );
    const fill = totals[0] > 0 ? levels.length : commonest;
    const column = { type: 'categorical', name, levels, fill, reading } as const;
    return { column, treatments: new Array(featureCount(column)).fill({ beyond: 'held' }) };
  },
  names: ({ name, levels, fill }) => [
    ...levels.map((level) => `${name}=${level}`),
    ...(fill === levels.length ? [`${name} is missing`] : []),
  ],
  toOnnx(column, g, name) {
    const text = g.input({ name, type: 'string', shape: ['rows'], about: 'A category; empty if missing' });
    const places = new Map(column.levels.map((level, place) => [level, place])).set('', column.fill);
    // A category that training never saw becomes −1, which lights no feature.
    const mapping = { keys_strings: { texts: [...places.keys()] }, values_int64s: [...places.values()] };
    const place = g.op('LabelEncoder', [text], mapping, 'ai.onnx.ml');
    const features = g.integers(Array.from({ length: featureCount(column) }, (_, j) => j));
    return g.toReal(g.op('Equal', [g.unsqueeze(place, 1), features]));
  },
};
