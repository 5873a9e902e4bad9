import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { replaceJson } from './notebook-file.js';

export const kernelProgram = fileURLToPath(new URL('kernel.js', import.meta.url));

/** Describes the kernel `svmlab` to Jupyter, under `folder`. Gives the absolute path to put in JUPYTER_PATH. */
export async function writeKernelspec(folder: string): Promise<string> {
  const home = join(folder, 'kernels', 'svmlab');
  await mkdir(home, { recursive: true });
  await replaceJson(join(home, 'kernel.json'), {
    argv: [process.execPath, kernelProgram, '{connection_file}'],
    display_name: 'TypeScript (svmlab)',
    language: 'typescript',
  });
  return resolve(folder);
}
