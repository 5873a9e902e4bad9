// The whole C-SVC of each of many pairs of classes, as one block for `descend`, with its gap proven in float64.
import { blockRow } from './block-rows';
import { boxLength } from './dense-tile';
import { descend } from './descend';
import { Descent, Finding, GROUP, Pairs, SPARSE, Sweep, TILE } from './generated/call';
import { stage, sweep } from './sweep';
import { addWide, at, clear, double, int, single, splat } from './vector';

const AIM: f64 = 0.72;

/** The pair's `negatives` rows from `first`, and then its others from `second`. It lies in the scratch area. */
@unmanaged
class Members {
  first: usize;
  second: usize;
  negatives: usize;
  count: usize;
  /** The scratch area's next free address. */
  top: usize;
  /** The two groups, and the kernel between them. */
  g: usize;
  h: usize;
  between: usize;
}

function roundUp(count: usize, unit: usize): usize {
  return ((count + unit - 1) / unit) * unit;
}

function take(m: Members, bytes: usize): f64 {
  const address = m.top;
  m.top += roundUp(bytes, 64);
  return <f64>address;
}

function rowOf(m: Members, k: usize): usize {
  return k < m.negatives ? m.first + k : m.second + k - m.negatives;
}

/** It may copy up to three values more. */
function copyRun(to: usize, from: usize, count: usize): void {
  for (let p: usize = 0; p < 4 * count; p += 16) v128.store(to + p, v128.load(from + p));
}

function strideFor(count: usize): usize {
  return roundUp(count, TILE) + 16;
}

function firstRow(p: Pairs, group: usize): usize {
  return int(<usize>p.starts, int(<usize>p.groups, group));
}

function groupRows(p: Pairs, group: usize): usize {
  return firstRow(p, group + 1) - firstRow(p, group);
}

/** Among `values`, the kernel between a row of group g and one of group h. */
function valueAt(p: Pairs, values: usize, g: usize, h: usize, down: usize, across: usize): usize {
  return at<f32>(values, (down - firstRow(p, g)) * strideFor(groupRows(p, h)) + across - firstRow(p, h));
}

/** Only for float32. */
function copyBlock(p: Pairs, m: Members, d: Descent): void {
  const size = <usize>d.size;
  const stride = <usize>d.stride;
  const block = <usize>d.block;
  const negatives = m.negatives;
  const positives = m.count - negatives;
  const negative = valueAt(p, <usize>double(<usize>p.squares, m.g), m.g, m.g, m.first, m.first);
  const positive = valueAt(p, <usize>double(<usize>p.squares, m.h), m.h, m.h, m.second, m.second);
  const between = valueAt(p, m.between, m.g, m.h, m.first, m.second);
  const strideOfG = strideFor(groupRows(p, m.g));
  const strideOfH = strideFor(groupRows(p, m.h));
  for (let k: usize = 0; k < size; k++) {
    const to = at<f32>(block, k * stride);
    if (k < negatives) copyRun(to, at<f32>(negative, k * strideOfG), negatives);
    const rest =
      k < negatives ? at<f32>(between, k * strideOfH) : at<f32>(positive, (k - negatives) * strideOfH);
    if (k < m.count) copyRun(at<f32>(to, negatives), rest, positives);
    clear(at<f32>(to, k < m.count ? m.count : 0), at<f32>(to, size));
    store<u32>(at<u32>(<usize>d.places, k), <u32>k);
  }
  for (let first: usize = 0; first < negatives; first += GROUP) {
    const end = min(first + GROUP, negatives);
    for (let k = negatives; k < negatives + positives; k++)
      for (let t = first; t < end; t++)
        store<f32>(at<f32>(block, k * stride + t), load<f32>(at<f32>(block, t * stride + k)));
  }
}

function stageSources<T>(p: Pairs, m: Members, sources: usize, count: usize, scratch: usize): Sweep {
  const address = <usize>take(m, offsetof<Sweep>());
  memory.copy(address, <usize>p.sweep, offsetof<Sweep>());
  const s = changetype<Sweep>(address);
  const padded = roundUp(count, TILE);
  const bytes: usize = s.form == SPARSE ? 0 : padded * boxLength(s) * sizeof<T>();
  s.sources = <f64>sources;
  s.sourceCount = <f64>count;
  s.boxes = take(m, bytes / 8);
  s.staged = take(m, bytes + bytes / 4);
  for (let chunk: usize = 0; chunk < padded / TILE; chunk++) stage<T>(s, chunk, scratch);
  return s;
}

