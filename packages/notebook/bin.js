#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { runNotebook, writeKernelspec } from './dist/index.js';

const usage = `Usage:
  svmlab-notebook run NOTEBOOK... [--write] [--cell-time-limit SECONDS]
  svmlab-notebook kernelspec FOLDER      describes the kernel to Jupyter, and prints what to put in JUPYTER_PATH`;

const options = {
  write: { type: 'boolean' },
  'cell-time-limit': { type: 'string' },
  help: { type: 'boolean' },
};

try {
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, ...paths] = positionals;
  const limit = values['cell-time-limit'];
  if (values.help) {
    console.log(usage);
  } else if (command === 'kernelspec' && paths.length === 1) {
    console.log(await writeKernelspec(paths[0]));
  } else if (command === 'run' && paths.length > 0) {
    for (const path of paths)
      await runNotebook(path, { write: values.write, cellTimeLimit: limit && Number(limit) });
  } else {
    console.error(usage);
    process.exitCode = 2;
  }
} catch (error) {
  // Our own errors, and Node's about arguments and files, have a code and say all that is needed.
  console.error(error.code ? error.message : error);
  process.exitCode = 1;
}
