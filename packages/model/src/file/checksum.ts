/** The CRC-32 of zlib and PNG. A page has none built in, and its digests are asynchronous. */

const POLYNOMIAL = 0xedb88320;
let tables: Int32Array | undefined;

/** Table t says what a byte adds to the remainder when t more bytes follow it. */
function makeTables(): Int32Array {
  const made = new Int32Array(4 * 256);
  for (let k = 0; k < made.length; k++) {
    let remainder = k < 256 ? k : made[k - 256];
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
    made[k] = remainder;
  }
  return made;
}

export function crc32(bytes: Uint8Array): number {
  const table = (tables ??= makeTables());
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let crc = -1;
  let at = 0;
  for (const last = bytes.length - 4; at <= last; at += 4) {
    crc ^= words.getInt32(at, true);
    crc =
      table[768 + (crc & 255)] ^
      table[512 + ((crc >>> 8) & 255)] ^
      table[256 + ((crc >>> 16) & 255)] ^
      table[crc >>> 24];
  }
  for (; at < bytes.length; at++) crc = table[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}
