import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { blobs, circles, load, read, train } from 'svmlab';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { commandLine } from './in-process.js';
import { bin, birds, lines, toCsv, toLibsvm, without, workspace } from './support.js';

const { folder, path, write, start, run: spawn } = workspace();
const { run, json } = commandLine(folder);
const clouds = blobs({ rows: 100, seed: 1, spread: 1 });
write('clouds', toLibsvm(clouds));
write('birds.csv', toCsv(without(birds(), 'price')));
write('prices.csv', toCsv(without(birds(), 'id', 'species')));
write('rings', toLibsvm(circles({ rows: 30_000, seed: 1, flip: 0.3 })));

let birdsRun;
beforeAll(async () => {
  birdsRun = await spawn('train birds.csv --target species --calibrate platt -o birds.model');
  await run('train clouds -o clouds.model');
});

it.each([[['-1', '+1']], [['0.0', '1.0']]])('predicts the labels %j as they were typed', async (labels) => {
  const y = [0, 0, 0, 1, 1, 1].map((k) => labels[k]);
  write('typed.csv', `x,y\n${y.map((label, i) => `${i},${label}\n`).join('')}`);
  await run('train typed.csv -o typed.model');
  expect(lines((await run('predict typed.model typed.csv')).stdout)).toEqual(y);
  expect((await load(path('typed.model'))).classes).toEqual(labels.map(Number));
});

