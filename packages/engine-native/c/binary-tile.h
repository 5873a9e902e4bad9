/* Sparse tiles of rows whose values are all the same. A dot product is then a count, which takes a byte a lane. */
#pragma once
#include "sparse-tile.h"

/* No count passes 255, so words can add their bytes without carrying. */
typedef uint32_t counts __attribute__((vector_size(BYTES), may_alias));

SEPARATE void load_binary(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, SparseTile *t) {
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  char *panel = begin_sparse(arena, s, rows, count, scratch, t);
  int32_t *slots = t->slots;
  t->panel = (real *)panel;
  __builtin_memset(panel, 0, TILE);
  for (size_t lane = 0, used = 0; lane < count; lane++) {
    for (size_t k = offsets[rows[lane]], end = offsets[rows[lane] + 1]; k < end; k++) {
      int32_t *slot = slots + indices[k];
      if (*slot == 0) __builtin_memset(panel + (size_t)(*slot = ++used) * TILE, 0, TILE);
      panel[(size_t)*slot * TILE + lane] = 1;
    }
  }
}

SEPARATE void binary_group(char *arena, const Sweep *s, const SparseTile *t, const int32_t *rows, size_t count, real *restrict out) {
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets), *slots = t->slots;
  const counts *panel = (counts *)t->panel;
  const double *norms = AT(double, s->norms);
  const real unit = s->unit;
  enum { EACH = TILE / BYTES };
  counts sums[GROUP][EACH];
  for (size_t j = 0; j < count; j++) {
    counts sum[EACH] = {0};
    for (size_t k = offsets[rows[j]], end = offsets[rows[j] + 1]; k < end; k++) {
      UNROLLED for (int v = 0; v < EACH; v++) sum[v] += panel[(size_t)slots[indices[k]] * EACH + v];
    }
    UNROLLED for (int v = 0; v < EACH; v++) sums[j][v] = sum[v];
  }
  for (size_t j = 0; j < count; j++) {
    const real norm = norms[rows[j]];
    const uint8_t *shared = (uint8_t *)sums[j];
    for (size_t lane = 0; lane < TILE; lane++) out[j * TILE + lane] = (int32_t)shared[lane] * unit - (t->norms[lane] + norm);
  }
}
