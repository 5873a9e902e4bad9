import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom } from '@svmlab/core';
import { afterAll, expect, it } from 'vitest';
import { describeWithPeers, peerPath } from '../../../test/support/resources.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'svmlab-bench-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const CHECKS = `
import json, numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from optimality import certify, product

random = np.random.default_rng(0)
x = np.hstack([random.random((300, 2)), random.integers(0, 2, (300, 4))])
y = np.where(x[:, 0] + x[:, 2] / 4 + random.normal(0, 0.1, 300) > 0.6, 1, -1)
problem = {"kernel": {"name": "rbf", "gamma": 12}, "C": 4}
model = SVC(C=4, gamma=12, tol=1e-6).fit(x, y)
rows, beta, b = model.support_, model.dual_coef_[0], model.intercept_[0]
scores, dropped = product(problem["kernel"], x, x[rows], beta)
print(json.dumps({
    "error": np.abs(scores - rbf_kernel(x, x[rows], gamma=12) @ beta).max(),
    "dropped": dropped,
    "optimal": certify(problem, x, y, rows, beta, b),
    "shrunk": certify(problem, x, y, rows, 0.99 * beta, b),
    "shifted": certify(problem, x, y, rows, beta, b + 0.01),
    "unbalanced": certify(problem, x, y, rows[1:], beta[1:], b),
}))`;

describeWithPeers('the benchmark with its peers', () => {
  it('certifies an optimum, and nothing near it', () => {
    const found = JSON.parse(
      execFileSync(peerPath('python'), ['-c', CHECKS], { cwd: here('../python'), encoding: 'utf8' }),
    );
    expect(found.dropped).toBeGreaterThan(0);
    expect(found.error).toBeLessThan(1e-11);
    expect(found.optimal.violation).toBeLessThan(1e-5);
    expect(found.optimal.infeasibility).toBeLessThan(1e-12);
    expect(found.shrunk.violation).toBeGreaterThan(1e-3);
    expect(found.shifted.violation).toBeGreaterThan(1e-3);
    expect(found.unbalanced.infeasibility).toBeGreaterThan(1e-3);
  });

  it('agrees with LIBSVM over class pairs, and fails when a saved peer is better', () => {
    const random = createRandom(1);
    const lines = Array.from(
      { length: 120 },
      (_, i) => `${i % 4} 1:${(i % 4) + random.normal()} 2:${random.normal()}\n`,
    );
    for (const part of ['train', 'test'])
      writeFileSync(join(folder, `letter.${part}.libsvm`), lines.join(''));
    const json = join(folder, 'results.json');
    const bench = (only) =>
      spawnSync(
        process.execPath,
        [here('../bin.js'), folder, '--cases', 'letter', '--only', only, '--fresh', '1', '--json', json],
        { encoding: 'utf8' },
      );
    expect(bench('wasm,libsvm')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('agrees with libsvm'),
    });

    const entries = JSON.parse(readFileSync(json, 'utf8'));
    entries.find(({ runner }) => runner === 'libsvm').objective *= 1.001;
    writeFileSync(json, JSON.stringify(entries));
    expect(bench('none')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("libsvm's objective is better"),
    });
  });
});
