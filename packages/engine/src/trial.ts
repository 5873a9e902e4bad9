/**
 * An instruction set that has never run on real hardware is used only after a trial on this processor: a few small
 * problems, through each form of row and both precisions, must give what WebAssembly gives. Its answers are recorded
 * here, since compiling it would take longer than the trial.
 */
import type { Job, Matrix } from '@svmlab/core';
import { range, sharedWord, sum } from '@svmlab/core/numerics';
import type { Backend } from './backends.js';
import type { Engine, Precision, Workspace } from './contract.js';
import { solvePairsOn } from './pairs/class-pairs.js';
import { hasPassed, notePassed } from './threads/passed-trial.js';
import { overlookBuffers } from './threads/reclaim.js';

const PROVEN = ['avx2', 'avx512'];

/** For each form of row: a product, a block's objective, and a linear solver's scores. Then each one's pairs of classes. */
export const PORTABLE_ANSWERS = [
  4.783506019414, -18.41901453526, 2.799432589522, -0.0379885098378, -1.645210979801, 0.9183643990559,
  0.1626557594219, -5.275536995151, 0.4424122131177, -0.2537992084699, -1.59353807982, 0.779040304949,
  -0.3683366748375, -4.80304788316, -0.7021502738595, -13.051314, -8.6866801, -11.736086, -8.2934623,
  -10.532887,
];
const TOLERANCES = { float32: 1e-4, float64: 1e-9 };
const kernel = { name: 'rbf', gamma: 1 } as const;
const PRECISIONS = ['float32', 'float64'] as const;

function waves(length: number, frequency: number, height = 1): Float64Array {
  const values = new Float64Array(length);
  for (let k = 0; k < length; k++) values[k] = height * Math.cos(frequency * ((k * k) % 997));
  return values;
}

/** Narrow rows that fill more than a tile, wide rows of reals and of whole steps, and sparse rows of reals and of ones.
 * No size is a whole number of any vector's lanes. */
function forms(): Matrix[] {
  const dense = (rows: number, columns: number) =>
    ({ kind: 'dense', rows, columns, values: waves(rows * columns, 1, columns ** -0.5) }) as const;
  const offsets = range(20).map((row) => 3 * row);
  const indices = range(57).map((k) => 100 * (k % 3) + ((k * k) % 41));
  return [
    dense(67, 5),
    dense(7, 131),
    { kind: 'sparse', rows: 19, columns: 301, offsets, indices, values: waves(57, 1, 0.5) },
    { ...dense(7, 131), values: waves(7 * 131, 1, 3).map((value) => Math.round(value) / 32) },
    { kind: 'sparse', rows: 19, columns: 301, offsets, indices, values: new Float64Array(57).fill(0.5) },
  ];
}

/** Every value has a weight of its own, so that two which change places are noticed. */
const digest = (values: Float64Array) => values.reduce((total, value, k) => total + value * Math.cos(k), 0);

async function kernelAnswers(workspace: Workspace, count: number, precision: Precision): Promise<number[]> {
  const rows = range(count);
  const slopes = waves(count, 2);
  const filled = (value: number) => new Float64Array(count).fill(value);
  const product = await workspace.product(rows, rows, slopes, { precision, neglect: 1e-12 });
  const { beta, gradient } = await workspace.solveBlock({
    rows,
    beta: filled(0),
    gradient: slopes,
    lower: filled(-0.5),
    upper: filled(0.5),
    groups: 1,
    tolerance: TOLERANCES[precision],
    mostSteps: 10_000,
    precision,
  });
  return [digest(product), beta.reduce((total, d, k) => total + (d * (gradient[k] + slopes[k])) / 2, 0)];
}

function linearAnswer(engine: Engine, given: Matrix, precision: Precision): number {
  const x = precision === 'float32' ? { ...given, values: new Float32Array(given.values) } : given;
  const { rows, dispose } = engine.hold(x, 1, 1);
  try {
    const w = new Float64Array(x.columns + 1);
    rows.add(w, waves(x.rows, 2));
    return digest(rows.score(w, new Float64Array(x.rows)));
  } finally {
    dispose();
  }
}

/** Three classes. The routine chooses its own precision. */
async function pairsAnswer(backend: Backend, x: Matrix, job: Job): Promise<number> {
  const starts = Int32Array.of(0, 2, 5, x.rows);
  const bounds = new Float64Array(x.rows).fill(1);
  const problems = {
    kernel,
    x,
    rows: range(x.rows),
    starts,
    bounds,
    bias: true,
    tolerance: 1e-4,
    share: 0,
    shares: 1,
  };
  return sum((await solvePairsOn(backend, problems, job)).map(({ findings }) => sum(findings.objective)));
}

export async function trialAnswers(backend: Backend, engine: Engine): Promise<Record<Precision, number[]>> {
  const job: Job = { seed: 0, threads: 1, engine: 'auto', deadline: Infinity, abortFlag: sharedWord() };
  const answers: Record<Precision, number[]> = { float32: [], float64: [] };
  const pairs: number[] = [];
  for (const x of forms()) {
    const workspace = engine.open(kernel, [{ x }], job);
    try {
      for (const precision of PRECISIONS)
        answers[precision].push(...(await kernelAnswers(workspace, x.rows, precision)));
    } finally {
      workspace.dispose();
    }
    for (const precision of PRECISIONS) answers[precision].push(linearAnswer(engine, x, precision));
    pairs.push(await pairsAnswer(backend, x, job));
  }
  return { float32: [...answers.float32, ...pairs], float64: answers.float64 };
}

async function passes(backend: Backend, engine: Engine): Promise<boolean> {
  const answers = await trialAnswers(backend, engine).finally(overlookBuffers);
  return PRECISIONS.every((precision) =>
    answers[precision].every(
      (answer, k) =>
        Math.abs(answer - PORTABLE_ANSWERS[k]) <= TOLERANCES[precision] * (1 + Math.abs(PORTABLE_ANSWERS[k])),
    ),
  );
}

const verdicts = new Map<string, Promise<boolean>>();

/** The first that is proven or passes the trial. Throws if there is none. */
export async function firstSound(
  backends: readonly Backend[],
  engineOn: (backend: Backend) => Engine,
): Promise<Backend> {
  for (const backend of backends) {
    const name = backend.instructionSet;
    if (PROVEN.includes(name) || hasPassed(name)) return backend;
    if (!verdicts.has(name))
      verdicts.set(
        name,
        passes(backend, engineOn(backend)).catch(() => false),
      );
    if (!(await verdicts.get(name))) continue;
    notePassed(name);
    return backend;
  }
  const names = backends.map(({ instructionSet }) => instructionSet).join(' and ');
  throw new Error(`its ${names} routines failed their check against WebAssembly on this processor`);
}
