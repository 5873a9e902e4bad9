import { cuttingPlane, dualCd, newton } from '@svmlab/solvers-linear';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { awkwardProblem, awkwardShapes } from './support/awkward-problems.js';
import { hasNative } from './support/engines.js';
import { bracketOptimum, isRegression, primalOf } from './support/linear-reference.js';
import { dense, sparse, sum, times } from './support/samples.js';
import { stress } from './support/stress.js';

const solvers = {
  hinge: [dualCd, cuttingPlane],
  'squared-hinge': [dualCd, newton],
  logistic: [newton],
  'epsilon-insensitive': [dualCd],
  'squared-epsilon-insensitive': [dualCd, newton],
};
const engines = hasNative ? ['wasm', 'native'] : ['wasm'];

/** Of the objective. It covers the order of a sum, and is far below every tolerance that is asked for. */
const ROUNDING = 1e-11;

/** The binary problems or the regression behind a model, each with the number of its output. */
function problemsOf({ rows, data: { y, weights } }, { loss, C, bias, epsilon = 0 }) {
  const kept = [...y.keys()].filter((i) => weights?.[i] !== 0);
  const classes = [...new Set(y)].sort();
  const pose = (answer, output) => ({
    rows: kept.map((i) => [...rows[i], +bias]),
    y: kept.map((i) => answer(y[i])),
    cost: kept.map((i) => C * (weights?.[i] ?? 1)),
    ...{ loss, epsilon, output },
  });
  if (isRegression(loss)) return [pose(Number, 0)];
  return (classes.length === 2 ? [classes[1]] : classes)
    .map((positive, output) => pose((label) => (label === positive ? 1 : -1), output))
    .filter((problem) => problem.y.includes(1));
}

const wOf = ({ data: { weights, intercepts, features } }, output) => [
  ...weights.subarray(output * features, (output + 1) * features),
  intercepts[output],
];

/** The same problem, with each row's weight spread over so many copies that dualCd starts from a sample. */
function heightened({ rows, data: { x, y, weights } }) {
  const copies = Math.ceil(10_000 / y.filter((_, i) => weights?.[i] !== 0).length);
  const repeat = (values) => times(copies, () => values).flat();
  return {
    x: (x.kind === 'dense' ? dense : sparse)(repeat(rows)),
    y: repeat(y),
    weights: repeat(y.map((_, i) => (weights?.[i] ?? 1) / copies)),
  };
}

/** Fits with every solver and engine, and holds each report against the reference and the other fits. */
async function compare(loss, shape, { tolerance, epsilon, warm, tall }, tally) {
  const given = awkwardProblem(shape, isRegression(loss));
  const { C, bias, targetScale } = shape;
  const options = { loss, C, bias, ...(isRegression(loss) && { epsilon: epsilon * targetScale }) };
  const problems = problemsOf(given, options);
  const start = warm ? await solvers[loss][0]({ ...options, C: 1, bias: true }).fit(given.data) : undefined;
  const fits = [];
  const data = tall ? heightened(given) : given.data;
  for (const make of tall ? solvers[loss].slice(0, 1) : solvers[loss]) {
    // Asked for many digits, cutting planes take thousands of steps to stall.
    const own = { ...options, tolerance: make === cuttingPlane ? stress(1e-2, tolerance) : tolerance };
    for (const engine of engines) {
      const model = await make(own).fit(data, { engine, start, seed: shape.seed });
      expect(model.report.engine).toBe(engine);
      fits.push({ ...model.report, primals: problems.map((one) => primalOf(one, wOf(model, one.output))) });
    }
  }
  const references = await Promise.all(problems.map(bracketOptimum));
  const highs = references.map(({ high }, p) =>
    Math.min(high, ...fits.map(({ primals }) => primals[p].most)),
  );
  const sharp = references.every(({ low, high }) => high - low <= 1e-6 * high);

  for (const { solver, engine, objective, gap, stop, options, warnings, primals } of fits) {
    const said = `${solver} on ${engine}: ${stop}, with a gap of ${gap}`;
    const atMost = (a, b) => expect(a, said).toBeLessThanOrEqual(b * (1 + ROUNDING));
    atMost(sum(primals.map(({ least }) => least)), objective);
    atMost(objective, sum(primals.map(({ most }) => most)));
    primals.forEach(({ least, most }, p) => {
      atMost(least * (1 - gap), highs[p]);
      if (sharp) atMost(references[p].low, most);
    });
    expect(stop, said).toBe(gap <= options.tolerance ? 'converged' : 'stalled');
    expect(warnings.some((warning) => /stalled/.test(warning))).toBe(stop === 'stalled');
    tally.fits++;
    tally.proved += +(sharp && stop === 'converged');
  }
}

const courses = fc.record({
  tolerance: fc.constantFrom(undefined, 1e-2, 1e-7),
  epsilon: fc.constantFrom(0, 0.1, 2),
  warm: fc.constantFrom(false, false, true),
});

const narrowShapes = awkwardShapes.map((shape) => ({ ...shape, columns: 1 + (shape.columns % 6) }));

describe.each([
  ['short', awkwardShapes, stress(20, 700)],
  ['tall', narrowShapes, stress(2, 30)],
])('on %s data, no solver claims more than the reference allows', (height, shapes, numRuns) => {
  it.each(Object.keys(solvers))(
    'with the %s loss',
    async (loss) => {
      const tally = { fits: 0, proved: 0 };
      const holds = (shape, course) => compare(loss, shape, { ...course, tall: height === 'tall' }, tally);
      await fc.assert(fc.asyncProperty(shapes, courses, holds), { seed: stress(1, 2), numRuns });
      // Neither a solver that always stalls nor a reference that is always loose may pass.
      expect(tally.proved).toBeGreaterThan(0.5 * tally.fits);
    },
    stress(120_000, 3_600_000),
  );
});

it('reports the objective of its model, though rounding has moved the running scores', async () => {
  const flaws = ['duplicates', 'contradictions', 'constant column'];
  const cells = { flaws, noise: 0.3, density: 1, scale: 100, spread: 6, shift: 0, storage: 'float32' };
  const shape = { ...cells, seed: 8, rows: 8, columns: 8, classes: 3, weights: 'wild', C: 1e6, bias: true };
  await compare('hinge', shape, { tolerance: 1e-7 }, { fits: 0, proved: 0 });
});
