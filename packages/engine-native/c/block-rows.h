/* A block's rows for SMO: stored beforehand, or computed from the staged sources when they are first wanted. */
#pragma once
#include "kernel.h"

/* K(source i, every source), or with i < 0 the diagonal. */
INLINE void compute_row(char *arena, const Sweep *s, ptrdiff_t i, int distances, real *out) {
  const size_t columns = s->columns, count = ((size_t)s->sourceCount + TILE - 1) / TILE * TILE;
  const real *staged = AT(real, s->staged), *own = i < 0 ? staged : staged + i / GROUP * GROUP * columns + i % GROUP;
  enum { EACH = GROUP / LANES, GROUPS = EACH < 8 ? 2 : 1 };
  for (size_t first = 0; first < s->sourceCount; first += GROUPS * GROUP) {
    vec sum[GROUPS * EACH] = {0};
    const real *u = staged + first * columns;
    for (size_t c = 0; c < columns; c++, u += GROUP) {
      UNROLLED for (int v = 0; v < GROUPS * EACH; v++) {
        const vec a = V(u + v / EACH * GROUP * columns + v % EACH * LANES);
        vec b = a;
        if (i >= 0) b = splat(own[c * GROUP]);
        if (distances == CHI_SQUARED) sum[v] -= chi_term(a, b);
        else if (distances) sum[v] -= (a - b) * (a - b);
        else sum[v] += a * b;
      }
    }
    UNROLLED for (int v = 0; v < GROUPS * EACH; v++) V(out + first + v * LANES) = sum[v];
  }
  apply_kernel(s, out, count);
}

SEPARATE void make_row(char *arena, const Descent *d, ptrdiff_t i, real *out) {
  const Sweep *s = AT(Sweep, d->sweep);
  if (i < 0) compute_row(arena, s, -1, s->distances != 0, out);
  else if (s->distances == CHI_SQUARED) compute_row(arena, s, i, CHI_SQUARED, out);
  else if (s->distances) compute_row(arena, s, i, EUCLIDEAN, out);
  else compute_row(arena, s, i, 0, out);
  if (d->slack) out[(size_t)d->slack] = 0;
}

/* Computed rows are packed together in the order that they were wanted. */
INLINE const real *block_row(char *arena, Descent *d, size_t i) {
  int32_t *place = AT(int32_t, d->places) + i;
  if (*place < 0) {
    *place = d->stored++;
    make_row(arena, d, i, AT(real, d->block) + *place * (size_t)d->stride);
  }
  return AT(real, d->block) + *place * (size_t)d->stride;
}
