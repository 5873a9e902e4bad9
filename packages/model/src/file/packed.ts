/**
 * Numbers that are mostly 0 or small multiples of one step, in about a byte each and with nothing lost. A signed byte
 * from −126 to 127 is so many steps. −127 comes before an int16 of steps, and −128 before a float64. 0 comes before an
 * unsigned byte, which counts the further zeros.
 */
import { insist } from '../schemas.js';
import type { StoredArray } from './format.js';

const WIDE = -127;
const EXACT = -128;

export const MOST_PER_BYTE = 128;

export function pack(values: Float64Array, step: number): Uint8Array {
  const bytes = new Uint8Array(9 * values.length);
  const view = new DataView(bytes.buffer);
  let at = 0;
  for (let k = 0; k < values.length; k++) {
    const steps = Math.round(values[k] / step);
    if (steps * step !== values[k] || Math.abs(steps) >= 2 ** 15) {
      bytes[at] = EXACT;
      view.setFloat64(at + 1, values[k], true);
      at += 9;
    } else if (steps <= WIDE || steps > 127) {
      bytes[at] = WIDE;
      view.setInt16(at + 1, steps, true);
      at += 3;
    } else if (steps !== 0) bytes[at++] = steps;
    else {
      for (at += 2; bytes[at - 1] < 255 && values[k + 1] === 0; k++) bytes[at - 1]++;
    }
  }
  return bytes.subarray(0, at);
}

export function unpack(bytes: Uint8Array, step: number, values: StoredArray): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let k = 0;
  for (let at = 0; at < bytes.length; k++) {
    const code = view.getInt8(at++);
    if (code === 0) k += view.getUint8(at++);
    else if (code > WIDE) values[k] = code * step;
    else {
      values[k] = code === WIDE ? view.getInt16(at, true) * step : view.getFloat64(at, true);
      at += code === WIDE ? 2 : 8;
    }
  }
  insist(k === values.length, 'a packed array is not of its length');
}
