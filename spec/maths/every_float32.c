/* Finds the worst error of each float32 function of one operand, over every input. Build and run:
 *
 *   cc -O3 -fno-trapping-math -march=native -I. -Iinclude spec/maths/every_float32.c
 * build/libtlua_core.a \ -lsleef -lm -pthread -o every_float32
 *   ./every_float32 [STRIDE [NAME...]]
 *
 * It takes some seconds a function. An odd stride samples the inputs, and TLUA_ISA picks the
 * kernels. A name such as 1.5 stands for pow with that exponent. The C library is too slow to see
 * every input, so float64 results, which spec/c/maths_test.c checks, pick those that it judges. */
#include "spec/maths/references.h"

#include <tlua/tensor.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 2048 };

static void require(tl_status status) {
  if (status == TL_OK) return;
  fprintf(stderr, "%s\n", tl_last_error());
  exit(2);
}

static void compute(const tl_op *op, tl_dtype dtype, const void *a, float b, void *results) {
  tl_tensor *input, *output;
  require(tl_copy_from(a, &(tl_shape){1, {BATCH}}, (tl_type){dtype, TL_CPU}, &input));
  require(tl_map(op, (tl_operand[]){tl_of(input), tl_number(tl_real(b))}, &output));
  require(tl_copy_to(output, results));
  tl_release(input), tl_release(output);
}

/* Whether the error may exceed `worst` ulp. Free of branches, so that its loop is vectorised. */
static inline bool is_suspect(float result, double wide, double worst) {
  union {
    double real;
    uint64_t bits;
  } power = {wide};
  power.bits &= 0x7ffULL << 52;
  double ulp = power.real < 0x1p-126 ? 0x1p-149 : power.real * 0x1p-23;
  bool same = (result == (float)wide) | ((result != result) & (wide != wide));
  bool close = (fabs(result - wide) <= worst * ulp) & (fabsf((float)wide) < INFINITY);
  bool wrong_sign = (copysign(1, result) != copysign(1, wide)) & (wide == wide);
  return wrong_sign | !(same | close);
}

/* Prints the worst error, and returns whether it is within the function's bound. */
static bool sweep(const reference *function, float b, uint32_t stride) {
  const tl_op *op = tl_op_named(function->name);
  double worst = 0, worst_input = 0;
  for (uint64_t first = 0; first <= UINT32_MAX; first += (uint64_t)BATCH * stride) {
    uint32_t bits[BATCH];
    float a[BATCH], results[BATCH];
    double wide_a[BATCH], wide[BATCH];
    for (uint32_t i = 0; i < BATCH; i++) bits[i] = (uint32_t)first + i * stride;
    memcpy(a, bits, sizeof a);
    for (int i = 0; i < BATCH; i++) wide_a[i] = a[i];
    compute(op, TL_FLOAT32, a, b, results);
    compute(op, TL_FLOAT64, wide_a, b, wide);
    int suspects = 0;
    for (int i = 0; i < BATCH; i++) suspects += is_suspect(results[i], wide[i], worst);
    for (int i = 0; suspects && i < BATCH; i++) {
      if (!is_suspect(results[i], wide[i], worst)) continue;
      double error = error_of(function, &float32_format, a[i], b, results[i]);
      if (error > worst) worst = error, worst_input = a[i];
    }
  }
  if (function->binary) printf("%g: ", b);
  printf("%-10s %5.2f ulp at %a\n", function->name, worst, worst_input);
  fflush(stdout);
  return worst <= function->bound;
}

int main(int count, char **arguments) {
  uint32_t stride = count > 1 && atoi(arguments[1]) > 0 ? (uint32_t)atoi(arguments[1]) : 1;
  bool passed = true;
  for (size_t row = 0; row < sizeof references / sizeof *references; row++) {
    const reference *function = &references[row];
    if (count <= 2 && function->unary) passed &= sweep(function, 0, stride);
    for (int i = 2; i < count; i++) {
      float exponent = strtof(arguments[i], NULL);
      if (strcmp(exponent ? "pow" : arguments[i], function->name) == 0)
        passed &= sweep(function, exponent, stride);
    }
  }
  return !passed;
}
