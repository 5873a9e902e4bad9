/** Files as Python's data tools write them. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { peerPath } from '../../../test/support/resources.js';
import { newFolder } from './support.js';

/** Runs a script in a new folder before the tests, and gives the path of each file that it wrote. */
export function writtenBy(script) {
  const cwd = newFolder();
  beforeAll(() => void execFileSync(peerPath('python'), ['-c', script], { cwd, stdio: 'pipe' }));
  return (name) => join(cwd, name);
}
