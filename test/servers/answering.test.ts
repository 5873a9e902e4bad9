/** A server goes on answering while it fits. These watch the order of events, and never the clock. */
import { withJob } from '@svmlab/core';
import { runTask } from '@svmlab/engine';
import { runTasks } from '@svmlab/engine/threads';
import { blobs, block, calibrate, crossValidate, pipeline, train } from 'svmlab';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { inLanes } from '../../packages/engine/dist/threads/lanes.js';
import { createCounters, hold } from '../../packages/engine/test/tasks.js';
import { times } from '../support/samples.js';

const data = blobs({ rows: 3000, seed: 1 });
const run = { threads: 2 };

it('predicts on threads while every thread of the fits is held, and more of their tasks wait', async () => {
  const model = await calibrate(data, run);
  const { x } = blobs({ rows: 20_000, seed: 2 });
  const ask = () => Promise.all([model.predictBatch(x, run), model.probabilitiesBatch(x, run)]);
  const idle = await ask();
  const gate = createCounters();
  onTestFinished(() => void (gate[1] = 1));
  const held = times(4, () => withJob(run, (job) => runTask(hold, { gate }, job)));
  await expect.poll(() => gate[0], { timeout: 60_000 }).toBe(2);
  expect(await ask()).toEqual(idle);
  expect(gate[0]).toBe(2);
  gate[1] = 1;
  await Promise.all(held);
});

it("counts a user's prediction as one, and a fold's as part of its fit", async () => {
  const lanes = [];
  const executor = {
    async submit(task, input, job) {
      if (task.name === 'scoreTask') lanes.push(job.lane);
      return task.run(input, job);
    },
  };
  // Wide enough that the scores are worth a task.
  const wide = blobs({ rows: 3000, features: 200, seed: 1 });
  await crossValidate(wide, { folds: 2, kernel: 'rbf', executor });
  expect(new Set(lanes.splice(0))).toEqual(new Set(['fit']));
  await (await train(wide, run)).predictBatch(wide.x, { executor });
  expect(lanes).toEqual(['prediction']);
});

describe('the lanes', () => {
  /** Pools that only say what they were given. A task's output is its pool's number. */
  function watched() {
    const started = [];
    const lanes = inLanes(() => {
      const number = started.push(0) - 1;
      return {
        submit: async (_, until) => (await until, number),
        startThreads: (wanted) => (started[number] = wanted),
      };
    });
    const fit = (until) => lanes.submit({}, until, {});
    return { started, fit, predict: () => lanes.submit({}, undefined, { lane: 'prediction' }) };
  }

  it('start no more threads for a program that fits and then predicts', async () => {
    const { started, fit, predict } = watched();
    expect([await fit(), await fit(), await predict(), started.length]).toEqual([0, 0, 0, 1]);
  });

  it('have a thread ready for predictions when a second fit begins, and leave the fits theirs', async () => {
    const { started, fit, predict } = watched();
    expect([await fit(), await predict(), await fit(), started[1], await predict()]).toEqual([0, 0, 0, 1, 1]);
  });

  it('leave a server that predicted first its warm threads', async () => {
    const { fit, predict } = watched();
    expect([await predict(), await fit(), await predict()]).toEqual([1, 0, 1]);
  });
});

describe('on a machine so slow that every step takes a second, the event loop gets a turn', () => {
  /** Gives the function that counts its turns. */
  function slowly() {
    let now = Date.now();
    vi.spyOn(Date, 'now').mockImplementation(() => (now += 1000));
    let turns = 0;
    let next;
    const count = () => (turns++, (next = setImmediate(count)));
    count();
    onTestFinished(() => clearImmediate(next));
    return () => turns;
  }

  it('after each column of a table, and after the input of each task', async () => {
    const turns = slowly();
    onTestFinished(() => void vi.restoreAllMocks());
    let turnsBeforeFit;
    const inner = block();
    const learner = { ...inner, fit: (...given) => ((turnsBeforeFit = turns()), inner.fit(...given)) };
    const columns = times(20, (j) => ({
      name: `x${j}`,
      type: 'numeric',
      values: Float64Array.from({ length: 40 }, (_, i) => Math.sin(i * (j + 1))),
    }));
    await pipeline(learner).fit({ x: { kind: 'table', rows: 40, columns }, y: times(40, (i) => i % 2) });
    expect(turnsBeforeFit).toBeGreaterThanOrEqual(columns.length);

    const all = [];
    // No task ends until the last has been sent.
    const submit = (_, input) =>
      new Promise(
        (resolve) => all.push(() => resolve(input)) === columns.length && all.forEach((end) => end()),
      );
    const executor = { submit };
    const madeAt = await withJob({ executor }, (job) => runTasks(hold, columns, turns, job, 'waiting'));
    expect(new Set(madeAt).size).toBe(columns.length);
  });
});
