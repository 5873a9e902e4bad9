import { block } from '@svmlab/solvers-kernel';
import * as svmlab from 'svmlab';
import { describe, expect, it } from 'vitest';
import { autoSolver } from '../dist/auto-solver.js';
import { memoryWarnings } from '../dist/memory.js';
import { birds, toCsv, toLibsvm, without, workspace } from './support.js';

const {
  blobs,
  calibrate,
  crossValidate,
  evaluate,
  explain,
  inspect,
  load,
  rbf,
  read,
  save,
  sine,
  split,
  train,
  tune,
} = svmlab;
const { path, write, start } = workspace();
const clouds = blobs({ rows: 120, seed: 1, spread: 1 });
const rows = without(birds(), 'id', 'price');
const wave = sine({ rows: 150, seed: 1 });
const scaled = (factor) => ({ x: wave.x, y: wave.y.map((value) => factor * (value + 3)) });

describe('train', () => {
  it('goes from a file to a score with no choice but the target', async () => {
    const file = path(write('birds.csv', toCsv(birds())));
    const [seen, unseen] = split(await read(file, { target: 'species' }), { holdout: 0.25 });
    const model = await train(seen, { kernel: rbf(), C: 10 });
    expect((await evaluate(model, unseen)).accuracy).toBeGreaterThan(0.9);
    expect(model.report.options).toMatchObject({ scale: 'standard', C: 10 });
  });

  it('uses a matrix as it is, unless told to scale', async () => {
    const direct = await block({ C: 3, kernel: rbf({ gamma: 0.7 }) }).fit(clouds);
    expect((await train(clouds, { C: 3, gamma: 0.7 })).data).toEqual(direct.data);
    expect((await train(clouds, { scale: 'minmax' })).data.kind).toBe('pipeline');
  });

  it('takes row objects, with the target among them or beside them', async () => {
    const among = await train(rows, { target: 'species' });
    const beside = await train({ x: without(rows, 'species'), y: rows.map((row) => row.species) });
    expect(beside.decision(rows)).toEqual(among.decision(rows));
    expect((await evaluate(among, rows)).accuracy).toBeGreaterThan(0.95);
  });

  it('puts a learner behind the pipeline, and leaves its options to it', async () => {
    const solver = svmlab.newton({ C: 5 });
    const { report } = await train(rows, { target: 'species', solver });
    expect(report).toMatchObject({ solver: 'newton', options: { C: 5, scale: 'standard' } });
    await expect(train(rows, { target: 'species', solver, C: 1 })).rejects.toThrow('brings its own options');
  });

  it('keeps the meaning of index 0 through a saved model', async () => {
    await save(await train(await read(path(write('zero', toLibsvm(clouds, 0))))), path('zero.model'));
    const { x } = await read(path(write('later', '1 1:5\n')), { like: await load(path('zero.model')) });
    expect([...x.indices]).toEqual([1]);
  });

  it("prepares Pegasos's validation rows as it does the training rows", async () => {
    const data = await svmlab.fromRows(without(birds(), 'id', 'species'), { target: 'price' });
    const model = await train(data, { solver: 'pegasos', stopAt: { data, error: 15_000 } });
    expect(model.report.stop).toBe('converged');
    expect((await evaluate(model, data)).rmse).toBeLessThanOrEqual(15_000);
  });

  it.each([
    [{ gama: 1 }, 'no option "gama"'],
    [{ kernel: 'linear', gamma: 1 }, 'linear kernel has no `gamma`'],
    [{ degree: 2 }, 'rbf kernel has no `degree`'],
    [{ lambda: 1 }, 'block has no option `lambda`'],
    [{ nu: 0.1 }, 'has no `nu`'],
    [{ solver: 'dual-cd', kernel: 'rbf' }, 'only the linear kernel'],
    [{ solver: 'dual-cd', task: 'svr', loss: 'hinge' }, 'not for the task svr'],
    [{ solver: 'dcsvm', task: 'svr' }, 'does not solve the task svr'],
    [{ solver: 'pegasos', tolerance: 0.1 }, 'no option `tolerance`'],
    [{ solver: 'pegasos', kernel: 'rbf', project: true }, "kernel: 'linear'"],
    [{ solver: 'interior-point', start: { predict() {} } }, 'cannot go on from a model'],
    [{ scaleTarget: true }, 'Only a regression'],
    [{ target: 'y' }, 'row objects'],
  ])('refuses %o', async (options, message) => {
    await expect(train(clouds, options)).rejects.toMatchObject({
      code: 'invalid-option',
      message: expect.stringContaining(message),
    });
  });

  it.each([
    [Promise.resolve(clouds), 'await it'],
    ['birds.csv', 'read(path)'],
    [{ x: clouds.x }, 'no labels'],
    [{ x: [[1], [NaN]], y: [0, 1] }, 'x[1][0]'],
  ])('says what is wrong with data that it cannot use (%#)', async (data, message) => {
    await expect(train(data)).rejects.toThrow(message);
  });
});

