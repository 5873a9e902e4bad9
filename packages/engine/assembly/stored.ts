// Routines on float32 kernel values that were computed earlier. Each source is a row of them.
import { CHUNK_LINES, GROUP, LINE, Reading } from './generated/call';
import { addWide, at, double, int, madd, splat } from './vector';

function rowOf(s: Reading, j: usize): usize {
  return at<f32>(<usize>s.values, int(<usize>s.sources, min(j, <usize>s.sourceCount - 1)) * <usize>s.stride);
}

function factorOf(s: Reading, j: usize): v128 {
  return splat<f32>(j < <usize>s.sourceCount ? double(<usize>s.coefficients, j) : 0);
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars -- Every routine is called with a precision.
export function sumStored<T>(s: Reading, chunk: usize): void {
  const first = chunk * CHUNK_LINES;
  const end = min(<usize>s.targetCount, first + CHUNK_LINES);
  const lines = <usize>s.targets;
  const out = <usize>s.out;
  const one = splat<f64>(1);
  for (let j: usize = 0; j < <usize>s.sourceCount; j += 4) {
    const a = rowOf(s, j),
      b = rowOf(s, j + 1),
      c = rowOf(s, j + 2),
      d = rowOf(s, j + 3);
    const fa = factorOf(s, j),
      fb = factorOf(s, j + 1),
      fc = factorOf(s, j + 2),
      fd = factorOf(s, j + 3);
    for (let l = first; l < end; l++) {
      let to = at<f64>(out, l * LINE);
      for (let p = int(lines, l) * LINE * 4, stop = p + LINE * 4; p < stop; p += 16, to += 32) {
        const left = madd<f32>(f32x4.mul(v128.load(a + p), fa), v128.load(b + p), fb);
        const right = madd<f32>(f32x4.mul(v128.load(c + p), fc), v128.load(d + p), fd);
        addWide<f32>(to, f32x4.add(left, right), one);
      }
    }
  }
}

export function pickStored<T>(s: Reading, chunk: usize): void {
  const count = <usize>s.targetCount;
  const targets = <usize>s.targets;
  for (let j = chunk * GROUP; j < min(<usize>s.sourceCount, (chunk + 1) * GROUP); j++) {
    const row = rowOf(s, j);
    const out = at<T>(<usize>s.out, j * <usize>s.outStride);
    for (let t: usize = 0; t < count; t++)
      store<T>(at<T>(out, t), <T>load<f32>(at<f32>(row, int(targets, t))));
  }
}
