/* Dense tiles: TILE target rows, column by column, against groups of GROUP staged source rows. */
#pragma once
#include "call.h"
#include "vector.h"

/* Boxes are padded with zeros to whole vectors of any width. */
INLINE size_t box_length(const Sweep *s) { return ((size_t)s->columns + 15) / 16 * 16; }

/* Writes (row − origin) × scale for `width` rows, column by column, and their bounding box. Past `count`, the last
 * row is repeated, which keeps the box tight. */
INLINE void transpose(char *arena, const Sweep *s, const int32_t *rows, size_t count, size_t width, real *panel,
                      real *low, real *high) {
  const size_t columns = s->columns;
  const double *values = AT(double, s->values), *origin = AT(double, s->origin), scale = s->scale;
  const int32_t *indices = AT(int32_t, s->indices), *offsets = AT(int32_t, s->offsets);
  if (s->indices) {
    for (size_t c = 0; c < columns; c++) {
      for (size_t lane = 0; lane < width; lane += LANES) V(panel + c * width + lane) = splat(-origin[c] * scale);
    }
    for (size_t lane = 0; lane < width; lane++) {
      const size_t row = rows[lane < count ? lane : count - 1];
      for (size_t k = offsets[row], end = offsets[row + 1]; k < end; k++) {
        panel[indices[k] * width + lane] = (values[k] - origin[indices[k]]) * scale;
      }
    }
  } else {
    /* Dense rows were moved and scaled when they were copied in. */
    for (size_t lane = 0; lane < width; lane += 4) {
      const double *row[4];
      UNROLLED for (size_t r = 0; r < 4; r++) row[r] = values + rows[lane + r < count ? lane + r : count - 1] * columns;
      for (size_t c = 0; c < columns; c++) {
        UNROLLED for (size_t r = 0; r < 4; r++) panel[c * width + lane + r] = row[r][c];
      }
    }
  }
  for (size_t c = 0; c < columns; c++) {
    vec least = V(panel + c * width), most = least;
    for (size_t lane = LANES; lane < width; lane += LANES) {
      least = minimum(least, V(panel + c * width + lane));
      most = maximum(most, V(panel + c * width + lane));
    }
    low[c] = smallest(least);
    high[c] = largest(most);
  }
  for (size_t c = columns; c < box_length(s); c++) low[c] = high[c] = 0;
}

/* The STAGE routine: lays out TILE sources, once for all the tiles that will meet them. */
static void stage(char *arena, const Sweep *s, size_t chunk) {
  const size_t count = s->sourceCount, box = box_length(s);
  for (size_t first = chunk * TILE; first < count && first < (chunk + 1) * TILE; first += GROUP) {
    real *low = AT(real, s->boxes) + first / GROUP * 2 * box;
    transpose(arena, s, AT(int32_t, s->sources) + first, count - first, GROUP,
              AT(real, s->staged) + first * (size_t)s->columns, low, low + box);
  }
}

/* Only the columns that vary within the tile are kept in `panel`. The others add the same to every lane. */
typedef struct {
  size_t columns, varying, box;
  int gaussian;
  real *panel, *low, *high, *centre, *moved;
  int32_t *order; /* The varying columns, and then the constant ones. */
  real norms[TILE];
} DenseTile;

static void load_dense(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, DenseTile *t) {
  t->columns = s->columns;
  t->box = box_length(s);
  t->gaussian = s->kernel == GAUSSIAN;
  t->panel = (real *)scratch;
  t->moved = t->panel + t->box * TILE;
  t->low = t->moved + t->box * GROUP;
  t->high = t->low + t->box;
  t->centre = t->high + t->box;
  t->order = (int32_t *)(t->centre + t->box);
  transpose(arena, s, rows, count, TILE, t->panel, t->low, t->high);

  size_t varying = 0, constant = t->columns;
  for (size_t lane = 0; lane < TILE; lane++) t->norms[lane] = 0;
  for (size_t c = 0; c < t->columns; c++) {
    if (t->low[c] == t->high[c]) {
      t->order[--constant] = c;
      t->centre[constant] = t->low[c];
      continue;
    }
    /* ‖u − v‖² = ‖u‖² + ‖v‖² − 2u·v cancels least about the tile's own centre. Float64 takes differences instead. */
    const real centre = t->gaussian && BITS == 32 ? (t->low[c] + t->high[c]) / 2 : 0;
    for (size_t lane = 0; lane < TILE; lane += LANES) {
      vec u = V(t->panel + c * TILE + lane) - centre;
      V(t->panel + varying * TILE + lane) = u;
      V(t->norms + lane) += u * u;
    }
    t->order[varying] = c;
    t->centre[varying++] = centre;
  }
  t->varying = varying;
}

/* The squared distance between the tile's box and a group's. */
INLINE real box_distance(const DenseTile *t, const real *low) {
  vec sum = {0};
  for (size_t c = 0; c < t->box; c += LANES) {
    vec apart = maximum(V(low + c) - V(t->high + c), V(t->low + c) - V(low + t->box + c));
    apart = maximum(apart, splat(0));
    sum += apart * apart;
  }
  return total(sum);
}

/* Four sources by SPAN vectors of targets are summed at once: as many as the registers hold. */
#define SPAN (BYTES == 32 ? 2 : 4)

INLINE void multiply(const DenseTile *t, const real *start, size_t count, int norms, int differences, real *out) {
  for (size_t lane = 0; lane < TILE; lane += SPAN * LANES) {
    for (size_t j = 0; j < count; j += 4) {
      vec sum[4][SPAN];
      UNROLLED for (int r = 0; r < 4; r++) {
        UNROLLED for (int v = 0; v < SPAN; v++) {
          sum[r][v] = splat(start[j + r]);
          if (norms) sum[r][v] -= V(t->norms + lane + v * LANES);
        }
      }
      const real *u = t->panel + lane, *z = t->moved + j;
      for (size_t c = t->varying; c > 0; c--, u += TILE, z += GROUP) {
        UNROLLED for (int r = 0; r < 4; r++) {
          UNROLLED for (int v = 0; v < SPAN; v++) {
            vec difference = V(u + v * LANES) - z[r];
            if (differences) sum[r][v] -= difference * difference;
            else sum[r][v] += V(u + v * LANES) * z[r];
          }
        }
      }
      UNROLLED for (int r = 0; r < 4; r++) {
        UNROLLED for (int v = 0; v < SPAN; v++) V(out + (j + r) * TILE + lane + v * LANES) = sum[r][v];
      }
    }
  }
}

/* out[source][target] = −‖u − v‖² for the Gaussian kernel, and u·v for the others. */
static void dense_group(const DenseTile *t, const real *group, size_t count, real *out) {
  real start[GROUP];
  const int expanded = t->gaussian && BITS == 32;
  for (size_t lane = 0; lane < GROUP; lane += LANES) {
    vec sum = {0};
    for (size_t c = 0; c < t->varying; c++) {
      vec z = V(group + (size_t)t->order[c] * GROUP + lane) - t->centre[c];
      if (expanded) sum -= z * z;
      V(t->moved + c * GROUP + lane) = z * (real)(expanded ? 2 : 1);
    }
    for (size_t c = t->varying; c < t->columns; c++) {
      vec z = V(group + (size_t)t->order[c] * GROUP + lane), difference = z - t->centre[c];
      if (t->gaussian) sum -= difference * difference;
      else sum += z * t->centre[c];
    }
    V(start + lane) = sum;
  }
  if (t->gaussian) multiply(t, start, count, BITS == 32, BITS == 64, out);
  else multiply(t, start, count, 0, 0, out);
}
