/* Checks that no kernel touches memory outside the elements that it is given. Each buffer lies
 * against an unreadable page, at its end and then at its start, so a stray access faults. This sees
 * the masked and vector accesses that AddressSanitizer cannot. */
#include "cpu/isa.h"
#include "kernels/formulas/spread.h"
#include "support.h"

#include <sys/mman.h>

/* A guard is a whole number of pages on any machine. The longest run passes two vectors. */
enum { BUFFERS = 4, GUARD = 1 << 16, SPACE = 1 << 20, LONGEST = 131, UNTOUCHED = 0xA5 };

static const size_t sides[] = {1,  2,  3,  4,  5,  7,  8,  9,   15, 16,
                               17, 31, 32, 33, 63, 64, 65, 129, 257};
static unsigned char *spaces[BUFFERS];
static bool at_end;

static void *guarded(int buffer, size_t bytes) {
  assert_true(bytes <= SPACE);
  return spaces[buffer] + (at_end ? SPACE - bytes : 0);
}

/* ---- Elementwise kernels ---- */

/* Bytes of 1 make a true bool, and a number that is neither zero nor NaN in any other dtype. */
static void apply_to_every_length(const tl_kernel *kernel) {
  if (!kernel->loop) return;
  for (unsigned repeated = 0; repeated < 1U << kernel->arity; repeated++) {
    uint64_t alone;
    for (size_t count = 1; count <= LONGEST; count++) {
      const void *operands[TL_MAX_OPERANDS] = {0};
      for (int i = 0; i < kernel->arity; i++) {
        size_t bytes = (repeated >> i & 1 ? 1 : count) * kernel->operand_size[i];
        operands[i] = memset(guarded(i + 1, bytes), 1, bytes);
      }
      size_t size = kernel->result_size;
      char *out = memset(guarded(0, count * size), UNTOUCHED, count * size);
      tl_cpu->apply(kernel, out, operands, repeated, count);
      if (count == 1) memcpy(&alone, out, size);
      assert_memory_equal(out, &alone, size);
      assert_int_equal(memcmp(out, out + size, (count - 1) * size), 0);
    }
  }
}

static void ops_and_casts_stay_inside(void **state) {
  (void)state;
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    const tl_dtype_kernels *kernels = tl_cpu->dtypes[dtype];
    for (int op = 0; op < TL_OP_COUNT; op++) apply_to_every_length(&kernels->map[op]);
    for (int to = 0; to < TL_DTYPE_COUNT; to++) apply_to_every_length(&kernels->cast[to]);
  }
}

static void streams_stay_inside(void **state) {
  (void)state;
  for (size_t bytes = 1; bytes <= 300; bytes++) {
    unsigned char *from = guarded(1, bytes), *to = memset(guarded(0, bytes), UNTOUCHED, bytes);
    for (size_t i = 0; i < bytes; i++) from[i] = (unsigned char)i;
    tl_cpu->stream(to, from, bytes);
    tl_cpu->fence();
    assert_memory_equal(to, from, bytes);
  }
}

/* ---- Copies ---- */

typedef struct {
  ptrdiff_t row, column;
} strides;

typedef struct {
  tl_patch patch;
  unsigned char *start;
  size_t bytes; /* from the lowest element to the end of the highest */
} placed;

static placed place(int buffer, strides steps, ptrdiff_t rows, ptrdiff_t columns, int width) {
  ptrdiff_t down = (rows - 1) * steps.row, across = (columns - 1) * steps.column;
  ptrdiff_t lowest = (down < 0 ? down : 0) + (across < 0 ? across : 0);
  size_t bytes = (size_t)(labs(down) + labs(across) + 1) * width;
  unsigned char *start = guarded(buffer, bytes);
  return (placed){{start - lowest * width, steps.row, steps.column}, start, bytes};
}

static unsigned char *cell(const tl_patch *patch, ptrdiff_t row, ptrdiff_t column, int width) {
  ptrdiff_t index = row * patch->row_stride + column * patch->column_stride;
  return (unsigned char *)patch->data + index * width;
}

/* The gaps between the target's elements must stay as they were, too. */
static void check_copy(strides to_steps, strides from_steps, ptrdiff_t rows, ptrdiff_t columns,
                       int width) {
  placed to = place(0, to_steps, rows, columns, width);
  placed from = place(1, from_steps, rows, columns, width);
  placed expected = place(2, to_steps, rows, columns, width);
  memset(to.start, UNTOUCHED, to.bytes);
  memset(expected.start, UNTOUCHED, expected.bytes);
  for (ptrdiff_t i = 0; i < rows; i++)
    for (ptrdiff_t j = 0; j < columns; j++)
      memcpy(cell(&expected.patch, i, j, width), cell(&from.patch, i, j, width), width);
  tl_copy_kernel_for(width)(&to.patch, &from.patch, rows, columns);
  if (memcmp(to.start, expected.start, to.bytes) != 0)
    fail_msg("%td by %td of %d bytes, from strides {%td, %td} to {%td, %td}", rows, columns, width,
             from_steps.row, from_steps.column, to_steps.row, to_steps.column);
}

