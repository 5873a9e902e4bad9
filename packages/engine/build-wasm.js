// Compiles assembly/ for shared and for plain memory, and embeds both so that no bundler can lose them.
// The routines mirror those of the native engine, whose C source has the fuller comments.
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import { writeAssemblyScript } from '../../scripts/engine-layouts.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

async function compile(...memoryFlags) {
  let binary;
  const flags = [
    '-O3',
    '--noAssert',
    '--disableWarning',
    '112',
    '--runPasses',
    'inlining-optimizing',
    '--runtime',
    'stub',
    '--enable',
    'simd',
    // Every address is converted from float64, and V8 takes twenty instructions to do that with saturation.
    '--disable',
    'nontrapping-f2i',
    '--importMemory',
    '--noExportMemory',
    '--maximumMemory',
    '65536',
  ];
  const { error } = await asc.main(
    [
      'assembly/generated/routines.ts',
      '--baseDir',
      here('.'),
      '-o',
      'routines.wasm',
      ...flags,
      ...memoryFlags,
    ],
    {
      stderr: process.stderr,
      writeFile: (_name, contents) => void (binary = contents),
    },
  );
  if (error) throw error;
  return Buffer.from(binary).toString('base64');
}

writeAssemblyScript(here('assembly/generated'));
const shared = await compile('--enable', 'threads', '--sharedMemory');
const plain = await compile();
mkdirSync(here('dist'), { recursive: true });
writeFileSync(
  here('dist/wasm-modules.js'),
  `export const sharedMemory = '${shared}';\nexport const plainMemory = '${plain}';\n`,
);
