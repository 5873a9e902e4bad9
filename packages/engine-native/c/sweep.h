/* The `sweep` routine: the kernel between one tile of targets and all the sources, stored or summed. */
#pragma once
#include "binary-tile.h"
#include "dense-tile.h"
#include "integer-tile.h"
#include "kernel.h"
#include "sparse-tile.h"
#include "wide-tile.h"

/* The `stage` routine: lays out TILE sources, once for all the tiles that will meet them. */
static void stage(char *arena, const Sweep *s, size_t chunk, char *scratch) {
  for (size_t first = chunk * TILE; first < s->sourceCount && first < (chunk + 1) * TILE; first += GROUP) {
    if (s->form == WIDE) WITH_INTEGERS(s, stage_integers(arena, s, first), stage_wide(arena, s, first, (real *)scratch));
    else if (s->form == DENSE) stage_dense(arena, s, first);
  }
}

/* One output: a group is summed in the working precision, and groups in float64. */
SEPARATE void add_group(const real *values, const double *coefficients, size_t count, double *out) {
  real sums[TILE];
  for (size_t lane = 0; lane < TILE; lane += STRIP * LANES) {
    vec sum[STRIP] = {0};
    for (size_t j = 0; j < count; j++) {
      UNROLLED for (int v = 0; v < STRIP; v++) sum[v] += V(values + j * TILE + lane + v * LANES) * (real)coefficients[j];
    }
    UNROLLED for (int v = 0; v < STRIP; v++) V(sums + lane + v * LANES) = sum[v];
  }
  for (size_t lane = 0; lane < TILE; lane++) out[lane] += sums[lane];
}

/* Several outputs: each source adds to those for which it has a coefficient. */
SEPARATE void scatter_group(char *arena, const Sweep *s, const real *restrict values, size_t first, size_t count, double *restrict out) {
  const int32_t *offsets = AT(int32_t, s->coefficientOffsets) + first, *outputs = AT(int32_t, s->coefficientOutputs);
  for (size_t j = 0; j < count; j++) {
    for (size_t k = offsets[j]; k < (size_t)offsets[j + 1]; k++) {
      const double coefficient = AT(double, s->coefficients)[k];
      double *sums = out + (size_t)outputs[k] * TILE;
      for (size_t lane = 0; lane < TILE; lane++) sums[lane] += coefficient * values[j * TILE + lane];
    }
  }
}

SEPARATE void store_group(char *arena, const Sweep *s, const real *values, size_t first, size_t count, size_t tile, size_t rows) {
  const size_t stride = s->stride;
  real *out = AT(real, s->out);
  for (size_t j = 0; j < count; j++) {
    real *to = out + (s->slots ? (size_t)AT(int32_t, s->slots)[first + j] : first + j) * stride + tile * TILE;
    UNROLLED for (size_t lane = 0; lane < TILE; lane += LANES) V(to + lane) = V(values + j * TILE + lane);
  }
  if (!s->mirror || first >= tile * TILE) return;
  for (size_t lane = 0; lane < rows; lane++) {
    UNROLLED for (size_t j = 0; j < GROUP; j++) out[(tile * TILE + lane) * stride + first + j] = values[j * TILE + lane];
  }
}

static void sweep(char *arena, const Sweep *s, size_t chunk, char *scratch) {
  const size_t tile = chunk + (size_t)s->firstTile;
  const size_t left = (size_t)s->targetCount - tile * TILE, rows = left < TILE ? left : TILE;
  const size_t sources = s->mirror ? tile * TILE + rows : s->sourceCount;
  const int32_t *targets = AT(int32_t, s->targets) + tile * TILE;
  const int form = s->form, binary = form == SPARSE && s->unit != 0, skips = s->cutoff != 0;
  const real cutoff = s->cutoff;
  real *values = (real *)scratch;
  scratch += GROUP * TILE * sizeof(double);

  DenseTile dense = {0};
  SparseTile sparse = {0};
  WideTile wide = {0};
  if (form == WIDE) WITH_INTEGERS(s, load_integers, load_wide)(arena, s, targets, rows, scratch, &wide);
  else if (binary) load_binary(arena, s, targets, rows, scratch, &sparse);
  else if (form == SPARSE) load_sparse(arena, s, targets, rows, scratch, &sparse);
  else load_dense(arena, s, targets, rows, scratch, &dense);

  const real *staged = AT(real, s->staged), *boxes = AT(real, s->boxes);
  double *sums = AT(double, s->out) + tile * TILE * (size_t)s->outputs;
  for (size_t first = 0; first < sources; first += GROUP) {
    const size_t count = sources - first < GROUP ? sources - first : GROUP;
    const int32_t *group = AT(int32_t, s->sources) + first;
    if (form == WIDE) WITH_INTEGERS(s, integer_group, wide_group)(arena, s, &wide, first, count, values);
    else if (binary) binary_group(arena, s, &sparse, group, count, values);
    else if (form == SPARSE) sparse_group(arena, s, &sparse, group, count, values);
    else if (skips && box_distance(&dense, boxes + first / GROUP * 2 * dense.box) > cutoff) continue;
    else dense_group(&dense, staged + first * dense.columns, count, values);
    if (form == SPARSE && s->kernel == LAPLACIAN) mend_short_distances(arena, s, targets, rows, group, count, values);
    apply_kernel(s, values, count * TILE);

    if (s->outputs == 0) store_group(arena, s, values, first, count, tile, rows);
    else if (s->coefficientOffsets) scatter_group(arena, s, values, first, count, sums);
    else add_group(values, AT(double, s->coefficients) + first, count, sums);
  }
  if (form == SPARSE) unload_sparse(arena, s, targets, rows, &sparse);
}
