/** What the compiler can tell from a verb's arguments: which keys the rows have, and what the model will predict. */
import type { Label, PredictionOf } from '@svmlab/core';

type RowOf<Data> = Data extends readonly (infer Row)[] ? Row : unknown;
type KeysOf<Row> = Row extends unknown ? `${Extract<keyof Row, string | number>}` : never;

/** Any text, unless the data is row objects whose keys are known. */
type Key<Data> = [KeysOf<RowOf<Data>>] extends [never] ? string : KeysOf<RowOf<Data>>;

interface KeyOptions<Data> {
  readonly target?: Key<Data> | false;
  readonly targets?: readonly (Key<Data> | `${Key<Data>}..${string}`)[];
  readonly text?: readonly Key<Data>[];
}

/** The names that an option spells out. One that is only a `string` is left to be checked when it runs. */
type Spelled<Value> = Value extends readonly (infer Item)[]
  ? Spelled<Item>
  : Value extends string
    ? string extends Value
      ? never
      : Value extends `${infer First}..${infer Last}`
        ? First | Last
        : Value
    : never;

/**
 * The type of a verb's options. It is the options as they are `Given`, from which the result's type follows. If one of
 * them or one of their keys is unknown, it is the type against which the compiler names the mistake.
 */
export type Checked<Given, Options, Data> = [
  keyof Given,
  Spelled<Given[keyof Given & keyof KeyOptions<Data>]>,
] extends [keyof Options, Key<Data>]
  ? Given
  : Options & Pick<KeyOptions<Data>, keyof Options & keyof KeyOptions<Data>>;

/** Rows that only say that each cell is text, as a CSV parser's do, may well hold numbers. */
type CellOf<Row, Target> = string extends keyof Row
  ? unknown
  : Target extends keyof Row
    ? Row[Target]
    : unknown;

/** The answers that the data holds, once it is read. */
export type AnswerIn<Data, Given> = Given extends { targets: object } | { labelSeparator: string }
  ? string[]
  : Data extends { readonly y?: ArrayLike<infer Y> }
    ? PredictionOf<Y>
    : Given extends { target: infer Target }
      ? PredictionOf<CellOf<RowOf<Data>, Target>>
      : Label;

type GivesNumbers = { task: 'svr' | 'nu-svr' | 'one-class' } | { epsilon: number };

/** What the model of some data and options predicts for a row. */
export type Predicted<Data, Given> =
  | (Given extends GivesNumbers ? number : AnswerIn<Data, Given>)
  | (Given extends { abstain: number } ? null : never);
