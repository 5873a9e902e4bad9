/* An addon that is one function: (descriptor, bytes) gives an ArrayBuffer that is the file's own memory. */
#include <node_api.h>
#include <sys/mman.h>

static napi_value map_file(napi_env env, napi_callback_info info) {
  napi_value argv[2], buffer = NULL;
  size_t argc = 2;
  int64_t descriptor, bytes;
  napi_get_cb_info(env, info, &argc, argv, NULL, NULL);
  napi_get_value_int64(env, argv[0], &descriptor);
  napi_get_value_int64(env, argv[1], &bytes);
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) napi_throw_error(env, NULL, "The file could not be mapped.");
  else napi_create_external_arraybuffer(env, memory, bytes, NULL, NULL, &buffer);
  return buffer;
}

NAPI_MODULE_INIT() {
  napi_create_function(env, "mapFile", NAPI_AUTO_LENGTH, map_file, NULL, &exports);
  return exports;
}
