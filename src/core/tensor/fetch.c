/* Reads scattered elements. From a GPU, those that lie close together come in one copy. */
#include "base/local.h"
#include "base/numbers.h"
#include "tensor/gpu.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

enum { WORTH_A_TRIP = 16 << 10 }; /* bytes that take less time to copy than one more wait does */

static tl_status fetch_from_gpu(const tl_tensor *tensor, const int64_t *offsets, int count,
                                tl_scalar *values) {
  int64_t width = tl_width(tensor->dtype), low = offsets[0], high = low;
  for (int i = 1; i < count; i++) {
    low = tl_min(low, offsets[i]);
    high = tl_max(high, offsets[i]);
  }
  if ((high - low) * width > (int64_t)(count - 1) * WORTH_A_TRIP) {
    TL_TRY(fetch_from_gpu(tensor, offsets, count / 2, values));
    return fetch_from_gpu(tensor, offsets + count / 2, count - count / 2, values + count / 2);
  }
  size_t bytes = (size_t)((high - low + 1) * width);
  char *span = tl_scratch(bytes);
  if (!span) return TL_NO_MEMORY;
  TL_TRY(tl_gpu_download(span, tensor->storage, (size_t)((tensor->offset + low) * width), bytes));
  for (int i = 0; i < count; i++)
    values[i] = tl_load_scalar(tensor->dtype, span + (offsets[i] - low) * width);
  return TL_OK;
}

tl_status tl_fetch(const tl_tensor *tensor, const int64_t *offsets, int count, tl_scalar *values) {
  if (tensor->storage->block && count) return fetch_from_gpu(tensor, offsets, count, values);
  for (int i = 0; i < count; i++)
    values[i] = tl_load_scalar(tensor->dtype, tl_element_at(tensor, offsets[i]));
  return TL_OK;
}
