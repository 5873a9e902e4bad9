/* Routines on float32 kernel values that were computed earlier. Each source is a row of them. */
#pragma once
#include "generated/call.h"
#include "vector.h"

/* More rows at once than this are too many streams for the processor to fetch ahead. */
#define STREAMS 8

/* Adds up the sources' rows, each times its coefficient. The targets are the numbers of the lines that are wanted. */
SEPARATE void sum_stored(char *arena, const Reading *s, size_t chunk) {
  const size_t first = chunk * CHUNK_LINES, left = (size_t)s->targetCount - first, sources = s->sourceCount;
  const size_t count = left < CHUNK_LINES ? left : CHUNK_LINES;
  const int32_t *lines = AT(int32_t, s->targets) + first;
  double *out = AT(double, s->out) + first * LINE;
  typedef float line __attribute__((vector_size(BYTES), aligned(4), may_alias));
  for (size_t j = 0; j < sources; j += STREAMS) {
    const float *rows[STREAMS];
    float factors[STREAMS];
    for (size_t r = 0; r < STREAMS; r++) {
      rows[r] = AT(float, s->values) + AT(int32_t, s->sources)[j + r < sources ? j + r : j] * (size_t)s->stride;
      factors[r] = j + r < sources ? AT(double, s->coefficients)[j + r] : 0;
    }
    for (size_t l = 0; l < count; l++) {
      float sums[LINE];
      UNROLLED for (size_t lane = 0; lane < LINE; lane += BYTES / 4) {
        line sum = {0};
        UNROLLED for (size_t r = 0; r < STREAMS; r++) sum += *(line *)(rows[r] + (size_t)lines[l] * LINE + lane) * factors[r];
        *(line *)(sums + lane) = sum;
      }
      for (size_t lane = 0; lane < LINE; lane++) out[l * LINE + lane] += sums[lane];
    }
  }
}

/* out[source][target] for GROUP of the sources. */
static void pick_stored(char *arena, const Reading *s, size_t chunk) {
  const size_t count = s->targetCount, sources = s->sourceCount;
  const int32_t *targets = AT(int32_t, s->targets);
  for (size_t j = chunk * GROUP; j < sources && j < (chunk + 1) * GROUP; j++) {
    const float *row = AT(float, s->values) + AT(int32_t, s->sources)[j] * (size_t)s->stride;
    real *out = AT(real, s->out) + j * (size_t)s->outStride;
    _Pragma("GCC unroll 4") for (size_t t = 0; t < count; t++) out[t] = row[targets[t]];
  }
}