describe('train', () => {
  it('prints one JSON object with the promised keys, and nothing on stderr', async () => {
    const { stdout, stderr } = await spawn(
      'train clouds --test clouds -C 2 --gamma 0.5 --threads 1 --seed 3 --engine wasm --json',
    );
    const model = await train(await read(path('clouds')), { C: 2, gamma: 0.5, engine: 'wasm' });
    const { objective, gap, supportVectors } = model.report;
    const right = model.predict(clouds.x).filter((label, i) => label === clouds.y[i]).length;
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      ...{ rows: 100, features: 2, classes: 2, solver: 'block', engine: 'wasm', threads: 1 },
      ...{ objective, gap, stop: 'converged', supportVectors, warnings: [], accuracy: right },
      fitSeconds: expect.toSatisfy((seconds) => seconds > 0),
      predictSeconds: expect.toSatisfy((seconds) => seconds > 0),
    });
  });

  it.each([
    ['dcsvm', 'rbf'],
    ['dcsvm-early', 'rbf'],
    ['smo', 'rbf'],
    ['interior-point', 'rbf'],
    ['pegasos', undefined],
    ['pegasos --kernel rbf', 'rbf'],
    ['dual-cd', undefined],
    ['newton', undefined],
    ['cutting-plane', undefined],
  ])('runs --solver %s', async (solver, kernel) => {
    const result = await json(`train clouds --test clouds --rows 80 --no-bias --solver ${solver}`);
    expect(result).toMatchObject({ rows: 80, solver: solver.split(' ')[0], options: { bias: false, C: 1 } });
    expect(result.options.kernel?.name).toBe(kernel);
    expect(result.accuracy).toBeGreaterThan(70);
  });

  it('says what it chose for a table, and scores it in folds', () => {
    const { code, stdout, stderr } = birdsRun;
    expect(code).toBe(0);
    expect(stdout).toMatch(/classification \(svc\), as "species" .*--task/);
    expect(stdout).toMatch(/accuracy [\d.]+% ± [\d.]+% over 5 folds/);
    expect(stdout).toMatch(/baseline .* 33\.33%/);
    expect(stdout).toMatch(/recall[^]*gull +30 +[\d.]+%/);
    expect(lines(stderr)).toEqual([expect.stringMatching(/^warning: .*"id" is left out/)]);
  });

  it('regresses a large target, with an RMSE in its units', async () => {
    const { task, rmse, accuracy, rows } = await json('train prices.csv --target price --holdout 0.2');
    expect([task, accuracy, rows]).toEqual(['svr', undefined, 72]);
    expect(rmse).toBeGreaterThan(4000);
    expect(rmse).toBeLessThan(20_000);
  });

  it('warns once of a leak, though every fold meets it', async () => {
    write('leak.csv', toCsv(without(birds(), 'id').map((row) => ({ code: row.species[0], ...row }))));
    const { stdout, stderr } = await run('train leak.csv --target species --json');
    expect(lines(stderr).filter((line) => line.includes('"code" alone gives the target away'))).toHaveLength(
      1,
    );
    expect(JSON.parse(stdout).warnings.map((warning) => `warning: ${warning}`)).toEqual(lines(stderr));
  });

  it('still gives a model when the table is too small for folds', async () => {
    const result = await json('train', write('tiny.csv', 'a,y\n1.5,no\n2.5,no\n7.5,yes\n'), '--target y');
    expect(result.crossValidation).toBeUndefined();
    expect(result.warnings.join()).toContain('no cross-validated score');
  });

  it('takes a weight column, or a file of weights, as repetition', async () => {
    const rows = without(birds(30), 'id', 'price');
    const weight = (i) => i % 4;
    write('weighted.csv', toCsv(rows.map((row, i) => ({ ...row, w: weight(i) }))));
    write('repeated.csv', toCsv(rows.flatMap((row, i) => Array(weight(i)).fill(row))));
    write('plain.csv', toCsv(rows));
    write('weights', rows.map((_, i) => `${weight(i)}\n`).join(''));
    const fits = ['weighted.csv --weights w', 'plain.csv --weights-file weights', 'repeated.csv'];
    const results = [];
    for (const fit of fits) results.push(await json(`train ${fit} --target species --tolerance 1e-6`));
    for (const { objective } of results) expect(objective).toBeCloseTo(results[2].objective, 4);
  });

  it('keeps a group on one side of every fold, also in a sample', async () => {
    // Each site has its own label, which can be learned only from rows of that site.
    const rows = Array.from({ length: 120 }, (_, i) => ({
      site: `s${i % 12}`,
      at: (i % 12) + i / 1e4,
      y: 'ab'[i % 2],
    }));
    const command = `train ${write('sites.csv', toCsv(rows))} --target y --sample 96 --gamma 100 --folds 4`;
    const mixed = await json(command, '--drop site');
    const grouped = await json(command, '--group site');
    expect([grouped.rows, grouped.features, mixed.crossValidation.score]).toEqual([96, 1, 1]);
    expect(grouped.crossValidation.score).toBeLessThan(0.6);
  });

  it("reads LIBSVM's precomputed kernels", async () => {
    const row = (i) => clouds.x.values.subarray(2 * i, 2 * i + 2);
    const products = (i) =>
      Array.from(clouds.y, (_, j) => `${j + 1}:${row(i)[0] * row(j)[0] + row(i)[1] * row(j)[1]}`);
    write(
      'gram',
      Array.from(clouds.y, (label, i) => `${label} 0:${i + 1} ${products(i).join(' ')}\n`).join(''),
    );
    const { objective } = await json('train gram --kernel precomputed -o gram.model');
    const direct = await train(clouds, { solver: 'block', kernel: 'linear' });
    expect(objective).toBeCloseTo(direct.report.objective, 2);
    expect(lines((await run('predict gram.model gram')).stdout).map(Number)).toEqual(
      direct.predict(clouds.x),
    );
  });

  it('goes on from a model, with its numbering of the features', async () => {
    const cold = await json(
      'train',
      write('zero', `${toLibsvm(clouds)}0 0:0.001\n`),
      '--gamma 1 -o zero.model',
    );
    const warm = await json('train clouds --gamma 1 --start zero.model');
    expect(warm.features).toBe(3);
    expect(warm.steps).toBeLessThan(cold.steps);
  });

  it('streams a file through Pegasos, and stops at a target error', async () => {
    const result = await json(
      'train clouds --stream --lambda 0.01 --validation clouds --target-error 0.3 --test clouds',
    );
    expect(result).toMatchObject({ solver: 'pegasos', rows: 100, stop: 'converged' });
    expect(result.accuracy).toBeGreaterThanOrEqual(70);
  });

  it('gives the best model so far at the time limit', async () => {
    const { stop, warnings } = await json('train rings -C 1e5 --gamma 50 --time-limit 0.1');
    expect([stop, warnings.join()]).toEqual(['time-limit', expect.stringContaining('time limit')]);
  });

  it('loads no other solver, table reader, search, plot or progress bar for a LIBSVM file', async () => {
    const env = { ...process.env, NODE_DEBUG: 'esm,module' };
    const bundled = await start([bin, 'train', 'clouds'], { env }).done;
    expect(bundled.stderr).not.toMatch(/solvers-kernel\/dist|node_modules\/(cli-progress|papaparse|jsdom)/);
    // The bundle runs its copies of the modules that this loads.
    const main = JSON.stringify(new URL('../dist/cli/main.js', import.meta.url));
    const source = `import(${main}).then(({ main }) => main(['train', 'clouds']))`;
    const { stderr } = await start(['-e', source], { env }).done;
    expect(stderr).toContain('solvers-kernel/dist');
    expect(stderr).not.toMatch(
      /workflow\/dist\/index|viz\/dist|solvers-linear\/dist\/(?!contracts\/specs)|dist\/approximate\/|dist\/table\/|node_modules\/(cli-progress|papaparse|ml-matrix)/,
    );
  });
});

