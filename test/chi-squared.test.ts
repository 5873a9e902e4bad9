/** The χ² kernel as a user meets it. */
import { execFileSync } from 'node:child_process';
import { chi2, kernelMatrix, plotBoundary, train, tune } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { expectOptimal } from './support/optimality.js';
import { refusal } from './support/refusal.js';
import { describeWithPeers, peerPath } from './support/resources.js';
import { agreement, maxDifference, seeded, sparse, times } from './support/samples.js';

/** Counts of 20 draws, which lean towards bins that depend on the class. */
function histograms(rows, bins, classes, seed = 1) {
  const random = seeded(seed);
  const y = times(rows, (i) => i % classes);
  const x = y.map((c) => {
    const counts = times(bins, () => 0);
    for (let k = 0; k < 20; k++) counts[random.next() < 0.3 ? 3 * c + random.below(3) : random.below(bins)]++;
    return counts;
  });
  return { x, y };
}
const asObjects = ({ x, y }) =>
  x.map((row, i) => ({ ...Object.fromEntries(row.map((v, j) => [`bin${j}`, v + i / 1e3])), y: 'abc'[y[i]] }));

describe('the χ² kernel', () => {
  it.each([12, 300])('reaches the optimum on %d bins, with one γ for dense and sparse rows', async (bins) => {
    const { x, y } = histograms(120, bins, 2);
    const signs = y.map((c) => 2 * c - 1);
    const models = [
      await train({ x, y: signs }, { kernel: 'chi2' }),
      await train({ x: sparse(x), y: signs }, { kernel: chi2() }),
    ];
    for (const model of models) expectOptimal(model, { x, y: signs }, { kernel: model.data.kernel });
    expect(models[0].data.kernel.gamma).toBeCloseTo(models[1].data.kernel.gamma, 12);
  });

  it('learns many classes whatever the unit, and batches agree with plain code', async () => {
    const seen = histograms(200, 20, 5);
    const unseen = histograms(300, 20, 5, 2);
    for (const unit of [1, 1e-9, 1e9]) {
      const scaled = ({ x }) => x.map((row) => row.map((value) => unit * value));
      const model = await train({ x: scaled(seen), y: seen.y }, { kernel: 'chi2' });
      expect(agreement(model.predict(scaled(unseen)), unseen.y)).toBeGreaterThan(0.85);
      expect(await model.predictBatch(scaled(unseen))).toEqual(model.predict(scaled(unseen)));
    }
  });

  it('refuses a negative value with its place, in a fit and in a prediction', async () => {
    const { x, y } = histograms(30, 8, 2);
    const spoilt = x.with(4, x[4].with(2, -1));
    const refused = refusal('invalid-data', /Row 5, feature 3 is negative.*minmax/);
    await expect(train({ x: spoilt, y }, { kernel: 'chi2' })).rejects.toThrow(refused);
    await expect(kernelMatrix(chi2(), sparse(spoilt), x)).rejects.toThrow(refused);
    const model = await train({ x, y }, { kernel: 'chi2' });
    expect(() => model.predict(spoilt)).toThrow(refused);
    await expect(model.predictBatch(spoilt)).rejects.toThrow(refused);
  });

  it('is drawn, though the plane reaches below 0', async () => {
    const data = histograms(40, 6, 2);
    const figure = await plotBoundary(await train(data, { kernel: 'chi2' }), data, { features: [0, 3] });
    expect(figure.data.length).toBeGreaterThan(2);
  });

  it('does not centre a table, names a negative column, and takes it when scaled by its range', async () => {
    const rows = asObjects(histograms(90, 10, 3));
    const options = { target: 'y', kernel: 'chi2' };
    const { model } = await tune(rows, options);
    expect(model.data.scaling.centres.filter(Boolean)).toHaveLength(0);
    expect(
      agreement(
        model.predict(rows),
        rows.map(({ y }) => y),
      ),
    ).toBeGreaterThan(0.85);

    const signed = rows.map((row) => ({ ...row, bin1: row.bin1 - 50 }));
    await expect(train(signed, options)).rejects.toThrow('Row 1, column "bin1" is negative');
    const ranged = await train(signed, { ...options, scale: 'minmax' });
    expect(ranged.predict([{ ...signed[0], bin1: -50.5 }])).toHaveLength(1);
  });
});

describeWithPeers('the χ² kernel', () => {
  it("is scikit-learn's chi2_kernel", async () => {
    const { x } = histograms(20, 15, 2);
    const script = `import sklearn.metrics.pairwise as p; print(p.chi2_kernel(${JSON.stringify(x)}, gamma=0.07).ravel().tolist())`;
    const theirs = JSON.parse(execFileSync(peerPath('python'), ['-c', script], { encoding: 'utf8' }));
    expect(maxDifference((await kernelMatrix(chi2({ gamma: 0.07 }), x)).values, theirs)).toBeLessThan(1e-13);
  });
});
