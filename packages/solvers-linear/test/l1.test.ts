import { serialize } from '@svmlab/model';
import { newton } from '@svmlab/solvers-linear';
import { describe, expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { dense, sparse, sum, times } from '../../../test/support/samples.js';
import { dot, isRegression, linearData, losses, primalOf } from './support.js';

/** The largest violation of the optimality conditions, with each loss's slope taken by a difference. */
function violationOf(model, { x, y, weights }) {
  const { loss, C, epsilon, intercept, bias } = model.report.options;
  const { features, intercepts } = model.data;
  const ofOutput = (b, output) => {
    const w = [...model.data.weights.subarray(output * features, (output + 1) * features), b];
    const positive = model.classes[intercepts.length === 1 ? 1 : output];
    const rows = x.map((row) => [...row, Number(bias)]);
    const slopes = rows.map((row, i) => {
      const answer = isRegression(loss) ? y[i] : y[i] === positive ? 1 : -1;
      const at = (shift) => losses[loss](answer, dot(row, w) + shift, epsilon);
      return (C * (weights?.[i] ?? 1) * (at(1e-6) - at(-1e-6))) / 2e-6;
    });
    return w.map((weight, j) => {
      const slope = sum(rows.map((row, i) => slopes[i] * row[j]));
      const price = j === features && intercept === 'free' ? 0 : 1;
      return weight === 0 ? Math.abs(slope) - price : Math.abs(slope + price * Math.sign(weight));
    });
  };
  return Math.max(...Array.from(intercepts, ofOutput).flat());
}

const shapes = [
  ['tall', { rows: 200, columns: 8 }, dense],
  ['wide', { rows: 50, columns: 150 }, dense],
  ['wide float32', { rows: 50, columns: 150 }, (x) => dense(x, Float32Array)],
  ['sparse', { rows: 90, columns: 520, zeros: 0.95 }, sparse],
];
const settings = [
  [{ loss: 'squared-hinge' }, 2],
  [{ loss: 'squared-hinge', bias: false, C: 5 }, 3],
  [{ loss: 'logistic', intercept: 'free', C: 3 }, 2],
  [{ loss: 'squared-epsilon-insensitive', intercept: 'free', C: 0.5 }, 0],
];

describeOnEngines('the L1 penalty', (engine) => {
  describe.each(shapes)('on %s rows', (_, shape, toMatrix) => {
    it.each(settings)('meets the optimality conditions with %j', async (options, classes) => {
      const made = linearData({ ...shape, classes });
      const x = made.x.map((row) => row.map(Math.fround));
      const data = { x, y: made.y, weights: times(shape.rows, (i) => 0.5 + (i % 3)) };
      const learner = newton({ ...options, penalty: 'l1', tolerance: 1e-7 });
      const model = await learner.fit({ ...data, x: toMatrix(x) }, { engine, threads: 1 });
      expect(model.report.stop).toBe('converged');
      expect(violationOf(model, data)).toBeLessThan(1e-4);
      expect(model.report.objective / primalOf(model, data)).toBeCloseTo(1, 9);
    });
  });
});

describe('the L1 penalty', () => {
  const data = linearData({ rows: 150, columns: 600, zeros: 0.9 });
  const fit = (options, run) => newton({ penalty: 'l1', loss: 'squared-hinge', ...options }).fit(data, run);

  it('brackets the optimum when it stops early', async () => {
    const { objective: best } = (await fit({ tolerance: 1e-9 })).report;
    for (const { report } of [await fit({ tolerance: 0.3 }), await fit({}, { timeLimit: 1e-6 })]) {
      expect(report.objective).toBeGreaterThan(best);
      expect(report.objective * (1 - report.gap)).toBeLessThanOrEqual(best);
    }
  });

  it('keeps fewer features as C falls, in a file that holds only those', async () => {
    const models = [await fit({ C: 1 }), await fit({ C: 0.08 }), await fit({ C: 1e-4 })];
    const [many, few, none] = models.map((model) => model.data.weights.filter(Boolean).length);
    expect([many < 150, few < many / 2, few > 0, none]).toEqual([true, true, true, 0]);
    expect(serialize(models[1]).length).toBeLessThan(400 + 11 * few);
  });

  it('goes on from a model in fewer steps', async () => {
    const start = await fit({ C: 1 });
    const warm = await fit({ C: 1.05 }, { start });
    const cold = await fit({ C: 1.05 });
    expect(warm.report.steps).toBeLessThan(cold.report.steps);
    expect(warm.report.objective / cold.report.objective).toBeCloseTo(1, 3);
  });

  it.each(['logistic', 'squared-hinge'])(
    'solves %s on unscaled, repeated and empty columns',
    async (loss) => {
      const { x, y } = linearData({ rows: 300 });
      const hard = { x: x.map(([a, b, c, d]) => [1e4 * a + 1e5, b / 1e3, c, c, +(d > 0), +(d <= 0), 0]), y };
      const model = await newton({ penalty: 'l1', loss, C: 100, tolerance: 1e-4 }).fit(hard);
      expect(model.report.stop).toBe('converged');
      expect(model.report.objective / primalOf(model, hard)).toBeCloseTo(1, 8);
    },
  );
});
