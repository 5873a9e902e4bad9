/* Rows against a weight vector, for the linear solvers. `real` is only how the rows' values are stored: all arithmetic
 * is float64. Each row ends in the constant feature `one`, whose weight is w[columns]. */
#pragma once
#include "generated/call.h"
#include "vector.h"

typedef struct {
  const real *values;
  const int32_t *indices, *offsets; /* NULL if the rows are dense. */
  size_t columns;
  double one;
} Rows;

typedef struct {
  const real *values;
  const int32_t *indices;
  size_t length;
} Row;

INLINE Rows rows_of(char *arena, const Linear *s) {
  return (Rows){AT(real, s->values), s->indices ? AT(int32_t, s->indices) : NULL, AT(int32_t, s->offsets), s->columns, s->one};
}

INLINE Row row_of(Rows x, size_t i) {
  if (!x.indices) return (Row){x.values + i * x.columns, NULL, x.columns};
  const size_t start = x.offsets[i];
  return (Row){x.values + start, x.indices + start, x.offsets[i + 1] - start};
}

/* Asks for the rows that come later in a list. The processor follows a long row by itself once it has begun. */
enum { AHEAD = 4, FETCHED_VALUES = 96 };
INLINE void fetch_ahead(Rows x, const int32_t *list, size_t k, size_t count) {
  if (k + 2 * AHEAD >= count) return;
  if (x.indices) __builtin_prefetch(x.offsets + list[k + 2 * AHEAD]);
  const Row row = row_of(x, list[k + AHEAD]);
  for (size_t j = 0; j < row.length && j < FETCHED_VALUES; j += 16) {
    const size_t last = j + 15 < row.length ? j + 15 : row.length - 1;
    __builtin_prefetch(row.values + j);
    __builtin_prefetch(row.values + (j + last) / 2);
    __builtin_prefetch(row.values + last);
    if (x.indices) __builtin_prefetch(row.indices + j), __builtin_prefetch(row.indices + last);
  }
}

#define VALUE(k) (squares ? (double)row.values[k] * row.values[k] : (double)row.values[k])

INLINE double dot(Row row, const double *w, int squares) {
  size_t k = 0;
  double rest = 0;
  if (row.indices) {
    double a = 0, b = 0, c = 0;
    for (; k + 4 <= row.length; k += 4) {
      a += VALUE(k) * w[row.indices[k]];
      b += VALUE(k + 1) * w[row.indices[k + 1]];
      c += VALUE(k + 2) * w[row.indices[k + 2]];
      rest += VALUE(k + 3) * w[row.indices[k + 3]];
    }
    for (; k < row.length; k++) rest += VALUE(k) * w[row.indices[k]];
    return (a + b) + (c + rest);
  }
  double sum[8] = {0};
  for (; k + 8 <= row.length; k += 8) {
    for (int j = 0; j < 8; j++) sum[j] += VALUE(k + j) * w[k + j];
  }
  for (; k < row.length; k++) rest += VALUE(k) * w[k];
  return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7])) + rest;
}

/* Where loads may not pass a store of unknown address, each store would hold up the next index. So a batch reads
 * everything before it writes anything, which is sound because a row has no column twice. */
#define ADD_BATCH(size)                                                                       \
  {                                                                                           \
    size_t at[size];                                                                          \
    double sum[size];                                                                         \
    UNROLLED for (int j = 0; j < size; j++) at[j] = row.indices[k + j];                       \
    UNROLLED for (int j = 0; j < size; j++) sum[j] = w[at[j]] + factor * VALUE(k + j);        \
    UNROLLED for (int j = 0; j < size; j++) w[at[j]] = sum[j];                                \
    k += size;                                                                                \
  }

INLINE void add(Row row, double *restrict w, double factor, int squares) {
  size_t k = 0;
  if (row.indices) {
    while (k + 8 <= row.length) ADD_BATCH(8)
    if (k + 4 <= row.length) ADD_BATCH(4)
    if (k + 2 <= row.length) ADD_BATCH(2)
    if (k < row.length) ADD_BATCH(1)
  } else {
    for (; k < row.length; k++) w[k] += factor * VALUE(k);
  }
}

INLINE void score_rows(char *arena, const Linear *s, Rows x, int squares) {
  const int32_t *list = s->list ? AT(int32_t, s->list) : NULL;
  const double *w = AT(double, s->w), intercept = x.one * w[x.columns];
  double *out = AT(double, s->numbers);
  for (size_t k = 0, count = s->count; k < count; k++) {
    if (list) fetch_ahead(x, list, k, count);
    out[k] = intercept + dot(row_of(x, list ? (size_t)list[k] : k), w, squares);
  }
}

