import type { SolverName } from 'svmlab';
import type { Case, DataSpec, Goal, Job, OurRunner, PeerName, Problem, Runner } from './case.js';

const native: OurRunner = { side: 'ours', name: 'native', engine: 'native' };
const wasm: OurRunner = { side: 'ours', name: 'wasm', engine: 'wasm' };
const auto: OurRunner = { side: 'ours', name: 'svmlab', engine: 'auto' };
const oneThread: OurRunner = { ...native, name: 'one-thread', threads: 1 };
const solver = (name: SolverName): OurRunner => ({ ...native, name, solver: name });
const peers = (...names: PeerName[]) => names.map((name): Runner => ({ side: 'peers', name }));

const gaussian = (C: number, gamma: number): Problem => ({ kernel: { name: 'rbf', gamma }, C });
const regression = (C: number, gamma: number): Problem => ({
  task: 'svr',
  ...gaussian(C, gamma),
  epsilon: 0.1,
});
const linear = (C: number): Problem => ({ kernel: { name: 'linear' }, C });
const fit = (problem: Problem): Job => ({ kind: 'fit', problem });
const covtype = (rows?: number): DataSpec => ({ name: 'covtype', rows });
const powersOfTwo = (from: number, count: number) =>
  Array.from({ length: count }, (_, k) => 2 ** (from + 2 * k));

const faster = (runner: string, least?: number, against: Goal['against'] = 'peers'): Goal => ({
  runner,
  measure: 'time',
  against,
  least,
});
const atMost = (runner: string, measure: Goal['measure'], most: number): Goal => ({ runner, measure, most });

const SPARSE = ['sector', 'news20'];

type Draft = Omit<Case, 'group' | 'limitSeconds'>;
const group = (name: string, limitSeconds: number, drafts: Draft[]): Case[] =>
  drafts.map((draft) => ({ ...draft, group: name, limitSeconds }));

/** The first fit on each CPU engine, beside those peers that can be the fastest. */
function race(name: string, data: DataSpec, problem: Problem, times: number, ...rivals: PeerName[]): Draft {
  return {
    name,
    data,
    job: fit(problem),
    runners: [native, wasm, ...peers(...rivals)],
    goals: [faster('native', times), faster('wasm', SPARSE.includes(data.name) ? undefined : 2)],
  };
}

const kernelFits = group('kernel', 400, [
  race('a9a-c100', { name: 'a9a' }, gaussian(100, 0.05), 10, 'onedal'),
  race('intents', { name: 'intents' }, gaussian(10, 1), 4, 'libsvm', 'onedal'),
  race('kin40k', { name: 'kin40k' }, regression(10, 0.125), 25, 'onedal'),
  race('sector', { name: 'sector' }, gaussian(10, 1), 8, 'onedal'),
  race('cod-rna', { name: 'cod-rna' }, gaussian(32, 2), 12, 'onedal'),
  race('ijcnn1', { name: 'ijcnn1' }, gaussian(32, 2), 10, 'onedal', 'libsvm'),
  race('a9a', { name: 'a9a' }, gaussian(1, 0.05), 8, 'onedal'),
  race('letter', { name: 'letter' }, gaussian(16, 2), 8, 'libsvm', 'onedal'),
  race('mnist', { name: 'mnist' }, gaussian(10, 0.02), 6, 'onedal'),
  race('covtype-100k', covtype(100_000), gaussian(32, 32), 70, 'onedal'),
]);

const linearRace = (name: string, times: number): Draft => ({
  name: `${name}-linear`,
  data: { name },
  job: fit({ ...linear(1), bias: false }),
  runners: [{ ...native, solver: 'dual-cd' }, { ...wasm, solver: 'dual-cd' }, ...peers('liblinear')],
  goals: [faster('native', times), faster('wasm')],
});
const linearFits = group('linear', 60, [linearRace('covtype', 6), linearRace('news20', 4)]);

