/* The SWEEP routine: the kernel between one tile of targets and all the sources, stored or summed. */
#pragma once
#include "dense-tile.h"
#include "kernel.h"
#include "sparse-tile.h"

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

static void sweep(char *arena, const Sweep *s, size_t tile, char *scratch) {
  const size_t left = (size_t)s->targetCount - tile * TILE, rows = left < TILE ? left : TILE, sources = s->sourceCount;
  const int32_t *targets = AT(int32_t, s->targets) + tile * TILE;
  const int is_sparse = s->sparse != 0, skips = s->cutoff != 0;
  const real cutoff = s->cutoff;
  real *values = (real *)scratch;
  scratch += GROUP * TILE * sizeof(double);

  DenseTile dense = {0};
  SparseTile sparse = {0};
  if (is_sparse) load_sparse(arena, s, targets, rows, scratch, &sparse);
  else load_dense(arena, s, targets, rows, scratch, &dense);

  const real *staged = AT(real, s->staged), *boxes = AT(real, s->boxes);
  for (size_t first = 0; first < sources; first += GROUP) {
    const size_t count = sources - first < GROUP ? sources - first : GROUP;
    if (is_sparse) sparse_group(arena, s, &sparse, AT(int32_t, s->sources) + first, count, values);
    else if (skips && box_distance(&dense, boxes + first / GROUP * 2 * dense.box) > cutoff) continue;
    else dense_group(&dense, staged + first * dense.columns, count, values);
    apply_kernel(s, values, count * TILE);

    double *sums = AT(double, s->out) + tile * TILE * (size_t)s->outputs;
    if (s->outputs == 0) {
      for (size_t j = 0; j < count; j++) {
        real *to = AT(real, s->out) + (first + j) * (size_t)s->stride + tile * TILE;
        UNROLLED for (size_t lane = 0; lane < TILE; lane += LANES) V(to + lane) = V(values + j * TILE + lane);
      }
    } else if (s->coefficientOffsets) scatter_group(arena, s, values, first, count, sums);
    else add_group(values, AT(double, s->coefficients) + first, count, sums);
  }
  if (is_sparse) unload_sparse(arena, s, targets, rows, &sparse);
}
