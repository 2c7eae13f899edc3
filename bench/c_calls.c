/* Times a few ops through the C interface, and prints a Markdown table of medians in µs. Each call
 * includes allocating, evaluating and releasing its result. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tlua/tensor.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { BATCHES = 7 };
static const double batch_seconds = 0.005;

static const tl_dtype dtypes[] = {TL_FLOAT32, TL_FLOAT64, TL_INT32};
static const tl_shape shapes[] = {
    {2, {3, 4}}, {2, {29, 37}}, {2, {311, 331}}, {2, {1409, 1453}}, {2, {4463, 4507}}};

static const tl_op *add_op, *mul_op, *exp_op;

typedef struct {
  tl_tensor *a, *b;
} inputs;

typedef tl_tensor *workload(inputs);

static void check(tl_status status) {
  if (status == TL_OK) return;
  fprintf(stderr, "c_calls: %s\n", tl_last_error());
  exit(EXIT_FAILURE);
}

static tl_tensor *binary(const tl_op *op, tl_operand a, tl_operand b) {
  tl_tensor *result;
  check(tl_map(op, (tl_operand[]){a, b}, &result));
  return result;
}

static tl_tensor *add(inputs in) { return binary(add_op, tl_of(in.a), tl_of(in.b)); }

static tl_tensor *add_scalar(inputs in) {
  return binary(add_op, tl_of(in.a), tl_number(tl_integer(3)));
}

static tl_tensor *multiply_add(inputs in) {
  tl_tensor *product = binary(mul_op, tl_of(in.a), tl_of(in.b));
  tl_tensor *result = binary(add_op, tl_of(product), tl_of(in.a));
  tl_release(product);
  return result;
}

static tl_tensor *exponential(inputs in) {
  tl_tensor *result;
  check(tl_map(exp_op, (tl_operand[]){tl_of(in.a)}, &result));
  return result;
}

static tl_tensor *sum_over(tl_axes axes, inputs in) {
  tl_tensor *result;
  check(tl_reduce(TL_SUM, in.a, (tl_over){axes, false}, &result));
  return result;
}

static tl_tensor *sum_all(inputs in) { return sum_over(TL_ALL_AXES, in); }
static tl_tensor *sum_first_axis(inputs in) { return sum_over(1, in); }

static tl_tensor *row(inputs in) {
  tl_tensor *result;
  check(tl_select(in.a, 0, 1, &result));
  return result;
}

static const struct {
  const char *name;
  workload *run;
} workloads[] = {
    {"add", add},         {"add scalar", add_scalar}, {"a*b + a", multiply_add},
    {"exp", exponential}, {"sum", sum_all},           {"sum axis 0", sum_first_axis},
    {"row", row},
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_batch(workload *run, inputs in, long count) {
  double start = now();
  for (long i = 0; i < count; i++) {
    tl_tensor *result = run(in);
    check(tl_eval(result));
    tl_release(result);
  }
  return now() - start;
}

static int ascending(const void *a, const void *b) {
  double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

static double median_seconds(workload *run, inputs in) {
  long count = 1;
  time_batch(run, in, count);
  while (time_batch(run, in, count) < batch_seconds / 2) count *= 2;
  double seconds[BATCHES];
  for (int i = 0; i < BATCHES; i++) seconds[i] = time_batch(run, in, count);
  qsort(seconds, BATCHES, sizeof *seconds, ascending);
  return seconds[BATCHES / 2] / (double)count;
}

/* Values from 0 up to 10. */
static tl_tensor *random_tensor(tl_generator *generator, const tl_shape *shape, tl_dtype dtype) {
  tl_tensor *uniform, *result;
  check(tl_rand(generator, shape, (tl_type){TL_FLOAT64, TL_CPU}, &uniform));
  tl_tensor *scaled = binary(mul_op, tl_of(uniform), tl_number(tl_real(10)));
  check(tl_astype(scaled, dtype, &result));
  check(tl_eval(result));
  tl_release(scaled);
  tl_release(uniform);
  return result;
}

static void print_row(const tl_shape *shape, tl_dtype dtype) {
  tl_generator generator = {1, 0};
  inputs in;
  in.a = random_tensor(&generator, shape, dtype);
  in.b = random_tensor(&generator, shape, dtype);
  printf("| %8lld | %-7s |", (long long)tl_size(in.a), tl_dtype_name(dtype));
  for (size_t i = 0; i < COUNT(workloads); i++)
    printf(" %10.3f |", 1e6 * median_seconds(workloads[i].run, in));
  putchar('\n');
  tl_release(in.a);
  tl_release(in.b);
}

int main(void) {
  check(tl_init());
  add_op = tl_op_named("add");
  mul_op = tl_op_named("mul");
  exp_op = tl_op_named("exp");
  printf("tlua %s from C (%s, %d threads), in µs.\n\n", TL_VERSION, tl_isa(), tl_threads());
  printf("| Elements | Dtype   |");
  for (size_t i = 0; i < COUNT(workloads); i++) printf(" %10s |", workloads[i].name);
  printf("\n| -------: | ------- |");
  for (size_t i = 0; i < COUNT(workloads); i++) printf(" ---------: |");
  putchar('\n');
  for (size_t shape = 0; shape < COUNT(shapes); shape++)
    for (size_t dtype = 0; dtype < COUNT(dtypes); dtype++) print_row(&shapes[shape], dtypes[dtype]);
  return EXIT_SUCCESS;
}
