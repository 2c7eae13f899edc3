/* What the image formats share. An image is {rows, columns} if it is grey, and otherwise
 * {rows, columns, channels}. */
#ifndef TL_IO_IMAGES_H
#define TL_IO_IMAGES_H

#include "io/arrays.h"

tl_status tl_image_new(tl_arena *arena, int64_t rows, int64_t columns, int channels, tl_dtype dtype,
                       tl_tensor **image);

/* 0 if the tensor has no image's shape, or a side of 0 or above `longest`. */
int tl_image_channels(const tl_tensor *tensor, int64_t longest);

static inline uint8_t *tl_image_row(const tl_tensor *image, int64_t row) {
  return (uint8_t *)tl_element_at(image, row * (image->size / image->lengths[0]));
}

/* The orientation, 1 to 8, in a JPEG's APP1 segment; 0 if there is none. */
int tl_exif_orientation(const uint8_t *segment, size_t count);

/* Replaces an image that has an orientation with an upright, row-major one. */
tl_status tl_image_turn_upright(tl_arena *arena, int orientation, tl_tensor **image);

#endif