const kinds = group('kinds', 120, [
  race('images', { name: 'images', rows: 15_000 }, gaussian(10, 1), 4, 'onedal'),
  race('image-halves', { name: 'image-halves', rows: 15_000 }, gaussian(10, 1), 4, 'onedal'),
  race('colours', { name: 'colours', rows: 60_000 }, gaussian(10, 10), 10, 'onedal', 'libsvm'),
  race('adult', { name: 'adult', rows: 12_000 }, gaussian(100, 0.05), 6, 'onedal', 'libsvm'),
  race('housing', { name: 'housing', rows: 10_000 }, regression(100, 0.1), 6, 'onedal', 'libsvm'),
  race('wine', { name: 'wine' }, regression(1000, 0.1), 6, 'libsvm', 'onedal'),
]);

const tiny = (name: string, data: DataSpec, problem: Problem): Draft => ({
  name: `tiny-${name}`,
  data,
  job: fit(problem),
  runners: [native, ...peers('libsvm')],
  goals: [{ ...faster('native', 1), measure: 'warm' }],
});
const small = group('small', 20, [
  tiny('heart', { name: 'heart_scale' }, gaussian(1, 0.1)),
  tiny('cod-rna', { name: 'cod-rna', rows: 100 }, gaussian(32, 2)),
  tiny('letter', { name: 'letter', rows: 500 }, gaussian(16, 2)),
  tiny('kin40k', { name: 'kin40k', rows: 900 }, regression(10, 0.125)),
  {
    name: 'heart-command',
    data: { name: 'heart_scale' },
    job: { kind: 'command', ours: [], theirs: [] },
    runners: [auto, ...peers('empty-node')],
    goals: [faster('svmlab', 1 / 2.5)],
  },
]);

/** What runs when no case is named. */
export const suite: readonly Case[] = [kernelFits, linearFits, kinds, small].flat();

/** C from 0.1 to 10,000, and γ from a hundredth of its usual value to a hundred times it. */
function plane(name: string, usualGamma: number, problem = gaussian): Draft {
  const problems = [0.1, 1, 10, 100, 1000, 10_000].flatMap((C) =>
    [0.01, 0.1, 1, 10, 100].map((factor) => problem(C, Number((factor * usualGamma).toPrecision(3)))),
  );
  return {
    name: `sweep-${name}`,
    data: { name, rows: 3000 },
    job: { kind: 'sweep', problems },
    runners: [native, ...peers('onedal', 'libsvm')],
    goals: [],
  };
}
const sweeps = group('sweep', 2, [
  plane('a9a', 0.05),
  plane('cod-rna', 2),
  plane('covtype', 1),
  plane('kin40k', 0.125, regression),
]);

const predicting = (name: string, data: DataSpec, problem: Problem, times?: number): Draft => ({
  name: `predict-${name}`,
  data,
  job: { kind: 'fit', problem, predict: true },
  runners: [native, oneThread, ...peers('onedal')],
  goals: [
    { ...faster('native', times), measure: 'predict' },
    faster('native', 1.7, { runner: oneThread.name }),
  ],
});
const more = group('more', 400, [
  predicting('mnist', { name: 'mnist' }, gaussian(10, 0.02), 2),
  predicting('covtype', covtype(50_000), gaussian(32, 32), 20),
  race('ijcnn1-js', { name: 'ijcnn1' }, gaussian(32, 2), 10, 'libsvm-js'),
]);

/** No peer finishes all of covtype in a bearable time, so the yardstick is oneDAL on about a fifth of the rows. */
const yardstick = { case: 'covtype-100k', runner: 'onedal' };
const large = group('large', 400, [
  {
    name: 'covtype-all',
    data: covtype(),
    job: { kind: 'fit', problem: gaussian(32, 32), predict: true, audit: 'optimality' },
    runners: [native, { ...solver('dcsvm-early'), approximate: true }],
    goals: [
      faster('native', 4, yardstick),
      atMost('native', 'memory', 1000),
      faster('dcsvm-early', 16, yardstick),
    ],
  },
]);

