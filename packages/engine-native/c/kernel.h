/* The kernel functions. */
#pragma once
#include "generated/call.h"
#include "vector.h"

/* Each kernel's `routine` in core's table. */
enum { POLYNOMIAL, GAUSSIAN, SIGMOID, LAPLACIAN };

INLINE vec gaussian(vec t) { return power_of_two(minimum(maximum(t, splat(LEAST_EXPONENT)), splat(0))); }

/* Turns u·v, or −‖u − v‖² of the scaled rows, into kernel values. `length` is a multiple of TILE. */
SEPARATE void apply_kernel(const Sweep *s, real *values, size_t length) {
  const real gamma = s->gamma, coef0 = s->coef0;
  if (s->kernel == GAUSSIAN) {
    _Pragma("GCC unroll 4") for (size_t i = 0; i < length; i += LANES) V(values + i) = gaussian(V(values + i));
  } else if (s->kernel == LAPLACIAN) {
    for (size_t i = 0; i < length; i += LANES) V(values + i) = gaussian(-square_root(maximum(-V(values + i), splat(0))));
  } else if (s->kernel == SIGMOID) {
    const real twice_log2_e = 2.8853900817779268;
    for (size_t i = 0; i < length; i += LANES) {
      vec t = (V(values + i) * gamma + coef0) * twice_log2_e;
      vec e = power_of_two(minimum(maximum(t, splat(-60)), splat(60)));
      V(values + i) = (e - 1) / (e + 1);
    }
  } else {
    const int degree = s->degree;
    for (size_t i = 0; i < length; i += 4 * LANES) {
      vec base[4], power[4];
      UNROLLED for (int v = 0; v < 4; v++) power[v] = base[v] = V(values + i + v * LANES) * gamma + coef0;
      for (int k = 1; k < degree; k++) {
        UNROLLED for (int v = 0; v < 4; v++) power[v] *= base[v];
      }
      UNROLLED for (int v = 0; v < 4; v++) V(values + i + v * LANES) = power[v];
    }
  }
}
