/* Wide tiles: a matrix product in which five or six sources at a time meet a strip of the targets, with every sum in a
 * register. Such a bundle of sources is staged with only the columns that it uses. Distances come from norms. */
#pragma once
#include "dense-tile.h"

/* The vectors across a strip. AVX2 has 16 registers and the others 32. */
#define SPAN (BYTES == 32 ? 2 : 4)
#define WIDTH (SPAN * LANES)
#define BUNDLES 3
#define MOST_BUNDLED 6
/* Norms that add up to less than this lose little in cancelling. */
#define SMALL_NORMS 32

INLINE size_t bundle_first(size_t b) { return b ? 5 * b + 1 : 0; }
INLINE int bundle_size(size_t b) { return b ? 5 : 6; }

/* A staged column is its number, and then the bundle's values. */
typedef word __attribute__((may_alias)) column_number;

/* Where a bundle is staged, given its group's first source. */
INLINE real *bundle_at(char *arena, const Sweep *s, size_t first, size_t b) {
  return AT(real, s->staged) + (first / GROUP * (GROUP + BUNDLES) + bundle_first(b) + b) * box_length(s);
}

/* `boxes` holds how many columns each bundle uses. */
INLINE int32_t *column_counts(char *arena, const Sweep *s, size_t first) { return AT(int32_t, s->boxes) + first / GROUP * BUNDLES; }

/* Writes (row − origin) × scale, padded with zeros. */
SEPARATE void spread(char *arena, const Sweep *s, size_t row, real *restrict to) {
  const size_t columns = s->columns;
  const double *origin = AT(double, s->origin), *doubles = AT(double, s->values), scale = s->scale;
  const float *singles = AT(float, s->values);
  const int single = s->single;
  if (s->indices) {
    const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
    for (size_t c = 0; c < columns; c++) to[c] = (0 - origin[c]) * scale;
    for (size_t k = offsets[row], end = offsets[row + 1]; k < end; k++)
      to[indices[k]] = ((single ? singles[k] : doubles[k]) - origin[indices[k]]) * scale;
  } else if (single) {
    for (size_t c = 0; c < columns; c++) to[c] = (singles[row * columns + c] - origin[c]) * scale;
  } else {
    for (size_t c = 0; c < columns; c++) to[c] = (doubles[row * columns + c] - origin[c]) * scale;
  }
  for (size_t c = columns; c < box_length(s); c++) to[c] = 0;
}

/* The `wideNorms` routine: the squared norms of the first `sourceCount` rows. */
static void wide_norms(char *arena, const Sweep *s, char *scratch) {
  real *row = (real *)scratch;
  int moved = 0;
  for (size_t c = 0; c < s->columns; c++) moved |= AT(double, s->origin)[c] != 0;
  for (size_t r = 0; r < s->sourceCount; r++) {
    size_t length = box_length(s);
    if (s->indices && !moved) {
      /* Zeros add nothing, so the row's values need not be in their places. */
      const size_t start = AT(int32_t, s->offsets)[r], count = AT(int32_t, s->offsets)[r + 1] - start;
      const double scale = s->scale, *doubles = AT(double, s->values);
      const float *singles = s->single ? AT(float, s->values) : NULL;
      for (size_t k = 0; k < count; k++) row[k] = (singles ? singles[start + k] : doubles[start + k]) * scale;
      for (length = count; length % LANES; length++) row[length] = 0;
    } else spread(arena, s, r, row);
    vec sum = {0};
    for (size_t c = 0; c < length; c += LANES) sum += V(row + c) * V(row + c);
    AT(double, s->norms)[r] = total(sum);
  }
}

/* Gives how many columns it kept. */
INLINE size_t stage_bundle(const real *rows, size_t length, int size, real factor, real *to) {
  size_t kept = 0;
  for (size_t c = 0; c < length; c++) {
    real *entry = to + kept * (size + 1), magnitude = 0;
    *(column_number *)entry = c * WIDTH;
    UNROLLED for (int r = 0; r < size; r++) magnitude += __builtin_fabs(entry[r + 1] = rows[r * length + c] * factor);
    kept += magnitude != 0;
  }
  return kept;
}

