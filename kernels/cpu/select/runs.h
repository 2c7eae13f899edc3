/* Turns positions into offsets, and then moves or adds the runs of elements at those offsets. */
#ifndef TL_CPU_SELECT_RUNS_H
#define TL_CPU_SELECT_RUNS_H

#include "kernels/cpu/bytes.h"
#include "kernels/cpu/select/kernels.h"
#include "kernels/formulas/half.h"

enum { SHORT_ROW = 8, RUNS_AHEAD = 8, ELEMENTS_AHEAD = 32, BYTES_AHEAD = 256 };

ALWAYS_INLINE int64_t position_at(const char *positions, int64_t index, int width) {
  return width == 1   ? ((const uint8_t *)positions)[index]
         : width == 4 ? ((const int32_t *)positions)[index]
                      : ((const int64_t *)positions)[index];
}

ALWAYS_INLINE void next_row(tl_walk *walk) {
  walk->along[0] = 0;
  for (int i = 1; i < walk->ndim; i++) {
    const tl_lookup_axis *axis = &walk->axes[i];
    int64_t steps = ++walk->along[i] < axis->length ? 1 : 1 - axis->length;
    walk->table_offset += steps * axis->table_stride;
    walk->position_offset += steps * axis->position_stride;
    if (steps == 1) return;
    walk->along[i] = 0;
  }
}

/* Steps along one axis, whose offsets are stored `spacing` apart. The result's top bit is set if a
 * position is bad. */
ALWAYS_INLINE uint64_t locate_line(const tl_walk *walk, int64_t column, tl_lookup_axis line,
                                   int64_t *restrict offsets, int64_t spacing, int width) {
  const tl_numbering numbering = walk->numbering;
  const char *restrict from =
      walk->positions + (walk->position_offset + column * walk->axes[0].position_stride) * width;
  int64_t base = walk->table_offset + column * walk->axes[0].table_stride;
  uint64_t signs = 0;
  for (int64_t i = 0; i < line.length; i++, base += line.table_stride) {
    uint64_t place = tl_place_of(position_at(from, i * line.position_stride, width), numbering);
    signs |= place | ((uint64_t)numbering.length - 1 - place);
    offsets[i * spacing] = base + (int64_t)place * numbering.stride;
  }
  return signs;
}

/* Whole short rows are taken a column at a time. This ends on the last of them. */
ALWAYS_INLINE uint64_t locate_rows(tl_walk *walk, int64_t *offsets, int64_t rows, int width) {
  tl_lookup_axis down = {rows, walk->axes[1].table_stride, walk->axes[1].position_stride};
  int64_t columns = walk->axes[0].length;
  uint64_t signs = 0;
  for (int64_t column = 0; column < columns; column++)
    signs |= down.position_stride
                 ? locate_line(walk, column, down, offsets + column, columns, width)
                 : locate_line(walk, column, (tl_lookup_axis){rows, down.table_stride, 0},
                               offsets + column, columns, width);
  walk->along[1] += rows - 1;
  walk->table_offset += (rows - 1) * down.table_stride;
  walk->position_offset += (rows - 1) * down.position_stride;
  return signs;
}

ALWAYS_INLINE bool locate_as(tl_walk *walk, int64_t *offsets, int64_t count, int width) {
  const tl_lookup_axis row = walk->axes[0];
  uint64_t signs = 0;
  for (int64_t steps; count > 0; count -= steps, offsets += steps) {
    int64_t first = walk->along[0];
    steps = SMALLER(count, row.length - first);
    if (steps < SHORT_ROW && !first && count >= SHORT_ROW * row.length) {
      int64_t rows = SMALLER(count / row.length, walk->axes[1].length - walk->along[1]);
      signs |= locate_rows(walk, offsets, rows, width);
      steps *= rows;
    } else {
      tl_lookup_axis line = {steps, row.table_stride, row.position_stride};
      signs |= row.position_stride == 1
                   ? locate_line(walk, first, (tl_lookup_axis){steps, row.table_stride, 1}, offsets,
                                 1, width)
                   : locate_line(walk, first, line, offsets, 1, width);
    }
    if ((walk->along[0] += steps) >= row.length) next_row(walk);
  }
  return !(signs >> 63);
}

static bool locate(tl_walk *walk, int64_t *offsets, int64_t count) {
  switch (walk->position_width) {
  case 1: return locate_as(walk, offsets, count, 1);
  case 4: return locate_as(walk, offsets, count, 4);
  default: return locate_as(walk, offsets, count, 8);
  }
}

/* Does something with an element of the table and one of the dense tensor. */
typedef void element_step(char *table, char *dense, size_t width);

ALWAYS_INLINE void read_element(char *table, char *dense, size_t width) {
  memcpy(dense, table, width);
}

ALWAYS_INLINE void write_element(char *table, char *dense, size_t width) {
  memcpy(table, dense, width);
}

/* Threads that all write one value may meet. */
ALWAYS_INLINE void fill_element(char *table, char *dense, size_t width) {
  switch (width) {
  case 1: __atomic_store_n((uint8_t *)table, *(uint8_t *)dense, __ATOMIC_RELAXED); break;
  case 2: __atomic_store_n((uint16_t *)table, *(uint16_t *)dense, __ATOMIC_RELAXED); break;
  case 4: __atomic_store_n((uint32_t *)table, *(uint32_t *)dense, __ATOMIC_RELAXED); break;
  default: __atomic_store_n((uint64_t *)table, *(uint64_t *)dense, __ATOMIC_RELAXED);
  }
}

