import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it } from 'vitest';
import { cases } from '../dist/cases.js';
import { runWorker } from '../dist/child.js';
import { dataFile } from '../dist/data-files.js';
import { outcomeOf, verdictOn } from '../dist/judge.js';
import { limitFor } from '../dist/measure.js';
import { readArrays } from '../dist/npy.js';
import { report } from '../dist/report.js';
import { loadEntries, saveEntries, settingOf, typical } from '../dist/results.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-bench-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const item = cases.find(({ name }) => name === 'ijcnn1');
const runner = (name) => item.runners.find((candidate) => candidate.name === name);
const entry = (name, fields) => ({
  case: item.name,
  runner: name,
  setting: settingOf(item),
  machine: 'here',
  ...fields,
});
const ours = (fields) =>
  entry('native', { seconds: [1, 0.5], objective: -1000, stop: 'converged', ...fields });
const outcome = (...entries) => outcomeOf(entries, cases, item, item.goals[0]);

it('has goals that name runners and cases which exist', () => {
  const pairs = cases.flatMap(({ name, runners }) => runners.map((each) => `${name} ${each.name}`));
  expect(new Set(pairs).size).toBe(pairs.length);
  for (const { name, goals } of cases) {
    for (const { runner, against } of goals) {
      expect(pairs).toContain(`${name} ${runner}`);
      if (against?.runner) expect(pairs).toContain(`${against.case ?? name} ${against.runner}`);
    }
  }
});

it('takes the median of the warm runs, or a lone first run', () => {
  expect([[9], [9, 1], [9, 3, 1, 2], [9, 1, 4], []].map(typical)).toEqual([9, 1, 2, 2.5, undefined]);
});