INLINE void add_rows(char *arena, const Linear *s, Rows x, int squares) {
  const int32_t *list = s->list ? AT(int32_t, s->list) : NULL;
  const double *factors = AT(double, s->numbers);
  double *w = AT(double, s->w), sum = 0;
  for (size_t k = 0, count = s->count; k < count; k++) {
    if (list) fetch_ahead(x, list, k, count);
    if (factors[k] == 0) continue;
    add(row_of(x, list ? (size_t)list[k] : k), w, factors[k], squares);
    sum += factors[k];
  }
  w[x.columns] += x.one * sum;
}

/* Columns ascend within a row, so each value meets those up to itself in the lower triangle. */
SEPARATE void add_outer_products(char *arena, const Linear *s, Rows x) {
  const int32_t *list = AT(int32_t, s->list);
  const size_t side = x.columns + 1;
  double *out = AT(double, s->w);
  for (size_t k = 0, count = s->count; k < count; k++) {
    fetch_ahead(x, list, k, count);
    const Row row = row_of(x, list[k]);
    const double factor = AT(double, s->numbers)[k];
    for (size_t j = 0; j < row.length; j++) {
      if (row.values[j] == 0) continue;
      const size_t column = row.indices ? (size_t)row.indices[j] : j;
      add((Row){row.values, row.indices, j + 1}, out + column * side, factor * row.values[j], 0);
    }
    if (x.one == 0) continue;
    add(row, out + x.columns * side, factor, 0);
    out[side * side - 1] += factor;
  }
}

/* Fisher and Yates's shuffle, on the high half of Knuth's 64-bit congruential generator. */
static void shuffle(int32_t *list, size_t count, uint64_t state) {
  for (size_t k = count; k > 1; k--) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    const size_t other = (state >> 32) * k >> 32;
    const int32_t row = list[other];
    list[other] = list[k - 1];
    list[k - 1] = row;
  }
}

typedef struct {
  size_t kept, moved, violators;
  double gap, squares;
} Tally;

/* Steps once on each listed row, and lists in `revisited`, which may be `list`, those that moved far.
 * `LinearDescent` in @svmlab/engine states the problem. */
SEPARATE Tally visit(char *arena, const Linear *s, Rows x, int32_t *list, size_t count, double drop_above) {
  int32_t *revisited = AT(int32_t, s->revisited);
  double *w = AT(double, s->w), *beta = AT(double, s->beta);
  const double *records = AT(double, s->records);
  const double epsilon = s->epsilon, revisit_above = s->revisitAbove, skip_below = s->skipBelow;
  const double intercept_rate = s->interceptRate;
  const int regression = s->regression != 0, squared = s->squaredLoss != 0;
  double gap = 0, squares = 0;
  size_t kept = 0, moved = 0, violators = 0;
  shuffle(list, count, s->seed + s->visits);
  for (size_t k = 0; k < count; k++) {
    fetch_ahead(x, list, k, count);
    if (k + AHEAD < count) {
      __builtin_prefetch(records + 4 * (size_t)list[k + AHEAD]);
      __builtin_prefetch(beta + list[k + AHEAD]);
    }
    const size_t i = list[kept++] = list[k];
    const Row row = row_of(x, i);
    const double y = records[4 * i], cost = records[4 * i + 1], stiffness = records[4 * i + 2];
    const double old = beta[i], size = __builtin_fabs(old);
    const double error = y - (x.one * w[x.columns] + dot(row, w, 0));
    const double excess = (regression ? __builtin_fabs(error) : y * error) - epsilon;
    const double outward = (old > 0 ? error : -error) - epsilon;
    const double violation = old == 0       ? excess
                             : squared      ? __builtin_fabs(outward - size / (2 * cost))
                             : size == cost ? -outward
                                            : __builtin_fabs(outward);
    if (violation <= 0) {
      if (violation < -drop_above) kept--;
      continue;
    }
    const double loss = excess > 0 ? excess : 0;
    gap += (squared ? cost * loss * loss + old * old / (4 * cost) : cost * loss) - old * error + epsilon * size;
    squares += violation * violation;
    violators++;
    if (violation < skip_below) continue;

    const double pull = error + stiffness * old, sign = regression ? (pull < 0 ? -1 : 1) : y;
    const double reach = sign * pull - epsilon;
    /* An empty row has no stiffness: its step is infinite, and ends at the bound. */
    const double step = reach > 0 ? reach / (squared ? stiffness + 0.5 / cost : stiffness) : 0;
    beta[i] = sign * (squared || step < cost ? step : cost);
    add(row, w, beta[i] - old, 0);
    w[x.columns] += intercept_rate * (beta[i] - old);
    if (__builtin_fabs(beta[i] - old) * stiffness > revisit_above) revisited[moved++] = i;
  }
  return (Tally){kept, moved, violators, gap, squares};
}

