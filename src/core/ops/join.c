/* Joins a list of tensors along an axis that they have, or along a new one. */
#include "base/numbers.h"
#include "cpu/regions.h"
#include "ops/checks.h"
#include "ops/create.h"
#include "ops/layout.h"
#include "ops/lookup.h"
#include "ops/region.h"

typedef struct {
  const tl_tensor *const *parts;
  int64_t count;
  int axis;
  bool stacks;
  const tl_tensor *made;
} joining;

static tl_status check_part(const joining *join, const tl_tensor *part) {
  const tl_tensor *first = join->parts[0];
  bool fits = part->ndim == first->ndim;
  for (int axis = 0; axis < first->ndim && fits; axis++)
    fits = part->lengths[axis] == first->lengths[axis] || (axis == join->axis && !join->stacks);
  if (fits) return tl_check_devices(first, part);
  return tl_invalid("cannot join %s with %s: %s", tl_shape_text(first).text,
                    tl_shape_text(part).text,
                    join->stacks ? "they need one shape" : "only the joined axis may differ");
}

static int64_t length_of(const joining *join, const tl_tensor *part) {
  return join->stacks ? 1 : part->lengths[join->axis];
}

static tl_status allocate_result(const joining *join, tl_tensor **made) {
  if (join->count < 1) return tl_invalid("needs a tensor or more, got none");
  const tl_tensor *first = join->parts[0];
  tl_type type = tl_type_beside(first, first->dtype);
  tl_shape shape;
  int64_t total = 0;
  shape.ndim = first->ndim + join->stacks;
  TL_TRY(tl_check_axis(join->axis, shape.ndim));
  for (int64_t i = 0; i < join->count; i++) {
    const tl_tensor *part = join->parts[i];
    TL_TRY(check_part(join, part));
    if (part->dtype != type.dtype) TL_TRY(tl_promote(type.dtype, part->dtype, &type.dtype));
    total = tl_min(total + length_of(join, part), TL_MAX_SIZE + 1);
  }
  for (int axis = 0; axis < tl_min(shape.ndim, TL_MAX_AXES); axis++)
    shape.lengths[axis] =
        axis == join->axis ? total : first->lengths[axis - (join->stacks && axis > join->axis)];
  return tl_allocate(&shape, type, made);
}

static tl_status copy_part(const joining *join, const tl_tensor *part, int64_t start) {
  tl_layout region;
  tl_start_layout(join->made, &region);
  region.offset += start * tl_strides_of(join->made)[join->axis];
  for (int axis = 0; axis < join->made->ndim; axis++)
    if (axis != join->axis || !join->stacks) tl_keep_axis(&region, join->made, axis);
  if (!join->stacks) region.lengths[join->axis] = part->lengths[join->axis];
  return tl_fill_region(join->made, &region, part);
}

/* The bytes that each part gives in its turn, if all give as few as an element might; otherwise 0.
 */
static int strand_width(const joining *join) {
  const tl_tensor *made = join->made;
  int64_t length = length_of(join, join->parts[0]);
  int64_t width = length * tl_strides_of(made)[join->axis] * tl_width(made->dtype);
  if (width > 8 || width & (width - 1) || tl_device_of(made) != TL_CPU) return 0;
  for (int64_t i = 0; i < join->count; i++) {
    const tl_tensor *part = join->parts[i];
    if (!part->contiguous || !part->storage->data || part->dtype != made->dtype ||
        length_of(join, part) != length)
      return 0;
  }
  return (int)width;
}

static tl_status copy_parts(const joining *join) {
  int width = strand_width(join);
  if (width) {
    tl_weave(join->made, join->parts, join->count, width);
    return TL_OK;
  }
  int64_t start = 0;
  for (int64_t i = 0; i < join->count; start += length_of(join, join->parts[i++]))
    TL_TRY(copy_part(join, join->parts[i], start));
  return TL_OK;
}

static tl_status join_parts(joining join, tl_tensor **result) {
  tl_tensor *made;
  TL_TRY(allocate_result(&join, &made));
  join.made = made;
  return tl_hand_over(made->size ? copy_parts(&join) : TL_OK, made, result);
}

tl_status tl_concat(const tl_tensor *const *parts, int64_t count, int axis, tl_tensor **result) {
  return join_parts((joining){parts, count, axis, false, NULL}, result);
}

tl_status tl_stack(const tl_tensor *const *parts, int64_t count, int axis, tl_tensor **result) {
  return join_parts((joining){parts, count, axis, true, NULL}, result);
}