describe('predict', () => {
  it('prints one label a line, in row order, for a file with no target and its columns reordered', async () => {
    const rows = birds().map(({ island, mass, beak }) => ({ island, mass, beak }));
    const { stdout, stderr } = await run('predict birds.model', write('new.csv', toCsv(rows, ';')));
    expect(lines(stdout)).toEqual((await load(path('birds.model'))).predict(rows));
    expect(stderr).toBe('');
  });

  it('writes CSV with a kept column and probabilities, and counts unseen categories', async () => {
    const rows = birds(4).map((row) => ({ ...row, island: 'far', species: '' }));
    const { stdout, stderr } = await run(
      'predict birds.model',
      write('far.csv', toCsv(rows)),
      '--keep id --probabilities',
    );
    const [header, ...cells] = lines(stdout).map((line) => line.split(','));
    expect(header).toEqual(['id', 'prediction', 'probability_auk', 'probability_gull', 'probability_tern']);
    expect(cells.map(([id]) => id)).toEqual(rows.map(({ id }) => id));
    for (const [, label, ...shares] of cells)
      expect(header[2 + shares.map(Number).indexOf(Math.max(...shares))]).toBe(`probability_${label}`);
    expect(lines(stderr)).toEqual([expect.stringContaining('4 cells')]);
  });

  it('ends quietly when its reader has gone', async () => {
    const { child, done } = start([bin, 'predict', 'clouds.model', 'rings']);
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 0, stderr: '' });
  });

  it.skipIf(process.platform === 'win32')('ends as quietly when -o names that pipe', () => {
    const line = '"$0" "$1" predict clouds.model rings --scores -o /dev/stdout | head -1';
    const piped = spawnSync('sh', ['-c', line, process.execPath, bin], { cwd: folder, encoding: 'utf8' });
    expect(piped).toMatchObject({ stdout: 'prediction,score\n', stderr: '' });
  });
});

describe('the other commands', () => {
  it('inspect describes data and models', async () => {
    const data = await json('inspect birds.csv --target species');
    const model = await run('inspect birds.model');
    expect(data).toMatchObject({ kind: 'data', rows: 90, task: 'classification', separator: ',' });
    expect(data.columns[0]).toMatchObject({ name: 'id', role: 'left-out' });
    expect(model.stdout).toMatch(/classification of species[^]*platt[^]*island +categorical/);
  });

  it('tune saves the winner, which evaluate scores as tune did', async () => {
    const result = await json(
      'tune clouds --grid C=2^-8,1 --grid gamma=0.5 --folds 3 --test clouds -o tuned.model',
    );
    expect(result.search.cells.map(({ parameters }) => parameters.C)).toEqual([2 ** -8, 1]);
    expect(result.options).toMatchObject({ C: result.search.best.parameters.C, scale: 'standard' });
    expect((await json('evaluate tuned.model clouds')).accuracy).toBe(result.accuracy);
  });

  it('tune scores one class against the labels of a LIBSVM file', async () => {
    const { search } = await json('tune rings --rows 100 --task one-class --grid nu=0.1,0.5 --folds 2');
    expect(search.cells.map(({ score }) => score > 0)).toEqual([true, true]);
  });

  it('explain counts rows and features as the file does', async () => {
    const { prediction } = await json('explain clouds.model clouds --row 100 --top 100');
    const { data } = await load(path('clouds.model'));
    expect(prediction.features.map(({ name }) => name).sort()).toEqual(['1', '2']);
    expect(new Set(prediction.trainingRows.map(({ row }) => row - 1))).toEqual(new Set(data.trainingRows));
  });

  it('advise gives flags that train takes, and that reach the target', async () => {
    const file = write('apart', toLibsvm(blobs({ rows: 1000, seed: 2 })));
    const [flags] = /--solver.*/.exec((await run('advise', file, '--target-error 0.2')).stdout);
    expect((await json('train apart --test apart', flags)).accuracy).toBeGreaterThan(80);
  });

  it('demo shows both solvers', async () => {
    const { code, stdout } = await run('demo');
    expect(code).toBe(0);
    expect(stdout).toMatch(/Pegasos.* \d+(\.\d+)?%[^]*DC-SVM, exact.* 9\d(\.\d+)?%/);
  });
});

