/** Format 1's container, from docs/model-file.md and with none of the product's code. It checks nothing. */
import { crc32 } from 'node:zlib';

const types = { float64: Float64Array, float32: Float32Array, int32: Int32Array };

/** A file around any header and any bytes, with its lengths and checksum right. */
export function seal(text, arrays = Buffer.alloc(0)) {
  const header = Buffer.from(text);
  const bytes = Buffer.concat([Buffer.from('svmlab\r\n'), Buffer.alloc(16), header, arrays]);
  bytes.writeUInt32LE(1, 8);
  bytes.writeUInt32LE(bytes.length, 16);
  bytes.writeUInt32LE(header.length, 20);
  bytes.writeUInt32LE(crc32(bytes.subarray(16)), 12);
  return bytes;
}

export function split(file) {
  const bytes = Buffer.from(file);
  const end = 24 + bytes.readUInt32LE(20);
  return { text: bytes.toString('utf8', 24, end), arrays: bytes.subarray(end) };
}

/** A file for a header that has typed arrays in place. */
export function pack(header) {
  const arrays = [];
  const text = JSON.stringify(header, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    arrays.push(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
    return { $array: Object.keys(types).find((name) => value instanceof types[name]), length: value.length };
  });
  return seal(text ?? '', Buffer.concat(arrays));
}

function inSteps(packed, step) {
  const bytes = Buffer.from(packed);
  const values = [];
  for (let at = 0; at < bytes.length;) {
    const code = bytes.readInt8(at++);
    if (code === 0) values.push(...new Float64Array(1 + bytes[at++]));
    else if (code === -127) values.push(step * bytes.readInt16LE((at += 2) - 2));
    else values.push(code === -128 ? bytes.readDoubleLE((at += 8) - 8) : step * code);
  }
  return Float64Array.from(values);
}

export function unpack(file) {
  const { text, arrays } = split(file);
  let at = 0;
  return JSON.parse(text, (_, value) => {
    const type = types[value?.$array];
    if (!type) return value;
    if (value.step) return inSteps(arrays.subarray(at, (at += value.bytes)), value.step);
    return new type(
      Uint8Array.from(arrays.subarray(at, (at += value.length * type.BYTES_PER_ELEMENT))).buffer,
    );
  });
}
