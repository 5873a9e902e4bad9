/**
 * A free intercept for coordinate descent, by the method of multipliers. The sweeps see the dual less
 * b₀ Σβ + ½ρ(Σβ)², which is that of an intercept b = b₀ + ρ Σβ, held to b₀ by a spring. So a step still costs one row.
 * Between sweeps b₀ moves to b, and in the limit Σβ = 0 and the spring is slack.
 */
import { sum } from '@svmlab/core/numerics';
import type { LinearDescent, LinearDual } from '@svmlab/engine/workspaces';
import type { Bracket } from '../bracket.js';
import { bestOffset, typicalNorm } from '../free-intercept.js';
import { primalAt, type Problem } from '../problem.js';

/** ρ, as a share of the typical ‖x‖². More shortens every step, and less leaves the intercept behind. */
const RATE = 0.1;

export class Spring {
  /** The dual that the sweeps see. */
  readonly dual: LinearDual;
  private readonly rate: number;
  /** Σβ. */
  private imbalance = 0;

  constructor(private readonly problem: Problem) {
    this.rate = RATE * typicalNorm(problem);
    this.dual = {
      ...problem,
      interceptRate: this.rate,
      norms: problem.norms.map((norm) => norm + this.rate),
    };
  }

  /** Takes note of a β that no sweep gave. */
  measure(beta: Float64Array): void {
    this.imbalance = sum(beta);
  }

  /** Moves b₀, and sweeps. The gap counts the spring's energy. */
  sweep(descent: LinearDescent, plan: Parameters<LinearDescent['sweep']>[0]) {
    const { w } = descent;
    const before = (w[w.length - 1] += this.rate * this.imbalance);
    const found = descent.sweep(plan);
    this.imbalance += (w[w.length - 1] - before) / this.rate;
    return { ...found, gap: found.gap + (this.rate * this.imbalance ** 2) / 2 };
  }

  /** b Σβ, by which the dual's value is too high. */
  excess({ w }: LinearDescent): number {
    return w[w.length - 1] * this.imbalance;
  }

  /**
   * Ends a round whose w has the scores z. At a small C, Σβ is too small ever to pull b far. So where a wrong b is most
   * of the gap, b and z jump to the best one.
   */
  settle({ w, beta }: LinearDescent, z: Float64Array, primal: number, bracket: Bracket): void {
    const { problem } = this;
    this.measure(beta);
    if (problem.loss.squared || bracket.gap <= bracket.tolerance) return;
    const offset = bestOffset(problem, z);
    const moved = z.map((score) => score + offset);
    const lower = primalAt(problem, w, moved);
    if (!(primal - lower > (primal - bracket.bound) / 2)) return;
    w[w.length - 1] += offset;
    z.set(moved);
    bracket.offerPrimal(w, lower);
  }
}