static void stage_wide(char *arena, const Sweep *s, size_t first, real *rows) {
  const size_t length = box_length(s), last = (size_t)s->sourceCount - 1;
  const real factor = s->distances ? 2 : 1;
  UNROLLED for (size_t b = 0; b < BUNDLES; b++) {
    for (size_t r = 0, j = first + bundle_first(b); r < (size_t)bundle_size(b); r++, j++)
      spread(arena, s, AT(int32_t, s->sources)[j < last ? j : last], rows + r * length);
    column_counts(arena, s, first)[b] = stage_bundle(rows, length, bundle_size(b), factor, bundle_at(arena, s, first, b));
  }
}

typedef struct {
  real *panel; /* [strip][column][WIDTH] */
  size_t rows;
  real norms[TILE], largest_norm;
} WideTile;

typedef real quad __attribute__((vector_size(4 * sizeof(real)), aligned(sizeof(real)), may_alias));

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (word __attribute__((vector_size(sizeof(quad))))){__VA_ARGS__})
#endif

/* Four rows into four lanes of a strip. */
INLINE void interleave(const real *const rows[4], size_t length, real *to) {
  for (size_t c = 0; c < length; c += 4, to += 4 * WIDTH) {
    quad low[2], high[2];
    UNROLLED for (int r = 0; r < 2; r++) {
      const quad a = *(quad *)(rows[2 * r] + c), b = *(quad *)(rows[2 * r + 1] + c);
      low[r] = SHUFFLE(a, b, 0, 4, 1, 5);
      high[r] = SHUFFLE(a, b, 2, 6, 3, 7);
    }
    *(quad *)to = SHUFFLE(low[0], low[1], 0, 1, 4, 5);
    *(quad *)(to + WIDTH) = SHUFFLE(low[0], low[1], 2, 3, 6, 7);
    *(quad *)(to + 2 * WIDTH) = SHUFFLE(high[0], high[1], 0, 1, 4, 5);
    *(quad *)(to + 3 * WIDTH) = SHUFFLE(high[0], high[1], 2, 3, 6, 7);
  }
}

SEPARATE void load_wide(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, WideTile *t) {
  const size_t length = box_length(s);
  real *spare = (real *)scratch;
  const real *const four[] = {spare, spare + length, spare + 2 * length, spare + 3 * length};
  t->panel = spare + MOST_BUNDLED * length;
  t->rows = (count + WIDTH - 1) / WIDTH * WIDTH;
  for (size_t lane = 0; lane < t->rows; lane++) {
    const size_t row = rows[lane < count ? lane : count - 1];
    spread(arena, s, row, spare + lane % 4 * length);
    t->norms[lane] = AT(double, s->norms)[row];
    if (t->norms[lane] > t->largest_norm) t->largest_norm = t->norms[lane];
    if (lane % 4 == 3) interleave(four, length, t->panel + lane / WIDTH * WIDTH * length + (lane - 3) % WIDTH);
  }
}

/* out[source][target] = the dot product, less both norms. */
INLINE void multiply_bundle(const real *strip, const real *entry, size_t columns, int size, const real *target_norms,
                            const real *source_norms, real *out) {
  vec sum[MOST_BUNDLED][SPAN] = {0};
  for (; columns > 0; columns--, entry += size + 1) {
    const real *u = strip + *(column_number *)entry;
    vec own[SPAN];
    UNROLLED for (int v = 0; v < SPAN; v++) own[v] = V(u + v * LANES);
    UNROLLED for (int r = 0; r < size; r++) {
      UNROLLED for (int v = 0; v < SPAN; v++) sum[r][v] += own[v] * entry[r + 1];
    }
  }
  UNROLLED for (int r = 0; r < size; r++) {
    UNROLLED for (int v = 0; v < SPAN; v++) V(out + r * TILE + v * LANES) = sum[r][v] - (V(target_norms + v * LANES) + source_norms[r]);
  }
}

