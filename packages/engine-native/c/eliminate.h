/* The `eliminate` routine: a Cholesky factor LLᵀ, and solves with it. Everything is a strip of TILE rows that lies column
 * by column, and so is a run of square tiles. */
#pragma once
#include "generated/call.h"
#include "vector.h"

enum { SQUARE = TILE * TILE, ACROSS = TILE / LANES, EACH = ACROSS < 8 ? ACROSS : 8 };

/* Adding this and taking it away turns a negligible value into 0, so that no product is denormal, which is slow. */
#define FLUSH BY_PRECISION(0x1p-20f, 0x1p-100)

INLINE void subtract_patch(real *out, const real *a, const real *b, int span) {
  vec sum[4][4] = {0};
  _Pragma("GCC unroll 4") for (size_t c = 0; c < SQUARE; c += TILE) {
    UNROLLED for (int r = 0; r < 4; r++) {
      UNROLLED for (int v = 0; v < span; v++) sum[r][v] += V(a + c + v * LANES) * b[c + r];
    }
  }
  UNROLLED for (int r = 0; r < 4; r++) {
    UNROLLED for (int v = 0; v < span; v++) V(out + r * TILE + v * LANES) -= sum[r][v];
  }
}

/* out −= abᵀ, over so many tiles of both. */
SEPARATE void subtract_products(real *out, const real *a, const real *b, size_t tiles) {
  /* AVX2 has 16 registers and the others 32. */
  const int span = BYTES == 32 ? 3 : 4, rest = ACROSS % span;
  for (; tiles > 0; tiles--, a += SQUARE, b += SQUARE) {
    for (size_t r = 0; r < TILE; r += 4) {
      for (size_t k = r * TILE; k < (r + 4) * TILE; k += 64 / sizeof(real)) {
        __builtin_prefetch(a + SQUARE + k, 0, 2);
        __builtin_prefetch(b + SQUARE + k, 0, 2);
      }
      size_t lane = 0;
      for (; lane + span * LANES <= TILE; lane += span * LANES) subtract_patch(out + r * TILE + lane, a + lane, b + r, span);
      if (rest) subtract_patch(out + r * TILE + lane, a + lane, b + r, rest);
    }
  }
}

/* x ← x L⁻ᵀ for a diagonal tile L. If x is that tile itself, this factors it. A pivot under the floor is rounding error,
 * or the matrix is not definite: a huge one in its place holds that variable still. */
SEPARATE void divide_tile(real *x, const real *diagonal, real floor) {
  for (size_t c = 0; c < TILE; c++) {
    real *column = x + c * TILE;
    for (size_t lane = 0; lane < TILE; lane += EACH * LANES) {
      vec sum[EACH] = {0};
      for (size_t k = 0; k < c; k++) {
        UNROLLED for (int v = 0; v < EACH; v++) sum[v] += V(x + k * TILE + lane + v * LANES) * diagonal[k * TILE + c];
      }
      UNROLLED for (int v = 0; v < EACH; v++) V(column + lane + v * LANES) -= sum[v];
    }
    real root = diagonal[c * TILE + c];
    if (x == diagonal) {
      root = root >= floor ? square_root(splat(root))[0] : BY_PRECISION(1e15f, 1e100);
      for (size_t lane = 0; lane < c; lane++) column[lane] = 0;
    }
    const real inverse = 1 / root;
    for (size_t lane = 0; lane < TILE; lane += LANES) V(column + lane) = V(column + lane) * inverse + FLUSH - FLUSH;
    if (x == diagonal) column[c] = root;
  }
}

INLINE real *factor_strip(char *arena, const Elimination *e, size_t i) { return AT(real, e->factor) + i * (i + 1) / 2 * SQUARE; }
INLINE real *side_strip(char *arena, const Elimination *e, size_t s) { return AT(real, e->sides) + s * (size_t)e->sideTiles * SQUARE; }

