/** What a type of column has to supply. It comes in two halves, so that a page which only predicts bundles one. */
import type { Column, Label, ModelTask, Table } from '@svmlab/core';
import type { GenericSchema } from 'valibot';
import type { StepGraph } from '../steps/step.js';
import type { Cells } from './cells.js';

/** A column of some rows, ready to be written out. */
export interface Encoded {
  /** At most how many values all the rows give. */
  readonly stored: number;
  /** Gives row i's features that may not be 0, by rising place among the column's. */
  write(i: number, put: (place: number, value: number) => void): void;
  /** How many rows have each category that training never saw. */
  readonly unseen?: ReadonlyMap<string, number>;
  /** How many rows have text with no word that training kept. */
  readonly unknown?: number;
}

export interface Encoder<Saved> {
  readonly schema: GenericSchema;
  /** How many features the column becomes. */
  width(column: Saved): number;
  encode(column: Saved, cells: Cells): Encoded;
}

export interface TrainingTable {
  readonly x: Table;
  readonly y?: ArrayLike<Label>;
  readonly weights?: Float64Array;
  readonly task: ModelTask;
  /** Whether a date may become times of the year, week and day. */
  readonly calendar: boolean;
}

/** How the later steps treat a feature. With no field it is a quantity like any other. */
export interface Treatment {
  /** Its size once scaled, where a quantity's is 1. At 0 it is not scaled at all. */
  readonly emphasis?: number;
  /** A value past the training range is no surprise: it is `held` at the edge, or left `free`. */
  readonly beyond?: 'held' | 'free';
  /** It is the row's own time. */
  readonly isTrend?: true;
}

export interface EncoderTools<Saved> {
  /** Gives a treatment for each feature. */
  fit(given: Column, training: TrainingTable): { column: Saved; treatments: readonly Treatment[] };
  names(column: Saved): string[];
  /** Adds an input of this name, and gives its features: [rows, width]. */
  toOnnx?(column: Saved, g: StepGraph, input: string): string;
}
