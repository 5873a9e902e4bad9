/** The ways in which a single file is compressed. Each decoder is loaded on first use. */
import { pipeline, Readable } from 'node:stream';
import { SvmlabError } from '@svmlab/core';
import { badFile } from '../errors.js';

type Unpack = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

interface Packing {
  readonly name: string;
  readonly magic: RegExp;
  load(): Promise<Unpack>;
}

async function loadGzip(): Promise<Unpack> {
  const { createGunzip } = await import('node:zlib');
  // A failure at any stage reaches the reader through the last.
  return (chunks) =>
    pipeline(Readable.from(chunks, { objectMode: false }), createGunzip({ chunkSize: 1 << 18 }), () => {});
}

const packings: readonly Packing[] = [
  { name: 'gzip', magic: /^1f8b/, load: loadGzip },
  {
    name: 'bzip2',
    magic: /^425a683[1-9](314159265359|177245385090)/,
    load: async () => (await import('./bzip2.js')).unpackBzip2,
  },
  { name: 'xz', magic: /^fd377a585a00/, load: async () => (await import('./xz.js')).unpackXz },
];

export const packingOf = (head: Buffer) =>
  packings.find(({ magic }) => magic.test(head.toString('hex', 0, 10)));

export const withoutPacking = (name: string) => name.replace(/\.(gz|bz2|xz)$/i, '');

export function damaged(path: string, packing: string, cause: unknown): SvmlabError {
  if (cause instanceof SvmlabError) return cause;
  // XZ Embedded's XZ_OPTIONS_ERROR.
  if (packing === 'xz' && (cause as Error).message.endsWith('code 6'))
    return badFile(
      path,
      'it is packed with an xz option that is not read, such as SHA-256. Unpack it first.',
    );
  // The messages of the bzip2 library are jokes.
  const detail = packing === 'bzip2' ? '' : ` (${(cause as Error).message})`;
  const problem = `the ${packing} data is damaged or cut short${detail}. Copy or download the file again.`;
  return new SvmlabError('invalid-file', `${path}: ${problem}`, { cause });
}

export async function* unpack(path: string, packing: Packing, chunks: AsyncIterable<Buffer>) {
  const decode = await packing.load();
  try {
    yield* decode(chunks);
  } catch (cause) {
    throw damaged(path, packing.name, cause);
  }
}
