/* The `solvePairs` routine: the whole C-SVC of each of many pairs of classes, as one block for `descend`.
 *
 * Classes come in groups, and a chunk is a meeting of two groups, or of one with itself. It computes the kernel between
 * them, which no other chunk needs, and solves all their pairs in order.
 *
 * The gradient is then summed afresh in float64. All that can still be wrong with it is the kernel values' own error,
 * times Σ|β|. A pair is `proven` if its gap stays within the tolerance even so.
 *
 * A second call, in float64, takes the pairs that are left. With values on demand it goes on solving them. Otherwise it
 * measures the gradient's error on a sample of the support vectors, as the block solver does. */
#pragma once
#include "descend.h"
#include "sweep.h"

/* The gap to aim for, as a share of the tolerance. */
#define AIM 0.72

INLINE size_t round_up(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

/* Takes whole cache lines from the scratch area, and gives their address. */
INLINE size_t take(size_t *top, size_t bytes) {
  const size_t address = *top;
  *top += round_up(bytes, 64);
  return address;
}

/* The pair's `negatives` rows from `first`, and then its others from `second`. */
typedef struct {
  size_t first, second, negatives, count;
} Members;

INLINE size_t member_row(Members m, size_t k) { return k < m.negatives ? m.first + k : m.second + k - m.negatives; }

/* Kernel values, of which [0][0] is between the rows `down` and `across`. */
typedef struct {
  const float *values;
  size_t down, across, stride;
} Rectangle;

/* Those within the negative class's group, within the positive one's, and between the two. */
typedef struct {
  Rectangle negative, positive, between;
} Known;

INLINE size_t stride_for(size_t count) { return round_up(count, TILE) + 16; }

INLINE const float *value_at(Rectangle r, size_t down, size_t across) {
  return r.values + (down - r.down) * r.stride + (across - r.across);
}

/* It may copy up to a vector more. */
INLINE void copy_run(real *to, const float *from, size_t count) {
  for (size_t t = 0; t < count; t += LANES) V(to + t) = V(from + t);
}

/* Only for float32. */
static void copy_block(char *arena, const Known *known, Members m, Descent *d) {
  const size_t size = d->size, stride = d->stride, positives = m.count - m.negatives;
  real *block = AT(real, d->block);
  for (size_t k = 0; k < size; k++) {
    real *to = block + k * stride;
    if (k < m.negatives) {
      copy_run(to, value_at(known->negative, m.first + k, m.first), m.negatives);
      copy_run(to + m.negatives, value_at(known->between, m.first + k, m.second), positives);
    } else if (k < m.count) copy_run(to + m.negatives, value_at(known->positive, member_row(m, k), m.second), positives);
    for (size_t t = k < m.count ? m.count : 0; t < size; t += LANES) V(to + t) = splat(0);
    AT(int32_t, d->places)[k] = k;
  }
  for (size_t first = 0; first < m.negatives; first += GROUP) {
    const size_t end = first + GROUP < m.negatives ? first + GROUP : m.negatives;
    for (size_t k = m.negatives; k < m.count; k++) {
      for (size_t t = first; t < end; t++) block[k * stride + t] = block[t * stride + k];
    }
  }
}

/* Stages `count` sources, and gives the arguments that say where they are. */
static Sweep *stage_sources(char *arena, const Pairs *p, size_t sources, size_t count, size_t *top, char *scratch) {
  Sweep *s = AT(Sweep, take(top, sizeof *s));
  *s = *AT(Sweep, p->sweep);
  s->sources = sources;
  s->sourceCount = count;
  const size_t padded = round_up(count, TILE), bytes = s->form == SPARSE ? 0 : padded * box_length(s) * sizeof(real);
  s->boxes = take(top, bytes / 8);
  s->staged = take(top, bytes + bytes / 4);
  for (size_t chunk = 0; chunk < padded / TILE; chunk++) stage(arena, s, chunk, scratch);
  return s;
}

static void stage_block(char *arena, const Pairs *p, Members m, Descent *d, size_t *top) {
  const size_t size = d->size, sources = take(top, size * sizeof(int32_t));
  for (size_t k = 0; k < size; k++) {
    AT(int32_t, sources)[k] = member_row(m, k < m.count ? k : 0);
    AT(int32_t, d->places)[k] = -1;
  }
  d->sweep = (char *)stage_sources(arena, p, sources, size, top, NULL) - arena;
  if (!d->slack) return;
  AT(int32_t, d->places)[m.count] = d->stored++;
  for (size_t k = 0; k < size; k += LANES) V(AT(real, d->block) + k) = splat(0);
}

/* gradient = Kβ − y. Gives Σ|β|. */
SEPARATE double sum_gradient(char *arena, Members m, Descent *d) {
  double *restrict gradient = AT(double, d->gradient), mass = 0;
  const size_t size = d->size;
  for (size_t k = 0; k < size; k++) gradient[k] = k < m.negatives ? 1 : k < m.count ? -1 : 0;
  for (size_t j = 0; j < m.count; j++) {
    const double beta = AT(double, d->beta)[j];
    if (beta == 0) continue;
    const real *row = block_row(arena, d, j);
    for (size_t k = 0; k < size / 32 * 32; k++) gradient[k] += beta * row[k];
    mass += __builtin_fabs(beta);
  }
  return mass;
}

/* The gap, the multiplier and the objective, as solvers-kernel's `optimality.ts` defines them. */
static void measure(char *arena, Members m, const Descent *d, Finding *found) {
  const double *beta = AT(double, d->beta), *gradient = AT(double, d->gradient);
  double lowest = d->slack ? 0 : __builtin_inf(), highest = -lowest, sum = 0, free = 0, objective = 0;
  for (size_t k = 0; k < m.count; k++) {
    const double g = gradient[k];
    const int rises = beta[k] < AT(double, d->upper)[k], falls = beta[k] > AT(double, d->lower)[k];
    if (g < lowest && rises) lowest = g;
    if (g > highest && falls) highest = g;
    sum += g * (rises & falls);
    free += rises & falls;
    objective += beta[k] * (g + (k < m.negatives ? 1 : -1));
  }
  found->objective = objective / 2;
  /* The product carries a NaN or an infinity in the gradient into the gap. */
  found->gap = (highest > lowest ? highest - lowest : 0) + 0 * objective;
  found->multiplier = d->slack ? 0 : free > 0 ? sum / free : (lowest + highest) / 2;
}

static void solve_pair(char *arena, const Pairs *p, const Known *known, Members m, size_t first, Finding *found, size_t top) {
  double *given = AT(double, p->beta) + first;
  const size_t size = round_up(m.count + !p->bias, 32), stride = stride_for(size);
  Descent d = {.size = size, .split = size, .stride = stride, .slack = p->bias ? 0 : m.count};
  double *beta = AT(double, d.beta = take(&top, 8 * size));
  double *lower = AT(double, d.lower = take(&top, 8 * size)), *upper = AT(double, d.upper = take(&top, 8 * size));
  d.gradient = take(&top, 8 * size);
  d.work = take(&top, 8 * (4 * size + TILE));
  d.places = take(&top, 4 * size);
  d.block = take(&top, size * stride * sizeof(real));
  for (size_t k = 0; k < size; k++) {
    const double bound = k < m.count ? AT(double, p->bounds)[member_row(m, k)] : 0;
    beta[k] = k < m.count ? given[k] : 0;
    lower[k] = k < m.negatives ? -bound : 0;
    upper[k] = k < m.negatives ? 0 : bound;
  }
  if (d.slack) lower[m.count] = -(upper[m.count] = __builtin_inf());
  if (p->squares) copy_block(arena, known, m, &d);
  else stage_block(arena, p, m, &d, &top);

  /* Past this, SMO is zigzagging, and the block solver's Newton steps are the quicker way on. */
  d.mostSteps = 10 * size + 2e6 / size;
  d.tolerance = AIM * p->tolerance;
  sum_gradient(arena, m, &d);
  for (int round = 0; round < 2; round++) {
    descend(arena, &d);
    found->steps += d.steps;
    const double room = p->tolerance - 2 * p->error * sum_gradient(arena, m, &d);
    measure(arena, m, &d, found);
    found->proven = found->gap <= room;
    if (found->proven || d.steps >= d.mostSteps || !(room > p->tolerance / 10)) break;
    d.tolerance = AIM * room;
  }
  for (size_t k = 0; k < m.count; k++) {
    given[k] = beta[k];
    AT(double, p->gradients)[first + k] = AT(double, d.gradient)[k];
  }
}

static void check_pair(char *arena, const Pairs *p, Members m, size_t first, Finding *found, size_t top, char *scratch) {
  const double *beta = AT(double, p->beta) + first, *gradient = AT(double, p->gradients) + first;
  const size_t sources = take(&top, 4 * m.count), coefficients = take(&top, 8 * m.count);
  const size_t targets = take(&top, 4 * TILE), sums = take(&top, 8 * TILE);
  int32_t *support = AT(int32_t, take(&top, 4 * m.count));
  size_t count = 0;
  for (size_t k = 0; k < m.count; k++) {
    if (beta[k] == 0) continue;
    AT(int32_t, sources)[count] = member_row(m, k);
    AT(double, coefficients)[count] = beta[k];
    support[count++] = k;
  }
  if (count == 0) return;
  for (size_t t = 0; t < TILE; t++) {
    const size_t k = support[t * count / TILE];
    AT(int32_t, targets)[t] = member_row(m, k);
    AT(double, sums)[t] = (k < m.negatives ? 1 : -1) - gradient[k];
  }
  Sweep *s = stage_sources(arena, p, sources, count, &top, scratch);
  s->targets = targets;
  s->targetCount = TILE;
  s->coefficients = coefficients;
  s->outputs = 1;
  s->out = sums;
  sweep(arena, s, 0, scratch);
  /* A gap has two ends, and the worst of all is worse than the worst of a sample. */
  found->proven = 1;
  for (size_t t = 0; t < TILE; t++) {
    if (!(found->gap + 4 * __builtin_fabs(AT(double, sums)[t]) <= p->tolerance)) found->proven = 0;
  }
}

/* The kernel between two groups, and within each. */
static Known meet(char *arena, const Pairs *p, size_t g, size_t h, size_t *top, char *scratch) {
  const int32_t *starts = AT(int32_t, p->starts), *groups = AT(int32_t, p->groups);
  const size_t down = starts[groups[g]], rows = starts[groups[g + 1]] - down;
  const size_t across = starts[groups[h]], columns = starts[groups[h + 1]] - across;
  const Rectangle negative = {AT(float, AT(double, p->squares)[g]), down, down, stride_for(rows)};
  const Rectangle positive = {AT(float, AT(double, p->squares)[h]), across, across, stride_for(columns)};
  if (g == h) return (Known){negative, negative, negative};
  const size_t all = AT(Sweep, p->sweep)->sources, out = take(top, rows * positive.stride * sizeof(float));
  size_t spare = *top;
  Sweep *s = stage_sources(arena, p, all + down * sizeof(int32_t), rows, &spare, scratch);
  s->targets = all + across * sizeof(int32_t);
  s->targetCount = columns;
  s->out = out;
  s->stride = positive.stride;
  for (size_t tile = 0; tile * TILE < columns; tile++) sweep(arena, s, tile, scratch);
  return (Known){negative, positive, {AT(float, out), down, across, positive.stride}};
}

static void solve_pairs(char *arena, const Pairs *p, size_t chunk, char *scratch) {
  const int32_t *meeting = AT(int32_t, p->meetings) + 4 * chunk, *starts = AT(int32_t, p->starts), *groups = AT(int32_t, p->groups);
  const size_t g = meeting[0], h = meeting[1];
  Finding *found = AT(Finding, p->findings) + meeting[2];
  size_t first = meeting[3];
  size_t top = scratch - arena + (size_t)p->sweepBytes;
  const int checking = p->squares && BITS == 64;
  const Known known = p->squares && !checking ? meet(arena, p, g, h, &top, scratch) : (Known){0};
  for (int32_t a = groups[g]; a < groups[g + 1]; a++) {
    for (int32_t b = g == h ? a + 1 : groups[h]; b < groups[h + 1]; b++, found++) {
      const size_t negatives = starts[a + 1] - starts[a];
      const Members m = {starts[a], starts[b], negatives, negatives + starts[b + 1] - starts[b]};
      if (!found->proven && checking) check_pair(arena, p, m, first, found, top, scratch);
      else if (!found->proven) solve_pair(arena, p, &known, m, first, found, top);
      first += m.count;
    }
  }
}
