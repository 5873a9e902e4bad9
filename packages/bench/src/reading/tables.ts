/** The seeded CSV files that the benchmark reads. */
import { closeSync, existsSync, openSync, renameSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom, type Random } from '@svmlab/core';

type Maker = (random: Random, row: number) => string | number;

const FIRST_DAY = Date.UTC(2019, 0, 1);
const TOWNS = ['Oslo', 'Lyon', 'Köln', '"Paris, TX"', 'San Juan', 'Kraków', 'Leeds', 'Porto'];

const oneOf =
  (words: readonly string[]): Maker =>
  (random) =>
    words[random.below(words.length)];
const decimal =
  (places: number, size = 1): Maker =>
  (random) =>
    (size * random.normal()).toFixed(places);
const moment = (random: Random) => new Date(FIRST_DAY + 1000 * random.below(1.5e8)).toJSON();
const features = (make: Maker) => Object.fromEntries(Array.from({ length: 20 }, (_, j) => [`x${j}`, make]));

export const tables: Record<string, Record<string, Maker>> = {
  numeric: { ...features(decimal(6)), y: (random) => random.below(2) },
  /** As pandas writes a float64. */
  'all-digits': { ...features((random) => random.normal()), y: (random) => random.below(2) },
  mixed: {
    order: (_, row) => `A-${1e7 + row}`,
    placed: (random) => moment(random).slice(0, 19).replace('T', ' '),
    due: (random) => moment(random).slice(0, 10),
    town: oneOf(TOWNS),
    plan: oneOf(['basic', 'family', 'business', 'NA']),
    channel: oneOf(['web', 'phone', 'shop']),
    member: oneOf(['True', 'False']),
    age: (random) => (random.below(20) === 0 ? '' : 18 + random.below(70)),
    items: (random) => random.below(12),
    price: decimal(2, 300),
    weight: decimal(3, 20),
    score: decimal(6),
    y: oneOf(['kept', 'returned']),
  },
};

/** The path of a table of about so many megabytes, which is written unless it is there. */
export function tableFile(folder: string, name: string, megabytes: number): string {
  const path = join(folder, `${name}-${megabytes}.csv`);
  if (existsSync(path)) return path;
  const random = createRandom(1);
  const makers = Object.values(tables[name]);
  const file = openSync(`${path}.partial`, 'w');
  let bytes = writeSync(file, `${Object.keys(tables[name]).join()}\n`);
  for (let row = 0; bytes < megabytes * 1e6;) {
    const lines = Array.from({ length: 1000 }, () => (row++, makers.map((make) => make(random, row)).join()));
    bytes += writeSync(file, `${lines.join('\n')}\n`);
  }
  closeSync(file);
  renameSync(`${path}.partial`, path);
  return path;
}
