import { selectRows } from '@svmlab/core';
import { scaleWarnings } from '@svmlab/core/checks';
import { decays, isBuiltIn, kernelRows } from '@svmlab/core/kernel-traits';
import { evenlySpaced } from '@svmlab/core/numerics';
import type { Training } from './training.js';

const PROBES = 8;
const MOST_NEIGHBOURS = 16384;

/** Says if a kernel that decays is so narrow, or so wide, that the model could tell no rows apart. */
function widthWarnings({ x, kernel }: Training): string[] {
  if (!decays(kernel) || x.rows < 3) return [];
  const probes = evenlySpaced(x.rows, PROBES, 0.37);
  const gamma = Number(kernel.gamma.toPrecision(3));
  // Most data shows neighbours in the first, small sample.
  for (let count = 16; ; count *= 4) {
    const others = evenlySpaced(x.rows, count);
    const row = kernelRows(kernel, x, selectRows(x, others));
    let least = 1;
    let accompanied = 0;
    for (const probe of probes) {
      const values = row(probe).filter((value) => value < 1);
      least = values.reduce((a, b) => Math.min(a, b), least);
      if (values.some((value) => value > 1e-3)) accompanied++;
    }
    const last = count >= Math.min(x.rows, MOST_NEIGHBOURS);
    if (least > 0.999 && (last || least < 1)) {
      return [
        `With gamma ${gamma} the kernel is nearly 1 between all rows, so the model can hardly tell them apart. Raise gamma, or scale the columns.`,
      ];
    }
    if (least < 1 && accompanied >= probes.length / 4) return [];
    if (last) {
      return [
        `With gamma ${gamma} the kernel is nearly 0 between different rows, so new rows will all get the same answer. Lower gamma, or scale the columns.`,
      ];
    }
  }
}

/** What can be seen to be wrong before solving. */
export function kernelWarnings(training: Training): string[] {
  return [...widthWarnings(training), ...(isBuiltIn(training.kernel) ? scaleWarnings(training.x) : [])];
}
