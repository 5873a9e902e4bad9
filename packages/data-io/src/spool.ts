/// <reference lib="es2024.arraybuffer" />
import { allocate } from '@svmlab/core';

type Numbers = Float64Array | Int32Array | Uint8Array;

interface ArrayType<T> {
  new (buffer: ArrayBufferLike): T;
  readonly BYTES_PER_ELEMENT: number;
}

const SEGMENT_BYTES = 1 << 22;

/** Collects numbers of unknown count, and ends with one exact array without ever holding two copies. */
export interface Spool<T> {
  append(values: T): void;
  finish(): T;
}

export function createSpool<T extends Numbers>(type: ArrayType<T>): Spool<T> {
  const segments: ArrayBuffer[] = [];
  let size = 0;
  return {
    append(values) {
      const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
      for (let from = 0; from < bytes.length;) {
        const used = size % SEGMENT_BYTES;
        if (used === 0) segments.push(new ArrayBuffer(0, { maxByteLength: SEGMENT_BYTES }));
        const part = bytes.subarray(from, from + SEGMENT_BYTES - used);
        segments.at(-1)!.resize(used + part.length);
        new Uint8Array(segments.at(-1)!).set(part, used);
        from += part.length;
        size += part.length;
      }
    },
    finish() {
      const result = allocate(type, size / type.BYTES_PER_ELEMENT);
      segments.forEach((segment, s) => {
        new Uint8Array(result.buffer, s * SEGMENT_BYTES, segment.byteLength).set(new Uint8Array(segment));
        // Shrinking returns the pages at once; a dropped buffer would wait for the collector.
        segment.resize(0);
      });
      return result;
    },
  };
}
