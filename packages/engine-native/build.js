// Compiles the addon into prebuilds/, if there is a C compiler. CC and CFLAGS are honoured.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import headers from 'node-api-headers';

const instructionSets = {
  x64: [
    { name: 'avx512', bytes: 64, flags: ['-mavx512f', '-mfma'] },
    { name: 'avx2', bytes: 32, flags: ['-mavx2', '-mfma'] },
  ],
  arm64: [{ name: 'neon', bytes: 16, flags: [] }],
}[process.arch];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const compiler = process.env.CC ?? 'cc';
const common = [
  '-O3',
  '-std=gnu11',
  '-ffp-contract=fast',
  '-fPIC',
  '-fvisibility=hidden',
  '-Wall',
  '-Wextra',
];
const cc = (...args) =>
  execFileSync(compiler, [...common, ...(process.env.CFLAGS?.split(' ').filter(Boolean) ?? []), ...args], {
    stdio: 'inherit',
  });

if (!instructionSets || process.platform === 'win32' || spawnSync(compiler, ['--version']).status !== 0) {
  console.log('No C compiler for the native engine here: svmlab will run on WebAssembly.');
} else {
  const folder = here(`prebuilds/${process.platform}-${process.arch}`);
  mkdirSync(folder, { recursive: true });
  const work = mkdtempSync(join(folder, 'objects-'));
  try {
    const objects = instructionSets.flatMap(({ name, bytes, flags }) =>
      [32, 64].map((bits) => {
        const object = join(work, `${name}_${bits}.o`);
        cc(
          ...flags,
          `-DNAME=${name}_${bits}`,
          `-DBYTES=${bytes}`,
          `-DBITS=${bits}`,
          '-c',
          here('c/routines.c'),
          '-o',
          object,
        );
        return object;
      }),
    );
    const link = process.platform === 'darwin' ? ['-bundle', '-undefined', 'dynamic_lookup'] : ['-shared'];
    cc(...link, `-I${headers.include_dir}`, here('c/addon.c'), ...objects, '-o', join(work, 'svmlab.node'));
    // By renaming, so that a process that has the old addon loaded keeps it.
    renameSync(join(work, 'svmlab.node'), join(folder, 'svmlab.node'));
  } finally {
    rmSync(work, { recursive: true });
  }
}
