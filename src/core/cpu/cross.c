/* Computes all three components in one pass, where elementwise ops would take three. */
#include "cpu/cross.h"
#include "base/local.h"
#include "base/threads.h"

typedef struct {
  const tl_tensor *a, *b, *product;
} crossing;

#define CROSS(type)                                                                  \
  for (int64_t i = turn->begin; i < turn->end; i++) {                                \
    const type *u = (const type *)a + i * a_step, *v = (const type *)b + i * b_step; \
    for (int j = 0; j < 3; j++)                                                      \
      ((type *)out)[3 * i + j] =                                                     \
          u[(j + 1) % 3] * v[(j + 2) % 3] - u[(j + 2) % 3] * v[(j + 1) % 3];         \
  }

static void cross_some(const void *context, tl_turn *turn) {
  const crossing *job = context;
  const void *a = tl_element_at(job->a, 0), *b = tl_element_at(job->b, 0);
  void *restrict out = tl_element_at(job->product, 0);
  int64_t a_step = job->a->size > 3 ? 3 : 0, b_step = job->b->size > 3 ? 3 : 0;
  do {
    if (job->product->dtype == TL_FLOAT32) {
      CROSS(float)
    } else {
      CROSS(double)
    }
  } while (tl_take_items(turn));
}

void tl_cross_rows(const tl_tensor *a, const tl_tensor *b, const tl_tensor *product) {
  tl_count_pass(product->size);
  tl_parallel(tl_threads_for((double)product->size / 2), product->size / 3, cross_some,
              &(crossing){a, b, product});
}
