/* The functions that run one method on each matrix: their checks, and their results' shapes. */
#include "ops/factorise.h"
#include "cpu/lapack.h"
#include "cpu/linalg.h"
#include "expr/loans.h"
#include "ops/checks.h"
#include "ops/recipe.h"
#include "ops/reduce.h"
#include "ops/transfer.h"
#include "tensor/geometry.h"

/* A job that has been checked, and the axes that each result has after the batch's. */
typedef struct {
  tl_linalg_job job;
  tl_dtype dtype;
  int64_t rows, columns;
  tl_room room;
  int count;
  struct {
    int ndim;
    int64_t lengths[2];
    tl_tensor **place;
  } wanted[TL_LINALG_RESULTS];
} request;

static tl_status refuse_devices(const tl_tensor *a, const tl_tensor *b) {
  tl_operand other = tl_of(b);
  TL_TRY(tl_bring(&other, tl_device_of(a), NULL));
  return tl_fail(TL_UNSUPPORTED, "runs on the CPU only, and this tensor is on %s; move it with to",
                 tl_device_name(tl_device_of(a)));
}

tl_status tl_check_square(const tl_tensor *a) {
  TL_TRY(tl_check_matrices(a));
  if (a->lengths[a->ndim - 2] == a->lengths[a->ndim - 1]) return TL_OK;
  return tl_invalid("needs square matrices, got the shape %s", tl_shape_text(a).text);
}

tl_status tl_check_system(const tl_tensor *a, const tl_tensor *b, tl_shape *batch,
                          tl_dtype *dtype) {
  TL_TRY(tl_check_matrices(a));
  if (a->storage->device != TL_CPU || (b && b->storage->device != TL_CPU))
    return refuse_devices(a, b);
  batch->ndim = a->ndim - 2;
  for (int axis = 0; axis < batch->ndim; axis++) batch->lengths[axis] = a->lengths[axis];
  *dtype = tl_float_dtype(a->dtype);
  if (!b) return TL_OK;
  int64_t rows = a->lengths[a->ndim - 2];
  if (!b->ndim || b->lengths[b->ndim > 1 ? b->ndim - 2 : 0] != rows)
    return tl_invalid("the right side of %s needs %" PRId64 " rows, got the shape %s",
                      tl_shape_text(a).text, rows, tl_shape_text(b).text);
  if (b->ndim > 2 && tl_broadcast_with(batch, b->lengths, b->ndim - 2))
    return tl_invalid("cannot broadcast the batches of %s and %s", tl_shape_text(a).text,
                      tl_shape_text(b).text);
  if (a->dtype == b->dtype || !(tl_is_float(a->dtype) || tl_is_float(b->dtype))) return TL_OK;
  return tl_promote(a->dtype, b->dtype, dtype);
}

static tl_status begin(request *r, const tl_linalg_method *method, const tl_tensor *a,
                       const tl_tensor *b) {
  TL_TRY(tl_check_system(a, b, &r->job.batch, &r->dtype));
  r->job.method = method;
  r->job.a = a;
  r->job.b = b;
  r->job.upper = r->job.unit_diagonal = false;
  for (int i = 0; i < TL_LINALG_RESULTS; i++) r->job.results[i] = NULL;
  r->rows = a->lengths[a->ndim - 2];
  r->columns = a->lengths[a->ndim - 1];
  r->room = (tl_room){0};
  r->count = 0;
  return TL_OK;
}

static tl_status begin_square(request *r, const tl_linalg_method *method, const tl_tensor *a,
                              const tl_tensor *b) {
  TL_TRY(tl_check_square(a));
  return begin(r, method, a, b);
}

static void want(request *r, tl_tensor **place, int ndim, int64_t rows, int64_t columns) {
  r->wanted[r->count++] = (__typeof__(r->wanted[0])){ndim, {rows, columns}, place};
}

/* A result with the columns of b, or a vector if b is one. */
static void want_like_b(request *r, tl_tensor **place, int64_t rows) {
  const tl_tensor *b = r->job.b;
  want(r, place, b->ndim > 1 ? 2 : 1, rows, b->lengths[b->ndim - 1]);
}

