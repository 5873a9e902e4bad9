/**
 * A workspace on a GPU, beside one on the CPU that holds the same rows. The CPU does what needs float64, and the small
 * programmes. Every answer is read back before it counts, so when the device fails the CPU has only to do that request
 * again, and then all the others.
 */
import type { BuiltInKernel, Job, SparseMatrix } from '@svmlab/core';
import { hasCusp, ofChiSquared, ofDistance } from '@svmlab/core/kernel-traits';
import { addScaled, sumOfMagnitudes } from '@svmlab/core/numerics';
import type * as WebGpu from '@svmlab/engine-webgpu/device';
import { sampleSpread, surveyColumns } from './column-survey.js';
import type { Accuracy, RowSet, Workspace } from './contract.js';
import { note, noted } from './engine-notes.js';
import { forms } from './routines.js';
import type { TiledWorkspace } from './tiled-workspace.js';

/** An overflow in WGSL may give any number at all, so whatever comes near float32's range stays on the CPU. */
const MOST_ROUNDOFF = 1e12;
const MOST_SUM = 1e30;

export function openGpuWorkspace(
  { holdOnDevice, GpuFailure }: typeof WebGpu,
  host: TiledWorkspace,
  kernel: BuiltInKernel,
  sets: readonly RowSet[],
  job: Job,
): Workspace {
  // A job whose device has failed does not try another.
  if (noted(job, 'lost') || noted(job, 'refused')) return host;
  if (ofChiSquared(kernel)) {
    note(job, 'no-shader');
    return host;
  }
  // The device takes sparse rows' distances from their norms, which in float32 is too coarse for a cusp.
  if (!(host.roundoff < MOST_ROUNDOFF) || (hasCusp(kernel) && host.form === forms.sparse)) {
    note(job, 'float64');
    return host;
  }
  const survey = surveyColumns(sets, ofDistance(kernel));
  const { typicalRow } = sampleSpread(sets, survey);
  const origin = ofDistance(kernel) ? typicalRow : typicalRow.fill(0);
  let device: WebGpu.DeviceRows | undefined = holdOnDevice(kernel, { ...survey, origin, sets }, job);

  /** Undefined if the device cannot do it. */
  async function onDevice<T>(work: (passes: WebGpu.Passes) => Promise<T>): Promise<T | undefined> {
    try {
      const result = await device?.use(work);
      if (result) note(job, 'ran');
      return result;
    } catch (error) {
      if (!(error instanceof GpuFailure)) throw error;
      note(job, error.kind);
      device?.dispose();
      return (device = undefined);
    }
  }

  /** The roundoff is also a bound on the kernel's values. */
  const suits = (targets: Int32Array, coefficients: Float64Array | SparseMatrix, { precision }: Accuracy) => {
    const values = coefficients instanceof Float64Array ? coefficients : coefficients.values;
    const some = targets.length > 0 && values.length > 0;
    return some && precision === 'float32' && sumOfMagnitudes(values) * host.roundoff < MOST_SUM;
  };

  async function writeBlock(
    down: Int32Array,
    across: Int32Array,
    into: Float32Array | Float64Array,
    stride: number,
  ) {
    return (await onDevice((passes) => passes.block(down, across, into, stride).then(() => true))) ?? false;
  }

  return {
    cost: host.cost,
    roundoff: host.roundoff + device.roundoff,
    async product(targets, sources, coefficients, accuracy) {
      const work = (passes: WebGpu.Passes) =>
        coefficients instanceof Float64Array
          ? passes.product(targets, sources, coefficients, accuracy.neglect)
          : passes.products(targets, sources, coefficients);
      const result = suits(targets, coefficients, accuracy) && (await onDevice(work));
      return result || host.product(targets, sources, coefficients, accuracy);
    },
    async advance(sums, targets, sources, coefficients, accuracy) {
      const result =
        suits(targets, coefficients, accuracy) &&
        sumOfMagnitudes(sums) < MOST_SUM &&
        (await onDevice((passes) => passes.advance(sums, targets, sources, coefficients, accuracy.neglect)));
      if (result) return result;
      const added = await host.product(targets, sources, coefficients, accuracy);
      addScaled(added, sums, 1);
      return added;
    },
    async block(targets, sources, precision) {
      if (precision === 'float32' && device && targets.length * sources.length > 0) {
        const values = new Float64Array(targets.length * sources.length);
        if (await writeBlock(targets, sources, values, sources.length)) return values;
      }
      return host.block(targets, sources, precision);
    },
    solveBlock(problem) {
      if (problem.precision === 'float32')
        return host.solveBlock(problem, (rows, block, stride) => writeBlock(rows, rows, block, stride));
      note(job, 'float64');
      return host.solveBlock(problem);
    },
    dispose() {
      device?.dispose();
      host.dispose();
    },
  };
}
