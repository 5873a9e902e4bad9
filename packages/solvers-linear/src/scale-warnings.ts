import { rowStart, SvmlabError, type Job, type Matrix } from '@svmlab/core';

const SAMPLED_ROWS = 255;
/** Standardised columns stay well under this, and the work of first-order solvers grows with its square. */
const LARGE = 30;
const SMALL = 1e-3;
const OUTLIER_RATIO = 100;
/** Beyond this, squares and their sums leave float64. */
const MOST_SIZE = 1e100;

const REMEDY = 'Standardise the columns (--scale standard)';

function largestCell(x: Matrix, row: number): { row: number; column: number; size: number } {
  const start = rowStart(x, row);
  let [column, size] = [0, 0];
  for (let k = start, end = rowStart(x, row + 1); k < end; k++) {
    if (Math.abs(x.values[k]) <= size) continue;
    size = Math.abs(x.values[k]);
    column = x.kind === 'dense' ? k - start : x.indices[k];
  }
  return { row, column, size };
}

const rounded = (value: number) => Number(value.toPrecision(3));

export function checkMagnitude(what: string, size: number): void {
  if (size <= MOST_SIZE) return;
  throw new SvmlabError(
    'invalid-data',
    `${what} has a value of size ${size}, and the limit is ${MOST_SIZE}. Fix the value, or scale it down.`,
  );
}

/** What about the columns' scale will slow a fit or spoil it. `norms` ranks the rows by length. */
export function scaleWarnings(x: Matrix, norms: Float64Array): string[] {
  let longest = 0;
  for (let i = 1; i < x.rows; i++) if (norms[i] > norms[longest]) longest = i;
  const count = Math.min(x.rows, SAMPLED_ROWS);
  const cells = Array.from({ length: count }, (_, k) => largestCell(x, Math.floor((k * x.rows) / count)));
  cells.sort((a, b) => a.size - b.size);
  const typical = cells[Math.floor(count / 2)];
  const extreme = [largestCell(x, longest), cells[count - 1]].sort((a, b) => b.size - a.size)[0];
  checkMagnitude(`Feature ${extreme.column + 1}`, extreme.size);
  if (typical.size > LARGE) {
    return [
      `The data looks unscaled: feature ${typical.column + 1} has values near ${rounded(typical.size)}. That slows linear solvers and spreads the penalty unevenly. ${REMEDY}.`,
    ];
  }
  if (extreme.size > OUTLIER_RATIO * Math.max(1, typical.size)) {
    return [
      `Feature ${extreme.column + 1} is heavy-tailed: it reaches ${rounded(extreme.size)}, while a typical row stays within ${rounded(typical.size)}. That slows linear solvers. Clip it or take its logarithm.`,
    ];
  }
  if (extreme.size > 0 && extreme.size < SMALL) {
    return [
      `The data looks unscaled: its values reach only ${rounded(extreme.size)}, so the penalty keeps the model from using them. ${REMEDY}, or raise C.`,
    ];
  }
  return [];
}

/** Tells a listener now what the report will say at the end. */
export function announce(warnings: readonly string[], job: Job): void {
  for (const warning of warnings) job.progress?.({ phase: 'checking the data', fraction: 1, warning });
}
