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

/* What the two kinds of launch come to. One of `fused` and `source` is NULL. */
typedef struct {
  const tl_launch *fused;
  const char *source, *function;
  int64_t blocks;
  int read_count, write_count;
  const tl_storage *reads[TL_MAX_LEAVES + 1], *const *writes;
  kernel_key key;
} request;

static tl_status compile(tl_gpu *gpu, const request *asked, char **cubin) {
  if (!asked->fused) return tl_cubin_for(gpu, asked->source, cubin);
  tl_writer writer;
  char *source;
  TL_TRY(tl_writer_open(&writer));
  tl_emit(asked->fused->form, asked->fused->program, writer.file);
  TL_TRY(tl_writer_close(&writer, &source));
  tl_status status = tl_cubin_for(gpu, source, cubin);
  free(source);
  return status;
}

static tl_status load_functions(tl_gpu *gpu, const request *asked, tl_loaded_kernel *kernel) {
  CUmodule module;
  char *cubin;
  TL_TRY(compile(gpu, asked, &cubin));
  tl_status status = TL_DRIVE(gpu, cuModuleLoadData, &module, cubin);
  free(cubin);
  if (status) return status;
  status = TL_DRIVE(gpu, cuModuleGetFunction, &kernel->run, module, asked->function);
  if (!status && asked->fused && asked->fused->form->family == TL_FAMILY_FOLD)
    status = TL_DRIVE(gpu, cuModuleGetFunction, &kernel->finish, module, "finish");
  if (status) tl_cuda.cuModuleUnload(module);
  return status;
}

static tl_status add(tl_gpu *gpu, const request *asked, tl_loaded_kernel **added) {
  const kernel_key *key = &asked->key;
  tl_loaded_kernel loaded = {.hash = key->hash, .key_bytes = key->count};
  TL_TRY(make_room(gpu));
  TL_TRY(load_functions(gpu, asked, &loaded));
  tl_loaded_kernel *kernel = *added = malloc(sizeof loaded + key->count);
  if (!kernel) return tl_fail(TL_NO_MEMORY, "out of memory");
  *kernel = loaded;
  memcpy(kernel->key, key->bytes, key->count);
  insert(gpu->kernels, gpu->kernel_buckets, kernel);
  gpu->kernel_count++;
  load_count++;
  return TL_OK;
}

static tl_status queue(tl_gpu *gpu, const request *asked, void *parameter) {
  tl_stream *stream = tl_stream_of(gpu);
  tl_loaded_kernel *kernel = find(gpu, &asked->key);
  if (!kernel) TL_TRY(add(gpu, asked, &kernel));
  for (int i = 0; i < asked->read_count; i++) TL_TRY(tl_use(stream, asked->reads[i]->block, false));
  for (int i = 0; i < asked->write_count; i++)
    TL_TRY(tl_use(stream, asked->writes[i]->block, true));
  launch_count++;
  bool finishes = asked->fused && asked->fused->finishes;
  return TL_DRIVE(gpu, cuLaunchKernel, finishes ? kernel->finish : kernel->run,
                  (unsigned)asked->blocks, 1, 1, TL_BLOCK_THREADS, 1, 1, 0, stream->handle,
                  &parameter, NULL);
}

static tl_status submit(const request *asked, void *parameter) {
  tl_gpu *gpu = tl_opened_gpu(asked->writes[0]->device);
  if (asked->blocks > INT32_MAX)
    return tl_invalid("the work needs %" PRId64 " blocks, and a GPU's limit is 2^31",
                      asked->blocks);
  TL_TRY(tl_enter(gpu));
  tl_status status = queue(gpu, asked, parameter);
  /* Code and stacks take memory from outside the pool, which may have it all. */
  if (status == TL_NO_MEMORY && (status = tl_trim_device(gpu)) == TL_OK)
    status = queue(gpu, asked, parameter);
  return tl_leave(gpu, status);
}

tl_status tl_queue(const tl_launch *launch, tl_parameter *parameter) {
  request asked;
  asked.fused = launch;
  asked.function = "run";
  asked.blocks = launch->blocks;
  asked.writes = &launch->writes;
  asked.write_count = 1;
  asked.read_count = 0;
  for (int i = 0; i < launch->program->input_count && !launch->finishes; i++)
    asked.reads[asked.read_count++] = launch->program->inputs[i]->storage;
  if (launch->also_reads) asked.reads[asked.read_count++] = launch->also_reads;
  make_key(launch->form, launch->program, &asked.key);
  return submit(&asked, parameter->words);
}

/* The key starts with a byte that no count of inputs can be. */
tl_status tl_queue_plain(const tl_plain_launch *launch, void *parameter) {
  request asked = {NULL, launch->source, launch->function, launch->blocks,
                   .writes = launch->writes};
  for (int i = 0; i < TL_MAX_USES; i++) {
    asked.write_count += launch->writes[i] != NULL;
    if (launch->reads[i]) asked.reads[asked.read_count++] = launch->reads[i];
  }
  kernel_key *key = &asked.key;
  key->count = (size_t)snprintf(key->bytes, sizeof key->bytes, "\xff%s %s", launch->function,
                                launch->source);
  if (key->count >= sizeof key->bytes) return tl_invalid("a kernel's source is too long");
  key->hash = tl_hash(key->bytes, key->count);
  return submit(&asked, parameter);
}