ALWAYS_INLINE void prefetch_run(const tl_runs *runs, int64_t index, int64_t size) {
  if (index >= runs->count) return;
  const char *start = runs->table + runs->offsets[index];
  for (int64_t i = 0; i < SMALLER(size, BYTES_AHEAD); i += 64) __builtin_prefetch(start + i);
}

ALWAYS_INLINE void each_element(tl_runs runs, element_step *step, size_t width) {
  if (runs.length == 1) {
    int64_t done = 0;
    for (; runs.are_far && done < runs.count - ELEMENTS_AHEAD; done++) {
      __builtin_prefetch(runs.table + runs.offsets[done + ELEMENTS_AHEAD]);
      step(runs.table + runs.offsets[done], runs.dense + done * runs.dense_stride, width);
    }
    _Pragma("GCC unroll 4") for (int64_t i = done; i < runs.count; i++) {
      step(runs.table + runs.offsets[i], runs.dense + i * runs.dense_stride, width);
    }
    return;
  }
  for (int64_t i = 0; i < runs.count; i++) {
    char *table = runs.table + runs.offsets[i];
    for (int64_t left = runs.length; left > 0; left--) {
      step(table, runs.dense, width);
      table += runs.table_stride;
      runs.dense += runs.dense_stride;
    }
  }
}

ALWAYS_INLINE bool are_solid(const tl_runs *runs) {
  return runs->length > 1 && runs->table_stride == runs->width && runs->dense_stride;
}

/* Runs of up to twice the piece are copied as two pieces, which may overlap. */
ALWAYS_INLINE void copy_solid(tl_runs runs, bool writes, int64_t piece) {
  int64_t size = runs.length * runs.width;
  for (int64_t i = 0; i < runs.count; i++) {
    char *table = runs.table + runs.offsets[i], *dense = runs.dense + i * size;
    char *to = writes ? table : dense, *from = writes ? dense : table;
    if (piece) {
      memcpy(to, from, (size_t)piece);
      memcpy(to + size - piece, from + size - piece, (size_t)piece);
    } else {
      prefetch_run(&runs, i + RUNS_AHEAD, size);
      memcpy(to, from, (size_t)size);
    }
  }
}

ALWAYS_INLINE void copy_solid_runs(tl_runs runs, bool writes) {
  switch (63 - __builtin_clzll((uint64_t)(runs.length * runs.width - 1) | 2)) {
  case 1: copy_solid(runs, writes, 2); break;
  case 2: copy_solid(runs, writes, 4); break;
  case 3: copy_solid(runs, writes, 8); break;
  case 4: copy_solid(runs, writes, 16); break;
  case 5: copy_solid(runs, writes, 32); break;
  default: copy_solid(runs, writes, 0);
  }
}

ALWAYS_INLINE void copy_elements(tl_runs runs, element_step *step) {
  switch (runs.width) {
  case 1: each_element(runs, step, 1); break;
  case 2: each_element(runs, step, 2); break;
  case 4: each_element(runs, step, 4); break;
  default: each_element(runs, step, 8);
  }
}

static void read_runs(const tl_runs *runs) {
  if (are_solid(runs))
    copy_solid_runs(*runs, false);
  else
    copy_elements(*runs, read_element);
}

static void write_runs(const tl_runs *runs) {
  if (are_solid(runs))
    copy_solid_runs(*runs, true);
  else if (!runs->dense_stride && runs->length == 1)
    copy_elements(*runs, fill_element);
  else
    copy_elements(*runs, write_element);
}

ALWAYS_INLINE void add_runs(tl_runs runs, element_step *add, size_t width) {
  if (!are_solid(&runs) || runs.length < SHORT_ROW) {
    each_element(runs, add, width);
    return;
  }
  int64_t size = runs.length * (int64_t)width;
  for (int64_t i = 0; i < runs.count; i++) {
    char *table = runs.table + runs.offsets[i], *dense = runs.dense + i * size;
    prefetch_run(&runs, i + RUNS_AHEAD, size);
    VECTORISED for (int64_t j = 0; j < runs.length; j++) {
      add(table + j * (int64_t)width, dense + j * (int64_t)width, width);
    }
  }
}

#define ADDER(name, type, narrow, widen)                                          \
  ALWAYS_INLINE void add_one_##name(char *table, char *dense, size_t width) {     \
    (void)width;                                                                  \
    *(type *)table = (type)narrow(widen(*(type *)table) + widen(*(type *)dense)); \
  }                                                                               \
  static void add_##name(const tl_runs *runs) { add_runs(*runs, add_one_##name, sizeof(type)); }

ADDER(8_bits, uint8_t, , )
ADDER(16_bits, uint16_t, , )
ADDER(32_bits, uint32_t, , )
ADDER(64_bits, uint64_t, , )
ADDER(float16, uint16_t, narrow_to_float16, widen_float16)
ADDER(bfloat16, uint16_t, narrow_to_bfloat16, widen_bfloat16)
ADDER(float32, float, , )
ADDER(float64, double, , )

#endif
