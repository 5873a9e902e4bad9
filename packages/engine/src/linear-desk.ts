/** A seat at the held rows, as the methods that work in it see it. */
import type { Fields } from './arguments.js';

type LinearRoutine = 'linear' | 'lasso' | 'rivals' | 'exchange' | 'newton';
/** The areas that every seat has. */
type Common = 'numbers' | 'list' | 'w' | 'beta' | 'active' | 'records';

export interface HeldShape {
  readonly rows: number;
  /** The columns, and one for the intercept. */
  readonly side: number;
  readonly values: number;
  readonly valueBytes: number;
  readonly sparse: boolean;
}

/** `Own` names the areas that a method has asked room for. */
export interface Desk<Own extends string> {
  readonly shape: HeldShape;
  readonly addresses: Readonly<Record<Common | Own, number>>;
  view<T>(
    Type: { new (buffer: ArrayBufferLike, at: number, length: number): T; BYTES_PER_ELEMENT: number },
    name: Common | Own,
  ): T;
  /** Gives a way to read what the routine wrote. */
  call(
    routine: LinearRoutine,
    operation: number,
    ...fields: Fields<'linear'>[]
  ): (field: keyof Fields<'linear'>) => number;
}
