import type { SolverName } from 'svmlab';
import type { Case, DataSpec, Goal, Job, OurRunner, PeerName, Problem, Runner } from './case.js';

const native: OurRunner = { side: 'ours', name: 'native', engine: 'native' };
const wasm: OurRunner = { side: 'ours', name: 'wasm', engine: 'wasm' };
const auto: OurRunner = { side: 'ours', name: 'svmlab', engine: 'auto' };
const oneThread: OurRunner = { ...native, name: 'one-thread', threads: 1 };
const solver = (name: SolverName): OurRunner => ({ ...native, name, solver: name });
const peers = (...names: PeerName[]) => names.map((name): Runner => ({ side: 'peers', name }));

const gaussian = (C: number, gamma: number): Problem => ({ kernel: { name: 'rbf', gamma }, C });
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
const predicts = (least?: number): Goal => ({ ...faster('native', least), measure: 'predict' });
const atMost = (runner: string, measure: Goal['measure'], most: number): Goal => ({ runner, measure, most });
const scales = faster('native', 1.7, { runner: oneThread.name });

type Draft = Omit<Case, 'group' | 'limitSeconds'>;
const group = (name: string, limitSeconds: number, drafts: Draft[]): Case[] =>
  drafts.map((draft) => ({ ...draft, group: name, limitSeconds }));

const headline = group('headline', 400, [
  {
    name: 'ijcnn1',
    data: { name: 'ijcnn1' },
    job: { kind: 'fit', problem: gaussian(32, 2), predict: true },
    runners: [native, wasm, ...peers('onedal', 'libsvm', 'libsvm-js')],
    goals: [faster('native', 10), faster('wasm', 3), predicts()],
  },
  {
    name: 'a9a',
    data: { name: 'a9a' },
    job: { kind: 'fit', problem: gaussian(1, 0.05), predict: true },
    runners: [native, wasm, ...peers('onedal', 'libsvm')],
    goals: [faster('native', 6), faster('wasm', 2), predicts()],
  },
  {
    name: 'letter',
    data: { name: 'letter' },
    job: { kind: 'fit', problem: gaussian(16, 2), predict: true },
    runners: [native, wasm, ...peers('libsvm', 'onedal')],
    goals: [faster('native', 8), faster('wasm', 3), predicts()],
  },
  {
    name: 'mnist',
    data: { name: 'mnist' },
    job: { kind: 'fit', problem: gaussian(10, 0.02), predict: true },
    runners: [native, wasm, oneThread, ...peers('onedal', 'libsvm')],
    goals: [faster('native', 4), faster('wasm', 1), predicts(2), scales],
  },
  {
    name: 'covtype-100k',
    data: covtype(100_000),
    job: { kind: 'fit', problem: gaussian(32, 32), predict: true },
    runners: [native, wasm, oneThread, ...peers('onedal', 'libsvm')],
    goals: [faster('native', 25), faster('wasm', 8), predicts(20), scales],
  },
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

const cliff = (name: string, data: DataSpec, problem: Problem, ...order: PeerName[]): Draft => ({
  name,
  data,
  job: fit(problem),
  // With a linear kernel, `auto` would solve LIBLINEAR's problem and not LIBSVM's.
  runners: [problem.kernel.name === 'linear' ? { ...native, solver: 'block' } : native, ...peers(...order)],
  goals: [faster('native', 1)],
});
const cubic: Problem = { kernel: { name: 'poly', gamma: 0.5, degree: 3, coef0: 1 }, C: 1 };
const cliffs = group('cliffs', 60, [
  cliff('small-gamma', covtype(20_000), gaussian(32, 0.01), 'onedal', 'libsvm'),
  cliff('large-c', covtype(5000), gaussian(2048, 2), 'onedal', 'libsvm'),
  cliff('polynomial', covtype(20_000), cubic, 'onedal', 'libsvm'),
  cliff('linear-kernel', covtype(20_000), linear(1), 'onedal', 'libsvm'),
  cliff('news20-gaussian', { name: 'news20', rows: 5000 }, gaussian(10, 1), 'onedal', 'libsvm'),
  cliff('news20-linear-kernel', { name: 'news20', rows: 5000 }, linear(1), 'onedal', 'libsvm'),
  cliff('duplicates', { ...covtype(1500), copies: 10 }, gaussian(32, 32), 'onedal', 'libsvm'),
  cliff('sorted', { ...covtype(12_000), arrange: 'sorted-by-class' }, gaussian(32, 32), 'onedal', 'libsvm'),
]);

const small = group('small', 20, [
  {
    name: 'heart',
    data: { name: 'heart_scale' },
    job: fit(gaussian(1, 0.1)),
    runners: [native, wasm, ...peers('libsvm', 'onedal', 'libsvm-js')],
    goals: [atMost('native', 'time', 0.01), faster('native')],
  },
  {
    name: 'heart-command',
    data: { name: 'heart_scale' },
    job: { kind: 'command', ours: ['-C', '1', '--gamma', '0.1'], theirs: ['-q', '-c', '1', '-g', '0.1'] },
    runners: [auto, ...peers('svm-train')],
    goals: [atMost('svmlab', 'time', 0.3)],
  },
]);

const againstLiblinear = (name: string, times: number): Draft[] => [
  {
    name: `${name}-dual-cd`,
    data: { name },
    job: fit({ ...linear(1), bias: false }),
    runners: [{ ...native, solver: 'dual-cd' }, { ...wasm, solver: 'dual-cd' }, ...peers('liblinear')],
    goals: [faster('native', times), faster('wasm')],
  },
  {
    name: `${name}-dual-cd-command`,
    data: { name },
    job: {
      kind: 'command',
      ours: ['--solver', 'dual-cd', '--no-bias', '-C', '1'],
      theirs: ['-q', '-s', '3', '-c', '1'],
    },
    runners: [auto, ...peers('liblinear-train')],
    goals: [faster('svmlab', 2)],
  },
];
const linearModels = group('linear', 60, [
  ...againstLiblinear('covtype', 5),
  ...againstLiblinear('news20', 3),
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
const housing: DataSpec = { name: 'california', rows: 12_000, arrange: 'scaled' };
const tasks = group('tasks', 60, [
  task({ name: 'a9a', rows: 10_000 }, { task: 'nu-svc', kernel: { name: 'rbf', gamma: 0.05 }, nu: 0.4 }),
  task(housing, { task: 'svr', ...gaussian(1, 1), epsilon: 0.1 }),
  task(housing, { task: 'nu-svr', ...gaussian(1, 1), nu: 0.5 }),
  task({ name: 'ijcnn1', rows: 20_000 }, { task: 'one-class', kernel: { name: 'rbf', gamma: 2 }, nu: 0.1 }),
]);

const search = group('search', 200, [
  {
    name: 'grid',
    data: { name: 'svmguide1', arrange: 'scaled' },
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
  headline,
  large,
  cliffs,
  small,
  linearModels,
  input,
  tasks,
  search,
  divide,
  engines,
].flat();
