/** One step of the block solver: choose a block, solve it on the engine, and update the active gradients. */
import { gather } from '@svmlab/core';
import { groupOf, type Optimality } from '../dual.js';
import { MOST_NEWTON_VARIABLES, newtonStep } from './newton.js';
import { move, type State } from './state.js';

const E = (name: string, value: number) => Number(process.env[name] ?? value);
const [INNER, QF, QMIN, QMAX, QW, STEPS] = [
  E('INNER', 0.1),
  E('QF', 1),
  E('QMIN', 256),
  E('QMAX', 1024),
  E('QW', 2),
  E('STEPS', 10),
];
/** One variable's part of an SMO step, and of storing a kernel value, in multiply-adds. */
const [STEP_COST, STORE_COST] = [18, 18];

/** Blocks grow with the number of free variables, which must be solved together. Nearly all the variables means all. */
export function blockSize(active: number, free: number): number {
  const size = Math.min(QMAX, Math.max(QMIN, 64 * Math.ceil((QF * free) / 64)));
  return active <= Math.min(2048, QW * size) ? active : size;
}

const POW = E('POW', 2);
/**
 * With a Gaussian kernel the ill-conditioned directions lie among close neighbours, and a block can only mend those that
 * it holds whole. So when the free variables outnumber a block, it is drawn from around the worst violator.
 */
async function chooseAround(
  state: State,
  active: Int32Array,
  { gap, levels }: Optimality,
  size: number,
): Promise<Int32Array> {
  const { box, beta, gradient } = state;
  const violations = new Float64Array(active.length);
  let worst = 0;
  for (let k = 0; k < active.length; k++) {
    const v = active[k];
    const above = (gradient[v] - levels[groupOf(box, v)]) / gap;
    violations[k] = beta[v] === box.lower[v] ? -above : beta[v] === box.upper[v] ? above : Math.abs(above);
    if (violations[k] > violations[worst]) worst = k;
  }
  const { places, workspace } = state.gram;
  const merits = await workspace.product(
    gather(places, active),
    Int32Array.of(places[active[worst]]),
    Float64Array.of(1),
    { ...state.accuracy, neglect: 0 },
  );
  for (let k = 0; k < active.length; k++) merits[k] *= Math.max(0, violations[k] + 0.02) ** POW;
  state.work += 64 * active.length * workspace.cost;
  return state.chooser.chooseBy(active, merits, size);
}

/**
 * Most small problems on narrow rows are solved by one block of everything, in which few kernel rows are ever needed.
 * That saves all the choosing and shrinking, so it is tried first, for a limited number of steps.
 */
export const triesWhole = ({ steps, beta, gram }: State): boolean =>
  steps === 0 && beta.length <= E('WHOLE', 3000) && gram.workspace.cost <= E('WCOST', 76);

export async function step(
  state: State,
  active: Int32Array,
  now: Optimality,
  tolerance: number,
): Promise<void> {
  const { box, beta, gram } = state;
  const { gap, levels, free } = now;
  const trial = triesWhole(state);
  const wanted = trial ? active.length : blockSize(active.length, free);
  const local = box.kernel.name === 'rbf' && free > E('LFREE', 1.5) * wanted && gram.workspace.cost < 150;
  let block = local ? await chooseAround(state, active, now, wanted) : state.chooser.choose(active, wanted);
  const size = block.length;
  let secondGroup = size;
  if (box.sums.length === 2) {
    const [first, second] = [0, 1].map((group) => block.filter((v) => groupOf(box, v) === group));
    [block, secondGroup] = [Int32Array.of(...first, ...second), first.length];
  }
  const gradient = gather(state.gradient, block);
  for (let k = 0; k < size; k++) gradient[k] -= levels[k < secondGroup ? 0 : 1];
  // SMO zigzags on an ill-conditioned block. It gets about as long as Newton's method would take, and then that has a turn.
  const unknowns = Math.min(free, size, MOST_NEWTON_VARIABLES);
  const mostSteps = trial ? E('TRIAL', 1500) : Math.ceil(STEPS * size + 100 + unknowns ** 3 / size / 2);
  const solved = await gram.workspace.solveBlock({
    rows: gather(gram.places, block),
    beta: gather(beta, block),
    gradient,
    lower: gather(box.lower, block),
    upper: gather(box.upper, block),
    groups: box.sums.length as 0 | 1 | 2,
    secondGroup,
    tolerance: Math.max(0.9 * tolerance, size === active.length ? 0 : INNER * gap),
    mostSteps,
    fewMove: trial || state.lastMoved < E('FEW', 0.6) * size,
    precision: state.accuracy.precision,
  });
  state.steps += solved.steps;
  state.work +=
    size *
      (Math.min(size, gram.workspace.cost <= 76 ? 2 * solved.steps : size) *
        (gram.workspace.cost + STORE_COST) +
        solved.steps * STEP_COST) +
    2e6;
  let moved = await move(state, active, block, solved.beta);
  if (process.env.TRACE)
    console.log(
      'step',
      active.length,
      'free',
      free,
      'q',
      size,
      'gap',
      gap.toPrecision(3),
      'smo',
      solved.steps,
      'moved',
      moved,
      state.accuracy.precision,
      state.objective.toFixed(3),
      (state.work / 4e7).toFixed(0),
    );
  state.lastMoved = moved;
  if ((solved.steps === mostSteps && !trial) || moved === 0) {
    const newton = await newtonStep(state, block);
    if (newton) moved += await move(state, active, newton.variables, newton.beta);
    state.work += 10 * (newton?.variables.length ?? 0) ** 3;
  }
  if (moved === 0) state.halt = state.accuracy.precision === 'float32' ? 'rounding' : 'stalled';
}
