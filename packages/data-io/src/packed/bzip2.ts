/** bzip2, one block at a time. The library's own stream unpacks all that it holds at once, which can be gigabytes. */
import bitIterator from 'unbzip2-stream/lib/bit_iterator.js';
import bzip2 from 'unbzip2-stream/lib/bzip2.js';

/** No packed block is longer. */
const LONGEST_BLOCK = 1_200_000;
const PIECE_BYTES = 1 << 18;

export async function* unpackBzip2(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const queue: Uint8Array[] = [];
  let received = 0;
  let bits: ReturnType<typeof bitIterator> | undefined;
  let table = new Int32Array(0);
  /** Null between streams, of which a file may hold several. */
  let checksum: number | null = null;

  function nextChunk(): Uint8Array {
    if (queue.length === 0) throw new Error('it ends too soon');
    return queue.shift()!;
  }

  function unpackBlock(): Buffer[] {
    bits ??= bitIterator(nextChunk);
    if (checksum === null) {
      const size = 100_000 * bzip2.header(bits);
      if (size !== table.length) table = new Int32Array(size);
    }
    const full: Buffer[] = [];
    let piece = Buffer.allocUnsafe(PIECE_BYTES);
    let length = 0;
    function put(byte: number): void {
      piece[length++] = byte;
      if (length < PIECE_BYTES) return;
      full.push(piece);
      piece = Buffer.allocUnsafe(PIECE_BYTES);
      length = 0;
    }
    checksum = bzip2.decompress(bits, put, table, table.length, checksum ?? 0);
    return length > 0 ? [...full, piece.subarray(0, length)] : full;
  }

  const unread = () => received - (bits?.bytesRead ?? 0);
  for await (const chunk of chunks) {
    if (chunk.length > 0) queue.push(chunk);
    received += chunk.length;
    while (unread() > LONGEST_BLOCK) yield* unpackBlock();
  }
  while (unread() > 0 || checksum !== null) yield* unpackBlock();
}
