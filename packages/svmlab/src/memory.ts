/** Says before a fit that it will not fit. The figures are the large arrays of each kind of solver, and no more. */
import { SvmlabError, type Matrix, type Table } from '@svmlab/core';
import { machineMemory } from '#machine';

export interface Footprint {
  readonly x: Matrix | Table;
  /** 0 unless the task is to classify. */
  readonly classes: number;
  readonly linear: boolean;
  /** Whether a pipeline makes its own copy of the rows. */
  readonly prepared: boolean;
  /** How many fits run side by side, each on a copy of most of the rows. 0 for one fit on the rows themselves. */
  readonly copies: number;
}

export interface Memory {
  readonly total: number;
  readonly available: number;
}

/** Bytes a row for α, gradient, bounds, order and the like. A little under what covtype was measured to take. */
const ROW_STATE = { linear: 60, kernel: 600 };

function sizeOf(x: Matrix | Table): { bytes: number; features: number } {
  if (x.kind === 'table') {
    const features = x.columns.reduce(
      (sum, each) => sum + ('levels' in each && !each.text ? each.levels.length : 1),
      0,
    );
    return { bytes: 8 * x.rows * x.columns.length, features };
  }
  const bytes = x.values.byteLength + (x.kind === 'sparse' ? x.indices.byteLength : 0);
  return { bytes, features: x.columns };
}

/** Bytes beyond the data itself. */
function estimate({ x, classes, linear, prepared, copies }: Footprint): number {
  const { bytes, features } = sizeOf(x);
  const others = Math.max(1, classes - 1);
  // A linear solver and its model each have a weight for each class and feature. A kernel solver packs the rows, and each row is in a
  // problem against every other class.
  const solver = linear
    ? ROW_STATE.linear * x.rows + 16 * features * (classes > 2 ? classes : 1)
    : bytes + x.rows * (ROW_STATE.kernel + 24 * others);
  const one = solver + (prepared ? bytes : 0);
  return copies > 0 ? copies * (one + bytes) : one;
}

/** Asking the system takes a tenth as long as a fit that needs less. */
const LEAST_CHECKED = 1e6;

const gigabytes = (bytes: number) => `${Number((bytes / 1e9).toPrecision(2))} GB`;

/** Refuses a fit that needs more than the machine has, and warns of one that needs more than is free. */
export function memoryWarnings(footprint: Footprint, memory?: Memory): string[] {
  const bytes = estimate(footprint);
  if (!memory && bytes < LEAST_CHECKED) return [];
  const { total, available } = memory ?? machineMemory();
  if (bytes <= available) return [];
  const remedies = [
    'Use fewer rows (`sample()`)',
    footprint.copies > 1 && 'fewer fits at once (`threads: 1`)',
    footprint.linear
      ? 'fewer features or classes'
      : "a linear model (`kernel: 'linear'`, or `readBatches()`)",
  ];
  const need = `This fit needs about ${gigabytes(bytes)} of memory beyond the data`;
  const remedy = `${remedies.filter(Boolean).join(', or ')}.`;
  if (bytes > total)
    throw new SvmlabError('too-large', `${need}, and the machine has ${gigabytes(total)}. ${remedy}`);
  return [`${need}, and only ${gigabytes(available)} is free. ${remedy}`];
}
