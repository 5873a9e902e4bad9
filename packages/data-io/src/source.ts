import type { Column, Dataset, Label, Matrix, Reading, Table } from '@svmlab/core';

export type Format =
  'libsvm' | 'idx' | 'npy' | 'npz' | 'csv' | 'arff' | 'json' | 'jsonl' | 'parquet' | 'xlsx';

/** What a later file must know of the training data, for its columns to mean the same. It is plain JSON. */
export interface Layout {
  /** LIBSVM text: the index that is the first column. */
  readonly firstIndex?: 0 | 1;
  /** LIBSVM text: it holds kernel values, with a serial number at index 0. */
  readonly precomputed?: true;
  /** LIBSVM text, IDX and NumPy: how many columns there were. */
  readonly features?: number;
  /** Tables: the feature columns. */
  readonly columns?: readonly {
    readonly name: string;
    readonly type: Column['type'];
    readonly levels?: readonly string[];
    readonly text?: true;
    readonly reading?: Reading;
  }[];
  /** Tables: the target, and its classes if they are text. */
  readonly target?: {
    readonly name: string;
    readonly type: 'number' | 'date' | 'text' | 'boolean' | 'labels';
    /** Of several labels a row: the column that marks each, or what stands between them in one column. */
    readonly indicators?: readonly string[];
    readonly separator?: string;
    readonly classes?: readonly string[];
    /** Numbers as they were typed, such as `+1` and `2.0`, where that is not how they print. */
    readonly spellings?: readonly string[];
    readonly reading?: Reading;
  };
  /** Tables: every column in the file's order, by which a file with no header is matched. */
  readonly names?: readonly string[];
  /** Tables: these three settle what a later file leaves ambiguous. */
  readonly decimal?: '.' | ',';
  readonly dateOrder?: 'dmy' | 'mdy';
  readonly missing?: readonly string[];
}

/** What became of one column of a table. */
export interface ColumnSummary {
  readonly name: string;
  readonly type: Column['type'] | 'text';
  readonly role: 'feature' | 'target' | 'left-out';
  readonly missing: number;
  readonly distinct: number;
  /** Why the column was left out. */
  readonly reason?: string;
}

/** What was read, and everything that was inferred on the way. It is plain JSON. */
export interface Source {
  /** The file's path, or `data` for row objects. */
  readonly name: string;
  readonly format: Format | 'rows' | 'folder';
  readonly rows: number;
  /** Columns of x. A table's are counted before encoding. */
  readonly features: number;
  /** Absent when there is no y. */
  readonly task?: 'classification' | 'regression' | 'multilabel';
  readonly taskReason?: string;
  readonly warnings: readonly string[];
  /** Give it as `like` when reading a later file. */
  readonly layout: Layout;
  /** Tables: every column, in the file's order. */
  readonly columns?: readonly ColumnSummary[];
  /** Tables: rows left out for want of a target. */
  readonly droppedRows?: number;
  /** CSV only. */
  readonly separator?: string;
  readonly header?: boolean;
  /** CSV only: title and comment lines, which were not read as rows. */
  readonly skippedLines?: readonly number[];
}

/** A data set, with an account of where it came from. */
export interface LoadedData<X = Matrix | Table, Answer = Label> extends Dataset<X, Answer> {
  readonly source: Source;
  /** Tables: the name of the column in `y`. */
  readonly target?: string;
  /** Tables: the name of the repeated identifier in `groups`. */
  readonly group?: string;
  /** The text of the columns named in `keep`, one entry for each row. */
  readonly kept?: Readonly<Record<string, readonly string[]>>;
}