static tl_status allocate(request *r, int index, tl_dtype dtype) {
  int64_t lengths[TL_MAX_AXES];
  int outer = r->job.batch.ndim, ndim = outer + r->wanted[index].ndim;
  for (int axis = 0; axis < ndim; axis++)
    lengths[axis] =
        axis < outer ? r->job.batch.lengths[axis] : r->wanted[index].lengths[axis - outer];
  tl_layout layout;
  TL_TRY(tl_dense_layout(lengths, ndim, NULL, &layout));
  return tl_tensor_in(dtype == r->dtype ? r->room : (tl_room){0}, layout.lengths, layout.strides,
                      layout.ndim, dtype, &r->job.results[index]);
}

/* What is left to give for matrices with no elements is identities, and a determinant of 1. */
static tl_status fill_for_empty(const request *r, int index) {
  tl_tensor *result = r->job.results[index], *diagonal;
  TL_TRY(tl_assign(result, tl_constant(index == 0 && r->wanted[index].ndim == 0)));
  if (r->wanted[index].ndim < 2) return TL_OK;
  TL_TRY(tl_diagonal(result, 0, result->ndim - 2, result->ndim - 1, &diagonal));
  tl_status status = tl_assign(diagonal, tl_constant(1));
  tl_release(diagonal);
  return status;
}

/* The cast, if one is needed, belongs to the caller. */
static tl_status store_as(const tl_tensor **tensor, tl_dtype dtype, tl_tensor **cast) {
  if (!*tensor) return TL_OK;
  if (tl_is_revoked(*tensor)) return tl_refuse_revoked((*tensor)->storage);
  if ((*tensor)->dtype != dtype) {
    TL_TRY(tl_astype(*tensor, dtype, cast));
    *tensor = *cast;
  }
  return tl_eval(*tensor);
}

static tl_status compute(request *r, tl_tensor *casts[2]) {
  tl_dtype working = tl_working_dtype(r->dtype);
  int64_t size = 0;
  for (int i = 0; i < r->count; i++) {
    TL_TRY(allocate(r, i, working));
    size += r->job.results[i]->size;
    if (!r->job.a->size && r->job.results[i]->size) TL_TRY(fill_for_empty(r, i));
  }
  if (size && r->job.a->size) {
    TL_TRY(store_as(&r->job.a, working, &casts[0]));
    TL_TRY(store_as(&r->job.b, working, &casts[1]));
    TL_TRY(tl_run_linalg(&r->job));
  }
  for (int i = 0; i < r->count && working != r->dtype; i++) {
    tl_tensor *wide = r->job.results[i];
    TL_TRY(tl_astype(wide, r->dtype, &r->job.results[i]));
    tl_release(wide);
  }
  return TL_OK;
}

static tl_status run(request *r) {
  tl_tensor *casts[2] = {NULL, NULL};
  tl_status status = compute(r, casts);
  tl_release(casts[0]);
  tl_release(casts[1]);
  for (int i = 0; i < r->count; i++) tl_hand_over(status, r->job.results[i], r->wanted[i].place);
  return status;
}

static tl_status run_with_lapack(request *r) {
  if (tl_min(r->rows, r->columns) > TL_LAPACK_LARGEST)
    return tl_invalid("the shape %s is too large for LAPACK's 32-bit integers (the limit is %d on "
                      "a matrix's shorter side)",
                      tl_shape_text(r->job.a).text, TL_LAPACK_LARGEST);
  TL_TRY(tl_load_lapack ? tl_load_lapack() : tl_built_without("LAPACKE"));
  return run(r);
}

tl_status tl_solve_packed(const tl_tensor *a, const tl_tensor *b, tl_room room, tl_tensor **x) {
  request r;
  TL_TRY(begin_square(&r, &tl_solve_method, a, b));
  r.room = room;
  want_like_b(&r, x, r.rows);
  return run(&r);
}

tl_status tl_solve(const tl_tensor *a, const tl_tensor *b, tl_tensor **x) {
  return tl_solve_packed(a, b, (tl_room){0}, x);
}

