/** What every learner promises. */
import { dcsvm, dcsvmEarly } from '@svmlab/dcsvm';
import { fastfoodMap, nystrom } from '@svmlab/kernels';
import { deserialize, serialize } from '@svmlab/model';
import {
  aesvm,
  block,
  budgeted,
  cascade,
  fastfood,
  interiorPoint,
  kernelPegasos,
  lasvm,
  llsvm,
  ltpu,
  smo,
  spsvm,
  subsample,
} from '@svmlab/solvers-kernel';
import { crammerSinger, cuttingPlane, dualCd, linearOneClass, newton, pegasos } from '@svmlab/solvers-linear';
import { calibrated, mapped, pipeline } from '@svmlab/workflow';
import { describe, expect, it } from 'vitest';
import { refusal } from './support/refusal.js';
import {
  agreement,
  maxDifference,
  pick,
  ring,
  shuffledPlaces,
  sparse,
  sum,
  times,
  wavy,
} from './support/samples.js';

const tight = { tolerance: 1e-8 };

/**
 * `near` is how far the scores of two fits to the same problem may differ, as a root mean square. It is tiny where
 * the optimum decides the model, and not where random draws do. A pipeline imputes, and does not centre sparse rows.
 * Calibration holds rows out, and a copy of a held-out row gives it away, so there a weight is better than copies.
 * A plane can part rows from the origin only if their `centre` is away from it.
 */
const learners = [
  ...['svc', 'nu-svc', 'svr', 'nu-svr', 'one-class'].map((task) => ({
    name: `block ${task}`,
    learner: block({ task, ...tight }),
  })),
  { name: 'dcsvm', learner: dcsvm({ levels: [4], ...tight }) },
  { name: 'dcsvm-early', learner: dcsvmEarly({ clusters: 2 }), near: 0.5 },
  { name: 'smo', learner: smo(tight) },
  { name: 'interior-point', learner: interiorPoint(tight), manyRows: 500 },
  { name: 'kernel pegasos', learner: kernelPegasos(), near: 0.1 },
  { name: 'pegasos', learner: pegasos({ steps: 100_000 }), near: 0.1 },
  {
    name: 'pegasos regression',
    learner: pegasos({ loss: 'epsilon-insensitive', steps: 100_000 }),
    near: 0.1,
  },
  { name: 'dual-cd', learner: dualCd(tight), near: 2e-3 },
  { name: 'dual-cd regression', learner: dualCd({ loss: 'epsilon-insensitive', ...tight }), near: 2e-3 },
  { name: 'newton', learner: newton(tight), near: 2e-3 },
  { name: 'newton with L1', learner: newton({ penalty: 'l1', ...tight }), near: 2e-3 },
  { name: 'crammer-singer', learner: crammerSinger(tight), near: 2e-3 },
  {
    name: 'linear-one-class',
    learner: linearOneClass({ nu: 0.1, tolerance: 1e-13 }),
    near: 2e-3,
    centre: -3,
  },
  { name: 'cutting-plane', learner: cuttingPlane(tight), near: 2e-3 },
  { name: 'subsample', learner: subsample({ fraction: 0.8, ...tight }), near: 0.5 },
  { name: 'lasvm', learner: lasvm({ passes: 9, ...tight }) },
  { name: 'cascade', learner: cascade({ parts: 4, rounds: 9, ...tight }) },
  { name: 'budgeted', learner: budgeted({ budget: 40, steps: 3000 }), near: 0.2 },
  { name: 'aesvm', learner: aesvm({ neighbourhood: 200, ...tight }), near: 0.1 },
  { name: 'llsvm', learner: llsvm({ landmarks: 30, ...tight }), near: 1e-3 },
  { name: 'ltpu', learner: ltpu({ landmarks: 30, ...tight }), near: 1e-3 },
  { name: 'fastfood', learner: fastfood({ features: 64, ...tight }), near: 1e-3 },
  { name: 'spsvm', learner: spsvm({ budget: 36, candidates: 10, ...tight }), near: 1e-3 },
  { name: 'Nyström map', learner: mapped(nystrom({ landmarks: 20 }), dualCd(tight)), near: 2e-3 },
  { name: 'Fastfood map', learner: mapped(fastfoodMap({ features: 64 }), dualCd(tight)), near: 2e-3 },
  { name: 'pipeline', learner: pipeline(block(tight)), prepares: true },
  { name: 'pipeline regression', learner: pipeline(block({ task: 'svr', ...tight })), prepares: true },
  { name: 'calibrated', learner: calibrated(block(tight)), near: 0.3, mostCopies: 1 },
];