describe('a bad command', () => {
  write('ragged', '1 1:2\n-1 1:x\n');
  write('alike', '1 1:2\n1 1:3\n');
  // The fit of "rings" with these flags would outlast the test.
  const endless = 'train rings -C 1e7 --gamma 50 --tolerance 1e-9';
  it.each([
    ['train absent', 'absent: cannot read'],
    ['train ragged', 'ragged line 2'],
    ['train alike', 'only the class 1'],
    ['train clouds --gama 1', '--gamma'],
    ['train clouds -C 1,5', 'Write a number'],
    ['train absent --solver pegasos --gamma 1', '--kernel rbf'],
    ['train clouds --solver nope', 'dual-cd'],
    ['train clouds -o clouds', 'this command reads it'],
    [`${endless} -o absent/model`, 'cannot write'],
    [`${endless} --test absent`, 'absent: cannot read'],
    [`${endless} --metric rmse`, 'accuracy'],
    ['train prices.csv --target price --weights island', 'row 1 is "north"'],
    ['predict clouds clouds.model', 'not an svmlab model'],
    ['predict birds.model prices.csv --keep id', '"id"'],
    ['predict clouds.model clouds --probabilities', '--calibrate'],
    ['explain clouds.model clouds --columns 0', 'from 1 to 2'],
    ['trian', 'train'],
    ['train', 'Usage: svmlab train [options] <file>'],
    ['train clouds --level-tolerance 1', 'no option --level-tolerance'],
    ['train clouds -c 2', 'Did you mean -C?'],
    ['train clouds --solver dcsvm-early --cluster 8', '--clusters 8'],
    ['export clouds.model -o out.txt --range-file absent/ranges', 'Give --range-file another path'],
    [`${endless} --report absent/page.html`, 'Give --report another path'],
    [`${endless} --checkpoint clouds/folder`, 'clouds/folder'],
    ['svm-train -c 1e7 -g 50 -e 1e-9 rings absent/model', 'its folder is not there'],
  ])('%s', async (command, message) => {
    const { code, stdout, stderr } = await run(command);
    expect([code, stdout]).toEqual([1, '']);
    expect(lines(stderr)).toEqual([expect.stringContaining(message)]);
  });

  it.skipIf(process.platform === 'win32')('-o on a read-only file, or in a read-only folder', async () => {
    chmodSync(folder, 0o777);
    chmodSync(path(write('locked.model', 'earlier')), 0o444);
    mkdirSync(path('locked'), 0o555);
    // Root may write anywhere. The user who stands in may be shut out of the checkout, and so must not have to return to it.
    const home = process.cwd();
    const user = process.geteuid();
    process.chdir(folder);
    process.seteuid(user || 65534);
    onTestFinished(() => {
      process.seteuid(user);
      process.chdir(home);
    });
    for (const output of ['locked.model', 'locked/model'])
      expect((await run(endless, '-o', output)).stderr).toContain('permission denied');
  });
});

describe.skipIf(process.platform === 'win32')('Ctrl-C', () => {
  /** A long command prints its choices once it is under way. */
  function interrupt(command) {
    const { child, done } = start([bin, ...command.split(' ')]);
    child.stdout.once('data', () => child.kill('SIGINT'));
    return done;
  }

  it('ends a fit, and leaves the earlier model whole', async () => {
    write('kept.model', 'earlier');
    const { signal, stderr } = await interrupt('train rings -C 1e7 --gamma 50 -o kept.model');
    expect([signal, stderr]).toEqual(['SIGINT', '']);
    expect(readFileSync(path('kept.model'), 'utf8')).toBe('earlier');
    expect(readdirSync(folder).filter((name) => /^\.|^kept\.model./.test(name))).toEqual([]);
  });

  it('ends a search, and saves its best model so far', async () => {
    const { code, stderr } = await interrupt(
      'tune rings --rows 2000 --solver smo --grid C=1,1e7,1e8,1e9 --gamma 50 -o early.model',
    );
    expect([code, stderr]).toEqual([130, expect.stringContaining('was aborted')]);
    expect((await json('evaluate early.model rings --rows 500')).accuracy).toBeGreaterThan(60);
  });
});
