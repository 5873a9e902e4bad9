/** svmlab's stand-ins for LIBSVM's and LIBLINEAR's programs, beside the real ones. */
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { load, read as readData, save } from '@svmlab/data-io';
import { describe, expect, it } from 'vitest';
import { expectAlike, libsvmText, numbersIn, peerFolder } from './support/peer-programs.js';
import { describeWithPeers } from './support/resources.js';
import { maxDifference, ring, sum, wavy } from './support/samples.js';

const { folder, path, read, write, ours, theirs, predictions } = peerFolder();

// Off the origin, where one class on dot products is not trivial, and in digits that LIBSVM's model file keeps.
const rounded = (rows) => rows.map((row) => row.map((value) => value && Number((value + 1).toFixed(4))));
const relabel = ({ x, y }, labels) => ({ x: rounded(x), y: y.map((c) => labels[c]) });
const sets = {
  two: (rows, seed) => relabel(wavy(rows, { seed, density: 0.9 }), { 1: 1, '-1': -1 }),
  many: (rows, seed) => relabel(ring(rows, 5, { seed, spread: 1.5 }), [3, -7, 12, 1, 2]),
  target(rows, seed) {
    const { x, targets } = wavy(rows, { seed });
    return { x: rounded(x), y: targets.map((value) => value + 3) };
  },
};
const gaussian = (u, v) => Math.exp(-0.3 * sum(u.map((value, j) => (value - v[j]) ** 2)));
for (const [name, make] of Object.entries(sets)) {
  const train = make(120, 1);
  const test = make(60, 2);
  const kernelText = ({ x, y }) =>
    libsvmText({ x: x.map((u, i) => [i + 1, ...train.x.map((v) => gaussian(u, v))]), y }, 0);
  write(name, libsvmText(train));
  write(`${name}.test`, libsvmText(test));
  write(`${name}-kernel`, kernelText(train));
  write(`${name}-kernel.test`, kernelText(test));
}

const lines = (text, pattern) =>
  text
    .split('\n')
    .filter((line) => pattern.test(line))
    .join('\n');

/** Each model gives the same answers under both predictors. Gives the two models' answers. */
async function bothWays(predictor, test, tolerance) {
  const answers = [];
  for (const model of ['ours', 'theirs']) {
    const line = `${predictor} @${test} @${model}`;
    answers.push(await predictions(ours, line));
    expectAlike(answers.at(-1), await predictions(theirs, line), tolerance);
  }
  return answers;
}

