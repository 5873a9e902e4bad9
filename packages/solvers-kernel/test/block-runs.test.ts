/** How a fit is run: threads, executors, warm starts, time limits and aborts. */
import { customKernel, linear, rbf } from '@svmlab/kernels';
import { serialize } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { describe, expect, it } from 'vitest';
import { describeOnEngines } from '../../../test/support/engines.js';
import { expectOptimal, judge, kernelValue } from '../../../test/support/optimality.js';
import { refusal } from '../../../test/support/refusal.js';
import {
  archipelago,
  pick,
  ring,
  shuffledPlaces,
  sparse,
  times,
  wavy,
} from '../../../test/support/samples.js';
import { runScript } from '../../../test/support/script.js';

const kernel = rbf({ gamma: 0.5 });
const bytesOf = (model) => Buffer.from(serialize(model));
const islands = archipelago(9000, 4);
const wide = wavy(1500, { columns: 200, density: 0.1 });
const workloads = [
  ['one problem', { kernel, C: 10 }, wavy(5000, { columns: 8 })],
  ['sparse rows', { kernel: rbf({ gamma: 0.05 }) }, { x: sparse(wide.x), y: wide.y }],
  ['islands', { kernel: rbf({ gamma: 16 }), C: 10 }, islands],
  ['many classes', { kernel }, ring(3000, 6)],
];

describeOnEngines('threads', (engine) => {
  it.each(workloads)('change no bit of a model of %s', async (_, options, data) => {
    const fit = (run) => block(options).fit(data, { engine, ...run });
    const alone = await fit({ threads: 1 });
    const executor = { submit: async (task, input, job) => task.run(structuredClone(input), job) };
    const others = [await fit({ threads: 2 }), await fit({ threads: 4 }), await fit({ executor })];
    others.push(...(await Promise.all([fit({ threads: 3 }), fit({ threads: 3 })])));
    expect(others.map((model) => bytesOf(model).equals(bytesOf(alone)))).toEqual(times(5, () => true));
  });
});

describe('a warm start', () => {
  const sample = wavy(1500);
  const regression = { x: sample.x, y: sample.targets };
  const some = ({ x, y }, places) => ({ x: pick(x, places), y: pick(y, places) });

  it.each([
    ['the same problem', sample, { C: 4 }, { C: 4 }, 0.1],
    ['a smaller C', sample, { C: 3.5 }, { C: 4 }, 1],
    ['a larger C, without bias', sample, { C: 4.5, bias: false }, { C: 4, bias: false }, 1],
    ['the same ν-SVC', sample, { task: 'nu-svc', nu: 0.3 }, { task: 'nu-svc', nu: 0.3 }, 0.1],
    ['the same ν-SVR', regression, { task: 'nu-svr' }, { task: 'nu-svr' }, 0.1],
    ['another ε', regression, { task: 'svr', epsilon: 0.101 }, { task: 'svr' }, 1],
    ['the same one-class problem', sample, { task: 'one-class' }, { task: 'one-class' }, 0.1],
  ])('from %s reaches the optimum sooner', async (_, data, before, after, share) => {
    const options = { kernel, ...after };
    const warm = await block(options).fit(data, { start: await block({ kernel, ...before }).fit(data) });
    expectOptimal(warm, data, options);
    expect(warm.report.steps).toBeLessThan(share * (await block(options).fit(data)).report.steps);
  });

  it('finds its rows again after some are added, some dropped and all shuffled', async () => {
    const learner = block({ kernel, C: 4 });
    const start = await learner.fit(
      some(
        sample,
        times(1490, (i) => i),
      ),
    );
    const data = some(
      sample,
      shuffledPlaces(1500, 1).filter((i) => i >= 5),
    );
    const warm = await learner.fit(data, { start });
    expectOptimal(warm, data, { kernel, C: 4 });
    expect(warm.report.steps).toBeLessThan(0.8 * (await learner.fit(data)).report.steps);
  });

  it.each([{ task: 'svc' }, { task: 'nu-svc', nu: 0.4 }])(
    'from a misleading model still ends at the optimum of $task',
    async (form) => {
      const other = wavy(2000, { seed: 9 });
      const opposite = { x: sample.x, y: sample.y.map((label, i) => (i % 3 ? -label : label)) };
      for (const data of [other, opposite]) {
        const start = await block({ kernel: linear(), C: 0.1 }).fit(data);
        expectOptimal(await block({ kernel, ...form }).fit(sample, { start }), sample, { kernel, ...form });
      }
    },
  );

  it('works on islands', async () => {
    const options = { kernel: rbf({ gamma: 16 }), C: 10 };
    const start = await block(options).fit(islands);
    const warm = await block(options).fit(islands, { start });
    expectOptimal(warm, islands, options);
    expect(warm.report.steps).toBeLessThan(start.report.steps / 2);
  });

  it('refuses a model of another task', async () => {
    const start = await block({ task: 'one-class' }).fit(sample);
    await expect(block().fit(sample, { start })).rejects.toThrow(refusal('invalid-option', /same task/));
  });
});

