/**
 * What each solver asks of its engine on fixed problems. The figures are counts and not times, so they hold on any machine.
 * A change that moves one by more than the slack, either way, records the new figure here.
 */
import { rbf } from '@svmlab/kernels';
import { describe, expect, it, vi } from 'vitest';
// The sources, because an import can be replaced only in a module that Vitest loads itself.
import { dcsvm, dcsvmEarly } from '../packages/dcsvm/src/index.js';
import { block, smo } from '../packages/solvers-kernel/src/index.js';
import { dualCd, newton } from '../packages/solvers-linear/src/index.js';
import { archipelago, ring, sparse, wavy } from './support/samples.js';

const SLACK = 1.3;

const counts = vi.hoisted(() => new Map());

vi.mock(
  '@svmlab/solvers-kernel/fitting',
  () => import('../packages/solvers-kernel/src/contracts/fitting.js'),
);
vi.mock('@svmlab/engine/workspaces', async (original) => {
  const add = (name, amount) => counts.set(name, (counts.get(name) ?? 0) + amount);
  const counted =
    (name, routine, amountOf) =>
    (...args) => {
      add(name, amountOf(...args));
      return routine(...args);
    };
  const pairs = (targets, sources) => targets.length * sources.length;

  const countKernel = (workspace) => ({
    ...workspace,
    product: counted('kernelValues', workspace.product, pairs),
    block: counted('kernelValues', workspace.block, pairs),
    solveBlock: counted('blocks', workspace.solveBlock, () => 1),
  });

  /** A pass reads as many rows as the matrix has. */
  function countPasses(held, all, own = all) {
    const passes = (_, __, rows) => (rows?.length ?? own) / all;
    const products = ({ score, add }) => ({
      score: counted('passes', score, passes),
      add: counted('passes', add, passes),
    });
    return {
      ...products(held),
      squares: products(held.squares),
      outerProducts: counted('passes', held.outerProducts, (_, rows) => rows.length / all),
      select: (rows) => countPasses(held.select(rows), all, rows.length),
      descent(...args) {
        const descent = held.descent(...args);
        function sweep(plan) {
          const found = descent.sweep(plan);
          add('passes', found.visits / all);
          return found;
        }
        return { ...descent, sweep };
      },
    };
  }

  const real = await original();
  async function loadEngine(...choice) {
    const engine = await real.loadEngine(...choice);
    return {
      ...engine,
      hold(x, ...rest) {
        const held = engine.hold(x, ...rest);
        return { ...held, rows: countPasses(held.rows, x.rows) };
      },
    };
  }
  const withWorkspace = (wanted, job, work) =>
    real.withWorkspace(wanted, job, (workspace, ...places) => work(countKernel(workspace), ...places));
  return { ...real, loadEngine, withWorkspace };
});

const onThisThread = { submit: async (task, input, job) => task.run(input, job) };

async function workOf(learner, data) {
  counts.clear();
  const { report } = await learner.fit(data, { engine: 'wasm', threads: 1, executor: onThisThread });
  return { steps: report.steps, ...Object.fromEntries(counts) };
}

function expectWork(work, recorded) {
  expect(Object.keys(work).sort()).toEqual(Object.keys(recorded).sort());
  for (const [name, count] of Object.entries(recorded)) {
    expect(work[name], `${name} rose`).toBeLessThan(count * SLACK);
    expect(work[name], `${name} fell`).toBeGreaterThan(count / SLACK);
  }
}

const kernel = rbf({ gamma: 0.5 });
const few = wavy(600);
const many = wavy(8000);
const noisy = wavy(3000, { columns: 6, noise: 2 });
const curve = wavy(2500);
const tall = wavy(5000, { columns: 20 });
const words = wavy(2000, { columns: 500, density: 0.05 });
const wide = { x: sparse(words.x), y: words.y };

const cases = [
  ['block, on few rows', block({ kernel, C: 10 }), few, { steps: 1130, blocks: 1, kernelValues: 10_900 }],
  [
    'block, shrinking',
    block({ kernel, C: 10 }),
    many,
    { steps: 32_500, blocks: 36, kernelValues: 35_300_000 },
  ],
  [
    'block, with most variables free',
    block({ kernel, C: 30 }),
    noisy,
    { steps: 52_500, blocks: 9, kernelValues: 17_900_000 },
  ],
  [
    'block, on islands',
    block({ kernel: rbf({ gamma: 16 }), C: 10 }),
    archipelago(9000, 4),
    { steps: 1290, blocks: 20, kernelValues: 956_000 },
  ],
  ['block, on many classes', block({ kernel }), ring(1500, 5), { steps: 1540 }],
  [
    'block, in a regression',
    block({ task: 'svr', kernel }),
    { x: curve.x, y: curve.targets },
    { steps: 24_300, blocks: 43, kernelValues: 18_500_000 },
  ],
  [
    'block, with two sums',
    block({ task: 'nu-svc', kernel, nu: 0.3 }),
    curve,
    { steps: 1310, blocks: 1, kernelValues: 1_930_000 },
  ],
  [
    'dcsvm',
    dcsvm({ kernel, C: 10, levels: [16, 4] }),
    many,
    { steps: 19_800, blocks: 25, kernelValues: 48_700_000 },
  ],
  [
    'dcsvm-early',
    dcsvmEarly({ kernel, C: 10, clusters: 8 }),
    many,
    { steps: 7880, blocks: 9, kernelValues: 11_300_000 },
  ],
  ['smo', smo({ kernel, C: 10 }), few, { steps: 1300, kernelValues: 306_000 }],
  ['dual-cd, on tall rows', dualCd(), tall, { steps: 224_000, passes: 59 }],
  ['dual-cd, on wide rows', dualCd(), wide, { steps: 152_000, passes: 88 }],
  ['newton, on tall rows', newton(), tall, { steps: 3, passes: 17 }],
  ['newton, on wide rows', newton({ loss: 'logistic' }), wide, { steps: 4, passes: 22 }],
];

describe('the work of', () => {
  it.each(cases)('%s is as recorded', async (_, learner, data, recorded) =>
    expectWork(await workOf(learner, data), recorded),
  );

  it('a fit that does twice as much is refused', async () => {
    const [, learner, data, recorded] = cases[0];
    const twice = { fit: (...args) => learner.fit(...args).then(() => learner.fit(...args)) };
    const work = await workOf(twice, data);
    expect(() => expectWork(work, recorded)).toThrow(/rose/);
  });
});
