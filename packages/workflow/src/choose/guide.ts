import { errorOf, isTie, type Simpler } from './evidence.js';
import type { AnyParameters } from './grid.js';
import type { Standing } from './round.js';
import type { Walker } from './walk.js';

/** What a search can be told by one who knows what its parameters mean. */
export interface Guide<Parameters = AnyParameters> {
  /** With this, the winner is the simplest of the cells that the folds cannot tell from the best. */
  readonly simpler?: (a: Parameters, b: Parameters) => ReturnType<Simpler>;
  /** Cells that come before the first climb, in place of a grid. */
  readonly first?: readonly Parameters[];
  /** Each gives cells of another kind to try, from the best so far. The best of those then climbs too. */
  readonly turns?: readonly ((best: Parameters) => readonly Parameters[])[];
  /** The cells next to one. With this, a search goes on past an edge. */
  readonly neighbours?: (cell: Parameters) => readonly Parameters[];
  /** The cells that more rows may favour over this one. */
  readonly onward?: (cell: Parameters) => readonly Parameters[];
  /** Whether two cells are of one kind, so that one could climb to the other. */
  readonly akin?: (a: Parameters, b: Parameters) => boolean;
  /** A quicker way to fit the cells. */
  readonly walker?: Walker;
}

/** In standard errors: scores this close are level. */
const LEVEL = 0.1;

/** The cell's neighbours that have a value which no cell of its kind has had, unless the score is flat in that parameter. */
export function beyond(
  { neighbours, akin = () => true }: Guide,
  cell: Standing,
  tried: readonly Standing[],
): AnyParameters[] {
  const kin = tried.filter(({ parameters }) => akin(parameters, cell.parameters));
  const error = errorOf(cell.parts);
  const isLevel = (score: number) =>
    isTie(score, cell.score) || (error < Infinity && Math.abs(score - cell.score) < LEVEL * error);
  const isFlat = (name: string) =>
    kin.some(({ parameters, score }) => parameters[name] !== cell.parameters[name] && isLevel(score));
  const isNew = (other: AnyParameters) =>
    Object.keys(other).some(
      (name) => kin.every(({ parameters }) => parameters[name] !== other[name]) && !isFlat(name),
    );
  return neighbours?.(cell.parameters).filter(isNew) ?? [];
}
