/** What every backend must compute. A `slow` one is spared the cases that are about size alone. */
import { describe, expect, it } from 'vitest';
import { kernelValue } from '../../../test/support/optimality.js';
import {
  dense,
  fromEntries,
  maxDifference,
  pick,
  randomRows,
  seeded,
  shuffledPlaces,
  sparse,
  sum,
  times,
} from '../../../test/support/samples.js';
import { engineOn } from '../dist/engines.js';
import { MOST_BLOCK_ROWS } from '../dist/contracts/workspaces.js';
import { factorConformance } from './factor-conformance.js';
import { linearConformance } from './linear-conformance.js';

const job = { seed: 0, threads: 1, engine: 'auto', deadline: Infinity, abortFlag: new Int32Array(1) };
/** Relative to the largest kernel value. */
const ERROR = { float32: 1e-5, float64: 1e-13 };
const precisions = Object.keys(ERROR);
const gaussian = { name: 'rbf', gamma: 0.1 };
const laplacian = { name: 'laplacian', gamma: 0.4 };
const chiSquared = { name: 'chi2', gamma: 0.1 };
const magnitudes = (rows) => rows.map((row) => row.map(Math.abs));
const kernels = [
  gaussian,
  { name: 'linear' },
  { name: 'poly', gamma: 0.2, degree: 3, coef0: -1 },
  { name: 'sigmoid', gamma: 0.3, coef0: 0.5 },
  laplacian,
];

const places = (count, from = 0) => Int32Array.from(times(count, (i) => from + i));
const normals = (count, seed) => Float64Array.from(randomRows(1, count, { seed })[0]);
const gram = (kernel, rows, targets, sources) =>
  Array.from(targets, (t) => Array.from(sources, (s) => kernelValue(kernel, rows[t], rows[s])));
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
const dot = (a, b) => a.reduce((total, value, k) => total + value * b[k], 0);

/** Rows 3 and 64 are empty; of the other rows, column 1 is constant and column 2 lies off 0. */
const awkward = (rows) =>
  rows.map((row, i) =>
    row.map((value, c) => (i === 3 || i === 64 ? 0 : c === 1 ? 0.7 : c === 2 ? value + 2 : value)),
  );

/** Multiples of 1/50. Row 38, which a sample misses, is multiplied by `odd`. */
const pixels = (odd) =>
  randomRows(150, 133, { density: 0.4 }).map((row, i) =>
    row.map((value) => (Math.round(20 * value) / 50) * (i === 38 ? odd : 1)),
  );

const layouts = [
  ['dense rows', awkward(randomRows(150, 7)), dense],
  [
    'float32 rows',
    randomRows(150, 17).map((row) => row.map(Math.fround)),
    (rows) => dense(rows, Float32Array),
  ],
  ['full rows as CSR', awkward(randomRows(150, 16)), sparse],
  ['sparse rows', awkward(randomRows(150, 90, { density: 0.05 })), sparse],
  ['sparse rows written out', randomRows(150, 90, { density: 0.05 }).map((row) => [2, ...row]), dense],
  ['wide rows', awkward(randomRows(150, 131)), dense],
  [
    'wide float32 rows with many zeros',
    randomRows(150, 129, { density: 0.4 }).map((row) => row.map(Math.fround)),
    (rows) => dense(rows, Float32Array),
  ],
  ['wide rows as CSR', awkward(randomRows(150, 140, { density: 0.4 })), sparse],
  ['wide rows of whole steps', pixels(1), dense],
  ['wide rows of whole steps as CSR', pixels(1), sparse],
  ['wide rows of whole steps but one', pixels(1.01), dense],
  ['wide rows of whole steps, too many for 32 bits', pixels(200), dense],
  ['one column', randomRows(150, 1), dense],
  [
    'binary rows',
    randomRows(150, 90, { density: 0.15 }).map((row) => row.map((value) => (value ? 0.7 : 0))),
    sparse,
  ],
  [
    'long sparse rows with common and rare columns',
    randomRows(150, 900, { density: 0.03 }).map((row, i) =>
      row.map(
        (value, c) => value / 2 || (c % 90 === 0 || (i % 9 === 0 && c % 5 === 0) ? Math.sin(i + c) / 4 : 0),
      ),
    ),
    sparse,
  ],
  ['equal rows', times(150, () => [1, -2]), dense],
  ['empty rows', times(150, () => [0, 0, 0]), sparse],
];

