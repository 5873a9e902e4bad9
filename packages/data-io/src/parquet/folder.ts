/** A folder of Parquet files that make one table, as Spark, Dask and Arrow write them. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { badFile, fileError } from '../errors.js';

const DEEPEST = 16;

export interface Part {
  readonly path: string;
  /** From folders such as `year=2024`: the cells that all its rows share. */
  readonly shared: readonly (readonly [name: string, cell: string | null])[];
}

export const inOrder = new Intl.Collator('en', { numeric: true }).compare;

async function partsIn({ path, shared }: Part): Promise<Part[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch((error) => {
    throw fileError(path, 'read', error);
  });
  if (entries.some(({ name }) => name === '_delta_log'))
    throw badFile(
      path,
      'it is a Delta table, whose files include deleted rows. Write it out as plain Parquet.',
    );
  const parts: Part[] = [];
  for (const entry of entries.sort((a, b) => inOrder(a.name, b.name))) {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(entry.name) ?? [];
    const inner = join(path, entry.name);
    if (/^[._]/.test(entry.name) && !key) continue;
    if (!entry.isDirectory()) {
      if (/\.(parquet|parq|pq)$|^part-[^.]*$/i.test(entry.name)) parts.push({ path: inner, shared });
    } else if (key && shared.length < DEEPEST) {
      const cell = value === '__HIVE_DEFAULT_PARTITION__' ? null : unescape(value);
      for (const part of await partsIn({ path: inner, shared: [...shared, [unescape(key), cell]] }))
        parts.push(part);
    }
  }
  return parts;
}

export const findParts = (path: string) => partsIn({ path, shared: [] });
