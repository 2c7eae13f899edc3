/* Dense algebra on the padded panels of kernels/cpu/linalg/table.h. Large steps use the thread pool
 * if it is free. Once the interrupt flag is raised they return early, and leave rubbish. */
#ifndef TL_CPU_PANELS_H
#define TL_CPU_PANELS_H

#include "base/numbers.h"
#include "kernels/cpu/linalg/table.h"

#include <stddef.h>

enum { TL_PANEL_LINE = 64 }; /* bytes; the rows of scratch panels are padded to this */

typedef struct {
  const tl_linalg_kernels *kernels;
  const int *interrupt_flag;
} tl_algebra;

static inline char *tl_panel_at(const tl_panel *a, int64_t row, int64_t column) {
  return a->data + row * a->down + column * a->across;
}

static inline tl_panel tl_panel_rows(tl_panel a, int64_t first, int64_t end) {
  return (tl_panel){tl_panel_at(&a, first, 0), end - first, a.columns, a.down, a.across};
}

static inline tl_panel tl_panel_columns(tl_panel a, int64_t first, int64_t end) {
  return (tl_panel){tl_panel_at(&a, 0, first), a.rows, end - first, a.down, a.across};
}

/* The square on the diagonal. */
static inline tl_panel tl_panel_square(tl_panel a, int64_t first, int64_t end) {
  return tl_panel_columns(tl_panel_rows(a, first, end), first, end);
}

static inline tl_panel tl_panel_transposed(tl_panel a) {
  return (tl_panel){a.data, a.columns, a.rows, a.across, a.down};
}

/* These two take a panel whose rows have no gaps, as its stride tells the dtype. */
static inline double tl_panel_get(const tl_panel *a, int64_t row, int64_t column) {
  const void *place = tl_panel_at(a, row, column);
  return a->across == sizeof(float) ? *(const float *)place : *(const double *)place;
}

static inline void tl_panel_set(const tl_panel *a, int64_t row, int64_t column, double value) {
  void *place = tl_panel_at(a, row, column);
  if (a->across == sizeof(float))
    *(float *)place = (float)value;
  else
    *(double *)place = value;
}

/* Copies any panel into a padded one, and a padded one or its transpose into a result. */
void tl_load_panel(const tl_algebra *algebra, tl_panel to, tl_panel from);
void tl_store_panel(const tl_algebra *algebra, tl_panel to, tl_panel from);

/* For whole rows of a padded panel. */
void tl_clear_panel(tl_panel a);
void tl_clear_below_diagonal(tl_panel a);

/* Divides x by one triangle of a square. */
typedef struct {
  tl_panel square;
  bool upper, unit_diagonal;
} tl_triangle;

void tl_divide_panel(const tl_algebra *algebra, tl_triangle triangle, tl_panel x);

/* LU in place. Row i of the factors is for row order[i]. Returns the number of swaps. */
int64_t tl_factor_lu(const tl_algebra *algebra, tl_panel a, int64_t *order);
/* Cholesky in the upper triangle. False if the matrix is not positive definite. */
bool tl_factor_cholesky(const tl_algebra *algebra, tl_panel a);

/* Reflections are applied this many at a time, with scratch of as many rows: a square, and a panel
 * as wide as the target. */
enum { TL_REFLECTION_BLOCK = 32 };

typedef struct {
  tl_panel overlaps, weights;
} tl_reflection_scratch;

/* Leaves R in the upper triangle, and Q in the reflections. */
void tl_factor_qr(const tl_algebra *algebra, tl_panel a, const tl_reflections *q,
                  const tl_reflection_scratch *scratch);

/* Multiplies a panel from the left. The last is TL_BY_Q for a panel that is an identity. */
typedef enum { TL_BY_Q, TL_BY_Q_TRANSPOSED, TL_FORM_Q } tl_reflection_use;

void tl_reflect_panel(const tl_algebra *algebra, const tl_reflections *q, tl_reflection_use use,
                      tl_panel target, const tl_reflection_scratch *scratch);
/* Stores the first columns of Q. */
void tl_form_q(const tl_algebra *algebra, const tl_reflections *q, tl_panel target,
               const tl_reflection_scratch *scratch);

#endif