/** With a linear kernel, `auto` would solve LIBLINEAR's problem and not LIBSVM's. */
const otherKernel = (name: string, data: DataSpec, problem: Problem): Draft => ({
  name,
  data,
  job: fit(problem),
  runners: [{ ...native, solver: 'block' }, ...peers('onedal', 'libsvm')],
  goals: [faster('native', 1)],
});
const kernels = group('other-kernels', 60, [
  otherKernel('cubic', covtype(20_000), { kernel: { name: 'poly', gamma: 0.5, degree: 3, coef0: 1 }, C: 1 }),
  otherKernel('linear-kernel', covtype(20_000), linear(1)),
  otherKernel('news20-linear-kernel', { name: 'news20', rows: 5000 }, linear(1)),
]);

const stream: Job = { kind: 'stream', lambda: 1e-4 };
const input = group('input', 120, [
  ...['covtype', 'news20'].map((name): Draft => ({
    name: `${name}-read`,
    data: { name },
    job: { kind: 'read' },
    runners: [auto],
    goals: [{ runner: 'svmlab', measure: 'rate', least: 150 }],
  })),
  {
    name: 'covtype-command',
    data: covtype(),
    job: {
      kind: 'command',
      ours: ['--solver', 'dual-cd', '--no-bias', '-C', '1'],
      theirs: ['-q', '-s', '3', '-c', '1'],
    },
    runners: [auto, ...peers('liblinear-train')],
    goals: [faster('svmlab', 2)],
  },
  {
    name: 'stream-10',
    data: { ...covtype(), copies: 10 },
    job: stream,
    runners: [auto],
    goals: [atMost('svmlab', 'memory', 250)],
  },
  {
    name: 'stream-1',
    data: covtype(),
    job: stream,
    runners: [auto],
    // Ten times the rows take ten times as long, give or take a tenth for noise.
    goals: [
      { runner: 'svmlab', measure: 'time', against: { case: 'stream-10', runner: 'svmlab' }, most: 11 },
    ],
  },
]);

const task = (data: DataSpec, problem: Problem): Draft => ({
  name: problem.task!,
  data,
  job: { kind: 'fit', problem, audit: 'objective' },
  runners: [native, wasm, ...peers('libsvm')],
  goals: [faster('native', 1), faster('wasm')],
});
const tasks = group('tasks', 60, [
  task({ name: 'a9a', rows: 10_000 }, { task: 'nu-svc', kernel: { name: 'rbf', gamma: 0.05 }, nu: 0.4 }),
  task({ name: 'housing', rows: 12_000 }, { task: 'nu-svr', ...gaussian(1, 0.1), nu: 0.5 }),
  task({ name: 'ijcnn1', rows: 20_000 }, { task: 'one-class', kernel: { name: 'rbf', gamma: 2 }, nu: 0.1 }),
]);

const search = group('search', 200, [
  {
    name: 'grid',
    data: { name: 'svmguide1', scaled: true },
    job: { kind: 'grid', grid: { C: powersOfTwo(-5, 11), gamma: powersOfTwo(-15, 10) }, folds: 5 },
    runners: [native, ...peers('gridsearchcv')],
    goals: [faster('native', 10)],
  },
]);

const divided = (name: string, data: DataSpec, C: number, gamma: number): Draft => ({
  name,
  data,
  job: fit(gaussian(C, gamma)),
  runners: [solver('block'), solver('dcsvm')],
  goals: [faster('dcsvm', undefined, { runner: 'block' })],
});
const divide = group('divide', 200, [
  ...[1, 32, 256].flatMap((C) =>
    [2, 32].map((gamma) => divided(`divide-c${C}-g${gamma}`, covtype(50_000), C, gamma)),
  ),
  divided('divide-ijcnn1', { name: 'ijcnn1' }, 32, 2),
  divided('divide-100k-g2', covtype(100_000), 32, 2),
  divided('divide-all', covtype(), 32, 32),
]);

const engines = group('engines', 20, [
  { name: 'peak', job: { kind: 'peak' }, runners: peers('sgemm'), goals: [] },
  ...[10, 54, 784].map((features): Draft => ({
    name: `product-${features}`,
    job: { kind: 'product', features },
    runners: [native, wasm],
    goals: [],
  })),
]);

export const cases: readonly Case[] = [
  suite,
  sweeps,
  more,
  large,
  kernels,
  input,
  tasks,
  search,
  divide,
  engines,
].flat();
