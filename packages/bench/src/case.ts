/** What a benchmark case is made of. Everything here is plain data. */
import type { BuiltInKernel } from '@svmlab/core';
import type { SolverName } from 'svmlab';

export interface DataSpec {
  /** NAME.train.libsvm or NAME.libsvm in the data folder, plain or packed; `mnist`; or one of `madeSets`. */
  readonly name: string;
  /** The first so many rows. */
  readonly rows?: number;
  /** Every column, and the label, mapped onto [−1, 1]. */
  readonly scaled?: true;
  /** The rows, written this many times over. */
  readonly copies?: number;
}

export interface Problem {
  readonly task?: 'nu-svc' | 'svr' | 'nu-svr' | 'one-class';
  readonly kernel: BuiltInKernel;
  readonly C?: number;
  readonly nu?: number;
  readonly epsilon?: number;
  readonly bias?: false;
}

export type Job =
  | {
      readonly kind: 'fit';
      readonly problem: Problem;
      /** Also predict the test file. */
      readonly predict?: boolean;
      /** What to recompute of our solution, with the code that judges the peers'. */
      readonly audit?: 'objective' | 'optimality';
    }
  /** One fit of each problem, in one warm process. */
  | { readonly kind: 'sweep'; readonly problems: readonly Problem[] }
  /** A whole command. The training file and a model file are added to these arguments. */
  | { readonly kind: 'command'; readonly ours: readonly string[]; readonly theirs: readonly string[] }
  | { readonly kind: 'grid'; readonly grid: { C: number[]; gamma: number[] }; readonly folds: number }
  | { readonly kind: 'read' }
  /** One pass of Pegasos over a file that is never held in memory. */
  | { readonly kind: 'stream'; readonly lambda: number }
  /** Gaussian kernel values on one thread, with none skipped. */
  | { readonly kind: 'product'; readonly features: number }
  | { readonly kind: 'peak' };

export type PeerName =
  | 'onedal'
  | 'libsvm'
  | 'liblinear'
  | 'libsvm-js'
  | 'gridsearchcv'
  | 'svm-train'
  | 'liblinear-train'
  | 'empty-node'
  | 'sgemm';

export interface OurRunner {
  readonly side: 'ours';
  readonly name: string;
  readonly engine: 'auto' | 'native' | 'wasm';
  readonly solver?: SolverName;
  readonly threads?: number;
  /** It makes no claim to the optimum, so its objective is not judged. */
  readonly approximate?: boolean;
}

interface PeerRunner {
  readonly side: 'peers';
  readonly name: PeerName;
}

export type Runner = OurRunner | PeerRunner;

/** `time` is that of the first run in a fresh process. */
export type Measure = 'time' | 'warm' | 'predict' | 'memory' | 'rate';

/** A bound on one of our measures or, with `against`, on somebody else's measure divided by ours. */
export interface Goal {
  readonly runner: string;
  readonly measure: Measure;
  /** `peers` is the fastest of them. A runner is looked for in this case unless another is named. */
  readonly against?: 'peers' | { readonly case?: string; readonly runner: string };
  readonly least?: number;
  readonly most?: number;
}

export interface Case {
  readonly name: string;
  readonly group: string;
  readonly data?: DataSpec;
  readonly job: Job;
  /** In the order that they run, so the peer that is likely to be fastest comes first. */
  readonly runners: readonly Runner[];
  readonly goals: readonly Goal[];
  /** The most that one timed run may take. */
  readonly limitSeconds: number;
}

export interface DataFile {
  readonly path: string;
  /** Only for IDX and NumPy files: a text file has been cut to length already. */
  readonly rows?: number;
}

/** What a worker process is told. */
export interface Request {
  readonly job: Job;
  readonly runner: Runner;
  readonly train?: DataFile;
  readonly test?: DataFile;
  /** Warm runs after the first, unless `enoughSeconds` have been spent. */
  readonly repeats: number;
  readonly enoughSeconds: number;
  /** For a fresh process that only repeats the first run: nothing is predicted or checked. */
  readonly timeOnly?: boolean;
  /** Where a worker writes a solution that is to be audited. */
  readonly solution: string;
}
