/* Keeps each device's loaded kernels in a table, under a key of their form and program, so that a
 * launch prints no source. */
#include "cuda/launch.h"
#include "base/writer.h"
#include "cuda/compile.h"
#include "cuda/disk_cache.h"
#include "cuda/order.h"

#include <string.h>

static _Atomic uint64_t launch_count, load_count;

tl_cuda_work tl_cuda_counters(void) {
  return (tl_cuda_work){launch_count, tl_compile_count, load_count, tl_spill_count};
}

struct tl_loaded_kernel {
  tl_loaded_kernel *next;
  CUfunction run, finish;
  uint64_t hash;
  size_t key_bytes;
  char key[];
};

/* All of a value but its constant. */
enum { VALUE_KEY_BYTES = offsetof(tl_value, operands) + sizeof(uint16_t[TL_MAX_OPERANDS]) };

typedef struct {
  uint64_t hash;
  size_t count;
  char bytes[1 + sizeof(tl_form) + (size_t)TL_MAX_VALUES * VALUE_KEY_BYTES];
} kernel_key;

static void make_key(const tl_form *form, const tl_program *program, kernel_key *key) {
  size_t form_bytes = offsetof(tl_form, lies) + (size_t)program->input_count;
  key->bytes[0] = (char)program->input_count;
  memcpy(key->bytes + 1, form, form_bytes);
  key->count = 1 + form_bytes;
  for (int i = 0; i < program->count; i++, key->count += VALUE_KEY_BYTES)
    memcpy(key->bytes + key->count, &program->values[i], VALUE_KEY_BYTES);
  key->hash = tl_hash(key->bytes, key->count);
}

static tl_loaded_kernel *find(const tl_gpu *gpu, const kernel_key *key) {
  tl_loaded_kernel *kernel =
      gpu->kernels ? gpu->kernels[key->hash & (gpu->kernel_buckets - 1)] : NULL;
  while (kernel &&
         (kernel->key_bytes != key->count || memcmp(kernel->key, key->bytes, key->count) != 0))
    kernel = kernel->next;
  return kernel;
}

static void insert(tl_loaded_kernel **table, size_t buckets, tl_loaded_kernel *kernel) {
  kernel->next = table[kernel->hash & (buckets - 1)];
  table[kernel->hash & (buckets - 1)] = kernel;
}

static tl_status make_room(tl_gpu *gpu) {
  if (gpu->kernel_count < gpu->kernel_buckets) return TL_OK;
  size_t buckets = gpu->kernel_buckets ? 2 * gpu->kernel_buckets : 64;
  tl_loaded_kernel **table = calloc(buckets, sizeof(void *));
  if (!table) return tl_fail(TL_NO_MEMORY, "out of memory");
  for (size_t i = 0; i < gpu->kernel_buckets; i++) {
    for (tl_loaded_kernel *kernel; (kernel = gpu->kernels[i]); insert(table, buckets, kernel))
      gpu->kernels[i] = kernel->next;
  }
  free(gpu->kernels);
  gpu->kernels = table;
  gpu->kernel_buckets = buckets;
  return TL_OK;
}

static tl_status load_module(tl_gpu *gpu, const tl_launch *launch, CUmodule *module) {
  tl_writer writer;
  char *source, *cubin;
  TL_TRY(tl_writer_open(&writer));
  tl_emit(launch->form, launch->program, writer.file);
  TL_TRY(tl_writer_close(&writer, &source));
  tl_status status = tl_cubin_for(gpu, source, &cubin);
  free(source);
  if (status) return status;
  status = TL_DRIVE(gpu, cuModuleLoadData, module, cubin);
  free(cubin);
  return status;
}

static tl_status load_functions(tl_gpu *gpu, const tl_launch *launch, tl_loaded_kernel *kernel) {
  CUmodule module;
  TL_TRY(load_module(gpu, launch, &module));
  tl_status status = TL_DRIVE(gpu, cuModuleGetFunction, &kernel->run, module, "run");
  if (!status && launch->form->family == TL_FAMILY_FOLD)
    status = TL_DRIVE(gpu, cuModuleGetFunction, &kernel->finish, module, "finish");
  if (status) tl_cuda.cuModuleUnload(module);
  return status;
}

static tl_status add(tl_gpu *gpu, const tl_launch *launch, const kernel_key *key,
                     tl_loaded_kernel **added) {
  tl_loaded_kernel loaded = {.hash = key->hash, .key_bytes = key->count};
  TL_TRY(make_room(gpu));
  TL_TRY(load_functions(gpu, launch, &loaded));
  tl_loaded_kernel *kernel = *added = malloc(sizeof loaded + key->count);
  if (!kernel) return tl_fail(TL_NO_MEMORY, "out of memory");
  *kernel = loaded;
  memcpy(kernel->key, key->bytes, key->count);
  insert(gpu->kernels, gpu->kernel_buckets, kernel);
  gpu->kernel_count++;
  load_count++;
  return TL_OK;
}

static tl_status queue(tl_gpu *gpu, const tl_launch *launch, const kernel_key *key,
                       void *parameter) {
  tl_stream *stream = tl_stream_of(gpu);
  tl_loaded_kernel *kernel = find(gpu, key);
  if (!kernel) TL_TRY(add(gpu, launch, key, &kernel));
  for (int i = 0; i < launch->program->input_count && !launch->finishes; i++)
    TL_TRY(tl_use(stream, launch->program->inputs[i]->storage->block, false));
  if (launch->also_reads) TL_TRY(tl_use(stream, launch->also_reads->block, false));
  TL_TRY(tl_use(stream, launch->writes->block, true));
  launch_count++;
  return TL_DRIVE(gpu, cuLaunchKernel, launch->finishes ? kernel->finish : kernel->run,
                  (unsigned)launch->blocks, 1, 1, TL_BLOCK_THREADS, 1, 1, 0, stream->handle,
                  &parameter, NULL);
}

tl_status tl_queue(const tl_launch *launch, tl_parameter *parameter) {
  tl_gpu *gpu = tl_opened_gpu(launch->writes->device);
  kernel_key key;
  if (launch->blocks > INT32_MAX)
    return tl_invalid("the work needs %" PRId64 " blocks, and a GPU's limit is 2^31",
                      launch->blocks);
  make_key(launch->form, launch->program, &key);
  TL_TRY(tl_enter(gpu));
  tl_status status = queue(gpu, launch, &key, parameter->words);
  /* Code and stacks take memory from outside the pool, which may have it all. */
  if (status == TL_NO_MEMORY && (status = tl_trim_device(gpu)) == TL_OK)
    status = queue(gpu, launch, &key, parameter->words);
  return tl_leave(gpu, status);
}
