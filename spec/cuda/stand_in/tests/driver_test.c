// The driver's rules: when queued work runs, what belongs to which context, and what is refused.
#include "harness.h"

#include <stdio.h>

static CUresult load_ptx(const char *body, CUmodule *module) {
  char text[256];
  snprintf(text, sizeof text,
           ".version 8.0\n.target sm_75\n.address_size 64\n"
           ".visible .entry test() .maxntid 128, 1, 1 { .reg .b32 %%r<2>; %s ret; }",
           body);
  return cuModuleLoadData(module, text);
}

static CUfunction empty_kernel(void) {
  CUmodule module;
  SUCCEEDS(load_ptx("", &module));
  return kernel_of(module, "test");
}

static CUresult start(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream) {
  return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, NULL, NULL);
}

// Queues work that sets a flag, which shows when the stream has got that far.
static void queue_flag(CUstream stream, bool *flag) {
  CUdeviceptr cell = allocate(1);
  *flag = false;
  SUCCEEDS(cuMemsetD8Async(cell, true, 1, stream));
  SUCCEEDS(cuMemcpyDtoHAsync(flag, cell, 1, stream));
}

static void a_synchronise_runs_only_what_it_needs(void **state) {
  (void)state;
  CUstream producer = new_stream(), consumer = new_stream(), bystander = new_stream();
  bool before, after, aside;
  queue_flag(producer, &before);
  SUCCEEDS(cuStreamWaitEvent(consumer, record(producer), 0));
  queue_flag(producer, &after);
  queue_flag(bystander, &aside);
  SUCCEEDS(cuStreamDestroy(bystander));
  SUCCEEDS(cuStreamSynchronize(NULL));
  assert_false(before);
  SUCCEEDS(cuStreamSynchronize(consumer));
  assert_true(before && !after && !aside);
  assert_int_equal(stand_in_counters().queued, 4);
  SUCCEEDS(cuCtxSynchronize());
  assert_true(after && aside);
}

static void the_legacy_stream_is_ordered_with_blocking_streams(void **state) {
  (void)state;
  CUstream blocking;
  SUCCEEDS(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
  bool first, second;
  queue_flag(CU_STREAM_LEGACY, &first);
  SUCCEEDS(cuEventSynchronize(record(blocking)));
  assert_true(first);
  queue_flag(blocking, &second);
  SUCCEEDS(cuStreamSynchronize(NULL));
  assert_true(second);
}

static void polling_makes_progress(void **state) {
  (void)state;
  CUstream stream = new_stream();
  bool first, second;
  CUevent begin = record(stream);
  queue_flag(stream, &first);
  CUevent end = record(stream);
  queue_flag(stream, &second);
  float milliseconds = -1;
  assert_int_equal(cuEventElapsedTime(&milliseconds, begin, end), CUDA_ERROR_NOT_READY);
  assert_int_equal(cuEventQuery(end), CUDA_ERROR_NOT_READY);
  while (cuEventQuery(end) == CUDA_ERROR_NOT_READY) assert_false(first);
  SUCCEEDS(cuEventElapsedTime(&milliseconds, begin, end));
  assert_true(first && milliseconds >= 0);
  assert_int_equal(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
  while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) assert_false(second);
  assert_true(second);
}

static void another_device_refuses_what_is_not_its_own(void **state) {
  (void)state;
  CUfunction kernel = empty_kernel();
  CUstream stream = new_stream();
  CUevent event = record(stream);
  int sent = 7, received = 0, ordinal = -1;
  CUdeviceptr near = upload(&sent, sizeof sent);
  CUcontext first, second;
  SUCCEEDS(cuStreamGetCtx(stream, &first));
  SUCCEEDS(cuDevicePrimaryCtxRetain(&second, 1));
  SUCCEEDS(cuCtxPushCurrent(second));
  assert_int_equal(start(kernel, 1, 1, NULL), CUDA_ERROR_INVALID_HANDLE);
  assert_int_equal(start(empty_kernel(), 1, 1, stream), CUDA_ERROR_INVALID_HANDLE);
  assert_int_equal(cuEventRecord(event, NULL), CUDA_ERROR_INVALID_HANDLE);
  assert_int_equal(cuMemsetD8Async(near, 0, 1, NULL), CUDA_ERROR_INVALID_VALUE);
  CUdeviceptr far = allocate(sizeof sent);
  SUCCEEDS(cuStreamWaitEvent(NULL, event, 0));
  SUCCEEDS(cuMemcpyPeerAsync(far, second, near, first, sizeof sent, NULL));
  download(&received, far, sizeof received);
  SUCCEEDS(cuCtxPopCurrent(NULL));
  SUCCEEDS(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, far + 1));
  SUCCEEDS(cuDevicePrimaryCtxRelease(1));
  assert_true(received == sent && ordinal == 1);
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CUfunction kernel = empty_kernel();
  SUCCEEDS(start(kernel, 1, 128, NULL));
  assert_int_equal(start(kernel, 1, 129, NULL), CUDA_ERROR_INVALID_VALUE);
  assert_int_equal(start(kernel, 0, 1, NULL), CUDA_ERROR_INVALID_VALUE);
  assert_int_equal(start(kernel, 1U << 31, 1, NULL), CUDA_ERROR_INVALID_VALUE);
  CUdeviceptr address = allocate(8);
  assert_int_equal(cuMemsetD8Async(address + 1, 0, 8, NULL), CUDA_ERROR_INVALID_VALUE);
  assert_int_equal(cuMemcpyDtoDAsync(address + 2, address, 4, NULL), CUDA_ERROR_INVALID_VALUE);
  SUCCEEDS(cuMemFreeAsync(address, NULL));
  assert_int_equal(cuMemFreeAsync(address, NULL), CUDA_ERROR_INVALID_VALUE);
  CUstream stream = new_stream();
  SUCCEEDS(cuStreamDestroy(stream));
  assert_int_equal(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE);
  SUCCEEDS(cuCtxSynchronize());
}

