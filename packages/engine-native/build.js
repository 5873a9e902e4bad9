/**
 * Compiles the addon into prebuilds/PLATFORM-ARCH, if there is a C compiler. CC and CFLAGS are honoured.
 *
 * An argument such as `win32-x64` names the system that CC compiles for, and makes a missing compiler an error.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import headers from 'node-api-headers';
import { writeC } from '../../scripts/engine-layouts.js';

const [named] = process.argv.slice(2);
const target = named ?? `${process.platform}-${process.arch}`;
const [platform, arch] = target.split('-');

const instructionSets = {
  x64: [
    { name: 'avx512', bytes: 64, flags: ['-mavx512f', '-mavx512bw', '-mfma'] },
    { name: 'avx2', bytes: 32, flags: ['-mavx2', '-mfma'] },
  ],
  arm64: [{ name: 'neon', bytes: 16, flags: [] }],
}[arch];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const words = (text = '') => text.split(' ').filter(Boolean);
const [compiler, ...compilerFlags] = words(process.env.CC || 'cc');
const common = [
  ...compilerFlags,
  ...['-O3', '-std=gnu11', '-ffp-contract=fast', '-fno-math-errno', '-Wall', '-Wextra'],
  ...(platform === 'win32' ? [] : ['-fPIC', '-fvisibility=hidden']),
  ...words(process.env.CFLAGS),
];
const cc = (...args) => execFileSync(compiler, [...common, ...args], { stdio: 'inherit' });

function obstacle() {
  if (!instructionSets) return `It has no routines for ${arch}`;
  const { status, stdout } = spawnSync(compiler, [...compilerFlags, '--version'], { encoding: 'utf8' });
  if (status !== 0) return `There is no C compiler "${compiler}"`;
  // GCC spills AVX registers to a stack that it cannot align on Windows (its bug 54412), which crashes.
  if (platform === 'win32' && !stdout.includes('clang')) return 'On Windows, CC must be Clang or "zig cc"';
}

function build() {
  const folder = here(`prebuilds/${target}`);
  mkdirSync(folder, { recursive: true });
  const work = mkdtempSync(join(folder, 'objects-'));
  try {
    const objects = instructionSets.flatMap(({ name, bytes, flags }) =>
      [32, 64].map((bits) => {
        const object = join(work, `${name}_${bits}.o`);
        const defines = [`-DNAME=${name}_${bits}`, `-DBYTES=${bytes}`, `-DBITS=${bits}`];
        cc(...flags, ...defines, '-c', here('c/generated/routines.c'), '-o', object);
        return object;
      }),
    );
    const link = platform === 'darwin' ? ['-shared', '-undefined', 'dynamic_lookup'] : ['-shared'];
    cc(...link, `-I${headers.include_dir}`, here('c/addon.c'), ...objects, '-o', join(work, 'svmlab.node'));
    // By renaming, so that a process that has the old addon loaded keeps it.
    renameSync(join(work, 'svmlab.node'), join(folder, 'svmlab.node'));
  } finally {
    rmSync(work, { recursive: true });
  }
}

writeC(here('c/generated'));
const reason = obstacle();
if (!reason) build();
else if (!named) console.log(`The native engine is not built, so svmlab will run on WebAssembly. ${reason}.`);
else {
  console.error(`The native engine cannot be built for ${target}. ${reason}.`);
  process.exitCode = 1;
}
