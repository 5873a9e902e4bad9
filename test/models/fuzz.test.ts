/** Whatever is done to a model file, it gives one of our errors, or a model that gives answers or one of our errors. */
import { SvmlabError } from '@svmlab/core';
import { load } from '@svmlab/data-io';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { hasNative } from '../support/engines.js';
import { refusal } from '../support/refusal.js';
import { times } from '../support/samples.js';
import { stress } from '../support/stress.js';
import { pack, seal, split, unpack } from './container.js';
import { inputOf, pinned } from './pinned.js';
import { plugins } from './plugins.js';

/** A kind or a step of a user's answers for its own checks, so its file stays out. */
const files = pinned.filter(({ format, name }) => format === 1 && !name.includes('-own-'));
const anyFile = fc.nat(files.length - 1);
const place = fc.noBias(fc.nat(2 ** 20));
const among = (list, at) => list[at % list.length];
const LONG = stress(110_000, 900_000);

async function orRefusal(action) {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof SvmlabError)) throw error;
  }
}

/** Whether the file loaded. Past 256 rows a batch takes the float32 path. */
async function tryOut(bytes, { cases }, choice) {
  const model = await orRefusal(() => load(bytes, { plugins }));
  if (!model) return false;
  const given = among(cases, choice);
  const run = { threads: 1, engine: hasNative && choice % 5 > 0 ? 'native' : 'wasm' };
  const rows = choice % 7 === 0 ? times(300, (i) => among(given.rows, i)) : given.rows;
  const x = inputOf({ ...given, rows });
  // A model that abstains answers null, and one of several labels a list.
  const isLabel = (label) =>
    model.classes.length > 0
      ? [label ?? []].flat().every((each) => model.classes.includes(each))
      : typeof label === 'number' && label === label;
  for (const predict of [() => model.predict(x), () => model.predictBatch(x, run)]) {
    const labels = await orRefusal(predict);
    if (labels) expect(labels.filter(isLabel)).toHaveLength(rows.length);
  }
  const scores = await orRefusal(() => model.decision(x));
  if (scores) expect(scores.values).toHaveLength(rows.length * scores.columns);
  const probabilities = await orRefusal(() => model.probabilities(x));
  if (probabilities) expect(probabilities.values.every((p) => p >= 0 && p <= 1 + 1e-9)).toBe(true);
  return true;
}

/** Fails too if hardly any file loads, as prediction would then go untried. */
async function holds(change, apply, numRuns) {
  let loaded = 0;
  const property = fc.asyncProperty(fc.noBias(anyFile), change, place, async (f, changes, choice) => {
    loaded += +(await tryOut(apply(files[f].bytes, changes), files[f], choice));
  });
  await fc.assert(property, { seed: 1, numRuns });
  expect(loaded).toBeGreaterThan(numRuns / 20);
}

const byteChanges = fc.array(
  fc.tuple(place, fc.nat(255), fc.constantFrom('set', 'set', 'set', 'add', 'drop', 'cut')),
  {
    minLength: 1,
    maxLength: 3,
  },
);

function changeBytes(original, changes) {
  const bytes = [...original];
  for (const [at, byte, how] of changes) {
    const removed = { set: 1, add: 0, drop: 1, cut: Infinity }[how];
    bytes.splice(at % bytes.length, removed, ...(how === 'set' || how === 'add' ? [byte] : []));
  }
  return Buffer.from(bytes);
}

const sizes = [0, 1, 2, 3, 5, 64, 65, 1000, 1e6, 1e8, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 2 ** 53];
const numbers = [...sizes, -1, -2, -(2 ** 31), 0.5, 5e-324, 1e-300, 1e19, 3e38, -3e38, 1e300, -1.7e308];
const strangers = [
  null,
  true,
  '',
  '__proto__',
  [],
  {},
  [[]],
  { kind: 'linear' },
  Int32Array.of(),
  Float64Array.of(),
];
const arrayTypes = [Float64Array, Float32Array, Int32Array];

/** Every place in a header, as [owner, key]. */
const slots = (owner) =>
  Object.entries(owner).flatMap(([key, value]) => [
    [owner, key],
    ...(typeof value === 'object' && value !== null && !ArrayBuffer.isView(value) ? slots(value) : []),
  ]);

/** All the values that the files have under each key: each is valid somewhere. */
const relatives = new Map();
for (const [owner, key] of files.flatMap(({ bytes }) => slots(unpack(bytes))))
  relatives.set(key, [...(relatives.get(key) ?? []), owner[key]]);