describeWithPeers('svm-train and svm-predict', () => {
  describe.each([
    ['-s 0 -c 2', 'two'],
    ['-s 0 -c 2 -w3 4 -w-7 0.5', 'many'],
    ['-s 1 -n 0.625', 'two'],
    ['-s 1 -n 0.75', 'many'],
    ['-s 2 -n 0.25', 'two'],
    ['-s 3 -c 2 -p 0.25', 'target'],
    ['-s 4 -c 2 -n 0.375', 'target'],
  ])('%s on %s', (type, set) => {
    it.each(['-t 0', '-t 1 -g 0.125 -r 1 -d 2', '-t 2', '-t 3 -g 0.015625 -r -0.5', '-t 4'])(
      '%s',
      async (kernel) => {
        const data = kernel === '-t 4' ? `${set}-kernel` : set;
        const line = `svm-train ${type} ${kernel} -b 1 -e 1e-6 -m 50 -h 0 @${data}`;
        const logs = [(await ours(`${line} @ours`)).stdout, theirs(`${line} @theirs`).stdout];

        const headers = ['ours', 'theirs'].map((name) => read(name).split('\nSV\n')[0]);
        expect(lines(headers[0], /^(\w+_type|degree|gamma|coef0|nr_class|label)/)).toBe(
          lines(headers[1], /^(\w+_type|degree|gamma|coef0|nr_class|label)/),
        );
        // In LIBSVM, rounding decides which side the rows on a one-class boundary count on, and that moves the bins.
        const binsMove = type.startsWith('-s 2') && kernel !== '-t 0';
        expectAlike(...headers.map((text) => lines(text, binsMove ? /^rho/ : /^(rho|prob)/)), 0.01);
        // LIBSVM also logs the solves behind its probabilities, before a pair's own or after a regression's.
        const own = (log) => log.match(/^(nu|C|epsilon) = .*\nobj.*|^obj.*/gm);
        const wanted = own(logs[1]).filter((_, k) =>
          set === 'target' ? k === 0 : type.startsWith('-s 2') || k % 6 === 5,
        );
        expectAlike(own(logs[0]).join('\n'), wanted.join('\n'), 2e-3);

        expectAlike(...(await bothWays('svm-predict', `${data}.test`, 1e-11)), 2e-3);
        expectAlike(...(await bothWays('svm-predict -b 1', `${data}.test`, 1e-11)), binsMove ? 0.21 : 0.01);
      },
    );
  });

  it.each([
    ['-v 5', 'two'],
    ['-v 7 -c 8 -g 0.5', 'many'],
    ['-v 3 -b 1', 'many'],
    ['-v 4 -s 2', 'two'],
    ['-v 5 -s 3', 'target'],
    ['-v 5 -t 4', 'many-kernel'],
    ['-v 500', 'two'],
  ])('%s on %s prints the same figures', async (flags, data) => {
    const line = `svm-train -q -e 1e-6 ${flags} @${data}`;
    const { stdout } = await ours(line);
    expect(stdout).toMatch(/^Cross Validation/);
    expectAlike(stdout, theirs(line).stdout, 1e-5);
  });

  it('counts the support vectors as LIBSVM does', async () => {
    const line = 'svm-train -e 1e-8 -w3 2 @many @model';
    expect(lines((await ours(line)).stdout, /nSV/)).toBe(lines(theirs(line).stdout, /nSV/));
  });

  it.each([
    ['tied votes', '-t 0', '3 1:2 2:2\n3 1:2\n1 2:2\n1 1:5 2:1\n2 1:3 2:2\n2 1:3 2:4\n', '1 1:-3 2:7\n'],
    ['one class', '-b 1', '4 1:1\n4 1:2\n', '4 1:3\n5 2:1\n'],
    ['index 0', '', '1 0:1 1:2\n-1 1:3\n1 0:2\n', '1 0:1\n-1 1:4\n'],
    ['other indices in the test', '-s 3', '1 5:1\n-1 1:1\n', '1 0:2 5:1\n1 5:1 9:1\n-1\n'],
    ['fractional labels', '', '1.2 1:1\n1.7 1:2\n2.5 1:6\n2 1:7\n', '1.2 1:1\n2 1:7\n'],
    ['a class of one row', '-b 1', '1 1:1\n1 1:2\n1 1:1.5\n2 1:6\n', '1 1:1\n2 1:7\n'],
    ['a hard margin', '-c inf', '1 1:1\n1 1:2\n2 1:2.1\n2 1:7\n', '1 1:2.04\n2 1:2.06\n'],
    ['degree 0', '-t 1 -d 0', '1 1:1\n1 1:2\n1 1:3\n2 1:7\n', '1 1:1\n2 1:7\n2\n'],
    ['no support vectors', '-s 3 -p 9', '1 1:1\n2 1:2\n', '1 1:1\n'],
    ['kernel rows out of order', '-t 4', '1 0:3 1:0 2:1 3:4\n2 0:1 1:4 2:1 3:0\n', '1 0:0 1:1 2:0 3:3\n'],
  ])('agrees on %s', async (_, flags, train, test) => {
    write('small', train);
    write('small.test', test);
    await ours(`svm-train ${flags} @small @ours`);
    theirs(`svm-train ${flags} @small @theirs`);
    const answers = [];
    for (const model of ['ours', 'theirs'])
      for (const side of [ours, theirs])
        answers.push(await predictions(side, `svm-predict -q @small.test @${model}`));
    for (const answer of answers) expectAlike(answer, answers[3], 1e-3);
  });

  it.each(['-c 4', '-b 1', '-s 2', '-s 4 -t 1'])(
    "load() gives svm-predict's answers from a model of %s",
    async (flags) => {
      theirs(`svm-train ${flags} @many @theirs`);
      const grid = Array.from({ length: 1600 }, (_, k) => [(k % 40) / 2 - 9.1, Math.floor(k / 40) / 2 - 9.1]);
      write('grid', libsvmText({ x: grid, y: grid.map(() => 1) }));
      await save(await load(path('theirs')), path('converted'));
      const model = await load(path('converted'));
      const { x } = await readData(path('grid'), { like: model });
      if (flags !== '-b 1') {
        const wanted = numbersIn(await predictions(theirs, 'svm-predict -q @grid @theirs'));
        return expect(maxDifference(model.predict(x), wanted)).toBeLessThan(1e-9);
      }
      const [order, ...rows] = (await predictions(theirs, 'svm-predict -q -b 1 @grid @theirs'))
        .trim()
        .split('\n')
        .map(numbersIn);
      const wanted = rows.flatMap((row) => model.classes.map((label) => row[1 + order.indexOf(label)]));
      expect(maxDifference(model.probabilities(x).values, wanted)).toBeLessThan(0.005);
    },
  );
});

