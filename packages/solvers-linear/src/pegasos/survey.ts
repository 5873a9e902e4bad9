/** The first reading of a stream. It finds the width, the classes and the total weight, and keeps a uniform sample. */
import { createRandom, outOfTime, toClasses, type Job, type Label } from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { readBatches, type BatchSource } from './batches.js';
import { RowBuffer } from './row-buffer.js';

/** Each time the sample outgrows its room, it keeps this share of its rows. */
const THINNING = 0.75;

export interface Survey {
  /** Those with weight. */
  readonly rows: number;
  readonly columns: number;
  readonly dense: boolean;
  /** In the order first met. The sample's answers are places in this list. Empty in regression. */
  readonly labels: readonly Label[];
  /** The weight of each label; in regression, of all rows. */
  readonly totals: readonly number[];
  readonly sample: RowBuffer;
  /** False if the time limit came before the end of the stream. */
  readonly finished: boolean;
}

export async function survey(
  source: BatchSource,
  regression: boolean,
  bytes: number,
  job: Job,
): Promise<Survey> {
  const places = new Map<Label, number>();
  const totals = regression ? [0] : [];
  function placeOf(label: Label): number {
    const [first = label] = places.keys();
    if (typeof label !== typeof first) {
      throw invalidData(
        `It has the label ${showValue(label)}, but an earlier batch has ${showValue(first)}. Use one type for all labels.`,
      );
    }
    if (!places.has(label)) places.set(label, totals.push(0) - 1);
    return places.get(label)!;
  }

  const random = createRandom(job.seed);
  const sample = new RowBuffer();
  let rows = 0;
  let columns = 0;
  let dense = false;
  let finished = true;
  let share = 1;
  let room = bytes;
  let known = 0;
  for await (const { x, answers, weights } of readBatches(source, job, regression ? undefined : placeOf)) {
    // This refuses an endless list of labels before it can fill the memory.
    if (places.size > known) known = toClasses({ x, y: [...places.keys()] }).classes.length;
    columns = Math.max(columns, x.columns);
    dense ||= x.kind === 'dense';
    for (let i = 0; i < x.rows; i++) {
      if (weights[i] === 0) continue;
      // However rare a class is, the sample keeps a row of it.
      const group = regression ? 0 : answers[i];
      if (totals[group] === 0 || random.next() < share) sample.add(x, i, answers[i], weights[i]);
      totals[group] += weights[i];
      rows++;
      if (sample.bytes <= room) continue;
      const met = new Uint8Array(totals.length);
      sample.filter((row) => {
        const own = regression ? 0 : sample.answers[row];
        const first = !met[own];
        met[own] = 1;
        return first || random.next() < THINNING;
      });
      share *= THINNING;
      room = Math.max(room, sample.bytes);
    }
    job.progress?.({ phase: 'surveying the stream', fraction: 0 });
    if (outOfTime(job)) {
      finished = false;
      break;
    }
  }
  if (rows === 0) throw invalidData('The stream has no rows. Give at least one row to learn from.');
  return { rows, columns, dense, labels: [...places.keys()], totals, sample, finished };
}
