/* Compiled once for each instruction set and precision, with NAME, BYTES and BITS set by build.js. */
#include "descend.h"
#include "linear.h"
#include "sweep.h"

void NAME(char *arena, int routine, void *args, size_t chunk, char *scratch) {
  if (routine == STAGE) stage(arena, args, chunk);
  else if (routine == SWEEP) sweep(arena, args, chunk, scratch);
  else if (routine == DESCEND) descend(arena, args);
  else linear(arena, args, chunk);
}
