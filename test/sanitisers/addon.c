/* The addon, with plain 64-byte vectors beside AVX2. They differ from AVX-512 only in their maximum and minimum, and
 * any processor runs them. */
#define avx512_32 wide_32
#define avx512_64 wide_64
#include "../../packages/engine-native/c/addon.c"

__attribute__((constructor)) static void offer_both_widths(void) {
  set_count = 0;
  OFFER(avx2);
  OFFER(wide);
}
