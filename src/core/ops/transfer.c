/* Moves tensors between devices, and checks that an op's tensors are on one. */
#include "ops/transfer.h"
#include "expr/evaluate.h"
#include "ops/create.h"
#include "tensor/geometry.h"
#include "tensor/gpu.h"

static bool is_dense(const tl_tensor *tensor, const tl_layout *dense) {
  for (int axis = 0; axis < tensor->ndim; axis++)
    if (tensor->lengths[axis] > 1 && tl_strides_of(tensor)[axis] != dense->strides[axis])
      return false;
  return true;
}

static tl_status copy_dense(const tl_tensor *to, const tl_tensor *from) {
  size_t offset = (size_t)from->offset * (size_t)tl_width(from->dtype);
  TL_TRY(tl_eval(from));
  if (tl_device_of(from) == TL_CPU) return tl_gpu_upload(to->storage, tl_element_at(from, 0));
  if (tl_device_of(to) == TL_CPU)
    return tl_gpu_download(to->storage->data, from->storage, offset, tl_bytes_of(to));
  return tl_gpu_copy(to->storage, from->storage, offset);
}

/* A view with gaps is packed where it is, so that only its own elements travel. */
tl_status tl_to(const tl_tensor *tensor, tl_device device, tl_tensor **result) {
  if (device == tl_device_of(tensor)) return tl_alias(tensor, result);
  tl_type type = {tensor->dtype, device};
  tl_layout layout;
  tl_tensor *made, *packed = NULL;
  TL_TRY(tl_check_type(type));
  TL_TRY(tl_dense_layout_like(tensor, &layout));
  TL_TRY(tl_tensor_new(&layout, type, &made));
  if (made->size == 0) return tl_hand_over(TL_OK, made, result);
  tl_status status = is_dense(tensor, &layout) ? TL_OK : tl_copy_now(tensor, &packed);
  if (!status) status = copy_dense(made, packed ? packed : tensor);
  tl_release(packed);
  return tl_hand_over(status, made, result);
}

tl_status tl_bring(tl_operand *operand, tl_device device, tl_tensor **copy) {
  if (!operand->tensor || tl_device_of(operand->tensor) == device) return TL_OK;
  if (!operand->weak)
    return tl_invalid("cannot mix tensors on %s and %s; move one with to", tl_device_name(device),
                      tl_device_name(tl_device_of(operand->tensor)));
  TL_TRY(tl_to(operand->tensor, device, copy));
  operand->tensor = *copy;
  return TL_OK;
}
