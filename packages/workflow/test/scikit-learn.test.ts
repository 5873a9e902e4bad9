import { createRandom } from '@svmlab/core';
import { createModel } from '@svmlab/model';
import { classificationScores, logLoss, prCurve, regressionScores, rocCurve } from '@svmlab/workflow';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { describeWithPeers, peerPath } from '../../../test/support/resources.js';
import { fitIsotonic, fitPlatt } from '../dist/decide/curves.js';
import { expectClose, sum, times } from './fixtures.js';

/** Small and coarse, so that ties, absent classes, constant targets and probabilities of 0 all come up. */
function makeCase(seed) {
  const { below, normal } = createRandom(seed);
  const rows = [1, 2, 4, 12, 60][seed % 5];
  const classes = 1 + below(3);
  const y = times(rows, () => below(classes));
  const grain = [1, 1000][below(2)];
  return {
    y,
    predicted: y.map((label) => (below(3) ? label : below(3))),
    scores: y.map((label) => Math.round(grain * (Number(label === 1) + normal())) / grain),
    truth: y.map((label) => label * 1.5),
    weights: y.map(() => (seed % 2 ? 1 : 0.25 * (1 + below(9)))),
    probabilities: y.map(() => [1, below(3), below(3)]).map((row) => row.map((part) => part / sum(row))),
    sweep: times(17, (k) => k / 2 - 4.1),
  };
}

function ours({ y, predicted, scores, truth, weights, probabilities, sweep }, expected) {
  const { classes } = classificationScores(y, predicted);
  const labels = classificationScores(y, predicted, {
    weights,
    positive: classes.length === 2 ? classes[1] : undefined,
  });
  const [roc, pr] = [rocCurve, prCurve].map((curve) =>
    curve(
      y.map((label) => label === 1),
      scores,
      { weights, positive: true },
    ),
  );
  const values = Float64Array.from(probabilities.flat());
  const found = {
    labels: [labels.accuracy, labels.balancedAccuracy, labels.precision, labels.recall, labels.f1],
    perClass: labels.perClass.map(({ precision, recall, f1, support }) => [precision, recall, f1, support]),
    confusion: labels.confusion,
    regression: Object.values(regressionScores(truth, scores, { weights })),
    logLoss: [logLoss(y, { rows: y.length, columns: 3, classes: [0, 1, 2], values }, { weights })],
    areas: [roc.area, pr.area],
  };
  if (!expected.roc) return found;
  const evidence = {
    scores: Float64Array.from(scores),
    positive: Uint8Array.from(y, (label) => label === 1),
    weights: Float64Array.from(weights),
  };
  const head = { kind: 'one-vs-one', classes: [0, 1] };
  const model = {
    kind: 'linear',
    head,
    features: 1,
    weights: Float64Array.of(1),
    intercepts: Float64Array.of(0),
  };
  const isotonic = createModel({
    kind: 'calibrated',
    curves: [fitIsotonic(evidence)],
    present: Int32Array.of(0, 1),
    model,
  });
  const { slope, intercept } = fitPlatt(evidence);
  return {
    ...found,
    roc: [roc.falsePositiveRate, roc.truePositiveRate],
    pr: [pr.precision, pr.recall],
    isotonic: [...isotonic.probabilities(sweep.map((score) => [score])).values.filter((_, k) => k % 2)],
    // scikit-learn lets its sigmoid fall.
    ...(expected.platt[0] > 1e-3 && new Set(scores).size > 1 && { platt: [slope, intercept] }),
  };
}

describeWithPeers('beside scikit-learn', () => {
  it('gives the same metrics and calibration curves', () => {
    const cases = times(100, makeCase);
    const script = fileURLToPath(new URL('scikit-learn.py', import.meta.url));
    const answers = JSON.parse(
      execFileSync(peerPath('python'), [script], { input: JSON.stringify(cases) }).toString(),
    );
    const compared = {};
    cases.forEach((each, k) => {
      for (const [name, values] of Object.entries(ours(each, answers[k]))) {
        const found = values.flat();
        const expected = answers[k][name];
        expect(found.map(Number.isNaN), `${name} of case ${k}`).toEqual(
          expected.map((value) => value === null),
        );
        expectClose(
          found.map((value) => value || 0),
          expected.map(Number),
          name === 'platt' ? 1e-3 : 1e-9,
        );
        compared[name] = (compared[name] ?? 0) + 1;
      }
    });
    expect(Object.values(compared).map((count) => count >= 20)).toEqual(times(10, () => true));
  });
});
