/* Copies between regions. A small one on the CPU is copied directly, as planning would cost more. */
#include "ops/region.h"
#include "base/local.h"
#include "expr/evaluate.h"

#include <string.h>

enum { FEW_PIECES = 64, FEW_BYTES = 32 << 10 };

static void copy_pieces(char *to, const tl_layout *target, const char *from,
                        const tl_layout *source, int axis, int end, size_t piece, int width) {
  if (axis == end) {
    memcpy(to, from, piece);
    return;
  }
  for (int64_t i = 0; i < target->lengths[axis]; i++)
    copy_pieces(to + i * target->strides[axis] * width, target,
                from + i * source->strides[axis] * width, source, axis + 1, end, piece, width);
}

static bool copy_directly(const tl_tensor *made, const tl_layout *to, const tl_tensor *source,
                          const tl_layout *from) {
  if (!source->storage->data || made->storage->device != TL_CPU || source->dtype != made->dtype)
    return false;
  int end = to->ndim, width = tl_width(made->dtype);
  int64_t piece = 1, pieces = 1;
  for (; end > 0 && (to->lengths[end - 1] == 1 ||
                     (to->strides[end - 1] == piece && from->strides[end - 1] == piece));
       end--)
    piece *= to->lengths[end - 1];
  for (int axis = 0; axis < end; axis++) pieces *= to->lengths[axis];
  if (pieces > FEW_PIECES || pieces * piece * width > FEW_BYTES) return false;
  if (pieces && piece)
    copy_pieces(made->storage->data + to->offset * width, to,
                source->storage->data + from->offset * width, from, 0, end, (size_t)(piece * width),
                width);
  return true;
}

static tl_status run_copy(const tl_tensor *made, const tl_layout *region, const tl_tensor *source) {
  tl_call call = tl_copy_call(source, made->dtype);
  tl_tensor *part;
  TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
  TL_TRY(tl_view(made, region, &part));
  tl_status status = tl_prepare(&call, part->size);
  if (!status) status = tl_run(&call, part);
  tl_release(part);
  return status;
}

tl_status tl_fill_region(const tl_tensor *made, const tl_layout *region, const tl_tensor *source) {
  tl_layout whole;
  tl_layout_of(source, &whole);
  return copy_directly(made, region, source, &whole) ? TL_OK : run_copy(made, region, source);
}

tl_status tl_copy_region(const tl_tensor *made, const tl_layout *to, const tl_tensor *source,
                         const tl_layout *from) {
  if (copy_directly(made, to, source, from)) return TL_OK;
  tl_tensor *part;
  TL_TRY(tl_view(source, from, &part));
  tl_status status = run_copy(made, to, part);
  tl_release(part);
  return status;
}
