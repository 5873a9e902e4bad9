/** The parts of JavaScript that analysts reach for and that are newer than tslab's checker, with their types. */
import { checkerFiles } from './tslab.js';

const copying = (list: string, item: string, copy: string) => `
interface ${list} {
  /** A sorted copy. */
  toSorted(compare?: (a: ${item}, b: ${item}) => number): ${copy};
  /** A reversed copy. */
  toReversed(): ${copy};
  /** A copy with one item replaced. */
  with(index: number, value: ${item}): ${copy};
  ${item === 'T' ? 'toSpliced(start: number, removed?: number, ...items: T[]): T[];' : ''}
}`;

const TYPED = ['Int8', 'Uint8', 'Uint8Clamped', 'Int16', 'Uint16', 'Int32', 'Uint32', 'Float32', 'Float64'];

const DECLARATIONS = `
${['Array<T>', 'ReadonlyArray<T>'].map((list) => copying(list, 'T', 'T[]')).join('')}
${TYPED.map((kind) => copying(`${kind}Array`, 'number', `${kind}Array`)).join('')}
/** The types of svmlab's results use this. */
type NoInfer<T> = [T][T extends unknown ? 0 : never];
interface ObjectConstructor {
  /** Lists the items under the key that each is given. */
  groupBy<T>(items: Iterable<T>, keyOf: (item: T, index: number) => unknown): Record<string, T[]>;
}
interface MapConstructor {
  /** Lists the items under the key that each is given. */
  groupBy<K, T>(items: Iterable<T>, keyOf: (item: T, index: number) => K): Map<K, T[]>;
}`;

type KeyOf = (item: unknown, index: number) => unknown;

function groupInMap(items: Iterable<unknown>, keyOf: KeyOf): Map<unknown, unknown[]> {
  const groups = new Map<unknown, unknown[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

function groupInObject(items: Iterable<unknown>, keyOf: KeyOf): object {
  const toKey = (key: unknown) => (typeof key === 'symbol' ? key : String(key));
  const groups = groupInMap(items, (item, index) => toKey(keyOf(item, index)));
  return Object.setPrototypeOf(Object.fromEntries(groups), null);
}

export function provideStandardLibrary(): void {
  const { readFile } = checkerFiles;
  checkerFiles.readFile = (path) =>
    path.endsWith('/lib.es2022.d.ts')
      ? `/// <reference lib="es2023.array" />\n${readFile(path)}${DECLARATIONS}`
      : readFile(path);

  // Node 20 lacks these two, and a notebook should not depend on its reader's Node for them.
  for (const [owner, value] of [
    [Object, groupInObject],
    [Map, groupInMap],
  ] as const)
    if (!('groupBy' in owner))
      Object.defineProperty(owner, 'groupBy', { value, writable: true, configurable: true });
}
