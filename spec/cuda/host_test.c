/* A host that uses the driver beside tlua: its own streams, memory, contexts, threads and forks. */
#include "spec/c/support.h"

#include <cuda.h>
#include <dlpack/dlpack.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define ON_GPU ((tl_type){TL_FLOAT64, TL_CUDA})
#define assert_drives(call) assert_int_equal(call, CUDA_SUCCESS)

static const tl_shape three = {1, {3}};

static int use_primary_context(void **state) {
  (void)state;
  CUcontext context;
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context);
}

static int check_device(void **state) {
  (void)state;
  tl_cuda_facts facts;
  return tl_sync() || tl_cuda_info(TL_CUDA, &facts) || facts.live;
}

static tl_tensor *filled(double value) {
  tl_tensor *tensor;
  assert_ok(tl_full(&three, tl_real(value), ON_GPU, &tensor));
  return tensor;
}

static tl_status add_to(const tl_tensor *tensor, double value) {
  return tl_map_into(tensor, tl_op_named("add"), OPERANDS(tl_of(tensor), REAL(value)));
}

static void *pointer_to(CUdeviceptr address) { return (void *)(uintptr_t)address; }
static void free_memory(void *memory) { assert_drives(cuMemFree((uintptr_t)memory)); }

static void a_host_writes_wrapped_memory_in_stream_order(void **state) {
  (void)state;
  static const double first[] = {1, 2, 3}, second[] = {7, 8, 9};
  CUstream own;
  CUdeviceptr memory;
  tl_stream *stream;
  tl_tensor *tensor;
  assert_drives(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING));
  assert_drives(cuMemAlloc(&memory, sizeof first));
  assert_ok(tl_stream_wrap(TL_CUDA, own, &stream));
  assert_ptr_equal(tl_stream_handle(stream), own);
  tl_stream *before = tl_swap_stream(stream);
  tl_ref ref = tl_ref_of(pointer_to(memory), &three, ON_GPU);
  assert_ok(tl_wrap(&ref, free_memory, ref.data, &tensor));

  assert_drives(cuMemcpyHtoDAsync(memory, first, sizeof first, own));
  tl_tensor *doubled = mapped("mul", tl_of(tensor), REAL(2));
  assert_drives(cuMemcpyHtoDAsync(memory, second, sizeof second, own));
  assert_holds(tensor, 7, 8, 9);
  tl_tensor *tripled = mapped("mul", tl_of(tensor), REAL(3));
  tl_release(tensor); /* which frees the memory, and so must wait for the product */

  assert_ptr_equal(tl_swap_stream(before), stream);
  tl_stream_release(stream);
  assert_drives(cuStreamDestroy(own));
  assert_holds(doubled, 2, 4, 6);
  assert_holds(tripled, 21, 24, 27);
  tl_release(doubled);
  tl_release(tripled);
}

static void other_streams_follow_writes_to_wrapped_memory(void **state) {
  (void)state;
  static const double values[] = {1, 2, 3};
  CUdeviceptr memory;
  tl_stream *stream;
  tl_tensor *first, *second;
  assert_drives(cuMemAlloc(&memory, sizeof values));
  tl_ref ref = tl_ref_of(pointer_to(memory), &three, ON_GPU);
  assert_ok(tl_wrap(&ref, free_memory, ref.data, &first));
  assert_ok(tl_wrap(&ref, NULL, NULL, &second));
  assert_ok(tl_stream_new(TL_CUDA, &stream));
  assert_ok(tl_sync());

  assert_drives(cuMemcpyHtoDAsync(memory, values, sizeof values, NULL));
  tl_stream *before = tl_swap_stream(stream);
  assert_ok(add_to(first, 10));
  assert_holds(first, 11, 12, 13);
  assert_ok(add_to(first, 10));
  tl_swap_stream(before);
  assert_holds(second, 21, 22, 23);
  tl_stream_release(stream);
  tl_release(second);
  tl_release(first);
}

