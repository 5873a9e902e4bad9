/** A seeded stream of random numbers. Each task makes its own, so that no result depends on thread timing. */
export interface Random {
  /** Uniform on [0, 1). */
  next(): number;
  /** Uniform on 0, 1, …, count − 1. */
  below(count: number): number;
  /** Standard normal. */
  normal(): number;
  /** Shuffles the first `count` items in place. */
  shuffle<T extends { length: number; [index: number]: unknown }>(items: T, count?: number): T;
  /** `count` different numbers below `total`, ascending. All of them, if there are no more. */
  sample(total: number, count: number): Int32Array;
}

/** A bijection on 32 bits in which every input bit moves every output bit (MurmurHash3's finaliser). */
function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** The seed of a run's `index`th part, unrelated to its neighbours'. */
export function childSeed(seed: number, index: number): number {
  return scramble(scramble(seed) + Math.imul(index + 1, 0x9e3779b9));
}

/** The generator is Doty-Humphrey's sfc32. */
export function createRandom(seed: number): Random {
  // A typed array, because integers of 32 bits in a closure would be boxed.
  const state = Int32Array.of(childSeed(seed, 0), childSeed(seed, 1), childSeed(seed, 2), 1);
  const next = () => {
    const b = state[1];
    const c = state[2];
    const output = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + output;
    return (output >>> 0) / 2 ** 32;
  };
  const below = (count: number) => Math.floor(next() * count);
  return {
    next,
    below,
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
    shuffle(items, count = items.length) {
      for (let i = count - 1; i > 0; i--) {
        const j = below(i + 1);
        const item = items[i];
        items[i] = items[j];
        items[j] = item;
      }
      return items;
    },
    sample(total, count) {
      const chosen = new Int32Array(Math.min(total, count));
      for (let i = 0, taken = 0; taken < chosen.length; i++) {
        if (next() * (total - i) < chosen.length - taken) chosen[taken++] = i;
      }
      return chosen;
    },
  };
}
