/* Times the barest loops that move memory on every core: the limit for memory-bound workloads.
 *
 * `memory_limit read|copy|add|update BYTES` takes the size of one array, and prints the median
 * seconds of a pass with plain stores and, where they apply, with streaming stores. run.py builds
 * it for the machine at hand, with -march=native -fopenmp. */
#define _GNU_SOURCE
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__AVX512F__)
#include <immintrin.h>
typedef __m512 vector;
#define STREAM(address, value) _mm512_stream_ps((float *)(address), value)
#elif defined(__AVX__)
#include <immintrin.h>
typedef __m256 vector;
#define STREAM(address, value) _mm256_stream_ps((float *)(address), value)
#else
typedef float vector __attribute__((vector_size(16)));
#endif

enum { PASSES = 31, AHEAD = 2048 / sizeof(vector), HUGE_PAGE = 2 << 20, READ_STREAMS = 4 };

typedef struct {
  vector *a, *b, *result;
  size_t count;
} arrays;

static volatile float sink;

/* Several streams at once keep more reads in flight than one does. */
static void read_all(arrays data) {
  size_t part = data.count / READ_STREAMS;
  vector total = {0};
#pragma omp for nowait
  for (size_t i = 0; i < part; i++)
    total += (data.a[i] + data.a[part + i]) + (data.a[2 * part + i] + data.a[3 * part + i]);
  for (size_t lane = 0; lane < sizeof total / sizeof(float); lane++) sink = total[lane];
}

static inline vector read_ahead(const vector *from) {
  __builtin_prefetch(from + AHEAD);
  return *from;
}

static void copy(arrays data) {
#pragma omp for nowait
  for (size_t i = 0; i < data.count; i++) data.result[i] = read_ahead(&data.a[i]) + 1.5f;
}

static void add(arrays data) {
#pragma omp for nowait
  for (size_t i = 0; i < data.count; i++)
    data.result[i] = read_ahead(&data.a[i]) + read_ahead(&data.b[i]);
}

static void update(arrays data) {
#pragma omp for nowait
  for (size_t i = 0; i < data.count; i++) data.a[i] += data.b[i];
}

#ifdef STREAM
static void copy_streaming(arrays data) {
#pragma omp for nowait
  for (size_t i = 0; i < data.count; i++) STREAM(&data.result[i], read_ahead(&data.a[i]) + 1.5f);
  _mm_sfence();
}

static void add_streaming(arrays data) {
#pragma omp for nowait
  for (size_t i = 0; i < data.count; i++)
    STREAM(&data.result[i], read_ahead(&data.a[i]) + read_ahead(&data.b[i]));
  _mm_sfence();
}
#endif

static const struct {
  const char *name, *stores;
  void (*pass)(arrays);
} loops[] = {
    {"read", "plain", read_all},
    {"copy", "plain", copy},
    {"add", "plain", add},
    {"update", "plain", update},
#ifdef STREAM
    {"copy", "streaming", copy_streaming},
    {"add", "streaming", add_streaming},
#endif
};

static vector *allocate(size_t count) {
  size_t bytes = (count * sizeof(vector) / HUGE_PAGE + 1) * HUGE_PAGE;
  vector *array = aligned_alloc(HUGE_PAGE, bytes);
  if (!array) {
    perror("memory_limit");
    exit(EXIT_FAILURE);
  }
#ifdef MADV_HUGEPAGE
  madvise(array, bytes, MADV_HUGEPAGE);
#endif
#pragma omp parallel for
  for (size_t i = 0; i < count; i++) array[i] = (vector){0} + (float)i;
  return array;
}

static int ascending(const void *a, const void *b) {
  double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

static double median_seconds(void (*pass)(arrays), arrays data) {
  double seconds[PASSES];
  for (int i = 0; i < PASSES; i++) {
    double start = omp_get_wtime();
#pragma omp parallel
    pass(data);
    seconds[i] = omp_get_wtime() - start;
  }
  qsort(seconds, PASSES, sizeof *seconds, ascending);
  return seconds[PASSES / 2];
}

int main(int argc, char **argv) {
  size_t count = argc == 3 ? strtoull(argv[2], NULL, 10) / sizeof(vector) : 0;
  arrays data = {allocate(count), allocate(count), allocate(count), count};
  bool timed = false;
  for (size_t i = 0; count > 0 && i < sizeof loops / sizeof *loops; i++) {
    if (strcmp(loops[i].name, argv[1]) != 0) continue;
    printf("%s %.9f\n", loops[i].stores, median_seconds(loops[i].pass, data));
    timed = true;
  }
  if (!timed) fputs("usage: memory_limit read|copy|add|update BYTES\n", stderr);
  free(data.a);
  free(data.b);
  free(data.result);
  return timed ? EXIT_SUCCESS : EXIT_FAILURE;
}