describeWithPeers('both predictors', () => {
  write('large-labels', read('two').replace(/^1 /gm, '12345678 '));
  write('nothing', '');

  it.each([
    ['svm', '-b 1 -e 1e-6', '-b 1 @large-labels'],
    ['svm', '', '@large-labels'],
    ['svm', '-b 1', '-b 1 @nothing'],
    ['svm', '-s 3', '@nothing'],
    ['liblinear', '-s 0', '-b 1 @large-labels'],
    ['liblinear', '-s 0', '-b 1 @nothing'],
  ])('%s-predict, after training with "%s", prints the same for %s', async (tool, flags, test) => {
    theirs(`${tool}-train ${flags} @large-labels @theirs`);
    const line = `${tool}-predict ${test} @theirs`;
    // The sign of 0/0 is the processor's.
    expect(await predictions(ours, line)).toBe((await predictions(theirs, line)).replaceAll('-nan', 'nan'));
  });
});

describeWithPeers('svm-scale', () => {
  write('uneven', '2.5 1:1 2:7 4:13 6:0\n-1 2:7 3:-2e-7 4:128 9:3\n0.1 1:1e9 2:7 4:0 6:0\n3 2:7 3:5 4:1\n');
  write('uneven.test', '7 1:-4 2:8 5:1 12:2\n1 4:64 9:3\n');

  it.each([
    ['', 'uneven'],
    ['-l 0', 'uneven'],
    ['-l -0.5 -u 3 -y 0 1', 'uneven'],
    ['-y -1 1', 'target'],
  ])('%s on %s writes the same bytes, and so does -r', async (flags, data) => {
    const { stdout } = await ours(`svm-scale ${flags} -s @ours @${data}`);
    expect(stdout).toBe(theirs(`svm-scale ${flags} -s @theirs @${data}`).stdout);
    expect(read('ours')).toBe(read('theirs'));
    const again = `svm-scale -l 7 -u 8 -r @theirs @${data}.test`;
    expect((await ours(again)).stdout).toBe(theirs(again).stdout);
  });
});

