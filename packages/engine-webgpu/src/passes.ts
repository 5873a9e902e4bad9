/** Cuts each request into passes that fit the device's buffers and dispatches, and runs them. */
import type { SparseMatrix } from '@svmlab/core';
import { decays, hasCusp } from '@svmlab/core/kernel-traits';
import { sumOfMagnitudes } from '@svmlab/core/numerics';
import type { Commands } from './commands.js';
import { roundUp, type Layout } from './layout.js';
import { sameValues, type Panels } from './panels.js';
import { TARGETS, TILE } from './shaders/common.js';
import { combineOutputs, foldSlices } from './shaders/sums.js';
import { skips, sweepShader, type Product } from './shaders/sweep.js';

export interface Passes {
  /** K(targets, sources) · coefficients. Far-off tiles are skipped where that changes no result by more than `neglect`. */
  product(
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array,
    neglect: number,
  ): Promise<Float64Array>;
  /**
   * `sums` plus that product. The result also stays on the device, and if it is given back as the next `sums` nothing
   * is uploaded but the sources' numbers and coefficients.
   */
  advance(
    sums: Float64Array,
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array,
    neglect: number,
  ): Promise<Float64Array>;
  /** The coefficients have a row for each source and a column for each output. Gives a row of outputs for each target. */
  products(targets: Int32Array, sources: Int32Array, coefficients: SparseMatrix): Promise<Float64Array>;
  /** Writes K(down, across), with its rows `stride` apart. */
  block(
    down: Int32Array,
    across: Int32Array,
    into: Float32Array | Float64Array,
    stride: number,
  ): Promise<void>;
}

/** The multiply-adds of one dispatch. Systems reset a GPU that is busy for two seconds, and an abort waits as long. */
const DISPATCH_WORK = { hardware: 2 ** 35, software: 2 ** 28 };
/** Adding one stored kernel value to one output's sum, in multiply-adds: a load and a compensated addition. */
const TERM_COST = 16;
/** With fewer workgroups than this, the sources are shared out in slices, to fill a large GPU. */
const ENOUGH_GROUPS = { hardware: 1024, software: 4 };
/** Boxes of more dimensions are too loose to be worth testing. */
const MOST_BOX_COLUMNS = 128;
/** Where kernel values are stored, the targets of a pass leave room for many sources. */
const MOST_STORED_TARGETS = 2 ** 14;

const roundDown = (count: number, unit: number) => Math.max(unit, Math.floor(count / unit) * unit);
/** Where the leading part of a sum lies. Its remainder is 4 further on. */
const placeOf = (t: number) => 2 * t - (t % 4);

function toPairs(sums: Float64Array): Float32Array {
  const pairs = new Float32Array(2 * roundUp(sums.length, TARGETS));
  for (let t = 0; t < sums.length; t++) {
    pairs[placeOf(t)] = sums[t];
    pairs[placeOf(t) + 4] = sums[t] - Math.fround(sums[t]);
  }
  return pairs;
}

/** Part of a matrix by columns: where each output's terms start, and the terms as (source, coefficient). */
function byOutput(matrix: SparseMatrix, from: number, to: number, firstOutput: number, outputs: number) {
  const { offsets, indices, values } = matrix;
  const starts = new Uint32Array(outputs + 2);
  const wanted = (k: number) => indices[k] >= firstOutput && indices[k] < firstOutput + outputs;
  for (let k = offsets[from]; k < offsets[to]; k++) if (wanted(k)) starts[indices[k] - firstOutput + 2]++;
  for (let o = 2; o < starts.length; o++) starts[o] += starts[o - 1];
  const terms = new Uint32Array(2 * starts[outputs + 1] + 2);
  const coefficients = new Float32Array(terms.buffer);
  for (let s = from; s < to; s++) {
    for (let k = offsets[s]; k < offsets[s + 1]; k++) {
      if (!wanted(k)) continue;
      const at = 2 * starts[indices[k] - firstOutput + 1]++;
      terms[at] = s - from;
      coefficients[at + 1] = values[k];
    }
  }
  return { starts, terms };
}

