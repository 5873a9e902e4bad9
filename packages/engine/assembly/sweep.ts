// The kernel between one tile of targets and all the sources, stored or summed.
import { DENSE, GROUP, SPARSE, Sweep, TILE, WIDE } from './generated/call';
import { binaryGroup, loadBinary } from './binary-tile';
import { boxDistance, denseGroup, DenseTile, loadDense, stageDense } from './dense-tile';
import { integerGroup, loadIntegers, stageIntegers } from './integer-tile';
import { applyKernel, LAPLACIAN } from './kernel';
import { loadSparse, mendShortDistances, sparseGroup, unloadSparse } from './sparse-tile';
import { addWide, at, double, int, madd, single, splat, storeFour } from './vector';
import { loadWide, stageWide, wideGroup } from './wide-tile';

export function stage<T>(s: Sweep, chunk: usize, scratch: usize): void {
  for (let first = chunk * TILE; first < min(<usize>s.sourceCount, (chunk + 1) * TILE); first += GROUP) {
    if (single<T>() && s.integers != 0) stageIntegers(s, first);
    else if (s.form == WIDE) stageWide<T>(s, first, scratch);
    else if (s.form == DENSE) stageDense<T>(s, first);
  }
}

function addGroup<T>(values: usize, coefficients: usize, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  const wide: usize = 128 / sizeof<T>();
  const one = splat<f64>(1);
  for (let lane: usize = 0; lane < columnBytes; lane += 64, out += 4 * wide) {
    let s0 = splat<T>(0),
      s1 = s0,
      s2 = s0,
      s3 = s0;
    for (let j: usize = 0, p = values + lane; j < count; j++, p += columnBytes) {
      const coefficient = splat<T>(double(coefficients, j));
      s0 = madd<T>(s0, v128.load(p), coefficient);
      s1 = madd<T>(s1, v128.load(p, 16), coefficient);
      s2 = madd<T>(s2, v128.load(p, 32), coefficient);
      s3 = madd<T>(s3, v128.load(p, 48), coefficient);
    }
    addWide<T>(out, s0, one);
    addWide<T>(out + wide, s1, one);
    addWide<T>(out + 2 * wide, s2, one);
    addWide<T>(out + 3 * wide, s3, one);
  }
}

function scatterGroup<T>(s: Sweep, values: usize, first: usize, count: usize, out: usize): void {
  const columnBytes = TILE << alignof<T>();
  const offsets = at<u32>(<usize>s.coefficientOffsets, first);
  for (let j: usize = 0; j < count; j++, values += columnBytes) {
    for (let k = int(offsets, j); k < int(offsets, j + 1); k++) {
      const coefficient = splat<f64>(double(<usize>s.coefficients, k));
      let to = at<f64>(out, int(<usize>s.coefficientOutputs, k) * TILE);
      for (let p: usize = 0; p < columnBytes; p += 16, to += 128 / sizeof<T>())
        addWide<T>(to, v128.load(values + p), coefficient);
    }
  }
}

function copyLanes<T>(to: usize, from: usize): void {
  for (let p: usize = 0; p < TILE << alignof<T>(); p += 64)
    storeFour(
      to + p,
      v128.load(from + p),
      v128.load(from + p, 16),
      v128.load(from + p, 32),
      v128.load(from + p, 48),
    );
}

function storeGroup<T>(s: Sweep, values: usize, first: usize, count: usize, tile: usize, rows: usize): void {
  const stride = <usize>s.stride;
  const out = <usize>s.out;
  for (let j: usize = 0; j < count; j++) {
    const slot = s.slots ? int(<usize>s.slots, first + j) : first + j;
    copyLanes<T>(at<T>(out, slot * stride + tile * TILE), at<T>(values, j * TILE));
  }
  if (!s.mirror || first >= tile * TILE) return;
  for (let lane: usize = 0; lane < rows; lane++) {
    const to = at<T>(out, (tile * TILE + lane) * stride + first);
    for (let j: usize = 0; j < GROUP; j++) store<T>(at<T>(to, j), load<T>(at<T>(values, j * TILE + lane)));
  }
}

export function sweep<T>(s: Sweep, chunk: usize, values: usize): void {
  const tile = chunk + <usize>s.firstTile;
  const rows = min(<usize>s.targetCount - tile * TILE, TILE);
  const targets = at<u32>(<usize>s.targets, tile * TILE);
  const sources = s.mirror ? tile * TILE + rows : <usize>s.sourceCount;
  const scratch = at<f64>(values, GROUP * TILE);
  const dense = changetype<DenseTile>(scratch);
  const sums = at<f64>(<usize>s.out, tile * TILE * <usize>s.outputs);
  const binary = s.form == SPARSE && s.unit != 0;
  const integers = single<T>() && s.integers != 0;
  if (integers) loadIntegers(s, targets, rows, scratch);
  else if (binary) loadBinary<T>(s, targets, rows, scratch);
  else if (s.form == SPARSE) loadSparse<T>(s, targets, rows, scratch);
  else if (s.form == WIDE) loadWide<T>(s, targets, rows, scratch);
  else loadDense<T>(s, targets, rows, dense);

  for (let first: usize = 0; first < sources; first += GROUP) {
    const count = min(sources - first, GROUP);
    const group = at<u32>(<usize>s.sources, first);
    if (integers) integerGroup(s, scratch, first, count, values);
    else if (s.form == WIDE) wideGroup<T>(s, scratch, first, count, values);
    else if (binary) binaryGroup<T>(s, scratch, group, count, values);
    else if (s.form == SPARSE) sparseGroup<T>(s, scratch, group, count, values);
    else if (
      s.cutoff &&
      boxDistance<T>(dense, at<T>(<usize>s.boxes, (first / GROUP) * 2 * dense.box)) > s.cutoff
    )
      continue;
    else denseGroup<T>(dense, at<T>(<usize>s.staged, first * dense.columns), count, values);
    if (s.form == SPARSE && s.kernel == LAPLACIAN)
      mendShortDistances<T>(s, targets, rows, group, count, values);
    applyKernel<T>(s, values, at<T>(values, count * TILE));
    if (s.outputs == 0) storeGroup<T>(s, values, first, count, tile, rows);
    else if (s.coefficientOffsets) scatterGroup<T>(s, values, first, count, sums);
    else addGroup<T>(values, at<f64>(<usize>s.coefficients, first), count, sums);
  }
  if (s.form == SPARSE) unloadSparse(s, targets, rows, scratch);
}
