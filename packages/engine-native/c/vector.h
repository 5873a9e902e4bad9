/* Vectors of BYTES bytes of BITS-bit reals, in the notation that GCC and Clang share. */
#pragma once
#include <stdint.h>

#if BITS == 32
typedef float real;
typedef int32_t word;
#define BY_PRECISION(single, wide) single
#else
typedef double real;
typedef int64_t word;
#define BY_PRECISION(single, wide) wide
#endif

#define LANES (BYTES / (BITS / 8))
#define INLINE static inline __attribute__((always_inline))
/* A hot loop gets a function, and so the registers, to itself. */
#define SEPARATE static __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef real vec __attribute__((vector_size(BYTES), aligned(sizeof(real)), may_alias));
typedef word bits __attribute__((vector_size(BYTES)));

#define V(pointer) (*(vec *)(pointer))

INLINE vec splat(real x) { return x - (vec){0}; }

#if BYTES == 64 && defined(__AVX512F__)
#include <immintrin.h>
#define maximum BY_PRECISION(_mm512_max_ps, _mm512_max_pd)
#define minimum BY_PRECISION(_mm512_min_ps, _mm512_min_pd)
#define square_root BY_PRECISION(_mm512_sqrt_ps, _mm512_sqrt_pd)
#elif BYTES == 32 && defined(__AVX2__)
#include <immintrin.h>
#define maximum BY_PRECISION(_mm256_max_ps, _mm256_max_pd)
#define minimum BY_PRECISION(_mm256_min_ps, _mm256_min_pd)
#define square_root BY_PRECISION(_mm256_sqrt_ps, _mm256_sqrt_pd)
#elif BYTES == 16 && defined(__aarch64__)
#include <arm_neon.h>
#define maximum BY_PRECISION(vmaxq_f32, vmaxq_f64)
#define minimum BY_PRECISION(vminq_f32, vminq_f64)
#define square_root BY_PRECISION(vsqrtq_f32, vsqrtq_f64)
#else
INLINE vec pick(bits mask, vec a, vec b) { return (vec)((mask & (bits)a) | (~mask & (bits)b)); }
#define maximum(a, b) pick((a) > (b), a, b)
#define minimum(a, b) pick((a) < (b), a, b)
INLINE vec square_root(vec v) {
  for (int i = 0; i < LANES; i++) v[i] = __builtin_sqrt(v[i]);
  return v;
}
#endif

/* Folds the lanes pairwise, so that the chain of dependent steps is short. */
#define FOLD(name, combine)                                                   \
  INLINE real name(vec v) {                                                   \
    real lane[LANES];                                                         \
    V(lane) = v;                                                              \
    UNROLLED for (int half = LANES / 2; half > 0; half /= 2) {                \
      UNROLLED for (int i = 0; i < half; i++) {                               \
        real a = lane[i], b = lane[i + half];                                 \
        lane[i] = combine;                                                    \
      }                                                                       \
    }                                                                         \
    return lane[0];                                                           \
  }
FOLD(largest, a > b ? a : b)
FOLD(smallest, a < b ? a : b)
FOLD(total, a + b)

/* Exponents are clamped to this, so that products with kernel values never become denormal, which is slow. */
#define LEAST_EXPONENT BY_PRECISION(-60, -700)

/* (u − v)²/(u + v), or 0 if both are. The quotient comes first, as it cannot overflow. */
INLINE vec chi_term(vec u, vec v) { return (u - v) * ((u - v) / (u + (v + BY_PRECISION(1e-37f, 1e-307)))); }

/* 2^t for |t| within the exponent's range: 2^round(t) by adding to the exponent field, and a polynomial for the rest.
 * Float32 has a minimax polynomial (relative error 1e-7), float64 the Taylor series (3e-16). Both give 2^0 = 1. */
INLINE vec power_of_two(vec t) {
  static const real series[] = {
#if BITS == 32
      1.32647272e-3f, 9.67151269e-3f, 5.55073374e-2f, 2.40222421e-1f, 6.93146978e-1f, 1.0f,
#else
      2.5678435993488206e-11, 4.4455382718708116e-10, 7.054911620801123e-9, 1.01780860092397e-7,
      1.321548679014431e-6,   1.5252733804059841e-5,  1.540353039338161e-4, 1.3333558146428443e-3,
      9.618129107628477e-3,   5.550410866482158e-2,   0.24022650695910072,  0.6931471805599453, 1.0,
#endif
  };
  const real rounder = BY_PRECISION(0x1.8p23f, 0x1.8p52);
  typedef BY_PRECISION(uint32_t, uint64_t) field __attribute__((vector_size(BYTES)));
  vec shifted = t + rounder, fraction = t - (shifted - rounder), sum = splat(series[0]);
  UNROLLED for (unsigned k = 1; k < sizeof series / sizeof *series; k++) sum = sum * fraction + series[k];
  return (vec)((field)sum + ((field)shifted << BY_PRECISION(23, 52)));
}