tl_status tl_inv_packed(const tl_tensor *a, tl_room room, tl_tensor **inverse) {
  request r;
  TL_TRY(begin_square(&r, &tl_solve_method, a, NULL));
  r.room = room;
  want(&r, inverse, 2, r.rows, r.rows);
  return run(&r);
}

tl_status tl_inv(const tl_tensor *a, tl_tensor **inverse) {
  return tl_inv_packed(a, (tl_room){0}, inverse);
}

tl_status tl_solve_triangular(const tl_tensor *a, const tl_tensor *b, tl_triangular part,
                              tl_tensor **x) {
  request r;
  TL_TRY(begin_square(&r, &tl_solve_triangular_method, a, b));
  r.job.upper = part.upper;
  r.job.unit_diagonal = part.unit_diagonal;
  want_like_b(&r, x, r.rows);
  return run(&r);
}

tl_status tl_det(const tl_tensor *a, tl_tensor **determinant) {
  request r;
  TL_TRY(begin_square(&r, &tl_det_method, a, NULL));
  want(&r, determinant, 0, 0, 0);
  return run(&r);
}

tl_status tl_slogdet(const tl_tensor *a, tl_tensor *results[2]) {
  request r;
  TL_TRY(begin_square(&r, &tl_det_method, a, NULL));
  want(&r, &results[0], 0, 0, 0);
  want(&r, &results[1], 0, 0, 0);
  return run(&r);
}

tl_status tl_cholesky(const tl_tensor *a, bool upper, tl_tensor **factor) {
  request r;
  TL_TRY(begin_square(&r, &tl_cholesky_method, a, NULL));
  r.job.upper = upper;
  want(&r, factor, 2, r.rows, r.rows);
  return run(&r);
}

tl_status tl_qr(const tl_tensor *a, bool complete, tl_tensor *results[2]) {
  request r;
  TL_TRY(begin(&r, &tl_qr_method, a, NULL));
  int64_t inner = complete ? r.rows : tl_min(r.rows, r.columns);
  want(&r, &results[1], 2, inner, r.columns);
  want(&r, &results[0], 2, r.rows, inner);
  return run(&r);
}

tl_status tl_triangulate_system(const tl_tensor *a, const tl_tensor *b, tl_tensor *results[2]) {
  request r;
  TL_TRY(begin(&r, &tl_triangulate_method, a, b));
  want(&r, &results[0], 2, tl_min(r.rows, r.columns), r.columns);
  want_like_b(&r, &results[1], tl_min(r.rows, r.columns));
  return run(&r);
}

static tl_status eigenvalues(const tl_tensor *a, tl_tensor **values, tl_tensor **vectors) {
  request r;
  TL_TRY(begin_square(&r, &tl_eigh_method, a, NULL));
  want(&r, values, 1, r.rows, 0);
  if (vectors) want(&r, vectors, 2, r.rows, r.rows);
  return run_with_lapack(&r);
}

tl_status tl_eigh(const tl_tensor *a, tl_tensor *results[2]) {
  return eigenvalues(a, &results[0], &results[1]);
}

tl_status tl_eigvalsh(const tl_tensor *a, tl_tensor **values) {
  return eigenvalues(a, values, NULL);
}

tl_status tl_svd(const tl_tensor *a, bool full_matrices, tl_tensor *results[3]) {
  request r;
  TL_TRY(begin(&r, &tl_svd_method, a, NULL));
  int64_t inner = tl_min(r.rows, r.columns);
  want(&r, &results[1], 1, inner, 0);
  want(&r, &results[0], 2, r.rows, full_matrices ? r.rows : inner);
  want(&r, &results[2], 2, full_matrices ? r.columns : inner, r.columns);
  return run_with_lapack(&r);
}

tl_status tl_svdvals(const tl_tensor *a, tl_tensor **values) {
  request r;
  TL_TRY(begin(&r, &tl_svd_method, a, NULL));
  want(&r, values, 1, tl_min(r.rows, r.columns), 0);
  return run_with_lapack(&r);
}
