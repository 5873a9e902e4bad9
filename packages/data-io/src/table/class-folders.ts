/** A folder for each class, with a file for each text. Texts to predict may lie in one folder with no classes. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SvmlabError } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { aborted, badFile, fileError } from '../errors.js';
import type { Settings } from '../options.js';
import { inOrder } from '../parquet/folder.js';
import type { LoadedData } from '../source.js';
import { buildData } from './build.js';
import { createCellStore } from './cells.js';
import { decodeWhole, LONGEST_ROW } from './text.js';

/** Of all the files. They are held as strings, and running out of room for those cannot be caught. */
const MOST_BYTES = 2 ** 29;
const FILES_AT_ONCE = 200;

/** Reading is synchronous, as that is several times quicker for small files. */
function attempt<Result>(path: string, action: (path: string) => Result): Result {
  try {
    return action(path);
  } catch (error) {
    throw fileError(path, 'read', error);
  }
}

/** Without what systems and editors leave behind. */
function contentsOf(folder: string) {
  const entries = attempt(folder, (path) => readdirSync(path))
    .filter((name) => !/^\.|^(__MACOSX|Thumbs\.db|desktop\.ini)$|~$/.test(name))
    .sort(inOrder)
    .map((name) => ({ name, found: attempt(join(folder, name), (path) => statSync(path)) }));
  return {
    folders: entries.filter(({ found }) => found.isDirectory()).map(({ name }) => name),
    files: entries
      .filter(({ found }) => found.isFile())
      .map(({ name, found }) => ({ name, size: found.size })),
  };
}

function filesOfClass(path: string, label: string) {
  const { folders, files } = contentsOf(join(path, label));
  if (folders.length > 0)
    throw badFile(
      path,
      `${showValue(label)} has folders in it, such as ${showValue(folders[0])}, and a class has only files. Name the folder that holds the classes.`,
    );
  return files.map(({ name, size }) => ({ name: `${label}/${name}`, size, label }));
}

function checkBytes(path: string, files: readonly { name: string; size: number }[]): void {
  const large = files.find(({ size }) => size > LONGEST_ROW);
  if (large)
    throw new SvmlabError(
      'too-large',
      `${join(path, large.name)}: a text is longer than 16 MiB. Shorten it.`,
    );
  if (files.reduce((total, { size }) => total + size, 0) > MOST_BYTES)
    throw new SvmlabError(
      'too-large',
      `${path}: its texts are past the limit of 512 MiB. Take a part with ${named('rows')}.`,
    );
}

/** The columns are `file`, which is no feature, `text`, and `label` if there are classes. */
export async function readClassFolders(path: string, settings: Settings): Promise<LoadedData> {
  const { like, rows, encoding, signal, drop = [] } = settings;
  const { folders, files: loose } = contentsOf(path);
  const labelled = folders.length > 0;
  const unlabelled = like?.columns || settings.target === false ? loose : [];
  const files: { name: string; size: number; label?: string }[] = labelled
    ? folders.flatMap((label) => filesOfClass(path, label))
    : unlabelled;
  if (files.length === 0)
    throw badFile(
      path,
      'cannot read it: it is a folder, with no Parquet files in it, and no folder of texts for each class. Name a file.',
    );
  const taken = files.slice(0, rows);
  checkBytes(path, taken);
  const cells = createCellStore(path);
  for (const { name, label } of taken) {
    const file = join(path, name);
    const text = decodeWhole(
      file,
      attempt(file, (each) => readFileSync(each)),
      encoding,
    );
    const row = cells.addRow(cells.rows + 1);
    [name, text, ...(label ? [label] : [])].forEach((cell, j) => cells.set(j, row, cell));
    if (row % FILES_AT_ONCE === 0) await setImmediate();
    if (signal?.aborted) throw aborted(path);
  }
  // A model of one column of text takes these, whatever it calls that column.
  const textName = like?.columns?.length === 1 && like.columns[0].text ? like.columns[0].name : 'text';
  const labelName = like?.target?.name ?? 'label';
  const passedOver = `Passed over ${counted(loose.length, 'file')} outside the classes' folders, such as ${showValue(loose[0]?.name)}.`;
  return buildData(
    {
      source: { name: path, format: 'folder' },
      names: ['file', textName, ...(labelled ? [labelName] : [])],
      cells,
      unit: 'row',
      warnings: labelled && loose.length > 0 ? [passedOver] : [],
    },
    {
      ...settings,
      target: settings.target ?? (labelled && labelName),
      text: [textName],
      drop: [...drop, 'file'],
    },
  );
}
