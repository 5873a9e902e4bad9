import type { Job, StopReason } from '@svmlab/core';
import type { Accuracy } from '@svmlab/engine/workspaces';
import type { Gram } from '../dual/gram.js';
import type { DualProblem } from '../dual/problem.js';
import type { Pace } from './newton/pace.js';
import type { Newton } from './newton/ridge.js';
import type { Strategist } from './strategy.js';
import type { Chooser } from './working-set.js';

/** A block solve in progress. */
export interface State {
  readonly problem: DualProblem;
  readonly beta: Float64Array;
  readonly gradient: Float64Array;
  readonly gram: Gram;
  readonly chooser: Chooser;
  readonly strategist: Strategist;
  readonly newton: Newton;
  readonly pace: Pace;
  readonly job: Job;
  readonly report: (gap: number) => void;
  /** The tolerance that the gradient must be good for in the end. It is under the problem's if a tighter solve follows. */
  readonly finalTolerance: number;
  accuracy: Accuracy;
  objective: number;
  steps: number;
  /** How many variables the last step moved. */
  lastMoved: number;
  lastBlock: Int32Array;
  /** Whether SMO has just run out of steps on that block. */
  zigzagged: boolean;
  /** In multiply-adds. Decisions go by this and never by the clock, so that they repeat. */
  work: number;
  /** Rounding error is next measured when the work has passed this one, or the gap has fallen under this one. */
  nextCheck: { work: number; gap: number };
  /** A move that β still needs to meet its sums. */
  pending?: { readonly variables: Int32Array; readonly beta: Float64Array };
  /** Why the solve must end. `rounding` asks for float64. */
  halt?: StopReason | 'rounding';
}

/** What it means that no more progress can be made. */
export const deadEnd = ({ accuracy }: State): State['halt'] =>
  accuracy.precision === 'float32' ? 'rounding' : 'stalled';
