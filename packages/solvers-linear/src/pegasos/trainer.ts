import { createRandom, outOfTime, type Job, type StopReason } from '@svmlab/core';
import { defineTask } from '@svmlab/engine';
import { plainMatrix } from '../rows.js';
import { Chain, type ChainState, type Examples, type Rule } from './chain.js';
import { Deck, deckSize } from './deck.js';
import { lossInTime, objectiveEstimator } from './objective.js';
import { nextCheck, validationError, type Validation } from './validation.js';

/** Rows are dealt this many at a time: enough to overlap their reads, and few enough to stay in the cache. */
const HAND_ROWS = 64;
/** The clock is read after about this many values' worth of work. */
const POLL_WORK = 2 ** 20;
const PROGRESS_EVERY_MS = 100;

export interface Plan {
  readonly rule: Rule;
  /** For each problem. */
  readonly steps: number;
  readonly seed: number;
  readonly problems: readonly { positive: number | null; radius: number; state: ChainState }[];
  readonly validation?: Validation;
}

export interface Outcome {
  readonly states: ChainState[];
  /** Summed over problems. */
  readonly steps: number;
  readonly stop: StopReason;
  /** Σ weight × loss over the rows, summed over problems. */
  readonly loss: number;
  /** Whether the time limit left `loss` to be judged from a sample. */
  readonly estimated: boolean;
}

/** Moves some problems' chains together, over the same rows, until the plan or the job says to stop. */
export class Trainer {
  steps = 0;
  /** Set when the run is cut short. */
  stop?: StopReason;
  private readonly chains: Chain[];
  private readonly hand: Int32Array;
  private checkAt: number;
  private reportedAt = 0;

  constructor(
    private readonly plan: Plan,
    private readonly job: Job,
    /** The objective at some states, for the progress reports. */
    private readonly estimate?: (states: readonly ChainState[]) => number,
  ) {
    const { rule, problems, validation } = plan;
    this.chains = problems.map(({ positive, radius, state }) => new Chain(rule, positive, radius, state));
    this.hand = new Int32Array(Math.max(HAND_ROWS, rule.batchSize));
    this.checkAt = validation ? Math.min(plan.steps, nextCheck(validation, 0)) : Infinity;
  }

  states(): ChainState[] {
    return this.chains.map((chain) => chain.state());
  }

  /** Takes some milliseconds' worth of steps, going no further than step `until`. Tells whether to call it again. */
  advance(deck: Deck, until: number): boolean {
    const { chains, hand, plan } = this;
    const { batchSize } = plan.rule;
    const { x } = deck.examples;
    const end = Math.min(until, this.checkAt);
    const stepWork = batchSize * (x.values.length / x.rows + 10);
    const foldWork = plan.problems[0].state.w.length;
    for (let work = 0; work < POLL_WORK && this.steps < end;) {
      const steps = Math.min(Math.floor(hand.length / batchSize), end - this.steps);
      deck.deal(hand, steps * batchSize);
      for (const chain of chains) {
        const { folds } = chain;
        chain.advance(deck.examples, hand, steps);
        work += steps * stepWork + (chain.folds - folds) * foldWork;
      }
      this.steps += steps;
    }
    if (this.steps === this.checkAt) this.check(plan.validation!);
    if (this.job.progress && Date.now() >= this.reportedAt + PROGRESS_EVERY_MS) {
      const began = Date.now();
      const objective = this.estimate?.(this.states());
      this.job.progress({ phase: 'training', fraction: this.steps / plan.steps, objective });
      // Wide models report less often, so that reporting stays a small share of the work.
      this.reportedAt = Date.now() + 50 * (Date.now() - began);
    }
    if (outOfTime(this.job) && this.steps < plan.steps) this.stop ??= 'time-limit';
    return !this.stop && this.steps < until;
  }

  private check(validation: Validation): void {
    const ws = this.states().map(({ w }) => w);
    const positives = this.plan.problems.map(({ positive }) => positive);
    if (validationError(validation, ws, positives) <= validation.error) this.stop = 'converged';
    this.checkAt = Math.min(this.plan.steps, nextCheck(validation, this.steps));
  }
}

interface Input extends Examples {
  readonly weights: Float64Array;
  readonly plan: Plan;
}

export const pegasosTask = defineTask(import.meta.url, 'pegasosTask', (input: Input, job): Outcome => {
  const { weights, plan } = input;
  const examples = { x: plainMatrix(input.x), norms: input.norms, answers: input.answers };
  const deck = new Deck(examples, weights, deckSize(weights), createRandom(plan.seed));
  const rows = { ...examples, weights };
  const trainer = new Trainer(plan, job, job.progress && objectiveEstimator(rows, plan));
  while (trainer.advance(deck, plan.steps));
  const states = trainer.states();
  const { loss, estimated } = lossInTime(rows, plan, states, job);
  const stop = trainer.stop ?? (estimated ? 'time-limit' : 'budget');
  return { states, steps: trainer.steps * states.length, stop, loss, estimated };
});
