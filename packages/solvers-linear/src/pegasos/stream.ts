/**
 * Pegasos on rows that do not fit in memory. The stream is read once to survey it, once or more to train on one window
 * of it after another, and once to measure the objective. Only the survey's sample and one window are ever held.
 */
import { createRandom, outOfTime, toWeightedClasses, type Job, type Label, type Model } from '@svmlab/core';
import { announce, invalidData } from '@svmlab/core/checks';
import { squaredNorm, sum } from '@svmlab/core/numerics';
import { pause } from '@svmlab/engine/threads';
import { lossOf } from '../options.js';
import { moveTo, UNMOVED } from '../origin.js';
import { planOutputs, type LinearModel, type Outputs } from '../outputs.js';
import { placeRows, type TrainingSet } from '../training-set.js';
import { readBatches, type Batch, type BatchSource } from './batches.js';
import { Deck } from './deck.js';
import { fitInMemory } from './in-memory.js';
import { classStrata, mix, targetStrata, type Strata } from './mixture.js';
import { lossOver, sampleOf } from './objective.js';
import type { PegasosSettings } from './options.js';
import { toPegasosModel, toPlan, type FullPlan } from './plan.js';
import { RowBuffer } from './row-buffer.js';
import { survey, type Survey } from './survey.js';
import { Trainer } from './trainer.js';

/** The room of the sample, and that of a window. */
const ROOM_BYTES = 16 * 2 ** 20;
/** A window is passed over at most this often before the next is read. More steps than that take more readings. */
const MOST_WINDOW_PASSES = 32;
/** A stream is called sorted if the sample stood in for more than this share of it. */
const SORTED_SHARE = 0.2;

/** A surveyed stream. Its answers are places in `outputs.classes`, and its weights include the class weights. */
interface Stream extends Survey {
  readonly outputs: Outputs;
  readonly strata: Strata;
  readonly weight: number;
  read(): AsyncGenerator<Batch>;
}

const changed = () =>
  invalidData(
    'The stream gave other rows when it was read again. Pass a source that gives the same rows each time.',
  );

function toStream(
  source: BatchSource,
  found: Survey,
  settings: PegasosSettings,
  job: Job,
  start?: Model,
): Stream {
  const { labels, sample, columns } = found;
  const { x, answers, weights } = sample.view(columns);
  const shape = { features: columns, dense: found.dense };
  async function* reread(placeOf?: (label: Label) => number, factors?: Float64Array) {
    let rows = 0;
    for await (const batch of readBatches(source, job, placeOf)) {
      if (batch.x.columns > columns) throw changed();
      for (let i = 0; i < batch.x.rows; i++) {
        if (batch.weights[i] > 0) rows++;
        if (factors) batch.weights[i] *= factors[batch.answers[i]];
      }
      if (rows > found.rows) throw changed();
      yield batch;
    }
    if (rows < found.rows) throw changed();
  }
  if (labels.length === 0) {
    const outputs = planOutputs({ classes: [], present: [], ...shape }, start);
    return {
      ...found,
      outputs,
      strata: targetStrata(answers, weights),
      weight: found.totals[0],
      read: reread,
    };
  }

  // One row for each class, with the class's whole weight, has the stream's class weights.
  const summary = toWeightedClasses(
    { x, y: labels, weights: Float64Array.from(found.totals) },
    settings.classWeights,
  );
  const present = labels.filter((_, k) => summary.weights[k] > 0);
  const outputs = planOutputs({ classes: summary.classes, present, ...shape }, start);
  const places = new Map(labels.map((label) => [label, outputs.classes.indexOf(label)]));
  const totals = new Float64Array(outputs.classes.length);
  const factors = new Float64Array(outputs.classes.length);
  labels.forEach((label, k) => {
    totals[places.get(label)!] = summary.weights[k];
    factors[places.get(label)!] = summary.weights[k] && summary.weights[k] / found.totals[k];
  });
  for (let i = 0; i < x.rows; i++) {
    answers[i] = places.get(labels[answers[i]])!;
    weights[i] *= factors[answers[i]];
  }
  function placeOf(label: Label): number {
    if (!places.has(label)) throw changed();
    return places.get(label)!;
  }
  return {
    ...found,
    outputs,
    strata: classStrata(totals),
    weight: sum(totals),
    read: () => reread(placeOf, factors),
  };
}

/** The stream as seen from the origin of `fair`, which is its sample. */
function moved(stream: Stream, { x, answers, outputs }: TrainingSet): Stream {
  const { origin } = outputs;
  if (origin === UNMOVED) return stream;
  const sample = new RowBuffer();
  for (let i = 0; i < x.rows; i++) sample.add(x, i, answers[i], stream.sample.weights[i]);
  const strata = stream.labels.length > 0 ? stream.strata : targetStrata(answers, sample.weights);
  async function* read() {
    for await (const batch of stream.read()) yield moveTo(origin, batch);
  }
  return { ...stream, outputs, sample, strata, read };
}

