// A CUDA program that shares its memory and its stream with tlua, and runs a kernel of its own on a
// tensor. Nothing is copied, and the host waits only to print.
//
//   nvcc -I include examples/gpu_host.cu build/libtlua_core.a -lsleef -o gpu_host

#include <tlua/tensor.h>

#include <stdio.h>
#include <stdlib.h>

static void check(tl_status status) {
  if (status == TL_OK) return;
  fprintf(stderr, "tlua: %s\n", tl_last_error());
  exit(EXIT_FAILURE);
}

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

// Adds to each element its place in row-major order, whatever the strides are.
extern "C" __global__ void add_places(tl_ref view) {
  int64_t place = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (place < tl_ref_size(&view)) *(float *)tl_ref_nth(&view, place) += place;
}

static void run_own_kernel(const tl_tensor *tensor, cudaStream_t stream) {
  tl_ref view;
  check(tl_acquire(tensor, TL_TO_WRITE, &view));
  add_places<<<(tl_ref_size(&view) + 255) / 256, 256, 0, stream>>>(view);
  check(cudaGetLastError());
  check(tl_unacquire(tensor, &view));
}

static void print(const tl_tensor *tensor) {
  char *text;
  check(tl_format(tensor, &text));
  puts(text);
  free(text);
}

static void compute(float *memory, const tl_shape *shape, cudaStream_t stream) {
  tl_tensor *image, *turned, *scaled;
  tl_ref ref = tl_ref_of(memory, shape, {TL_FLOAT32, TL_CUDA});
  check(tl_wrap(&ref, NULL, NULL, &image));
  check(tl_assign(image, tl_number(tl_real(100))));

  check(tl_transpose(image, 0, 1, &turned));
  run_own_kernel(turned, stream);

  tl_operand operands[] = {tl_of(image), tl_number(tl_real(2))};
  check(tl_map(tl_op_named("mul"), operands, &scaled));
  print(scaled);

  tl_release(scaled);
  tl_release(turned);
  tl_release(image);
}

int main() {
  tl_shape shape = {2, {2, 3}};
  float *memory;
  cudaStream_t own;
  check(cudaMalloc(&memory, 6 * sizeof(float)));
  check(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));

  tl_stream *stream;
  check(tl_stream_wrap(TL_CUDA, own, &stream));
  tl_stream *before = tl_swap_stream(stream);
  compute(memory, &shape, own);
  tl_swap_stream(before);
  tl_stream_release(stream);

  check(cudaStreamDestroy(own));
  check(cudaFree(memory));
}
