/* DLPack, against its own header. The versioned form is tested where that is 1.0 or later. */
#include "support.h"

#include <dlpack/dlpack.h>

enum { LARGE = 10000, BOOL_CODE = 6 };

static int deletions;

static void count_deletion(DLManagedTensor *self) {
  (void)self;
  deletions++;
}

static void an_export_describes_a_view_and_keeps_it_alive(void **state) {
  (void)state;
  tl_tensor *flat = ramp(6), *matrix, *turned;
  DLManagedTensor *sent;
  assert_ok(tl_reshape(flat, &(tl_shape){2, {2, 3}}, &matrix));
  assert_ok(tl_flip(matrix, 2, &turned));
  assert_ok(tl_to_dlpack_legacy(turned, NULL, &sent));
  tl_release(turned);
  tl_release(matrix);
  const DLTensor *seen = &sent->dl_tensor;
  assert_true(seen->device.device_type == kDLCPU && seen->ndim == 2 && seen->byte_offset == 0);
  assert_true(seen->dtype.code == kDLFloat && seen->dtype.bits == 64 && seen->dtype.lanes == 1);
  assert_true(seen->shape[0] == 2 && seen->shape[1] == 3 && seen->strides[0] == 3 &&
              seen->strides[1] == -1);
  *(double *)seen->data = 9;
  assert_holds(flat, 0, 1, 9, 3, 4, 5);
  tl_release(flat);
  assert_true(((double *)seen->data)[3] == 5);
  sent->deleter(sent);
}

static void the_receivers_writes_change_no_result(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(LARGE), *before = mapped("add", tl_of(tensor), REAL(1));
  DLManagedTensor *sent;
  assert_ok(tl_to_dlpack_legacy(tensor, NULL, &sent));
  tl_tensor *after = mapped("add", tl_of(tensor), REAL(2));
  ((double *)sent->dl_tensor.data)[5] = -1;
  assert_true(number_at(before, 5) == 6 && number_at(after, 5) == 7);
  sent->deleter(sent);
  tl_release(after);
  tl_release(before);
  tl_release(tensor);
}

static void every_dtype_goes_out_and_comes_back(void **state) {
  (void)state;
  static const int codes[] = {BOOL_CODE, kDLInt,  kDLInt,   kDLInt,    kDLInt,   kDLUInt, kDLUInt,
                              kDLUInt,   kDLUInt, kDLFloat, kDLBfloat, kDLFloat, kDLFloat};
  for (tl_dtype dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    tl_tensor *tensor, *back;
    DLManagedTensor *sent;
    assert_ok(tl_full(&(tl_shape){1, {2}}, tl_boolean(true), (tl_type){dtype, TL_CPU}, &tensor));
    assert_ok(tl_to_dlpack_legacy(tensor, NULL, &sent));
    assert_true(sent->dl_tensor.dtype.code == codes[dtype] &&
                sent->dl_tensor.dtype.bits == 8 * tl_dtype_size(dtype));
    tl_release(tensor);
    assert_ok(tl_from_dlpack_legacy(sent, NULL, &back));
    assert_int_equal(tl_dtype_of(back), dtype);
    assert_holds(back, 1, 1);
    tl_release(back);
  }
}

static int32_t numbers[] = {9, 1, 2, 3, 4, 5, 6};
static int64_t shape[] = {2, 3};

static DLTensor matrix_of_numbers(void) {
  return (DLTensor){numbers, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, NULL, sizeof *numbers};
}

static void an_import_follows_the_offset_and_needs_no_strides(void **state) {
  (void)state;
  DLManagedTensor given = {matrix_of_numbers(), NULL, count_deletion};
  tl_tensor *tensor;
  deletions = 0;
  assert_ok(tl_from_dlpack_legacy(&given, NULL, &tensor));
  assert_holds(tensor, 1, 2, 3, 4, 5, 6);
  assert_int_equal(deletions, 0);
  tl_release(tensor);
  assert_int_equal(deletions, 1);
}

static void what_cannot_be_taken_stays_the_callers(void **state) {
  (void)state;
  DLManagedTensor given[6];
  tl_tensor *tensor;
  for (size_t i = 0; i < COUNT(given); i++)
    given[i] = (DLManagedTensor){matrix_of_numbers(), NULL, count_deletion};
  given[0].dl_tensor.dtype.code = kDLComplex;
  given[1].dl_tensor.dtype.lanes = 4;
  given[2].dl_tensor.device.device_type = kDLMetal;
  given[3].dl_tensor.ndim = TL_MAX_AXES + 1;
  given[4].dl_tensor.byte_offset = 1;
  given[5].dl_tensor.shape = NULL;
  deletions = 0;
  for (size_t i = 0; i < COUNT(given); i++)
    assert_int_not_equal(tl_from_dlpack_legacy(&given[i], NULL, &tensor), TL_OK);
  assert_int_equal(deletions, 0);
}

static void the_versioned_form_carries_read_only(void **state) {
  (void)state;
  tl_tensor *row = ramp(2), *repeated, *back;
  DLManagedTensor *legacy;
  struct DLManagedTensorVersioned *sent;
  assert_ok(tl_broadcast_to(row, &(tl_shape){2, {2, 2}}, &repeated));
  assert_int_equal(tl_to_dlpack_legacy(repeated, NULL, &legacy), TL_INVALID);
  assert_ok(tl_to_dlpack(repeated, NULL, &sent));
  assert_ok(tl_from_dlpack(sent, NULL, &back));
  assert_true(tl_is_readonly(back));
  assert_holds(back, 0, 1, 0, 1);
  tl_release(back);
  tl_release(repeated);
  tl_release(row);
}

static void the_versioned_form_is_the_headers(void **state) {
  (void)state;
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned given = {{2, 0},
                                    NULL,
                                    NULL,
                                    DLPACK_FLAG_BITMASK_READ_ONLY,
                                    matrix_of_numbers()},
                           *sent;
  tl_tensor *tensor;
  assert_int_equal(tl_from_dlpack(&given, NULL, &tensor), TL_UNSUPPORTED);
  given.version = (DLPackVersion){DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  assert_ok(tl_from_dlpack(&given, NULL, &tensor));
  assert_true(tl_is_readonly(tensor));
  assert_ok(tl_to_dlpack(tensor, NULL, &sent));
  tl_release(tensor);
  assert_true(sent->version.major == 1 && sent->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  assert_true(sent->dl_tensor.data == numbers + 1 && sent->dl_tensor.strides[0] == 3 &&
              (int)kDLBool == BOOL_CODE);
  sent->deleter(sent);
#else
  skip();
#endif
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(an_export_describes_a_view_and_keeps_it_alive),
      TEST(the_receivers_writes_change_no_result),
      TEST(every_dtype_goes_out_and_comes_back),
      TEST(an_import_follows_the_offset_and_needs_no_strides),
      TEST(what_cannot_be_taken_stays_the_callers),
      TEST(the_versioned_form_carries_read_only),
      TEST(the_versioned_form_is_the_headers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
