/* Launches the kernels for positions and masks. */
#include "expr/select.h"
#include "base/numbers.h"
#include "cuda/launch.h"
#include "kernels/cuda/select.h"

#include <string.h>

typedef struct {
  char text[256];
} source_text;

static const char *type_of_width(int width) {
  static const char *const types[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t",
                                      "bundle<uint64_t, 2>"};
  return types[__builtin_ctz((unsigned)width)];
}

static source_text lookup_source(tl_lookup_action action, tl_dtype dtype, int width) {
  const char *type = type_of_width(width), *name = tl_dtype_name(dtype);
  char sum[128] = "";
  source_text source;
  if (action == TL_LOOKUP_ADD && tl_is_half(dtype)) {
    snprintf(sum, sizeof sum, "#define SUM(a, b) narrow_to_%s(widen_%s(a) + widen_%s(b))\n", name,
             name, name);
  } else if (action == TL_LOOKUP_ADD) {
    snprintf(sum, sizeof sum, "#define SUM(a, b) (a + b)\n");
    if (tl_is_float(dtype)) type = width == 4 ? "float" : "double";
  }
  snprintf(source.text, sizeof source.text,
           "#define ELEMENT %s\n#define ACTION %d\n%s#include \"kernels/cuda/lookup.cuh\"\n", type,
           action, sum);
  return source;
}

static void describe(const tl_lookup *lookup, const tl_tensor *dense, tl_lookup_parameters *p) {
  *p = (tl_lookup_parameters){
      .table = lookup->table->size ? tl_element_at(lookup->table, lookup->offset) : NULL,
      .dense = dense ? tl_element_at(dense, 0) : NULL,
      .positions = tl_element_at(lookup->positions, 0),
      .size = (uint64_t)lookup->size,
      .dense_stride = dense && dense->size > 1,
      .position_width = tl_width(lookup->positions->dtype),
      .ndim = lookup->ndim,
      .numbering = lookup->numbering};
  memcpy(p->axes, lookup->axes, (size_t)lookup->ndim * sizeof *p->axes);
}

/* Rows that are solid and aligned are read 16 bytes at a time, or as near that as they allow. */
static int widen(tl_lookup_parameters *p, int width) {
  if (p->axes[0].table_stride != 1 || p->axes[0].position_stride) return width;
  uint64_t steps = (uint64_t)(p->axes[0].length | p->numbering.stride);
  for (int axis = 1; axis < p->ndim; axis++) steps |= (uint64_t)p->axes[axis].table_stride;
  int wide = 1 << __builtin_ctzll(steps * (uint64_t)width | (uintptr_t)p->table | 16);
  int factor = wide / width;
  p->size /= (uint64_t)factor;
  p->axes[0].length /= factor;
  p->numbering.stride /= factor;
  for (int axis = 1; axis < p->ndim; axis++) p->axes[axis].table_stride /= factor;
  return wide;
}

static int64_t blocks_for(const tl_lookup_parameters *p) {
  return tl_divide_up((int64_t)p->size, TL_BLOCK_THREADS);
}

static tl_status queue_visit(const tl_lookup *lookup, tl_lookup_action action,
                             const tl_tensor *dense, const tl_tensor *flag) {
  tl_lookup_parameters p;
  describe(lookup, dense, &p);
  p.found_bad = flag ? (int64_t *)tl_element_at(flag, 0) : NULL;
  bool reads = action == TL_LOOKUP_READ;
  source_text source =
      lookup_source(action, TL_INT64, reads ? widen(&p, tl_width(dense->dtype)) : 8);
  tl_plain_launch launch = {
      source.text, "each_step", .blocks = blocks_for(&p),
      .reads = {lookup->positions->storage, reads ? lookup->table->storage : NULL}};
  if (dense) launch.writes[0] = dense->storage;
  if (flag) launch.writes[dense != NULL] = flag->storage;
  return tl_queue_plain(&launch, &p);
}

static tl_status visit(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *dense,
                       bool *all_good) {
  static const tl_source zero = {.kind = TL_SOURCE_STEPS};
  static const tl_layout one_element;
  if (lookup->is_checked) return queue_visit(lookup, action, dense, NULL);
  tl_tensor *flag;
  tl_scalar found_bad = tl_integer(0);
  TL_TRY(tl_tensor_new(&one_element, tl_type_beside(lookup->table, TL_INT64), &flag));
  tl_status status = tl_cuda_backend.make(&zero, TL_INT64, flag);
  if (!status) status = queue_visit(lookup, action, dense, flag);
  if (!status) status = tl_fetch(flag, &(int64_t){0}, 1, &found_bad);
  tl_release(flag);
  *all_good = !found_bad.integer;
  return status;
}

static tl_status update(const tl_lookup *lookup, tl_lookup_action action, const tl_tensor *values,
                        const tl_meetings *meetings) {
  tl_lookup_parameters p;
  describe(lookup, values, &p);
  source_text source = lookup_source(action, values->dtype, tl_width(values->dtype));
  tl_plain_launch launch = {source.text,
                            meetings ? "each_meeting" : "each_step",
                            {lookup->table->storage},
                            {values->storage, lookup->positions->storage},
                            blocks_for(&p)};
  if (meetings) {
    p.keys = (const int64_t *)tl_element_at(meetings->keys, 0);
    p.order = (const int64_t *)tl_element_at(meetings->order, 0);
    p.key_count = (uint64_t)meetings->keys->size;
    launch.reads[1] = meetings->keys->storage;
    launch.reads[2] = meetings->order->storage;
  }
  return tl_queue_plain(&launch, &p);
}

static tl_mask_parameters describe_mask(const tl_tensor *mask, const tl_tensor *ends) {
  return (tl_mask_parameters){(const uint8_t *)tl_element_at(mask, 0),
                              (int64_t *)tl_element_at(ends, 0), .size = mask->size,
                              .blocks = ends->size};
}

static source_text mask_source(int width) {
  source_text source;
  snprintf(source.text, sizeof source.text,
           "#define ELEMENT %s\n#include \"kernels/cuda/mask.cuh\"\n", type_of_width(width));
  return source;
}

static tl_status tally(const tl_tensor *mask, const tl_tensor *ends) {
  tl_mask_parameters p = describe_mask(mask, ends);
  source_text source = mask_source(8);
  TL_TRY(tl_queue_plain(
      &(tl_plain_launch){source.text, "count", {ends->storage}, {mask->storage}, p.blocks}, &p));
  if (p.blocks == 1) return TL_OK;
  return tl_queue_plain(&(tl_plain_launch){source.text, "accumulate", {ends->storage}, {0}, 1}, &p);
}

static tl_status sift(const tl_tensor *mask, const tl_tensor *ends, const tl_tensor *elements,
                      int origin, const tl_tensor *output) {
  tl_mask_parameters p = describe_mask(mask, ends);
  p.elements = elements ? tl_element_at(elements, 0) : NULL;
  p.output = tl_element_at(output, 0);
  p.origin = origin;
  source_text source = mask_source(tl_width(output->dtype));
  tl_plain_launch launch = {source.text,
                            "sift",
                            {output->storage},
                            {mask->storage, ends->storage, elements ? elements->storage : NULL},
                            p.blocks};
  return tl_queue_plain(&launch, &p);
}

const tl_selector tl_cuda_selector = {visit, update, true, tally, sift};
