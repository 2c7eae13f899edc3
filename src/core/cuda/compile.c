/* Runs NVRTC. */
#include "cuda/compile.h"
#include "base/writer.h"
#include "cuda/disk_cache.h"

#include <string.h>

_Atomic uint64_t tl_compile_count, tl_spill_count;

typedef struct {
  char architecture[32];
  const char *list[12];
  int count;
} options;

/* Each op rounds by itself. Line numbers let checkers name a place, and cost no speed. NVRTC's own
 * cache, which older ones lack, would only repeat ours. */
static void choose_options(const tl_gpu *gpu, options *chosen) {
  *chosen =
      (options){.list = {chosen->architecture, "--std=c++17", "--device-as-default-execution-space",
                         "--fmad=false", "--modify-stack-limit=false", "--generate-line-info",
                         "--minimal", "--ptxas-options=--warn-on-spills"}};
  snprintf(chosen->architecture, sizeof chosen->architecture, "--gpu-architecture=sm_%d%d",
           gpu->major, gpu->minor);
  while (chosen->list[chosen->count]) chosen->count++;
  if (tl_cuda.nvrtc_version >= 12090) chosen->list[chosen->count++] = "--no-cache";
}

static tl_status check(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return TL_OK;
  return tl_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? TL_NO_MEMORY : TL_UNSUPPORTED,
                 "NVRTC gives %s", tl_cuda.nvrtcGetErrorString(result));
}

typedef nvrtcResult size_getter(nvrtcProgram, size_t *);
typedef nvrtcResult text_getter(nvrtcProgram, char *);

static tl_status fetch(nvrtcProgram program, size_getter *measure, text_getter *get,
                       tl_bytes *got) {
  TL_TRY(check(measure(program, &got->count)));
  got->data = malloc(got->count);
  if (!got->data) return tl_fail(TL_NO_MEMORY, "out of memory");
  tl_status status = check(get(program, got->data));
  if (status) free(got->data);
  return status;
}

static tl_status build(nvrtcProgram program, const options *chosen, tl_bytes *cubin) {
  nvrtcResult result = tl_cuda.nvrtcCompileProgram(program, chosen->count, chosen->list);
  tl_bytes log;
  TL_TRY(fetch(program, tl_cuda.nvrtcGetProgramLogSize, tl_cuda.nvrtcGetProgramLog, &log));
  tl_compile_count++;
  tl_spill_count += strstr(log.data, "spill") != NULL;
  const char *cause = strstr(log.data, "error");
  if (result != NVRTC_SUCCESS)
    tl_set_error("NVRTC cannot compile with %s: %.300s", chosen->architecture,
                 cause ? cause : log.data);
  free(log.data);
  if (result != NVRTC_SUCCESS) return TL_UNSUPPORTED;
  return fetch(program, tl_cuda.nvrtcGetCUBINSize, tl_cuda.nvrtcGetCUBIN, cubin);
}

static tl_status compile(const char *source, const options *chosen, tl_bytes *cubin) {
  nvrtcProgram program;
  TL_TRY(check(tl_cuda.nvrtcCreateProgram(&program, source, "tlua.cu", tl_header_count,
                                          tl_header_texts, tl_header_names)));
  tl_status status = build(program, chosen, cubin);
  tl_cuda.nvrtcDestroyProgram(&program);
  return status;
}

static tl_status make_key(const char *source, const options *chosen, char **key) {
  tl_writer writer;
  TL_TRY(tl_writer_open(&writer));
  fprintf(writer.file, "NVRTC %d, headers %s,", tl_cuda.nvrtc_version, tl_header_digest);
  for (int i = 0; i < chosen->count; i++) fprintf(writer.file, " %s", chosen->list[i]);
  fprintf(writer.file, "\n%s", source);
  return tl_writer_close(&writer, key);
}

tl_status tl_cubin_for(const tl_gpu *gpu, const char *source, char **cubin) {
  options chosen;
  char *key;
  choose_options(gpu, &chosen);
  TL_TRY(make_key(source, &chosen, &key));
  tl_bytes found = tl_read_cached(key);
  tl_status status = TL_OK;
  if (!found.data && (status = compile(source, &chosen, &found)) == TL_OK)
    tl_write_cached(key, found);
  free(key);
  if (!status) *cubin = found.data;
  return status;
}
