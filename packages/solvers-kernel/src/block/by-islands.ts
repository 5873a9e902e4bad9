/**
 * Solves islands as independent tasks. With a bias they are tied by Σβ alone, so that constraint is given a price: each
 * island minimises its objective plus price × its Σβ. The price is the bias, and is found by the secant method while
 * the tolerance tightens. What comes out is nearly feasible and nearly optimal, and one ordinary solve finishes it.
 */
import { gather, outOfTime, range, type Job } from '@svmlab/core';
import { defineTask, runTasks } from '@svmlab/engine';
import { measure, restrict, type DualProblem } from '../dual.js';
import { descend, type Descent, type DescentOptions } from './descent.js';
import { engineOrder } from './gram.js';

const E = (name: string, value: number) => Number(process.env[name] ?? value);
const MOST_STAGES = 16;

export const islandTask = defineTask(
  import.meta.url,
  'islandTask',
  async ({ problem, options }: { problem: DualProblem; options: DescentOptions }, job: Job) => {
    // An island that comes with a gradient has been here before, and is in order.
    const order = options.gradient ? range(problem.rows.length) : engineOrder(problem);
    return { order, ...(await descend(restrict(problem, order), job, options)) };
  },
);

interface Island {
  variables: Int32Array;
  last?: Descent;
  /** The price that `last` was solved at. */
  price: number;
}

async function solveAtPrice(
  problem: DualProblem,
  islands: Island[],
  price: number,
  tolerance: number,
  job: Job,
) {
  const toInput = ({ variables, last, price: before }: Island) => {
    const part = restrict(problem, variables);
    return {
      problem: {
        ...part,
        sums: [],
        tolerance,
        linear: part.linear.map((p) => p + price),
        start: last?.beta ?? part.start,
      },
      options: {
        gradient: last?.gradient.map((g) => g + price - before),
        precision: last?.precision,
        finalTolerance: problem.tolerance,
      },
    };
  };
  const solved = await runTasks(islandTask, islands, toInput, { ...job, progress: undefined }, 'solving');
  solved.forEach(
    ({ order, ...last }, k) => (islands[k] = { variables: gather(islands[k].variables, order), last, price }),
  );
  const total = (of: (descent: Descent) => number) => solved.reduce((sum, descent) => sum + of(descent), 0);
  const sum = total(({ beta }) => beta.reduce((a, b) => a + b, 0));
  return {
    sum,
    steps: total(({ steps }) => steps),
    objective: total(({ objective }) => objective) - price * sum,
  };
}

/** The islands' variables, one island after another, with their β and their gradient without the price. */
function join(islands: Island[], count: number) {
  const [order, start, gradient] = [new Int32Array(count), new Float64Array(count), new Float64Array(count)];
  let at = 0;
  for (const { variables, last, price } of islands) {
    order.set(variables, at);
    start.set(last!.beta, at);
    gradient.set(
      last!.gradient.map((g) => g - price),
      at,
    );
    at += variables.length;
  }
  return { order, start, gradient };
}

export async function solveByIslands(
  problem: DualProblem,
  parts: Int32Array[],
  job: Job,
): Promise<{ order: Int32Array; descent: Descent }> {
  const islands: Island[] = parts.map((variables) => ({ variables, price: 0 }));
  const count = problem.rows.length;
  const final = E('FINAL', 0.7) * problem.tolerance;
  const scale = Math.max(measure(problem, new Float64Array(count), problem.linear).gap, 1);
  let [price, tolerance, steps] = [0, Math.max(final, scale * E('FIRST', 0.1)), 0];
  let previous: { price: number; excess: number } | undefined;
  /** How much Σβ falls as the price rises. */
  let response = 0;
  for (let stage = 0; stage < MOST_STAGES; stage++) {
    const t0 = Date.now();
    const solved = await solveAtPrice(problem, islands, price, tolerance, job);
    steps += solved.steps;
    job.progress?.({
      phase: 'solving',
      fraction: Math.log(scale / tolerance) / Math.log((2 * scale) / final),
      objective: solved.objective,
      gap: tolerance,
    });
    const excess = problem.sums.length === 0 ? 0 : solved.sum - problem.sums[0];
    // A smaller change of price is lost among the errors of an inexact solve.
    if (previous && Math.abs(price - previous.price) >= tolerance / 4) {
      const slope = (previous.excess - excess) / (price - previous.price);
      response = slope > 0 ? slope : response / 2;
    }
    const change =
      excess === 0
        ? 0
        : response > 0
          ? Math.max(-scale / 4, Math.min(scale / 4, excess / response))
          : (Math.sign(excess) * tolerance) / 2;
    if (process.env.STAGES)
      console.log({
        stage,
        tolerance,
        price,
        excess,
        response,
        change,
        steps: solved.steps,
        obj: solved.objective,
        ms: Date.now() - t0,
        wide: islands.filter((i) => i.last!.precision === 'float64').length,
      });
    if (outOfTime(job) || (tolerance === final && Math.abs(change) < final * E('DONE', 0.1))) break;
    previous = { price, excess };
    price += change;
    tolerance = Math.max(
      final,
      Math.min(tolerance, Math.max(tolerance / E('TIGHTEN', 8), 2 * Math.abs(change))),
    );
  }

  const { order, start, gradient } = join(islands, count);
  const whole = { ...restrict(problem, order), start };
  // An island that was cut short has a stale gradient.
  const fresh = islands.every(({ last }) => last!.stop !== 'time-limit');
  const precision = islands.some(({ last }) => last!.precision === 'float64') ? 'float64' : undefined;
  const descent = await descend(
    whole,
    { ...job, progress: undefined },
    { gradient: fresh ? gradient : undefined, precision },
  );
  return { order, descent: { ...descent, steps: steps + descent.steps } };
}
