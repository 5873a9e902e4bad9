/* Steps on pairs of rows, which keep Σβ. `LinearDescent.exchange` in @svmlab/engine states the problem. */
#pragma once
#include "linear.h"

INLINE double squared_distance(Row u, Row v) {
  double sum[8] = {0};
  size_t a = 0, b = 0;
  for (; !u.indices && a + 8 <= u.length; b = a += 8) {
    for (int j = 0; j < 8; j++) sum[j] += ((double)u.values[a + j] - v.values[a + j]) * ((double)u.values[a + j] - v.values[a + j]);
  }
  while (a < u.length && b < v.length) {
    const int left = !u.indices || u.indices[a] <= v.indices[b], right = !u.indices || v.indices[b] <= u.indices[a];
    const double difference = (double)left * u.values[a] - (double)right * v.values[b];
    sum[0] += difference * difference;
    a += left;
    b += right;
  }
  for (; a < u.length; a++) sum[1] += (double)u.values[a] * u.values[a];
  for (; b < v.length; b++) sum[2] += (double)v.values[b] * v.values[b];
  return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
}

static void exchange(char *arena, Linear *s) {
  const Rows x = rows_of(arena, s);
  int32_t *takers = AT(int32_t, s->list), *givers = AT(int32_t, s->revisited);
  const size_t taker_count = s->count, giver_count = s->giverCount;
  const double *records = AT(double, s->records);
  double *w = AT(double, s->w), *beta = AT(double, s->beta);
  shuffle(takers, taker_count, s->seed);
  shuffle(givers, giver_count, s->seed + 1);
  for (size_t k = 0; k < taker_count || k < giver_count; k++) {
    fetch_ahead(x, takers, k, taker_count);
    fetch_ahead(x, givers, k, giver_count);
    const size_t i = takers[k % taker_count], j = givers[k % giver_count];
    const double cost = records[4 * i + 1], room = cost - beta[i], most = room < beta[j] ? room : beta[j];
    if (!(most > 0)) continue;
    const Row u = row_of(x, i), v = row_of(x, j);
    const double slope = dot(v, w, 0) - dot(u, w, 0);
    if (!(slope > 0)) continue;
    /* ‖u − v‖² is at most twice the sum of the norms, so most long steps need no distance. */
    const double reach = slope >= 2 * most * (records[4 * i + 2] + records[4 * j + 2]) ? most : slope / squared_distance(u, v);
    const double step = reach < most ? reach : most;
    beta[i] = step == room ? cost : beta[i] + step;
    beta[j] -= step;
    add(u, w, step, 0);
    add(v, w, -step, 0);
  }
}
