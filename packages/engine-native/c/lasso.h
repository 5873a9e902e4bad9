/* Coordinate descent on least squares with an L1 penalty. `linear-lasso.ts` in @svmlab/engine states the problem. */
#pragma once
#include "linear.h"

typedef struct {
  double weight, slope, curvature, price, column, start;
} Term;

INLINE Row column_of(char *arena, const Linear *s, Rows x, const Term *term) {
  const size_t start = term->start;
  if (!x.indices || term->column == x.columns) return (Row){AT(real, s->cells) + start, NULL, s->cellRowCount};
  const size_t end = AT(int32_t, s->cursors)[(size_t)term->column];
  return (Row){AT(real, s->cells) + start, AT(int32_t, s->cellRows) + start, end - start};
}

/* Copies the terms' columns out of the listed rows, each row times its number. */
SEPARATE void gather_columns(char *arena, const Linear *s, Rows x) {
  const int32_t *list = AT(int32_t, s->list), *chosen = AT(int32_t, s->revisited);
  const double *roots = AT(double, s->numbers);
  int32_t *cursors = AT(int32_t, s->cursors), *cell_rows = AT(int32_t, s->cellRows);
  real *cells = AT(real, s->cells);
  Term *terms = AT(Term, s->records);
  const size_t rows = s->cellRowCount, last = (size_t)s->count - 1;
  for (size_t k = 0; k < rows && x.indices; k++) {
    fetch_ahead(x, list, k, rows);
    const Row row = row_of(x, list[k]);
    /* Which columns are wanted cannot be predicted, so bits say which. All look-ups come before the stores. */
    for (size_t first = 0; first < row.length; first += 64) {
      int32_t places[64];
      uint64_t wanted = 0;
      for (size_t j = row.length - first < 64 ? row.length - first : 64; j-- > 0;) {
        places[j] = cursors[row.indices[first + j]];
        wanted = 2 * wanted + (places[j] >= 0);
      }
      for (; wanted; wanted &= wanted - 1) {
        const size_t j = __builtin_ctzll(wanted), at = places[j];
        cursors[row.indices[first + j]] = at + 1;
        cells[at] = roots[k] * row.values[first + j];
        cell_rows[at] = k;
      }
    }
  }
  /* Sixteen rows at a time, so that each column is written by the cache line. */
  for (size_t first = 0; first < rows && !x.indices; first += 16) {
    const size_t end = first + 16 < rows ? first + 16 : rows;
    for (size_t p = 0; p < last; p++) {
      const real *from = x.values + chosen[p];
      for (size_t k = first; k < end; k++) cells[p * rows + k] = roots[k] * from[list[k] * x.columns];
    }
  }
  for (size_t k = 0; k < rows; k++) cells[(size_t)terms[last].start + k] = roots[k] * x.one;
  for (size_t p = 0; p <= last; p++) {
    const Row column = column_of(arena, s, x, terms + p);
    double sum[8] = {0};
    size_t k = 0;
    for (; k + 8 <= column.length; k += 8) {
      for (int j = 0; j < 8; j++) sum[j] += (double)column.values[k + j] * column.values[k + j];
    }
    for (; k < column.length; k++) sum[0] += (double)column.values[k] * column.values[k];
    for (int j = 0; j < 8; j++) terms[p].curvature += sum[j];
  }
}

SEPARATE void sweep_terms(char *arena, Linear *s, Rows x) {
  int32_t *list = AT(int32_t, s->list);
  double *residual = AT(double, s->w), violations = 0, visits = 0;
  size_t kept = 0;
  shuffle(list, s->count, s->seed);
  for (size_t k = 0, count = s->count; k < count; k++) {
    Term *term = AT(Term, s->records) + (list[kept++] = list[k]);
    const Row column = column_of(arena, s, x, term);
    const double old = term->weight, price = term->price, slope = term->slope + dot(column, residual, 0);
    const double violation = old == 0 ? __builtin_fabs(slope) - price : __builtin_fabs(slope + (old > 0 ? price : -price));
    visits += column.length;
    if (violation < -s->dropAbove) kept--;
    if (!(violation > 0)) continue;
    violations += violation;
    const double pull = term->curvature * old - slope;
    term->weight = pull > price ? old - (slope + price) / term->curvature : pull < -price ? old - (slope - price) / term->curvature : 0;
    add(column, residual, term->weight - old, 0);
  }
  s->count = kept;
  s->gap = violations;
  s->visits = visits;
}

static void lasso(char *arena, Linear *s, size_t operation) {
  if (operation == GATHER_COLUMNS) gather_columns(arena, s, rows_of(arena, s));
  else sweep_terms(arena, s, rows_of(arena, s));
}
