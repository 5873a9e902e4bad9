/** The notebook's top-level names. Each has one value, which the code of every cell reads and writes. */

interface Box {
  value: unknown;
}

export function createVariables() {
  const boxes = new Map<string, Box>();

  return {
    has: (name: string) => boxes.has(name),
    clear: () => boxes.clear(),

    /** `scope` has a property for each name that a cell declares or uses. If the cell fails, its declarations are undone. */
    open(
      declared: ReadonlySet<string>,
      used: ReadonlySet<string>,
    ): { scope: object; close(failed: boolean): void } {
      const scope = {};
      const before = new Map(
        [...declared].map((name) => [name, boxes.has(name) ? { ...boxes.get(name)! } : undefined]),
      );
      const detach = new Map<string, () => void>();
      for (const name of new Set([...declared, ...used])) {
        let box = boxes.get(name) ?? { value: undefined };
        boxes.set(name, box);
        Object.defineProperty(scope, name, { get: () => box.value, set: (value) => (box.value = value) });
        detach.set(name, () => (box = { ...box }));
      }

      function close(failed: boolean): void {
        for (const [name, old] of failed ? before : []) {
          // An interrupted cell may run on. It keeps a box of its own, so that it cannot overwrite the old value later.
          detach.get(name)!();
          if (old) boxes.get(name)!.value = old.value;
          else boxes.delete(name);
        }
        // The cell's functions live on, and would keep every replaced model in memory.
        before.clear();
      }
      return { scope, close };
    },
  };
}
