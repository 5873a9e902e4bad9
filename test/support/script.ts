import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** Runs an ES module's text in a new Node process, which must end by itself, and parses the JSON that it prints. */
export async function runScript(source, { flags = [], seconds = 30 } = {}) {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...flags, '--input-type=module', '-e', source],
    {
      cwd: fileURLToPath(new URL('../..', import.meta.url)),
      timeout: 1000 * seconds,
    },
  );
  return JSON.parse(stdout);
}
