import { SvmlabError } from '@svmlab/core';
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import writeAtomically from 'write-file-atomic';

export { render } from './headless-plotly.js';
export { toPage } from './page.js';

export async function writeText(file: string | URL, text: string): Promise<void> {
  const path = typeof file === 'string' ? file : fileURLToPath(file);
  try {
    // Its own write stops short on a full disk, with no error, and the cut file would replace the whole one.
    await writeAtomically(path, '', { tmpfileCreated: (temporary) => writeFile(temporary, text) });
  } catch (cause) {
    const { errno, message } = cause as NodeJS.ErrnoException;
    const problem = getSystemErrorMap().get(errno!)?.[1] ?? message;
    throw new SvmlabError('invalid-file', `${path}: cannot write it: ${problem}. Check the path.`, { cause });
  }
}
