// The one product of cuBLAS, as queued work that checks every element it touches. It refuses what
// cuBLAS documents as invalid, and any setting that would let a sum lose precision.
#include "driver/queue.h"
#include "kernels/formulas/half.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

struct cublasContext {
  struct cublasContext *next;
  const Context *context;
  CUstream stream;
  cublasMath_t mode;
};

static cublasHandle_t handles;

// Matrices in device memory, `across` elements from one column to the next.
typedef struct {
  uint64_t address;
  int64_t down, across, stride;
} Matrices;

typedef struct {
  Operation operation;
  Matrices a, b, c;
  int rows, columns, depth, count;
  double alpha, beta;
  cudaDataType type;
} Gemm;

static uint64_t width_of(cudaDataType type) {
  return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
}

static uint8_t *reach(const Gemm *gemm, const Actor *actor, const Matrices *matrices,
                      const int at[3], bool writes) {
  uint64_t width = width_of(gemm->type);
  int64_t offset = at[0] * matrices->stride + at[1] * matrices->down + at[2] * matrices->across;
  uint8_t *bytes;
  const char *problem = matrices->address % width
                            ? "is misaligned"
                            : memory_range(actor, matrices->address + (uint64_t)offset * width,
                                           width, writes, &bytes);
  if (problem) record_fault("cuBLAS: a %s %s", writes ? "write" : "read", problem);
  return problem ? NULL : bytes;
}

typedef union {
  double wide;
  float narrow;
  uint16_t half;
  uint8_t bytes[8];
} Element;

static bool read_element(const Gemm *gemm, const Actor *actor, const Matrices *matrices,
                         const int at[3], double *value) {
  const uint8_t *bytes = reach(gemm, actor, matrices, at, false);
  Element element = {0};
  if (bytes) memcpy(element.bytes, bytes, width_of(gemm->type));
  *value = gemm->type == CUDA_R_64F   ? element.wide
           : gemm->type == CUDA_R_32F ? element.narrow
           : gemm->type == CUDA_R_16F ? widen_float16(element.half)
                                      : widen_bfloat16(element.half);
  return bytes;
}

static bool write_element(const Gemm *gemm, const Actor *actor, const int at[3], double value) {
  uint8_t *bytes = reach(gemm, actor, &gemm->c, at, true);
  Element element = {value};
  if (gemm->type == CUDA_R_32F) element.narrow = (float)value;
  if (gemm->type == CUDA_R_16F) element.half = narrow_to_float16((float)value);
  if (gemm->type == CUDA_R_16BF) element.half = narrow_to_bfloat16((float)value);
  if (bytes) memcpy(bytes, element.bytes, width_of(gemm->type));
  return bytes;
}

static bool compute(const Gemm *gemm, const Actor *actor, const int at[3]) {
  double sum = 0, a, b, before = 0;
  for (int k = 0; k < gemm->depth; k++) {
    if (!read_element(gemm, actor, &gemm->a, (int[]){at[0], at[1], k}, &a) ||
        !read_element(gemm, actor, &gemm->b, (int[]){at[0], k, at[2]}, &b))
      return false;
    sum += a * b;
  }
  return (gemm->beta == 0 || read_element(gemm, actor, &gemm->c, at, &before)) &&
         write_element(gemm, actor, at, gemm->alpha * sum + gemm->beta * before);
}

static CUresult run_gemm(Operation *operation, const Actor *actor) {
  const Gemm *gemm = (Gemm *)operation;
  for (int index = 0; index < gemm->count; index++)
    for (int column = 0; column < gemm->columns; column++)
      for (int row = 0; row < gemm->rows; row++)
        if (!compute(gemm, actor, (int[]){index, row, column})) return CUDA_ERROR_ILLEGAL_ADDRESS;
  return CUDA_SUCCESS;
}

static CUresult submit(cublasHandle_t handle, const Gemm *gemm) {
  Stream *stream = stream_named(handle->stream);
  if (!stream || handle->context != current_context()) return CUDA_ERROR_INVALID_HANDLE;
  stream_submit(stream, memcpy(zeroed(sizeof *gemm), gemm, sizeof *gemm));
  counters.gemms++;
  return CUDA_SUCCESS;
}

static CUresult create(cublasHandle_t *handle) {
  *handle = zeroed(sizeof **handle);
  **handle = (struct cublasContext){handles, .context = current_context()};
  handles = *handle;
  return CUDA_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  return GUARDED(NEEDS_USABLE_CONTEXT, create(handle)) ? CUBLAS_STATUS_NOT_INITIALIZED
                                                       : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUBLAS_STATUS_SUCCESS;
}

static Matrices matrices_of(const void *first, cublasOperation_t operation, int leading,
                            int64_t stride) {
  bool is_plain = operation == CUBLAS_OP_N;
  return (Matrices){(uintptr_t)first, is_plain ? 1 : leading, is_plain ? leading : 1, stride};
}

static double number_at(const void *number, cudaDataType type) {
  return type == CUDA_R_64F ? *(const double *)number : *(const float *)number;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                          cublasOperation_t transb, int m, int n, int k,
                                          const void *alpha, const void *A, cudaDataType Atype,
                                          int lda, long long strideA, const void *B,
                                          cudaDataType Btype, int ldb, long long strideB,
                                          const void *beta, void *C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount,
                                          cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
  if (m < 1 || n < 1 || k < 1 || batchCount < 1 || lda < (transa == CUBLAS_OP_N ? m : k) ||
      ldb < (transb == CUBLAS_OP_N ? k : n) || ldc < m)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (Atype != Ctype || Btype != Ctype || algo != CUBLAS_GEMM_DEFAULT ||
      computeType != (Ctype == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) ||
      handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  Gemm gemm = {{.run = run_gemm},
               matrices_of(A, transa, lda, strideA),
               matrices_of(B, transb, ldb, strideB),
               matrices_of(C, CUBLAS_OP_N, ldc, strideC),
               m,
               n,
               k,
               batchCount,
               number_at(alpha, Ctype),
               number_at(beta, Ctype),
               Ctype};
  return GUARDED(NEEDS_USABLE_CONTEXT, submit(handle, &gemm)) ? CUBLAS_STATUS_EXECUTION_FAILED
                                                              : CUBLAS_STATUS_SUCCESS;
}
