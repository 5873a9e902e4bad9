/* Wide tiles of rows that are whole multiples of one step, as pixels and counts are. A lane holds two int16 columns, so
 * an instruction does twice the work, and distances are exact. The layouts are those of wide tiles in float32. */
#pragma once
#include "wide-tile.h"

#if BITS == 32 && BYTES == 64 && defined(__AVX512BW__)
#define pair_products(a, b) ((bits)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))
#elif BITS == 32 && BYTES == 32 && defined(__AVX2__)
#define pair_products(a, b) ((bits)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#elif BITS == 32 && !defined(__aarch64__)
/* In plain notation, so that any processor can test any width. */
typedef uint32_t halves __attribute__((vector_size(BYTES)));
#define low_half(a) ((bits)((halves)(a) << 16) >> 16)
#define pair_products(a, b) (low_half(a) * low_half(b) + ((bits)(a) >> 16) * ((bits)(b) >> 16))
#endif

#ifndef pair_products
/* Where that would be no quicker than float32, no rows are packed, and float64 does not use them. */
static void pack_integers(char *arena, Sweep *s) { (void)arena, s->integers = 0; }
#define WITH_INTEGERS(s, integer_routine, float_routine) float_routine
#else
#define WITH_INTEGERS(s, integer_routine, float_routine) ((s)->integers ? integer_routine : float_routine)

/* In lanes. */
INLINE size_t pair_count(const Sweep *s) { return box_length(s) / 2; }
INLINE const column_number *integer_row(char *arena, const Sweep *s, size_t row) { return AT(column_number, s->integers) + row * pair_count(s); }

/* The `packIntegers` routine, for the first `sourceCount` rows. If they are not such rows, it sets `integers` to 0. */
SEPARATE void pack_integers(char *arena, Sweep *s) {
  const size_t columns = s->columns, length = box_length(s), rows = s->sourceCount;
  const int32_t *indices = s->indices ? AT(int32_t, s->indices) : NULL, *offsets = AT(int32_t, s->offsets);
  const double inverse = 1 / s->step, *doubles = AT(double, s->values);
  const float *singles = s->single ? AT(float, s->values) : NULL;
  for (size_t row = 0; row < rows; row++) {
    int16_t *to = AT(int16_t, s->integers) + row * length;
    const size_t start = indices ? (size_t)offsets[row] : row * columns, end = indices ? (size_t)offsets[row + 1] : start + columns;
    __builtin_memset(to, 0, 2 * length);
    int64_t norm = 0;
    int whole = 1;
    for (size_t k = start; k < end; k++) {
      const double steps = (singles ? singles[k] : doubles[k]) * inverse, size = __builtin_fabs(steps);
      const int32_t nearest = size < 32767 ? (int32_t)(steps + __builtin_copysign(0.5, steps)) : 0;
      /* Within float32's rounding. */
      whole &= __builtin_fabs(steps - nearest) <= 1.2e-7 * size;
      norm += nearest * nearest;
      to[indices ? (size_t)indices[k] : k - start] = nearest;
    }
    /* A distance is at most four times the larger norm, and must fit 31 bits. */
    if (!whole || norm >= 1 << 29) {
      s->integers = 0;
      return;
    }
    AT(int32_t, s->integerNorms)[row] = s->distances ? norm : 0;
  }
}

static void stage_integers(char *arena, const Sweep *s, size_t first) {
  const size_t length = pair_count(s), last = (size_t)s->sourceCount - 1;
  UNROLLED for (size_t b = 0; b < BUNDLES; b++) {
    const column_number *rows[MOST_BUNDLED];
    for (size_t r = 0, j = first + bundle_first(b); r < (size_t)bundle_size(b); r++, j++)
      rows[r] = integer_row(arena, s, AT(int32_t, s->sources)[j < last ? j : last]);
    column_number *entries = (column_number *)bundle_at(arena, s, first, b);
    size_t kept = 0;
    for (size_t c = 0; c < length; c++) {
      column_number *entry = entries + kept * (bundle_size(b) + 1), any = 0;
      entry[0] = c * WIDTH;
      UNROLLED for (int r = 0; r < bundle_size(b); r++) any |= entry[r + 1] = rows[r][c];
      kept += any != 0;
    }
    column_counts(arena, s, first)[b] = kept;
  }
}

/* The tile's `norms` are int32 here. */
SEPARATE void load_integers(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, WideTile *t) {
  const size_t length = pair_count(s);
  t->panel = (real *)scratch;
  t->rows = (count + WIDTH - 1) / WIDTH * WIDTH;
  for (size_t lane = 0; lane < t->rows; lane += 4) {
    const real *four[4];
    UNROLLED for (size_t r = 0; r < 4; r++) {
      const size_t row = rows[lane + r < count ? lane + r : count - 1];
      four[r] = (const real *)integer_row(arena, s, row);
      ((column_number *)t->norms)[lane + r] = AT(int32_t, s->integerNorms)[row];
    }
    interleave(four, length, t->panel + lane / WIDTH * WIDTH * length + lane % WIDTH);
  }
}

/* The targets' norms, the sources', and what turns a product into u·v or −‖u − v‖². */
typedef struct {
  const real *target_norms;
  const int32_t *source_norms;
  int doubled;
  real unit;
} Finish;

INLINE void multiply_integers(const real *strip, const column_number *entry, size_t columns, int size, const Finish *f, real *out) {
  bits sum[MOST_BUNDLED][SPAN] = {0};
  for (; columns > 0; columns--, entry += size + 1) {
    vec own[SPAN];
    UNROLLED for (int v = 0; v < SPAN; v++) own[v] = V(strip + entry[0] + v * LANES);
    UNROLLED for (int r = 0; r < size; r++) {
      UNROLLED for (int v = 0; v < SPAN; v++) sum[r][v] += pair_products(own[v], entry[r + 1] + (bits){0});
    }
  }
  UNROLLED for (int r = 0; r < size; r++) {
    UNROLLED for (int v = 0; v < SPAN; v++) {
      const bits exact = sum[r][v] * (1 + f->doubled) - (bits)V(f->target_norms + v * LANES) - f->source_norms[r];
      V(out + r * TILE + v * LANES) = __builtin_convertvector(exact, vec) * f->unit;
    }
  }
}

SEPARATE void multiply_five_integers(const real *strip, const column_number *entry, size_t columns, const Finish *f, real *out) {
  multiply_integers(strip, entry, columns, 5, f, out);
}

SEPARATE void multiply_six_integers(const real *strip, const column_number *entry, size_t columns, const Finish *f, real *out) {
  multiply_integers(strip, entry, columns, 6, f, out);
}

SEPARATE void integer_group(char *arena, const Sweep *s, const WideTile *t, size_t first, size_t count, real *out) {
  const int32_t *columns = column_counts(arena, s, first);
  int32_t norms[GROUP];
  for (size_t j = 0; j < GROUP; j++) norms[j] = AT(int32_t, s->integerNorms)[AT(int32_t, s->sources)[first + (j < count ? j : count - 1)]];
  for (size_t lane = 0; lane < t->rows; lane += WIDTH) {
    for (size_t b = 0; b < BUNDLES && bundle_first(b) < count; b++) {
      const Finish f = {t->norms + lane, norms + bundle_first(b), s->distances != 0, s->step * s->scale * s->step * s->scale};
      (b ? multiply_five_integers : multiply_six_integers)(t->panel + lane * pair_count(s), (column_number *)bundle_at(arena, s, first, b),
                                                           columns[b], &f, out + bundle_first(b) * TILE + lane);
    }
  }
  clear_unused_lanes(t, count, out);
}
#endif