async function expectKernel(workspace, K, targets, sources, precision, slack = 1) {
  const limit = slack * ERROR[precision] * largest(K.flat());
  const accuracy = { precision, neglect: 0 };
  expect(maxDifference(await workspace.block(targets, sources, precision), K.flat())).toBeLessThan(limit);

  const single = normals(sources.length, 5);
  const sums = await workspace.product(targets, sources, single, accuracy);
  const sumLimit = limit * (1 + Math.sqrt(sources.length));
  expect(
    maxDifference(
      sums,
      K.map((row) => dot(row, single)),
    ),
  ).toBeLessThan(sumLimit);

  if (sources.length === 0) return;
  const several = randomRows(sources.length, 5, { density: 0.4 });
  const columns = times(5, (c) => several.map((row) => row[c]));
  const expected = K.flatMap((row) => columns.map((column) => dot(row, column)));
  expect(
    maxDifference(await workspace.product(targets, sources, sparse(several), accuracy), expected),
  ).toBeLessThan(sumLimit);
}

/** A feasible block problem on 70 rows, with rows that come twice and variables that start at either bound. */
function blockProblem(count, groups, precision) {
  const random = seeded(count);
  const signs = times(count, () => (random.next() < 0.5 ? -1 : 1));
  return {
    rows: Int32Array.from(signs, (_, k) => (k < 64 ? k : random.below(70))),
    beta: Float64Array.from(signs, (sign, k) => sign * [0, 0, 0.3, 1.1][k % 4]),
    gradient: normals(count, 9),
    lower: Float64Array.from(signs, (sign) => Math.min(0, 1.1 * sign)),
    upper: Float64Array.from(signs, (sign) => Math.max(0, 1.1 * sign)),
    groups,
    secondGroup: Math.floor(count / 3),
    tolerance: precision === 'float32' ? 1e-2 : 1e-6,
    mostSteps: 1e6,
    precision,
  };
}

function expectSolution(K, problem, { beta, gradient: reported }) {
  const { lower, upper, groups, secondGroup } = problem;
  const change = beta.map((value, k) => value - problem.beta[k]);
  const gradient = K.map((row, k) => problem.gradient[k] + dot(row, change));
  expect(maxDifference(reported, gradient)).toBeLessThan(problem.tolerance / 10);
  const all = [...beta.keys()];
  expect(all.filter((k) => !(beta[k] >= lower[k] && beta[k] <= upper[k]))).toEqual([]);
  for (const members of groups === 2 ? [all.slice(0, secondGroup), all.slice(secondGroup)] : [all]) {
    const level = groups === 0 ? [0] : [];
    const rising = pick(
      gradient,
      members.filter((k) => beta[k] < upper[k]),
    );
    const falling = pick(
      gradient,
      members.filter((k) => beta[k] > lower[k]),
    );
    expect(Math.max(...level, ...falling) - Math.min(...level, ...rising)).toBeLessThan(
      1.1 * problem.tolerance,
    );
    if (groups > 0) expect(Math.abs(sum(pick(change, members)))).toBeLessThan(1e-10);
  }
}

