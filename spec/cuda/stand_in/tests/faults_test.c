// Planted faults. Each must be caught, and must make the error sticky, while its twin passes.
#include "harness.h"

#include <stdio.h>

enum { THREADS = 64, BYTES = THREADS * sizeof(int) };

static int numbers[THREADS];

static const char source[] = SOURCE(
    template <bool planted> __device__ void past_end(int *out, const int *in, int thread) {
      out[thread] = in[planted ? thread + 1 : thread];
    } template <bool planted>
    __device__ void before_start(int *out, const int *in, int thread) {
      out[planted ? thread - 1 : thread] = in[thread];
    } template <bool planted>
    __device__ void unwritten(int *out, const int *in, int thread) {
      if (planted)
        ((volatile char *)out)[4 * thread] = 1;
      else
        out[thread] = 1;
      ((volatile int *)out)[thread] += in[thread];
    } template <bool planted>
    __device__ void misaligned(int *out, const int *in, int thread) {
      ((int4 *)out)[thread / 4] = *(const int4 *)(in + (planted ? 2 : 4));
    } template <bool planted>
    __device__ void read_too_soon(int *out, const int *in, int thread) {
      __shared__ int tile[64];
      tile[thread] = in[thread];
      if (!planted) __syncthreads();
      out[thread] = tile[thread % 32];
    } template <bool planted>
    __device__ void write_too_soon(int *out, const int *in, int thread) {
      __shared__ volatile int tile[64];
      tile[thread] = in[thread];
      __syncthreads();
      out[thread] = tile[thread ^ 1];
      if (!planted) __syncthreads();
      tile[thread] = 0;
    } template <bool planted>
    __device__ void past_tile(int *out, const int *in, int thread) {
      __shared__ volatile int tile[planted ? 63 : 64], neighbour[64];
      out[thread] = neighbour[thread] = tile[thread] = in[thread];
    } template <bool planted>
    __device__ void stale_tile(int *out, const int *in, int thread) {
      __shared__ volatile int tile[64];
      if (!planted || blockIdx.x == 0) tile[thread] = in[thread];
      out[thread] = tile[thread];
    } template <bool planted>
    __device__ void divergent(int *out, const int *in, int thread) {
      if (planted && thread > 40) return;
      __syncthreads();
      out[thread] = in[thread];
    } template <bool planted>
    __device__ void exited_lane(int *out, const int *in, int thread) {
      if (thread % 32 >= 16) return;
      out[thread] = __shfl_xor_sync(planted ? ~0U : 0xffff, in[thread], 1);
    } template <bool planted>
    __device__ void copy(int *out, const int *in, int thread) { out[thread] = in[thread]; });

// Compiles both twins of a template, and gives one of them.
static CUfunction twin(const char *name, bool planted) {
  char text[sizeof source + 256];
  snprintf(text, sizeof text,
           "%s KERNEL planted(int *out, const int *in) { %s<true>(out, in, threadIdx.x); }"
           "KERNEL correct(int *out, const int *in) { %s<false>(out, in, threadIdx.x); }",
           source, name, name);
  return kernel_of(load(text), planted ? "planted" : "correct");
}

static void expect_sticky(CUresult status, const char *words) {
  CUdeviceptr address;
  assert_int_equal(cuCtxSynchronize(), status);
  assert_int_equal(cuMemAlloc(&address, 1), status);
  assert_int_equal(cuStreamSynchronize(NULL), status);
  expect_fault(words);
}

typedef struct {
  const char *name;
  CUresult status;
  const char *words;
} KernelFault;

