/* Sparse tiles: TILE target rows, indexed by the columns that they use, against sources left as CSR rows. A column that
 * several targets share is spread out over all the lanes. One that only one or two have lists them. */
#pragma once
#include "generated/call.h"
#include "vector.h"

/* The second value is 0 if there is only one. */
typedef struct {
  int32_t lanes[2];
  real values[2];
} RareColumn;

typedef struct {
  int32_t *slots; /* A column's place in the panel, or minus its place among the rare. Between tiles all are 0. */
  real *panel;    /* Place 0 is all zeros. */
  RareColumn *rare; /* None if there are few columns. */
  size_t entries;
  real norms[TILE];
} SparseTile;

/* What every kind of sparse tile begins with. Gives the scratch area that is left. */
static char *begin_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, SparseTile *t) {
  const int32_t *offsets = AT(int32_t, s->offsets);
  t->slots = (int32_t *)scratch;
  for (size_t lane = 0; lane < count; lane++) {
    t->entries += offsets[rows[lane] + 1] - offsets[rows[lane]];
    /* For a kernel of distance the values are scaled so that u·v − norm(u) − norm(v) is the exponent. */
    t->norms[lane] = AT(double, s->norms)[rows[lane]];
  }
  return scratch + ((size_t)s->columns + 15) / 16 * 64;
}

/* With no more columns than this, all are spread out: the panel is small anyway. */
#define FEW_COLUMNS 512

SEPARATE void load_sparse(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, SparseTile *restrict t) {
  const double *values = AT(double, s->values);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  RareColumn *rare = (RareColumn *)begin_sparse(arena, s, rows, count, scratch, t);
  real *panel = t->panel = (real *)(rare + ((t->entries < s->columns ? t->entries : (size_t)s->columns) / 8 + 1) * 8);
  const int listing = s->columns > FEW_COLUMNS;
  t->rare = listing ? rare : NULL;
  UNROLLED for (size_t i = 0; i < TILE; i += LANES) V(panel + i) = splat(0);
  for (int32_t lane = 0, rares = 0, shared = 0; (size_t)lane < count; lane++) {
    for (size_t k = offsets[rows[lane]], end = offsets[rows[lane] + 1]; k < end; k++) {
      int32_t *slot = t->slots + indices[k];
      if (*slot > 0) {
        panel[(size_t)*slot * TILE + lane] = values[k];
      } else if (listing && *slot == 0) {
        *slot = -++rares;
        rare[rares] = (RareColumn){{lane, lane ^ 1}, {values[k], 0}};
      } else if (listing && rare[-*slot].values[1] == 0) {
        rare[-*slot].lanes[1] = lane;
        rare[-*slot].values[1] = values[k];
      } else {
        real *column = panel + (size_t)++shared * TILE;
        UNROLLED for (size_t i = 0; i < TILE; i += LANES) V(column + i) = splat(0);
        for (int e = 0; e < 2 && listing; e++) column[rare[-*slot].lanes[e]] = rare[-*slot].values[e];
        column[lane] = values[k];
        *slot = shared;
      }
    }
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

/* A source's values are taken this many at a time, with a bit for each. */
#define BATCH 64

/* −χ² is Σ 4uv/(u + v) − Σu − Σv. With the values scaled, uv/(u + v) takes the place of a product. No stored z is 0. */
#define COMBINED(u, z) (ratios ? (u) * ((z) / ((u) + (z))) : (u) * (z))

/* Adds columns of the panel, each combined with its value. `steps` is the head of a loop in which `slot` and `value` hold. */
#define ADD_SHARED(steps, slot, value)                                           \
  for (size_t lane = 0; lane < TILE; lane += STRIP * LANES) {                    \
    vec sum[STRIP];                                                              \
    UNROLLED for (int v = 0; v < STRIP; v++) sum[v] = V(out + lane + v * LANES); \
    steps {                                                                      \
      const real *u = panel + (size_t)(slot) * TILE + lane, z = value;           \
      UNROLLED for (int v = 0; v < STRIP; v++) {                                 \
        sum[v] += COMBINED(V(u + v * LANES), z);                                 \
      }                                                                          \
    }                                                                            \
    UNROLLED for (int v = 0; v < STRIP; v++) V(out + lane + v * LANES) = sum[v]; \
  }

/* Which kind a column is cannot be predicted, so bits say which, and nothing branches on it. Look-ups all come before
 * the stores that depend on them, so that their misses overlap. */
INLINE void add_batch(const SparseTile *t, const int32_t *indices, const double *values, size_t count, int ratios, real *out) {
  const real *panel = t->panel;
  int32_t slots[BATCH];
  uint64_t shared = 0, listed = 0;
  for (size_t k = count; k-- > 0;) {
    slots[k] = t->slots[indices[k]];
    shared = 2 * shared + (slots[k] > 0);
    listed = 2 * listed + (slots[k] < 0);
  }
  RareColumn found[BATCH];
  real factors[BATCH];
  size_t lists = 0;
  for (; listed; listed &= listed - 1, lists++) {
    found[lists] = t->rare[-slots[__builtin_ctzll(listed)]];
    factors[lists] = values[__builtin_ctzll(listed)];
  }
  ADD_SHARED(for (uint64_t left = shared; left; left &= left - 1), slots[__builtin_ctzll(left)], values[__builtin_ctzll(left)])
  for (size_t k = 0; k < lists; k++) {
    UNROLLED for (int i = 0; i < 2; i++) out[found[k].lanes[i]] += COMBINED(found[k].values[i], factors[k]);
  }
}

INLINE void combine_rows(char *arena, const Sweep *s, const SparseTile *t, const int32_t *rows, size_t count, int ratios, real *restrict out) {
  const double *values = AT(double, s->values), *norms = AT(double, s->norms);
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets), *slots = t->slots;
  const real *panel = t->panel;
  for (size_t j = 0; j < count; j++, out += TILE) {
    const size_t start = offsets[rows[j]], end = offsets[rows[j] + 1];
    UNROLLED for (size_t lane = 0; lane < TILE; lane += LANES) V(out + lane) = -(real)norms[rows[j]] - V(t->norms + lane);
    if (!t->rare) {
      ADD_SHARED(for (size_t k = start; k < end; k++), slots[indices[k]], values[k])
    } else {
      for (size_t k = start; k < end; k += BATCH) add_batch(t, indices + k, values + k, end - k < BATCH ? end - k : BATCH, ratios, out);
    }
  }
}

SEPARATE void sparse_group(char *arena, const Sweep *s, const SparseTile *t, const int32_t *rows, size_t count, real *restrict out) {
  if (s->distances == CHI_SQUARED) combine_rows(arena, s, t, rows, count, 1, out);
  else combine_rows(arena, s, t, rows, count, 0, out);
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
