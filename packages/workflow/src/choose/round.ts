/** Scores cells on one share of the rows. A grid search is one round; the other methods have several. */
import { outOfTime, SvmlabError, type Job, type Run, type StopReason } from '@svmlab/core';
import { worstStop } from '@svmlab/core/jobs';
import { sum } from '@svmlab/core/numerics';
import { summarise } from '../judge/metric.js';
import { selectOutputs } from '../judge/outputs.js';
import { runLanes } from '../lanes.js';
import { chainsAlongC, type AnyParameters } from './grid.js';
import { sidesSource, type Sampling } from './sides.js';
import type { Trial } from './trial.js';
import {
  byFits,
  refusalIn,
  type Attempt,
  type Candidate,
  type Course,
  type Walk,
  type Walker,
} from './walk.js';

/** One set of parameters, scored on the folds. */
export interface Cell<Parameters = AnyParameters> {
  readonly parameters: Parameters;
  /** The mean of `scores`. NaN if the cell failed. */
  readonly score: number;
  readonly spread: number;
  /** One for each fold that it was fitted on. */
  readonly scores: readonly number[];
  /** The most rows that a fold trained on. */
  readonly rows: number;
  /** Of all its fits together. */
  readonly seconds: number;
  /** That of its least finished fit. `time-limit` means that it ran past its limit of work, or `cellTimeLimit`. */
  readonly stop: StopReason | 'failed';
  /** It met only the first folds: it was too far behind to win, or the search was stopped. */
  readonly dropped?: true;
  /** Why it failed. */
  readonly error?: string;
}

/** A cell with the evidence for its score. */
export interface Standing extends Cell {
  readonly candidate: Candidate;
  /** Scores on parts of the held-out rows, which are the same for every cell of the round. Their mean is `score`. */
  readonly parts: readonly number[];
  readonly refusal?: SvmlabError;
  /** It was cut short by counted work, and not by the clock. */
  readonly overworked: boolean;
}

interface Outcome extends Pick<Attempt, 'seconds' | 'stop'> {
  readonly score: number;
  readonly parts: readonly number[];
  readonly rows: number;
  readonly refusal?: SvmlabError;
}

/** What all the rounds of a search have in common. */
export interface Contest {
  readonly trial: Trial;
  readonly job: Job;
  readonly signal?: AbortSignal;
  readonly cellTimeLimit?: number;
  readonly walker: Walker;
  /** Whether folds are scored in slices too. */
  readonly sliced: boolean;
  /** The same object for the same parameters. */
  candidateFor(parameters: AnyParameters): Candidate;
}

export interface Round {
  /**
   * Fits what is not yet known of these cells on these folds, and tells whether all was done before the deadline or the
   * signal. Earlier chains go first, and a chain's folds advance together, so that cells finish steadily.
   */
  run(
    candidates: readonly Candidate[],
    folds: readonly number[],
    onFit?: (fraction: number) => void,
  ): Promise<boolean>;
  /** Of those cells that have been fitted on all these folds. */
  standings(candidates: readonly Candidate[], folds: readonly number[]): Standing[];
}

const PULSE_MS = 500;

function toOutcome({ judge }: Trial, { sides, outputs, seconds, stop }: Attempt): Outcome {
  const fitted = { rows: sides.train.length, seconds, stop };
  if (outputs instanceof SvmlabError) return { ...fitted, score: NaN, parts: [], refusal: outputs };
  const score = judge.score(sides.answers, outputs);
  const slices = sides.slices.map((slice) => judge.score(slice, selectOutputs(outputs, slice.places)));
  const { score: mean } = summarise(slices);
  const parts = slices.map((each) => (Number.isNaN(each) ? score : score + each - mean));
  return { ...fitted, score, parts: parts.length > 0 ? parts : [score] };
}

