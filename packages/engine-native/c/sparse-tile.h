/* Sparse tiles: TILE target rows, spread out over just the columns that they use, against sources left as CSR rows.
 * A kernel value then costs the source's non-zeros. */
#pragma once
#include "call.h"
#include "vector.h"

typedef struct {
  int32_t *slots; /* A column's place in the panel. Place 0 is all zeros, and between tiles every column has it. */
  real *panel;
  real norms[TILE];
} SparseTile;

SEPARATE void load_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, SparseTile *t) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  t->slots = (int32_t *)scratch;
  t->panel = (real *)(scratch + ((size_t)s->columns + 15) / 16 * 64);
  size_t used = 1;
  for (size_t lane = 0; lane < TILE; lane++) t->panel[lane] = t->norms[lane] = 0;
  for (size_t lane = 0; lane < count; lane++) {
    for (size_t k = offsets[rows[lane]], end = offsets[rows[lane] + 1]; k < end; k++) {
      size_t slot = t->slots[indices[k]];
      if (slot == 0) {
        slot = t->slots[indices[k]] = used++;
        UNROLLED for (size_t i = 0; i < TILE; i += LANES) V(t->panel + slot * TILE + i) = splat(0);
      }
      t->panel[slot * TILE + lane] = values[k];
    }
    /* For the Gaussian kernel the values are scaled so that u·v − norm(u) − norm(v) is the exponent. */
    t->norms[lane] = AT(double, s->norms)[rows[lane]];
  }
}

static void unload_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, SparseTile *t) {
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  for (size_t lane = 0; lane < count; lane++) {
    for (size_t k = offsets[rows[lane]], end = offsets[rows[lane] + 1]; k < end; k++) t->slots[indices[k]] = 0;
  }
}

/* Eight independent sums hide the latency of a multiply-add. */
#define STRIP (TILE / LANES < 8 ? TILE / LANES : 8)

SEPARATE void sparse_group(char *arena, const Sweep *s, const SparseTile *t, const int32_t *rows, size_t count, real *out) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  for (size_t lane = 0; lane < TILE; lane += STRIP * LANES) {
    for (size_t j = 0; j < count; j++) {
      const real norm = AT(double, s->norms)[rows[j]];
      vec sum[STRIP];
      UNROLLED for (int v = 0; v < STRIP; v++) sum[v] = -norm - V(t->norms + lane + v * LANES);
      for (size_t k = offsets[rows[j]], end = offsets[rows[j] + 1]; k < end; k++) {
        const real *u = t->panel + (size_t)t->slots[indices[k]] * TILE + lane, z = values[k];
        UNROLLED for (int v = 0; v < STRIP; v++) sum[v] += V(u + v * LANES) * z;
      }
      UNROLLED for (int v = 0; v < STRIP; v++) V(out + j * TILE + lane + v * LANES) = sum[v];
    }
  }
}