static void unknown_modules_are_refused(void **state) {
  (void)state;
  static const char *const bodies[] = {"frobnicate.b32 %r0, %r1;",
                                       "add.odd.s32 %r0, %r1, 1;",
                                       "add.s32 %r0, %r1;",
                                       "mov.b32 %r2, 0;",
                                       "bra nowhere;",
                                       "{"};
  CUmodule module;
  for (size_t index = 0; index < COUNT_OF(bodies); index++)
    assert_int_equal(load_ptx(bodies[index], &module), CUDA_ERROR_INVALID_PTX);
  assert_int_equal(cuModuleLoadData(&module, "nonsense"), CUDA_ERROR_INVALID_IMAGE);
  char *image = compile("KERNEL test() {}", 90);
  CUresult status = cuModuleLoadData(&module, image);
  free(image);
  assert_int_equal(status, CUDA_ERROR_NO_BINARY_FOR_GPU);
}

static void memory_is_lazy_and_runs_out(void **state) {
  (void)state;
  const size_t huge = (size_t)12 << 30;
  stand_in_set_memory(huge + 100);
  CUmemoryPool pool = new_pool();
  CUdeviceptr address, more;
  SUCCEEDS(cuMemAllocFromPoolAsync(&address, huge, pool, NULL));
  assert_int_equal(stand_in_counters().live_bytes, huge);
  assert_int_equal(cuMemAllocFromPoolAsync(&more, 101, pool, NULL), CUDA_ERROR_OUT_OF_MEMORY);
  char last = 0;
  SUCCEEDS(cuMemsetD8Async(address + huge - 1, 9, 1, NULL));
  download(&last, address + huge - 1, 1);
  assert_int_equal(last, 9);
  SUCCEEDS(cuMemFreeAsync(address, NULL));
  SUCCEEDS(cuMemAllocFromPoolAsync(&more, 101, pool, NULL));
}

static void streams_can_be_made_without_end(void **state) {
  (void)state;
  for (int count = 0; count < 3000; count++) {
    CUstream stream = new_stream();
    SUCCEEDS(cuEventDestroy(record(stream)));
    SUCCEEDS(cuStreamDestroy(stream));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(a_synchronise_runs_only_what_it_needs),
      ON_DEVICE(the_legacy_stream_is_ordered_with_blocking_streams),
      ON_DEVICE(polling_makes_progress),
      ON_DEVICE(another_device_refuses_what_is_not_its_own),
      ON_DEVICE(bad_arguments_are_refused),
      ON_DEVICE(unknown_modules_are_refused),
      ON_DEVICE(memory_is_lazy_and_runs_out),
      ON_DEVICE(streams_can_be_made_without_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
