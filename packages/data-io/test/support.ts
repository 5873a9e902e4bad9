import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { denseRow } from '@svmlab/core';
import { read } from '@svmlab/data-io';
import { afterAll } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'svmlab-io-'));
afterAll(() => rmSync(root, { recursive: true }));

export const newFolder = () => mkdtempSync(join(root, 'case-'));

export function file(name, contents, folder = newFolder()) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

export const readText = (text, options = {}, name = 'data') => read(file(name, text), options);

export const matrixRows = (x) => Array.from({ length: x.rows }, (_, i) => [...denseRow(x, i)]);

/** A table's columns by name, with null for a missing value. */
export const cellsOf = ({ x }) =>
  Object.fromEntries(
    x.columns.map(({ name, values, codes, levels }) => [
      name,
      values
        ? Array.from(values, (v) => (Number.isNaN(v) ? null : v))
        : Array.from(codes, (c) => levels[c] ?? null),
    ]),
  );

export const warningsOf = (data) => data.source.warnings.join('\n');
