/* Descent on Crammer and Singer's dual, a row at a time. `linear-rivals.ts` in @svmlab/engine states the problem.
 * Weights lie class by class for dense rows, and column by column, `stride` apart, for sparse ones. */
#pragma once
#include "linear.h"

typedef double doubles __attribute__((vector_size(BYTES), aligned(8), may_alias));
enum { DOUBLES = BYTES / 8 };

/* The scores of `span` neighbouring classes on a sparse row, with every sum in a register. */
INLINE void score_span(Row row, const double *w, size_t stride, int span, double *out) {
  doubles sum[16 / DOUBLES] = {0};
  for (size_t k = 0; k < row.length; k++) {
    const doubles *weights = (const doubles *)(w + row.indices[k] * stride);
    UNROLLED for (int v = 0; v < span / DOUBLES; v++) sum[v] += (double)row.values[k] * weights[v];
  }
  UNROLLED for (int v = 0; v < span / DOUBLES; v++) ((doubles *)out)[v] = sum[v];
}

INLINE double dot_strided(Row row, const double *w, size_t stride) {
  double even = 0, odd = 0;
  size_t k = 0;
  for (; k + 2 <= row.length; k += 2) {
    even += row.values[k] * w[row.indices[k] * stride];
    odd += row.values[k + 1] * w[row.indices[k + 1] * stride];
  }
  return even + odd + (k < row.length ? row.values[k] * w[row.indices[k] * stride] : 0);
}

/* In batches that read before they write, for the reason that `add` gives. */
INLINE void add_strided(Row row, double *w, size_t stride, double factor) {
  size_t k = 0;
  for (; k + 8 <= row.length; k += 8) {
    double *at[8], sum[8];
    UNROLLED for (int j = 0; j < 8; j++) at[j] = w + row.indices[k + j] * stride;
    UNROLLED for (int j = 0; j < 8; j++) sum[j] = *at[j] + factor * row.values[k + j];
    UNROLLED for (int j = 0; j < 8; j++) *at[j] = sum[j];
  }
  for (; k < row.length; k++) w[row.indices[k] * stride] += factor * row.values[k];
}

/* Turns the rivals' scores into the changes of their α: a projection that keeps Σα = 0, by Michelot's method. */
INLINE void project(const uint16_t *rivals, size_t count, double *alpha, double cost, double stiffness, double top, double *v) {
  for (size_t r = 0; r < count; r++) v[r] = alpha[rivals[r]] + (top - v[r]) / stiffness;
  double shift = -__builtin_inf();
  for (size_t before = count + 1;;) {
    size_t loose = v[0] + shift < cost;
    double sum = loose ? v[0] : cost;
    for (size_t r = 1; r < count; r++) {
      const int below = v[r] + shift < 0;
      sum += below ? v[r] : 0;
      loose += below;
    }
    if (loose == 0 || loose >= before) break;
    before = loose;
    shift = -sum / loose;
  }
  double own = 0;
  for (size_t r = 1; r < count; r++) {
    const double next = v[r] + shift < 0 ? v[r] + shift : 0;
    own -= next;
    v[r] = next - alpha[rivals[r]];
    alpha[rivals[r]] = next;
  }
  if (!(v[0] + shift < cost)) own = cost;
  v[0] = own - alpha[rivals[0]];
  alpha[rivals[0]] = own;
}

static void rivals(char *arena, Linear *s, size_t operation) {
  const Rows x = rows_of(arena, s);
  const size_t classes = s->classes, stride = (classes + 7) / 8 * 8, count = s->count;
  const size_t apart = x.indices ? 1 : x.columns;
  const double drop_above = s->dropAbove;
  int32_t *list = AT(int32_t, s->list);
  double *w = AT(double, s->w), *intercepts = w + x.columns * stride, *v = AT(double, s->numbers), *all = v + stride;
  double gap = 0, loss = 0, squares = 0, visits = 0;
  size_t kept = 0, violators = 0;
  if (operation != MEASURE_RIVALS) shuffle(list, count, s->seed);
  for (size_t k = 0; k < count; k++) {
    fetch_ahead(x, list, k, count);
    if (k + AHEAD < count) {
      const size_t later = list[k + AHEAD];
      __builtin_prefetch(AT(double, s->records) + 4 * later);
      __builtin_prefetch(AT(double, s->beta) + later * classes);
      __builtin_prefetch(AT(uint16_t, s->revisited) + later * classes);
    }
    const size_t i = list[k];
    const Row row = row_of(x, i);
    double *record = AT(double, s->records) + 4 * i, *alpha = AT(double, s->beta) + i * classes;
    uint16_t *rivals = AT(uint16_t, s->revisited) + i * classes;
    const size_t own = record[0], listed = operation == SWEEP_RIVALS ? record[3] : classes;
    const double cost = record[1];
    if (operation != SWEEP_RIVALS) {
      for (size_t r = 0; r < classes; r++) rivals[r] = r;
      rivals[own] = 0;
      rivals[0] = own;
    }

    const int together = x.indices && 5 * listed >= stride;
    for (size_t c = 0; together && c < stride; c += 16) {
      if (c + 16 <= stride) score_span(row, w + c, stride, 16, all + c);
      else score_span(row, w + c, stride, 8, all + c);
    }
    double top = -__builtin_inf(), level = __builtin_inf(), share = 0;
    for (size_t r = 0; r < listed; r++) {
      const size_t c = rivals[r];
      const double score = together ? all[c] : x.indices ? dot_strided(row, w + c, stride) : dot(row, w + c * apart, 0);
      v[r] = score + intercepts[c] + (r > 0);
      top = v[r] > top ? v[r] : top;
      if (alpha[c] < (r ? 0 : cost) && v[r] < level) level = v[r];
      share += alpha[c] * (v[r] - v[0]);
    }
    visits += listed;
    loss += cost * (top - v[0]);
    gap += cost * (top - v[0]) + share;

    size_t left = 1;
    for (size_t r = 1; r < listed; r++) {
      rivals[left] = rivals[r];
      v[left] = v[r];
      left += !(v[r] < level - drop_above);
    }
    record[3] = left;
    if (left > (v[0] < level - drop_above ? 2 : 1)) list[kept++] = i;
    if (!(top > level)) continue;
    squares += (top - level) * (top - level);
    violators++;
    if (operation == MEASURE_RIVALS || top - level < s->skipBelow) continue;

    project(rivals, left, alpha, cost, record[2], top, v);
    size_t moved = 0;
    for (size_t r = 0; r < left; r++) moved += v[r] != 0;
    if (x.indices && 3 * moved >= stride) {
      for (size_t c = 0; c < stride; c++) all[c] = 0;
      for (size_t r = 0; r < left; r++) all[rivals[r]] = v[r];
      for (size_t j = 0; j < row.length; j++) {
        doubles *weights = (doubles *)(w + row.indices[j] * stride);
        const double value = row.values[j];
        for (size_t c = 0; c < stride / DOUBLES; c++) weights[c] += value * ((doubles *)all)[c];
      }
      moved = 0;
    }
    for (size_t r = 0; r < left; r++) {
      const double step = v[r];
      double *weights = w + rivals[r] * apart;
      intercepts[rivals[r]] += x.one * step;
      if (step == 0 || !moved) continue;
      if (!x.indices) add(row, weights, step, 0);
      else add_strided(row, weights, stride, step);
    }
  }
  s->count = kept;
  s->gap = gap;
  s->loss = loss;
  s->visits = visits;
  s->meanSquare = violators ? squares / violators : 0;
}
