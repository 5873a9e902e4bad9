/**
 * Solves islands as independent tasks. With a bias they are tied by Σβ alone, so each is given a quota of that sum.
 * The quotas are right when every island has the same multiplier. They are found by Newton's method while the
 * tolerance tightens, from each island's capacity: how much Σβ it takes to raise its multiplier by 1.
 */
import { outOfTime, type Job } from '@svmlab/core';
import { concatenate, gather, sum as total, sumOfMagnitudes } from '@svmlab/core/numerics';
import { runTasks } from '@svmlab/engine/threads';
import { measure, solutionAt } from '../../dual/optimality.js';
import { restrict, type DualProblem, type DualSolution } from '../../dual/problem.js';
import { feasibleStart } from '../../dual/feasible.js';
import { solve } from '../solve.js';
import { withState } from '../start.js';
import { BETWEEN_ISLANDS } from './find.js';
import { islandTask, type IslandSolution } from './island.js';

const MOST_STAGES = 10;
/** The first stage's tolerance, as a share of the starting gap. */
const FIRST_TOLERANCE = 0.1;
/** The most by which a stage tightens it. */
const TIGHTENING = 8;
/** The last stages' share of the tolerance. The rest is left for the differences between multipliers. */
const FINAL = 0.6;

interface Island {
  readonly variables: Int32Array;
  readonly solution?: IslandSolution;
}

interface SolvedIsland extends Island {
  readonly solution: IslandSolution;
  readonly sum: number;
  readonly multiplier: number;
  readonly capacity: number;
}

/** Without quotas, each island's sum is free. */
async function solveStage(
  problem: DualProblem,
  islands: readonly (Island | SolvedIsland)[],
  quotas: number[] | undefined,
  tolerance: number,
  job: Job,
): Promise<SolvedIsland[]> {
  const toInput = ({ variables, solution }: Island, k: number) => {
    const part = restrict(problem, variables);
    return {
      problem: { ...part, sums: quotas ? [quotas[k]] : [], tolerance, start: solution?.beta ?? part.start },
      options: {
        gradient: solution?.gradient,
        precision: solution?.precision,
        sensitivities: solution?.sensitivities,
        finalTolerance: problem.tolerance,
      },
      // By the last stages the free variables hardly change, and the sensitivities that an island has will do.
      wantsSensitivities:
        problem.sums.length > 0 && !(solution?.sensitivities && tolerance <= problem.tolerance),
    };
  };
  const solved = await runTasks(islandTask, islands, toInput, job, 'solving');
  return solved.map(({ order, solution }, k) => {
    const before = islands[k];
    const sum = total(solution.beta);
    const multiplier = solution.meanGradient;
    const least = total(solution.sensitivities ?? []);
    // The sensitivities underestimate the capacity. The last change of quota shows by how much, if it stands out from the noise.
    let capacity = least;
    if ('multiplier' in before) {
      const telling = Math.abs(sum - before.sum) > (least * tolerance) / 4;
      capacity = telling
        ? Math.min(3 * least, Math.max(least, (sum - before.sum) / (multiplier - before.multiplier)))
        : before.capacity;
    }
    return { variables: gather(before.variables, order), solution, sum, multiplier, capacity };
  });
}

/** The quotas that should bring every island to one multiplier, and how far the furthest is from it. */
function shareOut(
  wanted: number,
  islands: readonly SolvedIsland[],
): { quotas: number[]; spread: number } | undefined {
  const sumOf = (term: (island: SolvedIsland) => number) => total(islands.map(term));
  // An island with no free variable has no capacity, and no one multiplier.
  if (islands.some(({ capacity }) => !(capacity > 0))) return undefined;
  const common =
    (wanted - sumOf(({ sum }) => sum) + sumOf(({ capacity, multiplier }) => capacity * multiplier)) /
    sumOf(({ capacity }) => capacity);
  return {
    quotas: islands.map(({ sum, capacity, multiplier }) => sum + capacity * (common - multiplier)),
    spread: Math.max(...islands.map(({ multiplier }) => Math.abs(common - multiplier))),
  };
}

