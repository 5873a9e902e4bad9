import { vi } from 'vitest';
import { main } from '../dist/cli/main.js';

/**
 * The command line, run in a folder by this process, since starting another takes longer than a small fit. Commands
 * share the process's streams, so only one may run at a time. Text is split at spaces, and an array is taken as it is.
 */
export function commandLine(folder) {
  async function run(...parts) {
    const output = { stdout: '', stderr: '' };
    const spies = Object.keys(output).map((stream) =>
      vi
        .spyOn(process[stream], 'write')
        .mockImplementation((text, done) => ((output[stream] += text), done?.(), true)),
    );
    const home = process.cwd();
    process.chdir(folder);
    try {
      await main(parts.flatMap((part) => (Array.isArray(part) ? part : part.split(' '))));
      return { code: process.exitCode ?? 0, ...output };
    } finally {
      process.exitCode = undefined;
      process.chdir(home);
      spies.forEach((spy) => spy.mockRestore());
    }
  }
  async function json(...parts) {
    const { code, stdout, stderr } = await run(...parts, '--json');
    if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }
  return { run, json };
}
