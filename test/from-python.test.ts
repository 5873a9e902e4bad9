/** Models that scikit-learn fitted and to_svmlab.py wrote, beside scikit-learn's own answers. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize } from '@svmlab/model/predict';
import { load } from 'svmlab';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createFolder, removeFolder, root } from './support/packed.js';
import { describeWithPeers, peerPath } from './support/resources.js';
import { maxDifference } from './support/samples.js';

describeWithPeers('a model from scikit-learn', () => {
  let folder, cases, refusals, warned;
  const env = { ...process.env, PYTHONPATH: join(root, 'packages/svmlab/python') };
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 26 });
  const svmlab = (...args) => run(process.execPath, join(root, 'packages/svmlab/bin.js'), ...args);

  beforeAll(() => {
    folder = createFolder();
    ({ cases, refusals, warned } = JSON.parse(
      run(peerPath('python'), join(root, 'test/python/estimators.py')),
    ));
  });
  afterAll(() => removeFolder(folder));

  it('gives the same answers, in the library and in the small predictor', async () => {
    expect(Object.keys(cases).length).toBeGreaterThan(70);
    for (const [name, { labels, scores, probabilities, ...given }] of Object.entries(cases)) {
      const rows = JSON.parse(given.rows);
      const file = join(folder, `${name}.svm`);
      const model = await load(file);
      const small = deserialize(readFileSync(file));
      const close = (ours, theirs, limit = 1e-9) =>
        expect.soft(maxDifference(ours, theirs), name).toBeLessThan(limit);
      const answers = [small.predict(rows), await model.predictBatch(rows)];
      if (model.task === 'regression') [1e-9, 1e-4].forEach((limit, k) => close(answers[k], labels, limit));
      else expect.soft(answers, name).toEqual([labels, labels]);
      if (scores) close(model.decision(rows).values, scores);
      // LIBSVM stops its coupling early.
      if (probabilities)
        close(model.probabilities(rows).values, probabilities, name.startsWith('probability') ? 0.005 : 1e-9);
      else expect(() => model.probabilities(rows), name).toThrow('no probabilities');
    }
  });

  it("is written by the manual's example", async () => {
    const page = readFileSync(join(root, 'docs/from-scikit-learn.md'), 'utf8');
    const program = [
      'from sklearn.datasets import load_iris',
      'from sklearn.pipeline import make_pipeline',
      'from sklearn.preprocessing import StandardScaler',
      'from sklearn.svm import SVC',
      'X, y = load_iris(return_X_y=True)',
      /```python\n(from to_svmlab[^]*?)```/.exec(page)[1],
      'print([X.tolist(), model.predict(X).tolist()])',
    ];
    const [rows, labels] = JSON.parse(run(peerPath('python'), '-W', 'error', '-c', program.join('\n')));
    expect((await load(join(folder, 'model.svm'))).predict(rows)).toEqual(labels);
  });

  it('has been tried on tied votes', () => {
    expect(cases.votes.labels).not.toEqual(cases.break_ties.labels);
  });

  it('comes without probabilities that fall as the score rises, and says so', async () => {
    expect(warned).toEqual([expect.stringContaining('The file has no probabilities')]);
    expect((await load(join(folder, 'falling.svm'))).data.kind).toBe('expansion');
  });

  it("finds a table's columns by name, and a LIBSVM file's features from 0", () => {
    expect(svmlab('predict', 'StandardScaler.svm', 'new.csv').trim().split('\n')).toEqual(
      cases.StandardScaler.labels,
    );
    for (const files of [
      ['StandardScaler.svm', 'new.csv'],
      ['no mean.svm', 'new.libsvm'],
    ])
      expect(JSON.parse(svmlab('evaluate', ...files, '--json'))).toMatchObject({ accuracy: 100 });
  });

  it('is refused by name if it has anything else in it, and nothing is written', () => {
    for (const [words, message] of Object.entries(refusals)) expect.soft(message, words).toContain(words);
    expect(readdirSync(folder).filter((name) => /^refused|tmp$/.test(name))).toEqual([]);
  });
});
