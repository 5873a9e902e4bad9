/* A whole truncated Newton solve, for fits so small or so many that a call for each product would cost more than the
 * product. `linear-newton.ts` in @svmlab/engine states the problem. */
#pragma once
#include "linear.h"

typedef struct {
  Rows x;
  const int32_t *list;
  size_t count, side;
  double own_penalty; /* The intercept's: 1, or 0 if it is free. */
  double *y, *cost, *z, *dz, *beta, *h;
} Smooth;

INLINE double inner(const double *a, const double *b, size_t length) {
  double sum[8] = {0};
  size_t k = 0;
  for (; k + 8 <= length; k += 8) {
    for (int j = 0; j < 8; j++) sum[j] += a[k + j] * b[k + j];
  }
  for (; k < length; k++) sum[0] += a[k] * b[k];
  return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
}

/* e^−a for a ≥ 0, to 13 digits, by a series at a/256 and eight squarings. Past 50 it stays the same. */
INLINE double decay(double a) {
  const double t = (a < 50 ? a : 50) / -256;
  double power = 1;
  UNROLLED for (int k = 11; k > 0; k--) power = 1 + power * (t * (1.0 / k));
  UNROLLED for (int k = 0; k < 8; k++) power *= power;
  return power;
}

/* Sets the rows' pulls β and curvatures h, at the scores z + t·dz. */
SEPARATE void respond(const Linear *s, const Smooth *p, double t, double *restrict beta, double *restrict h) {
  const double *y = p->y, *cost = p->cost, *z = p->z, *dz = p->dz, epsilon = s->epsilon;
  const size_t count = p->count;
  const int regression = s->regression != 0;
  if (s->squaredLoss) {
    for (size_t k = 0; k < count; k++) {
      const double error = y[k] - z[k] - t * dz[k], sign = __builtin_copysign(1, regression ? error : y[k]);
      const double excess = sign * error - epsilon;
      h[k] = cost[k] * (1 + __builtin_copysign(1, excess));
      beta[k] = h[k] * sign * excess;
    }
    return;
  }
  for (size_t k = 0; k < count; k++) {
    const double margin = y[k] * (z[k] + t * dz[k]), odds = decay(__builtin_fabs(margin)), likelier = 1 / (1 + odds);
    const double right = (1 + __builtin_copysign(1, margin)) / 2;
    beta[k] = cost[k] * y[k] * likelier * (right * odds + (1 - right));
    h[k] = cost[k] * odds * likelier * likelier;
  }
}

SEPARATE void score_listed(const Smooth *p, const double *w, double *out) {
  for (size_t k = 0; k < p->count; k++) out[k] = p->x.one * w[p->x.columns] + dot(row_of(p->x, p->list[k]), w, 0);
}

/* out += Σ factor · xᵢ. With `through`, each factor is first multiplied by that vector's score. */
INLINE void add_listed(const Smooth *p, const double *factors, const double *through, double *out, int squares) {
  double sum = 0;
  for (size_t k = 0; k < p->count; k++) {
    if (factors[k] == 0) continue;
    const Row row = row_of(p->x, p->list[k]);
    const double factor = factors[k] * (through ? p->x.one * through[p->x.columns] + dot(row, through, 0) : 1);
    add(row, out, factor, squares);
    sum += factor;
  }
  out[p->x.columns] += p->x.one * sum;
}

/* Conjugate gradients on H·step = r, until ‖r‖² has fallen to `enough`. `m` is the start of three spare vectors. */
SEPARATE void find_step(const Smooth *p, double *restrict r, double enough, double *restrict step, double *m) {
  const size_t side = p->side;
  double *restrict along = m + side, *restrict bent = along + side;
  for (size_t j = 0; j < side; j++) m[j] = step[j] = 0;
  add_listed(p, p->h, NULL, m, 1);
  for (size_t j = 0; j < side; j++) m[j] = 1 / (1 + 0.01 * m[j]), along[j] = m[j] * r[j];
  double size = inner(along, r, side);
  for (int iteration = 0; iteration < 500; iteration++) {
    for (size_t j = 0; j < side; j++) bent[j] = along[j];
    bent[side - 1] *= p->own_penalty + 1e-9;
    add_listed(p, p->h, along, bent, 0);
    const double length = size / inner(along, bent, side);
    for (size_t j = 0; j < side; j++) step[j] += length * along[j], r[j] -= length * bent[j], bent[j] = m[j] * r[j];
    if (!(inner(r, r, side) > enough)) return;
    const double next = inner(bent, r, side), ratio = next / size;
    for (size_t j = 0; j < side; j++) along[j] = bent[j] + ratio * along[j];
    size = next;
  }
}

/* The length at which the slope is nearly gone, by Newton's method inside an interval. β and h are left as they are there. */
static double search_line(const Linear *s, const Smooth *p, const double *w, const double *step) {
  const size_t penalised = p->side - (p->own_penalty == 0);
  const double ws = inner(w, step, penalised), ss = inner(step, step, penalised), first = ws - inner(p->beta, p->dz, p->count);
  if (!(first < 0)) return 0;
  double low = 0, high = 4, t = 1;
  for (int trial = 0;; trial++) {
    respond(s, p, t, p->beta, p->h);
    const double slope = ws + t * ss - inner(p->beta, p->dz, p->count);
    *(slope < 0 ? &low : &high) = t;
    if (!(__builtin_fabs(slope) > -0.1 * first) || low > 3.6 || trial == 60) return t;
    double curvature = ss;
    for (size_t k = 0; k < p->count; k++) curvature += p->h[k] * p->dz[k] * p->dz[k];
    t -= slope / curvature;
    if (!(t > low && t < high)) t = (low + high) / 2;
  }
}

static void newton(char *arena, Linear *s) {
  const size_t count = s->count, side = s->columns + 1;
  double *w = AT(double, s->w), *r = AT(double, s->numbers), *step = r + side, *y = r + 5 * side;
  const Smooth p = {rows_of(arena, s), AT(int32_t, s->list), count, side, !s->free,
                    y, y + count, y + 2 * count, y + 3 * count, y + 4 * count, y + 5 * count};
  for (size_t k = 0; k < count; k++) {
    const double *record = AT(double, s->records) + 4 * (size_t)p.list[k];
    const int positive = record[0] == s->positive;
    y[k] = s->regression ? record[0] : 2 * positive - 1;
    p.cost[k] = record[1] * (positive ? s->positiveFactor : s->factor);
    p.dz[k] = 0;
  }
  score_listed(&p, w, p.z);
  respond(s, &p, 0, p.beta, p.h);
  for (const double enough = s->tolerance * s->tolerance;; s->visits++) {
    for (size_t j = 0; j < side; j++) r[j] = -w[j];
    r[side - 1] *= p.own_penalty;
    add_listed(&p, p.beta, NULL, r, 0);
    s->gap = inner(r, r, side);
    if (!(s->gap > enough) || s->visits == MOST_NEWTON_STEPS) return;
    find_step(&p, r, s->gap / 100 > enough / 2 ? s->gap / 100 : enough / 2, step, step + side);
    score_listed(&p, step, p.dz);
    const double t = search_line(s, &p, w, step);
    if (t == 0) return;
    for (size_t j = 0; j < side; j++) w[j] += t * step[j];
    for (size_t k = 0; k < count; k++) p.z[k] += t * p.dz[k];
  }
}