/** Adds each window in turn to the sample's buffer, and gives its weight. */
async function* windows({ sample, read }: Stream, bytes: number, job: Job): AsyncGenerator<number> {
  const sampled = sample.rows;
  const full = sample.bytes + bytes;
  let weight = 0;
  try {
    for await (const { x, answers, weights } of read()) {
      for (let i = 0; i < x.rows; i++) {
        if (weights[i] === 0) continue;
        sample.add(x, i, answers[i], weights[i]);
        weight += weights[i];
        if (sample.bytes < full) continue;
        yield weight;
        sample.rows = sampled;
        weight = 0;
      }
      if (outOfTime(job)) break;
    }
    if (weight > 0) yield weight;
  } finally {
    sample.rows = sampled;
  }
}

/** Spreads the plan's steps evenly over the stream. Gives the share of them that the sample stood in for. */
async function train(
  stream: Stream,
  plan: FullPlan,
  trainer: Trainer,
  bytes: number,
  job: Job,
): Promise<number> {
  const { sample, columns, strata } = stream;
  const sampled = sample.rows;
  const readings = Math.ceil((plan.steps * plan.rule.batchSize) / (MOST_WINDOW_PASSES * stream.rows));
  const random = createRandom(plan.seed);
  let norms = new Float64Array(0);
  let mixed = new Float64Array(0);
  let done = 0;
  let borrowed = 0;

  async function trainOnBuffer(until: number): Promise<void> {
    const view = sample.view(columns);
    const { x, answers } = view;
    if (norms.length < x.rows) {
      norms = new Float64Array(2 * x.rows);
      mixed = new Float64Array(2 * x.rows);
    }
    for (let i = 0; i < x.rows; i++) norms[i] = squaredNorm(x, i) + plan.rule.one;
    const share = mix(strata, view, sampled, mixed);
    const deck = new Deck(
      { x, norms, answers },
      mixed.subarray(0, x.rows),
      x.rows - sampled || sampled,
      random,
    );
    const before = trainer.steps;
    while (trainer.advance(deck, until)) await pause(job);
    if (x.rows > sampled) borrowed += share * (trainer.steps - before);
  }

  for (let reading = 0; stream.finished && reading < readings && !trainer.stop; reading++) {
    for await (const weight of windows(stream, bytes, job)) {
      done += weight / (stream.weight * readings);
      await trainOnBuffer(Math.min(plan.steps, Math.round(done * plan.steps)));
      if (trainer.stop) break;
    }
  }
  // The steps that rounding left over; or the first few, if the survey used up the time.
  if (!trainer.stop && trainer.steps < plan.steps) await trainOnBuffer(plan.steps);
  return borrowed / trainer.steps;
}

/** Σ weight × loss over the stream, unless time runs out first. */
async function measure(
  stream: Stream,
  lossOn: (batch: Batch) => number,
  job: Job,
): Promise<number | undefined> {
  if (outOfTime(job)) return undefined;
  let loss = 0;
  let weight = 0;
  for await (const batch of stream.read()) {
    if (outOfTime(job)) return undefined;
    loss += lossOn(batch);
    weight += sum(batch.weights);
    job.progress?.({ phase: 'measuring the objective', fraction: Math.min(1, weight / stream.weight) });
  }
  return loss;
}

export async function fitStream(
  settings: PegasosSettings,
  source: BatchSource,
  start: Model | undefined,
  job: Job,
  bytes = ROOM_BYTES,
): Promise<LinearModel> {
  const began = performance.now();
  const found = await survey(source, lossOf(settings).regression, bytes, job);
  const { labels, sample, columns } = found;
  const view = sample.view(columns);
  const { x } = view;
  const absent = found.totals.includes(0);
  if (found.finished && sample.rows === found.rows && !absent && !start) {
    const y = labels.length > 0 ? Array.from(view.answers, (place) => labels[place]) : view.answers;
    return fitInMemory(settings, { x, y, weights: view.weights }, start, job, began);
  }

  const given = toStream(source, found, settings, job, start);
  const weights = new Float64Array(x.rows);
  mix(given.strata, view, x.rows, weights);
  const fair = placeRows({ ...view, weights, outputs: given.outputs }, settings);
  const stream = moved(given, fair);
  const plan = toPlan(settings, fair, stream, job);
  announce(plan.warnings, job);

  const trainer = new Trainer(plan, job);
  const borrowed = await train(stream, plan, trainer, bytes, job);
  const states = trainer.states();
  const measured = await measure(stream, (batch) => lossOver(batch, plan, states), job);
  const warnings = [...plan.warnings];
  if (borrowed > SORTED_SHARE) {
    warnings.push(
      `The stream looks sorted by its answers, so ${Math.round(100 * borrowed)}% of the steps came from a sample of ${x.rows} rows. Shuffle it to learn more from the rest.`,
    );
  }
  const outcome = {
    states,
    steps: trainer.steps * states.length,
    stop: found.finished ? (trainer.stop ?? 'budget') : 'time-limit',
    loss: measured ?? stream.weight * lossOver(sampleOf(fair), plan, states),
    estimated: measured === undefined,
  } as const;
  return toPegasosModel(settings, stream.outputs, { ...plan, warnings }, outcome, { threads: 1, began });
}
