/**
 * Every exact kernel solver, on every engine, on random problems. Each model is judged by the optimality conditions in
 * plain float64, and set beside the interior-point solver's. `SVMLAB_STRESS=1` tries many more, from a fresh seed.
 */
import { Session } from 'node:inspector/promises';
import { dcsvm } from '@svmlab/dcsvm';
import { block, interiorPoint, smo } from '@svmlab/solvers-kernel';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { solveExactly } from '../packages/solvers-kernel/dist/block/task.js';
import { specs } from '../packages/solvers-kernel/dist/contracts/specs.js';
import { solveEach } from '../packages/solvers-kernel/dist/dual/task.js';
import { solveInParallel } from '../packages/solvers-kernel/dist/parallel-blocks/solver.js';
import { fitWith, kernelLearner } from '../packages/solvers-kernel/dist/fit/learner.js';
import { toSettings } from '../packages/solvers-kernel/dist/fit/options.js';
import { describeOnEngines } from './support/engines.js';
import { judge, kernelValue } from './support/optimality.js';
import { cook, plainRecipe, recipes } from './support/random-problems.js';
import { maxDifference, sum } from './support/samples.js';
import { stress } from './support/stress.js';
import { describeWithAdapter } from './webgpu/adapter.js';

/** Keeps all the work on this thread, and notes its kinds, which show the paths that a fit took. */
const kindsOfWork = new Set();
const executor = {
  async submit(task, input, job) {
    kindsOfWork.add(task.name);
    if (task.name === 'islandTask' && input.problem.sums.length > 0) kindsOfWork.add('quota');
    if (task.name === 'productTask' && input.coefficients.columns > 1) kindsOfWork.add('scales');
    return task.run(input, job);
  },
};

async function expectWork(kinds, work) {
  kindsOfWork.clear();
  await work();
  expect([...kindsOfWork]).toEqual(expect.arrayContaining(kinds));
}

function learnerOf(solve) {
  const task = { run: solveEach((problem, job) => solve(problem, { ...job, executor })) };
  return (options) => kernelLearner('inner', toSettings(specs.block, options), fitWith(task));
}

const thirds = ({ x }) => new Int32Array(x.rows).map((_, row) => row % 3);
const oneSum = ['svc', 'svr', 'one-class'];

/** Islands and parallel blocks are for thousands of rows, so for a few they are called by name. */
const solvers = {
  block: { make: block },
  // SMO zigzags for millions of steps where C is large.
  smo: { make: (options) => smo({ ...options, steps: 10_000 }) },
  'interior-point': { make: interiorPoint },
  dcsvm: { make: (options) => dcsvm({ ...options, levels: [6, 2] }), tasks: ['svc'] },
  islands: {
    make: learnerOf((problem, job) => solveExactly(problem, job, 2)),
    tasks: oneSum,
  },
  'parallel blocks': {
    make: learnerOf((problem, job) => solveInParallel(problem, thirds(problem), job)),
    tasks: oneSum,
  },
};

const diagonalOf = ({ sample: { x }, options: { kernel } }) =>
  x.map((u, i) => (kernel.name === 'precomputed' ? u[i] : kernelValue(kernel, u, u)));

/** The tolerance as it is documented: scaled down where the problem's own scale is under 1. */
function toleranceOf({ sample: { y, weights }, options: { task, nu, tolerance } }) {
  if (task === 'svc') return tolerance;
  const targets = y.filter((_, i) => weights[i] > 0);
  const scale = task.endsWith('svr') ? Math.max(...targets) - Math.min(...targets) : nu * sum(weights);
  return tolerance * Math.min(1, scale || 1);
}

/** Whether rounding the rows and the sums to float64 could move a gradient by a hundredth of the tolerance. */
function isIllConditioned(problem) {
  const { sample, options } = problem;
  const { kernel, C = 1 } = options;
  const farthest = Math.max(...sample.x.map((row) => Math.hypot(...row)));
  const size =
    kernel.name === 'rbf' ? 1 + Math.sqrt(kernel.gamma) * farthest : Math.max(...diagonalOf(problem));
  return Number.EPSILON * size * C * sum(sample.weights) > toleranceOf(problem) / 100;
}