describe('the task', () => {
  const x = Array.from({ length: 60 }, (_, i) => [i / 60]);
  it.each([
    ['text', x.map((_, i) => 'ab'[i % 2]), 'classification'],
    ['whole numbers', x.map((_, i) => i % 30), 'classification'],
    ['one fraction', x.map((_, i) => (i ? i % 2 : 0.5)), 'regression'],
  ])('of a matrix whose labels are %s', async (_, y, task) => {
    expect((await train({ x, y })).task).toBe(task);
  });

  it('is regression for a table of many whole numbers, and for a few of its rows', async () => {
    const data = await svmlab.fromRows(birds(), { target: 'price' });
    expect((await train(data)).task).toBe('regression');
    expect((await train({ x: data.x, y: data.y })).task).toBe('regression');
    expect((await train({ ...data, y: data.y.map((price) => Number(price > 330_000)) })).task).toBe(
      'classification',
    );
  });

  it('is doubted when whole numbers look like a count', async () => {
    const y = x.map((_, i) => i % 31);
    expect((await train({ x, y })).report.warnings.join()).toContain("task: 'svr'");
    expect((await train({ x, y }, { task: 'svc' })).report.warnings.join()).not.toContain("task: 'svr'");
  });
});

describe("a regression's target", () => {
  it.each([1e-4, 1e5])('works by default at a scale of %d, and the change is told', async (factor) => {
    const model = await train(scaled(factor));
    expect((await evaluate(model, scaled(factor))).r2).toBeGreaterThan(0.7);
    expect(model.report.warnings.join()).toContain('It was standardised');
  });

  it('keeps its units once the user has set the problem, with a warning before the fit', async () => {
    const seen = [];
    const model = await train(scaled(1e5), { task: 'svr', onProgress: (progress) => seen.push(progress) });
    expect(model.data).toEqual((await block({ task: 'svr' }).fit(scaled(1e5))).data);
    expect(seen[0].warning).toContain('scaleTarget: true');
    expect(model.report.warnings).toContain(seen[0].warning);
  });

  it('is left alone, in silence, when its scale suits the defaults', async () => {
    const { data, report } = await train(wave);
    expect([data.kind, report.warnings]).toEqual(['expansion', []]);
  });
});

describe('auto', () => {
  it.each([
    [{ kernel: 'linear' }, 'dual-cd'],
    [{ kernel: 'linear', task: 'svr' }, 'dual-cd'],
    [{ kernel: 'linear', loss: 'logistic' }, 'newton'],
    [{ kernel: 'linear', task: 'nu-svc' }, 'block'],
    [{}, 'block'],
    [{ rows: 1e7, task: 'svr', classes: 0 }, 'block'],
    [{ rows: 1e7 }, 'dcsvm'],
  ])('for %o is %s', (problem, solver) => {
    expect(autoSolver({ task: 'svc', kernel: 'rbf', rows: 100, classes: 2, ...problem })).toBe(solver);
  });
});

