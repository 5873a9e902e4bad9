/** Writes each case's rows as plain LIBSVM text or as NumPy arrays, so that every runner reads the very same file. */
import { SvmlabError, type Matrix } from '@svmlab/core';
import { rowStart } from '@svmlab/core/numerics';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline as joinStreams, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { read } from '@svmlab/data-io';
import type { DataFile, DataSpec } from './case.js';
import { madeSets } from './made-sets.js';
import { writeRows } from './npy.js';

export interface Folders {
  readonly data: string;
  readonly mnist: string;
  readonly scratch: string;
}

type Part = 'train' | 'test';

export function locate({ name }: DataSpec, part: Part, folders: Omit<Folders, 'scratch'>): string {
  const paths =
    name === 'mnist'
      ? [join(folders.mnist, `${part === 'train' ? 'train' : 't10k'}-images-idx3-ubyte`)]
      : [`${name}.${part}.libsvm`, ...(part === 'train' ? [`${name}.libsvm`] : [])].map((file) =>
          join(folders.data, file),
        );
  const found = paths.flatMap((path) => [path, `${path}.gz`, `${path}.bz2`]).find((path) => existsSync(path));
  if (found) return found;
  throw new SvmlabError(
    'invalid-file',
    `There is no ${paths[0]}, plain, .gz or .bz2. The benchmark's README says where to get it.`,
  );
}

/** The first rows of a set's two files. */
export async function readParts(
  name: string,
  folders: Omit<Folders, 'scratch'>,
  rows?: number,
  testRows?: number,
) {
  const train = await read(locate({ name }, 'train', folders), { rows });
  return { train, test: await read(locate({ name }, 'test', folders), { rows: testRows, like: train }) };
}

/** An error in the file reaches whoever reads the last stream. */
const open = (path: string): Readable =>
  path.endsWith('.gz')
    ? joinStreams(createReadStream(path), createGunzip(), () => {})
    : createReadStream(path);

async function firstLines(path: string, count = Infinity): Promise<string[]> {
  const lines: string[] = [];
  let unfinished = '';
  for await (const chunk of open(path).setEncoding('utf8')) {
    const parts = (unfinished + chunk).split('\n');
    unfinished = parts.pop()!;
    lines.push(...parts);
    if (lines.length >= count) break;
  }
  return [...lines, unfinished].filter((line) => line.trim()).slice(0, count);
}

/** Every feature mapped onto [−1, 1], and the label too: a regression's ε and C are in its units. */
function scaled(lines: string[]): string[] {
  const cell = (text: string) => text.split(':').map(Number) as [number, number];
  const rows = lines.map((line) => new Map(`0:${line.trim()}`.split(/\s+/).map(cell)));
  const indices = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
  const columns = indices.map((j) => {
    const values = Float64Array.from(rows, (row) => row.get(j) ?? 0).sort();
    const low = values[0];
    const span = values.at(-1)! - values[0];
    return (row: Map<number, number>) => {
      const value = span > 0 ? (2 * ((row.get(j) ?? 0) - low)) / span - 1 : 0;
      return `${j > 0 ? `${j}:` : ''}${Number(value.toFixed(6))}`;
    };
  });
  return rows.map((row) => columns.map((column) => column(row)).join(' '));
}

/** Only svmlab's reader unpacks bzip2, so these rows are spelled out again. */
async function unpackedLines(path: string, rows?: number): Promise<string[]> {
  const { x, y } = (await read(path, { rows })) as { x: Matrix; y: ArrayLike<unknown> };
  return Array.from(y, (label, i) => {
    const cells = [label];
    for (let k = rowStart(x, i); k < rowStart(x, i + 1); k++)
      cells.push(`${1 + (x.kind === 'sparse' ? x.indices[k] : k % x.columns)}:${x.values[k]}`);
    return cells.join(' ');
  });
}

async function* content(source: string, spec: DataSpec): AsyncGenerator<string | Buffer> {
  const { rows, copies = 1 } = spec;
  const isBzip2 = source.endsWith('.bz2');
  if (!rows && !spec.scaled && !isBzip2) {
    for (let copy = 0; copy < copies; copy++) yield* open(source);
    return;
  }
  const lines = await (isBzip2 ? unpackedLines : firstLines)(source, rows);
  const text = `${(spec.scaled ? scaled(lines) : lines).join('\n')}\n`;
  for (let copy = 0; copy < copies; copy++) yield text;
}

export async function dataFile(spec: DataSpec, part: Part, folders: Folders): Promise<DataFile> {
  if (Object.hasOwn(madeSets, spec.name)) {
    const path = join(folders.scratch, `${spec.name}.${spec.rows ?? 'all'}.x.npy`);
    if (!existsSync(path)) writeRows(path, await madeSets[spec.name](folders, spec.rows));
    return { path, rows: spec.rows };
  }
  const source = locate(spec, part, folders);
  if (spec.name === 'mnist') return { path: source, rows: spec.rows };
  const path = join(
    folders.scratch,
    [spec.name, part, spec.rows, spec.scaled && 'scaled', spec.copies, 'libsvm'].filter(Boolean).join('.'),
  );
  if (!existsSync(path)) await pipeline(content(source, spec), createWriteStream(path));
  return { path };
}
