import { readFileSync } from 'node:fs';
import { read } from '@svmlab/data-io';
import { expect, it } from 'vitest';
import { describeWithPeers } from '../../../test/support/resources.js';
import { writtenBy } from './python.js';
import { file, matrixRows, readText } from './support.js';

const types = ['i1', 'i2', 'i4', 'i8', 'u1', 'u2', 'u4', 'u8', 'f2', 'f4', 'f8'];
const forms = ['csr', 'csc', 'coo', 'bsr', 'dia'];
const x = [
  [1, 0, 3, 0],
  [0, 0, 100, 7],
];

describeWithPeers('NumPy files', () => {
  const at = writtenBy(`
import numpy as np, scipy.sparse as sp
x = np.array(${JSON.stringify(x)})
for t in ${JSON.stringify(types)}:
    for name, end in [('little', '<'), ('big', '>')]:
        for order in 'CF': np.save(f'{t}-{name}-{order}', x.astype(end + t, order=order))
np.save('x', x)
np.save('flags', x > 0)
np.save('halves', np.array([[-2.5, 6e-8, 65504]], dtype='f2'))
np.save('images', np.asfortranarray(np.arange(12).reshape(2, 2, 3)))
np.save('long', np.arange(150_000, dtype='>f8').reshape(-1, 3))
np.save('row', x[1])
np.save('gap', np.where(x == 100, np.nan, x))
np.save('objects', np.array([{}, []], dtype=object))
np.save('complex', x + 1j)
for name, y in dict(numbers=[7, 9], words=['café', '007'], bytes=[b'ab', b'c'], truths=[True, False], column=[[.5], [2]], three=[1, 2, 3]).items():
    np.save(name, y)
for form in ${JSON.stringify(forms)}: sp.save_npz(form, sp.bsr_matrix(x, blocksize=(2, 2)).asformat(form))
sp.save_npz('repeats', sp.coo_array(([1., 2, 4], ([0, 0, 0], [2, 0, 2])), shape=(1, 3)))
np.savez('outside', format='csr', shape=[1, 2], data=[1.], indices=[2], indptr=[0, 1])
np.savez_compressed('pair', X=x, y=[7, 9], weights=[1, 1], notes=np.array([{}], dtype=object))
np.savez('split', x_train=x, y_train=[7, 9], x_test=x[::-1], y_test=[9, 7])
`);
  const rowsOf = async (name, options) => matrixRows((await read(at(name), options)).x);

  it.each(types)('reads %s in both byte orders and both layouts', async (type) => {
    for (const name of ['little-C', 'little-F', 'big-C', 'big-F']) {
      expect(await rowsOf(`${type}-${name}.npy`)).toEqual(x);
      expect(await rowsOf(`${type}-${name}.npy`, { rows: 1 })).toEqual([x[0]]);
    }
  });

  it('reads booleans, halves, images, long arrays and one row', async () => {
    expect((await rowsOf('flags.npy'))[1]).toEqual([0, 0, 1, 1]);
    expect(await rowsOf('halves.npy')).toEqual([[-2.5, 2 ** -24, 65504]]);
    expect((await rowsOf('images.npy'))[1]).toEqual([6, 7, 8, 9, 10, 11]);
    expect((await read(at('long.npy'))).x.values.findLastIndex((value, k) => value === k)).toBe(149_999);
    expect(await rowsOf('row.npy', { like: await read(at('x.npy')) })).toEqual([x[1]]);
  });

  it.each([
    ['numbers', [7, 9]],
    ['words', ['café', '007']],
    ['bytes', ['ab', 'c']],
    ['truths', [true, false]],
    ['column', [0.5, 2]],
  ])('takes labels that are %s', async (name, y) => {
    expect([...(await read(at('x.npy'), { labels: at(`${name}.npy`) })).y]).toEqual(y);
  });

  it.each([
    ['7\n9\n', [7, 9]],
    ['kind\r\ncat\r\ndog', ['cat', 'dog']],
    ['007\n12', ['007', '12']],
    [',kind\n0,cat\n5,dog\n', ['cat', 'dog']],
    ['1.000e+00\n.5\n', [1, 0.5]],
  ])('takes the labels %j from text', async (text, y) => {
    expect([...(await read(at('x.npy'), { labels: file('y.txt', text) })).y]).toEqual(y);
  });

  it.each([
    ['0 1\n1 0\n', /several cells a line/],
    ['id,y\n1,a\n2,b\n', /several cells a line/],
    ['1\nnan\n', /label 2 is missing/],
  ])('refuses the labels %j', (text, cause) =>
    expect(read(at('x.npy'), { labels: file('y.txt', text) })).rejects.toThrow(cause),
  );

  it("takes a later file's labels as text if the first's were", async () => {
    const like = await read(at('x.npy'), { labels: file('y.txt', '007\n12') });
    expect((await read(at('x.npy'), { like, labels: file('y.txt', '12\n12') })).y).toEqual(['12', '12']);
  });

  it.each(forms)("reads scipy's %s", async (form) => {
    const data = await read(at(`${form}.npz`), { labels: at('numbers.npy') });
    expect([data.x.kind, data.x.values.length, matrixRows(data.x), [...data.y]]).toEqual([
      'sparse',
      4,
      x,
      [7, 9],
    ]);
  });

  it('adds up repeated entries', async () => expect(await rowsOf('repeats.npz')).toEqual([[2, 0, 5]]));

  it('finds the rows and answers among several arrays', async () => {
    const pair = await read(at('pair.npz'));
    expect([matrixRows(pair.x), [...pair.y]]).toEqual([x, [7, 9]]);
    expect([...(await read(at('pair.npz'), { target: 'weights' })).y]).toEqual([1, 1]);
    expect([...(await read(at('split.npz'), { sheet: 'x_test' })).y]).toEqual([9, 7]);
  });

  it.each([
    ['objects.npy', undefined, /pickled Python objects/],
    ['complex.npy', undefined, /complex numbers/],
    ['gap.npy', undefined, /\[1, 2\] is NaN/],
    ['outside.npz', undefined, /do not fit together/],
    ['split.npz', undefined, /"x_train", "x_test". Name one with `sheet`/],
    ['x.npy', 'three.npy', /3 labels for the 2 rows/],
    ['x.npy', 'x.npy', /shape 2 × 4/],
  ])('refuses %s with labels %s', async (name, labels, cause) => {
    await expect(read(at(name), { labels: labels && at(labels) })).rejects.toThrow(cause);
  });

  it('believes no header beyond the data that follows it', async () => {
    const bytes = readFileSync(at('x.npy'));
    const claiming = (shape) =>
      Buffer.from(bytes.toString('latin1').replace('(2, 4), }'.padEnd(24), `${shape}}`.padEnd(24)), 'latin1');
    await expect(readText(claiming('(20000000, 100)'))).rejects.toThrow(/less data than its header/);
    await expect(readText(claiming('(90000000, 100)'))).rejects.toMatchObject({ code: 'too-large' });
    await expect(readText(claiming('(1, 4)'))).rejects.toThrow(/more data than its header/);
  });
});