const unseen = wavy(200, { seed: 2, density: 0.8 });
const rms = (a, b) => Math.sqrt(sum(Array.from(a, (value, k) => (value - b[k]) ** 2)) / a.length);
const sameBytes = (a, b) => Buffer.from(serialize(a)).equals(serialize(b));

describe.each(learners)(
  '$name',
  ({ learner, near = 1e-5, prepares = false, mostCopies = 3, manyRows = 7000, centre = 0 }) => {
    const { task } = learner;
    function sample(rows) {
      const { x, y, targets } = wavy(rows, { density: 0.8 });
      if (task === 'one-class') return { x: x.map((row) => row.map((value) => value + centre)) };
      return { x, y: task === 'regression' ? targets : y };
    }
    const data = sample(120);
    const rowsOf = (places) => ({ x: pick(data.x, places), ...(data.y && { y: pick(data.y, places) }) });
    const scoresOf = async (given, x = unseen.x) => (await learner.fit(given)).decision(x).values;
    const expectNear = async (a, b) => expect(rms(await a, await b)).toBeLessThan(near);
    const expectRefused = (given, message) =>
      expect(learner.fit(given)).rejects.toThrow(refusal('invalid-data', message));

    it('learns, reports, and leaves its input alone', async () => {
      const given = { ...structuredClone(data), weights: new Float64Array(120).fill(2) };
      const updates = [];
      const before = structuredClone(given);
      const model = await learner.fit(given, { onProgress: (update) => updates.push(update) });
      expect(given).toEqual(before);
      expect(model.task).toBe(task);
      expect(['converged', 'budget']).toContain(model.report.stop);
      expect([model.report.objective, model.report.steps, model.report.seconds].every(Number.isFinite)).toBe(
        true,
      );
      expect(updates.filter(({ fraction }) => !(fraction >= 0 && fraction <= 1))).toEqual([]);
      const predicted = model.predict(unseen.x);
      if (task === 'classification') expect(agreement(predicted, unseen.y)).toBeGreaterThan(0.68);
      else if (task === 'regression')
        expect(rms(predicted, unseen.targets)).toBeLessThan(
          0.75 *
            rms(
              unseen.targets,
              times(200, () => 0),
            ),
        );
      else expect(model.predict([times(4, () => centre), [9, 9, 9, 9]])).toEqual([1, -1]);
      expect(maxDifference(await model.predictBatch(unseen.x), predicted)).toBeLessThan(1e-3);
    });

    it('refuses empty data, bad cells, and bad weights or answers', async () => {
      await expectRefused({ x: [], y: [] }, /no rows/);
      await expectRefused({ ...data, x: data.x.with(5, [1, 2]) }, /x\[5\]/);
      for (const cell of prepares ? [Infinity] : [NaN, null, Infinity, '1'])
        await expectRefused({ ...data, x: data.x.with(5, [1, 2, cell, 4]) }, /x\[5\]\[2\]/);
      await expectRefused({ ...data, weights: times(120, (i) => i - 1) }, /weights\[0\]/);
      await expectRefused({ ...data, weights: times(120, () => 0) }, /weight/);
      if (task === 'one-class') return;
      await expectRefused({ x: data.x }, /no y/);
      await expectRefused({ ...data, y: data.y.slice(1) }, /119/);
      await expectRefused({ ...data, y: data.y.with(7, NaN) }, /y\[7\]/);
    });

    it('gives sparse rows the model of dense ones', async () => {
      const fromSparse = await learner.fit({ ...data, x: sparse(data.x) });
      await expectNear(fromSparse.decision(unseen.x).values, fromSparse.decision(sparse(unseen.x)).values);
      if (prepares)
        expect(rms(fromSparse.decision(unseen.x).values, await scoresOf(data))).toBeLessThan(0.05);
      else await expectNear(fromSparse.decision(unseen.x).values, scoresOf(data));
    });

    it('takes a weight as that many copies of the row', async () => {
      const weights = times(120, (i) => (data.x[i][0] > centre + 0.5 ? 0 : 1 + (i % mostCopies)));
      await expectNear(
        scoresOf({ ...data, weights }),
        scoresOf(rowsOf(weights.flatMap((weight, i) => times(weight, () => i)))),
      );
    });

    it('does not depend on the order of the rows', () =>
      expectNear(scoresOf(data), scoresOf(rowsOf(shuffledPlaces(120, 1)))));

    it('gives the same bytes for a seed at any thread count', async () => {
      const larger = task === 'classification' ? ring(450, 3, { spread: 1.5 }) : sample(450);
      const one = await learner.fit(larger, { seed: 3, threads: 1 });
      const three = await learner.fit(larger, { seed: 3, threads: 3 });
      expect(sameBytes(one, three)).toBe(true);
    });

    it('stops at an abort or a time limit, and fits again', async () => {
      const first = await learner.fit(data);
      const controller = new AbortController();
      await expect(learner.fit(data, { signal: AbortSignal.abort() })).rejects.toThrow(refusal('aborted'));
      const aborted = learner.fit(sample(manyRows), { signal: controller.signal });
      queueMicrotask(() => controller.abort());
      await expect(aborted).rejects.toThrow(refusal('aborted'));
      const hurried = await learner.fit(sample(manyRows), { timeLimit: 1e-6 });
      expect(hurried.decision(unseen.x).values.every(Number.isFinite)).toBe(true);
      expect(hurried.report.stop).toBe('time-limit');
      expect(sameBytes(first, await learner.fit(data))).toBe(true);
    });

    it('predicts the same after it is saved and loaded', async () => {
      const model = await learner.fit(data);
      const loaded = deserialize(serialize(model));
      expect([loaded.task, loaded.classes, loaded.decision(unseen.x)]).toEqual([
        task,
        model.classes,
        model.decision(unseen.x),
      ]);
      expect(sameBytes(loaded, model)).toBe(true);
    });

    if (task !== 'classification') return;

    it('refuses one class', async () => {
      await expectRefused({ ...data, y: times(120, () => 'only') }, /"only"/);
      await expectRefused({ ...data, weights: data.y.map((label) => +(label > 0)) }, /class/);
    });

    it.each([[[9, 7]], [[1.7, 1.2]], [[true, false]], [['c', 'a', 'b']], [[3, 1, 2]]])(
      'gives back the labels %j, and sorts them',
      async (labels) => {
        const { x, y } = ring(60, labels.length, { spread: 0.3 });
        const model = await learner.fit({ x, y: pick(labels, y) });
        expect(model.classes).toEqual(labels.toSorted());
        expect(model.predict(x)).toEqual(pick(labels, y));
        if (labels.length === 2) expect(model.decision([x[0]]).values[0]).toBeGreaterThan(0);
      },
    );

    it('keeps a class whose rows all weigh 0, and never predicts it', async () => {
      const { x, y } = ring(90, 3, { spread: 0.3 });
      const model = await learner.fit({ x, y, weights: y.map((c) => +(c !== 1)) });
      expect(model.classes).toEqual([0, 1, 2]);
      expect(new Set(model.predict([...x, [-300, 500], [0, 0]]))).toEqual(new Set([0, 2]));
    });
  },
);