function stageBlock<T>(p: Pairs, m: Members, d: Descent): void {
  const size = <usize>d.size;
  const sources = <usize>take(m, 4 * size);
  for (let k: usize = 0; k < size; k++) {
    store<u32>(at<u32>(sources, k), <u32>rowOf(m, k < m.count ? k : 0));
    store<i32>(at<i32>(<usize>d.places, k), -1);
  }
  d.sweep = <f64>changetype<usize>(stageSources<T>(p, m, sources, size, 0));
  if (!d.slack) return;
  store<i32>(at<i32>(<usize>d.places, m.count), 0);
  d.stored = 1;
  clear(<usize>d.block, at<T>(<usize>d.block, size));
}

/** gradient = Kβ − y. Gives Σ|β|. */
function sumGradient<T>(m: Members, d: Descent): f64 {
  const gradient = <usize>d.gradient;
  const size = <usize>d.size;
  let mass: f64 = 0;
  for (let k: usize = 0; k < size; k++)
    store<f64>(at<f64>(gradient, k), k < m.negatives ? 1 : k < m.count ? -1 : 0);
  for (let j: usize = 0; j < m.count; j++) {
    const beta = double(<usize>d.beta, j);
    if (beta == 0) continue;
    const row = blockRow<T>(d, j);
    const factor = splat<f64>(beta);
    for (let k: usize = 0; k < size; k += 16 / sizeof<T>())
      addWide<T>(at<f64>(gradient, k), v128.load(at<T>(row, k)), factor);
    mass += abs(beta);
  }
  return mass;
}

function measure(m: Members, d: Descent, found: Finding): void {
  let lowest: f64 = d.slack ? 0 : Infinity;
  let highest = -lowest;
  let sum: f64 = 0;
  let free: f64 = 0;
  let objective: f64 = 0;
  for (let k: usize = 0; k < m.count; k++) {
    const beta = double(<usize>d.beta, k);
    const g = double(<usize>d.gradient, k);
    const rises = beta < double(<usize>d.upper, k);
    const falls = beta > double(<usize>d.lower, k);
    if (g < lowest && rises) lowest = g;
    if (g > highest && falls) highest = g;
    const isFree = <f64>((<i32>rises) & (<i32>falls));
    sum += g * isFree;
    free += isFree;
    objective += beta * (g + (k < m.negatives ? 1 : -1));
  }
  found.objective = objective / 2;
  found.gap = (highest > lowest ? highest - lowest : 0) + (objective - objective);
  found.multiplier = d.slack ? 0 : free > 0 ? sum / free : (lowest + highest) / 2;
}

function layOut<T>(p: Pairs, m: Members, given: usize): Descent {
  const size = roundUp(m.count + (p.bias ? 0 : 1), 32);
  const stride = strideFor(size);
  const address = <usize>take(m, offsetof<Descent>());
  clear(address, m.top);
  const d = changetype<Descent>(address);
  d.size = d.split = <f64>size;
  d.stride = <f64>stride;
  d.slack = p.bias ? 0 : <f64>m.count;
  d.beta = take(m, 8 * size);
  d.lower = take(m, 8 * size);
  d.upper = take(m, 8 * size);
  d.gradient = take(m, 8 * size);
  d.work = take(m, 8 * (4 * size + TILE));
  d.places = take(m, 4 * size);
  d.block = take(m, size * stride * sizeof<T>());
  for (let k: usize = 0; k < size; k++) {
    const isSlack = k == m.count && !p.bias;
    const bound = k < m.count ? double(<usize>p.bounds, rowOf(m, k)) : isSlack ? Infinity : 0;
    store<f64>(at<f64>(<usize>d.beta, k), k < m.count ? double(given, k) : 0);
    store<f64>(at<f64>(<usize>d.lower, k), k < m.negatives || isSlack ? -bound : 0);
    store<f64>(at<f64>(<usize>d.upper, k), k < m.negatives ? 0 : bound);
  }
  if (p.squares) copyBlock(p, m, d);
  else stageBlock<T>(p, m, d);
  return d;
}