/** `open(kernel, sets, outputs)` gives a workspace, or a promise of one. */
export function workspaceConformance(open, { slow = false } = {}) {
  async function withWorkspace(kernel, sets, work, outputs = 5) {
    const workspace = await open(kernel, sets, outputs);
    try {
      await work(workspace);
    } finally {
      await workspace.dispose();
    }
  }
  const expectOn = (kernel, rows, x, targets, sources, slack) => {
    const K = gram(kernel, rows, targets, sources);
    return withWorkspace(kernel, [{ x }], async (workspace) => {
      for (const precision of precisions)
        await expectKernel(workspace, K, targets, sources, precision, slack);
    });
  };

  it.each(layouts)('computes every kernel on %s', async (_, rows, toMatrix) => {
    const order = Int32Array.from(shuffledPlaces(150, 1));
    for (const kernel of kernels)
      await expectOn(kernel, rows, toMatrix(rows), order.subarray(20), places(67));
    await expectOn(chiSquared, magnitudes(rows), toMatrix(magnitudes(rows)), order.subarray(20), places(67));
  });

  it.each([layouts[0], layouts[3], layouts[7]])(
    'takes lists of any length of %s',
    async (_, rows, toMatrix) => {
      const sizes = [
        [0, 5],
        [5, 0],
        [1, 1],
        [63, 15],
        [64, 16],
        [65, 17],
        [2, 3],
        [128, 65],
        [129, 130],
      ];
      for (const [targets, sources] of sizes)
        await expectOn(gaussian, rows, toMatrix(rows), places(targets, 7), places(sources));
    },
  );

  it('numbers the rows of several sets in turn, and pads the narrower', async () => {
    const a = randomRows(40, 6);
    const b = randomRows(50, 9, { seed: 2, density: 0.5 });
    const chosen = Int32Array.of(49, 0, 7, 7, 20);
    const rows = [...a.map((row) => [...row, 0, 0, 0]), ...pick(b, chosen)];
    for (const kernel of kernels) {
      await withWorkspace(kernel, [{ x: dense(a) }, { x: sparse(b), rows: chosen }], (workspace) =>
        expectKernel(
          workspace,
          gram(kernel, rows, places(45), places(45)),
          places(45),
          places(45),
          'float64',
        ),
      );
    }
  });

  it.each([dense, sparse])('loses no digits of a Gaussian kernel to columns far from 0', async (toMatrix) => {
    const rows = randomRows(100, 30, { density: 0.1 }).map(([a, b, ...rest]) => [a + 1e6, b - 1e8, ...rest]);
    await expectOn(gaussian, rows, toMatrix(rows), places(100), places(40));
  });

  it.each([
    [dense, 5, 1],
    [dense, 200, 1],
    [sparse, 900, 0.02],
  ])(
    'keeps a Laplacian kernel exact between rows that nearly coincide',
    async (toMatrix, columns, density) => {
      const rows = randomRows(20, columns, { density }).flatMap((row) =>
        [0, 0, 1e-9, 1e-5, 1e-3].map((step) => row.map((value, c) => value * (1 + step * (c % 3)))),
      );
      await expectOn(laplacian, rows, toMatrix(rows), places(100), places(100), 0.5);
    },
  );

  it('loses no digits of a Gaussian kernel to wide rows in clusters far apart', async () => {
    const rows = randomRows(90, 130).map((row, i) =>
      row.map((value, c) => value / 8 + (c % 3 === i % 3 ? 2 : 0) * (c % 7)),
    );
    const some = rows.map((row) => row.map((value, c) => (c % 7 ? value : 0)));
    await expectOn(gaussian, some, dense(some), places(90), places(37));
  });

  it('saturates where the exponent is out of range', async () => {
    const rows = times(70, (i) => [1000 * (i - 35) + 1]);
    await expectOn({ name: 'sigmoid', gamma: 1, coef0: 0 }, rows, dense(rows), places(70), places(70));
    await expectOn({ name: 'rbf', gamma: 1 }, rows, dense(rows), places(30), places(30, 40));
  });

  it('takes sparse rows of ten million columns', async () => {
    const rows = randomRows(70, 600, { density: 0.02 });
    rows[5] = randomRows(1, 600)[0].map((value) => value / 8);
    const entries = rows.map((row) => row.flatMap((value, c) => (value ? [[c * 16661 + 999, value]] : [])));
    for (const kernel of kernels.slice(0, 2))
      await expectOn(kernel, rows, fromEntries(entries, 1e7), places(70), places(20));
  });

  it('refuses rows that it does not have', async () => {
    const sets = [{ x: dense(layouts[0][1]), rows: places(10) }];
    const accuracy = { precision: 'float32', neglect: 0 };
    await withWorkspace(gaussian, sets, async ({ product, block }) => {
      await expect(product(places(11), places(2), normals(2), accuracy)).rejects.toThrow(
        /no row 10 among 10/,
      );
      await expect(product(places(3), places(2), normals(3), accuracy)).rejects.toThrow(
        /3 coefficients for 2/,
      );
      await expect(block(places(2), places(2, -1), 'float32')).rejects.toThrow(/no row -1/);
    });
    await expect(async () => open(gaussian, [{ ...sets[0], rows: places(151) }])).rejects.toThrow(
      /no row 150/,
    );
  });

  const decaying = ['rbf', 'laplacian'].flatMap((name) => precisions.map((precision) => [name, precision]));
  it.each(decaying)('skips far rows within `neglect`, for %s in %s', async (name, precision) => {
    const kernel = { name, gamma: 3 };
    const rows = randomRows(700, 2).map(([a, b]) => [4 * a, b]);
    const order = places(700).sort((a, b) => rows[a][0] - rows[b][0]);
    const coefficients = normals(700, 1).map(Math.abs);
    const exact = gram(kernel, rows, order, order).map((row) => dot(row, coefficients));
    await withWorkspace(kernel, [{ x: dense(rows) }], async (workspace) => {
      const errorAt = async (neglect) =>
        maxDifference(await workspace.product(order, order, coefficients, { precision, neglect }), exact);
      const rounding = await errorAt(0);
      expect(rounding).toBeLessThan(20 * ERROR[precision]);
      for (const neglect of [1e-6, 1e-2, 50]) expect(await errorAt(neglect)).toBeLessThan(neglect + rounding);
      expect(await errorAt(50), 'something is skipped').toBeGreaterThan(1e-3);
    });
  });

  describe.each([0, 1, 2])('solveBlock with %d groups', (groups) => {
    const custom = { name: 'custom', id: 'gaussian', compute: (u, v) => kernelValue(gaussian, u, v) };
    const modes = precisions.flatMap((precision) => [false, true].map((fewMove) => [precision, fewMove]));
    it.each(modes)('reaches the optimum in %s, with fewMove %s', async (precision, fewMove) => {
      const cases = [
        [gaussian, layouts[0], [1, 2, 31, 32, 33, 96, 130]],
        [gaussian, layouts[3], [65]],
        [laplacian, layouts[0], [70]],
        [chiSquared, ['', magnitudes(layouts[0][1]), dense], [70]],
        [kernels[1], layouts[1], [20]],
        [{ name: 'poly', gamma: 0.1, degree: 2, coef0: 1 }, layouts[2], [50]],
        [custom, layouts[0], [40]],
      ];
      for (const [kernel, [, rows, toMatrix], counts] of cases) {
        await withWorkspace(kernel, [{ x: toMatrix(rows) }], async (workspace) => {
          for (const problem of counts.map((count) => ({
            ...blockProblem(count, groups, precision),
            fewMove,
          })))
            expectSolution(
              gram(kernel, rows, problem.rows, problem.rows),
              problem,
              await workspace.solveBlock(problem),
            );
        });
      }
    });

    it('stops after `mostSteps`, each of which moves two variables at most', () =>
      withWorkspace(gaussian, [{ x: dense(layouts[0][1]) }], async (workspace) => {
        const problem = { ...blockProblem(100, groups, 'float32'), mostSteps: 3 };
        const { beta, steps } = await workspace.solveBlock(problem);
        expect(steps).toBe(3);
        expect([2, 3, 4, 5, 6]).toContain(beta.filter((value, k) => value !== problem.beta[k]).length);
      }));
  });

  it('solves a block with no variable, or with none in one group', () =>
    withWorkspace(gaussian, [{ x: dense(layouts[0][1]) }], async (workspace) => {
      for (const groups of [0, 1, 2])
        expect((await workspace.solveBlock(blockProblem(0, groups, 'float32'))).steps).toBe(0);
      const small = gram(gaussian, layouts[0][1], places(70), places(70));
      for (const secondGroup of [0, 20]) {
        const problem = { ...blockProblem(20, 2, 'float64'), secondGroup };
        const K = pick(small, problem.rows).map((row) => pick(row, problem.rows));
        expectSolution(K, problem, await workspace.solveBlock(problem));
      }
    }));

  if (!slow)
    describe('at size', () => {
      it('solves the largest block, and refuses a larger', () =>
        withWorkspace(gaussian, [{ x: dense(layouts[0][1]) }], async (workspace) => {
          const problem = { ...blockProblem(MOST_BLOCK_ROWS, 2, 'float64'), tolerance: 1e-2 };
          const small = gram(gaussian, layouts[0][1], places(70), places(70));
          const K = pick(small, problem.rows).map((row) => pick(row, problem.rows));
          expectSolution(K, problem, await workspace.solveBlock(problem));
          await expect(workspace.solveBlock(blockProblem(MOST_BLOCK_ROWS + 1, 1, 'float32'))).rejects.toThrow(
            /at most/,
          );
        }));

      it('takes several passes over wide sources, and over a long block', async () => {
        const wide = randomRows(70, 15000);
        await expectOn({ name: 'rbf', gamma: 2e-5 }, wide, dense(wide), places(3), places(70), 10);
        const long = randomRows(1100, 2);
        await expectOn(gaussian, long, dense(long), places(1100), places(3));
        await expectOn(gaussian, long, dense(long), places(3), places(1100));
      });

      it.each([
        [dense, 1],
        [sparse, 0.3],
      ])(
        'gives the same sums from its cache of wide rows, also as it replaces rows',
        async (toMatrix, density) => {
          const rows = randomRows(4200, density === 1 ? 120 : 400, { density });
          const kernel = { name: 'rbf', gamma: 0.004 };
          const all = places(4200);
          const probes = [0, 63, 2100, 4199];
          await withWorkspace(kernel, [{ x: toMatrix(rows) }], async (workspace) => {
            for (const sources of [places(100, 7), places(150), all, places(104, 4096), places(150)]) {
              const coefficients = normals(sources.length, 3);
              const sums = await workspace.product(all, sources, coefficients, {
                precision: 'float32',
                neglect: 0,
              });
              const expected = gram(kernel, rows, probes, sources).map((row) => dot(row, coefficients));
              expect(maxDifference(pick(sums, probes), expected)).toBeLessThan(1e-4);
            }
            // A block of wide rows is half computed and half mirrored.
            const problem = blockProblem(200, 1, 'float32');
            expectSolution(
              gram(kernel, rows, problem.rows, problem.rows),
              problem,
              await workspace.solveBlock(problem),
            );
          });
        },
      );

      it('takes several passes over many outputs', async () => {
        const rows = randomRows(130, 3);
        const outputs = 20000;
        const values = Float64Array.from(
          { length: 40 * outputs },
          (_, k) => 1 + Math.floor(k / outputs) + (k % outputs),
        );
        const indices = Int32Array.from(values, (_, k) => k % outputs);
        const coefficients = {
          kind: 'sparse',
          rows: 40,
          columns: outputs,
          values,
          indices,
          offsets: places(41).map((s) => s * outputs),
        };
        const parts = gram(gaussian, rows, places(130), places(40)).map((row) => [
          dot(row, places(40, 1)),
          sum(row),
        ]);
        const expected = new Float64Array(130 * outputs).map((_, k) =>
          dot(parts[Math.floor(k / outputs)], [1, k % outputs]),
        );
        const work = async (workspace) => {
          const sums = await workspace.product(places(130), places(40), coefficients, {
            precision: 'float64',
            neglect: 0,
          });
          expect(maxDifference(sums, expected)).toBeLessThan(1e-7);
        };
        await withWorkspace(gaussian, [{ x: dense(rows) }], work, outputs);
      });
    });

  it('fills dense tiles from rows that it keeps as CSR', async () => {
    // Written out, these rows would take 20 MB, and a large γ calls for dense tiles.
    const kernel = { name: 'rbf', gamma: 1.5 };
    const random = seeded(1);
    const entries = times(25000, () => [
      [0, random.normal() + 3],
      [1, 2 * random.normal()],
      [2 + random.below(98), 0.5],
    ]);
    const rows = entries.slice(0, 100).map((row) => times(100, (c) => new Map(row).get(c) ?? 0));
    await withWorkspace(kernel, [{ x: fromEntries(entries, 100) }], (workspace) =>
      expect(workspace.cost).toBeGreaterThan(100),
    );
    await expectOn(kernel, rows, fromEntries(entries, 100), places(100), places(37), 20);
  });
}

