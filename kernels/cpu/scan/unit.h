/* The running totals of one instruction set, for the dtypes that tl_scans_directly names. */
#include "kernels/cpu/bytes.h"
#include "kernels/cpu/scan/kernels.h"

enum { FEWEST_SIDE_BY_SIDE = 8 };

#define COMBINED(total, element) \
  (kind == TL_SCAN_PRODUCT ? (total) * (element) : (total) + (element))
#define ROLLED _Pragma("GCC unroll 1")
#define IS_FLOAT(type) ((type)0.5 != 0)
#define FOUR(type) type __attribute__((vector_size(4 * sizeof(type))))

#if defined(__clang__)
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (FOUR(int64_t)){__VA_ARGS__})
#endif

/* Four vectors of four 8-byte lanes. */
#define TRANSPOSE(rows)                                                     \
  do {                                                                      \
    __typeof__((rows)[0]) evens01 = PICK((rows)[0], (rows)[1], 0, 4, 2, 6), \
                          odds01 = PICK((rows)[0], (rows)[1], 1, 5, 3, 7),  \
                          evens23 = PICK((rows)[2], (rows)[3], 0, 4, 2, 6), \
                          odds23 = PICK((rows)[2], (rows)[3], 1, 5, 3, 7);  \
    (rows)[0] = PICK(evens01, evens23, 0, 1, 4, 5);                         \
    (rows)[1] = PICK(odds01, odds23, 0, 1, 4, 5);                           \
    (rows)[2] = PICK(evens01, evens23, 2, 3, 6, 7);                         \
    (rows)[3] = PICK(odds01, odds23, 2, 3, 6, 7);                           \
  } while (0)

/* The place may lie outside the tensor. */
ALWAYS_INLINE void fetch(const void *base, size_t offset) {
  __builtin_prefetch((const void *)((uintptr_t)base + offset)); // NOLINT(performance-no-int-to-ptr)
}

#define NAME(stem) stem##_uint8
#define INPUT uint8_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#define WIDENS true
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_int32
#define INPUT int32_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#define WIDENS true
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_int64
#define INPUT uint64_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#define WIDENS false
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_float32
#define INPUT float
#define TOTAL double
#define OUTPUT float
#define WIDENS false
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_float64
#define INPUT double
#define TOTAL double
#define OUTPUT double
#define WIDENS false
#include "kernels/cpu/scan/loops.h"

#define TABLE_OF(isa) tl_scans_##isa
#define TABLE(isa) TABLE_OF(isa)

const tl_scan_kernels TABLE(ISA) = {{
    [TL_ROW_BOOL] = run_uint8,
    [TL_ROW_UINT8] = run_uint8,
    [TL_ROW_INT32] = run_int32,
    [TL_ROW_INT64] = run_int64,
    [TL_ROW_UINT64] = run_int64,
    [TL_ROW_FLOAT32] = run_float32,
    [TL_ROW_FLOAT64] = run_float64,
}};
