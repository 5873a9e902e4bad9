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

export const peerFiles = {
  libsvm: `svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 3
total_sv 3
rho 0.25 -0.5 0
label 7 2 5
nr_sv 1 1 1
SV
1 0.5 1:0.1234567890123456 3:2 
-1 1 2:1 
-0.5 -1 
`,
  liblinear: 'solver_type L2R_LR\nnr_class 2\nlabel 1 -1\nnr_feature 2\nbias 1\nw\n0.5 \n-2 \n0.25 \n',
  ranges: 'y\n0 1\n2 9\nx\n-1 1\n1 0 4\n3 -2 2\n',
};
