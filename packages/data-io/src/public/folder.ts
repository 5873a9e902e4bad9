/** Finds a set's files in a user's folder. */
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { badFile } from '../errors.js';
import type { Entry } from './catalogue.js';

export interface Found {
  readonly train: string;
  readonly test?: string;
}

const isFile = (path: string) => {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
};

/** Pairs of names, without the endings of compression. Both files come from one pair, so that their columns agree. */
function spellings({ name, alias, train, test }: Entry): Found[] {
  const plain = (path: string) => path.replace(/\.bz2$/, '');
  const own = [name, ...(alias ? [alias] : [])].flatMap((stem) =>
    [`${stem}.train.libsvm`, `${stem}.libsvm`].map((file) => ({ train: file, test: `${stem}.test.libsvm` })),
  );
  const collection = [basename, String].map((place) => ({
    train: place(plain(train[0])),
    test: test && place(plain(test[0])),
  }));
  const idx = name === 'mnist' ? [{ train: 'train-images-idx3-ubyte', test: 't10k-images-idx3-ubyte' }] : [];
  return [...own, ...collection, ...idx];
}

export function findInFolder(entry: Entry, folder: string): Found {
  const find = (file: string) =>
    ['', '.gz', '.bz2', '.xz'].map((ending) => join(folder, file + ending)).find(isFile);
  for (const names of spellings(entry)) {
    const train = find(names.train);
    const test = names.test && find(names.test);
    if (train && (test || !entry.test)) return { train, test };
    if (train)
      throw badFile(folder, `it has ${basename(train)} but not ${names.test}. Put the test file beside it.`);
  }
  throw badFile(
    folder,
    `there is no ${entry.name} in this folder. Put ${basename(entry.train[0])} or ${entry.name}.train.libsvm there, ` +
      'or leave out the option folder and SVMLAB_DATA to download it.',
  );
}
