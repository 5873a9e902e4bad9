import { closeSync, mkdtempSync, openSync, realpathSync, rmdirSync, statSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { SvmlabError } from '@svmlab/core';

function look(path: string | undefined): Stats | undefined {
  try {
    return path === undefined ? undefined : statSync(path);
  } catch {
    return undefined;
  }
}

const isSame = (a?: Stats, b?: Stats) => !!a?.ino && a.ino === b?.ino && a.dev === b.dev;

/** Finds out now, and not after a long fit, that a file cannot be written or would replace one of the inputs. */
export function checkWritable(
  path: string | undefined,
  inputs: readonly (string | undefined)[],
  flag?: string,
): void {
  if (path === undefined) return;
  const remedy = `Give ${flag ? `${flag} ` : ''}another path.`;
  const refuse = (problem: string) =>
    new SvmlabError('invalid-file', `${path || '""'}: cannot write it: ${problem}. ${remedy}`);
  const existing = look(path);
  if (path === '' || existing?.isDirectory() || /[/\\]$/.test(path))
    throw refuse('it is not the name of a file');
  if (existing && !existing.isFile()) return;
  if (inputs.some((input) => isSame(existing, look(input)))) throw refuse('this command reads it');
  try {
    // A rename would replace a read-only file. Of a new one, this finds a name that is too long.
    if (existing) closeSync(openSync(path, 'r+'));
    else statSync(path, { throwIfNoEntry: false });
    // A file is replaced by making another beside it, and only trying shows whether that is allowed.
    rmdirSync(mkdtempSync(join(dirname(existing ? realpathSync(path) : path), '.svmlab-')));
  } catch (error) {
    const { code, errno, message } = error as NodeJS.ErrnoException;
    throw refuse(
      code === 'ENOENT' ? 'its folder is not there' : (getSystemErrorMap().get(errno!)?.[1] ?? message),
    );
  }
}