#define BUNDLE_ROUTINE(name, size)                                                                              \
  SEPARATE void name(const real *strip, const real *entry, size_t columns, const real *target_norms,            \
                     const real *source_norms, real *out) {                                                     \
    multiply_bundle(strip, entry, columns, size, target_norms, source_norms, out);                              \
  }
BUNDLE_ROUTINE(multiply_five, 5)
BUNDLE_ROUTINE(multiply_six, 6)

/* Whether any distance is so short beside its norms that they have spoiled it, or they have overflowed. */
INLINE int spoiled(const real *out, const real *target_norms, real source_norm, real small_norms) {
  bits any = {0};
  UNROLLED for (int v = 0; v < SPAN; v++) {
    const vec norms = V(target_norms + v * LANES) + source_norm;
    any |= ~(V(out + v * LANES) * -16 > norms) & (norms > small_norms);
  }
  word found = 0;
  UNROLLED for (int i = 0; i < LANES; i++) found |= any[i];
  return found != 0;
}

/* −‖u − v‖² from differences, for a whole bundle. */
SEPARATE void subtract_bundle(const real *strip, size_t length, const real *entry, size_t columns, int size, real *out) {
  static const real zeros[MOST_BUNDLED];
  for (int first = 0; first < size; first += 3) {
    vec sum[3][SPAN] = {0};
    const real *next = entry, *end = entry + columns * (size + 1);
    for (size_t c = 0; c < length * WIDTH; c += WIDTH) {
      const int used = next < end && (size_t)*(column_number *)next == c;
      const real *doubled = used ? next + 1 : zeros;
      next += used * (size + 1);
      UNROLLED for (int r = 0; r < 3; r++) {
        UNROLLED for (int v = 0; v < SPAN; v++) {
          const vec difference = V(strip + c + v * LANES) - doubled[first + r < size ? first + r : 0] / 2;
          sum[r][v] -= difference * difference;
        }
      }
    }
    UNROLLED for (int r = 0; r < 3; r++) {
      UNROLLED for (int v = 0; v < SPAN; v++) if (first + r < size) V(out + (first + r) * TILE + v * LANES) = sum[r][v];
    }
  }
}

INLINE void clear_unused_lanes(const WideTile *t, size_t count, real *out) {
  for (size_t j = 0; j < count; j++) {
    for (size_t lane = t->rows; lane < TILE; lane += LANES) V(out + j * TILE + lane) = splat(0);
  }
}

SEPARATE void wide_group(char *arena, const Sweep *s, const WideTile *t, size_t first, size_t count, real *out) {
  const size_t length = box_length(s);
  const int32_t *columns = column_counts(arena, s, first);
  const real small_norms = s->kernel == LAPLACIAN ? 0 : SMALL_NORMS;
  real norms[GROUP];
  for (size_t j = 0; j < GROUP; j++) norms[j] = AT(double, s->norms)[AT(int32_t, s->sources)[first + (j < count ? j : 0)]];
  for (size_t lane = 0; lane < t->rows; lane += WIDTH) {
    const real *strip = t->panel + lane * length;
    UNROLLED for (size_t b = 0; b < BUNDLES; b++) {
      const size_t from = bundle_first(b);
      if (from >= count) break;
      const real *entries = bundle_at(arena, s, first, b);
      (b ? multiply_five : multiply_six)(strip, entries, columns[b], t->norms + lane, norms + from, out + from * TILE + lane);
      int again = 0;
      for (size_t j = from; j < from + bundle_size(b) && j < count; j++) {
        if (t->largest_norm + norms[j] > small_norms) again |= spoiled(out + j * TILE + lane, t->norms + lane, norms[j], small_norms);
      }
      if (again) subtract_bundle(strip, length, entries, columns[b], bundle_size(b), out + from * TILE + lane);
    }
  }
  clear_unused_lanes(t, count, out);
}
