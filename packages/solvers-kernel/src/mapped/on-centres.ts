/** LLSVM and LTPU: linear SVMs on the kernel against the centres of k-means. They differ only in the penalty. */
import { toSparse, type Job, type ResolvedKernel } from '@svmlab/core';
import { settle, type OptionsOf } from '@svmlab/core/specs';
import { defineTask } from '@svmlab/engine';
import { spatialOrder, withWorkspace } from '@svmlab/engine/workspaces';
import { defaultLandmarks, findLandmarks, landmarkSet, type Centres } from '@svmlab/kernels/maps';
import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { kernelFeatures } from './kernel-features.js';
import { mappedLearner, type MappedFit } from './learner.js';
import { solveHinge, type Lane } from './one-vs-rest.js';

interface OnCentres {
  readonly kernel: ResolvedKernel;
  readonly centres: Centres;
  readonly whitened: boolean;
}

/** @task */
export const onCentresTask = defineTask(
  import.meta.url,
  'onCentresTask',
  async (lane: Lane & OnCentres, job: Job) => {
    const { x, kernel, centres, whitened } = lane;
    const rows = spatialOrder(kernel, x, lane.rows);
    const sets = [{ x, rows }, landmarkSet(kernel, x, centres)];
    return withWorkspace({ kernel, sets }, job, async (workspace, _, points) => {
      const features = await kernelFeatures({ workspace, kernel, count: rows.length }, points, whitened, job);
      return solveHinge(lane, rows, features, job);
    });
  },
);

async function fitOnCentres(fit: MappedFit, wanted: number | undefined, whitened: boolean) {
  const { kernel, head, job } = fit;
  const { hurried, ...centres } = await findLandmarks(fit, wanted ?? defaultLandmarks(fit.rows.length), job);
  const outputs = await fit.solve(onCentresTask, { kernel, centres, whitened });
  const rows = centres.vectors.rows;
  const columns = outputs.length;
  const values = new Float64Array(rows * columns).map(
    (_, k) => outputs[k % columns].result?.w[Math.floor(k / columns)] ?? 0,
  );
  const data: ExpansionData = {
    kind: 'expansion',
    head,
    kernel,
    vectors: centres.vectors,
    coefficients: toSparse({ kind: 'dense', rows, columns, values }),
    intercepts: Float64Array.from(outputs, ({ intercept }) => intercept),
    trainingRows: centres.trainingRows,
  };
  return { data, resolved: { landmarks: rows }, stop: hurried ? 'time-limit' : undefined } as const;
}

/** @interface */
export type LandmarkOptions = OptionsOf<typeof specs.llsvm.options>;

function onLandmarks(name: 'llsvm' | 'ltpu', options: LandmarkOptions, whitened: boolean) {
  const settings = settle(specs[name], options);
  return mappedLearner(name, settings, (fit) => fitOnCentres(fit, settings.landmarks, whitened));
}

/** The low-rank linearised SVM (Zhang et al., AISTATS 2012): a linear SVM on the Nyström map of k-means landmarks. */
export function llsvm(options: LandmarkOptions = {}): SvmLearner<ExpansionData> {
  return onLandmarks('llsvm', options, true);
}

/** Locally tuned processing units (Moody and Darken, 1989): a linear SVM on the raw responses of k-means landmarks. */
export function ltpu(options: LandmarkOptions = {}): SvmLearner<ExpansionData> {
  return onLandmarks('ltpu', options, false);
}
