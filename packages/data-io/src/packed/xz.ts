/** xz. The library decodes one file at a time, so close one before opening the next. */
import xz from 'xz-decompress';

const PIECE_BYTES = 1 << 18;

export async function* unpackXz(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const source = chunks[Symbol.asyncIterator]();
  const packed = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  let pieces: Uint8Array[] = [];
  let length = 0;
  for await (const piece of new xz.XzReadableStream(packed)) {
    pieces.push(piece);
    if ((length += piece.length) < PIECE_BYTES) continue;
    yield Buffer.concat(pieces);
    pieces = [];
    length = 0;
  }
  if (length > 0) yield Buffer.concat(pieces);
}
