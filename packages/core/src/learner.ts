import { sum } from './arrays.js';
import type { Dataset, Features, Label } from './dataset.js';
import type { Run } from './run.js';

export type StopReason =
  /** The optimality conditions hold within the tolerance. */
  | 'converged'
  | 'time-limit'
  /** The solver did the work that it was asked for, and makes no claim to the optimum. */
  | 'budget'
  /** The solver could get no closer. A warning says why. */
  | 'stalled';

/** One level of a DC-SVM fit. */
export interface Level {
  readonly clusters: number;
  /** Each training row's cluster, or −1 for a row of weight 0. */
  readonly clusterOf: Int32Array;
  /** The sum of the clusters' own objectives. */
  readonly objective: number;
  /** The training rows that are support vectors. */
  readonly supportVectors: Int32Array;
  /** For this level alone, with its clustering. */
  readonly seconds: number;
}

/** What a fit did. */
export interface FitReport {
  readonly solver: string;
  /** `native`, `wasm` or `webgpu`, or `js` for a fit that needed no engine. */
  readonly engine: string;
  readonly threads: number;
  /** Every option, defaults included. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Kernel solvers: the dual, as LIBSVM prints it. Linear solvers: the primal in its C form. Summed over problems. */
  readonly objective: number;
  /** How far from optimal, in the measure that the solver's `tolerance` bounds; null where it has none. */
  readonly gap: number | null;
  readonly stop: StopReason;
  /** Solver steps, summed over problems. */
  readonly steps: number;
  readonly supportVectors: number | null;
  readonly seconds: number;
  readonly warnings: readonly string[];
  /** DC-SVM: from the lowest level up. An exact fit ends with the whole problem, as one cluster. */
  readonly levels?: readonly Level[];
}

/** One score or probability for each row and output: row i's are `values[i * columns]` onward. */
export interface Scores {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float64Array;
}

export type ModelTask = 'classification' | 'regression' | 'one-class' | 'multilabel';

/** Methods over plain `data`. There is nothing to free. `Answer` is what it predicts for a row. */
export interface Model<Data = unknown, Answer = Label> {
  readonly data: Data;
  readonly task: ModelTask;
  /** Sorted. The labels, if a row may have several. Empty for a regression or a one-class model. */
  readonly classes: readonly Label[];
  readonly report?: FitReport;
  /** A class, a number, or 1 for an inlier and −1 for an outlier. In float64, on the caller's thread. */
  predict(x: Features): Answer[];
  /** The scores behind `predict`. With two classes there is one, and above 0 it means the second class. */
  decision(x: Features): Scores;
  /** `predict` on the engines and threads: the one to use for many rows. */
  predictBatch(x: Features, run?: Run): Promise<Answer[]>;
  decisionBatch(x: Features, run?: Run): Promise<Scores>;
}

export interface FittedModel<Data = unknown, Answer = Label> extends Model<Data, Answer> {
  readonly report: FitReport;
}

export interface FitRun extends Run {
  /** A model to go on from. */
  readonly start?: Model;
}

/** Checked options, and a way to fit them. */
export interface Learner<Fitted extends FittedModel = FittedModel> {
  readonly name: string;
  readonly task: ModelTask;
  readonly options: Readonly<Record<string, unknown>>;
  fit(data: Dataset<Features>, run?: FitRun): Promise<Fitted>;
}

const severity: readonly StopReason[] = ['converged', 'budget', 'stalled', 'time-limit'];

/** The reason that a fit made of several problems reports: that of its least finished one. */
export function worstStop(stops: readonly StopReason[]): StopReason {
  return severity.findLast((stop) => stops.includes(stop)) ?? 'converged';
}

/** How the solve of one problem ended. */
export type Ending = Pick<FitReport, 'objective' | 'stop' | 'steps'> & { readonly gap: number };

/** How a fit made of several problems ended. */
export const overall = (endings: readonly Ending[]): Ending => ({
  objective: sum(endings.map(({ objective }) => objective)),
  gap: endings.reduce((most, { gap }) => Math.max(most, gap), 0),
  stop: worstStop(endings.map(({ stop }) => stop)),
  steps: sum(endings.map(({ steps }) => steps)),
});