static void other_streams_follow_a_write_through_a_ref(void **state) {
  (void)state;
  tl_tensor *tensor = filled(5), *earlier = mapped("add", tl_of(tensor), REAL(1));
  tl_stream *stream;
  tl_ref ref;
  assert_ok(tl_stream_new(TL_CUDA, &stream));
  tl_stream *before = tl_swap_stream(stream);
  assert_ok(tl_acquire(tensor, TL_TO_WRITE, &ref));
  assert_drives(
      cuMemsetD8Async((uintptr_t)ref.data, 0, 2 * sizeof(double), tl_stream_handle(stream)));
  assert_ok(tl_unacquire(tensor, &ref));
  tl_swap_stream(before);
  assert_ok(add_to(tensor, 1));
  assert_holds(tensor, 1, 1, 6);
  assert_holds(earlier, 6, 6, 6);
  tl_stream_release(stream);
  tl_release(earlier);
  tl_release(tensor);
}

static void dlpack_orders_the_other_librarys_stream(void **state) {
  (void)state;
  tl_tensor *tensor = filled(5), *back;
  DLManagedTensor *sent;
  CUstream theirs;
  assert_drives(cuStreamCreate(&theirs, CU_STREAM_NON_BLOCKING));
  assert_ok(tl_to_dlpack_legacy(tensor, theirs, &sent));
  tl_release(tensor);
  assert_true(sent->dl_tensor.device.device_type == kDLCUDA &&
              sent->dl_tensor.device.device_id == 0);
  assert_drives(cuMemsetD8Async((uintptr_t)sent->dl_tensor.data, 0, sizeof(double), theirs));
  assert_ok(tl_from_dlpack_legacy(sent, theirs, &back));
  assert_ok(add_to(back, 1));
  assert_holds(back, 1, 6, 6);
  tl_release(back);
  assert_drives(cuStreamDestroy(theirs));
}

static void a_revoke_waits_for_the_work_on_a_loan(void **state) {
  (void)state;
  CUdeviceptr memory;
  tl_tensor *loan;
  assert_drives(cuMemAlloc(&memory, 3 * sizeof(double)));
  tl_ref ref = tl_ref_of(pointer_to(memory), &three, ON_GPU);
  assert_ok(tl_lend(&ref, &loan));
  assert_ok(tl_assign(loan, REAL(4)));
  tl_tensor *doubled = mapped("mul", tl_of(loan), REAL(2));
  assert_true(tl_is_pending(doubled));
  assert_ok(tl_revoke(loan));
  assert_drives(cuMemFree(memory));
  assert_holds(doubled, 8, 8, 8);
  tl_release(doubled);
  tl_release(loan);
}

static void never_run(void *out, const void *const *in, size_t count, void *context) {
  (void)out, (void)in, (void)count, (void)context;
  fail();
}

static tl_status apply_new_op(const char *name, const char *expression, tl_tensor **result) {
  const tl_op *op;
  tl_tensor *tensor = filled(4), *next = mapped("add", tl_of(tensor), REAL(5));
  assert_ok(tl_register_op(
      &(tl_op_definition){name, NULL, 2, {[TL_FLOAT64] = {never_run, expression}}, NULL, NULL},
      &op));
  tl_status status = tl_map(op, OPERANDS(tl_of(next), tl_of(tensor)), result);
  tl_release(next);
  tl_release(tensor);
  return status;
}

static void a_hosts_op_runs_its_cuda_expression_or_says_why_not(void **state) {
  (void)state;
  tl_tensor *result;
  assert_ok(apply_new_op("root_less", "sqrt(a) - b // a remark", &result));
  uint64_t launches = tl_cuda_counters().launches;
  assert_holds(result, -1, -1, -1);
  assert_int_equal(tl_cuda_counters().launches, launches + 1);
  tl_release(result);
  assert_int_equal(apply_new_op("cpu_only", NULL, &result), TL_UNSUPPORTED);
  assert_non_null(strstr(tl_last_error(), "no CUDA form for float64"));
  assert_ok(apply_new_op("misspelt", "sqroot(a)", &result));
  assert_int_equal(tl_eval(result), TL_UNSUPPORTED);
  assert_non_null(strstr(tl_last_error(), "sqroot"));
  tl_release(result);
}

