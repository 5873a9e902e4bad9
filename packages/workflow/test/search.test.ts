import { poly, rbf } from '@svmlab/kernels';
import { serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { dualCd } from '@svmlab/solvers-linear';
import { crossValidateLearner, libsvmGrid, pipeline, search } from '@svmlab/workflow';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { animals, centroids, clouds, expectClose, refusal, times } from './fixtures.js';

const gaussian = ({ C, gamma }) => pipeline(block({ C, kernel: rbf({ gamma }) }));
const grid = { C: [10, 0.001, 1], gamma: [1e-4, 0.2, 300] };

/** Learners whose every fold scores `quality(parameters)`, and a log of their fits. */
function scripted(quality, optionsOf = () => ({})) {
  const fits = [];
  const create = (parameters) => {
    const inner = centroids(optionsOf(parameters));
    const fit = async (data, run) => {
      const model = await inner.fit(data, run);
      const predictBatch = async (x) => times(x.rows, () => quality(parameters));
      fits.push({ parameters, data, run, model: Object.assign(model, { predictBatch }) });
      return model;
    };
    return { ...inner, fit };
  };
  return {
    create,
    fits,
    metric: { name: 'quality', better: 'higher', score: ({ predicted }) => Number(predicted[0]) || 0 },
  };
}

describe('a grid search', () => {
  const data = animals(150);

  it('scores each cell as cross-validation does, and refits the best', async () => {
    const { cells, best, model, edges, stop } = await search(
      gaussian,
      data,
      { grid, metric: 'roc-auc' },
      { seed: 4 },
    );
    expect(cells.map(({ parameters }) => parameters)).toEqual(
      grid.C.flatMap((C) => grid.gamma.map((gamma) => ({ C, gamma }))),
    );
    for (const cell of cells.filter(({ parameters }) => parameters.gamma === 0.2 && parameters.C >= 1))
      expectClose(
        cell.scores,
        (await crossValidateLearner(gaussian(cell.parameters), data, { metric: 'roc-auc' }, { seed: 4 }))
          .scores,
        0.01,
      );
    expect(best.score).toBe(Math.max(...cells.map(({ score }) => score)));
    expect(serialize(model)).toEqual(serialize(await gaussian(best.parameters).fit(data, { seed: 4 })));
    expect([stop, edges.includes('C')]).toEqual(['finished', best.parameters.C !== 1]);
  });

  it('minimises an error, with a linear learner too', async () => {
    const create = ({ C }) => pipeline(dualCd({ C, loss: 'epsilon-insensitive' }));
    const { best, metric, baseline } = await search(
      create,
      { x: data.x, y: data.score },
      { grid: { C: [1e-5, 1] } },
    );
    expect([metric, best.parameters.C]).toEqual(['rmse', 1]);
    expect(best.score).toBeLessThan(baseline / 5);
  });

  it('gives the same cells on any number of threads', async () => {
    const scores = async (threads) =>
      (await search(gaussian, clouds(600), { grid, folds: 4, metric: 'roc-auc' }, { threads })).cells.map(
        (cell) => cell.scores,
      );
    expect(await scores(1)).toEqual(await scores(3));
  });

  it('starts each fit from the next smaller C, with the same fold and other parameters', async () => {
    const { create, fits, metric } = scripted(() => 1);
    await search(create, clouds(30), { grid, metric, refit: false }, { threads: 8 });
    expect(fits.length).toBe(45);
    for (const { parameters, data, run } of fits) {
      const before = fits.find(({ model }) => model === run.start);
      if (parameters.C === 0.001) expect(run.start).toBeUndefined();
      else
        expect([before.parameters, before.data === data]).toEqual([
          { ...parameters, C: parameters.C === 10 ? 1 : 0.001 },
          true,
        ]);
    }
  });

  it('starts cold a learner that stops at a budget, as its refit does', async () => {
    const { create, fits, metric } = scripted(
      () => 1,
      () => ({ stop: () => 'budget' }),
    );
    await search(create, clouds(30), { grid: { C: [1, 2] }, metric });
    expect(fits.map(({ run }) => run.start)).toEqual(times(11, () => undefined));
  });

  it('stops at once if the metric does not suit the model', async () => {
    const learner = centroids();
    await expect(
      search(() => learner, clouds(30), { grid, metric: 'log-loss' }, { threads: 1 }),
    ).rejects.toThrow(/needs probabilities/);
    expect(learner.fits.length).toBe(1);
  });

  it('prepares each fold once for each way of scaling', async () => {
    const inner = centroids();
    await search(({ scale }) => pipeline(inner, { scale }), data, {
      grid: { C: [1, 2, 3], scale: ['standard', 'minmax'] },
      refit: false,
    });
    expect([inner.fits.length, new Set(inner.fits.map(({ data }) => data.x.values)).size]).toEqual([30, 10]);
  });

  it('flags a winner on the edge, and gives a tie to a cell inside', async () => {
    const outcome = (quality) => {
      const { create, metric } = scripted(quality);
      return search(create, clouds(20), { grid: { ...grid, fixed: [3], name: ['u', 'v'] }, metric });
    };
    const { edges, warnings } = await outcome(({ C, gamma }) => C + Number(gamma === 0.2));
    expect([edges, warnings]).toEqual([['C'], [expect.stringMatching(/best C, 10, is the largest/)]]);
    expect(await outcome(() => 1)).toMatchObject({ edges: [], best: { parameters: { C: 1, gamma: 0.2 } } });
  });

  it('marks a cell that fails, and fails only if all do', async () => {
    const lopsided = { x: clouds(50).x, y: times(50, (i) => i < 10) };
    const tryNu = (nu) =>
      search((options) => block({ task: 'nu-svc', ...options }), lopsided, { grid: { nu } });
    const { cells, best, warnings } = await tryNu([0.9, 0.2]);
    expect(cells[0]).toMatchObject({ stop: 'failed', score: NaN, error: expect.stringMatching(/nu/) });
    expect([best.parameters.nu, warnings.join()]).toEqual([
      0.2,
      expect.stringMatching(/1 of 2 cells failed/),
    ]);
    await expect(tryNu([0.9])).rejects.toThrow(cells[0].error);
  });

  it('marks a cell that overruns its budget, and does not let it win', async () => {
    const { create, fits, metric } = scripted(
      ({ C }) => C,
      ({ C }) => ({ stop: () => (C === 3 ? 'time-limit' : 'converged') }),
    );
    const { cells, best, warnings } = await search(create, clouds(20), {
      grid: { C: [1, 2, 3] },
      metric,
      cellTimeLimit: 10,
    });
    expect([cells[2].stop, best.parameters.C, fits[0].run.timeLimit]).toEqual(['time-limit', 2, 2]);
    expect(warnings).toEqual([expect.stringMatching(/1 of 3 cells ran past/)]);
  });

  it.each([0.5, undefined])('gets past an extreme cell, with a budget of %s', async (cellTimeLimit) => {
    const extreme = { x: times(20, (i) => [5 + (i % 4)]), y: times(20, (i) => i % 2) };
    const create = ({ gamma }) => block({ kernel: poly({ degree: 8, gamma }) });
    const { cells, stop } = await search(create, extreme, {
      grid: { gamma: [1000, 0.01] },
      cellTimeLimit,
      refit: false,
    });
    expect([stop, cells.length, cells[1].stop]).toEqual(['finished', 2, 'converged']);
  });

  it.each([
    [{}, /grid is null/],
    [{ grid: { C: [] } }, /"C" has no list/],
    [{ grid: { C: 1 } }, /"C" has no list/],
    [{ grid: { C: [1, -1], gamma: [1] } }, /C is -1/],
  ])('refuses a bad grid, case %#', async (options, message) => {
    await expect(search(gaussian, data, options)).rejects.toEqual(refusal('invalid-option', message));
  });

  it("has LIBSVM's grid", () => {
    expect(libsvmGrid.C.map(Math.log2)).toEqual([-5, -3, -1, 1, 3, 5, 7, 9, 11, 13, 15]);
    expect(libsvmGrid.gamma.map(Math.log2)).toEqual([-15, -13, -11, -9, -7, -5, -3, -1, 1, 3]);
  });
});

describe('a stop', () => {
  it('by an abort keeps the finished cells, and the next search works', async () => {
    const controller = new AbortController();
    const run = {
      signal: controller.signal,
      onProgress: ({ fraction }) => fraction > 0.5 && controller.abort(),
    };
    const stopped = await search(gaussian, clouds(600), { grid }, run);
    expect([stopped.stop, stopped.model, stopped.warnings.join()]).toEqual([
      'aborted',
      undefined,
      expect.stringMatching(/was aborted/),
    ]);
    expect(stopped.cells.length).toBeGreaterThan(0);
    expect(stopped.cells.length).toBeLessThan(6);
    const whole = await search(gaussian, clouds(600), { grid });
    for (const { parameters, scores } of stopped.cells)
      expect(whole.cells).toContainEqual(expect.objectContaining({ parameters, scores }));
    await expect(search(gaussian, clouds(600), { grid }, run)).rejects.toEqual(
      refusal('aborted', /before any cell/),
    );
  });

  it('is heard from a timer even when no fit leaves the thread', async () => {
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0.001 && setTimeout(() => controller.abort());
    const { stop, cells } = await search(
      () => centroids(),
      clouds(200),
      { grid: { C: times(20_000, (i) => i) } },
      { signal: controller.signal, onProgress },
    );
    expect([stop, cells.length < 20_000]).toEqual(['aborted', true]);
  });

  it('by the time limit drops the cell that it cut short, and still refits', async () => {
    const slow = { during: ({ run }) => sleep(1000 * run.timeLimit + 2), stop: () => 'time-limit' };
    const { create, fits, metric } = scripted(
      ({ C }) => C,
      ({ C }) => (C > 2 ? slow : {}),
    );
    const result = await search(create, clouds(20), { grid: { C: [1, 2, 3, 4] }, metric }, { timeLimit: 1 });
    expect([result.stop, result.cells.length, result.best.parameters.C]).toEqual(['time-limit', 2, 2]);
    expect(result.model).toBe(fits.at(-1).model);
  });

  it('by an error in the listener rejects with that error', async () => {
    const onProgress = () => {
      throw new Error('listener');
    };
    await expect(search(gaussian, clouds(30), { grid }, { onProgress })).rejects.toThrow('listener');
  });
});

describe('successive halving', () => {
  it('gives the best third three times the rows, ending on all of them', async () => {
    const { create, fits, metric } = scripted(({ C }) => -Math.abs(C - 11));
    const options = { grid: { C: times(27, (i) => i) }, method: 'halving', metric, folds: 2 };
    const { cells, best } = await search(create, clouds(3600), options);
    expect([200, 600, 1800].map((rows) => cells.filter((cell) => cell.rows === rows).length)).toEqual([
      27, 9, 3,
    ]);
    expect([best.parameters.C, best.rows]).toEqual([11, 1800]);
    expect(fits[0].data.y.filter((label) => label === 'a').length).toBe(100);
  });

  it('finds as good a cell as the whole grid', async () => {
    const [halved, whole] = await Promise.all(
      ['halving', 'grid'].map((method) => search(gaussian, clouds(900), { grid, method })),
    );
    expect(halved.cells.length).toBe(12);
    expect(halved.best.score).toBeGreaterThan(whole.best.score - 0.01);
  });
});

it('lets a cell that ran out of work win if it is far ahead even so', async () => {
  const { create, metric } = scripted(
    ({ C }) => C,
    ({ C }) => ({ stop: () => (C === 3 ? 'time-limit' : 'converged') }),
  );
  const { best, warnings } = await search(create, clouds(20), { grid: { C: [3, 1, 0] }, metric });
  expect([best.parameters.C, warnings.join()]).toEqual([3, expect.stringMatching(/scored unfinished/)]);
});
