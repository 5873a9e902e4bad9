// A block's rows for SMO: stored beforehand, or computed from the staged sources when they are first wanted.
import { CHI_SQUARED, Descent, GROUP, Sweep } from './generated/call';
import { lessRatio, lessSquare } from './dense-tile';
import { applyKernel } from './kernel';
import { at, madd, splat, storeFour } from './vector';

/** K(source i, every source). */
function makeRow<T>(d: Descent, i: usize, out: usize): void {
  const s = changetype<Sweep>(<usize>d.sweep);
  const columnBytes = GROUP << alignof<T>();
  const groupBytes = <usize>s.columns * columnBytes;
  const own = at<T>(<usize>s.staged + (i / GROUP) * groupBytes, i % GROUP);
  const distances = s.distances != 0;
  const ratios = s.distances == CHI_SQUARED;
  const end = at<T>(out, <usize>d.size);
  for (let group = <usize>s.staged, to = out; to < end; group += groupBytes) {
    for (let lane: usize = 0; lane < columnBytes; lane += 64, to += 64) {
      let s0 = splat<T>(0),
        s1 = s0,
        s2 = s0,
        s3 = s0;
      for (let u = group + lane, z = own; z != own + groupBytes; u += columnBytes, z += columnBytes) {
        const v = v128.load_splat<T>(z);
        if (ratios) {
          s0 = lessRatio<T>(s0, v128.load(u), v);
          s1 = lessRatio<T>(s1, v128.load(u, 16), v);
          s2 = lessRatio<T>(s2, v128.load(u, 32), v);
          s3 = lessRatio<T>(s3, v128.load(u, 48), v);
        } else if (distances) {
          s0 = lessSquare<T>(s0, v128.sub<T>(v128.load(u), v));
          s1 = lessSquare<T>(s1, v128.sub<T>(v128.load(u, 16), v));
          s2 = lessSquare<T>(s2, v128.sub<T>(v128.load(u, 32), v));
          s3 = lessSquare<T>(s3, v128.sub<T>(v128.load(u, 48), v));
        } else {
          s0 = madd<T>(s0, v128.load(u), v);
          s1 = madd<T>(s1, v128.load(u, 16), v);
          s2 = madd<T>(s2, v128.load(u, 32), v);
          s3 = madd<T>(s3, v128.load(u, 48), v);
        }
      }
      storeFour(to, s0, s1, s2, s3);
    }
  }
  finishRow<T>(d, out);
}

function finishRow<T>(d: Descent, out: usize): void {
  applyKernel<T>(changetype<Sweep>(<usize>d.sweep), out, at<T>(out, <usize>d.size));
  if (d.slack) store<T>(at<T>(out, <usize>d.slack), 0);
}

export function blockRow<T>(d: Descent, i: usize): usize {
  const place = at<i32>(<usize>d.places, i);
  const missing = load<i32>(place) < 0;
  if (missing) {
    store<i32>(place, <i32>d.stored);
    d.stored += 1;
  }
  const row = at<T>(<usize>d.block, <usize>load<i32>(place) * <usize>d.stride);
  if (missing) makeRow<T>(d, i, row);
  return row;
}

export function blockDiagonal<T>(d: Descent, out: usize): void {
  const s = changetype<Sweep>(<usize>d.sweep);
  for (let k: usize = 0; k < <usize>d.size; k++) {
    let value: T = d.sweep ? 0 : load<T>(at<T>(blockRow<T>(d, k), k));
    for (let c: usize = 0; d.sweep && s.distances == 0 && c < <usize>s.columns; c++) {
      const u = load<T>(at<T>(<usize>s.staged, ((k / GROUP) * <usize>s.columns + c) * GROUP + (k % GROUP)));
      value += u * u;
    }
    store<T>(at<T>(out, k), value);
  }
  if (d.sweep) finishRow<T>(d, out);
}