function solvePair<T>(p: Pairs, m: Members, first: usize, found: Finding): void {
  const given = at<f64>(<usize>p.beta, first);
  const d = layOut<T>(p, m, given);
  d.mostSteps = 10 * d.size + 2e6 / d.size;
  d.tolerance = AIM * p.tolerance;
  sumGradient<T>(m, d);
  for (let round = 0; round < 2; round++) {
    descend<T>(d);
    found.steps += d.steps;
    const room = p.tolerance - 2 * p.error * sumGradient<T>(m, d);
    measure(m, d, found);
    found.proven = found.gap <= room ? 1 : 0;
    if (found.proven || d.steps >= d.mostSteps || !(room > p.tolerance / 10)) break;
    d.tolerance = AIM * room;
  }
  for (let k: usize = 0; k < m.count; k++) {
    store<f64>(at<f64>(given, k), double(<usize>d.beta, k));
    store<f64>(at<f64>(<usize>p.gradients, first + k), double(<usize>d.gradient, k));
  }
}

function checkPair<T>(p: Pairs, m: Members, first: usize, found: Finding, scratch: usize): void {
  const sources = <usize>take(m, 4 * m.count);
  const support = <usize>take(m, 4 * m.count);
  const coefficients = <usize>take(m, 8 * m.count);
  const targets = <usize>take(m, 4 * TILE);
  const sums = <usize>take(m, 8 * TILE);
  let count: usize = 0;
  for (let k: usize = 0; k < m.count; k++) {
    const beta = double(<usize>p.beta, first + k);
    if (beta == 0) continue;
    store<u32>(at<u32>(sources, count), <u32>rowOf(m, k));
    store<f64>(at<f64>(coefficients, count), beta);
    store<u32>(at<u32>(support, count++), <u32>k);
  }
  if (count == 0) return;
  for (let t: usize = 0; t < TILE; t++) {
    const k = int(support, (t * count) / TILE);
    store<u32>(at<u32>(targets, t), <u32>rowOf(m, k));
    store<f64>(at<f64>(sums, t), (k < m.negatives ? 1 : -1) - double(<usize>p.gradients, first + k));
  }
  const s = stageSources<T>(p, m, sources, count, scratch);
  s.targets = <f64>targets;
  s.targetCount = <f64>TILE;
  s.coefficients = <f64>coefficients;
  s.outputs = 1;
  s.out = <f64>sums;
  sweep<T>(s, 0, scratch);
  found.proven = 1;
  for (let t: usize = 0; t < TILE; t++)
    if (!(found.gap + 4 * abs(double(sums, t)) <= p.tolerance)) found.proven = 0;
}

/** Gives the kernel between the two groups. */
function meet<T>(p: Pairs, m: Members, scratch: usize): usize {
  if (m.g == m.h) return <usize>double(<usize>p.squares, m.g);
  const all = <usize>changetype<Sweep>(<usize>p.sweep).sources;
  const columns = groupRows(p, m.h);
  const out = take(m, 4 * groupRows(p, m.g) * strideFor(columns));
  const top = m.top;
  const s = stageSources<T>(p, m, at<i32>(all, firstRow(p, m.g)), groupRows(p, m.g), scratch);
  s.targets = <f64>at<i32>(all, firstRow(p, m.h));
  s.targetCount = <f64>columns;
  s.out = out;
  s.stride = <f64>strideFor(columns);
  for (let tile: usize = 0; tile * TILE < columns; tile++) sweep<T>(s, tile, scratch);
  m.top = top;
  return <usize>out;
}

export function solvePairs<T>(p: Pairs, chunk: usize, scratch: usize): void {
  const meeting = at<i32>(<usize>p.meetings, 4 * chunk);
  const starts = <usize>p.starts;
  const groups = <usize>p.groups;
  const m = changetype<Members>(scratch + <usize>p.sweepBytes);
  m.top = changetype<usize>(m) + 64;
  m.g = int(meeting, 0);
  m.h = int(meeting, 1);
  const checking = p.squares != 0 && !single<T>();
  if (p.squares && !checking) m.between = meet<T>(p, m, scratch);
  const top = m.top;
  let found = <usize>p.findings + int(meeting, 2) * offsetof<Finding>();
  let first = int(meeting, 3);
  for (let a = int(groups, m.g); a < int(groups, m.g + 1); a++) {
    for (let b = m.g == m.h ? a + 1 : int(groups, m.h); b < int(groups, m.h + 1); b++) {
      m.top = top;
      m.first = int(starts, a);
      m.second = int(starts, b);
      m.negatives = int(starts, a + 1) - m.first;
      m.count = m.negatives + int(starts, b + 1) - m.second;
      const own = changetype<Finding>(found);
      if (!own.proven && checking) checkPair<T>(p, m, first, own, scratch);
      else if (!own.proven) solvePair<T>(p, m, first, own);
      found += offsetof<Finding>();
      first += m.count;
    }
  }
}