static void copy_in_every_layout(ptrdiff_t rows, ptrdiff_t columns, int width) {
  const strides targets[] = {{columns, 1}, {columns + 1, 1}, {1, rows}, {-2 * columns, -2}};
  const strides sources[] = {{columns, 1},     {columns + 3, 1},
                             {-columns, 1},                    /* runs */
                             {columns, -1},    {-columns, -1}, /* reversed */
                             {1, rows},        {1, rows + 1},
                             {1, -rows},       {-1, rows}, /* transposed */
                             {2 * columns, 2}, {3 * columns, 3},
                             {4 * columns, 4}, {5 * columns, 5}, /* stepped */
                             {1, 0},           {2, 0},
                             {columns, 0},     {0, 1},
                             {0, 2}, /* repeated */
                             {0, -1},          {0, 0}};
  for (size_t to = 0; to < COUNT(targets); to++)
    for (size_t from = 0; from < COUNT(sources); from++)
      check_copy(targets[to], sources[from], rows, columns, width);
}

static void copies_stay_inside(void **state) {
  (void)state;
  uint32_t noise = 1;
  for (size_t i = 0; i < SPACE; i++) spaces[1][i] = (noise = noise * 1664525 + 1013904223) >> 24;
  for (int width = 1; width <= 8; width *= 2)
    for (size_t i = 0; i < COUNT(sides); i++)
      for (size_t j = 0; j < COUNT(sides) && sides[i] * sides[j] <= 4500; j++)
        copy_in_every_layout((ptrdiff_t)sides[i], (ptrdiff_t)sides[j], width);
}

/* ---- Folds ---- */

static void store_one(tl_dtype dtype, void *element) {
  if (dtype == TL_FLOAT32)
    *(float *)element = 1;
  else if (dtype == TL_FLOAT64)
    *(double *)element = 1;
  else
    *(unsigned char *)element = 1; /* every supported machine is little-endian */
}

/* The matrix is all zeros but for a 1 at its end, and `length` of its elements have gone into the
 * last total, twice over. */
static void check_last_total(tl_fold fold, tl_dtype dtype, const tl_totals *totals, size_t last,
                             size_t length) {
  const double *reals = totals->values;
  const uint64_t *integers = totals->values;
  size_t width = tl_dtype_size(dtype);
  bool is_real = tl_dtype_kind(dtype) == TL_REAL;
  if (fold == TL_FOLD_SUM || fold == TL_FOLD_PROD) {
    double total = is_real ? reals[last] : (double)integers[last];
    assert_true(total == (fold == TL_FOLD_SUM ? 2 : length == 1));
  } else if (fold == TL_FOLD_SPREAD) {
    assert_float_equal(reals[last], 2 - 2.0 / length, 1e-6);
  } else {
    bool largest = fold == TL_FOLD_MAX || fold == TL_FOLD_ARGMAX;
    _Alignas(8) unsigned char extreme[8] = {0};
    if (largest || length == 1) store_one(dtype, extreme);
    assert_memory_equal((char *)totals->values + last * width, extreme, width);
    if (fold == TL_FOLD_ARGMIN || fold == TL_FOLD_ARGMAX)
      assert_int_equal(totals->positions[last], largest ? length - 1 : 0);
  }
}

static void check_folder(tl_fold fold, tl_dtype dtype, size_t rows, size_t columns) {
  const tl_folder *folder = &tl_cpu->dtypes[dtype]->fold[fold];
  size_t width = tl_dtype_size(dtype), bytes = rows * columns * width;
  bool is_wide = fold == TL_FOLD_SUM || fold == TL_FOLD_PROD || fold == TL_FOLD_SPREAD;
  size_t extra = fold == TL_FOLD_SPREAD ? sizeof(tl_mean) : sizeof(int64_t);
  char *data = memset(guarded(0, bytes), 0, bytes);
  store_one(dtype, data + bytes - width);
  tl_matrix matrix = {data, rows, columns, (ptrdiff_t)columns};
  for (int by_row = 0; by_row < 2; by_row++) {
    size_t count = by_row ? rows : columns, length = by_row ? columns : rows;
    tl_fold_kernel *kernel = by_row ? folder->each_row : folder->each_column;
    tl_totals totals = {guarded(1, count * (is_wide ? 8 : width)), {guarded(2, count * extra)}, 0};
    kernel(&totals, &matrix);
    totals.count = (int64_t)length;
    kernel(&totals, &matrix);
    check_last_total(fold, dtype, &totals, count - 1, length);
  }
}

static void folds_stay_inside(void **state) {
  (void)state;
  const size_t heights[] = {1, 2, 5, 130};
  for (tl_dtype dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    for (tl_fold fold = 0; fold < TL_FOLD_COUNT; fold++) {
      if (!tl_cpu->dtypes[dtype]->fold[fold].each_row) continue;
      for (size_t i = 0; i < COUNT(heights); i++)
        for (size_t j = 0; j < COUNT(sides); j++) check_folder(fold, dtype, heights[i], sides[j]);
    }
  }
}

int main(void) {
  if (tl_init()) return 1;
  for (int i = 0; i < BUFFERS; i++) {
    void *all = mmap(NULL, SPACE + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) return 1;
    spaces[i] = (unsigned char *)all + GUARD;
    if (mprotect(spaces[i], SPACE, PROT_READ | PROT_WRITE) != 0) return 1;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ops_and_casts_stay_inside),
      cmocka_unit_test(streams_stay_inside),
      cmocka_unit_test(copies_stay_inside),
      cmocka_unit_test(folds_stay_inside),
  };
  int failures = cmocka_run_group_tests_name("after a guard", tests, NULL, NULL);
  at_end = true;
  return failures + cmocka_run_group_tests_name("before a guard", tests, NULL, NULL);
}