function toStanding(candidate: Candidate, outcomes: readonly Outcome[], isTimed: boolean): Standing {
  const refusal = outcomes.find((outcome) => outcome.refusal)?.refusal;
  const scores = outcomes.map(({ score }) => score);
  const parts = outcomes.flatMap((outcome) => outcome.parts).filter((part) => !Number.isNaN(part));
  const { score, spread } = summarise(refusal ? [] : scores);
  return {
    candidate,
    parameters: candidate.parameters,
    score,
    // A single fold's slices stand in for the folds.
    spread: scores.length === 1 ? summarise(parts).spread : spread,
    scores,
    parts,
    rows: Math.max(...outcomes.map(({ rows }) => rows)),
    seconds: sum(outcomes.map(({ seconds }) => seconds)),
    stop: refusal ? 'failed' : worstStop(outcomes.map(({ stop }) => stop)),
    overworked: !isTimed && outcomes.some(({ stop }) => stop === 'time-limit'),
    ...(refusal && { refusal, error: refusal.message }),
  };
}

export function toCell({
  parameters,
  score,
  spread,
  scores,
  rows,
  seconds,
  stop,
  dropped,
  error,
}: Standing): Cell {
  return {
    parameters,
    score,
    spread,
    scores,
    rows,
    seconds,
    stop,
    ...(dropped && { dropped }),
    ...(error && { error }),
  };
}

export function openRound(contest: Contest, sampling: Omit<Sampling, 'sliced'>): Round {
  const { trial, job, signal, cellTimeLimit, walker, sliced } = contest;
  const course: Course = {
    trial,
    job,
    cellTimeLimit,
    sidesOf: sidesSource(trial, { ...sampling, sliced }, job.seed),
  };
  const known = new Map<Candidate, Outcome[]>();
  const has = (candidate: Candidate, folds: readonly number[]) =>
    folds.every((fold) => known.get(candidate)?.[fold]);

  function record(attempt: Attempt): void {
    const { candidate, fold } = attempt;
    if (!known.has(candidate)) known.set(candidate, []);
    try {
      known.get(candidate)![fold] = toOutcome(trial, attempt);
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal.code === 'invalid-option') throw refusal;
      known.get(candidate)![fold] = toOutcome(trial, { ...attempt, outputs: refusal });
    }
  }

  async function run(
    candidates: readonly Candidate[],
    folds: readonly number[],
    onFit?: (fraction: number) => void,
  ) {
    const open = candidates.filter((candidate) => !has(candidate, folds));
    // The walks are all made now, so that none depends on which of the others has finished.
    const queues = chainsAlongC(open).map((chain) => walker(chain, folds, course));
    const waiting = queues.values();
    const begun = new Set<Walk[]>();
    let finished = 0;
    const report = () => onFit?.(finished / (open.length * folds.length));
    const next = () => {
      const queue = begun.values().next().value ?? waiting.next().value;
      if (!queue || outOfTime(job)) return undefined;
      const walk = queue.shift()!;
      if (queue.length > 0) begun.add(queue);
      else begun.delete(queue);
      return async (lane: Run) => {
        const { attempts, next: onward } = await walk(lane);
        attempts.forEach(record);
        if (onward && queue.push(onward)) begun.add(queue);
        finished += attempts.length;
        report();
      };
    };
    // A long fit says nothing until it ends, and a listener should see that time is passing.
    const pulse = setInterval(report, PULSE_MS);
    // A whole fit would spend its time limit in a queue, so only another walker gets a spare lane.
    await runLanes(job, signal, next, walker === byFits ? 0 : 1)
      .finally(() => clearInterval(pulse))
      .catch((error: unknown) => {
        if (!(signal?.aborted && error instanceof SvmlabError && error.code === 'aborted')) throw error;
      });
    return open.every((candidate) => has(candidate, folds));
  }

  return {
    run,
    standings: (candidates, folds) =>
      candidates
        .filter((candidate) => has(candidate, folds))
        .map((candidate) =>
          toStanding(
            candidate,
            folds.map((fold) => known.get(candidate)![fold]),
            cellTimeLimit !== undefined,
          ),
        ),
  };
}