static void sweep_coordinates(char *arena, Linear *s, Rows x) {
  const Tally all = visit(arena, s, x, AT(int32_t, s->list), s->count, s->dropAbove);
  s->visits = s->count;
  for (size_t turn = 0, count = all.moved; turn < MOST_REVISITS && count > 1 && s->visits < 2 * s->count; turn++) {
    const Tally again = visit(arena, s, x, AT(int32_t, s->revisited), count, __builtin_inf());
    s->visits += count;
    count = again.moved;
  }
  s->count = all.kept;
  s->gap = all.gap;
  s->meanSquare = all.violators ? all.squares / all.violators : 0;
}

/* A float32 for each of the joint classes. */
typedef float floats __attribute__((vector_size(BYTES), aligned(4), may_alias));
enum { PARTS = 4 * JOINT_CLASSES / BYTES };
typedef union {
  floats part[PARTS];
  float of[JOINT_CLASSES];
} Joint;
#define EACH_PART UNROLLED for (int p = 0; p < PARTS; p++)

/* One sweep of a `JointDescent`. */
SEPARATE void sweep_classes(char *arena, const Linear *s, Rows x) {
  int32_t *list = AT(int32_t, s->list);
  Joint *w = AT(Joint, s->w), *shares = AT(Joint, s->beta);
  const Joint positives = *AT(Joint, s->positives);
  const float softness = s->squaredLoss ? 0.5f : 0, most = s->squaredLoss ? __builtin_inff() : 1;
  const float intercept_rate = s->interceptRate;
  const size_t count = s->count;
  shuffle(list, count, s->seed);
  for (size_t k = 0; k < count; k++) {
    fetch_ahead(x, list, k, count);
    const size_t i = list[k];
    const Row row = row_of(x, i);
    const double *record = AT(double, s->records) + 4 * i;
    const float label = record[0], cost = record[1], stiffness = record[1] * record[2];
    Joint even = w[x.columns], odd = {0}, share = shares[i], step;
    size_t j = 0;
    for (; j + 2 <= row.length; j += 2) {
      EACH_PART even.part[p] += (float)row.values[j] * w[row.indices[j]].part[p];
      EACH_PART odd.part[p] += (float)row.values[j + 1] * w[row.indices[j + 1]].part[p];
    }
    if (j < row.length) EACH_PART even.part[p] += (float)row.values[j] * w[row.indices[j]].part[p];
    int moves = 0;
    for (int c = 0; c < JOINT_CLASSES; c++) {
      const float y = positives.of[c] == label ? 1 : -1;
      const float old = share.of[c] > 0 ? (share.of[c] < most ? share.of[c] : most) : 0;
      share.of[c] = (1 - y * (even.of[c] + odd.of[c]) + stiffness * old) / (stiffness + softness);
      const float next = share.of[c] > 0 ? (share.of[c] < most ? share.of[c] : most) : 0;
      step.of[c] = y * cost * (next - old);
      moves |= next != old;
    }
    shares[i] = share;
    if (!moves) continue;
    for (j = 0; j < row.length; j++) {
      const float value = row.values[j];
      Joint *weights = w + row.indices[j];
      EACH_PART weights->part[p] += value * step.part[p];
    }
    EACH_PART w[x.columns].part[p] += intercept_rate * step.part[p];
  }
}

static void linear(char *arena, Linear *s, size_t operation) {
  const Rows x = rows_of(arena, s);
  if (operation == SCORE) score_rows(arena, s, x, 0);
  else if (operation == SCORE_SQUARES) score_rows(arena, s, x, 1);
  else if (operation == ADD) add_rows(arena, s, x, 0);
  else if (operation == ADD_SQUARES) add_rows(arena, s, x, 1);
  else if (operation == ADD_OUTER_PRODUCTS) add_outer_products(arena, s, x);
  else if (operation == SWEEP_COORDINATES) sweep_coordinates(arena, s, x);
  else sweep_classes(arena, s, x);
}
