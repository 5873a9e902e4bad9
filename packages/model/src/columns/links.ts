/** Numbers pairs of integers from 1, by open addressing. As a trie of characters, it finds pieces with no string made. */
export function createLinks(most = Infinity) {
  /** Three cells a slot: the two integers, and their number or 0. */
  let slots = new Int32Array(3 * 64);
  let size = 0;

  function slotOf(a: number, b: number): number {
    const mixed = Math.imul(Math.imul(a, 0x9e3779b1) ^ b, 0x85ebca6b);
    let at = 3 * ((mixed ^ (mixed >>> 15)) & (slots.length / 3 - 1));
    while (slots[at + 2] && (slots[at] !== a || slots[at + 1] !== b)) at = (at + 3) % slots.length;
    return at;
  }

  function put(a: number, b: number, link: number): number {
    const at = slotOf(a, b);
    slots[at] = a;
    slots[at + 1] = b;
    return (slots[at + 2] = link);
  }

  function each(visit: (a: number, b: number, link: number) => void, all = slots): void {
    for (let at = 0; at < all.length; at += 3) if (all[at + 2]) visit(all[at], all[at + 1], all[at + 2]);
  }

  /** 0 if the pair has no number. */
  const find = (a: number, b: number) => slots[slotOf(a, b) + 2];

  /** The same, but a new pair is given a number while there are fewer than `most`. */
  function add(a: number, b: number): number {
    const known = find(a, b);
    if (known || size === most) return known;
    if (6 * ++size > slots.length) {
      const full = slots;
      slots = new Int32Array(2 * full.length);
      each(put, full);
    }
    return put(a, b, size);
  }
  return { find, add, each };
}
