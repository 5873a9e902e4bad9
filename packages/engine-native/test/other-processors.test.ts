/** The C routines as other processors run them, under the engine's conformance suite. */
import { execFile, spawn } from 'node:child_process';
import { closeSync, ftruncateSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import headers from 'node-api-headers';
import { afterAll, beforeAll } from 'vitest';
import { describeWith, peerPath } from '../../../test/support/resources.js';
import { conformance } from '../../engine/test/conformance.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const builds = [
  {
    name: 'NEON',
    compiler: 'aarch64-linux-gnu-gcc',
    emulator: ['qemu-aarch64'],
    flags: ['-O3', '-DBYTES=16', '-static'],
  },
  // AVX-512 differs from this only in its maximum and minimum.
  {
    name: '64-byte vectors, with sanitisers',
    compiler: 'cc',
    emulator: [],
    flags: ['-Og', '-DBYTES=64', '-Wno-psabi', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'],
  },
];

/** Builds driver.c in `folder` and starts it. Calls go through named pipes, because they must be synchronous. */
async function startDriver({ name, compiler, emulator, flags }, folder) {
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: folder });
  const compile = (...args) => run(compiler, '-std=gnu11', '-ffp-contract=fast', ...flags, ...args);
  await Promise.all([
    ...[32, 64].map((bits) =>
      compile(`-DNAME=routines_${bits}`, `-DBITS=${bits}`, '-c', here('../c/routines.c'), '-o', `${bits}.o`),
    ),
    run('cc', '-shared', '-fPIC', `-I${headers.include_dir}`, here('map-file.c'), '-o', 'map-file.node'),
    run('mkfifo', 'requests', 'replies'),
  ]);
  await compile(here('driver.c'), '32.o', '64.o', '-o', 'driver');
  const mapFile = createRequire(import.meta.url)(join(folder, 'map-file.node'));
  const command = ['exec', ...emulator, './driver <requests >replies'].join(' ');
  spawn('sh', ['-c', command], {
    cwd: folder,
    stdio: 'inherit',
    env: { ...process.env, ASAN_OPTIONS: 'detect_leaks=0' },
  });
  const [requests, replies] = [
    openSync(join(folder, 'requests'), 'w'),
    openSync(join(folder, 'replies'), 'r'),
  ];
  let arenas = 0;
  return {
    name: 'native',
    instructionSet: name,
    stop: () => [requests, replies].forEach((pipe) => closeSync(pipe)),
    createArena(bytes) {
      const number = arenas++;
      const file = openSync(join(folder, `arena-${number}`), 'w+');
      ftruncateSync(file, bytes);
      const buffer = mapFile(file, bytes);
      closeSync(file);
      const call = (...request) => {
        writeSync(requests, Float64Array.of(number, bytes, ...request));
        if (readSync(replies, new Uint8Array(1)) === 0) throw new Error('The driver has ended.');
      };
      return { buffer, start: 64, call };
    },
  };
}

for (const build of builds) {
  const programs = [...new Set(['cc', build.compiler, ...build.emulator])];
  const present = process.platform === 'linux' && programs.every(peerPath);
  describeWith(`Linux with ${programs.join(', ')}`, present, build.name, () => {
    let folder, driver;
    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'svmlab-driver-'));
      driver = await startDriver(build, folder);
    });
    afterAll(() => {
      driver?.stop();
      rmSync(folder, { recursive: true });
    });
    conformance(() => driver, { slow: true });
  });
}
