/* Shapes of images, and the EXIF tag by which a camera says how it was held. */
#include "io/images.h"

#include <string.h>

tl_status tl_image_new(tl_arena *arena, int64_t rows, int64_t columns, int channels, tl_dtype dtype,
                       tl_tensor **image) {
  return tl_array_new(
      arena, &(tl_array_form){{channels > 1 ? 3 : 2, {rows, columns, channels}}, .dtype = dtype},
      image);
}

int tl_image_channels(const tl_tensor *tensor, int64_t longest) {
  if (tensor->ndim < 2 || tensor->ndim > 3 || tensor->size == 0) return 0;
  if (tensor->lengths[0] > longest || tensor->lengths[1] > longest) return 0;
  return tensor->ndim == 2 ? 1 : tensor->lengths[2] <= 4 ? (int)tensor->lengths[2] : 0;
}

typedef struct {
  const uint8_t *bytes;
  size_t count;
} tiff_data;

/* In the byte order that the data starts by naming. What lies outside the data is 0. */
static size_t number_at(tiff_data tiff, size_t offset, size_t width) {
  size_t number = 0;
  if (offset + width > tiff.count) return 0;
  for (size_t i = 0; i < width; i++)
    number = number << 8 | tiff.bytes[offset + (tiff.bytes[0] == 'M' ? i : width - 1 - i)];
  return number;
}

/* The tag is in the first directory, whose entries are a tag, a type, a count and a value. */
int tl_exif_orientation(const uint8_t *segment, size_t count) {
  enum { NAME_BYTES = 6, ENTRY_BYTES = 12, ORIENTATION = 0x112, LONG = 4 };
  if (count < NAME_BYTES || memcmp(segment, "Exif\0", NAME_BYTES - 1) != 0) return 0;
  tiff_data tiff = {segment + NAME_BYTES, count - NAME_BYTES};
  size_t directory = number_at(tiff, 4, 4),
         end = directory + 2 + number_at(tiff, directory, 2) * ENTRY_BYTES;
  for (size_t entry = directory + 2; entry < end && entry < tiff.count; entry += ENTRY_BYTES) {
    if (number_at(tiff, entry, 2) != ORIENTATION) continue;
    size_t value = number_at(tiff, entry + 8, number_at(tiff, entry + 2, 2) == LONG ? 4 : 2);
    return value <= 8 ? (int)value : 0;
  }
  return 0;
}

/* From 5 on, rows and columns are exchanged before the flips. */
tl_status tl_image_turn_upright(tl_arena *arena, int orientation, tl_tensor **image) {
  enum { ROWS = 1, COLUMNS = 2 };
  static const tl_axes flips[] = {0, COLUMNS, ROWS | COLUMNS, ROWS};
  tl_tensor **turned, **flipped, **upright;
  if (orientation < 2) return TL_OK;
  TL_TRY(tl_arena_slot(arena, &turned));
  TL_TRY(tl_arena_slot(arena, &flipped));
  TL_TRY(tl_arena_slot(arena, &upright));
  TL_TRY(tl_transpose(*image, 0, orientation >= 5, turned));
  TL_TRY(tl_flip(*turned, flips[(orientation - 1) % 4], flipped));
  TL_TRY(tl_array_pack(*flipped, upright));
  *image = *upright;
  return TL_OK;
}