export function openPasses(commands: Commands, layout: Layout, panels: Panels, poll: () => void): Passes {
  const { kernel, form, parameters } = layout;
  const { mostBytes, mostGroups } = commands;
  const kind = commands.device.software ? 'software' : 'hardware';
  const storedTargets = roundDown(
    Math.min(panels.targets.capacity, MOST_STORED_TARGETS, mostBytes / (4 * TILE)),
    TARGETS,
  );
  /** What the buffers `kept N` hold, one for each pass of targets. */
  let kept: Float64Array | undefined;

  /** Calls `pass` on runs of at most `most` sources, as many as one dispatch should take against these targets. */
  async function overSources(
    sources: Int32Array,
    paddedTargets: number,
    most: number,
    pass: (from: number, to: number) => void | Promise<void>,
  ): Promise<void> {
    const affordable = DISPATCH_WORK[kind] / (paddedTargets * layout.cost);
    const size = roundDown(Math.min(most, panels.sources.capacity, affordable), TILE);
    for (let from = 0; from < sources.length; from += size) {
      if (from > 0) await commands.pace();
      poll();
      await pass(from, Math.min(sources.length, from + size));
    }
  }

  function prepare(product: Product, targets: Int32Array, sources: Int32Array) {
    const a = panels.targets.load(targets);
    const b = panels.sources.load(sources);
    const groups = a.padded / TARGETS;
    const sourceTiles = b.padded / TILE;
    const room = Math.floor(mostBytes / (8 * a.padded));
    const slices = Math.min(sourceTiles, mostGroups, room, Math.ceil(ENOUGH_GROUPS[kind] / groups));
    const shape = { ...parameters, sourceTiles, slices, quads: a.padded / 4 };
    const read = [a.values, b.values, ...(skips(form, product) ? [a.boxes, b.boxes] : [])];
    const sweep = (buffers: GPUBuffer[], cutoff = 0) =>
      commands.run(
        sweepShader(kernel.name, form, product),
        { ...shape, cutoff },
        [...read, ...buffers],
        groups,
        slices,
      );
    return { shape, groups, sweep };
  }

  /** Stores K with a row for each source. */
  function store(targets: Int32Array, sources: Int32Array) {
    const { shape, groups, sweep } = prepare('values', targets, sources);
    const values = commands.buffer('values', 16 * shape.quads * TILE * shape.sourceTiles);
    sweep([values]);
    return { shape, groups, values };
  }

  /** `start` gives the buffer that holds the sums so far, for a pass of targets. */
  async function addProduct(
    start: (from: number, to: number, bytes: number) => GPUBuffer,
    targets: Int32Array,
    sources: Int32Array,
    coefficients: Float64Array,
    neglect: number,
  ): Promise<Float64Array> {
    const skipping = decays(kernel) && neglect > 0 && parameters.width <= MOST_BOX_COLUMNS;
    const bits = skipping ? Math.max(1, Math.log2(sumOfMagnitudes(coefficients) / neglect)) : 0;
    const cutoff = hasCusp(kernel) ? bits ** 2 : bits;
    const result = new Float64Array(targets.length);
    for (let first = 0; first < targets.length; first += panels.targets.capacity) {
      const some = targets.subarray(first, first + panels.targets.capacity);
      const padded = roundUp(some.length, TARGETS);
      const sums = start(first, first + some.length, 8 * padded);
      await overSources(sources, padded, Infinity, (from, to) => {
        const amounts = new Float32Array(roundUp(to - from, TILE));
        amounts.set(coefficients.subarray(from, to));
        const weights = commands.put('coefficients', amounts);
        const { shape, groups, sweep } = prepare('sums', some, sources.subarray(from, to));
        if (shape.slices === 1) return sweep([weights, sums], cutoff);
        const parts = commands.buffer('parts', 8 * padded * shape.slices);
        sweep([weights, parts], cutoff);
        commands.run(foldSlices, shape, [parts, sums], groups);
      });
      await commands.read(sums, 8 * padded, (pairs) => {
        for (let t = 0; t < some.length; t++) result[first + t] = pairs[placeOf(t)] + pairs[placeOf(t) + 4];
      });
    }
    return result;
  }

  const zeros = (bytes: number) => commands.clear(commands.buffer('sums', bytes), bytes);

  return {
    product: (...request) => addProduct((_from, _to, bytes) => zeros(bytes), ...request),
    async advance(sums, ...request) {
      const there = sameValues(sums, kept);
      kept = undefined;
      const result = await addProduct(
        (from, to, bytes) =>
          there
            ? commands.buffer(`kept ${from}`, bytes)
            : commands.put(`kept ${from}`, toPairs(sums.subarray(from, to))),
        ...request,
      );
      kept = result.slice();
      return result;
    },
    async products(targets, sources, coefficients) {
      const { columns, offsets } = coefficients;
      const result = new Float64Array(targets.length * columns);
      const width = Math.min(columns, Math.floor(mostBytes / (8 * TARGETS)));
      const size = roundDown(Math.min(storedTargets, mostBytes / (8 * width)), TARGETS);
      let longest = 0;
      for (let s = 0; s < sources.length; s++) longest = Math.max(longest, offsets[s + 1] - offsets[s]);
      for (let firstOutput = 0; firstOutput < columns; firstOutput += width) {
        const outputs = Math.min(width, columns - firstOutput);
        for (let first = 0; first < targets.length; first += size) {
          const some = targets.subarray(first, first + size);
          const padded = roundUp(some.length, TARGETS);
          const sums = zeros(8 * padded * outputs);
          const terms = Math.min(longest, outputs);
          const most = Math.min(
            mostBytes / Math.max(4 * padded, 8 * terms + 8),
            DISPATCH_WORK[kind] / (padded * terms * TERM_COST),
          );
          await overSources(sources, padded, most, (from, to) => {
            const { starts, terms } = byOutput(coefficients, from, to, firstOutput, outputs);
            const lists = [commands.put('starts', starts), commands.put('terms', terms)];
            const { shape, groups, values } = store(some, sources.subarray(from, to));
            const buffers = [values, ...lists, sums];
            commands.run(
              combineOutputs,
              { ...shape, outputs },
              buffers,
              groups,
              Math.min(outputs, mostGroups),
            );
          });
          await commands.read(sums, 8 * padded * outputs, (pairs) => {
            for (let t = 0; t < some.length; t++) {
              for (let o = 0, at = placeOf(t); o < outputs; o++, at += 2 * padded)
                result[(first + t) * columns + firstOutput + o] = pairs[at] + pairs[at + 4];
            }
          });
        }
      }
      return result;
    },
    async block(down, across, into, stride) {
      for (let first = 0; first < across.length; first += storedTargets) {
        const some = across.subarray(first, first + storedTargets);
        const padded = roundUp(some.length, TARGETS);
        await overSources(down, padded, mostBytes / (4 * padded), (from, to) =>
          commands.read(store(some, down.subarray(from, to)).values, 4 * padded * (to - from), (values) => {
            for (let r = 0; r < to - from; r++)
              into.set(values.subarray(r * padded, r * padded + some.length), (from + r) * stride + first);
          }),
        );
      }
    },
  };
}
