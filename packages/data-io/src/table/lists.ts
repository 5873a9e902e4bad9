/** Keeps the cells that are lists as they came, while they could still be a row's labels. */
type Tag = string | number;

/** A longer list is rather an image or a text's tokens, which must not be held twice. */
const LONGEST = 500;

const toTag = (item: unknown) => (typeof item === 'bigint' ? Number(item) : item);
const isTag = (item: unknown) => typeof item === 'string' || Number.isSafeInteger(toTag(item));

export function collectLists() {
  const found = new Map<string, Tag[][]>();
  const others = new Set<string>();
  function add(name: string, row: number, list: readonly unknown[]): void {
    if (others.has(name)) return;
    if (list.length <= LONGEST && list.every(isTag)) {
      if (!found.has(name)) found.set(name, []);
      found.get(name)![row] = list.map(toTag) as Tag[];
    } else {
      others.add(name);
      found.delete(name);
    }
  }
  return { found, add };
}