static const KernelFault kernel_faults[] = {
    {"past_end", CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds"},
    {"before_start", CUDA_ERROR_ILLEGAL_ADDRESS, "kernel planted, PTX line"},
    {"unwritten", CUDA_ERROR_ILLEGAL_ADDRESS, "unwritten"},
    {"misaligned", CUDA_ERROR_MISALIGNED_ADDRESS, "16-byte read"},
    {"read_too_soon", CUDA_ERROR_ILLEGAL_ADDRESS, "another thread's write"},
    {"write_too_soon", CUDA_ERROR_ILLEGAL_ADDRESS, "another thread's read"},
    {"past_tile", CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds of its shared array"},
    {"stale_tile", CUDA_ERROR_ILLEGAL_ADDRESS, "unwritten bytes of shared memory"},
    {"divergent", CUDA_ERROR_LAUNCH_FAILED, "divergent barrier"},
    {"exited_lane", CUDA_ERROR_ILLEGAL_INSTRUCTION, "has exited"},
};

static void kernel_fault_is_caught(void **state) {
  const KernelFault *fault = *state;
  CUdeviceptr input = upload(numbers, BYTES);
  launch(twin(fault->name, false), 2, THREADS, NULL, allocate(BYTES), input);
  SUCCEEDS(cuCtxSynchronize());
  launch(twin(fault->name, true), 2, THREADS, NULL, allocate(BYTES), input);
  expect_sticky(fault->status, fault->words);
}

// What a host's mistake has to work with: written buffers, and two streams with nothing queued.
typedef struct {
  CUfunction copy;
  CUdeviceptr first, second, third;
  CUstream stream, other;
} Scene;

static void copy(const Scene *scene, CUstream stream, CUdeviceptr to, CUdeviceptr from) {
  launch(scene->copy, 1, THREADS, stream, to, from);
}

static void wait_unless(bool planted, const Scene *scene) {
  if (!planted) SUCCEEDS(cuStreamWaitEvent(scene->other, record(scene->stream), 0));
}

static void read_after_write(const Scene *scene, bool planted) {
  copy(scene, scene->stream, scene->second, scene->first);
  wait_unless(planted, scene);
  copy(scene, scene->other, scene->third, scene->second);
}

static void write_after_read(const Scene *scene, bool planted) {
  copy(scene, scene->stream, scene->second, scene->first);
  wait_unless(planted, scene);
  SUCCEEDS(cuMemsetD8Async(scene->first, 0, BYTES, scene->other));
}

static void free_after_read(const Scene *scene, bool planted) {
  copy(scene, scene->stream, scene->second, scene->first);
  wait_unless(planted, scene);
  SUCCEEDS(cuMemFreeAsync(scene->first, scene->other));
}

static void use_before_allocation(const Scene *scene, bool planted) {
  CUdeviceptr fresh;
  SUCCEEDS(cuMemAllocFromPoolAsync(&fresh, BYTES, new_pool(), scene->stream));
  wait_unless(planted, scene);
  copy(scene, scene->other, fresh, scene->first);
}

static void synchronise_too_late(const Scene *scene, bool planted) {
  copy(scene, scene->stream, scene->second, scene->first);
  if (!planted) SUCCEEDS(cuStreamSynchronize(scene->stream));
  copy(scene, scene->other, scene->third, scene->second);
  SUCCEEDS(cuStreamSynchronize(scene->stream));
}

static void record_too_soon(const Scene *scene, bool planted) {
  CUevent event = record(scene->stream);
  copy(scene, scene->stream, scene->second, scene->first);
  if (!planted) SUCCEEDS(cuEventRecord(event, scene->stream));
  SUCCEEDS(cuStreamWaitEvent(scene->other, event, 0));
  copy(scene, scene->other, scene->third, scene->second);
}

static void use_after_free(const Scene *scene, bool planted) {
  if (planted) SUCCEEDS(cuMemFreeAsync(scene->first, scene->stream));
  copy(scene, scene->stream, scene->second, scene->first);
  if (!planted) SUCCEEDS(cuMemFreeAsync(scene->first, scene->stream));
}

static void download_unwritten(const Scene *scene, bool planted) {
  CUdeviceptr fresh = allocate(BYTES);
  SUCCEEDS(cuMemsetD8Async(fresh, 0, BYTES - planted, scene->stream));
  SUCCEEDS(cuMemcpyDtoHAsync(numbers, fresh, BYTES, scene->stream));
}

static void host_pointer(const Scene *scene, bool planted) {
  copy(scene, scene->stream, scene->second, planted ? (uintptr_t)numbers : scene->first);
}

typedef struct {
  const char *name;
  void (*queue)(const Scene *scene, bool planted);
  const char *words;
} HostFault;

#define HOST_FAULT(queue, words) \
  { #queue, queue, words }

static const HostFault host_faults[] = {
    HOST_FAULT(read_after_write, "races with a write"),
    HOST_FAULT(write_after_read, "races with a read"),
    HOST_FAULT(free_after_read, "cuMemFreeAsync"),
    HOST_FAULT(use_before_allocation, "allocation on another stream"),
    HOST_FAULT(synchronise_too_late, "races with a write"),
    HOST_FAULT(record_too_soon, "races with a write"),
    HOST_FAULT(use_after_free, "freed"),
    HOST_FAULT(download_unwritten, "unwritten"),
    HOST_FAULT(host_pointer, "out of bounds of all device memory"),
};

static Scene new_scene(void) {
  Scene scene = {twin("copy", false), upload(numbers, BYTES), upload(numbers, BYTES),
                 upload(numbers, BYTES), .stream = new_stream()};
  scene.other = new_stream();
  return scene;
}

static void host_fault_is_caught(void **state) {
  const HostFault *fault = *state;
  Scene scene = new_scene();
  fault->queue(&scene, false);
  SUCCEEDS(cuStreamSynchronize(scene.other));
  SUCCEEDS(cuStreamSynchronize(scene.stream));
  scene.first = upload(numbers, BYTES);
  fault->queue(&scene, true);
  expect_sticky(CUDA_ERROR_ILLEGAL_ADDRESS, fault->words);
}

// The driver cannot see the host touch its own memory, so this fault shows as a wrong answer.
static void missing_synchronise_gives_a_stale_answer(void **state) {
  (void)state;
  int sent = 1, received = 0;
  CUdeviceptr cell = allocate(sizeof sent);
  SUCCEEDS(cuMemcpyHtoDAsync(cell, &sent, sizeof sent, NULL));
  SUCCEEDS(cuMemcpyDtoHAsync(&received, cell, sizeof sent, NULL));
  assert_int_equal(received, 0);
  sent = 2;
  SUCCEEDS(cuStreamSynchronize(NULL));
  assert_int_equal(received, 2);
}

static struct CMUnitTest test_of(const char *name, CMUnitTestFunction run, const void *row) {
  return (struct CMUnitTest){name, run, open_context, close_context, (void *)row};
}

int main(void) {
  struct CMUnitTest tests[1 + COUNT_OF(kernel_faults) + COUNT_OF(host_faults)] = {
      ON_DEVICE(missing_synchronise_gives_a_stale_answer)};
  struct CMUnitTest *next = tests + 1;
  for (size_t row = 0; row < COUNT_OF(kernel_faults); row++)
    *next++ = test_of(kernel_faults[row].name, kernel_fault_is_caught, &kernel_faults[row]);
  for (size_t row = 0; row < COUNT_OF(host_faults); row++)
    *next++ = test_of(host_faults[row].name, host_fault_is_caught, &host_faults[row]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
