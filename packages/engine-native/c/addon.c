/* The Node-API entry: finds which instruction sets this processor runs, and passes calls on to their routines. */
#include <node_api.h>
#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif
#ifdef _WIN32
#include "windows-host.h"
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#include "generated/call.h"

typedef struct {
  const char *name;
  Routines *by_precision[2];
} InstructionSet;

static InstructionSet sets[2];
static int set_count;

#define OFFER(set)                                                  \
  do {                                                              \
    extern Routines set##_32, set##_64;                             \
    sets[set_count++] = (InstructionSet){#set, {set##_32, set##_64}}; \
  } while (0)

/* Runs once, when the library is loaded, however many threads go on to use it. */
__attribute__((constructor)) static void find_instruction_sets(void) {
#ifdef __x86_64__
  /* Not __builtin_cpu_supports, whose run-time library some toolchains lack. */
  const unsigned basics = bit_OSXSAVE | bit_AVX | bit_FMA, ymm_state = 0x06, zmm_state = 0xe6;
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return;
  /* The system, too, must save the wide registers. */
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if ((b & bit_AVX512F) && (b & bit_AVX512BW) && (saved & zmm_state) == zmm_state) OFFER(avx512);
  if ((b & bit_AVX2) && (saved & ymm_state) == ymm_state) OFFER(avx2);
#else
  OFFER(neon);
#endif
}

static napi_value refuse(napi_env env) {
  napi_throw_type_error(env, NULL, "The native engine was called with wrong arguments.");
  return NULL;
}

static char *arena_of(napi_env env, napi_value view, size_t *bytes) {
  napi_typedarray_type type;
  size_t length;
  void *data;
  if (napi_get_typedarray_info(env, view, &type, &length, &data, NULL, NULL) != napi_ok) return NULL;
  *bytes = length * sizeof(double);
  return type == napi_float64_array ? data : NULL;
}

static napi_value call(napi_env env, napi_callback_info info) {
  napi_value argv[6];
  size_t argc = 6, bytes;
  int64_t number[5];
  napi_get_cb_info(env, info, &argc, argv, NULL, NULL);
  char *arena = arena_of(env, argv[0], &bytes);
  for (int k = 0; k < 5; k++) {
    if (napi_get_value_int64(env, argv[k + 1], number + k) != napi_ok || number[k] < 0) return refuse(env);
  }
  const size_t set = number[0], routine = number[1], args = number[2], chunk = number[3], scratch = number[4];
  if (!arena || set >= (size_t)set_count || routine / 2 >= ROUTINE_COUNT || args >= bytes || scratch >= bytes) return refuse(env);
  sets[set].by_precision[routine % 2](arena, routine / 2, arena + args, chunk, arena + scratch);
  return NULL;
}

static napi_value advise(napi_env env, napi_callback_info info) {
  napi_value argv[2];
  size_t argc = 2, bytes;
  bool in_use;
  napi_get_cb_info(env, info, &argc, argv, NULL, NULL);
  char *arena = arena_of(env, argv[0], &bytes);
  if (!arena || napi_get_value_bool(env, argv[1], &in_use) != napi_ok) return refuse(env);
#ifdef __linux__
  /* Only whole pages within the arena are ours. This is advice: a refusal changes nothing. */
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  const uintptr_t from = ((uintptr_t)arena + page - 1) / page * page, to = ((uintptr_t)arena + bytes) / page * page;
  if (from < to) madvise((void *)from, to - from, in_use ? MADV_HUGEPAGE : MADV_DONTNEED);
#endif
  return NULL;
}

/* An arena's own start is not aligned to a cache line. This tells how many bytes to skip. */
static napi_value misalignment(napi_env env, napi_callback_info info) {
  napi_value view, skip;
  size_t argc = 1, bytes;
  napi_get_cb_info(env, info, &argc, &view, NULL, NULL);
  char *arena = arena_of(env, view, &bytes);
  if (!arena) return refuse(env);
  napi_create_uint32(env, -(uintptr_t)arena % 64, &skip);
  return skip;
}

#ifdef __SANITIZE_ADDRESS__
/* To the sanitiser an arena is one allocation. The engine tells it here which parts are in use. */
static napi_value mark(napi_env env, napi_callback_info info) {
  napi_value argv[4];
  size_t argc = 4, bytes;
  int64_t address, length;
  bool usable;
  napi_get_cb_info(env, info, &argc, argv, NULL, NULL);
  char *arena = arena_of(env, argv[0], &bytes);
  if (!arena || napi_get_value_int64(env, argv[1], &address) != napi_ok ||
      napi_get_value_int64(env, argv[2], &length) != napi_ok || napi_get_value_bool(env, argv[3], &usable) != napi_ok ||
      address < 0 || length < 0 || (size_t)(address + length) > bytes) {
    return refuse(env);
  }
  (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(arena + address, length);
  return NULL;
}
#endif

NAPI_MODULE_INIT() {
  napi_value names, name;
  napi_create_array(env, &names);
  for (int k = 0; k < set_count; k++) {
    napi_create_string_utf8(env, sets[k].name, NAPI_AUTO_LENGTH, &name);
    napi_set_element(env, names, k, name);
  }
  const napi_property_descriptor properties[] = {
      {.utf8name = "instructionSets", .value = names},
      {.utf8name = "call", .method = call},
      {.utf8name = "advise", .method = advise},
      {.utf8name = "misalignment", .method = misalignment},
#ifdef __SANITIZE_ADDRESS__
      {.utf8name = "mark", .method = mark},
#endif
  };
  napi_define_properties(env, exports, sizeof properties / sizeof *properties, properties);
  return exports;
}