describe('a long fit', () => {
  const hard = wavy(6000, { noise: 3 });
  const learner = block({ kernel, C: 1e4 });
  const slowly = customKernel('slow', (u, v) => kernelValue(kernel, u, v));

  it.each([
    ['one problem', { kernel, C: 1e4 }, wavy(2000, { noise: 3 })],
    ['islands', { kernel: rbf({ gamma: 16 }), C: 1e4 }, archipelago(8000, 4, { noise: 0.1 })],
  ])('of %s gives a feasible model and a true report at its time limit', async (_, options, data) => {
    const model = await block(options).fit(data, { timeLimit: 0.03 });
    const { objective, infeasibility } = judge(model.data, data, options);
    expect(model.report.stop).toBe('time-limit');
    expect(model.report.warnings.join()).toMatch(/time limit/);
    expect(infeasibility).toBeLessThan(1e-9);
    expect(objective, 'better than no model').toBeLessThan(0);
    expect(model.report.objective / objective).toBeCloseTo(1, 2);
  });

  it('of thousands of pairs of classes begins no more of them after its time limit, and can go on', async () => {
    const data = ring(150, 50, { spread: 0.01 });
    const start = await block({ kernel }).fit(data, { timeLimit: 0.001 });
    expect(start.report.stop).toBe('time-limit');
    expect(start.report.warnings.join()).toMatch(/before some pairs of classes were begun/);
    expect((await block({ kernel }).fit(data, { start })).predict(data.x)).toEqual(data.y);
  });

  it.each([
    ['a built-in kernel', learner, hard],
    ['a function', block({ kernel: slowly, C: 1e4 }), hard],
    [
      'few rows that are hard',
      block({ kernel, C: 1e9, tolerance: 1e-6 }),
      wavy(400, { columns: 2, noise: 3 }),
    ],
  ])('with %s leaves the event loop free, so that a timer can abort it', async (_, slow, data) => {
    await expect(slow.fit(data, { signal: AbortSignal.timeout(30), timeLimit: 10 })).rejects.toThrow(
      refusal('aborted'),
    );
  });

  it('can be aborted from its progress, and leaves the next fit unharmed', async () => {
    const small = wavy(3000);
    const before = await block({ kernel }).fit(small);
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0 && controller.abort();
    await expect(learner.fit(hard, { signal: controller.signal, onProgress })).rejects.toThrow(
      refusal('aborted'),
    );
    expect(bytesOf(await block({ kernel }).fit(small)).equals(bytesOf(before))).toBe(true);
  });
});

describeOnEngines('memory', (engine) => {
  it('stays flat over ten thousand fits, and the process ends by itself', async () => {
    const source = `
      import { block } from '@svmlab/solvers-kernel';
      const xor = { x: [[0, 0], [0, 1], [1, 0], [1, 1]], y: [0, 1, 1, 0] };
      async function megabytesAfter(fits) {
        for (let k = 0; k < fits; k++) await (await block().fit(xor, { engine: '${engine}' })).predictBatch(xor.x, { engine: '${engine}' });
        gc();
        return process.memoryUsage.rss() / 2 ** 20;
      }
      console.log(JSON.stringify([await megabytesAfter(3000), await megabytesAfter(7000)]));`;
    const [before, after] = await runScript(source, {
      flags: ['--expose-gc', '--max-semi-space-size=2'],
      seconds: 90,
    });
    expect(after - before).toBeLessThan(20);
  });
});
