declare module 'unbzip2-stream/lib/bit_iterator.js' {
  export default function bitIterator(next: () => Uint8Array): { readonly bytesRead: number };
}

declare module 'unbzip2-stream/lib/bzip2.js' {
  const bzip2: {
    /** The size of a block, in hundreds of kilobytes. */
    header(bits: object): number;
    /** The stream's checksum so far, or null at its end. */
    decompress(
      bits: object,
      put: (byte: number) => void,
      table: Int32Array,
      size: number,
      checksum: number,
    ): number | null;
  };
  export default bzip2;
}
