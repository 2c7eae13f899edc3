/* Reads and writes the elements of one tensor. */
#include "io/arrays.h"
#include "base/local.h"
#include "base/numbers.h"
#include "ops/create.h"

tl_status tl_array_bytes(const tl_array_form *form, int64_t *bytes) {
  int64_t size;
  TL_TRY(tl_check_lengths(form->shape.lengths, form->shape.ndim, &size));
  *bytes = size * tl_width(form->dtype);
  return TL_OK;
}

tl_status tl_array_new(tl_arena *arena, const tl_array_form *form, tl_tensor **tensor) {
  tl_tensor **slot;
  TL_TRY(tl_arena_slot(arena, &slot));
  TL_TRY(tl_allocate(&form->shape, (tl_type){form->dtype, TL_CPU}, slot));
  *tensor = *slot;
  return TL_OK;
}

void tl_array_settle(tl_tensor *tensor, bool is_big_endian) {
  void *data = tensor->storage->data;
  int64_t size = tensor->size;
  int swapped = is_big_endian ? tl_width(tensor->dtype) : 1;
  if (tensor->dtype == TL_BOOL)
    for (uint8_t *at = data, *end = at + size; at < end; at++) *at = *at != 0;
  if (swapped == 2)
    for (uint16_t *at = data, *end = at + size; at < end; at++) *at = __builtin_bswap16(*at);
  if (swapped == 4)
    for (uint32_t *at = data, *end = at + size; at < end; at++) *at = __builtin_bswap32(*at);
  if (swapped == 8)
    for (uint64_t *at = data, *end = at + size; at < end; at++) *at = __builtin_bswap64(*at);
}

tl_status tl_array_read(tl_input *input, tl_arena *arena, const tl_array_form *form,
                        tl_tensor **tensor) {
  int64_t bytes, left = tl_input_left(input);
  TL_TRY(tl_array_bytes(form, &bytes));
  if (bytes > left || (bytes < left && !input->is_size_bound))
    return tl_invalid(
        "the header describes %s %s, which is %" PRId64 " bytes, but %s%" PRId64 " follow it",
        tl_dtype_name(form->dtype), tl_list_text(form->shape.lengths, form->shape.ndim).text, bytes,
        input->is_size_bound ? "at most " : "", left);
  TL_TRY(tl_array_new(arena, form, tensor));
  tl_stretch all = {(*tensor)->storage->data, bytes};
  TL_TRY(input->unpack ? tl_input_read(input, all.bytes, (size_t)bytes)
                       : tl_input_scatter(input, arena, &all, 1));
  tl_array_settle(*tensor, form->is_big_endian);
  return tl_input_finish(input);
}

tl_status tl_array_pack(const tl_tensor *tensor, tl_tensor **packed) {
  tl_tensor *dense, *made = NULL;
  if (tl_is_revoked(tensor)) return tl_invalid("the host has taken back this tensor's memory");
  TL_TRY(tensor->contiguous ? tl_alias(tensor, &dense) : tl_clone(tensor, &dense));
  tl_status status = tl_to(dense, TL_CPU, &made);
  tl_release(dense);
  return tl_hand_over(status ? status : tl_eval(made), made, packed);
}

tl_status tl_array_pack_in(tl_arena *arena, const tl_tensor *tensor, const tl_tensor **packed) {
  tl_tensor **slot;
  TL_TRY(tl_arena_slot(arena, &slot));
  TL_TRY(tl_array_pack(tensor, slot));
  *packed = *slot;
  return TL_OK;
}

tl_status tl_array_write(tl_output *output, const tl_tensor *tensor) {
  enum { PART = 32 << 20 };
  tl_tensor *packed;
  TL_TRY(tl_array_pack(tensor, &packed));
  tl_status status = TL_OK;
  for (int64_t done = 0, bytes = (int64_t)tl_bytes_of(packed); done < bytes && !status;
       done += PART) {
    status = tl_check_interrupt(tl_local.interrupt_flag);
    if (!status)
      status = tl_output_write(output, tl_element_at(packed, 0) + done,
                               (size_t)tl_min(PART, bytes - done));
  }
  tl_release(packed);
  return status;
}
