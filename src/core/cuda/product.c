/* Matrix products: on cuBLAS, which is loaded for the first that is worth it, or on our kernel. */
#include "expr/product.h"
#include "base/numbers.h"
#include "cuda/launch.h"
#include "cuda/order.h"
#include "kernels/cuda/product_parameters.h"

#include <cublas_v2.h>

/* Below these our kernel is done within a launch's own time. */
enum { CUBLAS_FROM_WORK = 1 << 16, CUBLAS_FROM_DEPTH = 256 };

/* clang-format off */
#define FUNCTIONS(f) \
  f(cublasCreate) f(cublasSetMathMode) f(cublasSetStream) f(cublasGemmStridedBatchedEx)
/* clang-format on */
#define SYMBOL(function) TL_SYMBOL(cublas, function)
#define FILE_FOR(major) "libcublas.so." TL_QUOTED(major)

static struct {
  FUNCTIONS(TL_POINTER_TO)
  cublasHandle_t handles[TL_MAX_GPUS][TL_STREAM_SLOTS]; /* each has a workspace of its own */
} cublas;

static tl_status load_cublas(void) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {FILE_FOR(CUBLAS_VER_MAJOR), symbols, .open = tl_open_from_toolkit};
  return tl_need_library(&library);
}

static tl_status checked(cublasStatus_t result) {
  if (result == CUBLAS_STATUS_SUCCESS) return TL_OK;
  return tl_fail(result == CUBLAS_STATUS_ALLOC_FAILED ? TL_NO_MEMORY : TL_DEVICE_FAULT,
                 "cuBLAS gives the status %d", result);
}

/* The default mode keeps TF32 off, and the flag keeps partial sums in float32. */
static tl_status handle_for(const tl_stream *stream, cublasHandle_t *handle) {
  cublasHandle_t *kept = &cublas.handles[stream->gpu->device - TL_CUDA][stream->slot], made;
  if (!*kept) {
    TL_TRY(checked(cublas.cublasCreate(&made)));
    *kept = made;
  }
  *handle = *kept;
  TL_TRY(
      checked(cublas.cublasSetMathMode(*kept, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)));
  return checked(cublas.cublasSetStream(*kept, stream->handle));
}

static cublasOperation_t operation_of(tl_blas_form form) {
  return form.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/* cuBLAS is column-major, and so is asked for the transpose: b' a'. */
static tl_status queue_gemm(tl_gpu *gpu, const tl_product *p, tl_blas_form a, tl_blas_form b) {
  static const cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F};
  static const float narrow[] = {0, 1};
  static const double wide[] = {0, 1};
  cudaDataType type = types[p->dtype - TL_FLOAT16];
  bool is_wide = p->dtype == TL_FLOAT64;
  const void *one = is_wide ? (const void *)&wide[1] : &narrow[1];
  const void *kept = is_wide ? (const void *)&wide[p->adds] : &narrow[p->adds];
  tl_stream *stream = tl_stream_of(gpu);
  cublasHandle_t handle;
  TL_TRY(handle_for(stream, &handle));
  TL_TRY(tl_use(stream, p->a.storage->block, false));
  TL_TRY(tl_use(stream, p->b.storage->block, false));
  TL_TRY(tl_use(stream, p->out.storage->block, true));
  return checked(cublas.cublasGemmStridedBatchedEx(
      handle, operation_of(b), operation_of(a), (int)p->columns, (int)p->rows, (int)p->depth, one,
      p->b.data, type, b.leading, p->b.stride, p->a.data, type, a.leading, p->a.stride, kept,
      p->out.data, type, (int)p->out.row_stride, p->out.stride, (int)p->count,
      is_wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static tl_status multiply_on_cublas(const tl_product *p, tl_blas_form a, tl_blas_form b) {
  tl_gpu *gpu = tl_opened_gpu(p->out.storage->device);
  TL_TRY(load_cublas());
  TL_TRY(tl_enter(gpu));
  tl_status status = queue_gemm(gpu, p, a, b);
  if (status == TL_NO_MEMORY && (status = tl_trim_device(gpu)) == TL_OK)
    status = queue_gemm(gpu, p, a, b);
  return tl_leave(gpu, status);
}

#define SOURCE(stored, summed, widen, narrow)                                     \
  "#define STORED " #stored "\n#define SUMMED " #summed "\n#define WIDEN " #widen \
  "\n#define NARROW " #narrow "\n#include \"kernels/cuda/product.cuh\"\n"

static const char *source_for(tl_dtype dtype) {
  switch (dtype) {
  case TL_FLOAT16: return SOURCE(uint16_t, float, widen_float16, narrow_to_float16);
  case TL_BFLOAT16: return SOURCE(uint16_t, float, widen_bfloat16, narrow_to_bfloat16);
  case TL_FLOAT32: return SOURCE(float, float, , );
  case TL_FLOAT64: return SOURCE(double, double, , );
  default:
    return tl_width(dtype) == 4 ? SOURCE(uint32_t, uint32_t, , ) : SOURCE(uint64_t, uint64_t, , );
  }
}

static tl_device_matrices on_device(const tl_matrices *matrices) {
  return (tl_device_matrices){matrices->data, matrices->row_stride, matrices->column_stride,
                              matrices->stride};
}

static bool suits_cublas(const tl_product *p) {
  int64_t size = p->count * p->rows * p->columns;
  int64_t most = tl_max(tl_max(p->count, p->rows), tl_max(p->out.row_stride, p->depth));
  return tl_is_float(p->dtype) && most <= INT32_MAX && p->a.stride >= 0 && p->b.stride >= 0 &&
         (p->depth >= CUBLAS_FROM_DEPTH || size >= CUBLAS_FROM_WORK / p->depth);
}

tl_status tl_cuda_multiply(const tl_product *p) {
  tl_blas_form a = tl_blas_form_of(&p->a, p->rows, p->depth);
  tl_blas_form b = tl_blas_form_of(&p->b, p->depth, p->columns);
  if (a.leading && b.leading && suits_cublas(p)) return multiply_on_cublas(p, a, b);
  int64_t size = p->count * p->rows * p->columns;
  tl_product_parameters parameters = {
      on_device(&p->out), on_device(&p->a),     on_device(&p->b),   (uint64_t)size,
      (uint64_t)p->rows,  (uint64_t)p->columns, (uint64_t)p->depth, p->adds};
  return tl_queue_plain(&(tl_plain_launch){source_for(p->dtype),
                                           "run",
                                           {p->out.storage},
                                           {p->a.storage, p->b.storage},
                                           tl_divide_up(size, TL_BLOCK_THREADS)},
                        &parameters);
}