/* Finishes tile j of a strip, given its tiles from `start` up to j, and strip j of the factor. */
INLINE void finish_tile(char *arena, const Elimination *e, real *strip, size_t start, size_t j) {
  const real *pivots = factor_strip(arena, e, j);
  subtract_products(strip + j * SQUARE, strip + start * SQUARE, pivots + start * SQUARE, j - start);
  divide_tile(strip + j * SQUARE, pivots + j * SQUARE, e->floor);
}

INLINE real dot_lanes(const real *a, const real *b) {
  vec sum[2] = {0};
  UNROLLED for (int v = 0; v < ACROSS; v++) sum[v % 2] += V(a + v * LANES) * V(b + v * LANES);
  return total(sum[0] + sum[1]);
}

/* z ← L⁻¹z. */
SEPARATE void substitute_forward(char *arena, const Elimination *e, real *z) {
  for (size_t i = 0; i < e->tiles; i++) {
    const real *strip = factor_strip(arena, e, i);
    for (size_t lane = 0; lane < TILE; lane += EACH * LANES) {
      vec sum[EACH] = {0};
      for (size_t c = 0; c < i * TILE; c++) {
        UNROLLED for (int v = 0; v < EACH; v++) sum[v] += V(strip + c * TILE + lane + v * LANES) * z[c];
      }
      UNROLLED for (int v = 0; v < EACH; v++) V(z + i * TILE + lane + v * LANES) -= sum[v];
    }
    for (size_t c = i * TILE; c < (i + 1) * TILE; c++) {
      const real solved = z[c] / strip[c * TILE + c % TILE];
      for (size_t lane = 0; lane < TILE; lane += LANES) V(z + i * TILE + lane) -= V(strip + c * TILE + lane) * solved;
      z[c] = solved;
    }
  }
}

/* z ← L⁻ᵀz. */
SEPARATE void substitute_back(char *arena, const Elimination *e, real *z) {
  for (size_t i = e->tiles; i-- > 0;) {
    const real *strip = factor_strip(arena, e, i);
    real solved[TILE] = {0};
    for (size_t lane = TILE; lane-- > 0;) {
      const size_t c = i * TILE + lane;
      z[c] = solved[lane] = (z[c] - dot_lanes(strip + c * TILE, solved)) / strip[c * TILE + lane];
    }
    for (size_t c = 0; c < i * TILE; c++) z[c] -= dot_lanes(strip + c * TILE, solved);
  }
}

INLINE size_t later(size_t a, size_t b) { return a > b ? a : b; }

/* The highest chunks are taken first, and so have the first strips, which are the most work. */
static void eliminate(char *arena, const Elimination *e, size_t chunk) {
  const size_t from = e->from, tiles = e->tiles, done = e->done, i = (size_t)e->to - 1 - chunk;
  const int32_t *starts = AT(int32_t, e->starts);
  if (e->operation == FACTOR) {
    /* The column of tiles before `from`, and with it the next diagonal tile. New strips first catch up on the old columns. */
    for (size_t j = from == done ? 0 : from - 1; j < from; j++) finish_tile(arena, e, factor_strip(arena, e, i), 0, j);
    if (i == from) finish_tile(arena, e, factor_strip(arena, e, i), 0, i);
  } else if (e->operation == FORWARD) {
    for (size_t j = later(starts[i], done); j < tiles; j++) finish_tile(arena, e, side_strip(arena, e, i), starts[i], j);
  } else if (e->operation == INNER_PRODUCTS) {
    /* Between strip `from` and strip `chunk`. */
    const size_t start = later(later(starts[from], starts[chunk]), done);
    real *out = AT(real, e->out) + (from * (from + 1) / 2 + chunk) * SQUARE;
    subtract_products(out, side_strip(arena, e, from) + start * SQUARE, side_strip(arena, e, chunk) + start * SQUARE, tiles - start);
  } else {
    substitute_forward(arena, e, AT(real, e->out));
    substitute_back(arena, e, AT(real, e->out));
  }
}
