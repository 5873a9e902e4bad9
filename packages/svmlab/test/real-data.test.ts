import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { sine } from 'svmlab';
import { expect, it } from 'vitest';
import { dataPath, describeWithData, describeWithPeers, peerPath } from '../../../test/support/resources.js';
import { lines, toLibsvm, workspace } from './support.js';

const { folder, path, write, run, json } = workspace();
const pair = (train, test) => [dataPath(train), '--test', dataPath(test)];

describeWithData('the command line on real data', () => {
  const svmguide1 = pair('svmguide1.train.libsvm.gz', 'svmguide1.test.libsvm.gz');

  it("gives the LIBSVM guide's 66.925% on unscaled svmguide1", async () => {
    expect((await json('train', svmguide1, '-C 1 --gamma 0.25')).accuracy).toBe(66.925);
  });

  it('mends that by tuning', async () => {
    expect((await json('tune', svmguide1)).accuracy).toBeGreaterThanOrEqual(96.5);
  });

  it('scores adult on its own test file, and names the dot on its labels', async () => {
    const { accuracy, warnings } = await json('train', pair('tables/adult.data.gz', 'tables/adult.test.gz'));
    expect(accuracy).toBeGreaterThanOrEqual(84.5);
    expect(warnings.join()).toMatch(/end in a dot.*--label-suffix/);
  });

  // Each bound is scikit-learn's 5-fold score, less the noise of drawing other folds.
  it.each([
    ['penguins.csv', '--target species', ({ score }) => score > 0.98],
    ['titanic.csv', '--target Survived', ({ score }) => score > 0.81],
    ['winequality-red.csv', '--target quality --task svr', ({ score }) => score < 0.64],
    ['housing.csv.gz', '--target median_house_value --sample 3000', ({ pooled }) => pooled.r2 > 0.7],
  ])('does as well as scikit-learn on %s', async (file, flags, isGood) => {
    expect((await json('train', [dataPath('tables', file)], flags)).crossValidation).toSatisfy(isGood);
  });
});

describeWithPeers('a regression on a LIBSVM file', () => {
  it("has LIBSVM's objective and predictions for the same flags, however large its target", async () => {
    const { x, y } = sine({ rows: 200, seed: 1 });
    write('wave', toLibsvm({ x, y: y.map((value) => 500 * value) }));
    const peer = (name, args) =>
      execFileSync(peerPath(name), args.split(' '), { cwd: folder, encoding: 'utf8' });
    const expected = Number(
      /obj = (\S+),/.exec(peer('svm-train', '-s 3 -c 20 -p 5 -g 1 wave peer.model'))[1],
    );
    peer('svm-predict', 'wave peer.model peer.out');
    const { objective } = await json('train wave --task svr -C 20 --epsilon 5 --gamma 1 -o wave.model');
    expect(Math.abs(objective / expected - 1)).toBeLessThan(1e-5);
    const ours = lines((await run('predict wave.model wave')).stdout);
    const errors = lines(readFileSync(path('peer.out'), 'utf8')).map((value, i) => Math.abs(value - ours[i]));
    expect(Math.max(...errors)).toBeLessThan(0.02);
  });
});
