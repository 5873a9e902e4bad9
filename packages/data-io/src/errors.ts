import { SvmlabError } from '@svmlab/core';

export const badFile = (place: string, problem: string) =>
  new SvmlabError('invalid-file', `${place}: ${problem}`);

export const noRows = (path: string) => badFile(path, 'it has no rows. Give it some data.');

export const aborted = (path: string) => new SvmlabError('aborted', `Reading ${path} was aborted.`);

const MAKE_ROOM = 'Free some space, or write to another disk';
const remedies: Readonly<Record<string, string>> = {
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EFBIG: 'Raise the limit on the size of a file (ulimit -f), or write to another disk',
  EACCES: 'Check the permissions of the file and of its folder',
  EROFS: 'Write to another disk',
};

/** A failure of the file system, as a message that names the file. Other errors pass through. */
export function fileError(path: string, action: 'read' | 'write', error: unknown): unknown {
  const { code, errno, syscall } = error as NodeJS.ErrnoException;
  const wrap = (problem: string) => new SvmlabError('invalid-file', `${path}: ${problem}`, { cause: error });
  if (!syscall) return error;
  // Not an import, because pages load this module too.
  const cause = process.getBuiltinModule('node:util').getSystemErrorMap().get(errno!)?.[1] ?? code;
  const remedy = remedies[code!] ?? 'Check the path';
  return wrap(`cannot ${action} it: ${code === 'EISDIR' ? 'it is a folder' : cause}. ${remedy}.`);
}

/** The same error, with the place before its message. */
export function atPlace(place: string, error: unknown): unknown {
  if (!(error instanceof SvmlabError)) return error;
  return new SvmlabError(error.code, `${place}: ${error.message}`, { cause: error });
}