describe('memory', () => {
  const footprint = { x: clouds.x, classes: 2, linear: false, prepared: false, copies: 0 };
  it('is warned of when it is not free, and not otherwise', () => {
    expect(memoryWarnings(footprint, { total: 1e9, available: 1e9 })).toEqual([]);
    expect(memoryWarnings(footprint, { total: 1e9, available: 1e3 }).join()).toContain('is free');
  });

  it('refuses at once a model that no machine could hold', async () => {
    const y = Array.from({ length: 1000 }, (_, i) => i);
    const offsets = Int32Array.from({ length: 1001 }, (_, i) => i);
    const x = {
      kind: 'sparse',
      rows: 1000,
      columns: 1e8,
      values: Float64Array.from(y),
      indices: Int32Array.from(y),
      offsets,
    };
    await expect(train({ x, y }, { kernel: 'linear' })).rejects.toThrow(/needs about .* the machine has/);
  });
});

describe('the other verbs', () => {
  it('crossValidate prepares the rows as train does', async () => {
    const [standard, none] = await Promise.all(
      [undefined, 'none'].map((scale) => crossValidate(rows, { target: 'species', folds: 3, scale })),
    );
    expect(standard.scores).toHaveLength(3);
    expect(standard.score).toBeGreaterThan(none.score + 0.1);
  });

  it('tune scales a matrix, searches only what is open, and refits the winner', async () => {
    const { cells, best, model } = await tune(clouds, { gamma: 0.5, folds: 2 });
    expect(new Set(cells.map(({ parameters }) => Object.keys(parameters).join()))).toEqual(new Set(['C']));
    expect(model.data).toEqual(
      (await train(clouds, { ...best.parameters, gamma: 0.5, scale: 'standard' })).data,
    );
    await expect(tune(clouds, { C: 1, grid: { C: [1, 2] } })).rejects.toThrow('both fixed and in the grid');
  });

  it('tune leaves rows like those of a text unscaled', async () => {
    const { values, rows } = clouds.x;
    const offsets = Int32Array.from({ length: rows + 1 }, (_, i) => 2 * i);
    const x = {
      kind: 'sparse',
      rows,
      columns: 5000,
      values,
      offsets,
      indices: Int32Array.from(values, (_, k) => k % 2),
    };
    const { model } = await tune({ x, y: clouds.y }, { kernel: 'linear', grid: { C: [1] }, folds: 2 });
    expect(model.data.kind).toBe('linear');
  });

  it.each(['accuracy', 'log-loss'])('tune calibrates the winner by %s', async (metric) => {
    const { model } = await tune(clouds, { grid: { C: [1, 10] }, folds: 2, calibrate: 'platt', metric });
    expect(model.probabilities(clouds.x).columns).toBe(2);
  });

  it('calibrate gives probabilities, and inspect sees through to the model', async () => {
    const model = await calibrate(rows, { target: 'species' });
    expect(model.probabilities(rows).classes).toEqual(['auk', 'gull', 'tern']);
    expect(await inspect(model)).toMatchObject({
      calibration: 'platt',
      target: 'species',
      kernel: { name: 'rbf' },
    });
  });

  it('explain gives what the model and the arguments allow', async () => {
    const [kernel, linear] = await Promise.all(
      ['rbf', 'linear'].map((kernel) => train(rows, { target: 'species', kernel })),
    );
    expect(Object.keys(await explain(linear))).toEqual(['weights']);
    expect((await explain(kernel, rows)).importance.columns.at(-1).name).toBe('island');
    expect((await explain(kernel, rows, { row: 1 })).prediction.prediction).toBe('gull');
    await expect(explain(kernel)).rejects.toMatchObject({ code: 'unavailable' });
    await expect(explain(kernel, rows, { row: 1, repeats: 2 })).rejects.toThrow('means nothing');
  });
});

it('is imported without plotly, jsdom or the command line', async () => {
  const script = `await import(${JSON.stringify(new URL('../dist/index.js', import.meta.url).href)})`;
  const env = { ...process.env, NODE_DEBUG: 'esm,module' };
  const { code, stderr } = await start(['--input-type=module', '-e', script], { env }).done;
  expect(code).toBe(0);
  expect(stderr).toContain('solvers-kernel/dist');
  expect(stderr).not.toMatch(/node_modules\/(plotly|jsdom|commander|cli-progress)/);
});
