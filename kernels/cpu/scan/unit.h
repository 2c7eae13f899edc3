/* The running totals of one instruction set, for the dtypes that tl_scans_directly names. */
#include "kernels/cpu/bytes.h"
#include "kernels/cpu/scan/kernels.h"

enum { FEWEST_SIDE_BY_SIDE = 8 };

#define COMBINED(total, element) (kind == TL_SCAN_PRODUCT ? (total) * (element) : (total) + (element))

#define NAME(stem) stem##_uint8
#define INPUT uint8_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_int32
#define INPUT int32_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_int64
#define INPUT uint64_t
#define TOTAL uint64_t
#define OUTPUT uint64_t
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_float32
#define INPUT float
#define TOTAL double
#define OUTPUT float
#include "kernels/cpu/scan/loops.h"

#define NAME(stem) stem##_float64
#define INPUT double
#define TOTAL double
#define OUTPUT double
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