/** Asserts that a model which says `converged` is optimal, and that one which does not has a reason. */
function expectHonest(name, model, problem) {
  const { sample, options } = problem;
  const { stop, objective } = model.report;
  const verdict = judge(model.data, sample, options);
  if (stop !== 'converged') {
    if (stop !== 'budget')
      expect([stop, isIllConditioned(problem)], `${name}: stop`).toEqual(['stalled', true]);
    return undefined;
  }
  const tolerance = toleranceOf(problem);
  // The judge rounds too, but that excuses no more than one further tolerance.
  const allowed = tolerance + Math.min(tolerance, verdict.rounding);
  // A one-class model moves its boundary just past the rows that lie on it.
  const shift = options.task === 'one-class' ? allowed + 2e-6 * Math.abs(model.data.intercepts[0]) : 0;
  expect(verdict.infeasibility, `${name}: infeasibility`).toBeLessThan(1e-9);
  expect(verdict.gap, `${name}: gap`).toBeLessThanOrEqual(allowed);
  expect(verdict.biasError, `${name}: bias`).toBeLessThanOrEqual(2 * allowed + shift);
  // The objective is half of β times a gradient whose error is within the tolerance.
  const slack = (verdict.mass * verdict.unit * allowed) / 2 + 1e-9 * Math.abs(objective);
  expect(Math.abs(objective - verdict.objective), `${name}: objective`).toBeLessThanOrEqual(slack);
  return { ...verdict, model, allowed };
}

/**
 * Between two points whose gaps are g and h, with Δ the difference of their β, convexity gives ΔᵀKΔ ≤ (g + h) Σ|Δ|. Their
 * objectives differ by no more, and their scores at a row x, less the bias, by no more than √(K(x, x) ΔᵀKΔ).
 */
function expectAlike(name, problem, ...pair) {
  const [ours, theirs] = pair.map(({ model, beta, unit, objective }) => ({
    beta: beta.map((value) => value / unit),
    objective: objective / unit ** 2,
    scores: model.decision(problem.data.x).values.map((score) => (score - model.data.intercepts[0]) / unit),
  }));
  const distance = sum(ours.beta.map((value, i) => Math.abs(value - theirs.beta[i])));
  const rounding = sum(pair.map(({ rounding, mass, unit }) => 100 * (rounding + 1e-16) * (1 + mass / unit)));
  const most =
    2 * sum(pair.map(({ allowed }) => allowed)) * distance + rounding + 1e-9 * Math.abs(theirs.objective);
  expect(Math.abs(ours.objective - theirs.objective), `${name}: objectives`).toBeLessThanOrEqual(most);
  const apart = Math.sqrt(Math.max(...diagonalOf(problem)) * most);
  expect(maxDifference(ours.scores, theirs.scores), `${name}: scores`).toBeLessThanOrEqual(apart);
}

/** A rough model of the same task, with other weights and another kernel. */
function misleadingStart({ data, options }) {
  const kernel = options.kernel.name === 'precomputed' ? options.kernel : { name: 'rbf' };
  const rough = { ...options, kernel, tolerance: 0.5, ...(options.nu && { nu: 1 / data.y.length }) };
  return block(rough).fit({ ...data, weights: undefined }, { executor });
}

/** Gives the report of every fit. */
async function check(learners, traits, { engine, runs, compare = true, workers }) {
  const reports = [];
  const property = fc.asyncProperty(recipes(traits), async (recipe) => {
    const problem = cook(recipe);
    const { data, options } = problem;
    const start = recipe.warm ? await misleadingStart(problem) : undefined;
    const exact = compare && interiorPoint({ ...options, tolerance: options.tolerance / 10 });
    const tighter = { ...problem, options: exact.options };
    const reference = exact && expectHonest('reference', await exact.fit(data, { executor }), tighter);
    for (const [name, { make, tasks }] of Object.entries(learners)) {
      if (tasks && !tasks.includes(options.task)) continue;
      const model = await make(options).fit(data, { engine, start, executor: { ...executor, workers } });
      const verdict = expectHonest(name, model, problem);
      if (verdict && reference) expectAlike(name, problem, verdict, reference);
      reports.push(model.report);
    }
  });
  // Each engine meets other problems. A smaller recipe makes other rows, so shrinking would only lose time.
  const seed = stress({ wasm: 1, native: 2, webgpu: 3 }[engine], undefined);
  await fc.assert(property, { numRuns: runs, seed, endOnFailure: true });
  return reports;
}

/** The names of the solvers' functions that ran, by V8's own counters, which slow everything down. */
async function callsDuring(work) {
  const session = new Session();
  session.connect();
  try {
    await session.post('Profiler.enable');
    await session.post('Profiler.startPreciseCoverage', { callCount: true });
    await work();
    const { result } = await session.post('Profiler.takePreciseCoverage');
    return result
      .filter(({ url }) => url.includes('solvers-kernel/dist'))
      .flatMap(({ functions }) => functions.filter(({ ranges }) => ranges[0].count > 0))
      .map(({ functionName }) => functionName);
  } finally {
    session.disconnect();
  }
}

const shareOf = (reports, test) => reports.filter(test).length / reports.length;
const converged = ({ stop }) => stop === 'converged';

