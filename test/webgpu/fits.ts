/** Small exact fits on a GPU, judged in float64. */
import { expect, it } from 'vitest';
import { expectOptimal } from '../support/optimality.js';
import { maxDifference, wavy } from '../support/samples.js';

/** What every fit on an adapter warns of. */
export const warningsOn = ({ software }) =>
  software ? [expect.stringMatching(/software adapter .*swiftshader/i)] : [];
export const options = { kernel: { name: 'rbf', gamma: 0.5 }, C: 2 };

/** `fit(solver, options, data)` trains and scores the training rows, and gives { data, report, scores, predicted }. */
export function exactFits(adapter, fit) {
  const { x, y, targets } = wavy(520, { columns: 5 });
  const wide = wavy(270, { columns: 70 });
  it.each([
    ['block', options, { x, y }],
    ['dcsvm', { ...options, levels: [4] }, { x, y }],
    ['block', { ...options, task: 'svr', epsilon: 0.2 }, { x: x.slice(0, 420), y: targets.slice(0, 420) }],
    ['block', { kernel: { name: 'poly', gamma: 0.02, degree: 3, coef0: 1 }, C: 1 }, { x: wide.x, y: wide.y }],
  ])('reaches the optimum by %s with %j, and predicts', async (solver, given, data) => {
    const model = await fit(solver, given, data);
    expect(model.report).toMatchObject({ engine: 'webgpu', warnings: warningsOn(adapter) });
    const { scores } = expectOptimal(model, data, given);
    const difference = maxDifference(model.scores, scores);
    expect(difference).toBeLessThan(1e-4);
    expect(difference, 'the scores were float32, as only the device gives them').toBeGreaterThan(1e-9);
    if (!given.task) expect(model.predicted).toEqual(scores.map(Math.sign));
  });
}
