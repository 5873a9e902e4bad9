/* Dense tiles: TILE target rows, column by column, against groups of GROUP staged source rows. */
#pragma once
#include "kernel.h"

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

static void stage_dense(char *arena, const Sweep *s, size_t first) {
  real *low = AT(real, s->boxes) + first / GROUP * 2 * box_length(s);
  transpose(arena, s, AT(int32_t, s->sources) + first, (size_t)s->sourceCount - first, GROUP,
            AT(real, s->staged) + first * (size_t)s->columns, low, low + box_length(s));
}

/* How a pair of rows is combined: u·v; or −‖u − v‖², as 2u·v − ‖u‖² − ‖v‖² or from differences; or −χ². */
enum { DOTS, EXPANDED, DIFFERENCES, RATIOS };

/* The expanded form is the quicker, but its error grows with the tile's squared radius. This is the most allowed. */
#define WIDEST_EXPANDED 24

/* Only the columns that vary within the tile are kept in `panel`. The others add the same to every lane. */
typedef struct {
  size_t columns, varying, box;
  int form;
  real *panel, *low, *high, *centre, *moved;
  int32_t *order; /* The varying columns, and then the constant ones. */
  real norms[TILE];
} DenseTile;

/* Of the tile's rows about the middle of their box. */
INLINE real squared_radius(const DenseTile *t) {
  vec sums[TILE / LANES] = {0};
  for (size_t c = 0; c < t->columns; c++) {
    UNROLLED for (int v = 0; v < TILE / LANES; v++) {
      vec u = V(t->panel + c * TILE + v * LANES) - (t->low[c] + t->high[c]) / 2;
      sums[v] += u * u;
    }
  }
  for (int v = 1; v < TILE / LANES; v++) sums[0] = maximum(sums[0], sums[v]);
  return largest(sums[0]);
}

SEPARATE void load_dense(char *arena, const Sweep *s, const int32_t *rows, size_t count, char *scratch, DenseTile *t) {
  t->columns = s->columns;
  t->box = box_length(s);
  
  t->panel = (real *)scratch;
  t->moved = t->panel + t->box * TILE;
  t->low = t->moved + t->box * GROUP;
  t->high = t->low + t->box;
  t->centre = t->high + t->box;
  t->order = (int32_t *)(t->centre + t->box);
  transpose(arena, s, rows, count, TILE, t->panel, t->low, t->high);

  const int may_expand = BITS == 32 && s->kernel != LAPLACIAN;
  if (s->distances != EUCLIDEAN) t->form = s->distances == CHI_SQUARED ? RATIOS : DOTS;
  else t->form = may_expand && squared_radius(t) <= WIDEST_EXPANDED ? EXPANDED : DIFFERENCES;

  size_t varying = 0, constant = t->columns;
  for (size_t lane = 0; lane < TILE; lane++) t->norms[lane] = 0;
  for (size_t c = 0; c < t->columns; c++) {
    if (t->low[c] == t->high[c]) {
      t->order[--constant] = c;
      t->centre[constant] = t->low[c];
      continue;
    }
    /* The expanded form cancels least about the tile's own centre. */
    const real centre = t->form == EXPANDED ? (t->low[c] + t->high[c]) / 2 : 0;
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



/* Four sources against `span` vectors of targets, from `lane` on, with every sum in a register. */
INLINE void multiply_strip(const DenseTile *t, const real *start, size_t j, size_t lane, int span, int form, real *out) {
  vec sum[4][4];
  UNROLLED for (int r = 0; r < 4; r++) {
    UNROLLED for (int v = 0; v < span; v++) {
      sum[r][v] = splat(start[j + r]);
      if (form == EXPANDED) sum[r][v] -= V(t->norms + lane + v * LANES);
    }
  }
  const real *u = t->panel + lane, *z = t->moved + j;
  for (size_t c = t->varying; c > 0; c--, u += TILE, z += GROUP) {
    UNROLLED for (int r = 0; r < 4; r++) {
      UNROLLED for (int v = 0; v < span; v++) {
        vec difference = V(u + v * LANES) - z[r];
        if (form == DIFFERENCES) sum[r][v] -= difference * difference;
        else if (form == RATIOS) sum[r][v] -= chi_term(V(u + v * LANES), splat(z[r]));
        else sum[r][v] += V(u + v * LANES) * z[r];
      }
    }
  }
  UNROLLED for (int r = 0; r < 4; r++) {
    UNROLLED for (int v = 0; v < span; v++) V(out + (j + r) * TILE + lane + v * LANES) = sum[r][v];
  }
}

INLINE void multiply(const DenseTile *t, const real *start, size_t count, int form, real *out) {
  /* AVX2 has 16 registers and the others 32. Twelve sums keep its multipliers busier than eight. */
  const int span = BYTES != 32 ? 4 : form >= DIFFERENCES ? 2 : 3, rest = TILE / LANES % span;
  for (size_t j = 0; j < count; j += 4) {
    size_t lane = 0;
    for (; lane + span * LANES <= TILE; lane += span * LANES) multiply_strip(t, start, j, lane, span, form, out);
    if (rest) multiply_strip(t, start, j, lane, rest, form, out);
  }
}

/* out[source][target] = the kernel's measure. */
SEPARATE void dense_group(const DenseTile *restrict t, const real *group, size_t count, real *out) {
  real start[GROUP];
  const int expanded = t->form == EXPANDED;
  const size_t varying = t->varying, columns = t->columns;
  vec sum[GROUP / LANES] = {0};
  for (size_t c = 0; c < varying; c++) {
    UNROLLED for (int v = 0; v < GROUP / LANES; v++) {
      vec z = V(group + (size_t)t->order[c] * GROUP + v * LANES) - t->centre[c];
      if (expanded) sum[v] -= z * z;
      V(t->moved + c * GROUP + v * LANES) = z * (real)(expanded ? 2 : 1);
    }
  }
  for (size_t c = varying; c < columns; c++) {
    UNROLLED for (int v = 0; v < GROUP / LANES; v++) {
      vec z = V(group + (size_t)t->order[c] * GROUP + v * LANES), difference = z - t->centre[c];
      if (t->form == RATIOS) sum[v] -= chi_term(z, splat(t->centre[c]));
      else if (t->form != DOTS) sum[v] -= difference * difference;
      else sum[v] += z * t->centre[c];
    }
  }
  UNROLLED for (int v = 0; v < GROUP / LANES; v++) V(start + v * LANES) = sum[v];
  if (expanded) multiply(t, start, count, EXPANDED, out);
  else if (t->form == DIFFERENCES) multiply(t, start, count, DIFFERENCES, out);
  else if (t->form == RATIOS) multiply(t, start, count, RATIOS, out);
  else multiply(t, start, count, DOTS, out);
}
