/* Sparse tiles: TILE target rows, spread out over just the columns that they use, against sources left as CSR rows.
 * A kernel value then costs the source's non-zeros. */
#pragma once
#include "generated/call.h"
#include "vector.h"

typedef struct {
  int32_t *slots; /* A column's place in the panel. Place 0 is all zeros, and between tiles every column has it. */
  real *panel;
  size_t used, entries;
  real norms[TILE];
} SparseTile;

INLINE size_t slot_for(SparseTile *t, int32_t column) {
  if (__builtin_expect(t->slots[column] != 0, 1)) return t->slots[column];
  UNROLLED for (size_t i = 0; i < TILE; i += LANES) V(t->panel + t->used * TILE + i) = splat(0);
  return t->slots[column] = t->used++;
}

SEPARATE void load_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, SparseTile *restrict t) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  t->slots = (int32_t *)scratch;
  t->panel = (real *)(scratch + ((size_t)s->columns + 15) / 16 * 64);
  t->used = 1;
  for (size_t lane = 0; lane < TILE; lane++) t->panel[lane] = t->norms[lane] = 0;
  for (size_t lane = 0; lane < count; lane++) {
    size_t k = offsets[rows[lane]];
    const size_t end = offsets[rows[lane] + 1];
    t->entries += end - k;
    /* Looking four places up before storing to any keeps the look-ups from waiting on the stores. */
    for (; k + 4 <= end; k += 4) {
      size_t slot[4];
      UNROLLED for (int e = 0; e < 4; e++) slot[e] = slot_for(t, indices[k + e]);
      UNROLLED for (int e = 0; e < 4; e++) t->panel[slot[e] * TILE + lane] = values[k + e];
    }
    for (; k < end; k++) t->panel[slot_for(t, indices[k]) * TILE + lane] = values[k];
    /* For a kernel of distance the values are scaled so that u·v − norm(u) − norm(v) is the exponent. */
    t->norms[lane] = AT(double, s->norms)[rows[lane]];
  }
}

static void unload_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, SparseTile *t) {
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  if (s->columns < 16 * t->entries) {
    __builtin_memset(t->slots, 0, (size_t)s->columns * sizeof *t->slots);
    return;
  }
  for (size_t lane = 0; lane < count; lane++) {
    for (size_t k = offsets[rows[lane]], end = offsets[rows[lane] + 1]; k < end; k++) t->slots[indices[k]] = 0;
  }
}

/* Eight independent sums hide the latency of a multiply-add. */
#define STRIP (TILE / LANES < 8 ? TILE / LANES : 8)

/* Where rows share most of their columns, they are taken a part of each at a time: the same part of every row meets
 * much the same stretch of the panel, which then stays in the first-level cache. */
INLINE size_t part_count(const SparseTile *t) {
  const size_t parts = t->used * STRIP * BYTES / 24576 + 1;
  return t->entries / TILE >= 16 * parts ? parts : 1;
}

SEPARATE void sparse_group(char *arena, const Sweep *s, const SparseTile *t, const int32_t *rows, size_t count, real *out) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  const size_t parts = part_count(t), share = 65536 / parts;
  for (size_t lane = 0; lane < TILE; lane += STRIP * LANES) {
    for (size_t part = 0; part < parts; part++) {
      for (size_t j = 0; j < count; j++) {
        const size_t start = offsets[rows[j]], length = offsets[rows[j] + 1] - start;
        const size_t end = start + (part + 1 == parts ? length : length * share * (part + 1) >> 16);
        const real norm = AT(double, s->norms)[rows[j]];
        vec sum[STRIP];
        UNROLLED for (int v = 0; v < STRIP; v++) {
          if (part == 0) sum[v] = -norm - V(t->norms + lane + v * LANES);
          else sum[v] = V(out + j * TILE + lane + v * LANES);
        }
        for (size_t k = start + (length * share * part >> 16); k < end; k++) {
          const real *u = t->panel + (size_t)t->slots[indices[k]] * TILE + lane, z = values[k];
          UNROLLED for (int v = 0; v < STRIP; v++) sum[v] += V(u + v * LANES) * z;
        }
        UNROLLED for (int v = 0; v < STRIP; v++) V(out + j * TILE + lane + v * LANES) = sum[v];
      }
    }
  }
}

/* −‖u − v‖² from differences. The rows' columns must ascend. */
static double merged_distance(char *arena, const Sweep *s, size_t u, size_t v) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  double sum = 0;
  for (int32_t a = offsets[u], b = offsets[v]; a < offsets[u + 1] || b < offsets[v + 1];) {
    const int32_t left = a < offsets[u + 1] ? indices[a] : INT32_MAX, right = b < offsets[v + 1] ? indices[b] : INT32_MAX;
    const double difference = (left <= right ? values[a++] : 0) - (right <= left ? values[b++] : 0);
    sum += difference * difference;
  }
  return -sum / 2;
}

/* A root magnifies what the norms lost of a distance that is short beside them, so such distances are taken again. */
SEPARATE void mend_short_distances(char *arena, const Sweep *s, const int32_t *targets, size_t rows, const int32_t *sources,
                                   size_t count, real *out) {
  const double *norms = AT(double, s->norms);
  for (size_t j = 0; j < count; j++) {
    for (size_t lane = 0; lane < rows; lane++) {
      if (-16 * out[j * TILE + lane] > (real)(norms[sources[j]] + norms[targets[lane]])) continue;
      out[j * TILE + lane] = merged_distance(arena, s, sources[j], targets[lane]);
    }
  }
}