static void memory_that_is_not_the_devices_is_refused(void **state) {
  (void)state;
  double numbers[3];
  tl_tensor *tensor;
  tl_stream *stream;
  tl_ref ref = tl_ref_of(numbers, &three, ON_GPU);
  assert_int_equal(tl_wrap(&ref, NULL, NULL, &tensor), TL_INVALID);
  assert_non_null(strstr(tl_last_error(), "not memory of cuda:0"));
  assert_int_equal(tl_stream_wrap(TL_CUDA, CU_STREAM_PER_THREAD, &stream), TL_INVALID);
  assert_int_equal(tl_stream_new(TL_CPU, &stream), TL_INVALID);
}

static void the_hosts_context_stays_current(void **state) {
  (void)state;
  int count;
  CUcontext own, current;
  assert_ok(tl_cuda_count(&count));
  assert_drives(cuDevicePrimaryCtxRetain(&own, count - 1));
  assert_drives(cuCtxPushCurrent(own));
  tl_tensor *tensor = filled(4);
  assert_holds(tensor, 4, 4, 4);
  tl_release(tensor);
  assert_drives(cuCtxPopCurrent(&current));
  assert_ptr_equal(current, own);
}

static void *count_on_own_stream(void *total) {
  tl_stream *stream;
  tl_tensor *tensor;
  if (tl_stream_new(TL_CUDA, &stream)) return NULL;
  tl_stream *before = tl_swap_stream(stream);
  if (tl_full(&three, tl_real(0), ON_GPU, &tensor)) return NULL;
  for (int i = 0; i < 200; i++)
    if (add_to(tensor, 1) || (i % 10 == 9 && tl_get(tensor, &(int64_t){2}, total))) break;
  tl_release(tensor);
  tl_swap_stream(before);
  tl_stream_release(stream);
  return NULL;
}

static void threads_share_a_device(void **state) {
  (void)state;
  pthread_t threads[4];
  tl_scalar totals[4] = {0};
  for (int i = 0; i < 4; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, count_on_own_stream, &totals[i]), 0);
  for (int i = 0; i < 4; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < 4; i++) assert_true(totals[i].real == 200);
}

static bool is_refused_after_fork(tl_tensor *tensor) {
  tl_tensor *made;
  bool refused = add_to(tensor, 1) == TL_UNSUPPORTED && strstr(tl_last_error(), "forked") &&
                 tl_empty(&three, ON_GPU, &made) == TL_UNSUPPORTED;
  tl_release(tensor);
  return refused && tl_sync() == TL_OK && tl_empty(&three, FLOAT64, &made) == TL_OK;
}

static void a_forked_child_is_refused_the_device(void **state) {
  (void)state;
  tl_tensor *tensor = filled(1);
  int status;
  pid_t child = fork();
  if (child == 0) _exit(!is_refused_after_fork(tensor));
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_holds(tensor, 1, 1, 1);
  tl_release(tensor);
}

#define ON_DEVICE(name) cmocka_unit_test_teardown(name, check_device)

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(a_host_writes_wrapped_memory_in_stream_order),
      ON_DEVICE(other_streams_follow_writes_to_wrapped_memory),
      ON_DEVICE(other_streams_follow_a_write_through_a_ref),
      ON_DEVICE(dlpack_orders_the_other_librarys_stream),
      ON_DEVICE(a_revoke_waits_for_the_work_on_a_loan),
      ON_DEVICE(a_hosts_op_runs_its_cuda_expression_or_says_why_not),
      ON_DEVICE(memory_that_is_not_the_devices_is_refused),
      ON_DEVICE(the_hosts_context_stays_current),
      ON_DEVICE(threads_share_a_device),
      ON_DEVICE(a_forked_child_is_refused_the_device),
  };
  return cmocka_run_group_tests(tests, use_primary_context, NULL);
}
