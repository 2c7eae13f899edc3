/* Copies between regions. On the CPU, those made of solid pieces need no planned loop. */
#include "ops/region.h"
#include "base/local.h"
#include "cpu/regions.h"
#include "expr/evaluate.h"

static bool copy_directly(const tl_tensor *made, const tl_layout *to, const tl_tensor *source,
                          const tl_layout *from) {
  return source->storage->data && made->storage->device == TL_CPU && source->dtype == made->dtype &&
         !tl_is_raised(tl_local.interrupt_flag) && tl_copy_pieces(made, to, source, from);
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
