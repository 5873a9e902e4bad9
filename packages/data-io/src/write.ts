import { writeFileSync } from 'node:fs';
import { stat, writeFile as writeDirectly } from 'node:fs/promises';
import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/internal';
import { fileError } from './errors.js';
import { toPath } from './options.js';

type Contents = string | Uint8Array | Iterable<string | Uint8Array>;

/** The open descriptor that a name such as /dev/stdout stands for. */
function descriptorOf(path: string): number | undefined {
  const number = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path)?.[1];
  return number ? Number(number) : path === '/dev/stdout' ? 1 : path === '/dev/stderr' ? 2 : undefined;
}

/** `alongside` runs when the contents are on the disk. Only if it succeeds do they replace the old ones. */
export async function writeAlongside(
  file: string | URL,
  contents: Contents,
  alongside: () => Promise<void>,
): Promise<void> {
  const path = toPath(file);
  const pieces = typeof contents === 'string' || contents instanceof Uint8Array ? [contents] : contents;
  const fill = (to: string) => writeDirectly(to, pieces).then(alongside);
  try {
    const existing = await stat(path).catch(() => undefined);
    const descriptor = descriptorOf(path);
    // Renaming over a device or a pipe, such as /dev/null, would replace it with a file.
    if (existing && !existing.isFile()) await fill(path);
    else if (descriptor === undefined) await (await import('./replace.js')).replaceFile(path, fill);
    else {
      // A shell has sent the descriptor to a file, and whatever else is printed belongs there too.
      for (const piece of pieces) writeFileSync(descriptor, piece);
      await alongside();
    }
  } catch (error) {
    throw fileError(path, 'write', error);
  }
}

/**
 * Replaces a file atomically: a reader, a full disk or a crash leaves the old contents or the new, and never a part.
 * Large contents may come in pieces.
 */
export async function writeFile(
  file: string | URL,
  contents: string | Uint8Array | Iterable<string | Uint8Array>,
): Promise<void> {
  if (!contents?.[Symbol.iterator])
    throw new SvmlabError(
      'invalid-option',
      `writeFile: the contents are ${showValue(contents)}. Give text or bytes.`,
    );
  await writeAlongside(file, contents, async () => {});
}
