/* The CUDA back end's table, with its one small job: values made from positions. */
#include "base/numbers.h"
#include "cuda/families.h"
#include "cuda/launch.h"

static tl_status make(const tl_source *source, tl_dtype dtype, const tl_tensor *output) {
  static const tl_program no_program;
  tl_form form = {TL_FAMILY_MAKE, source->kind, dtype, output->dtype,
                  .lanes = (uint8_t)(16 / tl_width(dtype))};
  tl_launch launch = {&form, &no_program, .writes = output->storage,
                      .blocks = tl_divide_up(output->size, (int64_t)TL_BLOCK_THREADS * form.lanes)};
  tl_parameter parameter;
  parameter.count = 0;
  tl_append_word(&parameter, (uintptr_t)tl_element_at(output, 0));
  tl_append_word(&parameter, (uint64_t)output->size);
  tl_append_struct(&parameter, source, sizeof *source);
  return tl_queue(&launch, &parameter);
}

const tl_backend tl_cuda_backend = {
    .map = tl_cuda_map, .fold = tl_cuda_fold, .make = make, .describe = tl_cuda_describe};
