/** Opens JupyterLab with the kernel ready and the tutorials at hand. */
import { checkOptions, rules, SvmlabError } from '@svmlab/core';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { findJupyter } from './find-jupyter.js';
import { registerKernel } from './kernelspec.js';

export interface LabOptions {
  /** Whether to copy the tutorials that are not there yet to `svmlab-tutorials` in the folder. Default true. */
  readonly tutorials?: boolean;
  /** Handed on to `jupyter-lab`. */
  readonly jupyterArguments?: readonly string[];
  /** Stops the server. */
  readonly signal?: AbortSignal;
  /** Hears what is being done before the server starts. */
  readonly onNotice?: (message: string) => void;
}

const TUTORIALS = 'svmlab-tutorials';

async function copyTutorials(folder: string): Promise<string> {
  const target = basename(folder) === TUTORIALS ? folder : join(folder, TUTORIALS);
  try {
    await cp(new URL('tutorials', import.meta.url), target, { recursive: true, force: false });
    return `The tutorials are in ${target}.`;
  } catch (error) {
    return `The tutorials could not be copied (${(error as Error).message}). Open a folder that you can write to.`;
  }
}

/** Serves a folder, or a notebook and its folder, until JupyterLab ends. The server writes to this process's terminal. */
export async function openLab(path = '.', options: LabOptions = {}): Promise<void> {
  const given = checkOptions('openLab', options, {
    tutorials: rules.boolean,
    jupyterArguments: rules.having('map', 'a list of arguments'),
    signal: rules.having('addEventListener', "an AbortSignal, such as a controller's signal"),
    onNotice: rules.function,
  });
  const { tutorials = true, jupyterArguments = [], signal, onNotice = () => {} } = given;
  const found = await stat(path).catch(() => {
    throw new SvmlabError('invalid-file', `${path} does not exist. Name a folder or a notebook.`);
  });
  const folder = resolve(found.isDirectory() ? path : dirname(path));
  const [program, ...args] = await findJupyter(onNotice, signal);
  if (tutorials) onNotice(await copyTutorials(folder));

  // The kernel is described afresh for each server, so it is always this copy's, and nothing is left behind.
  const data = await mkdtemp(join(tmpdir(), 'svmlab-lab-'));
  try {
    await registerKernel(data);
    if (signal?.aborted) return;
    const JUPYTER_PATH = [data, process.env.JUPYTER_PATH].filter(Boolean).join(delimiter);
    const server = spawn(
      program,
      [...args, resolve(path), '--MappingKernelManager.default_kernel_name=svmlab', ...jupyterArguments],
      { cwd: folder, env: { ...process.env, JUPYTER_PATH }, stdio: 'inherit' },
    );
    const stop = () => server.kill();
    signal?.addEventListener('abort', stop);
    // Ctrl-C reaches JupyterLab too, which may ask before it stops. This process waits for the answer.
    const wait = () => {};
    process.on('SIGINT', wait);
    const ending = await once(server, 'exit').then(
      ([code, cause]) => code !== 0 && cause !== 'SIGINT' && `it ended with ${cause ?? `code ${code}`}`,
      (error: Error) => error.message,
    );
    process.off('SIGINT', wait);
    signal?.removeEventListener('abort', stop);
    if (ending && !signal?.aborted)
      throw new SvmlabError('unavailable', `JupyterLab failed: ${ending}. See what ${program} wrote above.`);
  } finally {
    await rm(data, { recursive: true, force: true });
  }
}
