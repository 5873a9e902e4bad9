/**
 * Crammer and Singer's dual, in which row i has an α for each class, and class c has the weights w_c = Σ α_ic xᵢ:
 *
 *   maximise Σ α_iyᵢ − ½ Σ ‖w_c‖²   subject to Σ_c α_ic = 0,   α_iyᵢ ≤ costᵢ,   α_ic ≤ 0 for the other classes
 *
 * A step solves for all of one row's α (Keerthi et al., KDD 2008). Each row lists its rivals: the classes whose α may move.
 */
import { dotProduct, range } from '@svmlab/core/numerics';
import type { Desk, HeldShape } from './linear-desk.js';
import { rivalOperations, roundUp } from './routines.js';

interface RivalSweep {
  /** How many rows still have rivals. */
  readonly count: number;
  /** Scores that were computed. */
  readonly visits: number;
  /** Sums over the rows, each as it was visited: its cost times its loss, and its share of the duality gap. */
  readonly loss: number;
  readonly gap: number;
  /** The root mean square of the violations that were met. */
  readonly violation: number;
}

export interface RivalDescent {
  /**
   * `sweepRivals` steps on the listed rows and classes, and `sweepAll` on all of them. `measureRivals` visits all, and
   * takes no step. A class with more slack than `dropAbove` leaves its row's list, and so does a row with no rival.
   */
  sweep(
    operation: keyof typeof rivalOperations,
    plan: Record<'seed' | 'dropAbove' | 'skipBelow', number>,
  ): RivalSweep;
  /** Σ ‖w_c‖². */
  squaredNorm(): number;
  /** Each class's w, which ends in its intercept. */
  weights(): Float64Array[];
}

export const rivalRoom = ({ rows, side }: HeldShape, classes: number) => ({
  classWeights: side * roundUp(classes, 8),
  alpha: rows * classes,
  rivals: (rows * classes) / 4,
  scores: 2 * roundUp(classes, 8),
});

/** The rows' records must be in place. */
export function openRivals(desk: Desk<keyof ReturnType<typeof rivalRoom>>, classes: number): RivalDescent {
  const { addresses, view, shape } = desk;
  const w = view(Float64Array, 'classWeights').fill(0);
  view(Float64Array, 'alpha').fill(0);
  const fields = {
    classes,
    list: addresses.active,
    records: addresses.records,
    w: addresses.classWeights,
    beta: addresses.alpha,
    revisited: addresses.rivals,
    numbers: addresses.scores,
  };
  const all = range(shape.rows);
  let count = 0;
  return {
    sweep(operation, plan) {
      if (operation !== 'sweepRivals') {
        view(Int32Array, 'active').set(all);
        count = all.length;
      }
      const read = desk.call('rivals', rivalOperations[operation], fields, plan, { count });
      count = read('count');
      const violation = Math.sqrt(read('meanSquare'));
      return { count, visits: read('visits'), loss: read('loss'), gap: read('gap'), violation };
    },
    squaredNorm: () => dotProduct(w, w),
    weights() {
      const columns = shape.side - 1;
      const stride = roundUp(classes, 8);
      const ws = Array.from({ length: classes }, () => new Float64Array(shape.side));
      // In strips, so that both layouts are read and written by the cache line.
      for (let first = 0; first < columns; first += 64) {
        for (let c = 0, end = Math.min(first + 64, columns); c < classes; c++)
          for (let j = first, own = ws[c]; j < end; j++)
            own[j] = w[shape.sparse ? j * stride + c : c * columns + j];
      }
      ws.forEach((own, c) => (own[columns] = w[columns * stride + c]));
      return ws;
    },
  };
}
