/* What the kernels for windows that slide over images offer the engine: a table for each
 * instruction set and float type. */
#ifndef TL_CPU_WINDOWS_KERNELS_H
#define TL_CPU_WINDOWS_KERNELS_H

#include "kernels/cpu/kernels.h"

/* Strides in elements. */
typedef struct {
  void *data;
  ptrdiff_t channel, image, row;
} tl_box_side;

/* The pixels that one tap of a window meets, and their places in the patches, where they are dense
 * along a row. No count is 0. The pixels between them may be read and written back, and the places
 * between them are padding. */
typedef struct {
  tl_box_side patches, pixels;
  size_t channels, images, rows, columns;
  ptrdiff_t step; /* between the pixels of a row */
  double padding;
} tl_box;

typedef void tl_box_kernel(const tl_box *box);

/* A window in each column, with a row for each tap. Rows have room for whole vectors. */
typedef struct {
  void *data;
  size_t taps, columns, pitch;
} tl_window_columns;

/* Windows of 2 by 2 side by side, in pairs of rows that follow each other. */
typedef struct {
  const void *pixels;
  void *outputs, *shares;
  size_t rows, width; /* of windows, and of pixels */
} tl_squares;

/* One filter over one padded plane, which may be read for a vector past its end. */
typedef struct {
  const void *pixels, *bias; /* the bias may be NULL */
  void *weights, *outputs;
  const ptrdiff_t *offsets; /* of each tap's pixel in a window */
  size_t taps, rows, columns;
  size_t pitch; /* between the pixels of two rows of windows */
} tl_stencil;

typedef struct {
  tl_box_kernel *gather;  /* copies the pixels to the patches */
  tl_box_kernel *scatter; /* adds the patches to the pixels */
  /* Repeats a value of its own along each row. */
  void (*fill_rows)(const tl_patch *out, const void *values, size_t rows, size_t columns);
  void (*maxima)(const tl_window_columns *windows, void *out);
  /* Writes a column's gradient at its winner's place in `shares`, and zeros at the others. The
   * taps before a column's `first` never win; that row may be NULL. */
  void (*award)(const tl_window_columns *windows, const void *gradient, const void *first,
                void *shares);
  /* Writes the maxima to the outputs. With `shares`, which are laid out as the pixels, it awards
   * the outputs instead. */
  void (*pool_squares)(const tl_squares *squares);
  void (*filter)(const tl_stencil *stencil);
  /* Adds products of pixels and outputs to the weights, which are an aligned vector for each tap.
   */
  void (*correlate)(const tl_stencil *stencil);
} tl_window_kernels;

#endif
