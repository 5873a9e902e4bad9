/** The C routines as an ARM processor runs them, under the engine's conformance suite. */
import { execFile, spawn } from 'node:child_process';
import { closeSync, ftruncateSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import headers from 'node-api-headers';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeWith, peerPath } from '../../../test/support/resources.js';
import { engineOn } from '../../engine/dist/engines.js';
import { firstSound } from '../../engine/dist/trial.js';
import { conformance } from '../../engine/test/conformance.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const compiler = 'aarch64-linux-gnu-gcc';
const emulator = 'qemu-aarch64';
const flags = ['-O3', '-std=gnu11', '-ffp-contract=fast', '-fno-math-errno', '-DBYTES=16', '-static'];

/** Builds driver.c in `folder` and starts it. Calls go through named pipes, because they must be synchronous. */
async function startDriver(folder) {
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: folder });
  const compile = (...args) => run(compiler, ...flags, ...args);
  await Promise.all([
    ...[32, 64].map((bits) =>
      compile(
        `-DNAME=routines_${bits}`,
        `-DBITS=${bits}`,
        '-c',
        here('../c/generated/routines.c'),
        '-o',
        `${bits}.o`,
      ),
    ),
    run('cc', '-shared', '-fPIC', `-I${headers.include_dir}`, here('map-file.c'), '-o', 'map-file.node'),
    run('mkfifo', 'requests', 'replies'),
  ]);
  await compile(here('driver.c'), '32.o', '64.o', '-o', 'driver');
  const mapFile = createRequire(import.meta.url)(join(folder, 'map-file.node'));
  spawn('sh', ['-c', `exec ${emulator} ./driver <requests >replies`], { cwd: folder, stdio: 'inherit' });
  const requests = openSync(join(folder, 'requests'), 'w');
  const replies = openSync(join(folder, 'replies'), 'r');
  let arenas = 0;
  return {
    name: 'native',
    instructionSet: 'emulated neon',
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

const programs = ['cc', compiler, emulator];
const present = process.platform === 'linux' && programs.every(peerPath);

describeWith(`Linux with ${programs.join(', ')}`, present, 'NEON', () => {
  let folder, driver;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'svmlab-driver-'));
    driver = await startDriver(folder);
  });
  afterAll(() => {
    driver?.stop();
    rmSync(folder, { recursive: true });
  });
  conformance(() => driver, { slow: true });

  it('passes the trial, which has pairs of classes', async () =>
    expect(await firstSound([driver], engineOn)).toBe(driver));
});