describe('the verdict', () => {
  const peers = [entry('onedal', { objective: -990 }), entry('libsvm', { objective: -1000 })];
  it.each([
    [{ objective: -999.995 }, true, /agrees with libsvm/],
    [{ objective: -1000.1 }, true, /better than libsvm by 1.0e-4/],
    [{ objective: -999.98 }, false, /libsvm's objective is better by 2.0e-5/],
    [{ objective: undefined }, false, /no objective/],
    [{ stop: 'stalled' }, false, /stalled/],
    [{ error: 'out of memory' }, false, /out of memory/],
    [{ cutOffSeconds: 5 }, false, /did not finish/],
    [{ violation: 9e-4, infeasibility: 0 }, true, /violation/],
    [{ violation: 2e-3, infeasibility: 0 }, false, /violation/],
    [{ violation: 0, infeasibility: 1e-3 }, false, /infeasibility/],
  ])('on %o', (fields, passed, text) => {
    expect(verdictOn([...peers, ours(fields)], item, runner('native'))).toEqual({
      passed,
      text: expect.stringMatching(text),
    });
  });

  it('never compares with a run on other rows', () => {
    const trial = entry('libsvm', {
      objective: -5000,
      setting: settingOf({ ...item, data: { ...item.data, rows: 10 } }),
    });
    expect(verdictOn([trial, ours()], item, runner('native')).text).toMatch(/unchecked/);
  });
});

describe('a goal', () => {
  it('is held against the faster peer, on the median of first fits', () => {
    const entries = [
      ours({ freshSeconds: [0.75, 0.1], kernelValues: 5e6, steps: 7, engineShare: 0.5, scriptShare: 0.2 }),
      entry('onedal', { seconds: [8] }),
      entry('libsvm', { seconds: [6, 3] }),
    ];
    expect(outcome(...entries)).toMatchObject({ rival: { name: 'libsvm' }, ratio: 8, met: false });
    expect(report(entries, cases, [item])).toMatch(
      /libsvm: 6 s +\| 8× +\| ≥ 10× +\| NO +\| 6× +\| 5 +\| 7 +\| 50 \/ 20 \/ 30/,
    );
  });

  it('is met or undecided, and never missed, against a peer that was cut off', () => {
    expect(outcome(ours(), entry('onedal', { cutOffSeconds: 12 }))).toMatchObject({ ratio: 12, met: true });
    expect(outcome(ours(), entry('onedal', { cutOffSeconds: 2 }))).toMatchObject({
      ratio: 2,
      met: undefined,
    });
  });

  it('ignores a peer that fell back or failed', () => {
    expect(outcome(ours(), entry('onedal', { seconds: [99], error: 'fell back' }))).toEqual({ ours: 1 });
  });
});

it('ends with the worst felt case, the geometric mean and the best, and leaves out a wrong answer', () => {
  const times = { letter: [0.2, 0.2, -1], a9a: [1, 2, -1], mnist: [1, 32, -1], kin40k: [1, 99, -0.5] };
  const chosen = cases.filter(({ name }) => name in times);
  const entries = chosen.flatMap((each) => {
    const [mine, theirs, objective] = times[each.name];
    const where = { case: each.name, setting: settingOf(each) };
    return [
      ours({ ...where, seconds: [mine], objective }),
      entry('onedal', { ...where, seconds: [theirs], objective: -1 }),
    ];
  });
  expect(report(entries, cases, chosen).split('\n').at(-1)).toMatch(
    /native +\| 2× \(a9a\) +\| 4× \(3 cases\) +\| 32× \(mnist\) +\| kin40k/,
  );
});

it('shows each fit of a sweep, and fails one that is worse than a peer', () => {
  const plane = cases.find(({ name }) => name === 'sweep-a9a');
  const where = { case: plane.name, setting: settingOf(plane) };
  const cell = (seconds, objective = -1) => ({ seconds, objective, stop: 'converged' });
  const entries = [
    entry('native', { ...where, cells: [cell(0.1), cell(0.5), {}, cell(1, -0.9)] }),
    entry('onedal', { ...where, cells: [cell(1), {}, cell(1), cell(1)] }),
  ];
  expect(report(entries, cases, [plane])).toMatch(
    /0.1 s \(10×\) +\| 0.5 s \(> 4×\) +\| > 2 s \(peer 1 s\) +\| 1 s \(1×\) FAILED/,
  );
  expect(verdictOn(entries, plane, plane.runners[0]).passed).toBe(false);
});

it('cuts a peer off by the other peers’ times, and not by ours or its own', () => {
  const entries = [ours(), entry('onedal', { seconds: [10] }), entry('libsvm', { seconds: [4] })];
  const limits = ['libsvm', 'onedal', 'native'].map((name) => limitFor(entries, item, runner(name), 1.5));
  expect(limits).toEqual([15, 6, item.limitSeconds]);
});

it('saves the latest of each run, and refuses a file that is not its own', async () => {
  const path = join(folder, 'results.json');
  await saveEntries(path, [ours({ seconds: [7] }), entry('onedal', { seconds: [8] }), ours()]);
  expect(loadEntries(path)).toEqual([ours(), entry('onedal', { seconds: [8] })]);
  writeFileSync(path, '{"name":"other"}');
  expect(() => loadEntries(path)).toThrow(/holds no results/);
});

describe('a worker', () => {
  const run = (code, limit) =>
    runWorker(
      [process.execPath, '-e', `const say = (o) => fs.writeSync(1, JSON.stringify(o) + '\\n'); ${code}`],
      limit,
    );

  it('is cut off in its first timed run', async () => {
    expect(await run('say({ started: true }); for (;;);', 0.1)).toEqual({ cutOffSeconds: 0.1 });
  });

  it('has all the time it needs to load', async () => {
    expect(await run('setTimeout(() => say({ seconds: [1] }), 300)', 0.1)).toEqual({ seconds: [1] });
  });

  it('gives its last words when it fails, and fails on a number that is not one', async () => {
    expect(await run('console.error("a\\nthe cause"); process.exit(1)', 9)).toEqual({ error: 'the cause' });
    expect(await run('throw new RangeError("the cause")', 9)).toEqual({ error: 'RangeError: the cause' });
    expect((await run('say({ objective: NaN })', 9)).error).toMatch(/objective/);
  });
});

describe('a data file', () => {
  writeFileSync(join(folder, 'tiny.libsvm.gz'), gzipSync('1 1:4 2:1\n0 2:3\n1 1:2 2:2\n'));
  const folders = { data: folder, mnist: folder, scratch: folder };

  it.each([
    [{}, '1 1:4 2:1\n0 2:3\n1 1:2 2:2\n'],
    [{ rows: 1, copies: 2 }, '1 1:4 2:1\n1 1:4 2:1\n'],
    [{ scaled: true }, '1 1:1 2:-1\n-1 1:-1 2:1\n1 1:0 2:0\n'],
  ])('is written as %o asks', async (spec, text) => {
    const { path } = await dataFile({ name: 'tiny', ...spec }, 'train', folders);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });

  it('holds a table as standardised and one-hot columns', async () => {
    mkdirSync(join(folder, 'tables'));
    const lines = ['a,b,c,d,e,f,g,h,y,text', '1,0,0,0,0,0,0,0,10,p', '3,0,0,0,0,0,0,,30,q'];
    writeFileSync(join(folder, 'tables', 'housing.csv.gz'), gzipSync(lines.join('\n')));
    const { x, y } = await readArrays((await dataFile({ name: 'housing' }, 'train', folders)).path);
    expect([...y].sort()).toEqual([-1, 1]);
    expect([...x.values]).toEqual([y[0], 0, 0, 0, 0, 0, 0, 0, 1, 0, y[1], 0, 0, 0, 0, 0, 0, 0, 0, 1]);
  });

  it('is named when it is missing', async () => {
    await expect(dataFile({ name: 'tiny' }, 'test', folders)).rejects.toThrow(/tiny.test.libsvm, plain/);
  });
});
