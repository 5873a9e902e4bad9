/* The DESCEND routine: SMO with second-order selection (Fan, Chen and Lin, JMLR 2005) on a block K.
 *
 * A step raises β_i and lowers β_j by the same amount. i has the least gradient g of those that can rise, and j the
 * best gain (g_j − g_i)² / η, where η = K_ii + K_jj − 2K_ij. Variables [0, split) and [split, size) pair only among
 * themselves, and the two groups take turns.
 *
 * A step overshoots the pair's own optimum, the more as the two rows are alike. Where K is ill-conditioned later steps
 * would push the pair further the same way, and where it is nearly diagonal nothing changes. */
#pragma once
#include "block-rows.h"

/* Added to a variable's score when a bound stops it. */
#define BLOCKED BY_PRECISION(-1e30f, -1e300)
/* Scores carry their index in their last bits, so that one maximum finds both. */
#define INDEX_MASK 4095

#define OVERSHOOT 0.55

typedef struct {
  real *g, *rise, *fall, *diagonal;
} Work;

INLINE bits lane_numbers(size_t from) {
  bits numbers;
  UNROLLED for (int i = 0; i < LANES; i++) numbers[i] = i;
  return numbers + (word)from;
}

INLINE vec tagged(vec score, bits index) { return (vec)(((bits)score & ~(word)INDEX_MASK) | index); }

INLINE size_t tag_of(vec best) {
  union { real value; word pattern; } winner = {largest(best)};
  return winner.pattern & INDEX_MASK;
}

/* g += step (K_i − K_j), and then the next i. Scores are taken from a `level` near the answer, to keep their digits. */
INLINE size_t update_and_pick(Work w, size_t from, size_t to, const real *ki, const real *kj, real step, real level) {
  vec best[2] = {splat(2 * BLOCKED), splat(2 * BLOCKED)};
  bits index = lane_numbers(from);
  for (size_t k = from; k < to;) {
    UNROLLED for (int v = 0; v < 2; v++, k += LANES, index += LANES) {
      vec g = V(w.g + k) + (V(ki + k) - V(kj + k)) * step;
      V(w.g + k) = g;
      best[v] = maximum(best[v], tagged(level - g + V(w.rise + k), index));
    }
  }
  return tag_of(maximum(best[0], best[1]));
}

INLINE size_t pick_partner(Work w, size_t from, size_t to, size_t i, const real *ki, real floor, real *gap) {
  vec best = {0}, widest = {0};
  const real gi = w.g[i], kii = w.diagonal[i];
  bits index = lane_numbers(from);
  _Pragma("GCC unroll 2") for (size_t k = from; k < to; k += LANES, index += LANES) {
    vec slope = maximum(V(w.g + k) - gi + V(w.fall + k), splat(0));
    vec eta = maximum(V(w.diagonal + k) + kii - 2 * V(ki + k), splat(floor));
    widest = maximum(widest, slope);
    best = maximum(best, tagged(slope * slope / eta, index));
  }
  *gap = largest(widest);
  return tag_of(best);
}

SEPARATE void descend(char *arena, Descent *d) {
  const size_t size = d->size, edges[] = {0, d->split, size};
  double *beta = AT(double, d->beta);
  const double *lower = AT(double, d->lower), *upper = AT(double, d->upper);
  real *work = AT(real, d->work);
  const Work w = {work, work + size, work + 2 * size, work + 3 * size};
  if (d->sweep) make_row(arena, d, -1, w.diagonal);
#define MARK_BOUNDS(k) (w.rise[k] = beta[k] < upper[k] ? 0 : BLOCKED, w.fall[k] = beta[k] > lower[k] ? 0 : BLOCKED)
  for (size_t k = 0; k < size; k++) {
    w.g[k] = AT(double, d->gradient)[k];
    if (!d->sweep) w.diagonal[k] = block_row(arena, d, k)[k];
    MARK_BOUNDS(k);
  }

  const int groups = edges[1] < size ? 2 : 1;
  size_t first[2], steps = 0;
  real level[2] = {0, 0};
  for (int c = 0; c < groups; c++) first[c] = update_and_pick(w, edges[c], edges[c + 1], w.diagonal, w.diagonal, 0, 0);
  for (int c = 0, settled = 0; settled < groups && steps < d->mostSteps; c = groups - 1 - c) {
    settled++;
    const size_t i = first[c];
    if (i >= size || w.rise[i] != 0) continue;
    const real *ki = block_row(arena, d, i);
    /* Below this, η is rounding error, and a step by it could overshoot. */
    const real floor = __builtin_fabs(w.diagonal[i]) * BY_PRECISION(1e-6, 1e-14) + BY_PRECISION(1e-20, 1e-100);
    real gap;
    const size_t j = pick_partner(w, edges[c], edges[c + 1], i, ki, floor, &gap);
    if (!(gap > d->tolerance) || j >= size || w.fall[j] != 0 || !(w.g[j] > w.g[i])) continue;

    const real eta = w.diagonal[i] + w.diagonal[j] - 2 * ki[j];
    const double headroom = upper[i] - beta[i], footroom = beta[j] - lower[j];
    const real own = w.diagonal[i] + w.diagonal[j], likeness = eta > 0 && eta < own ? 1 - eta / own : 0;
    double step = (1 + OVERSHOOT * likeness) * (w.g[j] - w.g[i]) / (eta > floor ? eta : floor);
    if (step > headroom) step = headroom;
    if (step > footroom) step = footroom;
    /* A variable that rounding left a hair from its bound would count as free, and pin the multiplier. */
    const double hair = 1e-14 * (__builtin_fabs(beta[i]) + __builtin_fabs(beta[j]) + step);
    beta[i] = headroom - step <= hair ? upper[i] : beta[i] + step;
    beta[j] = footroom - step <= hair ? lower[j] : beta[j] - step;
    MARK_BOUNDS(i);
    MARK_BOUNDS(j);
    level[c] = w.g[i];
    const real *kj = block_row(arena, d, j);
    for (int e = 0; e < groups; e++) {
      first[e] = update_and_pick(w, edges[e], edges[e + 1], ki, kj, step, level[e]);
    }
    steps++;
    settled = 0;
  }
  d->steps = steps;
}