/** On thousands of rows, the extremes of scale take minutes to be given up on. */
const large = {
  columns: [2, 3, 5],
  kernel: ['rbf'],
  C: [0.1, 3, 100],
  narrowness: [0.3, 3],
  weights: ['none', 'counts', 'mild'],
  offset: [0, 100],
  targetScale: [1],
  nu: [0.2, 0.5],
  noise: [0.05, 0.3],
  tolerance: [1e-3, 1e-3, 1e-5],
  density: [1],
};
const tooManyForOneBlock = [3050, 3400];
const archipelago = { kernel: ['rbf'], kinds: [3, 5], task: oneSum, outlier: [false], emptyRows: [false] };

/** `effort` scales the number of problems. */
function properties(engine, effort) {
  const runs = (quick, long) => Math.ceil(effort * stress(quick, long));
  const ranOnEngine = (report) => report.engine.startsWith(engine);

  describe('on a few rows', { timeout: stress(120_000, 3e6) }, () => {
    it('every solver finds the optimum, or rightly says that it cannot', async () => {
      const reports = await check(solvers, { rows: [2, 50] }, { engine, runs: runs(80, 1000) });
      expect(shareOf(reports, converged)).toBeGreaterThan(0.8);
      // A GPU is given no float64 work, and so none of SMO's or the interior-point solver's.
      expect(shareOf(reports, ranOnEngine)).toBeGreaterThan(engine === 'webgpu' ? 0.2 : 0.99);
    });

    it('islands share out their sum', () =>
      expectWork(['quota'], () =>
        check(
          { islands: solvers.islands },
          { rows: [20, 80], ...archipelago },
          { engine, runs: runs(20, 300) },
        ),
      ));
  });

  describe('on thousands of rows', { timeout: stress(120_000, 3e6) }, () => {
    async function expectAllSolved(learners, traits, how) {
      const reports = await check(learners, { ...large, ...traits }, { engine, compare: false, ...how });
      expect(reports.filter((report) => !converged(report))).toEqual([]);
      expect(reports.some(ranOnEngine)).toBe(true);
    }

    it('the block solver ends optimal on every row', () =>
      expectAllSolved({ block: solvers.block }, { rows: tooManyForOneBlock }, { runs: runs(3, 40) }));

    it('DC-SVM goes up its levels, and spreads the last over workers', () =>
      expectWork(['centresTask', 'scales'], () =>
        expectAllSolved(
          { dcsvm: solvers.dcsvm },
          {
            rows: [1500, 2000],
            task: ['svc'],
            kernel: ['rbf', 'rbf', 'linear'],
            offset: [0],
            scale: [1],
            warm: [false],
          },
          { runs: runs(2, 20), workers: 3 },
        ),
      ));
  });
}

describeOnEngines('the exact solvers', (engine) => properties(engine, 1));
describeWithAdapter('the exact solvers (webgpu)', () => properties('webgpu', 0.2));

it.each([
  [
    'smo',
    'keeps its sum on the way down from a far larger start',
    {
      seed: 807924,
      rows: 5,
      columns: 120,
      task: 'svc',
      kernel: 'linear',
      narrowness: 1,
      C: 10 ** -0.5,
      storage: 'float32',
      density: 0.5,
      weights: 'counts',
      scale: 1e5,
      offset: 1e7,
      kinds: 2,
      warm: true,
    },
  ],
  [
    'interior-point',
    "reports its model's own objective",
    {
      seed: 143905,
      rows: 38,
      columns: 3,
      C: 10 ** -0.5,
      tolerance: 0.1,
      density: 0.5,
      weights: 'counts',
      targetScale: 10 ** -3.5,
    },
  ],
  [
    'interior-point',
    'leaves no trace of a vector where none is needed',
    {
      seed: 435872,
      rows: 54,
      columns: 1,
      C: 10 ** -2.5,
      epsilon: 1,
      tolerance: 1e-4,
      density: 0.5,
      kinds: 3,
      contradictions: true,
    },
  ],
])('%s %s', async (name, _, traits) => {
  const problem = cook({ ...plainRecipe, ...traits });
  const start = traits.warm ? await misleadingStart(problem) : undefined;
  const model = await solvers[name].make(problem.options).fit(problem.data, { start });
  expect(expectHonest(name, model, problem), 'converged').toBeDefined();
});

it('the large problems are solved in blocks, with most rows set aside', async () => {
  // Repeated rows would be merged, and those of weight 0 left out.
  const whole = {
    duplicates: [false],
    contradictions: [false],
    emptyRows: [false],
    density: [1],
    weights: ['none'],
  };
  const traits = { ...large, ...whole, rows: tooManyForOneBlock, task: ['svc'], C: [3] };
  const [recipe] = fc.sample(recipes(traits), { seed: 1 });
  const { data, options } = cook(recipe);
  const calls = await callsDuring(() => block(options).fit(data, { executor }));
  expect(calls).toEqual(expect.arrayContaining(['takeViolators', 'splitBySlack']));
});
