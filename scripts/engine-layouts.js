/** Writes the C and the AssemblyScript side of the engine's interface, from its declaration in TypeScript. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import ts from 'typescript';

const DECLARATION = 'packages/engine/src/routines.ts';

// The native engine is built before the declaration is compiled.
const source = readFileSync(new URL(`../${DECLARATION}`, import.meta.url), 'utf8');
const script = ts.transpile(source, { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext });
const declared = await import(`data:text/javascript,${encodeURIComponent(script)}`);

const joinWords = (name, separator) => name.replace(/(?<=[a-z])(?=[A-Z])/g, separator).toLowerCase();
const snake = (name) => joinWords(name, '_');

const constants = Object.entries(declared.constants).map(([name, value]) => [
  snake(name).toUpperCase(),
  value,
]);
const routines = Object.entries(declared.routines).map(([name, routine]) => ({
  name,
  file: joinWords(name, '-'),
  takes: [],
  ...routine,
}));
const records = [...new Set(routines.map(({ record }) => record)), declared.finding];

function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, lines] of Object.entries(files)) {
    const file = `${folder}/${name}`;
    const text = [`// Generated from ${DECLARATION}.`, ...lines, ''].join('\n');
    // A test may be compiling it.
    if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeFileSync(file, text);
  }
}

/** `routines.c` is compiled once for each instruction set and precision, with NAME, BYTES and BITS set. */
export function writeC(folder) {
  const signature = '(char *arena, int routine, void *args, size_t chunk, char *scratch)';
  writeFiles(folder, {
    'call.h': [
      '#pragma once',
      '#include <stddef.h>',
      '#include <stdint.h>',
      ...constants.map(([name, value]) => `enum { ${name} = ${value} };`),
      `enum { ROUTINE_COUNT = ${routines.length} };`,
      ...records.map(({ name, fields }) => `typedef struct { double ${fields.join(', ')}; } ${name};`),
      '#define AT(type, address) ((type *)(arena + (size_t)(address)))',
      `typedef void Routines${signature};`,
    ],
    'routines.c': [
      ...routines.map(({ file }) => `#include "../${file}.h"`),
      `void NAME${signature} {`,
      ...routines.map(
        ({ name, takes }, k) =>
          `  if (routine == ${k}) ${snake(name)}(${['arena', 'args', ...takes].join(', ')});`,
      ),
      '}',
    ],
  });
}

export function writeAssemblyScript(folder) {
  const parameters = '(routine: u32, args: usize, chunk: usize, scratch: usize): void';
  writeFiles(folder, {
    'call.ts': [
      ...constants.map(([name, value]) => `export const ${name}: usize = ${value};`),
      ...records.map(
        ({ name, fields }) =>
          `@unmanaged export class ${name} { ${fields.map((field) => `${field}: f64;`).join(' ')} }`,
      ),
    ],
    'routines.ts': [
      `import { ${records.map(({ name }) => name).join(', ')} } from './call';`,
      ...routines.map(({ name, file }) => `import { ${name} } from '../${file}';`),
      `function run<T>${parameters} {`,
      ...routines.map(
        ({ name, record, takes }, k) =>
          `  if (routine == ${k}) ${name}<T>(${[`changetype<${record.name}>(args)`, ...takes].join(', ')});`,
      ),
      '}',
      `export function call${parameters} {`,
      '  if (routine & 1) run<f64>(routine >> 1, args, chunk, scratch);',
      '  else run<f32>(routine >> 1, args, chunk, scratch);',
      '}',
    ],
  });
}
