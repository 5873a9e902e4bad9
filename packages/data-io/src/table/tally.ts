/** Counts a column's values, and how many of them differ. A sort or a Set would take longer than reading it did. */
import { POWERS } from '../libsvm/decimal.js';

/** A bit for each possible value is used while it takes no more memory than the table of hashes. */
const MOST_BITS_A_ROW = 64;
const PROBES = 64;

/** The power of ten that seems to make every value whole. */
function scaleOf(values: Float64Array): number | undefined {
  const step = Math.ceil(values.length / PROBES);
  const probes = Array.from({ length: PROBES }, (_, k) => values[k * step] || 0);
  return POWERS.find((scale) => probes.every((value) => Math.round(value * scale) / scale === value));
}

/** For decimals in a modest range. −1 if they turn out to be something else. */
function countByBits(values: Float64Array, least: number, most: number, table: Int32Array): number {
  const scale = scaleOf(values) ?? NaN;
  const first = Math.floor(least * scale) - 1;
  const span = most * scale - first + 2;
  if (!(span < MOST_BITS_A_ROW * values.length && Math.abs(first) < 1e15)) return -1;
  table.fill(0, 0, span / 32 + 1);
  let distinct = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    const whole = Math.floor(value * scale + 0.5);
    if (whole / scale !== value) {
      if (Number.isNaN(value)) continue;
      return -1;
    }
    const bit = (whole - first) | 0;
    const word = table[bit >> 5];
    distinct += (~word >>> bit) & 1;
    table[bit >> 5] = word | (1 << bit);
  }
  return distinct;
}

/** The table holds a value's row, and in the bits that are left some of its hash, which saves most visits to that row. */
function countByHash(values: Float64Array, table: Int32Array): number {
  table.fill(0);
  const shift = Math.clz32(table.length - 1);
  const rowMask = table.length - 1;
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  let distinct = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (Number.isNaN(value)) continue;
    // Of −0, the sign is left out.
    const high = value === 0 ? 0 : halves[2 * i] ^ Math.imul(halves[2 * i + 1], 0x85ebca6b);
    const hash = Math.imul(high ^ (high >>> 15), 0x9e3779b1);
    const tag = (hash << (32 - shift)) & ~rowMask;
    let at = hash >>> shift;
    let held = table[at];
    while (held !== 0 && ((held & ~rowMask) !== tag || values[(held & rowMask) - 1] !== value))
      held = table[(at = (at + 1) & rowMask)];
    if (held !== 0) continue;
    table[at] = tag | (i + 1);
    distinct++;
  }
  return distinct;
}

/** The least value, the greatest, and how many there are. */
function survey(values: Float64Array): Float64Array {
  const found = Float64Array.of(Infinity, -Infinity, values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value >= found[0] && value <= found[1]) continue;
    if (value < found[0]) found[0] = value;
    if (value > found[1]) found[1] = value;
    if (Number.isNaN(value)) found[2]--;
  }
  return found;
}

export function createTally(rows: number): (values: Float64Array) => { present: number; distinct: number } {
  const table = new Int32Array(2 ** (33 - Math.clz32(rows)));
  return (values) => {
    const [least, most, present] = survey(values);
    const distinct = present === 0 ? 0 : countByBits(values, least, most, table);
    return { present, distinct: distinct < 0 ? countByHash(values, table) : distinct };
  };
}