/** The whole problem with the islands' variables one after another, starting where they have got to. */
function join(problem: DualProblem, islands: readonly SolvedIsland[]) {
  const joined = (name: 'beta' | 'gradient') =>
    concatenate(
      Float64Array,
      islands.map(({ solution }) => solution[name]),
    );
  const order = concatenate(
    Int32Array,
    islands.map(({ variables }) => variables),
  );
  const beta = joined('beta');
  const gradient = joined('gradient');
  return { order, beta, gradient, whole: { ...restrict(problem, order), start: beta } };
}

type Ordered = { order: Int32Array; solution: Omit<DualSolution, 'steps'> };

/** The joined solution, if it is the optimum of the whole. An island may have been unable to meet its quota. */
function confirmed(problem: DualProblem, islands: readonly SolvedIsland[]): Ordered | undefined {
  const { order, beta, gradient, whole } = join(problem, islands);
  const found = solutionAt(whole, beta, gradient);
  const noise = Math.max(...islands.map(({ solution }) => solution.noise));
  const size = sumOfMagnitudes(beta);
  const feasible = problem.sums.every((wanted) => Math.abs(total(beta) - wanted) <= 1e-12 * size);
  if (!feasible || !(found.gap + noise <= (1 - BETWEEN_ISLANDS) * problem.tolerance)) return undefined;
  return { order, solution: { ...found, stop: 'converged' } };
}

/** The best that can be said at the time limit. Some gradients may be stale, and computing them would overrun it. */
function cutShort(problem: DualProblem, islands: readonly SolvedIsland[]): Ordered {
  const { order, whole } = join(problem, islands);
  const solutions = islands.map(({ solution }) => solution);
  const multiplier =
    total(solutions.map(({ multipliers, beta }) => multipliers[0] * beta.length)) / order.length;
  const gap = Math.max(
    problem.tolerance,
    ...solutions.map(({ gap, multipliers }) => gap + Math.abs(multipliers[0] - multiplier)),
  );
  const objective = total(solutions.map(({ objective }) => objective));
  return {
    order,
    solution: { beta: feasibleStart(whole), gap, multipliers: [multiplier], objective, stop: 'time-limit' },
  };
}

export async function solveByIslands(
  problem: DualProblem,
  parts: Int32Array[],
  job: Job,
): Promise<{ order: Int32Array; solution: DualSolution }> {
  const biased = problem.sums.length > 0;
  const final = FINAL * problem.tolerance;
  const scale = Math.max(measure(problem, new Float64Array(problem.rows.length), problem.linear).gap, 1);
  let tolerance = biased ? Math.max(final, FIRST_TOLERANCE * scale) : final;
  let solved: SolvedIsland[] | undefined;
  let quotas: number[] | undefined;
  let steps = 0;
  let done = 0;
  const ending = ({ order, solution }: Ordered) => ({ order, solution: { ...solution, steps } });
  for (let stage = 0; stage < MOST_STAGES; stage++) {
    const from = done;
    const to = Math.log(scale / tolerance) / Math.log((2 * scale) / final);
    const progress: Job['progress'] = ({ fraction }) =>
      job.progress?.({ phase: 'solving', fraction: from + fraction * (to - from) });
    solved = await solveStage(
      problem,
      solved ?? parts.map((variables) => ({ variables })),
      quotas,
      tolerance,
      { ...job, progress },
    );
    steps += total(solved.map(({ solution }) => solution.steps));
    job.progress?.({
      phase: 'solving',
      fraction: (done = to),
      objective: total(solved.map(({ solution }) => solution.objective)),
      gap: tolerance,
    });

    const optimum = tolerance === final && confirmed(problem, solved);
    if (optimum) return ending(optimum);
    const spent = outOfTime(job) || solved.some(({ solution }) => solution.stop === 'time-limit');
    if (spent) return ending(cutShort(problem, solved));
    const shares = biased && shareOut(problem.sums[0], solved);
    if (!shares || (quotas && tolerance === final && shares.spread < final / 2)) break;
    quotas = shares.quotas;
    tolerance = Math.max(final, Math.min(tolerance / 2, Math.max(tolerance / TIGHTENING, shares.spread / 8)));
  }

  // An ordinary solve of the whole mends what is left.
  const { order, gradient, whole } = join(problem, solved!);
  const precision = solved!.some(({ solution }) => solution.precision === 'float64') ? 'float64' : undefined;
  const solution = await withState(whole, { ...job, progress: undefined }, { gradient, precision }, solve);
  steps += solution.steps;
  return ending({ order, solution });
}