const any = () => true;
const isNumber = (value) => typeof value === 'number';
const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);
const isFilled = (value) => ArrayBuffer.isView(value) && value.length > 0;
const isMatrix = (value) => value?.kind === 'dense' || value?.kind === 'sparse';
const nest = (depth, wrap, core) => times(depth, any).reduce(wrap, core);

/** Which values each change suits, and what it makes of one, given two random numbers. */
const edits = {
  remove: [any, () => undefined],
  stranger: [any, (_, a) => structuredClone(among([...strangers, ...numbers], a))],
  relative: [any, (value, a, _, key) => structuredClone(among(relatives.get(key) ?? [value], a))],
  number: [isNumber, (_, a) => among(numbers, a)],
  nudge: [isNumber, (value, a) => value + among([-1, 1], a)],
  element: [isFilled, (array, a, b) => array.with(a % array.length, among([...numbers, NaN, Infinity], b))],
  step: [isFilled, (array, a, b) => array.with(a % array.length, among(array, a) + among([-1, 1], b))],
  fill: [isFilled, (array, a) => array.map(() => among(numbers, a))],
  magnify: [isFilled, (array, a) => array.map((value) => value * among(numbers, a))],
  retype: [isFilled, (array, a) => among(arrayTypes, a).from(array)],
  reverse: [isList, (list) => list.toReversed()],
  shorten: [isList, (list, a) => list.slice(0, a % (list.length + 1))],
  double: [isList, (list) => list.constructor.from([...list, ...structuredClone(list)])],
  widen: [isMatrix, (x, a) => ({ ...x, columns: among(sizes, a) })],
  flatten: [isMatrix, (x) => ({ kind: 'dense', rows: x.rows, columns: 0, values: Float64Array.of() })],
  bury: [any, (value, a) => nest(among([1, 70, 500], a), (inner) => [inner], value)],
  wrap: [
    (value) => value?.head || value?.model,
    (value, a) => nest(among([1, 15, 17], a), (model) => ({ kind: 'pipeline', features: 3, model }), value),
  ],
};

const headerChanges = fc.array(fc.tuple(fc.constantFrom(...Object.keys(edits)), place, place, place), {
  minLength: 1,
  maxLength: 3,
});

function changeHeader(bytes, changes) {
  const header = unpack(bytes);
  for (const [name, at, a, b] of changes) {
    const [suits, edit] = edits[name];
    const [owner, key] =
      among(
        slots(header).filter(([owner, key]) => suits(owner[key])),
        at,
      ) ?? [];
    if (owner) owner[key] = edit(owner[key], a, b, key);
  }
  return pack(header);
}

const megabytes = () => process.resourceUsage().maxRSS / 1024;
const before = megabytes();
afterAll(() => expect(megabytes() - before).toBeLessThan(500));

it('refuses every file whose bytes changed', { timeout: LONG }, async () => {
  const property = fc.asyncProperty(anyFile, byteChanges, async (f, changes) => {
    const bytes = changeBytes(files[f].bytes, changes);
    fc.pre(!bytes.equals(files[f].bytes));
    await expect(load(bytes, { plugins })).rejects.toThrow(refusal('invalid-model'));
  });
  await fc.assert(property, { seed: 1, numRuns: stress(200, 10_000) });
});

it('copes with changed bytes under a right checksum', { timeout: LONG }, async () => {
  const apply = (bytes, changes) => {
    const { text, arrays } = split(bytes);
    return changes[0][1] % 3
      ? seal(text, changeBytes(arrays, changes))
      : seal(changeBytes(Buffer.from(text), changes), arrays);
  };
  await holds(byteChanges, apply, stress(200, 10_000));
});

it('copes with arrays that claim any type and length', { timeout: LONG }, async () => {
  const claim = fc.constantFrom(...numbers, '"3"', 'null', '1e999', '"int32"', '"float32"', '"float64"');
  const property = fc.asyncProperty(anyFile, place, claim, async (f, at, value) => {
    const { text, arrays } = split(files[f].bytes);
    const { index, 0: old } = among([...text.matchAll(/(?<="(\$array|length)":)[^,}]+/g)], at);
    fc.pre(old !== `${value}`);
    const bytes = seal(text.slice(0, index) + value + text.slice(index + old.length), arrays);
    await expect(load(bytes, { plugins })).rejects.toThrow(refusal('invalid-model'));
  });
  await fc.assert(property, { seed: 1, numRuns: stress(100, 5000) });
});

it('copes with a header of any shape', { timeout: LONG }, async () => {
  await holds(headerChanges, changeHeader, stress(700, 50_000));
});
