import { range } from '@svmlab/core';
import type { Workspace } from '@svmlab/engine';

const CACHE_BYTES = 256 * 2 ** 20;
/** The diagonal is read off square blocks of this side. */
const DIAGONAL_BLOCK = 16;

/** Rows of a workspace's kernel matrix, in float64. When it is full, the row used longest ago goes. */
export class RowCache {
  private readonly rows: (Float64Array | undefined)[];
  private readonly usedAt: Float64Array;
  private readonly held: number[] = [];
  private readonly all: Int32Array;
  private readonly capacity: number;
  private clock = 0;

  constructor(
    private readonly workspace: Workspace,
    size: number,
    bytes = CACHE_BYTES,
  ) {
    this.rows = new Array<undefined>(size).fill(undefined);
    this.usedAt = new Float64Array(size);
    this.all = range(size);
    this.capacity = Math.max(2, Math.floor(bytes / (8 * size)));
  }

  /** The row if it is held. This is apart from `load` so that a hit costs no promise. */
  find(row: number): Float64Array | undefined {
    this.usedAt[row] = ++this.clock;
    return this.rows[row];
  }

  async load(row: number): Promise<Float64Array> {
    const { held, usedAt, rows } = this;
    let slot = held.length;
    if (slot === this.capacity) {
      slot = 0;
      for (let k = 1; k < held.length; k++) if (usedAt[held[k]] < usedAt[held[slot]]) slot = k;
      rows[held[slot]] = undefined;
    }
    held[slot] = row;
    return (rows[row] = await this.workspace.block(Int32Array.of(row), this.all, 'float64'));
  }

  async diagonal(): Promise<Float64Array> {
    const diagonal = new Float64Array(this.all.length);
    for (let first = 0; first < diagonal.length; first += DIAGONAL_BLOCK) {
      const some = this.all.subarray(first, first + DIAGONAL_BLOCK);
      const block = await this.workspace.block(some, some, 'float64');
      for (let k = 0; k < some.length; k++) diagonal[first + k] = block[k * some.length + k];
    }
    return diagonal;
  }
}
