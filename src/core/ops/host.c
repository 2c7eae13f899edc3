/* Tensors on a host's memory, and a host's access to a tensor's. */
#include "base/numbers.h"
#include "expr/gate.h"
#include "expr/loans.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "tensor/geometry.h"
#include "tensor/gpu.h"

#include <string.h>

/* Sets the layout's offset so that its lowest element is at 0, and counts up to its highest. */
static tl_status measure_span(tl_layout *layout, int64_t *count) {
  *count = 1;
  for (int axis = 0; axis < layout->ndim; axis++) {
    int64_t reach;
    if (__builtin_mul_overflow(layout->lengths[axis] - 1, layout->strides[axis], &reach) ||
        reach < -TL_MAX_SIZE || reach > TL_MAX_SIZE || (*count += tl_abs(reach)) > TL_MAX_SIZE)
      return tl_invalid("the strides %s reach past the limit of 2^58 elements",
                        tl_list_text(layout->strides, layout->ndim).text);
    if (reach < 0) layout->offset -= reach;
  }
  return TL_OK;
}

static tl_status layout_of_ref(const tl_ref *ref, tl_layout *layout, int64_t *count) {
  TL_TRY(tl_check_type((tl_type){ref->dtype, ref->device}));
  TL_TRY(tl_check_lengths(ref->shape, ref->ndim, count));
  TL_TRY(tl_dense_layout(ref->shape, ref->ndim, NULL, layout));
  if (*count == 0) return TL_OK;
  if (!ref->data || (uintptr_t)ref->data % (uintptr_t)tl_width(ref->dtype))
    return tl_invalid("%p is not the address of a %s", ref->data, tl_dtype_name(ref->dtype));
  for (int axis = 0; axis < ref->ndim; axis++)
    if (ref->shape[axis] > 1) layout->strides[axis] = ref->strides[axis];
  return measure_span(layout, count);
}

tl_status tl_wrap(const tl_ref *ref, void (*release)(void *), void *context, tl_tensor **result) {
  tl_layout layout;
  int64_t count;
  TL_TRY(layout_of_ref(ref, &layout, &count));
  int width = tl_width(ref->dtype);
  char *lowest = count ? (char *)ref->data - layout.offset * width : NULL;
  tl_tensor base = {.dtype = ref->dtype, .readonly = ref->readonly};
  TL_TRY(tl_storage_wrap(lowest, (size_t)(count * width), ref->device, &base.storage));
  tl_status status = tl_view(&base, &layout, result);
  if (!status) {
    (*result)->readonly |= tl_may_overlap_itself(*result);
    *tl_owner_of(base.storage) = (tl_owner){release, context};
  }
  tl_storage_release(base.storage);
  return status;
}

tl_status tl_lend(const tl_ref *ref, tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(tl_wrap(ref, NULL, NULL, &made));
  return tl_hand_over(tl_start_loan(made), made, result);
}

tl_status tl_revoke(const tl_tensor *tensor) {
  tl_storage *storage = tensor->storage;
  if (storage->tenure != TL_LENT) return tl_invalid("the tensor is not on loan");
  if (storage->pins) return tl_invalid("the tensor is still acquired");
  const int *flag = tl_swap_interrupt_flag(NULL);
  while (tl_spare_readers(storage)) tl_revoke_first_payer(storage);
  tl_swap_interrupt_flag(flag);
  tl_end_loan(storage);
  return TL_OK;
}

tl_status tl_share(const tl_tensor *tensor) {
  tl_storage *storage = tensor->storage;
  if (storage->tenure == TL_SHARED) return TL_OK;
  if (storage->tenure == TL_LENT) return tl_invalid("a loan cannot be shared; clone it first");
  TL_TRY(tl_eval(tensor));
  TL_TRY(tl_spare_readers(storage));
  storage->tenure = TL_SHARED;
  storage->pins = 0;
  return TL_OK;
}

static tl_status claim(const tl_tensor *tensor, bool writes) {
  return tensor->storage->block ? tl_gpu_claim(tensor->storage, writes) : TL_OK;
}

tl_status tl_acquire(const tl_tensor *tensor, tl_purpose purpose, tl_ref *ref) {
  bool writes = purpose == TL_TO_WRITE;
  if (writes) TL_TRY(tl_check_writable(tensor));
  if (tensor->storage->pins == UINT8_MAX)
    return tl_invalid("a tensor can be acquired %d times at once", UINT8_MAX);
  TL_TRY(writes ? tl_open_for_writing(tensor) : tl_eval(tensor));
  TL_TRY(claim(tensor, writes));
  if (tensor->storage->tenure != TL_SHARED) tensor->storage->pins++;
  *ref = (tl_ref){tensor->size ? tl_element_at(tensor, 0) : NULL, tensor->dtype,
                  tl_device_of(tensor), !writes, .ndim = tensor->ndim};
  memcpy(ref->shape, tensor->lengths, tensor->ndim * sizeof(int64_t));
  memcpy(ref->strides, tl_strides_of(tensor), tensor->ndim * sizeof(int64_t));
  return TL_OK;
}

/* The second claim puts the host's work before whatever other streams do next. */
tl_status tl_unacquire(const tl_tensor *tensor, const tl_ref *ref) {
  if (tensor->storage->pins)
    tensor->storage->pins--;
  else if (tensor->storage->tenure != TL_SHARED)
    return tl_invalid("the tensor has not been acquired");
  return claim(tensor, !ref->readonly);
}
