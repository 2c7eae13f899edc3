// What the stand-in takes a driver to do, and tlua relies on. These tests hold for both, and
// scripts/gpu-check runs them on a real one.
#include "harness.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 256, BYTES = THREADS * sizeof(int), ROUNDS = 200 };

static const int zeros[THREADS];

static CUfunction increment(void) {
  return kernel_of(
      load(SOURCE(KERNEL run(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x] + 1; })),
      "run");
}

static int last_of(CUdeviceptr address, CUstream stream) {
  int values[THREADS];
  SUCCEEDS(cuMemcpyDtoHAsync(values, address, BYTES, stream));
  SUCCEEDS(cuStreamSynchronize(stream));
  return values[THREADS - 1];
}

// tlua keeps one event for each device, and records it again while waits on it are queued.
static void a_wait_is_for_the_event_as_last_recorded(void **state) {
  (void)state;
  CUfunction kernel = increment();
  CUdeviceptr cells = upload(zeros, BYTES);
  CUstream streams[] = {NULL, new_stream()};
  CUevent event = record(NULL);
  for (int round = 0; round < ROUNDS; round++) {
    launch(kernel, 1, THREADS, streams[round % 2], cells, cells);
    SUCCEEDS(cuEventRecord(event, streams[round % 2]));
    SUCCEEDS(cuStreamWaitEvent(streams[1 - round % 2], event, 0));
  }
  SUCCEEDS(cuEventDestroy(event));
  assert_int_equal(last_of(cells, streams[ROUNDS % 2]), ROUNDS);
}

static void a_launch_copies_its_parameter(void **state) {
  (void)state;
  struct {
    CUdeviceptr out;
    int words[2000]; // More than the 4 KB of drivers before CUDA 12.1.
  } parameter = {upload(zeros, BYTES), {[1999] = 5}};
  CUmodule module = load(SOURCE(
      struct parameter {
        int *out;
        int words[2000];
      };
      KERNEL run(const __grid_constant__ parameter p) { p.out[threadIdx.x] = p.words[1999]; }));
  void *arguments[] = {&parameter};
  SUCCEEDS(
      cuLaunchKernel(kernel_of(module, "run"), 1, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL));
  parameter.words[1999] = 6;
  assert_int_equal(last_of(parameter.out, NULL), 5);
}

static void pooled_memory_is_aligned_and_can_be_freed_on_another_stream(void **state) {
  (void)state;
  CUmemoryPool pool = new_pool();
  CUstream maker = new_stream(), freer = new_stream();
  for (size_t size = 1; size < 5000; size = 3 * size + 1) {
    CUdeviceptr address;
    int ordinal = -1;
    SUCCEEDS(cuMemAllocFromPoolAsync(&address, size, pool, maker));
    assert_int_equal(address % 16, 0);
    SUCCEEDS(
        cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address + size - 1));
    assert_int_equal(ordinal, 0);
    SUCCEEDS(cuStreamWaitEvent(freer, record(maker), 0));
    SUCCEEDS(cuMemFreeAsync(address, freer));
  }
  SUCCEEDS(cuStreamSynchronize(freer));
  SUCCEEDS(cuMemPoolTrimTo(pool, 0));
}

static void running_out_of_memory_leaves_the_context_usable(void **state) {
  (void)state;
  CUdeviceptr address;
  size_t available, total;
  SUCCEEDS(cuMemGetInfo(&available, &total));
  assert_int_equal(cuMemAllocFromPoolAsync(&address, total + 1, new_pool(), NULL),
                   CUDA_ERROR_OUT_OF_MEMORY);
  assert_int_equal(last_of(upload(zeros, BYTES), NULL), 0);
}

static void the_hosts_memory_is_on_no_device(void **state) {
  (void)state;
  int ordinal;
  assert_int_equal(
      cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (uintptr_t)zeros),
      CUDA_ERROR_INVALID_VALUE);
}

static void a_destroyed_stream_finishes_its_work(void **state) {
  (void)state;
  CUdeviceptr cells = upload(zeros, BYTES);
  CUstream stream = new_stream();
  launch(increment(), 1, THREADS, stream, cells, cells);
  CUevent event = record(stream);
  SUCCEEDS(cuStreamDestroy(stream));
  SUCCEEDS(cuEventSynchronize(event));
  assert_int_equal(last_of(cells, NULL), 1);
}

static void *allocate_without_context(void *status) {
  CUdeviceptr address;
  *(CUresult *)status = cuMemAlloc(&address, 1);
  return NULL;
}

static void a_new_thread_has_no_context(void **state) {
  (void)state;
  pthread_t thread;
  CUresult status = CUDA_SUCCESS;
  assert_int_equal(pthread_create(&thread, NULL, allocate_without_context, &status), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_int_equal(status, CUDA_ERROR_INVALID_CONTEXT);
}

static void a_forked_child_cannot_use_the_driver(void **state) {
  (void)state;
  CUdeviceptr address;
  int status;
  pid_t child = fork();
  if (child == 0) _exit(cuMemAlloc(&address, 1) == CUDA_SUCCESS);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(a_wait_is_for_the_event_as_last_recorded),
      ON_DEVICE(a_launch_copies_its_parameter),
      ON_DEVICE(pooled_memory_is_aligned_and_can_be_freed_on_another_stream),
      ON_DEVICE(running_out_of_memory_leaves_the_context_usable),
      ON_DEVICE(the_hosts_memory_is_on_no_device),
      ON_DEVICE(a_destroyed_stream_finishes_its_work),
      ON_DEVICE(a_new_thread_has_no_context),
      ON_DEVICE(a_forked_child_cannot_use_the_driver),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