export function conformance(getBackend, options = {}) {
  linearConformance(getBackend);
  factorConformance(getBackend);
  workspaceConformance(
    async (kernel, sets, outputs) => engineOn(await getBackend()).open(kernel, sets, job, outputs),
    options,
  );

  it('gives its arena to one workspace at a time, however often one is disposed of', async () => {
    const engine = engineOn(await getBackend());
    const open = (value) => engine.open({ name: 'linear' }, [{ x: dense([[value]]) }], job);
    const square = async ({ block }) => (await block(places(1), places(1), 'float64'))[0];
    const first = open(1);
    first.dispose();
    const second = open(2);
    first.dispose();
    const third = open(3);
    expect([await square(second), await square(third)]).toEqual([4, 9]);
    await expect(square(first)).rejects.toThrow(/disposed of/);
    for (const { dispose } of [second, third]) dispose();
  });

  it('is not disturbed by what the last user left in the arena', async () => {
    const backend = await getBackend();
    const arena = backend.createArena(2 ** 27);
    const reusing = { ...backend, instructionSet: Symbol(), createArena: () => arena };
    for (const [, rows, toMatrix] of [layouts[0], layouts[3], layouts[7]]) {
      // These bytes are NaN as reals, and −1 as integers.
      new Uint8Array(arena.buffer, arena.start, 2 ** 22).fill(255);
      const workspace = engineOn(reusing).open(gaussian, [{ x: toMatrix(rows) }], job, 5);
      const problem = { ...blockProblem(20, 0, 'float32'), fewMove: true };
      expectSolution(
        gram(gaussian, rows, problem.rows, problem.rows),
        problem,
        await workspace.solveBlock(problem),
      );
      await expectKernel(
        workspace,
        gram(gaussian, rows, places(70), places(19)),
        places(70),
        places(19),
        'float64',
      );
      workspace.dispose();
    }
  });
}
