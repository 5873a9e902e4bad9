/** Where `tune` looks when it is given no grid: its first cells, the steps from a cell, and the other kinds of model. */
import { isTable } from '@svmlab/core';
import { hasCusp, ofChiSquared, ofDistance } from '@svmlab/core/kernel-traits';
import { hasText } from '@svmlab/model/encoding';
import type { Grid, TunableKernel } from '@svmlab/workflow';
import { combinations, glance, type Glance, type Guide } from '@svmlab/workflow/trials';
import type { CellOptions, TrainOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { hasOpenGamma, kernelName } from '../solvers.js';
import { goalOf, learns } from '../task.js';
import { axesOf, moved, STEP, USUAL, usualGamma, wholeGrid, type Axes, type Move } from './axes.js';

/** With more columns than this, there are too many weights to learn in the steps that they get. */
const MOST_WEIGHED = 600;

/** Good cells lie along a ridge on which C γ is constant. */
const AROUND: readonly Move[] = [
  { C: -1 },
  { C: 1 },
  { gamma: -1 },
  { gamma: 1 },
  { C: 1, gamma: -1 },
  { C: -1, gamma: 1 },
  { nu: -1 },
  { nu: 1 },
];
const TUBES: readonly Move[] = [{ epsilon: -1 }, { epsilon: 1 }];
/** More rows support a model that follows them more closely. */
const ONWARD: readonly Move[] = [{ C: 1 }, { gamma: 1 }, { C: -1, gamma: 1 }, { nu: -1 }];

/** Rows of text have one length, so their best C is near these. A large one is slow, and is tried only if the steps lead there. */
const TEXT_C = [1 / 32, 1 / 8, 1 / 2];

/** Where a kind of model is first tried: in steps from a C of 2 and from the usual γ. */
interface Patch {
  readonly C: readonly number[];
  readonly gamma: readonly number[];
}

const PATCHES = {
  first: { C: [-1, 0, 1, 2], gamma: [-2, -1, 0, 1, 2] },
  /** A kernel of the dot product grows wild with γ. */
  firstOfDot: { C: [-1, 0, 1, 2], gamma: [-2, -1, 0] },
  smooth: { C: [-1, 0, 1], gamma: [-1, 0, 1] },
  cusp: { C: [0, 1], gamma: [-1, 0, 1] },
  /** Shorter tails can move the best γ far. */
  compressed: { C: [1], gamma: [-1, 0, 1, 2] },
} satisfies Record<string, Patch>;

/** The options that are left to the folds, each at its plainest. A matrix has none: it is taken to be prepared already. */
function choicesOf(plan: Plan, options: TrainOptions, seen?: Glance): CellOptions {
  const { data, task, kernel, scale, scaleTarget } = plan;
  if (
    !seen ||
    !isTable(data.x) ||
    hasText(data.x) ||
    scale === 'none' ||
    task === 'one-class' ||
    !ofDistance(kernel)
  )
    return {};
  const { length: columns } = data.x.columns;
  const isAuto = (options.solver ?? 'auto') === 'auto' && !options.map;
  return {
    ...(options.kernel === undefined && isAuto && { kernel: 'rbf' }),
    ...(options.compressTails === undefined && seen.hasTails() && { compressTails: false }),
    ...(options.compressTarget === undefined &&
      scaleTarget &&
      seen.hasSkewedTarget() && { compressTarget: false }),
    ...(options.weighColumns === undefined &&
      !plan.multilabel &&
      columns > 1 &&
      columns <= MOST_WEIGHED && { weighColumns: false }),
  };
}

const cellsOf = (grid: Grid<CellOptions>, base: CellOptions): CellOptions[] =>
  combinations(grid, 1).map((cell) => ({ ...base, ...cell }));

/** The other kinds of model, in the order that they are tried. `around` gives a kind's first cells. */
function turnsOf(
  { task }: Plan,
  axes: Axes,
  choices: CellOptions,
  around: (cell: CellOptions, patch?: Patch) => CellOptions[],
): NonNullable<Guide<CellOptions>['turns']> {
  const switches = (['compressTails', 'compressTarget'] as const).filter((name) => name in choices);
  const compressed = (best: CellOptions) =>
    cellsOf(Object.fromEntries(switches.map((name) => [name, [false, true]])), best)
      .slice(1)
      .flatMap((cell) => [cell, ...around(cell, PATCHES.compressed)]);
  const laplacian = (best: CellOptions) => around({ ...best, kernel: 'laplacian' });
  const weighed = (best: CellOptions) =>
    cellsOf({ weighColumns: [true], ...(choices.kernel && { kernel: ['rbf', 'laplacian'] }) }, best).flatMap(
      (cell) => around(cell),
    );
  const tubes = (best: CellOptions) =>
    moved(axes, best, task === 'nu-svr' ? [{ nu: -2 }, { nu: 2 }] : [{ epsilon: -2 }, ...TUBES]);
  return [
    switches.length > 0 && compressed,
    'kernel' in choices && laplacian,
    'weighColumns' in choices && weighed,
    learns[task] === 'regression' && tubes,
  ].filter((turn) => !!turn);
}

export function defaultSpace(
  plan: Plan,
  options: TrainOptions,
  adaptive: boolean,
): { grid: Grid<CellOptions>; guide: Guide<CellOptions> } {
  const { data, kernel, unitC, scale } = plan;
  const { calendar = true } = options;
  const seen =
    adaptive && hasOpenGamma(kernel)
      ? glance(data, { scale, task: goalOf(plan), calendar, kernel })
      : undefined;
  const kernelOf = (cell: CellOptions) => ({ name: kernelName(cell) ?? kernel?.name ?? 'linear' });
  const gammaOf = (cell: CellOptions) => usualGamma(kernelOf(cell), seen?.spread ?? 1);
  const axes = axesOf(plan, options, gammaOf({}));
  const { variants } = Object(options.kernel) as Partial<TunableKernel>;
  const grid = { ...wholeGrid(plan, axes), ...(variants && { kernel: variants }) };
  // The tubes have a turn of their own, and join the other steps once one has won.
  const neighbours = (cell: CellOptions) =>
    moved(axes, cell, adaptive && cell.epsilon === USUAL.epsilon ? AROUND : [...AROUND, ...TUBES]);
  if (!adaptive) return { grid, guide: { neighbours } };

  /** Where γ is fixed, the whole path along C is cheap enough. */
  const patch = (cell: CellOptions, { C, gamma }: Patch): Grid<CellOptions> => ({
    ...(axes.gamma && axes.C && { C: C.map((steps) => 2 * unitC * STEP ** steps) }),
    ...(axes.gamma && { gamma: gamma.map((steps) => gammaOf(cell) * STEP ** steps) }),
  });
  const around = (cell: CellOptions, own: Patch = hasCusp(kernelOf(cell)) ? PATCHES.cusp : PATCHES.smooth) =>
    cellsOf(patch(cell, own), cell);
  const choices = choicesOf(plan, options, seen);
  const ofWords = plan.linear && hasText(data.x);
  const firstGrid = {
    ...grid,
    ...(axes.C && ofWords && { C: TEXT_C.map((C) => C * unitC) }),
    ...patch({}, ofDistance(kernel) || ofChiSquared(kernel) ? PATCHES.first : PATCHES.firstOfDot),
  };
  const guide: Guide<CellOptions> = {
    first: cellsOf(firstGrid, {}).map((cell) => ({ ...cell, ...choices })),
    turns: turnsOf(plan, axes, choices, around),
    neighbours,
    // With a weight for each word, more rows may as well want a smaller C, as it multiplies their summed loss.
    onward: (cell) => moved(axes, cell, ofWords ? AROUND : ONWARD),
    akin: (a, b) =>
      (Object.keys(a) as (keyof CellOptions)[]).every((name) => name in axes || a[name] === b[name]),
  };
  return { grid, guide };
}
