/* IDX files, as MNIST has them: two zeros, a type, the number of axes, their lengths and then the
 * elements, all big-endian. The whole may be gzipped. */
#include "io/formats.h"
#include "io/gzip.h"

static const uint8_t codes[TL_DTYPE_COUNT] = {
    [TL_UINT8] = 0x08, [TL_INT8] = 0x09,    [TL_INT16] = 0x0B,
    [TL_INT32] = 0x0C, [TL_FLOAT32] = 0x0D, [TL_FLOAT64] = 0x0E};

typedef struct {
  uint8_t zeros[2], code, ndim;
  uint32_t lengths[TL_MAX_AXES];
} idx_header;

static tl_status read_array(tl_input *input, tl_loading *loading) {
  idx_header header;
  tl_array_form form = {.is_big_endian = true};
  TL_TRY(tl_input_read(input, &header, offsetof(idx_header, lengths)));
  while (form.dtype < TL_DTYPE_COUNT && codes[form.dtype] != header.code) form.dtype++;
  if (header.zeros[0] || header.zeros[1] || !header.code || form.dtype == TL_DTYPE_COUNT)
    return tl_invalid("this is not an IDX file");
  if (header.ndim > TL_MAX_AXES)
    return tl_invalid("the array has %d axes, and the limit is %d", header.ndim, TL_MAX_AXES);
  TL_TRY(tl_input_read(input, header.lengths, header.ndim * sizeof *header.lengths));
  for (; form.shape.ndim < header.ndim; form.shape.ndim++)
    form.shape.lengths[form.shape.ndim] = __builtin_bswap32(header.lengths[form.shape.ndim]);
  tl_tensor *tensor;
  TL_TRY(tl_array_read(input, loading->arena, &form, &tensor));
  loading->document->value = tl_data_of_tensor(tensor);
  return TL_OK;
}

/* The contents decide, as a browser may unpack a file and leave its name alone. */
tl_status tl_read_idx(tl_loading *loading) {
  uint8_t start[2];
  tl_input peek = loading->input, unpacked;
  TL_TRY(tl_input_read(&peek, start, sizeof start));
  if (start[0] != 0x1F || start[1] != 0x8B) return read_array(&loading->input, loading);
  if (!tl_gzip_open) return tl_built_without("zlib");
  TL_TRY(tl_gzip_open(&loading->input, &unpacked));
  tl_status status = read_array(&unpacked, loading);
  tl_gzip_close(&unpacked);
  return status;
}

static tl_status make_header(const tl_tensor *tensor, idx_header *header) {
  *header = (idx_header){.code = codes[tensor->dtype], .ndim = tensor->ndim};
  if (!header->code)
    return tl_invalid("IDX holds uint8, int8, int16, int32, float32 or float64, not %s; use astype",
                      tl_dtype_name(tensor->dtype));
  for (int axis = 0; axis < tensor->ndim; axis++) {
    if (tensor->lengths[axis] > UINT32_MAX)
      return tl_invalid("the shape %s has a length too great for IDX", tl_shape_text(tensor).text);
    header->lengths[axis] = __builtin_bswap32((uint32_t)tensor->lengths[axis]);
  }
  return TL_OK;
}

static tl_status pack_big_endian(tl_arena *arena, const tl_tensor *tensor,
                                 const tl_tensor **packed) {
  if (tl_width(tensor->dtype) == 1) return tl_array_pack_in(arena, tensor, packed);
  tl_tensor *copy;
  TL_TRY(tl_array_new(arena, &(tl_array_form){tl_shape_of(tensor), tensor->dtype, true}, &copy));
  TL_TRY(tl_copy_to(tensor, copy->storage->data));
  tl_array_settle(copy, true);
  *packed = copy;
  return TL_OK;
}

tl_status tl_write_idx(tl_saving *saving) {
  idx_header header;
  const tl_tensor *packed;
  TL_TRY(make_header(saving->value.tensor, &header));
  TL_TRY(pack_big_endian(&saving->arena, saving->value.tensor, &packed));
  tl_stretch parts[] = {{(char *)&header, (char *)&header.lengths[header.ndim] - (char *)&header},
                        {tl_element_at(packed, 0), (int64_t)tl_bytes_of(packed)}};
  if (saving->options.compress || tl_ends_with(saving->output.path, ".gz"))
    return tl_gzip_write ? tl_gzip_write(&saving->output, parts, 2) : tl_built_without("zlib");
  TL_TRY(tl_output_write(&saving->output, parts[0].bytes, (size_t)parts[0].count));
  return tl_array_write(&saving->output, packed);
}
