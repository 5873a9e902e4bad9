import { execFileSync } from 'node:child_process';
import { linkSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { blobs, circles, load, save, sine } from '@svmlab/data-io';
import { writeFile } from '@svmlab/data-io/writing';
import { createModel, serialize } from '@svmlab/model';
import { describe, expect, it } from 'vitest';
import { file, matrixRows, newFolder, readText } from './support.js';

const model = createModel({
  kind: 'linear',
  head: { kind: 'regression' },
  features: 2,
  weights: Float64Array.of(100, 1),
  intercepts: Float64Array.of(0),
});

describe('model files', () => {
  it('carry the meaning of index 0 to a later file, through a second save too', async () => {
    const [first, second] = ['first', 'second'].map((name) => join(newFolder(), name));
    await save(model, first, { like: await readText('1 0:1 1:2\n-1 1:3') });
    await save(await load(first), second);
    for (const loaded of [await load(second), await load(readFileSync(first))])
      expect(loaded.predict((await readText('0 1:7', { like: loaded })).x)).toEqual([7]);
  });

  it('name the file in every error', async () => {
    await expect(load(file('junk', 'hello'))).rejects.toThrow(/junk: This is not an svmlab model/);
    await expect(load(join(newFolder(), 'absent'))).rejects.toThrow(/absent: cannot read it/);
    await expect(save(model, join(newFolder(), 'no', 'm'))).rejects.toThrow(
      /m: cannot write it: no such file/,
    );
    const damaged = file('odd', serialize({ data: model.data, layout: { features: 2e9 } }));
    await expect(load(damaged)).rejects.toThrow(/odd: The model file has a layout that cannot be read/);
    await expect(readText(serialize(model))).rejects.toThrow(/it is a model/);
  });
});

describe('writeFile', () => {
  it('replaces a file without writing into it, follows a link, and leaves nothing behind', async () => {
    const folder = newFolder();
    const path = file('out', 'old', folder);
    linkSync(path, join(folder, 'same-inode'));
    symlinkSync(path, join(folder, 'link'));
    await writeFile(join(folder, 'link'), new TextEncoder().encode('a new').subarray(2));
    expect([path, join(folder, 'same-inode')].map((name) => readFileSync(name, 'utf8'))).toEqual([
      'new',
      'old',
    ]);
    expect(lstatSync(join(folder, 'link')).isSymbolicLink()).toBe(true);
    await expect(writeFile(folder, 'x')).rejects.toThrow(/is a folder/);
    expect(readdirSync(folder).sort()).toEqual(['link', 'out', 'same-inode']);
  });
});

it('loads no table library to read LIBSVM text', () => {
  const script = `
    import { Session } from 'node:inspector';
    import { read } from '@svmlab/data-io';
    await read(process.argv[1]);
    const session = new Session();
    session.connect();
    const urls = [];
    session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    session.post('Debugger.enable');
    console.log(urls.join());`;
  const loadedFor = (text) =>
    execFileSync(process.execPath, ['--input-type=module', '-e', script, file('data', text)], {
      cwd: import.meta.dirname,
      encoding: 'utf8',
    });
  expect(loadedFor('1 1:2')).not.toMatch(/papaparse|hyparquet|valibot|signal-exit|dist\/table\//);
  expect(loadedFor('a,b\n1,2')).toMatch(/dist\/csv\//);
});

describe('generated data', () => {
  it.each([blobs, circles, sine])('depends on the seed alone (%#)', (generate) => {
    expect(generate({ seed: 3 })).toEqual(generate({ seed: 3 }));
    expect(generate({ seed: 3 }).x).not.toEqual(generate({ seed: 4 }).x);
    expect(() => generate({ rows: -1 })).toThrow(/rows is -1/);
  });

  it('puts neighbouring blobs 2 apart', () => {
    const { x, y } = blobs({ rows: 6, classes: 5, features: 3, spread: 0 });
    const [a, b] = matrixRows(x);
    expect(Math.hypot(...a.map((value, j) => value - b[j]))).toBeCloseTo(2);
    expect([...y]).toEqual([0, 1, 2, 3, 4, 0]);
  });

  it('flips the share of labels asked for', () => {
    const { x, y } = circles({ rows: 4000, noise: 0, flip: 0.2 });
    const wrong = matrixRows(x).filter((row, i) => Math.hypot(...row) < 0.75 !== (y[i] === 1));
    expect(wrong.length / 4000).toBeCloseTo(0.2, 1);
  });
});
