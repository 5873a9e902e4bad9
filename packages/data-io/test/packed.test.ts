import { readFileSync } from 'node:fs';
import { read, readBatches } from '@svmlab/data-io';
import { expect, it } from 'vitest';
import { describeWithPeers } from '../../../test/support/resources.js';
import { writtenBy } from './python.js';
import { cellsOf, readText } from './support.js';

describeWithPeers('packed files', () => {
  const at = writtenBy(`
import bz2, gzip, lzma, pickle, random, zipfile
random.seed(1)
table = b'a,y\\n1.5,no\\n2.5,yes\\n'
rows = ''.join(f'{i % 2} 1:{random.random()} 2:{i}\\n' for i in range(15000)).encode()
def write(name, data): open(name, 'wb').write(data)
def archive(name, members):
    with zipfile.ZipFile(name, 'w', zipfile.ZIP_DEFLATED) as z:
        for member, data in members.items(): z.writestr(member, data)
write('rows', rows)
for end, packing in dict(bz2=bz2, xz=lzma, gz=gzip).items():
    write(f'table.{end}', packing.compress(table))
    write(f'rows.{end}', packing.compress(rows[:1000]) + packing.compress(rows[1000:]))
    write(f'endless.{end}', packing.compress(b'a,y\\n') + packing.compress(b'1' * 2**22) * 2500)
archive('table.zip', {'set/': '', 'set/README.txt': 'Hello', 'set/t.names': 'a', '__MACOSX/._t': '', 'set/t.data': table})
archive('rows.zip', {'rows.gz': gzip.compress(rows)})
archive('two.zip', {'train.csv': table, 'test.csv': b'a,y\\n9,no\\n'})
write('sha.xz', lzma.compress(table, check=lzma.CHECK_SHA256))
write('frame.pkl', pickle.dumps([1]))
`);
  const endings = ['bz2', 'xz', 'gz', 'zip'];

  it.each(endings)('reads a table in %s, whatever it is called', async (ending) => {
    const data = await readText(readFileSync(at(`table.${ending}`)));
    expect([cellsOf(data), data.y]).toEqual([{ a: [1.5, 2.5] }, ['no', 'yes']]);
  });

  it.each(endings)('reads every stream of LIBSVM text in %s', async (ending) => {
    const path = at(`rows.${ending}`);
    expect((await read(path, { rows: 2 })).x.rows).toBe(2);
    const packed = await read(path);
    const plain = await read(at('rows'));
    expect(
      Buffer.from(packed.x.values.slice().buffer).equals(Buffer.from(plain.x.values.slice().buffer)),
    ).toBe(true);
    expect((await readBatches(path)).source.rows).toBe(15_000);
  });

  it.each(endings)('refuses %s that is cut short or altered', async (ending) => {
    const bytes = readFileSync(at(`table.${ending}`));
    for (const length of [bytes.length - 1, bytes.length - 9, 20])
      await expect(readText(bytes.subarray(0, length))).rejects.toThrow(/damaged or cut short/);
    const altered = readFileSync(at(`rows.${ending}`));
    altered[altered.length - 200] ^= 1;
    await expect(readText(altered)).rejects.toMatchObject({ code: 'invalid-file' });
  });

  it.each(['bz2', 'xz', 'gz'])('stops at a limit long before 10 GB of %s is unpacked', async (ending) => {
    await expect(read(at(`endless.${ending}`))).rejects.toMatchObject({ code: 'too-large' });
  });

  it('asks which of two tables is meant', async () => {
    await expect(read(at('two.zip'))).rejects.toThrow('"train.csv", "test.csv". Name one with `sheet`');
    expect(cellsOf(await read(at('two.zip'), { sheet: 'test.csv' }))).toEqual({ a: [9] });
  });

  it('does not call a sound xz file damaged', () => expect(read(at('sha.xz'))).rejects.toThrow(/xz option/));

  it('never opens a pickle', () => expect(read(at('frame.pkl'))).rejects.toThrow(/it is a pickle/));
});