describeWithPeers('liblinear-train and liblinear-predict', () => {
  const classifiers = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((s) => [
    // LIBLINEAR's -s 4 leaves the loss of an empty row out of its objective, and `two` has one.
    [`-s ${s}`, s === 4 ? 'many' : 'two'],
    [`-s ${s} -B 1 -c 0.5 -w1 2 -w-1 3`, 'two'],
    [`-s ${s} -B 2.5 -c 0.1 -w12 3`, 'many'],
  ]);
  const regressors = [11, 12, 13].flatMap((s) =>
    [`-s ${s} -B 0`, `-s ${s} -B 1 -p 0.3 -c 0.2`].map((flags) => [flags, 'target']),
  );

  it.each([...classifiers, ...regressors])('%s on %s', async (flags, data) => {
    const line = `liblinear-train ${flags} -e 1e-7 @${data}`;
    const logs = [(await ours(`${line} @ours`)).stdout, theirs(`${line} @theirs`).stdout];
    expectAlike(read('ours'), read('theirs'), 2e-3);
    if (/Objective/.test(logs[1]))
      expectAlike(...logs.map((log) => lines(log, /^(Objective|#nonzeros)/)), 1e-3);
    await bothWays('liblinear-predict', `${data}.test`, 1e-14);
    if (/-s [067]/.test(flags)) await bothWays('liblinear-predict -b 1', `${data}.test`, 0);
  });

  it.each(
    ['-s 4', '-s 5 -B 1', '-s 6 -B 1', '-s 0 -B 3', '-s 3', '-s 12 -B 1'].flatMap((flags) =>
      ['two', 'many'].map((data) => [flags, data]),
    ),
  )('reads a model of %s on %s, and so does load()', async (flags, data) => {
    theirs(`liblinear-train ${flags} @${data} @theirs`);
    write('wider', `${read(`${data}.test`)}1\n1 1:1 40:9\n`);
    const line = `liblinear-predict -b ${Number(/-s [06]/.test(flags))} @wider @theirs`;
    expectAlike(await predictions(ours, line), await predictions(theirs, line), 1e-14);
    const model = await load(path('theirs'));
    const wanted = numbersIn(await predictions(theirs, 'liblinear-predict -q @wider @theirs'));
    expect(
      maxDifference(model.predict((await readData(path('wider'), { like: model })).x), wanted),
    ).toBeLessThan(1e-12);
  });

  it('-c inf finds the same hard margin', async () => {
    write('rows', '1 1:1 2:1\n1 1:5 2:1\n-1 1:0.5 2:1\n');
    await ours('liblinear-train -s 3 -c inf @rows @ours');
    theirs('liblinear-train -s 3 -c inf -e 1e-9 @rows @theirs');
    expectAlike(read('ours'), read('theirs'), 1e-4);
  });

  it("-s 21 gives the scores of LIBSVM's linear one-class SVM", async () => {
    await ours('liblinear-train -s 21 -n 0.21 -e 1e-6 @target @ours');
    theirs('svm-train -s 2 -t 0 -n 0.21 -e 1e-9 @target @theirs');
    expect(read('ours')).toMatch(
      /^solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 4\nbias -1\nrho \S+\nw\n/,
    );
    const scoresOf = async (name) => (await load(path(name))).decision(sets.target(60, 2).x).values;
    expect(maxDifference(await scoresOf('ours'), await scoresOf('theirs'))).toBeLessThan(1e-3);
  });

  it.each([
    ['-v 5 -s 2', 'many'],
    ['-v 3 -s 11 -B 1', 'target'],
    ['-v 3 -s 4 -B 1', 'many'],
    ['-v 3 -s 6 -B 1', 'many'],
    ['-C -s 0 -B 1', 'two'],
    ['-C -s 2 -v 3', 'many'],
    ['-C -s 0 -B 2 -w12 3 -w1 0.5', 'many'],
    ['-C -s 2 -w1 3 -w-1 0.5', 'two'],
    ['-C -s 11 -p 0.7 -c 0.01 -v 2', 'target'],
  ])('%s on %s prints the same figures', async (flags, data) => {
    const line = `liblinear-train -q -e 1e-7 ${flags} @${data}`;
    const { stdout } = await ours(line);
    expect(stdout).toMatch(/^(Cross Validation|Best C)/m);
    expectAlike(stdout, theirs(line).stdout, 1e-4);
  });
});

describe('the drop-in commands', () => {
  it('-R leaves no gradient in the intercept', async () => {
    const { x, y } = sets.two(120, 1);
    const gradient = async (flags) => {
      await ours(`liblinear-train -s 0 -B 1 -c 0.1 ${flags} @two @model`);
      const w = numbersIn(read('model').split('\nw\n')[1]);
      const rows = x.map((row) => [...row, 1]);
      const pulls = rows.map(
        (row, i) => (-0.1 * y[i]) / (1 + Math.exp(y[i] * sum(row.map((value, j) => value * w[j])))),
      );
      return Math.hypot(
        ...w.map((weight, j) => (j < 4 ? weight : 0) + sum(rows.map((row, i) => pulls[i] * row[j]))),
      );
    };
    expect(await gradient('-R')).toBeLessThan(1e-3);
    expect(await gradient('')).toBeGreaterThan(0.1);
  });

  it('liblinear-predict reads a one-class model, whose boundary is outside', async () => {
    write('model', 'solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 2\nbias -1\nrho 3\nw\n1 \n2 \n');
    write('rows', '1 1:2 2:1\n1 1:1 2:1\n-1 1:1\n');
    expect(await predictions(ours, 'liblinear-predict @rows @model')).toBe(
      'Accuracy = 66.6667% (2/3)\n1\n-1\n-1\n',
    );
  });

  it('svm-predict takes kernel values of 0, and refuses a row of them that is cut short', async () => {
    write(
      'model',
      'svm_type epsilon_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 1\nrho -1\nSV\n2 0:2\n',
    );
    write('rows', '1 0:0 1:5 2:0\n');
    expect(await predictions(ours, 'svm-predict -q @rows @model')).toBe('1\n');
    write('rows', '1 0:0 1:5 2:3\n1 0:0 1:5');
    await expect(ours('svm-predict @rows @model @out')).rejects.toThrow('row 2 has no index 2');
  });

  it.each([
    ['svm-train -c ten @two', /-c is "ten". It must be a positive number/],
    ['svm-train -g -1 @two', /-g is "-1"/],
    ['svm-train -s 5 @two', /-s is "5"/],
    ['svm-train -v 1 @two', /-v is "1"/],
    ['svm-train -h @two', /-h is|no training_file/],
    ['svm-train -wa 2 @two', /the label in -wa/],
    ['svm-train -x 1 @two', /no option "-x"/],
    ['svm-train @two -c 4', /the options come first/],
    ['svm-train --cluster=redis://:hush@127.0.0.1 @two', /no option "--cluster=redis:..\*\*\*@127/],
    ['svm-train @two --cluster redis://:hush@127.0.0.1', /"redis:..\*\*\*@127.0.0.1" is a file too many/],
    ['svm-train @two @two', /this command reads it. Give another path/],
    ['svm-train -s 1 -n 0.9 @two @model', /nu is infeasible.*allow at most 0\.\d+/],
    ['svm-train -t 4 @two @model', /row 1 must begin with 0:N/],
    ['svm-predict -b 1 @two @plain @out', /no probabilities. Train it with -b 1/],
    ['svm-predict @plain @two @out', /two is not a LIBSVM model. Check the order/],
    ['svm-predict @two @kernel @out', /needs the kernel values/],
    ['liblinear-predict @two @plain @out', /is a LIBSVM model.*Use svmlab svm-predict/],
    ['svm-scale -l 1 -u 0 @two', /must be above the lower/],
    ['svm-scale -s @a -r @b @two', /Give only one/],
    ['svm-scale -r @plain @two', /plain line 1: a range file has the line x here/],
    ['liblinear-train -s 8 @two', /-s is "8"/],
    ['liblinear-train -s 21 -B 1 @two', /Leave -B out/],
    ['liblinear-train -s 21 -n 2 @two', /-n is "2"/],
    ['liblinear-train -R -s 2 @two', /-B 1/],
    ['liblinear-train -C -s 1 @two', /only for -s 0, 2 and 11/],
    ['liblinear-train @two-kernel @model', /uses index 0/],
  ])('%s is refused', async (line, message) => {
    if (!existsSync(path('plain')))
      for (const made of ['@two @plain', '-t 4 @two-kernel @kernel']) await ours(`svm-train ${made}`);
    await expect(ours(line)).rejects.toThrow(message);
  });

  it('run from the command line, with the default model name and the exit codes', () => {
    const bin = fileURLToPath(new URL('../packages/svmlab/bin.js', import.meta.url));
    const run = (line, options) =>
      spawnSync(process.execPath, [bin, ...line.split(' ')], { cwd: folder, encoding: 'utf8', ...options });
    expect(run('svm-train -h 0 -w-1 2 -r -1 --threads 1 -q ./two')).toMatchObject({
      status: 0,
      stdout: '',
      stderr: '',
    });
    expect(run('svm-predict two.test two.model out').stdout).toMatch(
      /^Accuracy = [\d.]+% \(\d+\/60\) \(classification\)\n$/,
    );
    expect(run('predict two.model two.test').stdout).toBe(read('out'));
    expect(run('export two.model -o two.onnx').status).toBe(0);
    expect(existsSync(path('two.onnx'))).toBe(true);
    expect(run('liblinear-train')).toMatchObject({ status: 1, stderr: expect.stringContaining('-s solver') });

    if (process.platform === 'win32') return;
    const both = openSync(path('both'), 'w');
    run('svm-predict two.test two.model /dev/stdout', { stdio: ['ignore', both, 'ignore'] });
    closeSync(both);
    expect(read('both').replace(read('out'), '')).toMatch(/^Accuracy = .*\n$/);
  });
});
